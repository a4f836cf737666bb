"""Many clouds in one table, a point a row, and the table of their bars."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from isorips import PersistenceBatch, persistence_batch
from isorips._inputs import Floats, ItemError
from isorips._io import (
    NOT_COORDINATES,
    NumberRule,
    ParquetTable,
    Row,
    TableReader,
    arrow,
    as_strings,
    as_text,
    parquet_writer,
    table_reader,
    write_tsv,
)
from isorips.distributed._parts import Part, rows_of
from isorips.text._jobs import column_batches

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
        with ExitStack() as stack:
            if parquet:
                types = [typed.type if typed else "string", "int32", "float64", "float64"]
                append = stack.enter_context(parquet_writer(file, header, types))
            else:
                write_tsv(file, [as_text(header)])
            for clouds in self.clouds(table, kept, part):
                owners, *bars = _flat_bars(_persistence(clouds, options, path))
                counts["clouds"] += len(clouds.names)
                counts["bars"] += len(owners)
                names = clouds.names if parquet else as_text(map(str, clouds.names))
                names = [names[i] for i in owners.tolist()]
                if parquet:
                    append([names, *bars])
                else:
                    write_tsv(file, zip(names, *(map(repr, c.tolist()) for c in bars), strict=True))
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
        raise ValueError(f"{path}, {where}: {problem}") from None


def _flat_bars(batch: PersistenceBatch) -> list[Any]:
    """The cloud, dimension, birth and death of each bar, by cloud and then by dimension."""
    owners = np.concatenate([np.repeat(np.arange(len(batch)), np.diff(o)) for o in batch.offsets])
    sizes = [len(bars) for bars in batch.diagrams]
    dimensions = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    order = np.argsort(owners, kind="stable")
    bars = np.concatenate(batch.diagrams, dtype=np.float64)
    return [column[order] for column in (owners, dimensions, *bars.T)]
