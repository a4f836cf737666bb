"""What a token means: which rows of a table, if any. Asked once for each distinct token."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from unicodedata import category, normalize

from isorips.text._tokens import is_unspaced

UNKNOWN = -1
_STOP_WORD = -2
_LONGEST_UNSPACED = 24  # characters tried for one word of a script without spaces

_INVISIBLE = re.compile("[\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_PART = re.compile(r"(?:[^-\u2010\u2011._\u00b7]|(?<=\d)\.(?=\d))+")


def fold(word: str) -> str:
    """A word without its case, invisible characters and typographic variants."""
    if word.isascii():
        return word.lower()
    word = normalize("NFKC", normalize("NFKC", _INVISIBLE.sub("", word)).casefold())
    return word.replace("\u2019", "'").replace("\u2010", "-").replace("i\u0307", "i")


class Vocabulary:
    """Rows by spelling. Where spellings coincide the earliest row, the most frequent, wins."""

    def __init__(self, words: Sequence[str], rows: Sequence[int]) -> None:
        rows = rows[::-1]
        self.exact = {normalize("NFC", words[row]): row for row in rows}
        self.folded = {fold(words[row]): row for row in rows}

    def find(self, word: str) -> int:
        """The row of a word as written, or else without case, or else UNKNOWN."""
        row = self.exact.get(word)
        return self.folded.get(fold(word), UNKNOWN) if row is None else row

    @cached_property
    def longest_from(self) -> dict[str, int]:
        """The length of the longest word that starts with each letter of an unspaced script."""
        words = sorted(filter(is_unspaced, self.folded), key=len)
        return {word[0]: min(len(word), _LONGEST_UNSPACED) for word in words}


class Resolver:
    """The rules of look-up, for one vocabulary and one list of stop words."""

    def __init__(self, vocabulary: Vocabulary, stopwords: frozenset[str]) -> None:
        self._vocabulary = vocabulary
        self._stopwords = frozenset(map(fold, stopwords))

    def resolve(self, token: str, given: bool) -> Sequence[int]:
        """Rows for a token. One that is unknown whole is split, unless the caller chose it."""
        row = self._find(token)
        if row == UNKNOWN and not given:
            if is_unspaced(token):
                return [row for row in self._segments(fold(token)) if row != _STOP_WORD]
            if not token.isalnum():
                return [row for row in self._parts(token) if row != _STOP_WORD]
        return () if row == _STOP_WORD else (row,)

    def _find(self, word: str) -> int:
        if self._stopwords and fold(word) in self._stopwords:
            return _STOP_WORD
        return self._vocabulary.find(word)

    def _parts(self, token: str) -> Iterator[int]:
        """The parts of a compound. A clitic keeps its apostrophe if it is known that way."""
        for part in _PART.findall(token.replace("\u2019", "'")):
            row = self._find(part)
            if row != UNKNOWN or "'" not in part:
                yield row
            elif part[-3:].lower() == "n't":  # "don" and "won" are other words
                yield from (self._find(part[:-3]), self._find(part[-3:]))
            else:
                pieces = part.split("'")
                for i, piece in enumerate(pieces):
                    row = self._find(f"'{piece}" if i else f"{piece}'")
                    # Before an ending such as 's, the apostrophe is not the first piece's.
                    if row == UNKNOWN or (i == 0 and self._find(f"'{pieces[1]}") != UNKNOWN):
                        row = self._find(piece)
                    yield row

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
            yield row
            start = end
