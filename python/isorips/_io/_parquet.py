"""Parquet files, read as our other tables are. In messages, row n is "line n"."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, cast

from isorips._extras import require
from isorips._io._rows import Row
from isorips._io._streams import FilePath, starts_with
from isorips._io._tables import TableReader, name_key
from isorips._io._writers import as_text, write_tsv

_ROWS = 4096  # decoded at a time
_BUFFER = 1 << 20  # without one, Arrow reads a row group's columns whole


def is_parquet(path: FilePath) -> bool:
    """Whether a file to be written is named as Parquet."""
    return os.fspath(path).lower().endswith((".parquet", ".parq", ".pq"))


def arrow(module: str = "") -> Any:
    return require(f"pyarrow.{module}" if module else "pyarrow", "parquet")


def table_reader(
    path: FilePath, wanted: Sequence[Sequence[str]], *, header: bool = True, encoding: str = "utf-8"
) -> TableReader:
    """The reader of a delimited table, or of Parquet under any name."""
    if is_parquet(path) or starts_with(path, b"PAR1\x15"):  # no text goes on with a Thrift field
        return ParquetTable(path, wanted)
    return TableReader(path, wanted, header=header, encoding=encoding)


def as_strings(column: Any) -> list[str]:
    """An Arrow column as cells of text. A null is empty, and a byte that is no UTF-8 is `\\xff`."""
    with suppress(arrow().ArrowException):  # lists, and bytes that are no text
        return cast("list[str]", column.cast("large_string").fill_null("").to_pylist())
    cells = ("" if cell is None else cell for cell in column.to_pylist())
    return [c.decode(errors="backslashreplace") if isinstance(c, bytes) else str(c) for c in cells]


class ParquetTable(TableReader):
    """Yields (row number, cells as text) for the rows from `first`, and before `stop`."""

    def __init__(self, path: FilePath, wanted: Sequence[Sequence[str]]) -> None:
        self.path, self.skipped = path, 0
        with self._open() as file:
            self.schema, about = file.schema_arrow, file.metadata
        self.groups = [about.row_group(i).num_rows for i in range(about.num_row_groups)]
        self.first, self.stop = 1, about.num_rows + 1
        self.columns = self.schema.names
        self.index_columns: list[str] = []
        with suppress(ValueError, TypeError, KeyError):  # no note from pandas, or a damaged one
            listed = self.schema.pandas_metadata["index_columns"]
            self.index_columns = [name for name in listed if isinstance(name, str)]
        self._held: list[Any] | None = None
        keys = set(map(name_key, self.columns))
        self.found = next((w for w in wanted if keys.issuperset(map(name_key, w))), wanted[0])
        for name in self.found:
            kind = self.schema.field(self.index(name)).type
            if arrow("types").is_nested(kind):
                raise ValueError(f"{path}: the column {name!r} holds {kind}, not text")

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[tuple[int, Any]]:
        """Record batches, each with the number of its first row."""
        row, groups = 1, list(range(len(self.groups)))
        while groups and row + self.groups[groups[0]] <= self.first:
            row += self.groups[groups.pop(0)]
        with self._open() as file:
            for group in groups:
                for block in file.iter_batches(_ROWS, [group], columns, use_threads=False):
                    if wanted := block[max(self.first - row, 0) : self.stop - row]:
                        wanted.validate(full=True)  # reading alone does not check UTF-8
                        yield max(self.first, row), wanted
                    if (row := row + len(block)) >= self.stop:
                        return

    def __iter__(self) -> Iterator[Row]:
        for row, block in self.blocks():
            if self._held is not None:
                self._held.append(block)
            for name in self.found:
                self._check_text(block.column(self.index(name)), row, name)
            cells = zip(*map(as_strings, block.columns), strict=True)
            yield from enumerate(map(list, cells), row)

    def _check_text(self, column: Any, first: int, name: str) -> None:
        try:
            column.cast("large_string")
        except arrow().ArrowException:
            for row, cell in enumerate(column.to_pylist(), first):
                if isinstance(cell, bytes) and cell.decode(errors="ignore").encode() != cell:
                    raise ValueError(
                        f"{self.path}, line {row}: the {name} {cell[:40]!r} is not UTF-8 text"
                    ) from None

    def hold(self) -> None:
        """From now on, keeps the rows in their own types until they are taken."""
        self._held = []

    def take(self, count: int) -> Any:
        """The oldest rows held, as an Arrow table."""
        rows = arrow().Table.from_batches(self._held)
        self._held = rows[count:].to_batches()
        return rows[:count]

    @contextmanager
    def _open(self) -> Iterator[Any]:
        parquet = arrow("parquet")
        with open(self.path, "rb") as raw:  # given a name, Arrow would also take it for a URL
            try:
                yield parquet.ParquetFile(raw, buffer_size=_BUFFER, pre_buffer=False)
            except (arrow().ArrowException, OSError, UnicodeDecodeError) as error:
                raise ValueError(f"{self.path}: not a whole Parquet file ({error})") from None


@contextmanager
def table_writer(file: Any, names: Sequence[str], types: Sequence[Any] | None) -> Iterator[Any]:
    """A function that appends a list of columns: of text as TSV, or with `types` as Parquet."""
    if types is None:
        write_tsv(file, [as_text(names)])
        yield lambda columns: write_tsv(file, zip(*columns, strict=True))
        return
    if len(set(names)) < len(names):
        raise ValueError(f"Parquet needs columns of different names, not {', '.join(names)}")
    schema = arrow().schema(zip(names, types, strict=True))
    with arrow("parquet").ParquetWriter(file, schema) as writer:
        yield lambda columns: writer.write_table(arrow().table(columns, schema=schema))
