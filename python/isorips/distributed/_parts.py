"""Input files, and how each is cut into parts that can be read alone.

A quoted cell may hold line breaks, so only a reader that has come from the top knows where a row
starts. Each text file is therefore read through once before it is cut, and a part starts at a row
that this reader met.
"""

from __future__ import annotations

import glob
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from isorips._inputs import as_list
from isorips._io import (
    ByteSource,
    FilePath,
    ParquetTable,
    Row,
    TableReader,
    line_blocks,
    open_bytes,
)

Inputs = FilePath | Iterable[FilePath]

ROWS = 100_000  # a part: some seconds of work, which is what a lost worker costs
# Where a part is reached only by reading all before it, more parts would spend their time so.
_MOST_UNSEEKABLE = 32
_HIDDEN = re.compile(r"\.|_(?!.*=)")  # such as _temporary; but _year=2020 is a partition
_BLOCK = 1 << 18  # bytes: the most that a part reads in vain above its first row
_NOT_TABLES = re.compile(r"(readme|licen[cs]e)(\.\w+)?|.*\.(md|json|crc)", re.IGNORECASE)


class Source(NamedTuple):
    """An input file, as it was when the run began."""

    path: str
    size: int
    modified: int

    @classmethod
    def of(cls, path: FilePath) -> Source:
        status = os.stat(path)
        return cls(os.path.abspath(path), status.st_size, status.st_mtime_ns)

    def check(self) -> None:
        if not os.path.exists(self.path):
            raise unseen(self.path)
        if self != self.of(self.path):
            raise ValueError(f"{self.path} has changed since the run began")


class Part(NamedTuple):
    """The rows of input `source` that start from line `first`, and before line `stop` if any."""

    source: int
    first: int = 0  # 0 for the top of the file
    stop: int | None = None
    offset: int = 0  # of a line not far above `first`
    lines_before: int = 0  # that offset


def unseen(path: FilePath) -> ValueError:
    return ValueError(
        f"a worker cannot find {path}; every machine must see the inputs, the vectors "
        "and the output folder under the same paths"
    )


def find_sources(inputs: Inputs, output: FilePath) -> list[Source]:
    """The files, in the order given; those of a folder or pattern by name, with 2 before 10."""
    found: dict[str, Source] = {}
    folder = Path(output).resolve()
    for item in as_list(inputs):
        given = os.fspath(item)
        names = [given] if os.path.exists(given) else _matches(given)
        paths = sorted(set(chain.from_iterable(map(_tables, names))), key=_natural)
        if not paths:
            raise ValueError(f"{given}: found no file there; a cluster reads only from files")
        if os.path.isdir(given) and folder.is_relative_to(Path(given).resolve()):
            raise ValueError(f"the output folder cannot lie inside the input folder {given}")
        for path in paths:
            if (real := os.path.realpath(path)) in found:
                raise ValueError(f"{path} is among the inputs twice")
            if Path(real).is_relative_to(folder):
                raise ValueError(f"{path} is an input, and lies in the output folder")
            found[real] = Source.of(path)
    if not found:
        raise ValueError("no input was given")
    return list(found.values())


def _matches(pattern: str) -> Iterator[str]:
    """A wildcard enters no hidden folder, unless the pattern spells out the "." or "_"."""
    spelled = [part for part in Path(pattern).parts if _HIDDEN.match(part)]
    for path in glob.glob(pattern, recursive=True):
        hidden = filter(_HIDDEN.match, Path(path).parent.parts)
        if _is_data(Path(path).name) and all(any(fnmatch(h, s) for s in spelled) for h in hidden):
            yield path


def _is_data(name: str) -> bool:
    return not _HIDDEN.match(name) and not _NOT_TABLES.fullmatch(name)


def _tables(path: str) -> Iterator[str]:
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path):
        if os.path.isdir(os.path.join(path, "_isorips")) and "_SUCCESS" not in os.listdir(path):
            raise ValueError(f"{path} is the output of a run that has not finished")
        for name in filter(_is_data, os.listdir(path)):
            yield from _tables(os.path.join(path, name))
    elif os.path.islink(path):
        os.stat(path)  # a broken link is a missing partition


def _natural(path: str) -> tuple[list[str | int], str]:
    return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"([0-9]+)", path))], path


def cut(index: int, table: TableReader, starts: Sequence[int], encoding: str) -> list[Part]:
    """The parts of a table, given the lines at which a second, third, ... one may start."""
    marks = [(0, 0)] * len(starts)
    if isinstance(table, ParquetTable):
        # Rows inside a row group are reached only from its top.
        share = max(table.groups, default=0) / max(sum(table.groups), 1)
        slow = math.ceil(share * (len(starts) + 1))
    else:
        with open_bytes(table.path) as file:
            if starts and "\n".encode(encoding) == b"\n":
                marks = _marks(file, starts) or marks
        seeks = bool(marks) and marks[-1][0] > 0 and file.seekable
        slow = 1 if seeks else len(starts) + 1
    step = max(math.ceil(slow / _MOST_UNSEEKABLE), 1)
    tops = [(0, (0, 0)), *zip(starts, marks, strict=True)][::step]
    stops = [*(line for line, _ in tops[1:]), None]
    return [Part(index, line, stop, *mark) for (line, mark), stop in zip(tops, stops, strict=True)]


def _marks(file: ByteSource, lines: Sequence[int]) -> list[tuple[int, int]]:
    """For each line, the offset of a line start at most a block above, and the lines before."""
    marks: list[tuple[int, int]] = []
    mark, offset, count = (0, 0), 0, 0
    while len(marks) < len(lines) and (block := file.read(_BLOCK)):
        count += block.count(b"\n")
        if not count:
            return []  # its lines may end in carriage returns
        while len(marks) < len(lines) and lines[len(marks)] <= count + 1:
            marks.append(mark)
        if (last := block.rfind(b"\n")) >= 0:
            mark = offset + last + 1, count
        offset += len(block)
    return marks + [mark] * (len(lines) - len(marks))


def rows_of(table: TableReader, part: Part, encoding: str) -> Iterator[Row]:
    """Narrows a table, just opened, to a part. `skipped` will then count that part's rows."""
    if isinstance(table, ParquetTable):
        table.first, table.stop = part.first or 1, part.stop or table.stop
    elif part.first:
        lines = chain.from_iterable(line_blocks(table.path, encoding, part.offset, keep_cr=True))
        table.continue_from(part.first, islice(lines, part.first - 1 - part.lines_before, None))
    stop = part.stop
    return takewhile(lambda row: row[0] < stop, table) if stop else iter(table)
