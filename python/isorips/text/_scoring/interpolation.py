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
# Words can have the same sorted distances, as the two ends of an enlarged palindrome do. A cost
# this small, relative to the others, lets position decide between them and not rounding.
_TIE = 1e-9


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


def assigned_order(a: Floats, b: Floats, threads: int) -> tuple[NDArray[np.int32], Floats]:
    """The word of `b` for each of `a`, and the differences left once `b` is in that order.

    Words are compared by their sorted distances, which no order of the other words changes.
    """
    x, y = np.sort(a, axis=2), np.sort(b, axis=2)
    places = np.linspace(0, 1, a.shape[1])
    with np.errstate(over="ignore", invalid="ignore"):  # the core refuses what overflows
        squares = (
            np.einsum("kij,kij->ki", x, x)[:, :, None] + np.einsum("kij,kij->ki", y, y)[:, None]
        )
        ties = _TIE * squares.max(axis=(1, 2), keepdims=True) * (places[:, None] - places) ** 2
        costs = squares - 2 * (x @ y.transpose(0, 2, 1)) + ties
    order = _native.core.assignment_costs(costs, threads)
    return order, a - _reordered(b, order)


def _reordered(matrices: Floats, orders: NDArray[np.int32]) -> Floats:
    """Rows move with their columns."""
    return matrices[np.arange(len(orders))[:, None, None], orders[:, :, None], orders[:, None, :]]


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
    return p, q, _reordered(large, p) - zoom @ _reordered(small, q) @ zoom.T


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
            osdm[pairs] = _frobenius(assigned_order(large, enlarged, threads)[1])
    found = {"isdm": isdm} | ({"osdm": osdm} if "osdm" in methods else {})
    return found | ({"gsdm": np.minimum(gsdm, isdm)} if "gsdm" in methods else {})
