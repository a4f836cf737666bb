"""The first step of retrieval: each query's nearest candidates by their pooled vectors."""

import math
from collections.abc import Callable

import numpy as np

from isorips._extras import require
from isorips.text._numeric import NEIGHBOURHOOD, Neighbours, Rows, Vectors, best_first, nearest

Advance = Callable[[int], object]  # called with the number of candidates just searched

_BLOCK = 1 << 14  # candidates added to an index at a time
_PROBED = 0.25  # the share of an index's cells that a query visits; it trades recall for time
FEWEST_INDEXED = 10_000  # fewer candidates cannot train an index, and do not need one


def by_difference(
    queries: Vectors, candidates: Rows, k: int, threads: int, advance: Advance
) -> Neighbours:
    """By cosine less half the candidate's hubness, among twice as many by cosine alone."""
    of_candidates, near = nearest(
        candidates, queries, NEIGHBOURHOOD, 2 * k, threads, advance=advance
    )
    margins = near.values - of_candidates.hubness()[near.indices] * np.float32(0.5)
    return best_first(margins, near.indices, k)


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
    """Approximate cosines, from an inverted file of vectors at two bits a dimension."""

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
        parts = [
            self._run(self._index.search, self._even(queries[start : start + 1024]), k)
            for start in range(0, len(queries), 1024)
        ]
        advance(len(candidates))
        values, indices = (np.vstack(column) for column in zip(*parts, strict=True))
        values = np.where(indices < 0, -np.inf, values).astype(np.float32)
        return Neighbours(values, indices.astype(np.int32))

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
