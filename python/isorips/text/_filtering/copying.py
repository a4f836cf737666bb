"""The kept pairs, written in the very bytes in which they came."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import compress, islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from isorips._io import FilePath, ParquetTable, arrow, raw_lines
from isorips.text._jobs import PairBatch, PairFile

Copy = Callable[[PairBatch, list[bool]], None]
"""Writes the chosen rows of a batch. Every batch of the input must come, in order."""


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

        def copy_lines(batch: PairBatch, chosen: list[bool]) -> None:
            for lines, sink in zip((first, second), sinks, strict=True):
                sink.write(b"".join(compress(list(islice(lines, len(chosen))), chosen)))

        yield copy_lines if len(inputs) == 2 else _Rows(first, sinks[0]).copy


class _Rows:
    """Of a table in text. What stands above its first row is copied too."""

    def __init__(self, lines: Iterator[bytes], sink: BinaryIO) -> None:
        self._lines, self._sink = lines, sink
        self._next = 0  # the number of the next line, once the top is written

    def copy(self, batch: PairBatch, chosen: list[bool]) -> None:
        pieces: list[bytes] = []
        if not self._next:
            self._next = batch.lines[0]
            pieces += islice(self._lines, self._next - 1)
        for row, (line, following) in enumerate(
            zip(batch.lines, [*batch.lines[1:], 0], strict=True)
        ):
            span = 1
            if following != line + 1:  # a cell holds line breaks, or an empty row follows
                span += sum(column[row].count("\n") for column in batch.columns)
            taken = list(islice(self._lines, line - self._next, line - self._next + span))
            self._next = line + span
            if chosen[row]:
                pieces += taken
        self._sink.write(b"".join(pieces))


class _Records:
    """Of a Parquet file, with its own types."""

    def __init__(self, table: ParquetTable, writer: Any) -> None:
        self._blocks, self._writer = table.blocks(), writer
        self._first, self._block = 1, table.schema.empty_table()

    def copy(self, batch: PairBatch, chosen: list[bool]) -> None:
        rows = np.array(batch.lines)[chosen]
        while len(rows):
            here = rows < self._first + len(self._block)
            if here.any():
                self._writer.write(self._block.take(rows[here] - self._first))
            if len(rows := rows[~here]):
                self._first, self._block = next(self._blocks)
