"""Words and their index as flat arrays, which a memory map gives without reading them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import overload
from zlib import crc32

import numpy as np
from numpy.typing import NDArray


def utf8(word: str) -> bytes:
    """Any Python string as bytes, lone surrogates included."""
    return word.encode("utf-8", "surrogatepass")


class PackedWords:
    """Word i is the UTF-8 text `letters[starts[i] : starts[i + 1] - 1]`, and a NUL follows it."""

    def __init__(self, letters: NDArray[np.uint8], starts: NDArray[np.int64]) -> None:
        self.letters, self.starts = letters, starts

    @classmethod
    def of(cls, words: Iterable[bytes]) -> PackedWords:
        encoded = list(words)
        starts = np.zeros(len(encoded) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1, out=starts[1:])
        return cls(np.frombuffer(b"\0".join([*encoded, b""]), np.uint8), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        if not isinstance(place, slice):
            return self._text(place, place + 1)
        start, stop, _ = place.indices(len(self))
        words = self._text(start, stop).split("\0")
        return words if len(words) == stop - start else [self[i] for i in range(start, stop)]

    def _text(self, start: int, stop: int) -> str:
        letters = self.letters.data[self.starts.item(start) : self.starts.item(stop) - 1]
        try:
            return str(letters, "utf-8", "surrogatepass")
        except UnicodeDecodeError:  # a large file is mapped without being read through
            raise ValueError("the file of these vectors is damaged: a word is no text") from None


Spellings = list[str] | PackedWords


class StoredIndex:
    """Finds a spelling by its key. Each entry is the key's CRC-32 above the spelling's place.

    The entries are sorted by CRC, and among equal keys the most frequent spelling comes first.
    """

    def __init__(
        self,
        entries: NDArray[np.uint64],
        key: Callable[[str], str],
        spellings: PackedWords,
        rows: NDArray[np.int32],
        size: int,
    ) -> None:
        self._entries, self._rows = entries.data, rows.data
        self._key, self._spellings, self._size = key, spellings, size

    @staticmethod
    def build(keys: Iterable[str], places: NDArray[np.intp]) -> NDArray[np.uint64]:
        """`places` are those of all the keys, the most frequent first."""
        hashes = np.fromiter(map(crc32, map(utf8, keys)), np.uint64)
        places = places[np.argsort(hashes[places], kind="stable")]
        return np.asarray(hashes[places] << np.uint64(32) | places.astype(np.uint64))

    def get(self, key: str) -> int | None:
        entries, lowest = self._entries, crc32(utf8(key)) << 32
        for at in range(bisect_left(entries, lowest), len(entries)):
            place = entries[at] - lowest
            if not 0 <= place < len(self._rows):
                break
            row = self._rows[place]
            if 0 <= row < self._size and self._key(self._spellings[place]) == key:
                return row
        return None
