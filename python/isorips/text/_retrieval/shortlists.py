"""The first step of retrieval: each query's nearest candidates by their pooled vectors."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from isorips._extras import require
from isorips._threads import map_blocks
from isorips.text._numeric import NEIGHBOURHOOD, Neighbours, Rows, Vectors, best_first, nearest

Advance = Callable[[int], object]  # called with the number of candidates just searched

_BLOCK = 1 << 14  # candidates added to an index at a time
_PAIRS = 512  # whose vectors are gathered at a time, to stay in cache
# Both trade recall for time.
_PROBED = 0.75  # the share of an index's cells that a query visits
_FETCHED = 6  # candidates taken from an index, for each place on a shortlist
FEWEST_INDEXED = 10_000  # fewer candidates cannot train an index, and do not need one


def by_difference(
    queries: Vectors, candidates: Rows, k: int, threads: int, advance: Advance
) -> Neighbours:
    """By cosine less half the candidate's hubness, among twice as many by cosine alone."""
    of_candidates, near = nearest(
        candidates, queries, NEIGHBOURHOOD, 2 * k, threads, advance=advance
    )
    return _by_margin(near, of_candidates.hubness(), k)


def _by_margin(near: Neighbours, hubness: Vectors, k: int) -> Neighbours:
    return best_first(near.values - hubness[near.indices] * np.float32(0.5), near.indices, k)


def by_ratio(
    queries: Vectors, candidates: Rows, k: int, threads: int, advance: Advance
) -> Neighbours:
    """By cosine over the mean hubness of the two sentences (Artetxe and Schwenk, 2019)."""
    found = nearest(candidates, queries, NEIGHBOURHOOD, NEIGHBOURHOOD, threads)
    # Among a handful of sentences a hubness can be negative, which would turn the order round.
    of_candidates, of_queries = (np.maximum(side.hubness() / 2, 1e-6) for side in found)

    def divide(tile: Vectors, rows: slice, columns: slice) -> None:
        tile /= of_candidates[rows, None] + of_queries[columns]

    return nearest(candidates, queries, 0, k, threads, adjust=divide, advance=advance)[1]


class FaissIndex:
    """An inverted file of vectors at two bits a dimension. It only proposes candidates."""

    def __init__(self, candidates: Rows, threads: int) -> None:
        self._faiss, self._threads = require("faiss", "faiss"), threads
        cells = round(math.sqrt(len(candidates)) / 4)
        starts = range(0, len(candidates), len(candidates) // (4 * cells))
        sample = self._even(np.vstack([candidates[start : start + 16] for start in starts]))
        recipe = f"IVF{cells},PQ{sample.shape[1] // 2}x4fs"
        self._index = self._faiss.index_factory(
            sample.shape[1], recipe, self._faiss.METRIC_INNER_PRODUCT
        )
        self._index.nprobe = math.ceil(cells * _PROBED)
        self._run(self._index.train, sample)
        for start in range(0, len(candidates), _BLOCK):
            self._run(self._index.add, self._even(candidates[start : start + _BLOCK]))

    def shortlist(
        self, queries: Vectors, candidates: Rows, k: int, threads: int, advance: Advance
    ) -> Neighbours:
        """As `by_difference`, on the exact cosines of the pairs that the index proposes."""
        indices = np.empty((len(queries), min(_FETCHED * k, len(candidates))), np.int32)
        for start in range(0, len(queries), 1024):
            block = self._even(queries[start : start + 1024])
            indices[start : start + 1024] = self._run(self._index.search, block, indices.shape[1])[
                1
            ]
        near, hubness = _rescored(queries, candidates, indices, threads)
        advance(len(candidates))
        return _by_margin(best_first(*near, 2 * k), hubness, k)

    def _run(
        self, method: Callable[..., tuple[Vectors, ...]], *args: object
    ) -> tuple[Vectors, ...]:
        before = self._faiss.omp_get_max_threads()
        self._faiss.omp_set_num_threads(self._threads)
        try:
            return method(*args)
        finally:
            self._faiss.omp_set_num_threads(before)

    @staticmethod
    def _even(vectors: Vectors) -> Vectors:
        return np.pad(vectors, ((0, 0), (0, vectors.shape[1] % 2)))


def _rescored(
    queries: Vectors, candidates: Rows, indices: NDArray[np.int32], threads: int
) -> tuple[Neighbours, Vectors]:
    """The cosine of each query with each of its `indices`, and each candidate's hubness.

    Hubness is measured on those pairs, which hold the nearest queries of any true hub. A query
    that did not propose a candidate counts with the cosine at which a typical list ends.
    """
    order = np.argsort(indices, axis=None, kind="stable")
    columns = indices.ravel()[order]
    cosines = np.full(len(order), -np.inf, np.float32)

    def score(rows: slice) -> None:
        first, last = np.searchsorted(columns, np.array([rows.start, rows.stop], np.int32))
        block = candidates[rows]
        for start in range(first, last, _PAIRS):
            pairs = slice(start, min(start + _PAIRS, last))
            x, y = queries[order[pairs] // indices.shape[1]], block[columns[pairs] - rows.start]
            cosines[pairs] = np.einsum("ij,ij->i", x, y)

    map_blocks(score, len(candidates), _BLOCK // 4, threads)
    values = np.empty(indices.shape, np.float32)
    values.ravel()[order] = cosines
    floor = np.median(values.min(axis=1, where=indices >= 0, initial=1))
    columns, excess = columns[cosines > floor], cosines[cosines > floor] - floor
    excess = excess[np.lexsort((-excess, columns))]
    top = np.arange(len(columns)) - np.searchsorted(columns, columns) < NEIGHBOURHOOD
    hubness = floor + np.bincount(columns[top], excess[top], len(candidates)) / NEIGHBOURHOOD
    return Neighbours(values, indices), hubness.astype(np.float32)
