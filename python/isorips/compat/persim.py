"""persim's distances, with its conventions."""

import warnings
from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips import _native
from isorips._inputs import as_array
from isorips.distances import _options, _points

Result = float | tuple[float, NDArray[np.float64]]


def wasserstein(dgm1: ArrayLike, dgm2: ArrayLike, matching: bool = False) -> Result:
    """The Wasserstein distance of order 1 on the Euclidean ground metric.

    Bars that never die are dropped with a warning. Up to two columns after birth and death count
    in the distance between points, but not in the distance to the diagonal. With `matching`, the
    result is (distance, rows of (i, j, cost)), where i and j index the arrays as passed and -1 is
    the diagonal.
    """
    return _compare(dgm1, dgm2, 1, 2, matching)


def bottleneck(dgm1: ArrayLike, dgm2: ArrayLike, matching: bool = False) -> Result:
    """The bottleneck distance, as `wasserstein`. Columns after birth and death are ignored."""
    return _compare(dgm1, dgm2, inf, inf, matching)


def _compare(dgm1: ArrayLike, dgm2: ArrayLike, order: float, ground: float, pairs: bool) -> Result:
    first, second = as_array(dgm1), as_array(dgm2)
    widths = {array.shape[1] for array in (first, second) if array.ndim == 2 and array.size}
    if order < inf and (len(widths) > 1 or max(widths, default=2) > 4):
        raise ValueError(
            f"dgm1 and dgm2 have shapes {first.shape} and {second.shape}; "
            "they need the same number of columns, at most 4"
        )
    columns = 4 if order < inf and max(widths, default=2) > 2 else 2
    a, dropped_a = _finite(first, columns, "dgm1")
    b, dropped_b = _finite(second, columns, "dgm2")
    options = _options("wasserstein", order, ground, 0, "auto")
    if not pairs:
        return np.float64(_native.core.diagram_distance(a, b, options))
    distance, _, rows, lengths = _native.core.diagram_matching(a, b, options)
    kept = ~(np.isin(rows[:, 0], dropped_a) | np.isin(rows[:, 1], dropped_b))
    return np.float64(distance), np.column_stack([rows, lengths])[kept]


def _finite(
    diagram: NDArray[np.float64], columns: int, name: str
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The points, and the rows that never die. These move to the diagonal, to keep their places."""
    if diagram.ndim == 2 and diagram.shape[1] > 2:
        diagram = diagram[:, :columns]
        diagram = np.pad(diagram, [(0, 0), (0, columns - diagram.shape[1])])
    points = _points(diagram, columns, name)
    dropped = np.flatnonzero((points[:, 1] == inf) & ~np.isnan(points[:, 0]))
    if len(dropped):
        message = f"{name} has points with non-finite death times;ignoring those points"
        warnings.warn(message, stacklevel=4)
        points = points.copy()
        points[dropped] = 0
    return points, dropped
