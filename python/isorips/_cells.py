"""How text stands in a cell of the TSV that we write, and the way back.

Quoting is as in spreadsheets. But TSV is also met with bare quotation marks, so a reader cannot
always tell a quoted line feed from the end of a row, nor a cell's CRLF from a line's. In the rare
rows where it could not, an invisible `CONTINUED` stands before each line feed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TextIO

CONTINUED = "\N{WORD JOINER}"
CELL_LINES = 100  # lines that a quoted row may span without that mark
_CSV_CHARACTERS = 100_000  # within the csv module's limit on a cell

_FORMULA = re.compile(r"'*(?![-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\Z)[-=+@\t\r]", re.ASCII)
_FIRST_MARKS = frozenset("'-=+@\t\r")
_DOUBTFUL = re.compile(f"[\t\r\0{CONTINUED}]")
_CSV_MARKS = re.compile(f'[,;"\t\r\n{CONTINUED}]|^ ')
_CSV_FEED = re.compile(
    f"(?<=[\r{CONTINUED}])\n"
)  # a reader drops either of these from a line's end
_CELL = re.compile(r'(?:"([^"]*(?:""[^"]*)*)"|(?!")([^\t]*))(\t|\Z)')


def as_text(cells: Iterable[str]) -> list[str]:
    """Users' cells, with an apostrophe before any that a spreadsheet would run as a formula.

    A cell that already looks so guarded gets one too, so that `from_text` can always take it off.
    """
    return [
        f"'{cell}" if cell[:1] in _FIRST_MARKS and _FORMULA.match(cell) else cell for cell in cells
    ]


def from_text(cells: Iterable[str]) -> list[str]:
    """Undoes `as_text`. Any other apostrophe stays."""
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]


def write_tsv(file: TextIO, rows: Iterable[Sequence[str]]) -> None:
    """Quotes the cells that hold a tab, a line break or a quotation mark, as spreadsheets do.

    A file named .csv gets CSV. A spreadsheet would part its TSV at the commas within sentences,
    and run whatever followed one as a formula.
    """
    if str(getattr(file, "name", "")).lower().endswith((".csv", ".csv.gz")):
        file.writelines(",".join(map(_csv_cell, row)) + "\n" for row in rows)
        return
    for row in rows:
        line = "\t".join(row)
        if _needs_quotes(line, len(row) - 1):
            line = "\t".join(
                '"' + cell.replace('"', '""') + '"' if _needs_quotes(cell) else cell for cell in row
            )
            large = line.count("\n") >= CELL_LINES or len(line) > _CSV_CHARACTERS
            if large or any(map(_DOUBTFUL.search, row)):
                line = line.replace("\n", CONTINUED + "\n")
        file.write(line + "\n" if line else '""\n')


def _csv_cell(cell: str) -> str:
    if not _CSV_MARKS.search(cell):
        return cell
    return '"' + _CSV_FEED.sub(CONTINUED + "\n", cell).replace('"', '""') + '"'


def _needs_quotes(text: str, tabs: int = 0) -> bool:
    return '"' in text or "\n" in text or "\r" in text or text.count("\t") > tabs


def split_quoted(text: str) -> list[str]:
    """The cells of one whole TSV row, or none if its quoting is not sound."""
    cells, at = [], 0
    while match := _CELL.match(text, at):
        quoted, plain, tab = match.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        if not tab:
            return cells
        at = match.end()
    return []
