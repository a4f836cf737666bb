"""Wasserstein and bottleneck distances between persistence diagrams."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips import _native
from isorips._inputs import as_array, as_indices, as_reals, offsets_of
from isorips._running import Progress, reporting, thread_count

if TYPE_CHECKING:
    from isorips._core_baseline import MatchOptions

__all__ = [
    "Diagrams",
    "Matching",
    "bottleneck",
    "match_diagrams",
    "order_aware_wasserstein",
    "paired_distances",
    "pairwise_distances",
    "wasserstein",
]

Metric = Literal["wasserstein", "order_aware", "bottleneck"]
Solver = Literal["auto", "dense", "paths", "auction"]

# Each metric's columns, and its default order and ground norm.
_METRICS = {"wasserstein": (2, 1, inf), "order_aware": (4, 2, 2), "bottleneck": (2, inf, inf)}
_SOLVERS = {name: _native.core.Solver[name.upper()] for name in get_args(Solver)}
_COLUMNS = {2: "(k, 2) for birth and death", 4: "(k, 4) for birth, death, pos1 and pos2"}


class Diagrams:
    """Many diagrams stored flat: diagram `i` is `points[offsets[i]:offsets[i + 1]]`.

    `points` is (K, 2), or (K, 4) for order-aware diagrams. Contiguous float64 points and int64
    offsets are not copied.
    """

    __slots__ = ("offsets", "points")

    def __init__(self, points: ArrayLike, offsets: ArrayLike) -> None:
        array = as_array(points)
        self.points = _points(array, 4 if array.shape[1:] == (4,) else 2, "points")
        bounds = as_array(offsets)
        if bounds.ndim != 1 or bounds.size == 0 or bounds.dtype.kind not in "iu":
            raise ValueError("offsets must be a list of integers, one more than there are diagrams")
        self.offsets: NDArray[np.int64] = as_indices(bounds)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> NDArray[np.float64]:
        k = range(len(self))[operator.index(index)]
        return self.points[self.offsets[k] : self.offsets[k + 1]]

    def __iter__(self) -> Iterator[NDArray[np.float64]]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return f"<Diagrams: {len(self)} diagrams of {self.points.shape[1]} columns>"


class Matching(NamedTuple):
    """A matching between two diagrams, and what it costs."""

    distance: float
    lower_bound: float
    """The true distance lies between this and `distance`. They are equal when it is exact."""
    pairs: NDArray[np.int64]
    """(k, 2) rows of the arrays as passed, with -1 for the diagonal. Every row appears once."""
    lengths: NDArray[np.float64]
    """The ground distance that each pair spans."""


def wasserstein(
    a: ArrayLike,
    b: ArrayLike,
    *,
    order: float = 1,
    ground: float = inf,
    rtol: float = 0,
    solver: Solver = "auto",
) -> float:
    """The Wasserstein distance between two diagrams of (birth, death) rows.

    It is the `order`-norm of the lengths of the best matching, in which a point may also go to the
    diagonal, with lengths measured in the `ground`-norm. The result is exact, or with `rtol` at
    most `1 + rtol` times the exact value. Infinite bars match each other, and unequal counts of
    them give `inf`.
    """
    return _distance(a, b, 2, _options("wasserstein", order, ground, rtol, solver))


def order_aware_wasserstein(
    a: ArrayLike,
    b: ArrayLike,
    *,
    order: float = 2,
    ground: float = 2,
    rtol: float = 0,
    solver: Solver = "auto",
) -> float:
    """As `wasserstein`, between diagrams of (birth, death, pos1, pos2) rows.

    An unmatched point goes to ((b + d) / 2, (b + d) / 2, mean pos1, mean pos2), with the means
    taken over the finite bars of its own diagram. The result need not obey the triangle inequality.
    """
    return _distance(a, b, 4, _options("order_aware", order, ground, rtol, solver))


def bottleneck(a: ArrayLike, b: ArrayLike, *, ground: float = inf) -> float:
    """The exact bottleneck distance: the least possible longest move in a matching."""
    return _distance(a, b, 2, _options("bottleneck", None, ground, 0, "auto"))


def match_diagrams(
    a: ArrayLike,
    b: ArrayLike,
    *,
    metric: Metric = "wasserstein",
    order: float | None = None,
    ground: float | None = None,
    rtol: float = 0,
    solver: Solver = "auto",
) -> Matching:
    """The distance with its matching. `order` and `ground` default as in the metric's function."""
    options = _options(metric, order, ground, rtol, solver)
    return Matching(*_native.core.diagram_matching(*_both(a, b, _METRICS[metric][0]), options))


def paired_distances(
    A: Iterable[ArrayLike],
    B: Iterable[ArrayLike],
    *,
    metric: Metric = "wasserstein",
    order: float | None = None,
    ground: float | None = None,
    rtol: float = 0,
    solver: Solver = "auto",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> NDArray[np.float64]:
    """The distance from `A[i]` to `B[i]` for each `i`.

    Each collection is a `Diagrams` or a sequence of arrays. `order` and `ground` default as in the
    metric's function. `progress` is True for a bar, or a function of (done, total).
    """
    options = _options(metric, order, ground, rtol, solver)
    first, second = _flat(A, metric, "A"), _flat(B, metric, "B")
    with reporting(progress, "pairs") as report:
        return _native.core.paired_distances(first, second, options, thread_count(n_jobs), report)


def pairwise_distances(
    A: Iterable[ArrayLike],
    B: Iterable[ArrayLike] | None = None,
    *,
    metric: Metric = "wasserstein",
    order: float | None = None,
    ground: float | None = None,
    rtol: float = 0,
    solver: Solver = "auto",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> NDArray[np.float64]:
    """The matrix of distances from each diagram of `A` to each of `B`, as `paired_distances`.

    Without `B` it is taken within `A`, and is exactly symmetric with a zero diagonal.
    """
    options = _options(metric, order, ground, rtol, solver)
    first, second = _flat(A, metric, "A"), None if B is None else _flat(B, metric, "B")
    with reporting(progress, "pairs") as report:
        return _native.core.pairwise_distances(first, second, options, thread_count(n_jobs), report)


def _options(
    metric: str, order: float | None, ground: float | None, rtol: float, solver: str
) -> MatchOptions:
    if metric not in _METRICS:
        raise ValueError(f"metric must be one of {list(_METRICS)}, not {metric!r}")
    if solver not in _SOLVERS:
        raise ValueError(f"solver must be one of {list(_SOLVERS)}, not {solver!r}")
    if metric == "bottleneck" and order not in (None, inf):
        raise ValueError("the bottleneck distance takes no order")
    _, usual_order, usual_ground = _METRICS[metric]
    return {
        "order": float(usual_order if order is None else order),
        "ground": float(usual_ground if ground is None else ground),
        "rtol": float(rtol),
        "order_aware": metric == "order_aware",
        "solver": _SOLVERS[solver],
    }


def _distance(a: ArrayLike, b: ArrayLike, columns: int, options: MatchOptions) -> float:
    return _native.core.diagram_distance(*_both(a, b, columns), options)


def _both(
    a: ArrayLike, b: ArrayLike, columns: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return _points(a, columns, "the first diagram"), _points(b, columns, "the second diagram")


def _points(diagram: ArrayLike, columns: int, name: str) -> NDArray[np.float64]:
    try:
        array = as_reals(diagram)
        points = np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be one array of real numbers: {error}") from None
    if points.shape[1:] == (columns,):
        return points if points.flags.aligned else points.copy()
    if points.size == 0:
        return np.empty((0, columns))
    raise ValueError(f"{name} has shape {array.shape}; expected {_COLUMNS[columns]}")


def _flat(
    diagrams: Iterable[ArrayLike], metric: str, name: str
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    columns = _METRICS[metric][0]
    if isinstance(diagrams, Diagrams):
        return _points(diagrams.points, columns, f"{name}.points"), diagrams.offsets
    parts = [_points(diagram, columns, f"{name}[{k}]") for k, diagram in enumerate(diagrams)]
    return np.concatenate([np.empty((0, columns)), *parts]), offsets_of([*map(len, parts)])
