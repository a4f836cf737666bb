"""`persistence_files`: from many clouds in one table, a point a row, to the table of their bars."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isorips import PersistenceBatch, persistence_batch
from isorips._inputs import Floats, ItemError, as_list
from isorips._io import (
    NOT_COORDINATES,
    FilePath,
    NumberRule,
    ParquetTable,
    Row,
    TableReader,
    arrow,
    as_strings,
    as_text,
    table_reader,
    table_writer,
)
from isorips._running import Progress
from isorips._settings import check_filtration
from isorips.distributed._parts import ROWS, Inputs, Part, cut, rows_of
from isorips.distributed._runs import Report, Run, same_columns, task_threads
from isorips.text._jobs import column_batches

_Hashes = NDArray[np.uint64]
_SUSPECTS = 100  # repeated hashes that are looked up; chance alone makes far fewer
_ROWS = 8192  # read at a time
_BARS = ("dimension", "birth", "death")


class Points(NamedTuple):
    lines: Sequence[int]
    names: Sequence[Any]
    values: Floats


class Clouds(NamedTuple):
    """Whole clouds. Cloud i starts on `lines[i]`, and is `values[offsets[i] : offsets[i + 1]]`."""

    lines: list[int]
    names: list[Any]
    values: Floats
    offsets: list[int]


@dataclass(frozen=True)
class CloudTable:
    """Consecutive rows with the same cell under `by` are one cloud."""

    by: str
    columns: Sequence[str] | None
    header: bool
    encoding: str

    def open(self, path: str) -> tuple[TableReader, list[int]]:
        """The reader, and the positions of the coordinates."""
        table = table_reader(path, [[self.by]], header=self.header, encoding=self.encoding)
        by = table.index(self.by)
        if self.columns:
            return table, list(map(table.index, self.columns))
        index = table.index_columns if isinstance(table, ParquetTable) else ()
        labels = {table.columns[by], "__null_dask_index__", "__index_level_0__", *index}
        labels.update(filter(NOT_COORDINATES.fullmatch, table.columns))
        kept = [i for i, name in enumerate(table.columns) if name not in labels]
        if {"", "X"} <= set(table.columns) and "Y" not in table.columns:
            raise ValueError(
                f"{path}: the column 'X' may be row numbers that R saved; "
                "name the coordinates with --columns (in Python, columns=)"
            )
        if not kept:
            raise ValueError(f"{path}: found no columns of coordinates beside {self.by!r}")
        return table, kept

    def clouds(self, table: TableReader, kept: list[int], part: Part | None) -> Iterator[Clouds]:
        """Those of a part that a survey made, or else of the whole table."""
        rows = rows_of(table, part or Part(0), self.encoding)
        by = table.index(self.by)
        if isinstance(table, ParquetTable):
            blocks = _parquet_points(table, by, kept)
        else:
            blocks = _text_points(table, rows, by, kept, surveyed=part is not None)
        lines: list[int] = []
        names: list[Any] = []
        offsets: list[int] = []
        held: list[Floats] = []  # the last cloud may go on in the next block
        count = 0
        for block in blocks:
            if len(bad := np.argwhere(~np.isfinite(block.values))):
                line, column = block.lines[bad[0, 0]], table.columns[kept[bad[0, 1]]]
                raise ValueError(f"{table.path}, line {line}: {column} is missing or not finite")
            for row, name in enumerate(block.names):
                if not names or name != names[-1]:
                    if name is None or name == "" or name != name:
                        raise ValueError(f"{table.path}, line {block.lines[row]}: no {self.by}")
                    lines.append(block.lines[row])
                    names.append(name)
                    offsets.append(count + row)
            held.append(block.values)
            count += len(block.values)
            if len(names) > 1:
                values, last = np.concatenate(held), offsets[-1]
                yield Clouds(lines[:-1], names[:-1], values[:last], offsets)
                lines, names, offsets = lines[-1:], names[-1:], [0]
                held, count = [values[last:]], count - last
        if names:
            yield Clouds(lines, names, np.concatenate(held), [0, count])

    def write(
        self, options: dict[str, Any], path: str, part: Part, file: Any, parquet: bool
    ) -> dict[str, int]:
        """Writes the bars of a part's clouds, and counts both."""
        table, kept = self.open(path)
        header, counts = [self.by, *_BARS], {"clouds": 0, "bars": 0}
        typed = isinstance(table, ParquetTable) and table.schema.field(table.index(self.by))
        types = [typed.type if typed else "string", "int32", "float64", "float64"]
        with table_writer(file, header, types if parquet else None) as append:
            for clouds in self.clouds(table, kept, part):
                owners, *bars = _flat_bars(_persistence(clouds, options, path))
                counts["clouds"] += len(clouds.names)
                counts["bars"] += len(owners)
                names = clouds.names if parquet else as_text(map(str, clouds.names))
                bars = bars if parquet else [map(repr, column.tolist()) for column in bars]
                append([[names[i] for i in owners.tolist()], *bars])
        return counts


def _text_points(
    table: TableReader, rows: Iterator[Row], by: int, kept: list[int], surveyed: bool
) -> Iterator[Points]:
    rules = [NumberRule(checked=surveyed) for _ in kept]
    for lines, columns in column_batches(rows, _ROWS):
        values = np.empty((len(lines), len(kept)))
        for out, i, rule in zip(values.T, kept, rules, strict=True):

            def where(row: int, lines: Sequence[int] = lines, i: int = i) -> str:
                return f"{table.path}, line {lines[row]}: the {table.columns[i]}"

            out[:] = rule.read(columns[i], where)
        yield Points(lines, list(map(str.strip, columns[by])), values)


def _parquet_points(table: ParquetTable, by: int, kept: list[int]) -> Iterator[Points]:
    """A coordinate is a number, or a list of them, as embeddings are stored."""
    names = [table.columns[i] for i in kept]
    for row, block in table.blocks(list(dict.fromkeys([table.columns[by], *names]))):
        columns = [_numbers(block[name], f"{table.path}, line", row, name) for name in names]
        values = np.column_stack(columns)
        values = values if values.dtype == np.float32 else values.astype(np.float64)
        yield Points(range(row, row + len(block)), block[table.columns[by]].to_pylist(), values)


def _numbers(column: Any, place: str, row: int, name: str) -> Any:
    types, count = arrow("types"), len(column)
    if hasattr(column, "value_lengths"):
        lengths = column.value_lengths().fill_null(0).to_numpy()
        if len(bad := np.flatnonzero((lengths != lengths[0]) | (lengths == 0))):
            raise ValueError(f"{place} {row + bad[0]}: {name} is empty, or of another length")
        column = column.flatten()
    if types.is_decimal(column.type):
        column = column.cast("float64")
    if not (types.is_floating(column.type) or types.is_integer(column.type)):
        raise ValueError(
            f"{place} {row}: the {name} {as_strings(column[:1])[0][:40]!r} is not a number; "
            "name the coordinates with --columns (in Python, columns=)"
        )
    return column.to_numpy(zero_copy_only=False).reshape(count, -1)


def _persistence(clouds: Clouds, options: dict[str, Any], path: str) -> PersistenceBatch:
    try:
        return persistence_batch(clouds.values, offsets=clouds.offsets, **options)
    except (ValueError, MemoryError) as error:
        problem, where = str(error) or "out of memory", f"at or below line {clouds.lines[0]}"
        if isinstance(error, ItemError):
            problem, where = error.reason, f"line {clouds.lines[error.item]}"
            size = clouds.offsets[error.item + 1] - clouds.offsets[error.item]
            if options["metric"] is None and size == clouds.values.shape[1]:
                problem += ". Tables hold only points; to the command, say --format point-cloud"
        raise ValueError(f"{path}, {where}: {problem}") from None


def _flat_bars(batch: PersistenceBatch) -> list[Any]:
    """The cloud, dimension, birth and death of each bar, by cloud and then by dimension."""
    owners = np.concatenate([np.repeat(np.arange(len(batch)), np.diff(o)) for o in batch.offsets])
    sizes = [len(bars) for bars in batch.diagrams]
    dimensions = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    order = np.argsort(owners, kind="stable")
    bars = np.concatenate(batch.diagrams, dtype=np.float64)
    return [column[order] for column in (owners, dimensions, *bars.T)]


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
