"""Four steps after training that bring each language's own word vectors closer to the others'.

Rare words, whose vectors are noisy, borrow from words of their language with a similar spelling.
Then canonical correlation analysis, with the concepts as observations, keeps the directions on
which the languages agree and shrinks those that tell only of one language or one corpus. Each word
then moves towards its nearest frequent words in the other languages. Last, a word that shares a
concept with another language moves most of the way to the concept's centre: a small corpus leaves
its own vector too noisy to find a translation that the dictionary gave.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import NEIGHBOURHOOD, Vectors, nearest, unit

if TYPE_CHECKING:
    from scipy import sparse

_GRAMS = range(4, 8)  # lengths of the runs of letters that count as shared spelling
_BORROWED, _RARE = 0.25, 5  # a word borrows with the weight _BORROWED + sqrt(_RARE / count)
_TRUSTED = 20  # a concept seen this often on its rarer side has half the full weight
_ANCHORS = 5  # shared concepts a dimension; with fewer, the analysis would fit noise
_POWER = 1.25  # of a direction's correlation; more helps translation and costs relatedness
_PULL, _FREQUENT = 0.6, 20_000  # the neighbours' weight, and how many words a language offers
_TIE = 0.75  # the centre's weight; less loses dictionary words, and more costs relatedness
_RECOIL = 0.5  # more helps words whose translation is in no concept, and harms the others
_RIDGE = 1e-4  # of the mean variance, so that a direction without any can be inverted
_COLUMNS = 32  # smoothed at a time, since there are many more runs of letters than words


@dataclass(frozen=True)
class Language:
    """One language's words: their vectors, counts, and concepts' numbers or -1."""

    vectors: Vectors
    counts: NDArray[np.float64]
    concepts: NDArray[np.int64]


def centred(vectors: Vectors) -> Vectors:
    """Unit length, centring, and unit length again. A lone word stays as it is."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0)) if len(vectors) > 1 else vectors


def smoothed(words: Sequence[str], vectors: Vectors, counts: NDArray[np.float64]) -> Vectors:
    """Adds to each vector, for each run of its letters, the other words' share of their mean."""
    grams = _grams(words)
    holders = np.bincount(grams.indices, minlength=grams.shape[1])
    weights = (_BORROWED + np.sqrt(_RARE / counts)) / np.sqrt(np.maximum(np.diff(grams.indptr), 1))
    grams, shares = grams[:, holders > 1], (1 / holders[holders > 1]).astype(np.float32)[:, None]
    own, result = grams @ shares, np.empty_like(vectors)
    for start in range(0, vectors.shape[1], _COLUMNS):
        block = np.ascontiguousarray(vectors[:, start : start + _COLUMNS])
        others = grams @ (shares * (grams.T @ block)) - own * block
        result[:, start : start + _COLUMNS] = block + weights[:, None] * others
    return result


def _grams(words: Sequence[str]) -> sparse.csr_matrix[np.float32]:
    """Which runs of letters each word holds. Runs are told apart by a 64-bit hash."""
    from scipy import sparse

    text = "".join(f"<{word}>" for word in words).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(text, "<u4")
    owners = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    hashes, rows, runs = letters.astype(np.uint64), [], []
    for length in range(2, _GRAMS.stop):
        hashes = hashes[:-1] * np.uint64(0x9E3779B97F4A7C15) + letters[length - 1 :]
        if length in _GRAMS:
            within = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
            rows.append(owners[within])
            runs.append(hashes[within])
    distinct, columns = np.unique(np.concatenate(runs), return_inverse=True)
    ones = np.ones(len(columns), np.float32)
    grams = sparse.csr_matrix((ones, (np.concatenate(rows), columns)), (len(words), len(distinct)))
    grams.data[:] = 1
    return grams


def correlated(sides: Sequence[Language]) -> list[Vectors] | None:
    """The vectors in canonical coordinates, each weighted by its correlation.

    For two languages this is ordinary CCA. For more, it maximises the sum over all pairs of
    languages. None if some language shares too few concepts with the others.
    """
    from scipy import linalg
    from scipy.sparse.csgraph import connected_components

    width, total = sides[0].vectors.shape[1], 1 + max(int(s.concepts.max()) for s in sides)
    anchors = [_anchors(side, total) for side in sides]
    within, between = np.zeros((2, len(sides) * width, len(sides) * width))
    blocks = [slice(i * width, (i + 1) * width) for i in range(len(sides))]
    links = np.zeros((len(sides), len(sides)), np.int64)
    for i, j in combinations(range(len(sides)), 2):
        rarer = np.minimum(anchors[i][1], anchors[j][1])
        shared = np.flatnonzero(rarer)
        weights = np.sqrt(rarer[shared] / (rarer[shared] + _TRUSTED))[:, None]
        x, y = anchors[i][0][shared] * weights, anchors[j][0][shared] * weights
        within[blocks[i], blocks[i]] += x.T @ x
        within[blocks[j], blocks[j]] += y.T @ y
        between[blocks[i], blocks[j]] = x.T @ y
        links[i, j] = len(shared)
    if connected_components(links >= _ANCHORS * width, directed=False)[0] > 1:
        return None
    within += _RIDGE * within.diagonal().mean() * np.eye(len(within))
    strengths, axes = linalg.eigh(between + between.T, within)
    maps = (axes * np.maximum(strengths, 0) ** _POWER)[:, ::-1][:, :width].astype(np.float32)
    return [unit(side.vectors @ maps[block]) for side, block in zip(sides, blocks, strict=True)]


def attracted(tables: Sequence[Vectors], threads: int) -> list[Vectors]:
    """Adds to each vector a part of the mean of its neighbours in the other tables."""
    moved = []
    for table in tables:
        others = np.vstack([other[:_FREQUENT] for other in tables if other is not table])
        found, result = nearest(table, others, NEIGHBOURHOOD, 0, threads)[0].indices, table.copy()
        for column in found.T:
            result += _PULL / found.shape[1] * others[column]
        moved.append(centred(result))
    return moved


def concept_centres(before: Sequence[Language], after: Sequence[Language], total: int) -> Vectors:
    """Each concept's mean before attraction, moved the opposite way to its words.

    A mean of two languages is a hub, and would crowd out the words that are in no concept.
    """
    means = _shared_means(before, total)
    return unit(means + _RECOIL * (means - _shared_means(after, total)))


def _shared_means(sides: Sequence[Language], total: int) -> Vectors:
    """Each language has an equal say. A concept that fewer than two have gets zeros."""
    centres, voices = np.zeros((total, sides[0].vectors.shape[1]), np.float32), np.zeros(total)
    for side in sides:
        vectors, counts = _anchors(side, total)
        centres += vectors
        voices += counts > 0
    centres[voices < 2] = 0
    return unit(centres)


def tied(side: Language, centres: Vectors) -> Vectors:
    """Moves each word towards its concept's centre, if that has one."""
    rows, vectors = np.flatnonzero(side.concepts >= 0), side.vectors.copy()
    vectors[rows] = unit((1 - _TIE) * vectors[rows] + _TIE * centres[side.concepts[rows]])
    return vectors


def concept_sums(side: Language, total: int) -> Vectors:
    """For each concept, its words' vectors summed, with more weight on frequent words."""
    from scipy import sparse

    rows = np.flatnonzero(side.concepts >= 0)
    weights = np.sqrt(side.counts[rows]).astype(np.float32)
    members = sparse.csr_matrix((weights, (side.concepts[rows], rows)), (total, len(side.counts)))
    return np.asarray(members @ side.vectors)


def _anchors(side: Language, total: int) -> tuple[Vectors, NDArray[np.float64]]:
    counts = np.bincount(side.concepts + 1, side.counts, total + 1)[1:]
    return unit(concept_sums(side, total)), np.asarray(counts, np.float64)
