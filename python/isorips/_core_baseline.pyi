"""The C++ core. Every instruction set's module has this interface."""

from collections.abc import Callable, Mapping
from enum import IntEnum, IntFlag
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.floating[Any]]
_F32 = NDArray[np.float32]
_F64 = NDArray[np.float64]
_I32 = NDArray[np.int32]
_I64 = NDArray[np.int64]
_Keys = NDArray[np.uint64]
_Progress = Callable[[int, int], object] | None

Metric = IntEnum("Metric", "EUCLIDEAN SQUARED_EUCLIDEAN COSINE MANHATTAN PRECOMPUTED")
Route = IntFlag(
    "Route", "LINKS LOOPS DENSE SPARSE TREE TILES MARKS SET_ASIDE FOLLOW ROUNDED EXACT TRIANGLES"
)
Solver = IntEnum("Solver", "AUTO DENSE PATHS AUCTION LINE BAND")

class Settings(TypedDict, total=False):
    maxdim: int
    threshold: float
    coeff: int
    sequence_edges: bool
    metric: int
    metric_given: bool
    route: int
    threads: int
    memory_limit: int
    progress: _Progress

class MatchOptions(TypedDict):
    order: float
    ground: float
    rtol: float
    order_aware: bool
    solver: int

def cpu_has_x86_64_v3() -> bool: ...
def cpu_quota(root: str = "") -> int: ...
def available_memory(ceiling: int, root: str) -> int: ...
def require_memory(size: int, limit: int) -> None: ...

# Points, a dense matrix, or the size, rows, columns and values of a sparse one.
_Input = _Floats | tuple[int, _I32, _I32, _Floats]
_Source = list[_Floats] | tuple[_Floats, _I64 | None, _I64]
# Diagrams, birth edges and death edges, by dimension.
_Bars = tuple[list[_Floats], list[_I32], list[_I32]]
# The bars that have a chain, where each chain ends, and all their simplices and coefficients.
_Chains = tuple[_I64, _I64, _I32, _I32]

# After the bars come birth simplices, death simplices, cocycles and cycles, by dimension.
def persistence(
    data: _Input, settings: Settings, representatives: dict[str, int] | None
) -> tuple[_Bars, list[tuple[_I32, _I32, _Chains, _Chains]]]: ...
def batch_persistence(source: _Source, settings: Settings) -> tuple[_Bars, list[_I64]]: ...
def distance_matrices(source: _Source, settings: Settings) -> tuple[_Floats, _I64, _I64]: ...
def are_ready(items: list[Any]) -> bool: ...
def check_clouds(source: _Source) -> None: ...
def refuse_distances(points: _Floats) -> None: ...
def farthest_points(data: _Floats, count: int, settings: Settings) -> tuple[_I64, _Floats]: ...
def distance_rows(points: _Floats, rows: _I64 | None, settings: Settings) -> _Floats: ...

# ripser.py's `dgms`, `cocycles` and, for a dense matrix, `num_edges`.
def ripser(
    data: _Input, settings: Settings, cocycles: bool
) -> tuple[list[_F64], list[list[_I64]], int | None]: ...
def ripser_edge_count(points: _Floats, settings: Settings) -> int: ...
def ripser_lower_star(image: _F64, settings: Settings) -> _F64: ...

# Points and offsets.
_Flat = tuple[_F64, _I64]

def diagram_distance(a: _F64, b: _F64, options: MatchOptions) -> float: ...
def diagram_matching(
    a: _F64, b: _F64, options: MatchOptions
) -> tuple[float, float, _I64, _F64]: ...
def paired_distances(
    a: _Flat, b: _Flat, options: MatchOptions, threads: int, progress: _Progress
) -> _F64: ...
def pairwise_distances(
    a: _Flat, b: _Flat | None, options: MatchOptions, threads: int, progress: _Progress
) -> _F64: ...
def assignment_costs(costs: _F64, threads: int) -> _I32: ...
def sinkhorn_plans(
    costs: _F64, rows: _I64, columns: _I64, entropy: float, threads: int
) -> _F64: ...
def best_orders(large: _F64, small: _F64, zoom: _F64, threads: int) -> tuple[_I32, _I32]: ...
def offer_tile(
    tile: _F32, first_row: int, first_column: int, of_rows: _Keys, of_columns: _Keys
) -> None: ...
def read_top_k(keys: _Keys) -> tuple[_F32, _I32]: ...
def match_words(
    source: Mapping[str, NDArray[Any]],
    target: Mapping[str, NDArray[Any]],
    queries: _I64,
    candidates: _I32,
    likeness: Mapping[str, float],
    threads: int,
) -> _F32: ...

# For each side's running words: their mates, their gains with them, and their best gains.
def pair_words(
    source: Mapping[str, NDArray[Any]],
    target: Mapping[str, NDArray[Any]],
    likeness: Mapping[str, float],
    threads: int,
) -> tuple[tuple[_I32, _F32, _F32], tuple[_I32, _F32, _F32]]: ...
def parse_table(
    lines: tuple[str, ...], separator: str, skipped: NDArray[np.bool_], threads: int, /
) -> NDArray[np.float64] | None: ...
