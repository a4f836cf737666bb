"""Sentence pairs from a table or from line-aligned files, a batch at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from isorips._io import (
    FilePath,
    NumberRule,
    Row,
    TableReader,
    find_column,
    read_lines,
    table_reader,
)
from isorips._running import without_collection
from isorips.text._scoring import BATCH

_USUAL_NAMES = (
    ("source", "target"),
    ("original", "translation"),
    ("source", "translation"),
    ("src", "mt"),
    ("src", "tgt"),
    ("src", "trg"),
)
_BATCH_CHARACTERS = 1 << 24


@dataclass(frozen=True)
class PairBatch:
    lines: Sequence[int]
    columns: list[Sequence[str]]
    sources: Sequence[str]
    targets: Sequence[str]
    gold: NDArray[np.float64] | None
    numbers: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    origin: str = "the table"

    def place(self, row: int) -> str:
        return f"{self.origin}, line {self.lines[row]}"


class _AlignedFiles:
    """Files whose lines correspond, read as the columns of one table. Empty lines count."""

    skipped = 0

    def __init__(self, paths: Sequence[FilePath], encoding: str) -> None:
        self._paths, self._encoding = paths, encoding
        self.columns = ["source", "target", "gold"][: len(paths)]

    def index(self, name: str) -> int:
        return find_column(self.columns, name, " and ".join(map(str, self._paths)))

    def __iter__(self) -> Iterator[Row]:
        files = (read_lines(path, self._encoding) for path in self._paths)
        for line, cells in enumerate(zip_longest(*files), 1):
            if None not in cells:
                yield line, list(cells)
            elif longer := [i for i, cell in enumerate(cells) if cell and cell.strip()]:
                raise ValueError(
                    f"{self._paths[longer[0]]}, line {line}: {self._paths[cells.index(None)]} "
                    "has already ended; the files must have the same number of lines"
                )


class PairFile:
    """The pairs of one table, or of two files. `gold` names a column, or a third file.

    `numbers` names further columns to read as numbers.
    """

    def __init__(
        self,
        paths: Sequence[FilePath],
        *,
        source: str | None = None,
        target: str | None = None,
        gold: str | None = None,
        numbers: Sequence[str] = (),
        header: bool = True,
        encoding: str = "utf-8",
    ) -> None:
        self.table: TableReader | _AlignedFiles
        self._origin, gold_path = " or ".join(map(str, paths)), paths[0]
        if len(paths) == 2:
            self.table = _AlignedFiles([*paths, gold] if gold else paths, encoding)
            names: Sequence[str] = ("source", "target")
            if gold:
                gold_path, gold = gold, "gold"
        else:
            usual = _USUAL_NAMES if header else (("1", "2"),)
            wanted = [(source or first, target or second) for first, second in usual]
            self.table = table_reader(paths[0], wanted, header=header, encoding=encoding)
            names = self.table.found
        self._source, self._target = map(self.table.index, names)
        self._gold = None
        if gold is not None:
            self._gold = _NumberColumn(self.table.index(gold), gold_path, "the gold score")
        self._numbers = {
            name: _NumberColumn(self.table.index(name), paths[0], f"the {name}") for name in numbers
        }
        if self._gold and self._gold.index in (column.index for column in self._numbers.values()):
            raise ValueError(f"the gold column {gold!r} cannot also be one of the scores")
        self._rows: Iterable[Row] = self.table

    def narrow(self, rows: Iterator[Row]) -> None:
        """To some rows of a table that was once read whole, which settled what its commas mean."""
        self._rows = rows
        for column in filter(None, [self._gold, *self._numbers.values()]):
            column.rule.checked = True

    def __iter__(self) -> Iterator[PairBatch]:
        for lines, columns in column_batches(iter(self._rows), BATCH):
            yield PairBatch(
                lines,
                columns,
                columns[self._source],
                columns[self._target],
                self._gold.read(columns, lines) if self._gold else None,
                {name: column.read(columns, lines) for name, column in self._numbers.items()},
                self._origin,
            )


@dataclass
class _NumberColumn:
    index: int
    path: FilePath
    what: str
    rule: NumberRule = field(default_factory=NumberRule)

    def read(self, columns: list[Sequence[str]], lines: Sequence[int]) -> NDArray[np.float64]:
        def where(row: int) -> str:
            return f"{self.path}, line {lines[row]}: {self.what}"

        cells = [cell.strip(" \"'") for cell in columns[self.index]]  # marked as text in a sheet
        values = self.rule.read(cells, where)
        for row in np.flatnonzero(np.isinf(values)).tolist():
            raise ValueError(f"{where(row)} {cells[row][:40]!r} is not a finite number")
        return values


def column_batches(
    rows: Iterator[Row], size: int
) -> Iterator[tuple[Sequence[int], list[Sequence[str]]]]:
    """The line numbers and columns of `size` rows at a time, or of fewer if they are very wide."""
    while columns := _columns(islice(rows, size)):
        yield columns


@without_collection()
def _columns(rows: Iterator[Row]) -> tuple[Sequence[int], list[Sequence[str]]] | None:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        if (characters := characters + sum(map(len, row[1]))) > _BATCH_CHARACTERS:
            break
    if not batch:
        return None
    lines, cells = zip(*batch, strict=True)
    return lines, list(zip(*cells, strict=True))


def read_sentences(
    path: FilePath, column: str | None, encoding: str = "utf-8"
) -> tuple[Sequence[int], list[str]]:
    """The line numbers and sentences of a text file without its empty lines, or of a column.

    A column that is given by its number is one of a table with no header.
    """
    rows: Iterator[tuple[int, str]] = enumerate(read_lines(path, encoding), 1)
    if column is not None:
        table = table_reader(path, [[column]], header=not column.isdecimal(), encoding=encoding)
        index = table.index(column)
        rows = ((line, cells[index]) for line, cells in table)
    lines, sentences = array("q"), []
    for line, sentence in rows:
        if sentence.strip():
            lines.append(line)
            sentences.append(sentence)
    if not sentences:
        raise ValueError(f"{path}: there is no sentence in the file")
    # Two columns of sentences read as one would put each query beside its own translation.
    if column is None and all("\t" in sentence.strip() for sentence in sentences[-100:]):
        raise ValueError(f"{path}, line {lines[-1]}: this is a table; name its column of sentences")
    return lines, sentences
