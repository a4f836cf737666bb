"""Distances between distance matrices of different sizes: `isdm`, `osdm` and `gsdm`.

Enlarging by cubic B-spline is linear, `A @ D @ A.T`, with `A` fixed by the two sizes. So pairs
are grouped by size, and each group is a few stacked matrix products.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from isorips import Matrices, _native

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_CACHED_SIZE = 96  # every A up to this size would take 85 MB; larger ones are rarely met twice


def _spline_samples(knots: int, samples: int) -> Floats:
    """Cubic B-splines, mirrored at both ends, at evenly spaced points: (samples, knots)."""
    x = np.arange(samples)[:, None] * ((knots - 1) / (samples - 1))
    gap = np.abs(x - np.arange(-1, knots + 1))
    basis: Floats = (np.maximum(2 - gap, 0) ** 3 - 4 * np.maximum(1 - gap, 0) ** 3) / 6
    basis[:, 2] += basis[:, 0]
    basis[:, -3] += basis[:, -1]
    return basis[:, 1:-1]


def zoom_matrix(small: int, large: int) -> Floats:
    """The (large, small) matrix of `scipy.ndimage.zoom` with order 3 and mirrored ends."""
    if small == 1:
        return np.ones((large, 1))
    prefilter = _cached_prefilter if small <= _CACHED_SIZE else _prefilter
    return _spline_samples(small, large) @ prefilter(small)


def _prefilter(knots: int) -> Floats:
    """From values at the knots to the coefficients of the spline through them."""
    return np.asarray(np.linalg.inv(_spline_samples(knots, knots)), np.float64)


_cached_prefilter = cache(_prefilter)
_cached_zoom_matrix = cache(zoom_matrix)


def _runs(keys: Indices) -> Iterator[tuple[int, slice]]:
    """Each value of a sorted array, with its extent."""
    bounds = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)]
    return ((int(keys[start]), slice(start, stop)) for start, stop in pairwise(bounds))


def _stack(values: NDArray[np.floating], starts: Indices, size: int) -> Floats:
    """The square matrices that begin at `starts`, copied out of a flat array."""
    step = values.itemsize
    shape, strides = (len(values) - size * size + 1, size, size), (step, size * step, step)
    windows = np.ndarray(shape, values.dtype, values, strides=strides)
    return windows[starts].astype(np.float64, copy=False)


def _frobenius(difference: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("kij,kij->k", difference, difference))
    return norms


def column_order(a: Floats, b: Floats, threads: int) -> NDArray[np.int32]:
    """The column of `b` for each of `a` that fits best; rows serve, as both are symmetric."""
    with np.errstate(over="ignore", invalid="ignore"):  # the core refuses what overflows
        costs = a @ b
        costs *= -2
        costs += np.einsum("kij,kij->ki", a, a)[:, :, None]
        costs += np.einsum("kij,kij->ki", b, b)[:, None, :]
    return _native.core.assignment_costs(costs, threads)


def enlargement(small: int, large: int) -> Floats:
    """`zoom_matrix`, remembered, and exact between equal sizes."""
    if small == large:
        return np.eye(large)
    return (_cached_zoom_matrix if large <= _CACHED_SIZE else zoom_matrix)(small, large)


def word_orders(
    large: Floats, small: Floats, threads: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    """The orders of both sides' words with the least `isdm` found, and the differences left."""
    zoom = enlargement(small.shape[1], large.shape[1])
    p, q = _native.core.best_orders(large, small, np.ascontiguousarray(zoom), threads)
    k = np.arange(len(large))[:, None, None]
    enlarged = zoom @ small[k, q[:, :, None], q[:, None, :]] @ zoom.T
    return p, q, large[k, p[:, :, None], p[:, None, :]] - enlarged


def matrix_distances(
    a: Matrices, b: Matrices, methods: Collection[str], threads: int
) -> dict[str, Floats]:
    """`isdm` for each pair of matrices, none empty, and `osdm` and `gsdm` if among `methods`."""
    values = np.concatenate([a.values, b.values])
    starts = a.starts[:-1], b.starts[:-1] + len(a.values)
    small_starts, large_starts = np.where(a.sizes <= b.sizes, starts, starts[::-1])
    small_sizes, large_sizes = np.minimum(a.sizes, b.sizes), np.maximum(a.sizes, b.sizes)
    order = np.lexsort((small_sizes, large_sizes))
    isdm, osdm, gsdm = np.empty((3, len(order)))
    for size, group in _runs(large_sizes[order]):
        pairs = order[group]
        large = _stack(values, large_starts[pairs], size)
        enlarged = np.empty_like(large)
        group_starts = small_starts[pairs]
        for small_size, part in _runs(small_sizes[pairs]):
            small = _stack(values, group_starts[part], small_size)
            if small_size == size:
                enlarged[part] = small
            else:
                matrix = enlargement(small_size, size)
                np.matmul(matrix @ small, matrix.T, out=enlarged[part])
            if "gsdm" in methods:
                gsdm[pairs[part]] = _frobenius(word_orders(large[part], small, threads)[2])
        isdm[pairs] = _frobenius(large - enlarged)
        if "osdm" in methods:
            large -= enlarged[
                np.arange(len(pairs))[:, None], column_order(large, enlarged, threads)
            ]
            osdm[pairs] = _frobenius(large)
    searched = {"osdm": osdm, "gsdm": gsdm}
    return {"isdm": isdm} | {m: np.minimum(d, isdm) for m, d in searched.items() if m in methods}
