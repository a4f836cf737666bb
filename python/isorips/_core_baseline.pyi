"""The C++ core. Every instruction set's module has this interface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._settings import Settings

def cpu_has_x86_64_v3() -> bool: ...

# Order, ground, rtol, whether order-aware, and the solver's number.
_MatchOptions = tuple[float, float, float, bool, int]
_FlatDiagrams = tuple[NDArray[np.float64], NDArray[np.int64]]

def diagram_distance(
    a: NDArray[np.float64], b: NDArray[np.float64], options: _MatchOptions, /
) -> float: ...
def diagram_matching(
    a: NDArray[np.float64], b: NDArray[np.float64], options: _MatchOptions, /
) -> tuple[float, float, NDArray[np.int64], NDArray[np.float64]]: ...
def paired_distances(
    a: _FlatDiagrams,
    b: _FlatDiagrams,
    options: _MatchOptions,
    threads: int,
    progress: Callable[[int, int], object] | None,
    /,
) -> NDArray[np.float64]: ...
def pairwise_distances(
    a: _FlatDiagrams,
    b: _FlatDiagrams | None,
    options: _MatchOptions,
    threads: int,
    progress: Callable[[int, int], object] | None,
    /,
) -> NDArray[np.float64]: ...
def assignment_costs(costs: NDArray[np.float64], threads: int) -> NDArray[np.int32]: ...
def sinkhorn_plans(
    costs: NDArray[np.float64],
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    entropy: float,
    threads: int,
    /,
) -> NDArray[np.float64]: ...
def best_orders(
    large: NDArray[np.float64],
    small: NDArray[np.float64],
    zoom: NDArray[np.float64],
    threads: int,
    /,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...

_Floats = NDArray[np.floating[Any]]
_Vertices = NDArray[np.int32]
_Offsets = NDArray[np.int64]
# Diagrams, birth edges and death edges, by dimension.
_Bars = tuple[list[_Floats], list[_Vertices], list[_Vertices]]
# The bars that have a chain, where each chain ends, and all their simplices and coefficients.
_Chains = tuple[_Offsets, _Offsets, _Vertices, _Vertices]
# Birth simplices, death simplices, cocycles and cycles, by dimension.
_Representatives = list[tuple[_Vertices, _Vertices, _Chains, _Chains]]
_Source = list[_Floats] | tuple[_Floats, _Offsets | None, _Offsets]

def dense_persistence(
    data: _Floats, settings: Settings, wanted: tuple[int, int] | None, /
) -> tuple[_Bars, _Representatives]: ...
def sparse_persistence(
    n: int,
    rows: _Vertices,
    columns: _Vertices,
    values: _Floats,
    settings: Settings,
    wanted: tuple[int, int] | None,
    /,
) -> tuple[_Bars, _Representatives]: ...
def batch_persistence(
    source: _Source, settings: Settings, /
) -> tuple[list[_Floats], list[_Vertices], list[_Vertices], list[_Offsets]]: ...
def distance_matrices(
    source: _Source, settings: Settings, /
) -> tuple[_Floats, _Offsets, _Offsets]: ...
def are_ready(items: list[Any], /) -> bool: ...
def check_clouds(source: _Source, /) -> None: ...
def farthest_points(
    data: _Floats, count: int, settings: Settings, /
) -> tuple[_Offsets, _Floats]: ...
def require_memory(size: int, limit: int, /) -> None: ...
def offer_tile(
    tile: NDArray[np.float32],
    first_row: int,
    first_column: int,
    of_rows: NDArray[np.uint64],
    of_columns: NDArray[np.uint64],
    /,
) -> None: ...
def read_leaders(keys: NDArray[np.uint64], /) -> tuple[NDArray[np.float32], NDArray[np.int32]]: ...
def match_words(
    source: tuple[NDArray[Any], ...],
    target: tuple[NDArray[Any], ...],
    queries: NDArray[np.int64],
    candidates: NDArray[np.int32],
    likeness: tuple[float, float, float],
    threads: int,
    /,
) -> NDArray[np.float32]: ...

# ripser.py's `dgms` and `cocycles`.
_Dgms = list[NDArray[np.float64]]
_Cocycles = list[list[NDArray[np.int64]]]

def ripser_matrix(
    matrix: _Floats, settings: Settings, cocycles: bool, /
) -> tuple[_Dgms, _Cocycles, int]: ...
def ripser_points(
    points: _Floats, settings: Settings, cocycles: bool, /
) -> tuple[_Dgms, _Cocycles]: ...
def ripser_sparse(
    n: int,
    rows: _Vertices,
    columns: _Vertices,
    values: _Floats,
    settings: Settings,
    cocycles: bool,
    /,
) -> tuple[_Dgms, _Cocycles]: ...
def ripser_edge_count(points: _Floats, settings: Settings, /) -> int: ...
def ripser_lower_star(image: NDArray[np.float64], threads: int, /) -> NDArray[np.float64]: ...
def distance_rows(points: _Floats, rows: _Offsets | None, settings: Settings, /) -> _Floats: ...
def parse_table(
    lines: tuple[str, ...], separator: str, threads: int, /
) -> NDArray[np.float64] | None: ...
