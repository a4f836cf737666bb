"""Sentences as rows of a table, whether they came as text, tokens or vectors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._inputs import as_array, as_reals, offsets_of
from isorips.text._numeric import Table, as_table
from isorips.text._vocabulary.stopwords import Stopwords, stopword_set

Sentence = str | Iterable[str] | ArrayLike | None


@dataclass(frozen=True)
class Sentences:
    """Sentence i is `table[rows[offsets[i] : offsets[i + 1]]]`."""

    table: Table
    rows: NDArray[np.integer[Any]]
    offsets: NDArray[np.int64]
    unknown: int = 0

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def take(self, chosen: NDArray[np.int64]) -> Sentences:
        sizes = self.sizes[chosen]
        offsets = offsets_of(sizes)
        shifts = np.repeat(self.offsets[chosen] - offsets[:-1], sizes)
        return Sentences(self.table, self.rows[np.arange(offsets[-1]) + shifts], offsets)


# From a batch of sentences, and the number of those before it, to their rows.
Lookup = Callable[[list[Sentence], int], Sentences]


class WordVectors(ABC):
    """Anything that gives the words of a sentence their vectors."""

    @abstractmethod
    def _lookup(self, stopwords: Iterable[str] | None) -> Lookup:
        """Each batch may bring a table of its own. In it, a word that recurs with the same
        vector has one row."""

    @abstractmethod
    def _words_in(self, run: str) -> list[str]:
        """The known words of a folded run of a script without spaces, in order."""


class SentenceReader:
    """Takes one side of a corpus a batch at a time."""

    def __init__(
        self,
        sentences: Iterable[Sentence],
        embeddings: WordVectors | None,
        stopwords: Stopwords,
        side: str,
    ) -> None:
        if isinstance(sentences, str | bytes | PathLike | Mapping) or hasattr(sentences, "columns"):
            raise TypeError(f"{side}s must be a list of sentences, not {type(sentences).__name__}")
        if embeddings is not None and not isinstance(embeddings, WordVectors):
            raise TypeError(f"the {side} embeddings must be an Embeddings; see Embeddings.load")
        rest = iter(sentences)
        head = list(islice(rest, 1))
        self._sentences: Iterator[Sentence] = chain(head, rest)
        self._side, self._done = side, 0
        self._lookup = None
        if embeddings is not None and not (head and getattr(head[0], "ndim", 0) == 2):
            self._lookup = embeddings._lookup(
                None if stopwords is None else stopword_set(stopwords)
            )
        elif stopwords is not None:
            raise ValueError(f"stop words cannot be removed from {side}s that are given as vectors")

    @property
    def reads_vectors(self) -> bool:
        return self._lookup is None

    def rest(self) -> list[Sentence]:
        """The sentences that are left, as they were given."""
        return list(self._sentences)

    def read(self, count: int) -> Sentences:
        return self.encode(list(islice(self._sentences, count)))

    def encode(self, batch: list[Sentence]) -> Sentences:
        first = self._done
        self._done += len(batch)
        return (self._lookup or self._from_vectors)(batch, first)

    def _from_vectors(self, batch: list[Sentence], first: int) -> Sentences:
        clouds: list[NDArray[Any]] = []
        sizes = np.zeros(len(batch), np.int64)
        for i, sentence in enumerate(batch):
            cloud = as_array(() if sentence is None else sentence)
            if cloud.dtype.kind == "O" and cloud.ndim == 2:
                cloud = as_reals(cloud)
            if cloud.size == 0:
                continue
            if cloud.dtype.kind in "US":
                raise TypeError(f"{self._side} {first + i} is text, which needs embeddings")
            if cloud.dtype.kind not in "fiub" or cloud.ndim != 2:
                raise ValueError(f"{self._side} {first + i} must be a (words, dimensions) array")
            if clouds and cloud.shape[1] != clouds[0].shape[1]:
                raise ValueError(
                    f"{self._side} {first + i} has {cloud.shape[1]} dimensions, "
                    f"but those before it have {clouds[0].shape[1]}"
                )
            clouds.append(cloud)
            sizes[i] = len(cloud)
        table = as_table(np.concatenate(clouds) if clouds else np.empty((0, 1)))
        offsets = offsets_of(sizes)
        finite = np.isfinite(table).all(axis=1)
        if not finite.all():
            index = first + int(np.searchsorted(offsets, finite.argmin(), side="right")) - 1
            raise ValueError(f"{self._side} {index} holds a value that is not finite")
        return Sentences(table, np.arange(len(table)), offsets)
