"""Vietoris-Rips persistence of one input."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._inputs import Floats, as_entries, as_matrix, as_points, is_sparse
from isorips._metrics import MOVABLE, PRECOMPUTED, Metric, OtherMetric, native_code
from isorips._results import Persistence, Vertices
from isorips._running import Progress, reporting, thread_count
from isorips._settings import check_memory_limit, engine_settings, threads_for, whole_number

_ALL = 2**62


def persistence(
    X: Any,
    maxdim: int = 1,
    *,
    metric: Metric | None = None,
    threshold: float = math.inf,
    coeff: int = 2,
    sequence_edges: bool = False,
    subsample: int | None = None,
    simplices: bool = False,
    cocycles: bool | int = False,
    cycles: bool | int = False,
    n_jobs: int | None = None,
    memory_limit: float | None = None,
    progress: Progress = False,
) -> Persistence:
    """Vietoris-Rips persistent homology of points or of a distance matrix.

    Args:
        X: (n, dimension) points. With `metric="precomputed"`, a square, condensed or SciPy sparse
            matrix: `inf` or an absent entry is no edge, and the diagonal gives vertex births.
        maxdim: the highest dimension of homology.
        metric: a SciPy or scikit-learn name, a function of two points, or "precomputed". None
            is Euclidean, but refuses a square, symmetric array with a zero diagonal.
        threshold: the longest edge, inclusive.
        coeff: the prime p of the field Z/p, below 65,536.
        sequence_edges: join each point to the next at 0.
        subsample: keep only this many points, by farthest-point sampling. Vertices in the result
            still number the rows of `X`.
        simplices: find each bar's birth and death simplices; implied by the next two.
        cocycles: find a cocycle for every bar, or for this many of the longest in each dimension.
        cycles: the same for short cycles.
        n_jobs: threads; None uses every core that the process may run on.
        memory_limit: bytes of working memory; None is most of what is available.
        progress: True for a bar, or a function of (done, total).

    Raises:
        ValueError: for input that defines no filtration; the message says what and where.
        MemoryError: if the work would not fit in `memory_limit`.
    """
    code = native_code(metric)
    limit = check_memory_limit(memory_limit)
    settings = engine_settings(maxdim, threshold, coeff)
    wanted = None
    if simplices or cocycles or cycles:
        wanted = {
            "cocycles": _how_many("cocycles", cocycles),
            "cycles": _how_many("cycles", cycles),
        }
    X = _as_data(X, metric, code, limit)
    threads = threads_for(X, maxdim, n_jobs)
    landmarks, radius = None, 0.0
    if subsample is not None:
        if sequence_edges:
            raise ValueError("a subsample has no sequence: drop subsample or sequence_edges")
        landmarks, radii = _farthest(X, subsample, metric, threads, limit)
        radius = float(radii[-1]) if len(radii) else 0.0
        X = _restrict(X, np.sort(landmarks), code)

    if code is None:
        other, bound = OtherMetric(X, metric), settings["threshold"]
        X = other.entries(bound, limit) if bound < math.inf else other.condensed(limit)
    elif not isinstance(X, np.ndarray):
        X = as_entries(X)
    settings["metric"], settings["threads"] = PRECOMPUTED if code is None else code, threads
    with reporting(progress, "steps") as report:
        if sequence_edges or limit or report is not None:  # each key costs a small call about 1%
            settings["sequence_edges"] = bool(sequence_edges)
            settings["memory_limit"], settings["progress"] = limit, report
        bars, found = _native.core.persistence(X, settings, wanted)

    result = Persistence(*bars, landmarks=landmarks, cover_radius=radius)
    if landmarks is not None:
        vertices = [*result.birth_edges, *result.death_edges]
        for births, deaths, cocycle_parts, cycle_parts in found:
            vertices += [births, deaths, cocycle_parts[2], cycle_parts[2]]
        original = np.append(np.sort(landmarks), -1)  # the last keeps -1 as it is
        for array in vertices:
            array[...] = original[array]
    if wanted:
        result.birth_simplices = [own[0] for own in found]
        result.death_simplices = [own[1] for own in found]
        result.cocycles = [_split(len(own[0]), *own[2]) for own in found] if cocycles else None
        result.cycles = [_split(len(own[0]), *own[3]) for own in found] if cycles else None
    return result


def farthest_points(
    X: Any, count: int, *, metric: Metric | None = None, n_jobs: int | None = None
) -> tuple[NDArray[np.int64], Floats]:
    """Farthest-point sampling: start at row 0, and keep adding the row farthest from those taken.

    Returns:
        Up to `count` distinct rows, and after each how far any row lies from the sample.
    """
    data = _as_data(X, metric, native_code(metric), 0)
    return _farthest(data, count, metric, thread_count(n_jobs), 0)


def _as_data(X: Any, metric: Metric | None, code: int | None, memory_limit: int) -> Any:
    if code == PRECOMPUTED:
        return X if is_sparse(X) else as_matrix(X, memory_limit)
    points = as_points(X, memory_limit, movable=code in MOVABLE)
    if metric is None and len(points) == points.shape[1]:
        _native.core.refuse_distances(points)
    return points


def _size(data: Floats) -> int:
    return len(data) if data.ndim == 2 else (1 + math.isqrt(1 + 8 * len(data))) // 2


def _farthest(
    data: Any, count: int, metric: Metric | None, threads: int, memory_limit: int
) -> tuple[NDArray[np.int64], Floats]:
    if not isinstance(data, np.ndarray):
        raise ValueError("farthest-point sampling needs points or a dense matrix, not a sparse one")
    count = min(whole_number("the size of a sample", count, 1), _size(data))
    code = native_code(metric)
    if code is None:
        return OtherMetric(data, metric).farthest(count)
    return _native.core.farthest_points(
        data, count, {"metric": code, "threads": threads, "memory_limit": memory_limit}
    )


def _restrict(data: Floats, kept: NDArray[np.int64], code: int | None) -> Floats:
    """The points or the matrix of some ascending vertices."""
    if code != PRECOMPUTED:
        return data[kept]
    if data.ndim == 2:
        return data[np.ix_(kept, kept)]
    i, j = (kept[side] for side in np.triu_indices(len(kept), 1))
    return data[i * (2 * _size(data) - i - 1) // 2 + j - i - 1]


def _how_many(name: str, request: bool | int) -> int:
    if isinstance(request, bool | np.bool_):
        return _ALL if request else 0
    return min(whole_number(name, request, 0), _ALL)


def _split(
    count: int, bars: NDArray[np.int64], ends: NDArray[np.int64], cells: Vertices, factors: Vertices
) -> list[Vertices | None]:
    rows = np.column_stack([cells, factors])
    chains: list[Vertices | None] = [None] * count
    start = 0
    for bar, end in zip(bars.tolist(), ends.tolist(), strict=True):
        chains[bar], start = rows[start:end], end
    return chains
