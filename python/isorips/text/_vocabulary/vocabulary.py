"""What a token means: which rows of a table, if any. Asked once for each distinct token."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, filterfalse
from typing import Any
from unicodedata import category, normalize, unidata_version

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import typed
from isorips.text._vocabulary._tokens import composed, is_unspaced
from isorips.text._vocabulary.escapes import unescaped
from isorips.text._vocabulary.packed_words import PackedWords, Spellings, StoredIndex, utf8
from isorips.text._vocabulary.variants import is_variant, may_vary, standard, unmarked

# From a run of a script without spaces to its words, each with its row or UNKNOWN.
Cut = Callable[[str], list[tuple[str, int]]]

UNKNOWN = -1
_STOP_WORD = -2
_LONGEST_UNSPACED = 24  # characters tried for one word of a script without spaces
_LONGEST_FOLDED = 1024  # characters; NFKC can take time quadratic in them
_SAMPLE = 256  # words by which a vocabulary is told to be Turkic
_DOTLESS_SHARE = 0.05  # the least share of its words that then have a dotless i

_INVISIBLE = re.compile("[\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Words of these letters need only lose their case.
_ORDINARY = re.compile("[ -~\u00c0-\u012f\u0400-\u045f\u4e00-\u9fff]*").fullmatch
_PART = re.compile(r"(?:[^-\u2010\u2011._\u00b7]|(?<=\d)\.(?=\d))+")


def fold(word: str) -> str:
    """A word without its case, invisible characters and typographic variants."""
    if word.isascii() or len(word) > _LONGEST_FOLDED:
        return word.lower()
    if _ORDINARY(word):
        return word.casefold()
    word = normalize("NFKC", normalize("NFKC", _INVISIBLE.sub("", word)).casefold())
    return word.replace("\u2019", "'").replace("\u2010", "-").replace("i\u0307", "i")


def loose(word: str) -> str:
    """A folded word, also without optional marks and variants of letters."""
    return standard(fold(word))


def _turkic(word: str) -> str:
    return loose(word.replace("I", "ı"))


def is_listed(word: str, words: frozenset[str]) -> bool:
    """Whether any form of a word is among some `loose` words."""
    return loose(word) in words or ("I" in word and _turkic(word) in words)


_KEYS = {"exact": composed, "folded": fold, "variants": _turkic}
# A stored index holds only under the rules that made it. Count up when a key's function changes.
_RULES = f"1, Unicode {unidata_version}"


class Vocabulary:
    """Rows by spelling. Where spellings coincide the most frequent wins.

    `spellings[i]` means `rows[i]`, or nothing if that is not one of the table's `size` rows.
    The rows' own words come first, and aliases follow. `order` is the rows by descending
    frequency, or None if they stand so. Nothing is built until it is asked for.
    """

    def __init__(
        self,
        spellings: Spellings,
        rows: NDArray[np.int32],
        size: int,
        order: NDArray[np.int32] | None = None,
    ) -> None:
        self.spellings, self.rows, self.size, self.order = spellings, rows, size, order

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.spellings, self.rows, self.size, self.order)

    def find(self, word: str) -> int:
        """The row of a word as written, or else without case, or as a variant, or else UNKNOWN."""
        row = self.exact.get(word)
        if row is None:
            if "I" in word:
                row = self._with_capital_i(word)
            elif word.isascii():
                row = self.folded.get(word.lower())
            elif (row := self.folded.get(key := fold(word))) is None and may_vary(key):
                row = self._variant(key)
        return UNKNOWN if row is None else row

    def _with_capital_i(self, word: str) -> int | None:
        """In Turkish and its kin, I is the capital of the dotless i."""
        keys = [fold(word), fold(word.replace("I", "ı"))][:: -1 if self._has_dotless_i else 1]
        rows = chain(
            map(self.folded.get, keys), map(self._variant, keys if may_vary(keys[0]) else ())
        )
        return next((row for row in rows if row is not None), None)

    def _variant(self, key: str) -> int | None:
        usual = standard(key)
        for form in (unmarked(key), usual) if usual != key else ():
            if (row := self.folded.get(form)) is not None:
                return row
        return self.variants.get(usual)

    @cached_property
    def exact(self) -> dict[str, int] | StoredIndex:
        return self._dictionary(composed)

    @cached_property
    def folded(self) -> dict[str, int] | StoredIndex:
        return self._dictionary(fold)

    @cached_property
    def variants(self) -> dict[str, int] | StoredIndex:
        """The spellings that `folded` has only in another form."""
        words, rows = self._entries()
        return {
            _turkic(word): row
            for word, row in zip(reversed(words), reversed(rows), strict=True)
            if "I" in word or (not word.isascii() and is_variant(word))
        }

    @cached_property
    def _has_dotless_i(self) -> bool:
        places = range(0, len(self.rows), -(-len(self.rows) // _SAMPLE))
        return sum("ı" in self.spellings[i] for i in places) >= _DOTLESS_SHARE * len(places)

    @cached_property
    def longest_from(self) -> dict[str, int]:
        """The length of the longest word that starts with each letter of an unspaced script."""
        keys = map(fold, filterfalse(str.isascii, self._entries()[0]))
        words = sorted(filter(is_unspaced, keys), key=len)
        return {word[0]: min(len(word), _LONGEST_UNSPACED) for word in words}

    @cached_property
    def has_aliases(self) -> bool:
        return bool(self._usable()[self.size :].any())

    def aliases(self) -> dict[str, int]:
        """The spellings, other than its own word, that mean a row."""
        places = np.flatnonzero(self._usable() & (self.rows != np.arange(len(self.rows))))
        return {self.spellings[place]: int(self.rows[place]) for place in places.tolist()}

    def stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The settings and arrays from which `restored` answers with nothing to build."""
        kept = self._usable()
        kept[: self.size] = True
        spellings = list(compress(self.spellings[:], kept.tolist()))
        packed = PackedWords.of(map(utf8, spellings))
        arrays: dict[str, NDArray[Any]] = {"letters": packed.letters, "starts": packed.starts}
        arrays["rows"] = self.rows[kept]
        places = self._by_frequency(len(spellings))
        for name, key in _KEYS.items():
            arrays[name] = StoredIndex.build(map(key, spellings), places)
        if self.order is not None:
            arrays["order"] = self.order
        return {"rules": _RULES, "longest": self.longest_from}, arrays

    @classmethod
    def restored(
        cls, settings: dict[str, Any], arrays: dict[str, NDArray[Any]], size: int
    ) -> Vocabulary:
        rows = typed(arrays, "rows", "i4", None)
        starts = typed(arrays, "starts", "i8", len(rows) + 1)
        spellings = PackedWords(typed(arrays, "letters", "u1", None), starts)
        if size > len(rows):
            raise ValueError("its words and rows differ in number")
        order = typed(arrays, "order", "i4", size) if "order" in arrays else None
        if order is not None and not 0 <= order.min() <= order.max() < size:
            raise ValueError("its order names a row that it lacks")
        self = cls(spellings, rows, size, order)
        if settings["rules"] == _RULES:
            self.longest_from = dict(settings["longest"])
            if not all(type(n) is int and n > 0 for n in self.longest_from.values()):
                raise ValueError("a word's length is no positive integer")
            for name, key in _KEYS.items():
                if name == "variants" and name not in arrays:  # as 0.2.0 wrote it
                    continue
                entries = typed(arrays, name, "u8", len(rows))
                setattr(self, name, StoredIndex(entries, key, spellings, rows, size))
        return self

    def _usable(self) -> NDArray[np.bool_]:
        return (self.rows >= 0) & (self.rows < self.size)

    def _entries(self) -> tuple[list[str], list[int]]:
        """The usable spellings and their rows, the most frequent first."""
        spellings, usable = self.spellings[:], self._usable()
        if self.order is None:
            return list(compress(spellings, usable.tolist())), self.rows[usable].tolist()
        places = self._by_frequency(len(spellings))
        places = places[usable[places]]
        return [spellings[place] for place in places.tolist()], self.rows[places].tolist()

    def _by_frequency(self, count: int) -> NDArray[np.intp]:
        """The places of the first `count` spellings, with the aliases last."""
        places = np.arange(count)
        if self.order is not None:
            places[: self.size] = self.order
        return places

    def _dictionary(self, key: Callable[[str], str]) -> dict[str, int]:
        spellings, rows = self._entries()
        return dict(zip(map(key, reversed(spellings)), reversed(rows), strict=True))


class Resolver:
    """The rules of look-up, for one vocabulary and one list of stop words.

    `build` is the last resort for a word or part that is unknown. It returns a row or UNKNOWN.
    `cut` is the vectors' own way with unspaced scripts, if they have one. With `as_written`, every
    spelling can be built, so none stands for another.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        stopwords: frozenset[str],
        build: Callable[[str], int] | None = None,
        cut: Cut | None = None,
        as_written: bool = False,
    ) -> None:
        self._vocabulary, self._build, self._cut = vocabulary, build, cut
        self._as_written = as_written
        self._stopwords = frozenset(map(loose, stopwords))

    def resolve(self, token: str, given: bool) -> Sequence[int]:
        """The rows of `words`."""
        return [row for _, row in self.words(token, given)]

    def words(self, token: str, given: bool) -> list[tuple[str, int]]:
        """A token's words as the text has them, with their rows, less the stop words.

        A token that is unknown whole is split, unless the caller chose it.
        """
        row = self._find(token)
        if row >= 0:
            return [(token, row)]
        if row == UNKNOWN and given and "&" in token:
            row = self._find(token := unescaped(token))
        found: Iterable[tuple[str, int]] = [(token, row)]
        if row == UNKNOWN and not given:
            if is_unspaced(token):
                found = self.segments(fold(token))
            elif not token.isalnum():
                found = self._parts(token)
        return [(word, self._or_built(row, word)) for word, row in found if row != _STOP_WORD]

    def _or_built(self, row: int, word: str) -> int:
        return self._build(word) if row == UNKNOWN and self._build else row

    def _find(self, word: str) -> int:
        if self._stopwords and is_listed(word, self._stopwords):
            return _STOP_WORD
        if self._as_written:
            row = self._vocabulary.exact.get(word)
            return UNKNOWN if row is None else row
        return self._vocabulary.find(word)

    def _parts(self, token: str) -> Iterator[tuple[str, int]]:
        """The parts of a compound. A clitic keeps its apostrophe if it is known that way."""
        for part in _PART.findall(token.replace("\u2019", "'")):
            row = self._find(part)
            if row != UNKNOWN or "'" not in part:
                yield part, row
            elif part[-3:].lower() == "n't":  # "don" and "won" are other words
                for piece in part[:-3], part[-3:]:
                    yield piece, self._find(piece)
            else:
                pieces = part.split("'")
                for i, piece in enumerate(pieces):
                    row = self._find(word := f"'{piece}" if i else f"{piece}'")
                    # Before an ending such as 's, the apostrophe is not the first piece's.
                    if row == UNKNOWN or (i == 0 and self._find(f"'{pieces[1]}") != UNKNOWN):
                        row = self._find(word := piece)
                    yield word, row

    def segments(self, run: str) -> Iterator[tuple[str, int]]:
        """The words of a folded run of an unspaced script, with their rows.

        Without a `cut`, each is the longest known word there. A letter keeps its marks.
        """
        if self._cut:
            for word, row in self._cut(run):
                if is_listed(word, self._stopwords):
                    yield word, _STOP_WORD
                else:
                    yield word, row if row < self._vocabulary.size else UNKNOWN
            return
        ends = {i for i, c in enumerate(run) if category(c)[0] != "M"} | {len(run)}
        start = 0
        while start < len(run):
            longest = self._vocabulary.longest_from.get(run[start], 1)
            for end in range(min(start + longest, len(run)), start, -1):
                if end in ends and (row := self._find(run[start:end])) != UNKNOWN:
                    break
            else:
                row, end = UNKNOWN, next(i for i in range(start + 1, len(run) + 1) if i in ends)
            yield run[start:end], row
            start = end
