"""Sentences as numbered words, with what can be seen of each word before anything is fitted."""

from __future__ import annotations

import re
from dataclasses import dataclass
from unicodedata import decimal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import offsets_of
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import Vectors, unit
from isorips.text._vocabulary import Sentences, TokenLoop

SLOTS = 1 << 18  # of the tables that count words and 4-grams by their hashes
_DIGITS = re.compile(r"\d")


@dataclass(frozen=True)
class Words:
    """Distinct words. A number has no vector, since 2015 is no translation of 2016."""

    spellings: list[str]
    """Without case. That of a number is its digits alone."""
    vectors: Vectors
    """Of unit length, or zero."""
    capitals: NDArray[np.bool_]
    numbers: NDArray[np.bool_]

    def hashes(self) -> NDArray[np.uint32]:
        return np.array([crc32(w.encode(errors="replace")) for w in self.spellings], np.uint32)

    def ngrams(self) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
        """The word and the slot of each four letters in a row, a word's two edges counted."""
        padded = [f" {word} ".ljust(4) for word in self.spellings]
        counts = np.fromiter(map(len, padded), np.int64, len(padded)) - 3
        owners = np.repeat(np.arange(len(counts)), counts)
        text = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), "<u4")
        starts, hashed = np.arange(len(owners)) + 3 * owners, np.zeros(len(owners), np.uint32)
        for shift in range(4):
            hashed = (hashed + text[starts + shift]) * np.uint32(0x9E3779B1)
            hashed ^= hashed >> np.uint32(15)
        return owners, hashed % np.uint32(SLOTS)


class WordReader:
    """Numbers words as it meets them, and looks each token up only once."""

    def __init__(self, embeddings: Embeddings) -> None:
        self.count = 0
        """Of the words so far."""
        self._embeddings = embeddings
        self._new: list[str] = []
        self._words = np.empty(0, np.int32)  # token i is _words[_ends[i] : _ends[i + 1]]
        self._ends = np.zeros(1, np.int64)
        self._loop = TokenLoop(self._number)

    def _number(self, token: str, _: bool) -> tuple[int]:
        self._new.append(token)
        return (len(self._ends) + len(self._new) - 2,)

    def read(self, sentences: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64], Words]:
        """The running words, each sentence's offset in them, and the words that are new."""
        tokens, offsets, _ = self._loop.encode(sentences)
        new = self._look_up()
        found = Sentences(new.vectors, self._words, self._ends).take(tokens.astype(np.int64))
        return found.rows.astype(np.int32, copy=False), found.offsets[offsets], new

    def _look_up(self) -> Words:
        tokens, self._new = self._new, []
        found, spellings, rows = self._embeddings._spelled(list(tokens), None)
        # A word is numbered twice if it comes both with a capital and without.
        capitals = np.repeat(np.array([token[0].isupper() for token in tokens], bool), found.sizes)
        keys, places = np.unique(2 * found.rows + capitals, return_inverse=True)
        self._words = np.concatenate([self._words, self.count + places], dtype=np.int32)
        self._ends = np.concatenate([self._ends, self._ends[-1] + offsets_of(found.sizes)[1:]])
        self.count += len(keys)

        spellings, rows = [spellings[i] for i in (keys // 2).tolist()], rows[keys // 2]
        digits = ["".join(str(decimal(d)) for d in _DIGITS.findall(word)) for word in spellings]
        numbers = np.array(list(map(bool, digits)), bool)
        known = (rows >= 0) & ~numbers
        vectors = np.zeros((len(rows), found.table.shape[1]), np.float32)
        vectors[known] = unit(found.table[rows[known]])
        spellings = [d.lstrip("0") or d or w for d, w in zip(digits, spellings, strict=True)]
        return Words(spellings, vectors, (keys % 2).astype(bool), numbers)
