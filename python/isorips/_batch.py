"""Persistence and distance matrices of many inputs in one call."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips import _native
from isorips._inputs import (
    Floats,
    ItemError,
    as_floats,
    as_indices,
    as_matrix,
    as_points,
    is_sparse,
    offsets_of,
)
from isorips._metrics import MOVABLE, PRECOMPUTED, Metric, OtherMetric, native_code
from isorips._persistence import persistence
from isorips._results import Matrices, Persistence, PersistenceBatch
from isorips._running import Progress, reporting, thread_count
from isorips._settings import check_memory_limit, engine_settings

_Table = tuple[Floats, NDArray[np.int64] | None, NDArray[np.int64]]
_Result = TypeVar("_Result")


def persistence_batch(
    clouds: Any,
    maxdim: int = 1,
    *,
    rows: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    metric: Metric | None = None,
    threshold: float = math.inf,
    coeff: int = 2,
    sequence_edges: bool = False,
    n_jobs: int | None = None,
    memory_limit: float | None = None,
    progress: Progress = False,
) -> PersistenceBatch:
    """`persistence` of many inputs, shared among threads.

    Args:
        clouds: a sequence of inputs, a 3-D array, the result of `distance_matrices`, or a table of
            points with `offsets`.
        rows: indices into the table. Cloud i is `table[rows[offsets[i]:offsets[i + 1]]]`, and is
            never copied.
        offsets: where each cloud starts in `rows`, or in the table itself, and where the last ends.

    The other arguments are those of `persistence`. Inputs of mixed precision give float64.
    """
    code = PRECOMPUTED if isinstance(clouds, Matrices) else native_code(metric)
    limit = check_memory_limit(memory_limit)
    settings = engine_settings(maxdim, threshold, coeff)
    source = _as_source(clouds, rows, offsets, code, limit)
    with reporting(progress, "inputs") as report:
        graphs = code == PRECOMPUTED and isinstance(source, list) and any(map(is_sparse, source))
        if code is not None and not graphs:
            settings |= {"metric": code, "metric_given": metric is not None, "progress": report}
            settings |= {"sequence_edges": bool(sequence_edges), "memory_limit": limit}
            settings["threads"] = thread_count(n_jobs)
            bars, starts = _native.core.batch_persistence(source, settings)
            return PersistenceBatch(*bars, starts)
        options: dict[str, Any] = {
            "metric": metric,
            "threshold": threshold,
            "coeff": coeff,
            "sequence_edges": sequence_edges,
            "n_jobs": n_jobs,
            "memory_limit": memory_limit,
        }
        count = len(source) if isinstance(source, list) else len(source[2]) - 1
        results = []
        for result in _each(lambda item: persistence(item, maxdim, **options), _items(source)):
            results.append(result)
            if report:
                report(len(results), count)
        return _concatenate(results, maxdim)


def distance_matrices(
    clouds: Any,
    *,
    rows: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    metric: Metric | None = None,
    n_jobs: int | None = None,
) -> Matrices:
    """The square distance matrix of each cloud. Arguments are those of `persistence_batch`."""
    code = native_code(metric)
    if code == PRECOMPUTED or isinstance(clouds, Matrices):
        raise ValueError("distance_matrices needs points, not distances")
    source = _as_source(clouds, rows, offsets, code, 0)
    if code is not None:
        given, threads = metric is not None, thread_count(n_jobs)
        parts = _native.core.distance_matrices(
            source, {"metric": code, "metric_given": given, "threads": threads}
        )
        return Matrices(*parts)

    from scipy.spatial.distance import squareform

    condensed = _each(lambda points: OtherMetric(points, metric).condensed(0), _items(source))
    squares = [values if values.ndim == 2 else squareform(values) for values in condensed]
    sizes = np.array([len(square) for square in squares], np.int64)
    values = np.concatenate([square.ravel() for square in squares] or [np.empty(0)])
    return Matrices(values, sizes, offsets_of(sizes**2))


def _as_source(
    clouds: Any, rows: ArrayLike | None, offsets: ArrayLike | None, code: int | None, limit: int
) -> list[Any] | _Table:
    """A list of arrays of one precision, or the three arrays of a flat layout."""
    movable = code in MOVABLE
    if offsets is not None:
        if code == PRECOMPUTED:
            raise ValueError("offsets divide a table of points; pass matrices as a sequence")
        table = as_points(clouds, limit, movable=movable)
        return table, None if rows is None else as_indices(rows), as_indices(offsets)
    if rows is not None:
        raise ValueError("rows need offsets, to say where each cloud starts")
    if isinstance(clouds, Matrices):
        return as_floats(clouds.values), as_indices(clouds.sizes), as_indices(clouds.starts)
    if getattr(clouds, "ndim", None) == 3:
        stack = as_floats(clouds, limit, movable=movable)
        count, n, width = stack.shape
        steps = np.arange(count + 1, dtype=np.int64)
        if code != PRECOMPUTED:
            return stack.reshape(count * n, width), None, steps * n
        if n != width:
            raise ValueError(f"distance matrices must be square, not {(n, width)}")
        return stack.ravel(), np.full(count, n, np.int64), steps * n * n

    def convert(item: Any) -> Any:
        if code != PRECOMPUTED:
            return as_points(item, limit, movable=movable)
        return item if is_sparse(item) else as_matrix(item, limit)

    items = list(clouds)
    if _native.core.are_ready(items):
        return items
    items = list(_each(convert, items))
    if len({item.dtype for item in items}) > 1:
        return [item.astype(np.float64, copy=False) for item in items]
    return items


def _items(source: list[Any] | _Table) -> Iterable[Any]:
    if isinstance(source, list):
        return source
    table, rows, offsets = source
    _native.core.check_clouds(source)
    return (table[a:b] if rows is None else table[rows[a:b]] for a, b in pairwise(offsets))


def _each(function: Callable[[Any], _Result], items: Iterable[Any]) -> Iterator[_Result]:
    """Like `map`, but a refusal names its item."""
    for index, item in enumerate(items):
        try:
            yield function(item)
        except ValueError as error:
            raise ItemError(index, str(error)) from None


def _concatenate(results: list[Persistence], maxdim: int) -> PersistenceBatch:
    parts = results or [persistence([], maxdim)]
    dimensions = range(maxdim + 1)
    return PersistenceBatch(
        [np.concatenate([part.diagrams[d] for part in parts]) for d in dimensions],
        [np.concatenate([part.birth_edges[d] for part in parts]) for d in dimensions],
        [np.concatenate([part.death_edges[d] for part in parts]) for d in dimensions],
        [offsets_of([len(result.diagrams[d]) for result in results]) for d in dimensions],
    )
