"""Sentence pairs from a table or from line-aligned files, a batch at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from isorips._files import FilePath, read_lines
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
_BATCH_CHARACTERS = 1 << 24


@dataclass(frozen=True)
class PairBatch:
    lines: Sequence[int]
    columns: list[Sequence[str]]
    sources: Sequence[str]
    targets: Sequence[str]
    gold: NDArray[np.float64] | None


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
    """The pairs of one table, or of two files. `gold` names a column, or a third file."""

    def __init__(
        self,
        paths: Sequence[FilePath],
        *,
        source: str | None = None,
        target: str | None = None,
        gold: str | None = None,
        header: bool = True,
        encoding: str = "utf-8",
    ) -> None:
        self.table: TableReader | _AlignedFiles
        self._gold_path, self._decimal_mark = paths[0], ""
        if len(paths) == 2:
            self.table = _AlignedFiles([*paths, gold] if gold else paths, encoding)
            names: Sequence[str] = ("source", "target")
            if gold:
                self._gold_path, gold = gold, "gold"
        else:
            usual = _USUAL_NAMES if header else (("1", "2"),)
            wanted = [(source or first, target or second) for first, second in usual]
            self.table = TableReader(paths[0], wanted, header=header, encoding=encoding)
            names = self.table.found
        self._source, self._target = map(self.table.index, names)
        self._gold = None if gold is None else self.table.index(gold)

    def __iter__(self) -> Iterator[PairBatch]:
        rows = iter(self.table)
        while batch := list(islice(_until_full(rows), BATCH)):
            lines, cells = zip(*batch, strict=True)
            columns: list[Sequence[str]] = list(zip(*cells, strict=True))
            gold = None
            if self._gold is not None:
                gold = np.array(list(map(self._number, columns[self._gold], lines)))
            yield PairBatch(lines, columns, columns[self._source], columns[self._target], gold)

    def _number(self, cell: str, line: int) -> float:
        """A gold score, with a decimal point or a decimal comma, but not both in one column."""
        text = cell.strip().strip('"').lstrip("'").replace("\u2212", "-")
        if text.lower() in _MISSING:
            return math.nan
        mark = "," if "," in text else "." if "." in text else ""
        self._decimal_mark = self._decimal_mark or mark
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            problem = "is not a number"
        elif mark and mark != self._decimal_mark:
            problem = f"has {mark!r} where earlier scores have {self._decimal_mark!r}"
        else:
            return value
        raise ValueError(f"{self._gold_path}, line {line}: the gold score {cell[:40]!r} {problem}")


def _until_full(rows: Iterator[Row]) -> Iterator[Row]:
    """Stops early on very wide rows, so that a batch has a bounded size."""
    characters = 0
    for row in rows:
        yield row
        characters += sum(map(len, row[1]))
        if characters > _BATCH_CHARACTERS:
            return
