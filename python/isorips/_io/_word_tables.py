"""Tables of words, such as dictionaries: held whole, perhaps split by spaces, perhaps headless."""

import warnings
from collections.abc import Callable, Sequence
from operator import itemgetter
from statistics import mode

from isorips._io._decoding import read_lines
from isorips._io._numbers import counts_up
from isorips._io._rows import SEPARATORS, SPACES, Row, find_separator, split_line
from isorips._io._streams import FilePath
from isorips._io._tables import OPENING


def warn_left_out(path: FilePath, notes: Sequence[str]) -> None:
    if notes:
        more = f", and {len(notes) - 3:,} more" if notes[3:] else ""
        warnings.warn(f"{path}: left out {', '.join(notes[:3])}{more}", stacklevel=4)


class WordTable:
    """`rows` are those below the title and the header. `fits` tells cells that could be a row."""

    def __init__(self, path: FilePath, encoding: str, fits: Callable[[list[str]], bool]) -> None:
        self.path, self._fits = path, fits
        self.header: list[str] = []
        self.notes: list[str] = []
        """What was left out, other than empty rows and a certain header."""
        lines = list(read_lines(path, encoding))
        sample = list(filter(str.strip, lines))[-OPENING:]
        self.separator = separator = find_separator(sample, fits, [*SEPARATORS, SPACES])
        self.rows = [
            (number, cells)
            for number, line in enumerate(lines, 1)
            # Two quotation marks around white space are an entry for the mark.
            if any(cells := split_line(line, separator)) or (cells := line.split()) == ['"', '"']
        ]
        self.width = mode([len(cells) for _, cells in self.rows[-OPENING:] if fits(cells)] or [0])

    def start(self, is_header: Callable[[list[str]], bool]) -> int:
        """Takes off the title, and the header with its repeats. Returns the next line's number."""
        rows, top = self.rows, 0
        for i, (_, cells) in enumerate(rows[:OPENING]):
            filled = list(filter(None, cells))
            by_pandas = len(filled) > 1 and counts_up(filled, [0])
            if by_pandas or is_header(cells):
                top, self.rows = i, [row for row in rows[i:] if row[1] != cells]
                if not by_pandas:
                    # R has no name for the column that numbers the rows.
                    short = len(cells) == self.width - 1 and self.rows[0][1][0].isdecimal()
                    self.header = [""] * short + cells
                    self.width = len(self.header)
                break
            if self._fits(cells) and len(cells) == self.width:
                break
        if self.rows is rows:
            top = next((i for i, (_, cells) in enumerate(rows) if self._fits(cells)), len(rows))
            self.rows = rows[top:]
        for row in rows[:top]:
            self.note(row)
        return rows[top][0] if top < len(rows) else 0

    def note(self, row: Row, why: str = "") -> None:
        self.notes.append(f"line {row[0]} ({' '.join(row[1]).strip()[:40]!r}{why})")

    def columns(self, *positions: int) -> list[tuple[str, ...]]:
        """Each row's cells at two or more positions. A row of another width is an error."""
        for line, cells in self.rows:
            if len(cells) != self.width and (
                len(cells) <= max(positions) or any(cells[self.width :])
            ):
                advice = f"separate them with {self.separator!r}, and quote a cell that holds one"
                raise ValueError(
                    f"{self.path}, line {line}: expected {self.width} cells, found {len(cells)}; "
                    + ("put tabs between phrases" if self.separator == SPACES else advice)
                )
        return list(map(itemgetter(*positions), map(itemgetter(1), self.rows)))
