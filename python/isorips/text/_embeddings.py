"""A table of word vectors, and the way from sentences to its rows."""

from __future__ import annotations

import copy
import operator
import os
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._files import FilePath
from isorips.text._sentences import Lookup, Sentences, Table, WordVectors, as_table
from isorips.text._tokens import TokenLoop
from isorips.text._vector_files import read_vectors
from isorips.text._vocabulary import Resolver, Vocabulary

_BLOCK = 1 << 17  # numbers normalised at a time, which keeps the temporaries in cache
_MAX_LOOPS = 4  # lists of stop words whose look-ups are remembered


class Embeddings(WordVectors):
    """Word vectors of one language: `vectors[i]` belongs to `words[i]`.

    With `normalize`, the vectors are scaled to unit length, centred on their mean and scaled
    again. They are copied, as float64 if given so and otherwise as float32. A repeated word
    keeps its first row, and a word whose vector is zero counts as unknown.
    """

    words: list[str]
    vectors: Table

    def __init__(self, words: Iterable[str], vectors: ArrayLike, *, normalize: bool = True) -> None:
        self._adopt(list(words), np.array(vectors, order="C"), normalize)

    @classmethod
    def load(
        cls,
        path: FilePath,
        normalize: bool = True,
        *,
        limit: int | None = None,
        encoding: str = "utf-8",
    ) -> Embeddings:
        """Reads word2vec or GloVe text, plain or gzipped, or an .npz of `words` and `vectors`.

        `limit` keeps only that many rows from the top. A damaged file is a `ValueError`.
        """
        if limit is not None and operator.index(limit) < 1:
            raise ValueError(f"limit must be at least 1, not {limit}")
        words, vectors = read_vectors(path, limit, encoding)
        self = cls.__new__(cls)
        try:
            self._adopt(words, vectors, normalize)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        return self

    def known_words(
        self, sentence: str | Iterable[str], stopwords: Iterable[str] | None = None
    ) -> list[str]:
        """The entries of `words` that stand for a sentence when it is scored, in order."""
        rows, _, _ = self._token_loop(stopwords).encode([sentence])
        return [self.words[row] for row in rows]

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Embeddings: {len(self):,} words, {self.vectors.shape[1]} dimensions>"

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_loops": {}}

    def _adopt(self, words: list[str], vectors: NDArray[Any], normalize: bool) -> None:
        if vectors.dtype.kind not in "fiub" or vectors.ndim != 2 or vectors.size == 0:
            raise ValueError(
                "vectors must be a table of real numbers with at least one row and column, "
                f"not {vectors.dtype} of shape {vectors.shape}"
            )
        if len(words) != len(vectors):
            raise ValueError(f"there are {len(words)} words but {len(vectors)} vectors")
        if not all(isinstance(word, str) for word in words):
            raise TypeError("every word must be a string")
        words, vectors = _without_repeats(list(map(str, words)), as_table(vectors))
        finite = np.concatenate([np.isfinite(rows).all(axis=1) for rows in _blocks(vectors)])
        if not finite.all():
            raise ValueError(f"the vector of {words[finite.argmin()]!r} is not finite")
        if normalize:
            _normalize(vectors)
        self.words, self.vectors = words, vectors
        self._vocabulary = Vocabulary(words, np.flatnonzero(vectors.any(axis=1)).tolist())
        self._loops: dict[frozenset[str], TokenLoop] = {}

    def _mapped(self, matrix: Table) -> Embeddings:
        """The same words, with each vector multiplied by a matrix and scaled to unit length."""
        mapped = copy.copy(self)
        mapped.vectors = self.vectors @ matrix.astype(self.vectors.dtype)
        for rows in _blocks(mapped.vectors):
            rows[:] = _unit(rows.astype(np.float64))
        return mapped

    def _rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """The row of each whole word, as written or else without case; -1 if it has none."""
        return np.fromiter(map(self._vocabulary.find, words), np.int64)

    def _lookup(self, stopwords: Iterable[str] | None) -> Lookup:
        loop = self._token_loop(stopwords)
        return lambda batch, first: Sentences(self.vectors, *loop.encode(batch, first))

    def _token_loop(self, stopwords: Iterable[str] | None) -> TokenLoop:
        if isinstance(stopwords, str | os.PathLike):
            raise TypeError(f"stop words must be a list of words, not {stopwords!r}")
        key = frozenset(word.strip() for word in (() if stopwords is None else stopwords))
        loop = self._loops.get(key)
        if loop is None:
            if len(self._loops) >= _MAX_LOOPS:
                self._loops = {}
            direct = None if key else self._vocabulary.exact
            loop = self._loops[key] = TokenLoop(Resolver(self._vocabulary, key).resolve, direct)
        return loop


def _without_repeats(words: list[str], vectors: Table) -> tuple[list[str], Table]:
    if len(set(words)) == len(words):
        return words, vectors
    first: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
    warnings.warn(
        f"{len(repeats)} rows repeat an earlier word, such as {repeats[0]!r}; the first is kept",
        stacklevel=4,
    )
    return list(first), vectors[list(first.values())]


def _blocks(vectors: Table) -> list[Table]:
    step = max(_BLOCK // vectors.shape[1], 1)
    return [vectors[start : start + step] for start in range(0, len(vectors), step)]


def _unit(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1)[:, None]
    return rows


def _normalize(vectors: Table) -> None:
    """Unit length, centring and unit length again, in place. Zero rows take no part."""
    total = np.zeros(vectors.shape[1])
    for rows in _blocks(vectors):
        total += _unit(rows.astype(np.float64)).sum(axis=0)
    mean = total / max(int(vectors.any(axis=1).sum()), 1)
    for rows in _blocks(vectors):
        centred = _unit(rows.astype(np.float64))
        centred -= mean
        centred[~rows.any(axis=1)] = 0
        rows[:] = _unit(centred)
