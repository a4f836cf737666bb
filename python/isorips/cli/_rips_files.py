"""Points and distance matrices in the Ripser command's formats, and in NumPy's."""

from __future__ import annotations

import gzip
import io
import math
import struct
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._inputs import Floats, as_floats
from isorips.cli._number_tables import NumberTable, read_table

_DIPHA = struct.Struct("<3q")  # the magic number, the kind of file, the number of points
_DIPHA_MAGIC, _DIPHA_DISTANCES = 8067171840, 7
_NOT_COORDINATES = frozenset(["", "#", "id", "index", "unnamed: 0", "name", "label", "class"])


class RipsInput(NamedTuple):
    data: Any
    metric: str
    description: str


def read_input(
    data: bytes,
    form: str | None,
    *,
    encoding: str = "utf-8",
    header: bool | None = None,
    decimal: str | None = None,
    columns: Sequence[str] | None = None,
    threads: int = 1,
) -> RipsInput:
    """A file's contents. With no `form`, it is the only one that they can have."""
    if data.startswith(b"\x1f\x8b\x08"):
        data = _unzipped(data)
    if data.startswith(b"\x93NUMPY"):
        table = _npy(data, form)
    elif form == "dipha" or data[:8] == _DIPHA_MAGIC.to_bytes(8, "little"):
        return _matrix(_dipha(data))
    elif form == "binary":
        if len(data) % 4:
            raise ValueError(f"{len(data):,} bytes are not a whole number of float32 values")
        return _matrix(_from_run(as_floats(np.frombuffer(data, "<f4")), "lower-distance"))
    else:
        text = _decode(data, encoding)
        table = read_table(text, header=header, decimal=decimal, columns=columns, threads=threads)
    if not columns:
        table = _without_labels(table, form, header)
    form = form or _only_form(table)
    if form == "point-cloud":
        points = _complete(table, "point")
        description = f"point cloud with {len(points)} points in dimension {points.shape[1]}"
        return RipsInput(points, "euclidean", description)
    return _sparse(table) if form == "sparse" else _matrix(_distances(table, form))


def _unzipped(data: bytes) -> bytes:
    """Stops as soon as there is more than could be parsed in memory."""
    whole = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while whole.write(file.read(1 << 24)):
                _native.core.require_memory(2 * whole.tell(), 0)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"damaged gzip file ({error})") from None
    return whole.getvalue()


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line}: not {encoding} text; save it as UTF-8, or give --encoding or --format"
        ) from None


def _npy(data: bytes, form: str | None) -> NumberTable:
    try:
        array: Any = as_floats(np.load(io.BytesIO(data), allow_pickle=False))
    except (EOFError, OverflowError, SyntaxError, TokenError, TypeError, ValueError) as error:
        raise ValueError(f"not a .npy file of real numbers ({error})") from None
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"expected points or a matrix, not an array of shape {array.shape}")
    if np.isnan(array).any():
        raise ValueError(f"the array has NaN at {np.argwhere(np.isnan(array))[0].tolist()}")
    if array.ndim == 1:
        array = _from_run(array, "upper-distance") if form == "distance" else array[:, None]
    return NumberTable(array, range(1, len(array) + 1))


def _dipha(data: bytes) -> Floats:
    magic, kind, n = _DIPHA.unpack_from(data) if len(data) >= _DIPHA.size else (0, 0, 0)
    if (magic, kind) != (_DIPHA_MAGIC, _DIPHA_DISTANCES):
        raise ValueError("not a DIPHA distance matrix")
    if n < 0 or len(data) != _DIPHA.size + 8 * n * n:
        raise ValueError(f"a DIPHA matrix of {n:,} points cannot have {len(data):,} bytes")
    return as_floats(np.frombuffer(data, "<f8", offset=_DIPHA.size).reshape(n, n))


def _matrix(matrix: Floats) -> RipsInput:
    return RipsInput(matrix, "precomputed", f"distance matrix with {len(matrix)} points")


def _counts(values: Floats) -> bool:
    """Whether the values count up from 0 or from 1."""
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _zero_diagonal(values: Floats) -> bool:
    """Blank counts as zero, and so does the rounding error of a Gram product."""
    nearby = np.abs(values[:: len(values) // 16 + 1])
    scale = nearby[np.isfinite(nearby)].max(initial=0)
    return not (np.abs(values.diagonal()) > 1e-6 * scale).any()


def _is_matrix(values: Floats) -> bool:
    return len(values) == values.shape[1] > 1 and _zero_diagonal(values)


def _without_labels(table: NumberTable, form: str | None, header: bool | None) -> NumberTable:
    """Drops a first row and columns that hold numbers, but only as names."""
    if table.names and form != "sparse":
        kept = [name.casefold() not in _NOT_COORDINATES for name in table.names]
        for name, keep in zip(table.names, kept, strict=True):
            if name and not keep:
                warnings.warn(f"left out the column {name!r}; see --columns", stacklevel=2)
        names = [name for name, keep in zip(table.names, kept, strict=True) if keep]
        if names:
            table = replace(table, values=table.values[:, kept], names=names)
    values = table.values
    if not values.size:
        raise ValueError("found no numbers")
    top = table.names is None and header is None and _counts(values[0])
    if form in (None, "distance") and not (_is_matrix(values) and not _counts(values[1:, 0])):
        corner = table.names is None and header is None and _counts(values[0, 1:])
        for rows, columns, possible in ((1, 1, corner), (0, 1, True), (1, 0, top)):
            inner = values[rows:, columns:]
            numbered = possible and (not columns or _counts(values[rows:, 0]))
            if numbered and len(inner) > 2 and _is_matrix(inner) and not (inner < 0).any():
                return replace(table, values=inner, lines=table.lines[rows:], names=None)
    if form not in (None, "point-cloud") or _is_matrix(values) or np.isnan(values).any():
        return table
    if top and values[0, 0] == 0 and table.spreadsheet and len(values) > 1:
        whole = values[1:] == np.round(values[1:])
        if values.shape[1] == 2 or whole.all(axis=1).any():
            raise ValueError(
                f"line {table.lines[0]} may be a point, or the column numbers that pandas writes; "
                "give --header or --no-header"
            )
        warnings.warn(f"took line {table.lines[0]} for a header; see --no-header", stacklevel=2)
        return replace(table, values=values[1:], lines=table.lines[1:])
    numbered = len(values) > 4 and values.shape[1] > 1 and _counts(values[:, 0])
    if numbered and form is None and (table.names or [""])[0].casefold() != "x":
        raise ValueError(
            "the layout is ambiguous: the first column counts the rows; name the coordinates with "
            "--columns, or keep them all with --format point-cloud, or sparse"
        )
    return table


def _triangle(filled: NDArray[np.bool_]) -> str | None:
    """The format, if the filled cells form a triangle."""
    if len(filled) != filled.shape[1] or len(filled) < 2:
        return None
    lower = np.tri(len(filled), dtype=np.bool_)
    if np.array_equal(filled, lower):
        return "lower-distance"
    upper = np.array_equal(filled, lower.T) or np.array_equal(filled, lower[::-1])
    return "upper-distance" if upper else None


def _only_form(table: NumberTable) -> str:
    values = table.values
    rows, width = values.shape
    if _is_matrix(values) or _triangle(~np.isnan(values)):
        return "distance"
    _complete(table, "row")
    side = min(rows, width, 16)
    corner, ends = values[:side, :side], values[:, :2]
    if table.names and [name.casefold() for name in table.names[:3]] == list("xyz"[:width]):
        return "point-cloud"
    if rows == width > 1:
        other = "distance, for a matrix whose diagonal holds births"
    elif side > 2 and _zero_diagonal(corner) and np.array_equal(corner, corner.T) and corner.any():
        raise ValueError(
            f"this starts like a distance matrix, but has {rows:,} rows and {width:,} columns; "
            "mend it, or give --format point-cloud"
        )
    elif width == 3 and (ends >= 0).all() and (ends == np.round(ends)).all():
        other = "sparse"
    elif side == 1 and _points_for(values.size):
        other = "lower-distance or upper-distance"
    else:
        return "point-cloud"
    raise ValueError(f"the layout is ambiguous: give --format point-cloud, or {other}")


def _complete(table: NumberTable, kind: str, blank: NDArray[np.bool_] | None = None) -> Floats:
    """The values, unless a cell is blank."""
    blank = np.isnan(table.values) if blank is None else blank
    if blank.any():
        counts = blank.shape[1] - blank.sum(axis=1)
        usual = int(np.bincount(counts).argmax())
        row = int((counts != usual).argmax() if np.ptp(counts) else 0)
        raise ValueError(
            f"line {table.lines[row]}: this {kind} has {counts[row]} numbers, "
            f"where {usual if np.ptp(counts) else blank.shape[1]} are expected"
        )
    return table.values


def _points_for(pairs: int) -> int:
    """The number of points that have this many pairs, or 0."""
    n = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return n if math.comb(n, 2) == pairs else 0


def _from_run(run: Floats, form: str, diagonal: bool = False) -> Floats:
    """The square matrix whose triangle, read row by row, is `run`."""
    if not (n := _points_for(len(run))):
        raise ValueError(f"{len(run):,} distances do not fill a triangle; is a row cut short?")
    n -= diagonal
    below = np.tri(n, k=diagonal - 1, dtype=np.bool_)
    triangle = below if form == "lower-distance" else below.T
    matrix = np.zeros((n, n), run.dtype)
    matrix[triangle] = matrix.T[triangle] = run
    return matrix


def _distances(table: NumberTable, form: str) -> Floats:
    values = table.values
    filled = ~np.isnan(values)
    square = len(values) == values.shape[1]
    if shape := _triangle(filled):
        if form not in (shape, "distance"):
            raise ValueError(f"the rows are laid out as {shape}, not as {form}")
        nearest = values.diagonal() if filled.diagonal().all() else values[:, 0]
        return _from_run(values[filled], shape, diagonal=not nearest.any())
    if form != "distance" and not _is_matrix(values):
        return _from_run(values[filled], form)
    if square and not filled.diagonal().all() and _zero_diagonal(values):
        np.fill_diagonal(values, 0)
    _complete(table, "row")
    if not square:
        raise ValueError(
            f"a distance matrix must be square, but there are {len(values):,} rows and "
            f"{values.shape[1]:,} columns"
        )
    return values


def _sparse(table: NumberTable) -> RipsInput:
    from scipy.sparse import coo_array

    values = _complete(table, "entry")
    if values.shape[1] != 3:
        raise ValueError(f"a sparse entry is 'i j length', but rows have {values.shape[1]} numbers")
    ends = values[:, :2]
    if (bad := (ends < 0) | (ends >= 2**31 - 1) | (ends != np.round(ends))).any():
        raise ValueError(
            f"line {table.lines[bad.any(axis=1).argmax()]}: vertices must be whole numbers "
            f"from 0 to {2**31 - 2:,}"
        )
    n = int(ends.max()) + 1
    rows, columns = ends.T.astype(np.int32)
    description = f"sparse distance matrix with {n} points and {len(values)}/{math.comb(n, 2)}"
    matrix = coo_array((values[:, 2], (rows, columns)), shape=(n, n))
    return RipsInput(matrix, "precomputed", f"{description} entries")
