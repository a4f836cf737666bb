"""ripser.py's functions: its arguments, messages and results, on our engine."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips import _native, _settings
from isorips._inputs import (
    Floats,
    as_array,
    as_entries,
    as_floats,
    as_matrix,
    as_points,
    as_reals,
    is_sparse,
)
from isorips._metrics import MOVABLE, PRECOMPUTED, Metric, OtherMetric, native_code
from isorips._persistence import farthest_points
from isorips._running import thread_count
from isorips._settings import engine_settings, threads_for
from isorips.compat._lazy import Deferred, LazyDict, settled

Indices = NDArray[np.int64]

_PRIMES = frozenset(filter(_settings._is_small_prime, range(252)))
# Up to this many points every value of the result costs so little that it is a plain dict.
_EAGER_POINTS = 256


def ripser(
    X: Any,
    maxdim: int = 1,
    thresh: float = math.inf,
    coeff: int = 2,
    distance_matrix: bool = False,
    do_cocycles: bool = False,
    metric: Metric = "euclidean",
    n_perm: int | None = None,
) -> dict[str, Any]:
    """Vietoris-Rips persistence, with the arguments and result of ripser.py 0.7.1.

    Args:
        X: (n, dimension) points or, with `distance_matrix`, a square matrix, dense or sparse.
        maxdim: the highest dimension of homology.
        thresh: the longest edge, inclusive, compared in float32.
        coeff: a prime up to 251.
        do_cocycles: find a cocycle for each bar above H0.
        metric: a SciPy or scikit-learn name, or a function of two points.
        n_perm: keep only this many points, by farthest-point sampling.

    Returns:
        A dict of `dgms` (by dimension, rounded to float32), `cocycles` (by dimension and bar, rows
        of a simplex's vertices and its coefficient), `num_edges`, `dperm2all` (the distances from
        the points kept to all points), `idx_perm` (the points kept) and `r_cover` (how far any
        point lies from them). For large inputs the costly values are computed when first read.
    """
    if not (isinstance(coeff, (int, np.integer)) and coeff in _PRIMES):
        raise ValueError(f"coeff must be a prime number between 2 and 251, got {coeff!r}")
    if isinstance(maxdim, float) and maxdim % 1 == 0:
        maxdim = int(maxdim)
    settings = engine_settings(maxdim, thresh, coeff)
    code = PRECOMPUTED if distance_matrix else native_code(metric)
    data, metric = _as_data(X, code, metric)
    n, width = np.shape(X) if code is None and len(data) else data.shape
    if n <= width and not distance_matrix:
        _warn_of_shape(n, width)
    settings["threads"] = threads_for(data, maxdim, None)
    settings["metric"] = PRECOMPUTED if code is None else code
    core = _native.core

    sampled = bool(n_perm) and _check_sample(data, n_perm) < n
    if sampled:
        kept, radii, distances = _sample(X, data, n_perm, code, metric)
        radius = radii[-1]
        data = _among(data, kept, distances, code)
    else:
        kept, radius, distances = np.arange(n), 0.0, X
        if code is None:
            data = distances = _square(data, metric)
        elif code != PRECOMPUTED and n <= _EAGER_POINTS:
            data = distances = core.distance_rows(data, None, settings)
            settings["metric"] = PRECOMPUTED
        elif code != PRECOMPUTED:
            data = data.copy()  # the caller may change theirs before ours is read
            distances = Deferred(core.distance_rows, data, None, settings)

    source = data if isinstance(data, np.ndarray) else as_entries(data)
    edges: int | Deferred | None
    diagrams, cocycles, edges = core.ripser(source, settings, bool(do_cocycles))
    if isinstance(source, tuple):
        copies = (part.copy() for part in source[1:])
        edges = Deferred(_count_entries, n, *copies, settings["threshold"])
    elif edges is None:
        edges = Deferred(core.ripser_edge_count, data, settings)
    if sampled:
        for cocycle in (rows for own in cocycles for rows in own):
            cocycle[:, :-1] = kept[cocycle[:, :-1]]
    if n <= _EAGER_POINTS:
        edges, distances = settled(edges), settled(distances)
    result = {
        "dgms": diagrams,
        "cocycles": cocycles,
        "num_edges": edges,
        "dperm2all": distances,
        "idx_perm": kept,
        "r_cover": radius,
    }
    return result if type(edges) is int else LazyDict(result)


def get_greedy_perm(
    X: Any, n_perm: int | None = None, distance_matrix: bool = False, metric: Metric = "euclidean"
) -> tuple[Indices, NDArray[np.float64], Floats]:
    """Farthest-point sampling of `n_perm` points, or of all.

    Returns:
        The rows taken, how far any row lies from the sample after each, and the distances from
        the rows taken to all rows.
    """
    code = PRECOMPUTED if distance_matrix else native_code(metric)
    data, metric = _as_data(X, code, metric)
    count = _check_sample(data, n_perm or data.shape[0])
    kept, radii, distances = _sample(X, data, count, code, metric)
    return kept, radii, settled(distances)


def lower_star_img(img: ArrayLike) -> NDArray[np.float64]:
    """The H0 diagram of a 2-D image's sublevel sets, each pixel joined to its eight neighbours."""
    pixels = as_floats(img).astype(np.float64, copy=False)
    if pixels.ndim != 2:
        raise ValueError(f"an image must have one channel and shape (m, n), not {pixels.shape}")
    return _native.core.ripser_lower_star(pixels, {"threads": thread_count(None)})


def _as_data(X: Any, code: int | None, metric: Metric) -> tuple[Any, Metric]:
    if code == PRECOMPUTED:
        shape = np.shape(X)
        if len(shape) != 2 or shape[0] != shape[1]:
            raise ValueError("Distance matrix is not square")
        return X if type(X) is not np.ndarray and is_sparse(X) else as_matrix(X), metric
    if callable(metric) and np.ndim(X) == 2:
        # A function gets the rows as they came, of any type, so their numbers stand in as points.
        table = X.tocsr() if is_sparse(X) else as_array(X)
        rows = [table[[i]] for i in range(X.shape[0])] if is_sparse(X) else list(table)
        numbers = np.arange(len(rows), dtype="f4" if table.dtype == "f4" else "f8")
        return numbers[:, None], lambda a, b: metric(rows[int(a[0])], rows[int(b[0])])
    if type(X) is not np.ndarray and is_sparse(X) and X.shape[0] == X.shape[-1]:
        X = X.toarray()  # the flag has already said that these are points
    return as_points(X, movable=code in MOVABLE), metric


def _warn_of_shape(n: int, width: int) -> None:
    square = (
        "The input matrix is square, but the distance_matrix flag is off.  "
        "Did you mean to indicate that this was a distance matrix?"
    )
    wide = "The input point cloud has more columns than rows; did you mean to transpose?"
    if n:
        warnings.warn(square if n == width else wide, stacklevel=3)


def _check_sample(data: Any, count: Any) -> int:
    if not isinstance(data, np.ndarray):
        raise ValueError("Greedy permutation is not supported for sparse distance matrices")
    if count > len(data):
        raise ValueError(
            "Number of points in greedy permutation is greater than number of points in the "
            "point cloud"
        )
    if count <= 0:
        raise ValueError("Should be a strictly positive number of points in the greedy permutation")
    return int(count)


def _sample(
    X: Any, data: Floats, count: Any, code: int | None, metric: Metric
) -> tuple[Indices, NDArray[np.float64], Any]:
    """The rows taken, the radii, and the distances from those rows, perhaps deferred."""
    kept, radii = farthest_points(
        data, count, metric="precomputed" if code == PRECOMPUTED else metric
    )
    distances: Floats | Deferred
    if code == PRECOMPUTED:
        distances = as_reals(X)[kept]
    elif code is None:
        distances = OtherMetric(data, metric).between(data[kept], data)
        if not callable(metric):
            distances[np.arange(len(kept)), kept] = 0
    else:
        settings = {"metric": code, "threads": thread_count(None)}
        distances = Deferred(_native.core.distance_rows, data.copy(), kept.copy(), settings)
    return kept, radii.astype(np.float64), distances


def _among(data: Floats, kept: Indices, distances: Any, code: int | None) -> Floats:
    """The points or the matrix of a sample, in the order in which it was taken."""
    if code not in (None, PRECOMPUTED):
        return data[kept]
    matrix = as_matrix(distances[:, kept])
    above = kept[:, None] < kept
    for triangle in (above, above.T):  # reordering would scramble a matrix with one filled triangle
        if not matrix[triangle].any():
            return np.ascontiguousarray(np.where(triangle, matrix.T, matrix))
    return matrix


def _square(points: Floats, metric: Metric) -> Floats:
    from scipy.spatial.distance import squareform

    _native.core.require_memory(len(points) ** 2 * points.itemsize * 3 // 2, 0)
    lengths = OtherMetric(points, metric).condensed(0)
    square = lengths if lengths.ndim == 2 else np.asarray(squareform(lengths))
    if callable(metric):  # scikit-learn asks for f(x, x) too, which gives the vertex births
        np.fill_diagonal(square, [metric(point, point) for point in points])
    return square


def _count_entries(n: int, rows: Indices, columns: Indices, values: Floats, thresh: float) -> int:
    with np.errstate(over="ignore"):
        within = (values.astype(np.float32) <= np.float32(thresh)) & (rows != columns)
    pairs = np.minimum(rows, columns).astype(np.int64) * n + np.maximum(rows, columns)
    return int(np.count_nonzero(np.diff(np.sort(pairs[within]), prepend=-1)))
