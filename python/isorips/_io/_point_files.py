"""Files of points or distances: tables, the Ripser command's formats, arrays and meshes."""

import io
import os
import re
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from isorips import _native
from isorips._extras import require
from isorips._inputs import Floats, as_floats, is_sparse
from isorips._io._decoding import decode
from isorips._io._layouts import Grid, PointFile, dense, from_grid, from_run, from_table, sparse
from isorips._io._number_tables import LineError, NumberTable
from isorips._io._streams import BLOCK, FilePath, open_bytes
from isorips._running import thread_count

FORMATS = (
    *("point-cloud", "distance", "lower-distance", "upper-distance"),
    *("sparse", "pairs", "dipha", "binary"),
)
_DIPHA = struct.Struct("<3q")  # the magic number, the kind of file, the number of points
_DIPHA_MAGIC, _DIPHA_DISTANCES = 8067171840, 7
_MESH = re.compile(rb"(ply)\r?\n|[CNn4ST]*(OFF)\s")
_FOREIGN = re.compile(rb"%%MatrixMarket|# \.PCD|# vtk|# Created by Octave|PAR1\x15|PK\x03\x04")


def full_format(name: str) -> str:
    """As for the Ripser command, the first word of a format is enough, and so is "dist"."""
    for form in FORMATS:
        if name.startswith(form.partition("-")[0].replace("distance", "dist")):
            return form
    raise ValueError(f"the format must be one of {', '.join(FORMATS)}, not {name!r}")


def read_points(
    path: FilePath,
    *,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    n_jobs: int | None = None,
) -> PointFile:
    """Read points or distances from a file, as `isorips barcode` does.

    What is certainly not data, such as a title or a column of names, is left out with a warning.
    A file that could be read in two ways is a ValueError, which names the option that settles it;
    `--columns` there is `columns` here, and so on.

    Parameters
    ----------
    path : str or path-like
        A table of text, or a .npy, .mat, DIPHA, OFF, PLY or OBJ file. It may be gzipped.
    format : str, optional
        "point-cloud", "distance", "lower-distance", "upper-distance", "sparse", "pairs", "dipha"
        or "binary". By default, the only one that the file can have.
    columns : sequence of str or int, optional
        The columns to read, by name or counting from 1. In a .mat file, the variables.
    header : bool, optional
        Whether a row names the columns. By default it is told from the file.
    decimal : {".", ","}, optional
        The decimal mark. By default it is told from the numbers.
    encoding : str
        Of a text file.
    n_jobs : int, optional
        Threads; every usable core by default.

    Returns
    -------
    PointFile
        `data` and `metric`, to pass on to `persistence`, and a `description`.

    Examples
    --------
    >>> import pathlib, tempfile, isorips
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "roads.csv")
    ...     _ = path.write_text("from,to,km\\nA,B,3\\nB,C,4\\nA,C,5\\n")
    ...     found = isorips.read_points(path)
    >>> isorips.persistence(found.data, 0, metric=found.metric).diagrams[0][:, 1].tolist()
    [3.0, 4.0, inf]
    """
    form, threads = format and full_format(format), thread_count(n_jobs)
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    chosen = [columns] if isinstance(columns, str) else list(map(str, columns or ()))
    name = "standard input" if path == "-" else os.fspath(path)
    data, notes = _contents(path), list[str]()
    with _naming(name):
        found = _read_binary(
            data, Path(name.lower().removesuffix(".gz")).suffix, form, chosen, notes
        )
    if found is None:
        text = decode(data, lambda line: f"{name}, line {line}", encoding).removeprefix("\ufeff")
        del data
        with _naming(name):
            table = NumberTable(text, header, decimal, chosen, form == "pairs", threads)
            found, notes = from_table(table, form, header, bool(chosen)), table.notes
    for note in notes:
        warnings.warn(f"{name}: {note}", stacklevel=2)
    return found


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{file}{',' if isinstance(error, LineError) else ':'} {error}") from None


def _contents(path: FilePath) -> bytes:
    """Stops unpacking as soon as there is more than could be parsed in memory."""
    whole = io.BytesIO()
    with open_bytes(path) as source:
        if source.seekable:
            return source.read()
        while whole.write(source.read(16 * BLOCK)):
            _native.core.require_memory(2 * whole.tell(), 0)
    return whole.getvalue()


def _read_binary(
    data: bytes, suffix: str, form: str | None, columns: list[str], notes: list[str]
) -> PointFile | None:
    """Whatever is not a table of text."""
    mesh = _MESH.match(data)
    if data.startswith(b"\x93NUMPY"):
        array = _loaded(".npy", np.load, io.BytesIO(data), allow_pickle=False)
    elif form == "dipha" or data[:8] == _DIPHA_MAGIC.to_bytes(8, "little"):
        return dense(_dipha(data))
    elif form == "binary":
        if len(data) % 4:
            raise ValueError(f"{len(data):,} bytes are not a whole number of float32 values")
        return dense(from_run(as_floats(np.frombuffer(data, "<f4")), "lower-distance"))
    elif data.startswith(b"MATLAB ") or (suffix == ".mat" and b"\0" in data[:20]):
        array, columns = _matlab(data, columns), []
        if is_sparse(array):
            return sparse(array)
    elif mesh or suffix in (".off", ".ply", ".obj"):
        kind = (mesh[1] or mesh[2]).decode().lower() if mesh else suffix[1:]
        array, form = _vertices(data, kind), "point-cloud"
    elif _FOREIGN.match(data):
        raise ValueError("this kind of file is not read; save its numbers as CSV or .npy")
    else:
        return None
    return from_grid(_grid(array, form, columns), form, notes)


def _loaded(kind: str, load: Any, *arguments: Any, **options: Any) -> Any:
    try:
        return load(*arguments, **options)
    except Exception as error:  # given a damaged file, these libraries raise any kind
        raise ValueError(f"not a {kind} file that can be read ({error})") from None


def _grid(array: Any, form: str | None, columns: list[str]) -> Grid:
    array = _loaded("numeric", as_floats, array)
    if array.ndim not in (1, 2) or not array.size or form == "pairs":
        raise ValueError(f"expected {form or 'points or a matrix'}, not an array of {array.shape}")
    if np.isnan(array).any():
        raise ValueError(f"the array has NaN at {np.argwhere(np.isnan(array))[0].tolist()}")
    if form == "distance" and array.size in array.shape:
        array = from_run(array.ravel(), "upper-distance")
    array = array.reshape(len(array), -1)
    if not all(name.isdecimal() and 1 <= int(name) <= array.shape[1] for name in columns):
        raise ValueError(f"--columns must be numbers from 1 to {array.shape[1]}")
    array = array[:, [int(name) - 1 for name in columns]] if columns else array
    return Grid(array, range(1, len(array) + 1))


def _dipha(data: bytes) -> Floats:
    magic, kind, n = _DIPHA.unpack_from(data) if len(data) >= _DIPHA.size else (0, 0, 0)
    if (magic, kind) != (_DIPHA_MAGIC, _DIPHA_DISTANCES):
        raise ValueError("not a DIPHA distance matrix")
    if n < 0 or len(data) != _DIPHA.size + 8 * n * n:
        raise ValueError(f"a DIPHA matrix of {n:,} points cannot have {len(data):,} bytes")
    return as_floats(np.frombuffer(data, "<f8", offset=_DIPHA.size).reshape(n, n))


def _matlab(data: bytes, names: list[str]) -> Any:
    """The only variable, or those named, side by side."""
    from scipy.io import loadmat

    found = _loaded(".mat", loadmat, io.BytesIO(data))
    variables = [name for name in found if not name.startswith("__")]
    if not (set(names) <= set(variables) if names else len(variables) == 1):
        raise ValueError(f"name a variable with --columns; there are {', '.join(variables)}")
    arrays = [found[name] for name in names or variables]
    return np.hstack([a.T if len(a) == 1 else a for a in arrays]) if names[1:] else arrays[0]


def _vertices(data: bytes, kind: str) -> Any:
    """All of a mesh's vertices. trimesh pads or cuts a malformed list, so it is counted here."""
    trimesh = require("trimesh", "mesh")
    if kind == "obj":  # given faces too, it would drop the vertices that none of them uses
        lines = re.findall(rb"(?m)^[ \t]*v[ \t]+(.*)", data)
        data, count = b"".join(b"v %s\n" % b" ".join(line.split()) for line in lines), len(lines)
    elif kind == "ply":
        declared = re.search(rb"element\s+vertex\s+(\d+)", data)
        count = int(declared[1]) if declared else 0
    else:
        words = re.sub(rb"#.*", b"", data).split(maxsplit=4)
        rows = b"".join(words[4:]).strip().splitlines() if words[3:] else []
        rows = [row for row in rows if row.strip()]
        if not rows or (words[0] == b"OFF" and len(rows[0].split()) != 3) or b"n" in words[0]:
            raise ValueError("only OFF in three dimensions is read; save the points as a table")
        count = len(rows) - _loaded("OFF", int, words[2])
    options = {"file_type": kind, "process": False, "fix_texture": False, "skip_materials": True}
    vertices = _loaded(kind.upper(), lambda: trimesh.load(io.BytesIO(data), **options).vertices)
    if len(vertices) != count:
        raise ValueError(f"{len(vertices):,} vertices were read, where {count:,} are expected")
    return np.asarray(vertices)
