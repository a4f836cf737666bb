"""A table of numbers, found among what people and spreadsheets save around it.

Text is left out only where it cannot be data: in a comment, above or below the numbers, or in a
column of its own. `notes` then says so. Any other text is an error. The layout is judged from a
sample of rows, and every row is then held to it.
"""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress, dropwhile, pairwise, zip_longest
from statistics import mode
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._io._numbers import BLANKS, NumberRule, counts_up, is_number, is_text
from isorips._io._rows import FILLER, SPACES, find_separator, line_start, split_line, uncommented
from isorips._io._tables import OPENING, find_column

_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_CELLS = 1 << 14  # in a sample, and in a batch of the slow path
_FRACTION = re.compile(r"\d[.,]\d")
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\W*", re.IGNORECASE)
_ROW_NAME = re.compile(r'"[^",]*"[ \t,;]+[-\d]')  # R quotes these, and no number
_QUANTITY = re.compile(  # such as 12%, $5, [0.5, 3; or 1.5 kg
    r"([^\w#]*|[A-Z]{3} )((\d{1,3}([.,]\d{3})+|\d+)([.,]\d*)?|[.,]\d+)([eEdD][-+]\d+)?\W*"
    r"|[-+]?\d+([.,]\d+ ?| )°?[^\W\d]{1,3}"
)
HEADER_ADVICE = "give --header or --no-header"


class LineError(ValueError):
    """Its message opens with a line's number, and so follows the file's name after a comma."""


def _is_row(cells: list[str]) -> bool:
    """Under the wrong separator, a cell holds several numbers."""
    joined = (re.split(r"[\s;,|]+", cell) for cell in cells if is_text(cell))
    several = any(all(map(is_number, filter(None, parts))) for parts in joined)
    return len(cells) > 1 and any(map(is_number, cells)) and not several


def _spread(lines: Sequence[str], most: int = OPENING) -> Sequence[str]:
    """Lines from all over a table, the last first. The longer they are, the fewer."""
    count = min(max(8 * _CELLS // len(lines[len(lines) // 2]), 5), most)
    return lines[:: -(len(lines) // count + 1)]


class NumberTable:
    """Reads a text. With None, `header` and `decimal` are found out.

    `columns` are names, or count from 1. With `pairs`, the first two of them hold names.
    """

    def __init__(
        self,
        text: str,
        header: bool | None,
        decimal: str | None,
        columns: Sequence[str],
        pairs: bool,
        threads: int,
    ) -> None:
        self.notes: list[str] = []
        self.names: list[str] = []
        """Of the file's columns, if it has a header."""
        self.labels: set[int] = set()
        """The columns that hold no data."""
        every = (re.sub("\r\n?", "\n", text) if "\r" in text else text).split("\n")
        self._text = [line.rstrip(FILLER) for line in every[: -1 if text[-1:] == "\n" else None]]
        self.lines: Sequence[int] = range(1, len(self._text) + 1)
        """The line of each row."""
        self._keep(map(bool, self._text))
        sample = [uncommented(line_start(line, 200)) for line in _spread(self._text, 12)]
        self.separator = find_separator(sample, _is_row, _SEPARATORS)
        if not any(_is_row(split_line(line, self.separator)) for line in sample):
            self.separator = SPACES
        if "#" in text:
            self._drop_comments()
        self._drop_count()
        ends = (*self._text[:2], *_spread(self._text))
        plain = _native.core.parse_table(ends, self.separator, np.empty(0, np.bool_), 1) is not None
        if header or not plain or not self.cells(0)[0]:
            self._find_body(header)
        width = max(len(self.names), *map(len, map(self.cells, (0, -1))))
        above = every[self.lines[0] - 2].strip() if self.lines[0] > 1 else ""
        if not self.names and header is None and above.startswith("#"):  # as numpy.savetxt has it
            names = split_line(above.lstrip("# "), self.separator)
            self.names = names if len(names) == width else []
        self.kept = [i for i in range(width) if i not in self.labels]
        """The file's column for each column of `values`."""
        if columns:
            self.kept = [self._column(name, width) for name in columns]
            self.labels = set()
        elif not pairs:
            self._check_labels()
        if pairs:
            chosen = self.kept if columns else list(range(width))[-3:]
            if len(chosen) != 3 or (not columns and any((self.names or "?" * width)[: width - 3])):
                raise ValueError("name the two columns of names and the distance with --columns")
            self.ends, self.kept = chosen[:2], chosen[2:]
        else:
            self.ends = sorted(self.labels)[len(self.labels) > 2 and self.names[:1] == [""] :]
        self.values = self._parse(width, decimal, threads, exact=bool(columns or pairs))
        """NaN stands for a blank cell."""

    def cells(self, row: int) -> list[str]:
        return split_line(self._text[row], self.separator)

    def column(self, i: int, rows: Iterable[int] | None = None) -> list[str]:
        lines = iter(self._text) if rows is None else (self._text[row] for row in rows)
        if i == 0:  # spares splitting the long rows of a matrix
            lines = (line_start(line, 1024) for line in lines)
        return ["".join(split_line(line, self.separator)[i : i + 1]) for line in lines]

    def name(self, i: int) -> str:
        return "".join(self.names[i : i + 1])

    def title(self, i: int) -> str:
        return f"the column {self.name(i)[:40]!r}" if self.name(i) else f"column {i + 1}"

    def _keep(self, wanted: Iterable[object], what: str = "") -> None:
        """Drops the other rows, and notes them if they are called `what`."""
        flags = list(wanted)
        if all(flags):
            return
        if what:
            gone = [i for i, flag in enumerate(flags) if not flag]
            more = f", and {len(gone) - 1:,} more" if gone[1:] else ""
            shown = self._text[gone[0]][:40]
            self.notes.append(f"left out {what}: line {self.lines[gone[0]]}, {shown!r}{more}")
        self._text = list(compress(self._text, flags))
        self.lines = list(compress(self.lines, flags))
        if not self._text:
            raise ValueError("found no numbers")

    def _drop_comments(self) -> None:
        """A line that opens with # is a row only if it has a row's shape, as `#ff0000,1,0` has."""
        width = mode(len(split_line(line, self.separator)) for line in _spread(self._text))

        def is_comment(line: str) -> bool:
            cells = split_line(line, self.separator)
            spaced = line[1:2] == " " or (line[1:2] == "\t" and self.separator != "\t")
            return spaced or len(cells) != width or not any(map(is_number, cells))

        starts = (line.lstrip() for line in self._text)
        self._keep((not (line[:1] == "#" and is_comment(line)) for line in starts), "a comment")
        bare = [uncommented(line) if "#" in line else line for line in self._text]
        if (row := next((i for i, line in enumerate(bare) if line != self._text[i]), -1)) >= 0:
            self.notes.append(f"left out the comments that end rows, from line {self.lines[row]}")
        self._text = bare
        self._keep(map(bool, bare))

    def _drop_count(self) -> None:
        """PHYLIP opens with the number of rows. Each starts with a name, and may be wrapped."""
        count, text = self._text[0].strip(), self._text
        if not re.fullmatch("[0-9]{1,9}", count) or len(text) < 3:
            return
        first, second, last = map(self.cells, (1, 2, -1))
        named = is_text(first[0]) and not any(map(is_text, first[1:]))
        starts = [i for i, name in enumerate(self.column(0) if named else ()) if is_text(name)]
        if len(text) - 1 > len(starts) == int(count) > 0:
            rows = (" ".join(text[a:b]) for a, b in pairwise([*starts, len(text)]))
            self._text, self.lines = list(rows), [self.lines[i] for i in starts]
        elif len(text) - 1 == int(count):
            triangle = (len(first), len(second), len(last)) == (1, 2, int(count))
            if named or triangle or len(first) == len(last) > 1:
                self.labels = {0} if triangle else set()
                self._keep(range(len(text)))
        elif named and len(first) > 1 and int(count):
            line = self.lines[0]
            raise LineError(f"line {line} counts {count} rows, but {len(text) - 1:,} follow")

    def _find_body(self, header: bool | None) -> None:
        """Finds the labels and the header, and drops them with titles and closing notes."""
        rows = [split_line(line, self.separator) for line in _spread(self._text[1:] or self._text)]
        self.labels |= _label_columns([row for row in rows if any(map(is_number, row))] or [[]])
        if all(map(_ROW_NAME.match, self._text[-2:])):
            self.labels.add(0)
        start = self._first_row(header)
        width = max(map(len, map(self.cells, (start, (start + len(self._text)) // 2, -1))))
        if self.separator == SPACES:
            width = max(mode(map(len, rows)), len(self.cells(start)))  # a closing note has words
        names = self.cells(start - 1) if start and header is not False else []
        if names and len(names) == width - 1:
            if self.labels == {width - 1}:
                names = [*names, ""]
            elif 0 in self.labels or self._has_row_names(start, header):
                names = ["", *names]  # as R writes it
        repeats = False
        wider = len(names) > width and self.separator != SPACES  # else a title of many words
        if len(names) == width or wider or (names and self.labels and self._is_triangle(start)):
            upper = self.cells(start - 2) if start > 1 else []
            if len(upper) == len(names):  # a row of units may be blank below a name
                names = [name or other for name, other in zip(names, upper, strict=True)]
            self.names, heading = names, self._text[start - 1]
            self.labels |= set(range(next((i for i, name in enumerate(names) if name), 0)))
            repeats = any(map(is_text, names)) and self._text.count(heading) > 1
        stop = len(self._text)
        while stop > start + 1 and self._is_footer(stop - 1):
            stop -= 1
        top, count = start - bool(self.names), len(self._text)
        if top or stop < count:
            self._keep((top <= i < stop for i in range(count)), "a title or closing note")
        if self.names:
            self._keep(range(len(self._text)))
        if repeats:
            self._keep((line != heading for line in self._text), "a repeat of the header")

    def _own(self, row: int) -> list[str]:
        return [cell for i, cell in enumerate(self.cells(row)) if i not in self.labels]

    def _is_triangle(self, start: int) -> bool:
        return len(self._own(start)) < 2 and len(self.cells(-1)) > len(self.cells(start))

    def _first_row(self, header: bool | None) -> int:
        count = len(self._text)
        if header is not False and (first := self._labelled_matrix(header)):
            self.labels = {0}
            return first
        start, widest = None, 0
        for row in range(min(count, OPENING)):
            own = self._own(row)
            if not any(map(is_text, own)) and not BLANKS.issuperset(own):
                start, widest = row if start is None else start, max(widest, len(own))
            elif len(own) > widest and row < count - 1 and not any(map(is_number, own)):
                start = None  # short lines above a header, such as "2024", belong to the title
            if start is not None and widest >= len(self._own(count // 2)):
                break
        if start is None:  # parsing will name the cell
            rows = (i for i in range(min(count, OPENING)) if any(map(is_number, self._own(i))))
            if (start := next(rows, None)) is None:
                self._check_labels()
                raise ValueError("found no numbers")
        above, width = self._own(start - 1) if start else [], len(self._own(start))
        headed = start > 1 and len(self._own(start - 2)) == width
        numeric = any(_spells_number(c) or (headed and _FRACTION.search(c[:100])) for c in above)
        if len(above) == width and numeric and not header:
            raise LineError(
                f"line {self.lines[start - 1]}: {next(filter(is_text, above))[:40]!r} is not a "
                "number; give --header if this line names the columns"
            )
        if start and not above and (headed or self._is_triangle(start)):
            return start - 1  # a row with only its label, as a lower triangle starts
        as_r = header and start and len(above) == width - 1 and self._has_row_names(start, header)
        if len(above) < width and start < count - 1 and not as_r:
            return start + bool(self._names_columns(start) if header is None else header)
        return start

    def _labelled_matrix(self, header: bool | None) -> int:
        """The first row of a matrix whose header repeats its first column, or 0."""
        count = len(self._text)
        for row in range(min(count - 2, OPENING)):
            names, below = self.cells(row), self.cells(row + 1)
            if len(below) == len(names) + 1 and below[0] == names[0]:
                names = ["", *names]  # R writes no corner
            corner, *labels = names
            if len(labels) > 1 and not is_number(corner) and row + len(labels) < count:
                sides = self.column(0, range(row + 1, row + len(names)))
                # A bare matrix also repeats its first row in its first column.
                bare = all(map(is_number, labels))
                blank_diagonal = bare and corner in BLANKS and BLANKS.issuperset(below[1:2])
                if sorted(sides) == sorted(labels) and not blank_diagonal:
                    marked = header or not bare or '"' in self._text[row]
                    if marked or all(map(str.isdecimal, labels)) or _ascending(labels):
                        return row + 1
                    line = self.lines[row]
                    raise LineError(f"line {line} may be data or a header; {HEADER_ADVICE}")
            if any(map(is_number, names)) and any(map(is_number, below)):
                break
        return 0

    def _names_columns(self, row: int) -> bool:
        """Whether numbers are names: quoted above bare ones, or whole beside a blank corner."""
        bare = not any(self._text[i].endswith('"') for i in (row + 1, -1))
        if bare and re.fullmatch(r'("[^",]*"[ \t,;]*)+', self._text[row]):
            return True
        names = list(dropwhile(lambda cell: not cell, cells := self.cells(row)))
        index = 0 in self.labels or all(map(str.isdecimal, self.column(0, (row + 1, -1))))
        whole = all(map(str.isdecimal, names)) and len(set(names)) == len(names)
        corner = not cells[0] and all(self.cells(row + 1)[:2])
        return corner and whole and (index or counts_up(names, [0]))

    def _has_row_names(self, start: int, header: bool | None) -> bool:
        """Below a line that is one cell short, which is either R's header or a title."""
        rows = range(start, min(start + OPENING, len(self._text)))
        firsts = self.column(0, rows)
        if counts_up(firsts):
            return True
        distinct = all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts)
        if not distinct or len(self.cells(start)) < 3:
            return False
        whole = all(cell.lstrip("-").isdecimal() for row in rows for cell in self.cells(row))
        if whole and self.separator == SPACES and not header:
            line = self.lines[start - 1]
            raise LineError(f"line {line} may be a title, or R's header; {HEADER_ADVICE}")
        return True

    def _is_footer(self, row: int) -> bool:
        first, *rest = self.cells(row)
        ends_diagonal = len(rest) == row + 1 and not rest[-1].strip("0.,")
        only_labels = rest and not self._own(row)
        if self.labels and (first in self.names[1:] or ends_diagonal or only_labels):
            return False  # a row of a matrix, or of pairs
        if any(map(_spells_number, [first, *rest])):
            return bool(_TOTAL.fullmatch(first))
        words = all(is_text(cell) or cell in BLANKS for cell in [first, *rest])
        last_label = not rest and len(self._own(row - 1)) == 1 < len(self._own(row - 2))
        pair = len(self.labels) == len(rest) > 1 and self.separator != SPACES
        return words and not (last_label or pair) and not re.match(r"[-+.]?\d", first)

    def _check_labels(self) -> None:
        """Refuses a column of text that may be numbers, or that may open a comment."""
        rows = [-1, len(self._text) // 2]
        for i in sorted(self.labels):
            cells = self.column(i, rows)
            doubtful = all(is_text(cell) and _QUANTITY.fullmatch(cell[:100]) for cell in cells)
            marker = i and cells[0][:1] in "#%/!" and any(map(is_number, self.cells(-1)[i:]))
            if doubtful or (marker and cells[0] and self.separator == SPACES):
                raise LineError(
                    f"line {self.lines[-1]}: {cells[0][:40]!r}, in {self.title(i)}, is not a plain "
                    "number; write it as one, or name the columns to read with --columns"
                )

    def _column(self, name: str, width: int) -> int:
        if name.isdecimal() and name not in self.names and 1 <= int(name) <= width:
            return int(name) - 1
        return find_column(self.names or [str(i + 1) for i in range(width)], name, "--columns")

    def _parse(
        self, width: int, decimal: str | None, threads: int, exact: bool
    ) -> NDArray[np.float64]:
        skipped = np.ones(width, np.bool_)
        skipped[self.kept] = False
        values = None
        if decimal != ",":
            values = _native.core.parse_table(tuple(self._text), self.separator, skipped, threads)
        if values is None:
            values = self._parse_slowly(skipped, decimal)
        beyond = ~np.isnan(values[:, width:])
        if exact and beyond.any():
            line = self.lines[int(beyond.any(axis=1).argmax())]
            raise LineError(f"line {line}: this row has more than the table's {width} columns")
        self.kept += (width + np.flatnonzero(beyond.any(axis=0))).tolist()
        first, count = self.kept[0] if self.kept else 0, len(self.kept)
        adjacent = self.kept == list(range(first, first + count))
        return values[:, first : first + count] if adjacent else values[:, self.kept]

    def _parse_slowly(self, skipped: NDArray[np.bool_], decimal: str | None) -> NDArray[np.float64]:
        split = partial(split_line, separator=self.separator)
        marks = (line.count(self.separator) + line.count("\t") for line in self._text)
        width = max(len(skipped), 1 + max(marks))
        if self.separator in (SPACES, "\t"):
            width = max(len(skipped), *(len(split(line)) for line in self._text))
        _native.core.require_memory(8 * len(self._text) * width, 0)
        values = np.full((len(self._text), width), np.nan)
        wanted = np.append(~skipped, np.ones(width - len(skipped), np.bool_))
        mask, blanks, count = wanted.tolist(), [""] * width, int(wanted.sum())
        advice = "give --decimal , or --decimal ."
        rule = NumberRule(decimal, True, False, advice=advice, error=LineError)
        step = _CELLS // width + 1

        def where(i: int) -> str:
            return f"line {self.lines[top + i // count]}:"

        for top in range(0, len(values), step):
            rows = map(split, self._text[top : top + step])
            cells = [cell for row in rows for cell in compress(row + blanks, mask)]
            block = values[top : top + step]
            block[:, wanted] = rule.read(cells, where).reshape(len(block), count)
        return values


def _spells_number(cell: str) -> bool:
    """Also in full-width digits, which are not read, but make no name or note either."""
    return is_number(normalize("NFKC", cell[:100]))


def _ascending(cells: list[str]) -> bool:
    values = NumberRule(thousands=True, checked=True).read(cells, lambda _: "the label")
    return bool((values[1:] > values[:-1]).all())


def _label_columns(rows: list[list[str]]) -> set[int]:
    """The columns that hold more text than numbers. A lone word among numbers is a mistake."""
    usual = sorted(map(len, rows))[len(rows) // 2]
    labels = set()
    for i, column in enumerate(zip_longest(*rows, fillvalue="")):
        texts = sum(map(is_text, column))
        if texts > sum(map(is_number, column)) and (i >= usual or texts > 1 or len(rows) < 3):
            labels.add(i)
    return labels
