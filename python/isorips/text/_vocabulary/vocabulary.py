"""What a token means: which rows of a table, if any. Asked once for each distinct token."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress, filterfalse
from typing import Any
from unicodedata import category, normalize, unidata_version

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import typed
from isorips.text._vocabulary._tokens import composed, is_unspaced
from isorips.text._vocabulary.packed_words import PackedWords, Spellings, StoredIndex, utf8

UNKNOWN = -1
_STOP_WORD = -2
_LONGEST_UNSPACED = 24  # characters tried for one word of a script without spaces
_LONGEST_FOLDED = 1024  # characters; NFKC can take time quadratic in them

_INVISIBLE = re.compile("[\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_PART = re.compile(r"(?:[^-\u2010\u2011._\u00b7]|(?<=\d)\.(?=\d))+")


def fold(word: str) -> str:
    """A word without its case, invisible characters and typographic variants."""
    if word.isascii() or len(word) > _LONGEST_FOLDED:
        return word.lower()
    word = normalize("NFKC", normalize("NFKC", _INVISIBLE.sub("", word)).casefold())
    return word.replace("\u2019", "'").replace("\u2010", "-").replace("i\u0307", "i")


_KEYS = {"exact": composed, "folded": fold}
# A stored index holds only under the rules that made it. Count up when `fold` changes.
_RULES = f"1, Unicode {unidata_version}"


class Vocabulary:
    """Rows by spelling. Where spellings coincide the earliest, the most frequent, wins.

    `spellings[i]` means `rows[i]`, or nothing if that is not one of the table's `size` rows.
    The rows' own words come first, and aliases follow. Nothing is built until it is asked for.
    """

    def __init__(self, spellings: Spellings, rows: NDArray[np.int32], size: int) -> None:
        self.spellings, self.rows, self.size = spellings, rows, size

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.spellings, self.rows, self.size)

    def find(self, word: str) -> int:
        """The row of a word as written, or else without case, or else UNKNOWN."""
        row = self.exact.get(word)
        if row is None:
            row = self.folded.get(fold(word))
        return UNKNOWN if row is None else row

    @cached_property
    def exact(self) -> dict[str, int] | StoredIndex:
        return self._dictionary(composed)

    @cached_property
    def folded(self) -> dict[str, int] | StoredIndex:
        return self._dictionary(fold)

    @cached_property
    def longest_from(self) -> dict[str, int]:
        """The length of the longest word that starts with each letter of an unspaced script."""
        keys = map(fold, filterfalse(str.isascii, self._entries()[0]))
        words = sorted(filter(is_unspaced, keys), key=len)
        return {word[0]: min(len(word), _LONGEST_UNSPACED) for word in words}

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
        arrays |= {name: StoredIndex.build(map(key, spellings)) for name, key in _KEYS.items()}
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
        self = cls(spellings, rows, size)
        if settings["rules"] == _RULES:
            self.longest_from = dict(settings["longest"])
            if not all(type(n) is int and n > 0 for n in self.longest_from.values()):
                raise ValueError("a word's length is no positive integer")
            for name, key in _KEYS.items():
                entries = typed(arrays, name, "u8", len(rows))
                setattr(self, name, StoredIndex(entries, key, spellings, rows, size))
        return self

    def _usable(self) -> NDArray[np.bool_]:
        return (self.rows >= 0) & (self.rows < self.size)

    def _entries(self) -> tuple[list[str], list[int]]:
        usable = self._usable()
        return list(compress(self.spellings[:], usable.tolist())), self.rows[usable].tolist()

    def _dictionary(self, key: Callable[[str], str]) -> dict[str, int]:
        spellings, rows = self._entries()
        return dict(zip(map(key, reversed(spellings)), reversed(rows), strict=True))


class Resolver:
    """The rules of look-up, for one vocabulary and one list of stop words.

    `build` is the last resort for a word or part that is unknown. It returns a row or UNKNOWN.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        stopwords: frozenset[str],
        build: Callable[[str], int] | None = None,
    ) -> None:
        self._vocabulary, self._build = vocabulary, build
        self._stopwords = frozenset(map(fold, stopwords))

    def resolve(self, token: str, given: bool) -> Sequence[int]:
        """Rows for a token. One that is unknown whole is split, unless the caller chose it."""
        row = self._find(token)
        if row == UNKNOWN and not given:
            if is_unspaced(token):
                return [row for row in self._segments(fold(token)) if row != _STOP_WORD]
            if not token.isalnum():
                return [row for row in self._parts(token) if row != _STOP_WORD]
        return () if row == _STOP_WORD else (self._or_built(row, token),)

    def _or_built(self, row: int, word: str) -> int:
        return self._build(word) if row == UNKNOWN and self._build else row

    def _find(self, word: str) -> int:
        if self._stopwords and fold(word) in self._stopwords:
            return _STOP_WORD
        return self._vocabulary.find(word)

    def _parts(self, token: str) -> Iterator[int]:
        """The parts of a compound. A clitic keeps its apostrophe if it is known that way."""
        for part in _PART.findall(token.replace("\u2019", "'")):
            row = self._find(part)
            if row != UNKNOWN or "'" not in part:
                yield self._or_built(row, part)
            elif part[-3:].lower() == "n't":  # "don" and "won" are other words
                for piece in part[:-3], part[-3:]:
                    yield self._or_built(self._find(piece), piece)
            else:
                pieces = part.split("'")
                for i, piece in enumerate(pieces):
                    row = self._find(f"'{piece}" if i else f"{piece}'")
                    # Before an ending such as 's, the apostrophe is not the first piece's.
                    if row == UNKNOWN or (i == 0 and self._find(f"'{pieces[1]}") != UNKNOWN):
                        row = self._find(piece)
                    yield self._or_built(row, piece)

    def _segments(self, run: str) -> Iterator[int]:
        """The longest known word at each point, never parting a letter from its marks."""
        ends = {i for i, c in enumerate(run) if category(c)[0] != "M"} | {len(run)}
        start = 0
        while start < len(run):
            longest = self._vocabulary.longest_from.get(run[start], 1)
            for end in range(min(start + longest, len(run)), start, -1):
                if end in ends and (row := self._find(run[start:end])) != UNKNOWN:
                    break
            else:
                row, end = UNKNOWN, next(i for i in range(start + 1, len(run) + 1) if i in ends)
            yield self._or_built(row, run[start:end])
            start = end
