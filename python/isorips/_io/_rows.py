"""The one rule for separators, and the splitting of lines into cells by the `csv` module.

CSV has quoting. TSV may have it, from a spreadsheet, or may hold bare quotation marks, as the WMT
files do; a CSV parser would then swallow rows up to the next mark. So in TSV a line with the right
number of cells is a row, and quoting is tried only where the lines do not add up.
"""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

Row = tuple[int, list[str]]  # the number of a row's first line, and its cells

BARS = "|||"  # as word aligners write it; nothing is quoted
SPACES = " "  # stands for any run of spaces and tabs
SEPARATORS = ("\t", BARS, ";", ",", "|")  # the less likely one is within a cell, the earlier
FILLER = " \t;,|\r"  # all that an empty row may hold
OLD_FEED = "\N{WORD JOINER}\n"  # how version 0.2 wrote the line feeds of a doubtful TSV row
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_CELL = re.compile(rf'({_QUOTED}|(?!")[^\t\n]*)(\t|\Z)')
_OPENS = re.compile(r'"(?<![^\t]")[^"\t]*(""[^"\t]*)*(\t|$)')  # a quoted cell that does not close
_LAST_COMMENT = re.compile(r'^([^"#]|"[^"]*")*?((?<![^\s,;|])[-+.eE\d]*\d *#|\s#\s)')
_ROW_CHARACTERS = 1 << 24  # of a TSV row that spans lines


def find_separator(
    lines: Sequence[str],
    fits: Callable[[list[str]], object] = lambda cells: len(cells) > 1,
    candidates: Sequence[str] = SEPARATORS,
) -> str:
    """The first candidate that makes rows of over half as many lines as the best one does.

    `fits` tells whether some cells look like a row of the table that the caller expects. If no
    line does, the answer is the first candidate.
    """
    counts = [sum(bool(fits(split_line(line, s))) for line in lines) for s in candidates]
    good = (s for s, count in zip(candidates, counts, strict=True) if 2 * count > max(counts))
    return next(good, candidates[0])


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, stripped. Unless its quoting is sound, quotation marks are text."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip(" ")
    if '"' in line and separator != BARS:
        with suppress(csv.Error):
            rows = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
            return list(map(str.strip, next(rows)))
    cells = line.split(separator)
    return list(filter(None, cells) if separator == SPACES else map(str.strip, cells))


def line_start(line: str, size: int) -> str:
    """The start of a long line, not cut within a quoted cell."""
    if len(line) > size and line.count('"', 0, size) % 2:
        size = line.rindex('"', 0, size)
    return line[:size]


def uncommented(line: str) -> str:
    match = "#" in line and _LAST_COMMENT.match(line)
    return line[: line.rindex("#", 0, match.end())].rstrip(FILLER) if match else line


def split_rows(
    lines: Iterator[str], separator: str, width: int, first: int, name: object, quoted: bool = False
) -> Iterator[Row]:
    """Rows whose quoted cells may span lines, from line `first` of the file `name`.

    A well-formed row has `width` cells. `quoted` says that the table quotes even the cells that do
    not need it. A carriage return that ends a line is kept only within a quoted cell.
    """
    if separator == "\t":
        yield from _tab_rows(lines, width, first, quoted)
    elif separator in (BARS, SPACES):
        yield from enumerate((split_line(line.rstrip("\r"), separator) for line in lines), first)
    else:
        ended = (line + "\n" for line in lines)
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
        line = first
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise ValueError(
                f"{name}, line {line}: bad CSV quoting ({error}); quote the cell and double "
                "the quotation marks inside it, or save the file with tabs"
            ) from None


def _tab_rows(lines: Iterator[str], width: int, line: int, quoted: bool) -> Iterator[Row]:
    ahead: deque[str] = deque()  # lines that were looked at, and are not yet part of a row
    while (text := ahead.popleft() if ahead else next(lines, None)) is not None:
        cells, span = text.rstrip("\r").split("\t"), 1
        if '"' in text:
            fits = len(cells) == width
            cells = [_unquote(cell, quoted) if cell[:1] == '"' else cell for cell in cells]
            if not fits or _OPENS.search(text):
                taken = _until_closed(text, ahead, lines)
                row = "\n".join([text, *taken]).rstrip("\r")
                found = _quoted_cells(row)
                # Lines that are rows as they stand are merged only if we wrote them as one.
                ours = all(cell[:1] == '"' for cell in found)
                if not ours and row.count(OLD_FEED) == len(taken) > 0:
                    found, ours = [cell.replace(OLD_FEED, "\n") for cell in found], True
                whole = fits and any(t.strip() and t.count("\t") == width - 1 for t in taken)
                if len(found) == width and (ours or not whole):
                    cells, span = [_unquote(cell, True) for cell in found], 1 + len(taken)
                    for _ in taken:
                        ahead.popleft()
        yield line, cells
        line += span


def _until_closed(text: str, ahead: deque[str], lines: Iterator[str]) -> list[str]:
    """The lines after `text` that even its quotation marks out. They stay in `ahead`."""
    quotes, size, count = text.count('"'), len(text), 0
    while quotes % 2 and size < _ROW_CHARACTERS:
        if count == len(ahead):
            if (following := next(lines, None)) is None:
                break
            ahead.append(following)
        quotes += ahead[count].count('"')
        size, count = size + len(ahead[count]) + 1, count + 1
    return list(islice(ahead, count))


def _quoted_cells(row: str) -> list[str]:
    """The cells of a TSV row, if its quoting is sound. The `csv` module limits a cell's length."""
    cells, at = [], 0
    while match := _CELL.match(row, at):
        cells.append(match[1])
        if not match[2]:
            return cells
        at = match.end()
    return []


def _unquote(cell: str, quoted: bool) -> str:
    """Undoes quoting where it is certain. A sentence in plain quotation marks keeps them."""
    inner = cell[1:-1]
    sound = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    needed = quoted or '"' in inner or "\r" in inner
    return inner.replace('""', '"') if needed and sound else cell
