"""Whole-table arithmetic, a block at a time. Zero rows take no part, and stay zero."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._threads import Result, map_blocks
from isorips.text._numeric import _arithmetic

Table = NDArray[np.floating[Any]]
_BLOCK = 1 << 20  # numbers in a block; it is fixed, so that sums do not depend on the threads


def as_table(vectors: NDArray[Any]) -> Table:
    """Real numbers in one of the core's two precisions."""
    wide = vectors.dtype.kind == "f" and vectors.dtype.itemsize > 4
    return np.ascontiguousarray(vectors, np.float64 if wide else np.float32)


def by_blocks(work: Callable[[slice], Result], table: Table, threads: int) -> list[Result]:
    """The results of a function for each block of a table's rows, in order."""
    return map_blocks(work, len(table), max(_BLOCK // table.shape[1], 1), threads)


def survey(vectors: Table, threads: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each row's length, NaN where it is not finite, and the mean of the rows at unit length."""
    lengths = np.empty(len(vectors))
    sums = by_blocks(
        lambda rows: _arithmetic.survey(vectors[rows], lengths[rows]), vectors, threads
    )
    return lengths, np.sum(sums, axis=0) / max(np.count_nonzero(lengths), 1)


def centre(vectors: Table, mean: NDArray[np.float64], threads: int = 1) -> NDArray[np.bool_]:
    """Unit length, less the mean, and unit length again, in place. Says which rows are not zero."""
    filled = np.empty(len(vectors), np.uint8)
    by_blocks(lambda rows: _arithmetic.centre(vectors[rows], mean, filled[rows]), vectors, threads)
    return filled.view(np.bool_)


def mapped(vectors: Table, matrix: Table, threads: int = 1) -> Table:
    """Each row multiplied by a matrix and scaled to unit length."""
    matrix = matrix.astype(vectors.dtype)
    product: Table = np.empty((len(vectors), matrix.shape[1]), vectors.dtype)
    by_blocks(lambda rows: np.matmul(vectors[rows], matrix, out=product[rows]), vectors, threads)
    centre(product, np.zeros(product.shape[1]), threads)
    return product
