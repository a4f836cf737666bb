"""The kept pairs, written in the very bytes in which they came."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from isorips._io import FilePath, ParquetTable, arrow, raw_lines
from isorips.text._jobs import PairFile

Copy = Callable[[list[int], list[bool]], None]
"""Takes the line on which each of some rows starts, and whether it stays. Every row must come, in
order."""


def output_names(inputs: Sequence[FilePath], output: str) -> list[str]:
    """For a.en and a.de, OUTPUT.en and OUTPUT.de. A table's ending is added if OUTPUT has none."""
    names = [Path(path).name.split(".") for path in inputs]
    if len(names) == 1:
        ending = "".join(Path(inputs[0]).suffixes[-2 if names[0][-1].lower() == "gz" else -1 :])
        return [output if Path(output).suffix else output + ending]
    if names[0] == names[1]:
        return [".".join([output, side, *names[0][1:]]) for side in ("source", "target")]
    last = min(map(len, names)) - 1
    shared = next((i for i in range(last) if names[0][i] != names[1][i]), last)
    return [".".join([output, *name[shared:]]) for name in names]


@contextmanager
def copier(
    inputs: Sequence[FilePath], pairs: PairFile, sinks: Sequence[BinaryIO]
) -> Iterator[Copy]:
    if isinstance(pairs.table, ParquetTable):
        with arrow("parquet").ParquetWriter(sinks[0], pairs.table.schema) as writer:
            yield _Records(pairs.table, writer).copy
        return
    with closing(raw_lines(inputs[0])) as first, closing(raw_lines(inputs[-1])) as second:
        sides = [
            (_past_mark(lines, sink), sink)
            for lines, sink in zip((first, second), sinks, strict=False)
        ]

        def copy_lines(starts: list[int], chosen: list[bool]) -> None:
            for lines, sink in sides:
                sink.write(b"".join(compress(list(islice(lines, len(chosen))), chosen)))

        if len(sides) == 2:
            yield copy_lines
        else:
            rows = _Rows(*sides[0])
            yield rows.copy
            rows.finish()


def _past_mark(lines: Iterator[bytes], sink: BinaryIO) -> Iterator[bytes]:
    """A byte-order mark belongs to the file, and stays even if the first line does not."""
    top = next(lines, b"")
    if top.startswith(BOM_UTF8):
        sink.write(BOM_UTF8)
    return chain([top.removeprefix(BOM_UTF8)], lines)


class _Rows:
    """Of a table in text. A row lasts until the next starts, and all above the first one stays."""

    def __init__(self, lines: Iterator[bytes], sink: BinaryIO) -> None:
        self._lines, self._sink = lines, sink
        self._start, self._chosen = 1, True  # of the row that comes next in `lines`

    def copy(self, starts: list[int], chosen: list[bool]) -> None:
        pieces: list[bytes] = []
        for start, stays in zip(starts, chosen, strict=True):
            row = list(islice(self._lines, start - self._start))
            if self._chosen:
                pieces += row
            self._start, self._chosen = start, stays
        self._sink.write(b"".join(pieces))

    def finish(self) -> None:
        if self._chosen:
            self._sink.writelines(self._lines)


class _Records:
    """Of a Parquet file, with its own types."""

    def __init__(self, table: ParquetTable, writer: Any) -> None:
        self._blocks, self._writer = table.blocks(), writer
        self._first, self._block = 1, table.schema.empty_table()

    def copy(self, starts: list[int], chosen: list[bool]) -> None:
        rows = np.array(starts, np.int64)[chosen]
        while len(rows):
            here = rows < self._first + len(self._block)
            if here.any():
                self._writer.write(self._block.take(rows[here] - self._first))
            if len(rows := rows[~here]):
                self._first, self._block = next(self._blocks)
