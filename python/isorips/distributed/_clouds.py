"""`persistence_files`."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips import persistence_batch
from isorips._inputs import as_list
from isorips._io import FilePath
from isorips._running import Progress
from isorips._settings import check_filtration
from isorips.distributed._cloud_tables import CloudTable
from isorips.distributed._parts import ROWS, Inputs, Part, cut
from isorips.distributed._runs import Report, Run, same_columns, task_threads

_Hashes = NDArray[np.uint64]
_SUSPECTS = 100  # repeated hashes that are looked up; chance alone makes far fewer


def persistence_files(
    inputs: Inputs,
    output: FilePath,
    maxdim: int = 1,
    *,
    by: str,
    client: Any = None,
    columns: Sequence[str] | None = None,
    metric: str | None = None,
    threshold: float = math.inf,
    coeff: int = 2,
    sequence_edges: bool = False,
    header: bool = True,
    encoding: str = "utf-8",
    format: str | None = None,
    partition_rows: int = ROWS,
    n_jobs: int | None = None,
    memory_limit: float | None = None,
    progress: Progress = False,
) -> Report:
    """Writes the bars of many clouds into a folder, part by part. Called again, it resumes.

    The input has a point a row, and the output a bar a row: `by`, dimension, birth and death.

    Args:
        by: The column that names each point's cloud. A cloud's rows are consecutive, in one file.
        columns: The coordinates. By default all other columns, but for an index, id or label.
            In Parquet a column may hold a list of coordinates.

    The other arguments are those of `score_files` and of `isorips.persistence_batch`.
    """
    if not isinstance(metric, str | None):
        raise TypeError("metric must be a name: a resumed run cannot tell if a function changed")
    if metric == "precomputed":
        raise ValueError("the tables hold points; for distance matrices, use persistence_bag")
    maxdim, threshold, coeff = check_filtration(maxdim, threshold, coeff)
    settings: dict[str, Any] = {"maxdim": maxdim, "metric": metric, "coeff": coeff}
    settings["sequence_edges"] = bool(sequence_edges)
    options: dict[str, Any] = settings | {"threshold": threshold, "memory_limit": memory_limit}
    options["n_jobs"] = task_threads(n_jobs)
    persistence_batch([np.sqrt(np.arange(16)).reshape(8, 2)], **options)  # refuses a wrong option
    table = CloudTable(by, as_list(columns) if columns else None, header, encoding)
    run = Run(inputs, output, format, partition_rows, progress)

    def survey() -> dict[str, Any]:
        found = run.each_source(partial(_survey, table, run.rows))
        parts, kept, left_out, hashes = zip(*found, strict=True)
        if not columns:
            advice = "name the coordinates with --columns (in Python, columns=)"
            same_columns(run.sources, kept, advice)
            for name in left_out[0]:
                warnings.warn(f"left out the column {name!r}; {advice}", stacklevel=4)
        _check_unbroken(run, table, np.concatenate(hashes))
        return {"parts": list(chain(*parts))}

    with run.connected(client):
        settings |= {"metric": metric or "euclidean", "threshold": repr(threshold)}
        run.prepare(asdict(table) | settings, survey)
        return run.compute(partial(table.write, options))[0]


def _hashes(names: Sequence[Any]) -> _Hashes:
    digests = (blake2b(ascii(str(name)).encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<u8")


def _survey(
    table: CloudTable, rows: int, index: int, path: str
) -> tuple[list[Part], list[str], list[str], _Hashes]:
    """A file's parts, its coordinates, its other columns, and a hash of each cloud's name."""
    reader, kept = table.open(path)
    starts, hashes, filled = [], [_hashes([])], 0
    for clouds in table.clouds(reader, kept, None):
        hashes.append(_hashes(clouds.names))
        for line, (a, b) in zip(clouds.lines, pairwise(clouds.offsets), strict=True):
            if filled >= rows:
                starts.append(line)
                filled = 0
            filled += b - a
    used = {*kept, reader.index(table.by)}
    others = [c for i, c in enumerate(reader.columns) if c and i not in used and c[:2] != "__"]
    parts = cut(index, reader, starts, table.encoding)
    return parts, [reader.columns[i] for i in kept], others, np.concatenate(hashes)


def _check_unbroken(run: Run, table: CloudTable, hashes: _Hashes) -> None:
    """A cloud in two places would be taken for two, and both would have the wrong bars."""
    hashes.sort()
    suspects = np.unique(hashes[1:][hashes[1:] == hashes[:-1]])[:_SUSPECTS]
    if len(suspects):
        seen: dict[str, str] = {}
        for name, place in chain(*run.each_source(partial(_places, table, suspects))):
            if seen.setdefault(name, place) != place:
                raise ValueError(
                    f"{place}: the {table.by} {name[:40]!r} also stands in {seen[name]}; "
                    "the rows of a cloud must be consecutive, and in one file"
                )


def _places(table: CloudTable, suspects: _Hashes, _: int, path: str) -> list[tuple[str, str]]:
    places = []
    for clouds in table.clouds(*table.open(path), None):
        for i in np.flatnonzero(np.isin(_hashes(clouds.names), suspects)).tolist():
            places.append((str(clouds.names[i]), f"{path}, line {clouds.lines[i]}"))
        if len(places) > 4 * _SUSPECTS:
            break
    return places
