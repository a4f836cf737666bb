"""Delimited tables with named columns, as programs and spreadsheets save them.

CSV has quoting. TSV may have it, from a spreadsheet, or may hold bare quotation marks, as the
WMT files do; a CSV parser would then swallow rows up to the next mark. So in TSV a line with
the right number of cells is a row, and quoting is tried only where the lines do not add up.
"""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from unicodedata import normalize

from isorips._cells import CELL_LINES, CONTINUED, from_text, split_quoted
from isorips._files import FilePath, read_lines

_DELIMITERS = "\t,;|"
_TITLE_LINES = 50  # lines in which the header is looked for
_NAME = 1024  # characters of a column's name that are compared; NFKC can take quadratic time
_ROW_CHARACTERS = 1 << 24  # of a row that marks its line feeds

Row = tuple[int, list[str]]


def _key(name: str) -> str:
    return " ".join(normalize("NFKC", name[:_NAME]).casefold().replace("_", " ").split())


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
    except csv.Error:
        return line.split(delimiter)


class TableReader:
    """Yields (line number, cells) for each row below the header.

    The header is the first line that holds all the names of one of the `wanted` sets, which
    become `found`. Without `header`, the columns are named "1", "2" and so on.
    """

    def __init__(
        self,
        path: FilePath,
        wanted: Sequence[Sequence[str]],
        *,
        header: bool = True,
        encoding: str = "utf-8",
    ) -> None:
        self.path = path
        self.skipped = 0
        """Rows left out so far, for being empty or repeating the header."""
        lines = read_lines(path, encoding)
        opening = list(islice(lines, _TITLE_LINES))
        filled = [i for i, line in enumerate(opening) if line.strip(_DELIMITERS + " ")]
        if not filled:
            raise ValueError(f"{path}: the file is empty")
        for index in filled if header else filled[:1]:
            if self._take_header(opening[index], wanted, header):
                break
        else:
            raise ValueError(
                f"{path}: found no columns named {' and '.join(map(repr, wanted[0]))}; "
                f"line {filled[0] + 1} is {opening[filled[0]][:200]!r}"
            )
        self._header = _cells(opening[index], self._delimiter) if header else None
        self._quoted = header and opening[index].startswith('"')
        self._first = index + header + 1
        self._lines = chain(opening[index + header :], lines)

    def _take_header(self, line: str, wanted: Sequence[Sequence[str]], header: bool) -> bool:
        for delimiter in _DELIMITERS:
            unquoted = delimiter == "\t" and not header
            cells = line.split("\t") if unquoted else _cells(line, delimiter)
            names = [c.strip() if header else str(i) for i, c in enumerate(from_text(cells), 1)]
            keys = set(map(_key, names))
            for found in wanted:
                if len(cells) >= len(found) and keys.issuperset(map(_key, found)):
                    self._delimiter, self.columns, self.found = delimiter, names, found
                    return True
        return False

    def index(self, name: str) -> int:
        """The position of a column, by its exact name or else regardless of case."""
        matches = [i for i, column in enumerate(self.columns) if column == name]
        matches = matches or [i for i, c in enumerate(self.columns) if _key(c) == _key(name)]
        if len(matches) != 1:
            raise ValueError(
                f"{self.path}: {'several columns are' if matches else 'no column is'} "
                f"named {name!r}; the columns are {', '.join(self.columns)}"
            )
        return matches[0]

    def continue_from(self, line: int, lines: Iterator[str]) -> None:
        """Reads on from `lines`, the first of which has this number and starts a row."""
        self._first, self._lines = line, chain(lines)

    def __iter__(self) -> Iterator[Row]:
        width = len(self.columns)
        named = max(i for i, name in enumerate(self.columns, 1) if name)
        for line, cells in self._tab_rows() if self._delimiter == "\t" else self._csv_rows():
            if not any(map(str.strip, cells)) or cells == self._header:
                self.skipped += 1
            elif len(cells) == width:
                yield line, from_text(cells)
            elif len(cells) >= named and not any(map(str.strip, cells[width:])):
                yield line, from_text((cells + [""] * width)[:width])
            else:
                raise ValueError(
                    f"{self.path}, line {line}: {len(cells)} cells in a table of {width} columns; "
                    f"a cell that holds {self._delimiter!r} or a line break must be quoted"
                )

    def _csv_rows(self) -> Iterator[Row]:
        lines = (line.removesuffix(CONTINUED) + "\n" for line in self._lines)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        line = self._first
        try:
            for cells in reader:
                yield line, cells
                line = self._first + reader.line_num
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, line {line}: bad CSV quoting ({error}); quote the cell and double "
                "the quotation marks inside it, or save the file with tabs"
            ) from None

    def _tab_rows(self) -> Iterator[Row]:
        ahead: deque[str] = deque()
        line = self._first
        while (text := ahead.popleft() if ahead else next(self._lines, None)) is not None:
            cells, span = text.split("\t"), 1
            if '"' in text:
                ahead.extend(islice(self._lines, max(CELL_LINES - len(ahead), 0)))
                cells, span = self._quoted_row(text, cells, ahead)
                for _ in range(span - 1):
                    ahead.popleft()
            yield line, cells
            line += span

    def _quoted_row(self, text: str, cells: list[str], ahead: deque[str]) -> tuple[list[str], int]:
        """The cells of a TSV row with quotation marks, and the number of lines that it takes."""
        width = len(self.columns)
        fits = len(cells) == width
        parts = self._continued(text, ahead)
        if (len(parts) > 1 or not fits) and len(row := split_quoted("\n".join(parts))) == width:
            return row, len(parts)
        if not fits or any(cell[:1] == '"' and cell.count('"') % 2 for cell in cells):
            lines = (line + "\n" for line in chain([text], ahead))
            reader = csv.reader(lines, delimiter="\t", strict=True)
            try:
                row = next(reader)
            except csv.Error:
                row = []
            taken = islice(ahead, reader.line_num - 1)
            swallows_row = fits and any(line.count("\t") == width - 1 for line in taken)
            if len(row) == width and not swallows_row:
                return row, reader.line_num
        return [self._unquote(cell) for cell in cells], 1

    def _continued(self, text: str, ahead: deque[str]) -> list[str]:
        """The lines of a row that marks its line feeds, without the marks."""
        parts, quotes, size = [text], text.count('"'), len(text)
        while quotes % 2 and parts[-1].endswith(CONTINUED) and size < _ROW_CHARACTERS:
            if len(ahead) < len(parts):
                if (following := next(self._lines, None)) is None:
                    break
                ahead.append(following)
            parts[-1:] = parts[-1][:-1], ahead[len(parts) - 1]
            quotes += parts[-1].count('"')
            size += len(parts[-1]) + 1
        return parts

    def _unquote(self, cell: str) -> str:
        """Undoes quoting where it is certain. A sentence in plain quotation marks keeps them."""
        inner = cell[1:-1]
        enclosed = len(cell) > 1 and cell[0] == cell[-1] == '"'
        needed = self._quoted or '"' in inner or "\r" in inner
        if enclosed and needed and '"' not in inner.replace('""', ""):
            return inner.replace('""', '"')
        return cell
