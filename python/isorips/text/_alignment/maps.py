"""Linear maps between two spaces, from rows that are known or believed to correspond."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import NEIGHBOURHOOD, Neighbours, Vectors, nearest

Indices = NDArray[np.integer[Any]]

_RCSLS_STEPS = 10
_RCSLS_RATE = 25.0  # the first step; one that is too long costs a step to halve
_RIDGE = 1e-3  # of the mean variance; it keeps whitening finite where pairs are few


def orthogonal(cross: NDArray[np.floating[Any]]) -> Vectors:
    """The nearest orthogonal matrix. For `x.T @ y` it is the one that takes x closest to y."""
    u, _, vt = np.linalg.svd(cross.astype(np.float64), full_matrices=False)
    return np.asarray(u @ vt, np.float32)


def reweighted(x: Vectors, y: Vectors) -> tuple[Vectors, Vectors]:
    """A map for each side that stresses the directions in which the paired rows agree.

    Both sides are whitened, rotated together, scaled by the roots of their correlations, and
    given their own variances back (Artetxe et al., 2018).
    """
    (white_x, colour_x), (white_y, colour_y) = _roots(x), _roots(y)
    u, correlations, vt = np.linalg.svd(white_x @ (x.T @ y) @ white_y, full_matrices=False)
    first, second = (
        np.asarray((white @ axes * np.sqrt(correlations)) @ (axes.T @ colour @ axes), np.float32)
        for white, axes, colour in ((white_x, u, colour_x), (white_y, vt.T, colour_y))
    )
    return first, second


def _roots(x: Vectors) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`x.T @ x` to the powers -1/2 and 1/2."""
    variances, axes = np.linalg.eigh((x.T @ x).astype(np.float64))
    deviations = np.sqrt(np.maximum(variances, 0) + _RIDGE * variances.mean())
    return (axes / deviations) @ axes.T, (axes * deviations) @ axes.T


def pooled(found: Neighbours, weights: Vectors, vectors: Vectors) -> Vectors:
    """The weighted sum of each row's neighbours among `vectors`. Weights go by rank."""
    from scipy.sparse import csr_array

    count, k = found.indices.shape
    entries = np.tile(weights[:k], count), found.indices.ravel(), np.arange(count + 1) * k
    return np.asarray(csr_array(entries, shape=(count, len(vectors))) @ vectors)


def _distinct(rows: Vectors) -> tuple[Vectors, Vectors]:
    """A word with several translations is searched for once, and weighted."""
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    return distinct, (counts / len(rows)).astype(np.float32)[:, None]


def rcsls(x: Vectors, y: Vectors, all_x: Vectors, all_y: Vectors, threads: int) -> Vectors:
    """The map that best sets each pair of rows above their neighbours (Joulin et al., 2018).

    Gradient ascent from Procrustes, with no constraint. A step that loses is halved.
    """
    cross = x.T @ y / len(x)
    (xs, x_shares), (ys, y_shares) = _distinct(x), _distinct(y)

    def neighbourhoods(queries: Vectors, among: Vectors) -> Vectors:
        k = min(NEIGHBOURHOOD, len(among))
        found = nearest(queries, among, k, 0, threads)[0]
        return pooled(found, np.full(k, 1 / k, np.float32), among)

    def slope(matrix: Vectors) -> Vectors:
        near_x, near_y = neighbourhoods(xs @ matrix, all_y), neighbourhoods(ys @ matrix.T, all_x)
        return np.asarray(2 * cross - (xs * x_shares).T @ near_x - near_y.T @ (ys * y_shares))

    # The objective is piecewise linear, so it equals the product of the map and its gradient.
    best = orthogonal(cross)
    gradient, rate = slope(best), _RCSLS_RATE
    for _ in range(_RCSLS_STEPS):
        trial = best + np.float32(rate) * gradient
        trial_gradient = slope(trial)
        if np.vdot(trial, trial_gradient) > np.vdot(best, gradient):
            best, gradient = trial, trial_gradient
        else:
            rate /= 2
    return best
