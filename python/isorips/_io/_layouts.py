"""What a table of numbers holds: points, a square matrix, a triangle, or a list of pairs.

A number that only names a row or a column is no data. Where it certainly does, it is left out;
where it may, the table is refused.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import Floats
from isorips._io._number_tables import HEADER_ADVICE, LineError, NumberTable

NOT_COORDINATES = re.compile(r"|#|(.*[_ .])?id|index|unnamed: 0.*|\.\.\.1|name|label|class", re.I)
_NEIGHBOURS = 200  # rows with which a first row is compared


class PointFile(NamedTuple):
    """What `read_points` found. Pass `data` and `metric` on to `persistence`."""

    data: Any
    """Points as rows, a square matrix of distances, or a SciPy sparse one."""
    metric: str
    """"euclidean" for points, and "precomputed" for distances."""
    description: str
    """Such as "point cloud with 4 points in dimension 2"."""


@dataclass
class Grid:
    """Numbers, with NaN for a blank cell, and what is known of their rows and columns."""

    values: Floats
    lines: Sequence[int]
    names: list[str] = field(default_factory=list)
    labelled: bool = False


def from_table(
    table: NumberTable, form: str | None, header: bool | None, chosen: bool
) -> PointFile:
    """Adds to the table's notes. `chosen` says that the user named the columns."""
    values, kept = table.values, table.kept
    if form == "pairs" or (form != "point-cloud" and _lists_pairs(table, form)):
        table.notes += [f"left out {table.title(i)}" for i in table.ends[2:]]
        return _pairs(table)
    side = min(table.labels, default=None)
    if side is not None and table.names and len(values) == len(kept):
        places = {table.name(i): place for place, i in enumerate(kept)}
        order = [places.get(name, -1) for name in table.column(side)]
        if sorted(order) == list(range(len(kept))) != order:  # labelled on both sides
            values, kept = values[:, order], [kept[place] for place in order]
    wanted = ~np.isnan(values[0])
    wanted[~wanted] = ~np.isnan(values[:, ~wanted]).all(axis=0)
    if not wanted.any():
        raise ValueError("found no numbers")
    matrix = form != "point-cloud" and (_is_matrix(values) or _triangle(values))
    if matrix:
        wanted[:] = True
    elif table.names and not chosen:
        data = np.array([not NOT_COORDINATES.fullmatch(table.name(i)) for i in kept])
        data |= np.array(kept) >= len(table.names)
        wanted &= data if (wanted & data).any() else True
    unused = {i for i, used in zip(kept, wanted, strict=True) if not used and table.name(i)}
    if left := sorted(unused | (set() if matrix else table.labels)):
        table.notes.append(f"left out {', '.join(map(table.title, left))}; see --columns")
    names = [table.name(i) for i, used in zip(kept, wanted, strict=True) if used and table.names]
    grid = Grid(values if wanted.all() else values[:, wanted], table.lines, names, side is not None)
    headed = bool(table.names) or header is not None
    if not chosen and form in (None, "distance"):
        grid = _inner_matrix(grid, headed, table.notes) or grid
    if not headed and grid.lines is table.lines and form in (None, "point-cloud", "distance"):
        _check_first_row(grid, table)
    if not chosen and form is None:
        _check_first_column(grid)
    return from_grid(grid, form, table.notes)


def from_grid(grid: Grid, form: str | None, notes: list[str]) -> PointFile:
    form = form or _only_form(grid)
    if form == "point-cloud":
        points = np.ascontiguousarray(_complete(grid, "point"))
        description = f"point cloud with {len(points)} points in dimension {points.shape[1]}"
        return PointFile(points, "euclidean", description)
    return _sparse(grid, notes) if form == "sparse" else dense(_distances(grid, form, notes))


def dense(matrix: Floats) -> PointFile:
    description = f"distance matrix with {len(matrix)} points"
    return PointFile(np.ascontiguousarray(matrix), "precomputed", description)


def sparse(matrix: Any) -> PointFile:
    n = matrix.shape[0]
    entries = f" and {matrix.nnz}/{math.comb(n, 2)} entries" * (matrix.nnz <= math.comb(n, 2))
    return PointFile(matrix, "precomputed", f"sparse distance matrix with {n} points{entries}")


def _whole(values: Floats) -> NDArray[np.bool_]:
    return (values == np.round(values)) | np.isnan(values)  # type: ignore[no-any-return]


def _counts(values: Floats) -> bool:
    """Whether the values count up from 0 or from 1."""
    return len(values) > 1 and values[0] in (0, 1) and bool((values[1:] == values[:-1] + 1).all())


def _zero_diagonal(values: Floats) -> bool:
    """Blank counts as zero, and so does the rounding error of a Gram product."""
    nearby = np.abs(values[:: len(values) // 16 + 1])
    scale = nearby[np.isfinite(nearby)].max(initial=0)
    return not (np.abs(values.diagonal()) > 1e-6 * scale).any()


def _is_matrix(values: Floats) -> bool:
    return len(values) == values.shape[1] > 1 and _zero_diagonal(values)


def _symmetric_corner(values: Floats) -> bool:
    """Whether the first rows and columns could be those of a distance matrix."""
    corner = values[: min(*values.shape, 16), : min(*values.shape, 16)]
    close = np.allclose(corner, corner.T, equal_nan=True)
    return len(corner) > 2 and close and _zero_diagonal(corner) and bool((corner > 0).any())


def _ids(values: Floats) -> bool:
    return bool(_whole(values).all()) and len(set(values)) == len(values)


def _inner_matrix(grid: Grid, headed: bool, notes: list[str]) -> Grid | None:
    """The matrix that remains without a first row or column of numbers, which label it."""
    for top, left in () if _is_matrix(grid.values) else ((0, 1), (1, 0), (1, 1)):
        inner = grid.values[top:, left:]
        possible = not (top and headed) and not _triangle(grid.values)
        possible &= not (top and left) or _ids(grid.values[0, 1:])
        if possible and _is_matrix(inner) and _symmetric_corner(inner):
            parts = [f"line {grid.lines[0]}"] * top + ["the first column"] * left
            notes.append(f"took {' and '.join(parts)} for the labels of a matrix")
            return Grid(inner, grid.lines[top:], labelled=True)
    return None


@np.errstate(all="ignore")
def _check_first_row(grid: Grid, table: NumberTable) -> None:
    """Refuses a row that is unlike all the others in a way that years, doses and ids are."""
    values = grid.values
    may_name = _whole(values[0]).all() or (np.diff(values[0, 1:]) > 0).all()
    if not may_name or min(values.shape) < 2 or _triangle(values):
        return
    rows = np.concatenate([values[:1], values[1 :: len(values) // _NEIGHBOURS + 1]])
    rows = rows[:, 1:] if np.isnan(rows[0, 0]) else rows
    first, others, steps = rows[0], rows[1:], np.diff(rows)

    def alone(holds: Any) -> bool:
        return bool(holds[0].all() and not holds[1:].all(axis=1).any())

    whole, ascending = alone(_whole(rows)), len(first) > 1 and (steps[0] > 0).all()
    delimited = table.separator != " " or grid.labelled
    pandas = np.array_equal(values[0], np.arange(len(first))) and not _is_matrix(values)
    if pandas and whole and delimited and len(first) > 2:
        table.notes.append(f"took line {grid.lines[0]} for pandas' column numbers; see --no-header")
        grid.values, grid.lines = values[1:], grid.lines[1:]
        return
    low, high = others.min(axis=0), others.max(axis=0)
    outside = (np.maximum(low - first, first - high) > high - low).all() and len(others) > 4
    doubts = [
        whole and ascending and delimited,
        whole and first[0] == len(values) - 1,  # it counts the points
        outside and _ids(first),
        ascending and len(first) > 2 and alone(steps == steps[:, :1]) and len(others) > 4,
        ascending and len(first) > 7 and alone(steps > 0),
        ascending and grid.labelled and alone(_whole(np.round(100 * rows, 9))),
    ]
    unlike = len(values) > 3 and any(doubts[:1] if _is_matrix(values) else doubts)
    spelled = [all(cell.lstrip("-").isdecimal() for cell in table.cells(i)) for i in (0, 1, -1)]
    if unlike or (pandas and (delimited or spelled == [True, False, False])):
        raise LineError(f"line {grid.lines[0]} may be data or a header; {HEADER_ADVICE}")


def _check_first_column(grid: Grid) -> None:
    values, names = grid.values, [*grid.names, "", ""]
    if len(values) < 5 or values.shape[1] < 2 or _is_matrix(values):
        return
    coordinate = names[0] == "x" or names[:2] == ["X", "Y"]
    saved_by_r = re.fullmatch(r"X(\.\d+)?", names[0]) and _whole(values[:, 0]).all()
    if (_counts(values[:, 0]) or saved_by_r) and not coordinate:
        raise ValueError(
            "the layout is ambiguous: the first column counts the rows; name the data with "
            "--columns, or keep all with --format point-cloud, distance or sparse"
        )


def _triangle(values: Floats) -> tuple[str, bool] | None:
    """The format if the filled cells form a triangle, and whether it surely has no diagonal."""
    if abs(len(values) - values.shape[1]) > 1 or not np.isnan(values[[0, -1]]).any():
        return None
    filled = ~np.isnan(values)
    rows = filled.any(axis=1)
    filled = filled[rows][:, filled.any(axis=0)]
    if len(filled) != filled.shape[1]:
        return None
    lower = np.tri(len(filled), dtype=np.bool_)
    if np.array_equal(filled, lower):
        return "lower-distance", not rows.all()
    upper = np.array_equal(filled, lower.T) or np.array_equal(filled, lower[::-1])
    return ("upper-distance", not rows.all()) if upper else None


def _only_form(grid: Grid) -> str:
    values = grid.values
    rows, width = values.shape
    if _is_matrix(values) or _triangle(values):
        return "distance"
    _complete(grid, "row")
    ends = values[:, :2]
    if grid.names and [name.casefold() for name in grid.names[:3]] == list("xyz"[:width]):
        return "point-cloud"
    if rows == width > 1:
        other = "distance, for a matrix whose diagonal holds births"
    elif _symmetric_corner(values):
        raise ValueError(
            f"this starts like a distance matrix, but has {rows:,} rows and {width:,} columns; "
            "mend it, or give --format point-cloud"
        )
    elif width == 3 and (ends >= 0).all() and _whole(ends).all():
        other = "sparse, or pairs"
    elif 1 in values.shape and _points_for(values.size):
        other = "lower-distance or upper-distance"
    else:
        return "point-cloud"
    raise ValueError(f"the layout is ambiguous: give --format point-cloud, or {other}")


def _complete(grid: Grid, kind: str) -> Floats:
    """The values, unless a cell is blank."""
    blank = np.isnan(grid.values)
    if blank.any():
        counts = blank.shape[1] - blank.sum(axis=1)
        usual = int(np.bincount(counts).argmax())
        row = int((counts != usual).argmax() if np.ptp(counts) else 0)
        raise LineError(
            f"line {grid.lines[row]}: this {kind} has {counts[row]} numbers, "
            f"where {usual if np.ptp(counts) else blank.shape[1]} are expected"
        )
    return grid.values


def _points_for(pairs: int) -> int:
    """The number of points that have this many pairs, or 0."""
    n = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return n if math.comb(n, 2) == pairs else 0


def from_run(run: Floats, form: str, diagonal: bool = False) -> Floats:
    """The square matrix whose triangle, read row by row, is `run`."""
    if not (n := _points_for(len(run))):
        raise ValueError(f"{len(run):,} distances do not fill a triangle; is a row cut short?")
    n -= diagonal
    below = np.tri(n, k=diagonal - 1, dtype=np.bool_)
    triangle = below if form == "lower-distance" else below.T
    matrix = np.zeros((n, n), run.dtype)
    matrix[triangle] = matrix.T[triangle] = run
    return matrix


def _distances(grid: Grid, form: str, notes: list[str]) -> Floats:
    values = grid.values
    if triangle := _triangle(values):
        shape, strict = triangle
        if form not in (shape, "distance"):
            raise ValueError(f"the rows are laid out as {shape}, not as {form}")
        run = values[~np.isnan(values)]
        matrix = from_run(run, shape)
        if strict or matrix.diagonal(1).any():
            return matrix
        if form == "distance" or grid.labelled or grid.names:
            return from_run(run, shape, diagonal=True)
        notes.append(
            "took the zeros along the triangle's edge for distances, as Ripser does; "
            "if they are the diagonal, give --format distance"
        )
        return matrix
    if form != "distance" and not _is_matrix(values):
        return from_run(values[~np.isnan(values)], form)
    if _is_matrix(values) and np.isnan(values.diagonal()).any():
        np.fill_diagonal(values, 0)
    _complete(grid, "row")
    if len(values) != values.shape[1]:
        raise ValueError(
            f"a distance matrix must be square, but there are {len(values):,} rows and "
            f"{values.shape[1]:,} columns"
        )
    return values


def _sparse(grid: Grid, notes: list[str]) -> PointFile:
    values = _complete(grid, "entry")
    if values.shape[1] != 3:
        raise ValueError(f"a sparse entry is 'i j length', but rows have {values.shape[1]} numbers")
    ends = values[:, :2]
    if (bad := (ends < 0) | (ends >= 2**31 - 1) | ~_whole(ends)).any():
        raise LineError(
            f"line {grid.lines[int(bad.any(axis=1).argmax())]}: vertices must be whole numbers "
            f"from 0 to {2**31 - 2:,}"
        )
    n = int(ends[ends[:, 0] != ends[:, 1]].max(initial=0)) + 1
    return _edges(ends, values[:, 2], n, grid.lines, notes)


def _edges(ends: Any, lengths: Floats, n: int, lines: Sequence[int], notes: list[str]) -> PointFile:
    from scipy.sparse import coo_array

    loops = ends[:, 0] == ends[:, 1]
    if len(given := np.flatnonzero(loops & (lengths != 0))):
        notes.append(f"left out the rows that join a point to itself, from line {lines[given[0]]}")
    rows, columns = ends[~loops].T.astype(np.int32)
    return sparse(coo_array((lengths[~loops], (rows, columns)), shape=(n, n)))


def _lists_pairs(table: NumberTable, form: str | None) -> bool:
    """Whether two columns of labels draw on the same names, beside one column of numbers."""
    count, single = len(table.lines), len(table.kept) == 1
    if len(table.ends) < 2 or (form == "sparse" and not single):
        return False
    rows = range(count) if single else range(0, count, count // _NEIGHBOURS + 1)
    a, b = (set(table.column(i, rows)) for i in table.ends[:2])
    shared = 2 * len(a & b) >= min(len(a), len(b)) and (single or len(a | b) < len(rows))
    if (shared != single and form is None) or (shared and not single):
        raise ValueError(
            "the layout is ambiguous: rows may be points, or pairs with a distance; give --format "
            "point-cloud, or --format pairs with the --columns of both names and the distance"
        )
    return single


def _pairs(table: NumberTable) -> PointFile:
    lengths = _complete(Grid(table.values, table.lines), "pair")[:, 0]
    names = np.array([table.column(i) for i in table.ends[:2]], object).T
    if (blank := (names == "").any(axis=1)).any():
        raise LineError(f"line {table.lines[int(blank.argmax())]}: this pair lacks a name")
    places: dict[str, int] = {}
    ends = np.reshape([places.setdefault(name, len(places)) for name in names.flat], (-1, 2))
    return _edges(ends, lengths, len(places), table.lines, table.notes)
