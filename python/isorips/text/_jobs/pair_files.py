"""Sentence pairs from a table or from line-aligned files, a batch at a time."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from isorips._files import FilePath, read_lines
from isorips.text._parquet import table_reader
from isorips.text._scoring import BATCH
from isorips.text._tables import Row, TableReader

_USUAL_NAMES = (
    ("source", "target"),
    ("original", "translation"),
    ("source", "translation"),
    ("src", "mt"),
    ("src", "tgt"),
    ("src", "trg"),
)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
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


class _AlignedFiles:
    """Files whose lines correspond, read as the columns of one table. Empty lines count."""

    skipped = 0

    def __init__(self, paths: Sequence[FilePath], encoding: str) -> None:
        self._paths, self._encoding = paths, encoding
        self.columns = ["source", "target", "gold"][: len(paths)]

    def index(self, name: str) -> int:
        if name not in self.columns:
            raise ValueError(f"no column is named {name!r}; there are {', '.join(self.columns)}")
        return self.columns.index(name)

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

    def __iter__(self) -> Iterator[PairBatch]:
        return self._batches(iter(self.table))

    def excerpt(self, rows: Iterator[Row]) -> Iterator[PairBatch]:
        """Some rows of a table that was once read whole, which settled what its commas mean."""
        for column in filter(None, [self._gold, *self._numbers.values()]):
            column._mark_is_certain = True
        return self._batches(rows)

    def _batches(self, rows: Iterator[Row]) -> Iterator[PairBatch]:
        while batch := list(islice(_until_full(rows), BATCH)):
            lines, cells = zip(*batch, strict=True)
            columns: list[Sequence[str]] = list(zip(*cells, strict=True))
            yield PairBatch(
                lines,
                columns,
                columns[self._source],
                columns[self._target],
                self._gold.read(columns, lines) if self._gold else None,
                {name: column.read(columns, lines) for name, column in self._numbers.items()},
                self._origin,
            )


class _NumberColumn:
    """Scores with a decimal point or a decimal comma, but not both."""

    def __init__(self, index: int, path: FilePath, what: str) -> None:
        self.index, self._path, self._what = index, path, what
        self._mark, self._mark_is_certain = "", False

    def read(self, columns: list[Sequence[str]], lines: Sequence[int]) -> NDArray[np.float64]:
        cells = columns[self.index]
        values = np.array(list(map(self._number, cells, lines)))
        if self._mark == "," and not self._mark_is_certain:
            commas = [(cell, line) for cell, line in zip(cells, lines, strict=True) if "," in cell]
            self._mark_is_certain = not all(_GROUPED.fullmatch(_bare(cell)) for cell, _ in commas)
            if not self._mark_is_certain:
                problem = "has a comma that may mark decimals or thousands; write 1.234 or 1234"
                raise self._error(*commas[0], problem)
        return values

    def _number(self, cell: str, line: int) -> float:
        text = _bare(cell)
        if text.lower() in _MISSING:
            return math.nan
        mark = "," if "," in text else "." if "." in text else ""
        self._mark = self._mark or mark
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self._error(cell, line, "is not a number")
        if mark and mark != self._mark:
            raise self._error(cell, line, f"has {mark!r} where earlier scores have {self._mark!r}")
        return value

    def _error(self, cell: str, line: int, problem: str) -> ValueError:
        return ValueError(f"{self._path}, line {line}: {self._what} {cell[:40]!r} {problem}")


def _bare(cell: str) -> str:
    return cell.strip().strip('"').lstrip("'").replace("\u2212", "-")


def _until_full(rows: Iterator[Row]) -> Iterator[Row]:
    """Stops early on very wide rows, so that a batch has a bounded size."""
    characters = 0
    for row in rows:
        yield row
        characters += sum(map(len, row[1]))
        if characters > _BATCH_CHARACTERS:
            return


def read_sentences(
    path: FilePath, column: str | None, encoding: str = "utf-8"
) -> tuple[Sequence[int], list[str]]:
    """The line numbers and sentences of a text file without its empty lines, or of a column.

    A column that is given by its number is one of a table with no header.
    """
    rows: Iterator[tuple[int, str]] = enumerate(read_lines(path, encoding), 1)
    if column is not None:
        table = TableReader(path, [[column]], header=not column.isdecimal(), encoding=encoding)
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
