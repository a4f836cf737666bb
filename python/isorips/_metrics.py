"""Metrics by name. The core computes the common ones; SciPy and scikit-learn supply the rest."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._extras import require
from isorips._inputs import Floats

Metric = str | Callable[[Any, Any], float]

_Code = _native.core.Metric
PRECOMPUTED = _Code.PRECOMPUTED
_NATIVE = {
    "precomputed": PRECOMPUTED,
    **dict.fromkeys(["euclidean", "l2", "minkowski"], _Code.EUCLIDEAN),
    "sqeuclidean": _Code.SQUARED_EUCLIDEAN,
    "cosine": _Code.COSINE,
    **dict.fromkeys(["manhattan", "cityblock", "l1"], _Code.MANHATTAN),
}
MOVABLE = _Code.EUCLIDEAN, _Code.SQUARED_EUCLIDEAN, _Code.MANHATTAN  # translation changes nothing
# SciPy's other names for the two metrics whose parameters it estimates from the points.
_ALIASES = {"se": "seuclidean", "s": "seuclidean", "mahal": "mahalanobis", "mah": "mahalanobis"}
# SciPy defines these on booleans, and gives other numbers no meaning. As in scikit-learn, they
# are true unless 0.
_BOOLEAN = (
    "dice",
    "jaccard",
    "rogerstanimoto",
    "russellrao",
    "sokalmichener",
    "sokalsneath",
    "yule",
)
_SKLEARN_ONLY = ("haversine", "nan_euclidean")
_BLOCK_WORK = 4_000_000  # coordinates in one call to SciPy, which Ctrl-C cannot interrupt


def native_code(metric: Metric | None) -> int | None:
    """The core's `Metric` member, or None if the core does not compute this metric."""
    if metric is None:
        return _NATIVE["euclidean"]
    if isinstance(metric, str):
        return _NATIVE.get(metric.lower())
    if not callable(metric):
        raise TypeError(f"metric must be a name or a function of two points, not {metric!r}")
    return None


class OtherMetric:
    """Distances within one set of points, under a metric that the core does not compute."""

    def __init__(self, points: Floats, metric: Metric | None) -> None:
        self.points = points
        self.metric = (
            _ALIASES.get(metric.lower(), metric.lower()) if isinstance(metric, str) else metric
        )
        bad = np.isinf(points) if self.metric == "nan_euclidean" else ~np.isfinite(points)
        if bad.any():
            row, column = np.argwhere(bad)[0]
            kind = "NaN" if np.isnan(points[row, column]) else "infinite"
            raise ValueError(f"coordinate {column} of point {row} is {kind}")
        # SciPy would estimate these anew from each block.
        self.parameters: dict[str, Any] = {}
        if self.metric == "seuclidean" and len(points) > 1:
            self.parameters["V"] = np.var(points, axis=0, ddof=1, dtype=np.float64)
        if self.metric == "mahalanobis" and len(points) > 1:
            if len(points) <= points.shape[1]:
                raise ValueError("the Mahalanobis distance needs more points than dimensions")
            self.parameters["VI"] = np.linalg.inv(np.atleast_2d(np.cov(points.T)))

    def between(self, a: Floats, b: Floats) -> Floats:
        if self.metric in _SKLEARN_ONLY:
            metrics = require("sklearn.metrics", "sklearn")
            distances = metrics.pairwise_distances(a, b, metric=self.metric)
        else:
            from scipy.spatial.distance import cdist

            metric: Any = self.metric
            sides: Any = (a != 0, b != 0) if metric in _BOOLEAN else (a, b)
            distances = cdist(sides[0], sides[1], metric, **self.parameters)
        distances = np.asarray(distances, self.points.dtype)
        if not callable(self.metric):  # rounding must not separate equal points
            rows, columns = np.nonzero((distances != 0) & (np.abs(distances) < 1e-6))
            equal = (a[rows] == b[columns]).all(axis=1)
            distances[rows[equal], columns[equal]] = 0
        return distances

    def _blocks(self) -> Iterator[tuple[int, Floats, NDArray[np.bool_]]]:
        """Some rows from `start`, against the points after it, and which entries are pairs."""
        n = len(self.points)
        step = 1 if callable(self.metric) else max(_BLOCK_WORK // (self.points.size + 8 * n + 1), 1)
        for start in range(0, n - 1, step):
            block = self.between(self.points[start : start + step], self.points[start + 1 :])
            upper = ~np.tri(len(block), block.shape[1], -1, np.bool_)
            if (undefined := np.isnan(block) & upper).any():
                i, j = np.argwhere(undefined)[0] + (start, start + 1)
                raise ValueError(f"the distance between points {i} and {j} is NaN")
            yield start, block, upper

    def condensed(self, memory_limit: int) -> Floats:
        n = len(self.points)
        if n < 2:
            return np.zeros((n, n), self.points.dtype)
        _native.core.require_memory(math.comb(n, 2) * self.points.itemsize, memory_limit)
        result = np.empty(math.comb(n, 2), self.points.dtype)
        filled = 0
        for _, block, upper in self._blocks():
            values = block[upper]
            result[filled : filled + len(values)] = values
            filled += len(values)
        return result

    def entries(
        self, threshold: float, memory_limit: int
    ) -> tuple[int, NDArray[np.int32], NDArray[np.int32], Floats]:
        """The size, rows, columns and values of the pairs within the threshold."""
        dtype = self.points.dtype
        largest = float(np.finfo(dtype).max)
        limit = dtype.type(min(max(threshold, -largest), largest))
        parts, count = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, dtype))], 0
        for start, block, upper in self._blocks():
            i, j = np.nonzero(upper & (block <= limit))
            count += len(i)
            _native.core.require_memory(32 * count, memory_limit)
            parts.append((i.astype(np.int32) + start, j.astype(np.int32) + start + 1, block[i, j]))
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        return len(self.points), rows, columns, values

    def farthest(self, count: int) -> tuple[NDArray[np.int64], Floats]:
        taken = np.zeros(count, np.int64)
        radii = np.zeros(count, self.points.dtype)
        gaps = np.full(len(self.points), np.inf)
        farthest = 0
        for step in range(count):
            taken[step] = farthest
            row = self.between(self.points[farthest : farthest + 1], self.points)[0]
            row[farthest] = -np.inf
            if np.isnan(row).any():
                other = np.isnan(row).argmax()
                raise ValueError(f"the distance between points {farthest} and {other} is NaN")
            farthest = int(np.minimum(gaps, row, out=gaps).argmax())
            radii[step] = gaps[farthest] if step + 1 < len(gaps) else 0
        return taken, radii
