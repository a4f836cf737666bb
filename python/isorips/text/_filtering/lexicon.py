"""One side of a batch of pairs, and the store of words that spares looking them up again."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import offsets_of
from isorips.text._embeddings import Embeddings
from isorips.text._filtering.language import Language, surprise
from isorips.text._filtering.words import SLOTS, WordReader
from isorips.text._scoring import MAX_WORDS, WEIGHT_POWER, letter_groups

_MAX_STORED = 1 << 17  # words, of 1 KB each; a lexicon with more starts afresh
_FOR_CORE = "table", "rows", "hubness", "weights", "spellings"


@dataclass(frozen=True)
class Side:
    """Sentence i is `words[offsets[i] : offsets[i + 1]]`. `side[name]` is by running word."""

    texts: list[str]
    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    columns: dict[str, NDArray[Any]]
    too_long: NDArray[np.bool_]
    """These sentences are read as having no words."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name].take(self.words)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.texts)), self.sizes)

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Of each running word, in its sentence."""
        return np.arange(len(self.words)) - self.offsets[self.owners]

    def total(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """By sentence."""
        return np.bincount(self.owners, values, len(self.texts)).astype(np.float64, copy=False)

    def for_core(self) -> dict[str, NDArray[Any]]:
        named = {name: self.columns[name] for name in _FOR_CORE}
        return named | {"words": self.words, "offsets": self.offsets}


class Lexicon:
    """For one thread at a time."""

    def __init__(self, embeddings: Embeddings, language: Language) -> None:
        self._embeddings, self._language = embeddings, language
        self._reader: WordReader | None = None
        self._columns: dict[str, NDArray[Any]] = {}

    def read(self, texts: list[str], threads: int) -> Side:
        reader, self._reader = self._reader, None  # so that an interrupted call leaves no trace
        if reader is None or reader.count > _MAX_STORED:
            reader, self._columns = WordReader(self._embeddings), {}
        first, language = reader.count, self._language
        words, offsets, new = reader.read(texts)
        table, hashes = language.place(new.vectors), new.hashes()
        rarities = language.rarities[hashes % SLOTS]
        surprises, evidence = surprise(new, language.surprises)
        columns = {
            "table": table,
            "rows": np.where(table.any(axis=1), np.arange(first, reader.count), -1).astype("i4"),
            "hubness": language.hubness(table, threads),
            "weights": rarities**WEIGHT_POWER,
            "spellings": letter_groups(new.spellings) if len(table) else np.empty((0, 4), "u8"),
            "hashes": hashes,
            "rarities": rarities,
            "capitals": new.capitals,
            "numbers": new.numbers,
            "surprises": surprises,
            "evidence": evidence,
        }
        for name, column in columns.items():
            self._append(name, first, column)
        self._reader = reader
        sizes = np.diff(offsets)
        if not (short := sizes <= MAX_WORDS).all():
            words, offsets = words[np.repeat(short, sizes)], offsets_of(sizes * short)
        return Side(texts, words, offsets, self._columns, ~short)

    def _append(self, name: str, first: int, column: NDArray[Any]) -> None:
        """Room that is not yet written to takes no memory."""
        held, stop = self._columns.get(name, column[:0]), first + len(column)
        if len(held) <= stop:
            grown = np.zeros((stop + _MAX_STORED, *column.shape[1:]), column.dtype)
            grown[:first] = held[:first]
            held = self._columns[name] = grown
        held[first:stop] = column
