"""A table of numbers, found among what people and spreadsheets save around it.

The separator is the one that reads the most digits as numbers. Text is dropped only where it
cannot be data: above and below the numbers, or in a column of its own. The rest is an error.
"""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from isorips import _native

Row = tuple[int, list[str]]  # a line's number, and its cells

_SEPARATORS = ("\t", ";", ",", "|", None)  # None is any run of blanks
_SAMPLE = 50  # rows from which the layout is judged
_BLANKS = frozenset(["", "-", "\N{EN DASH}", "\N{EM DASH}"])
_COMMENT = re.compile(r"\s*#(?![,;\t|\d]|N/A|[A-Z/0]+[!?])")  # not a heading "#", nor "#DIV/0!"
_MISSING = re.compile(r"n/?a|nan|null|none|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\W*", re.IGNORECASE)
_GROUP_MARKS = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_GROUPS = {".": "," + _GROUP_MARKS, ",": "." + _GROUP_MARKS}
_NUMBERS = {
    mark: re.compile(
        rf"[-+\N{{MINUS SIGN}}]?((([1-9]\d?\d?([{groups}]\d\d\d)+|\d+)([{mark}]\d+|\.(?!\d))?"
        rf"|[{mark}]\d+)(e[-+]?\d+)?|inf(inity)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, groups in _GROUPS.items()
}
_TO_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(groups), mark: ".", "\N{MINUS SIGN}": "-"})
    for mark, groups in _GROUPS.items()
}


@dataclass
class NumberTable:
    """The numbers, with NaN for a blank cell, and where they stood in the file."""

    values: NDArray[np.float64]
    lines: Sequence[int]
    names: list[str] | None = None
    """Of the columns, if there was a header."""
    spreadsheet: bool = False
    """Whether cells were parted by something other than blanks."""


def _is_number(cell: str) -> bool:
    return bool(_NUMBERS["."].fullmatch(cell) or _NUMBERS[","].fullmatch(cell))


def _is_text(cell: str) -> bool:
    return not (cell in _BLANKS or _is_number(cell) or _MISSING.fullmatch(cell))


def _split(line: str, separator: str | None) -> list[str]:
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            text = line if separator else line.strip()
            cells = next(csv.reader([text], delimiter=separator or " ", skipinitialspace=True))
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _separator(lines: Sequence[str]) -> str | None:
    def merit(separator: str | None) -> tuple[int, int]:
        found = [cell for line in lines for cell in _split(line, separator) if _is_number(cell)]
        return sum(map(str.isdigit, "".join(found))), len(found)

    seen = [mark for mark in _SEPARATORS if mark is None or any(mark in line for line in lines)]
    return max(seen, key=merit)


def read_table(
    text: str,
    *,
    header: bool | None,
    decimal: str | None,
    columns: Sequence[str] | None,
    threads: int,
) -> NumberTable:
    """With None, `header` and `decimal` are found out. `columns` are names, or count from 1."""
    if text.startswith("%%MatrixMarket"):
        raise ValueError("this is a Matrix Market file; save it as rows of 'i j length', from 0")
    every = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    numbers = [i for i, line in enumerate(every, 1) if line.strip(" \t,;|")]
    if "#" in text:
        numbers = [i for i in numbers if not _COMMENT.match(every[i - 1])]
    lines = [every[i - 1] for i in numbers]
    sample = lines[:: len(lines) // 12 + 1]
    separator = _separator([line[:200] for line in sample])
    values = None
    if lines and not (header or columns or decimal == ","):
        values = _native.core.parse_table(tuple(lines), separator or " ", threads)
    if values is not None:
        table = NumberTable(values, numbers)
    else:
        rows = [(i, _split(line, separator)) for i, line in zip(numbers, lines, strict=True)]
        table = _from_rows([row for row in rows if row[1]], header, decimal, columns)
    table.spreadsheet = separator is not None
    above = every[table.lines[0] - 2] if table.lines[0] > 1 else ""
    if table.names is None and header is None and _COMMENT.match(above):  # as numpy.savetxt has it
        names = _split(above.lstrip(" #"), separator)
        table.names = names if len(names) == table.values.shape[1] else None
    return table


def _from_rows(
    rows: list[Row], header: bool | None, decimal: str | None, columns: Sequence[str] | None
) -> NumberTable:
    numeric = [i for i, (_, cells) in enumerate(rows) if any(map(_is_number, cells))]
    if not numeric:
        raise ValueError("found no numbers")
    labels = _label_columns([rows[i][1] for i in numeric[-_SAMPLE:]])
    start = _first_data_row(rows[:_SAMPLE], labels, header)
    names = rows[start - 1][1] if start and header is not False else None
    body = [row for row in rows[start:] if row[1] != names or not any(map(_is_text, row[1]))]
    while body and _is_footer(body[-1][1]):
        line, cells = body.pop()
        if any(map(_is_number, cells)) or len(cells) > 1:
            warnings.warn(f"left out line {line}, {cells[0][:40]!r}, as a footer", stacklevel=2)
    if not body:
        raise ValueError("found no numbers below the header")
    width = max(len(cells) for _, cells in body)
    _native.core.require_memory(16 * len(body) * (len(columns or ()) or width), 0)
    if names and len(names) == width - 1 and _names_rows([cells[0] for _, cells in body]):
        names = ["", *names]  # as R writes it
    if names and len(names) == width - 1 and labels == {width - 1}:
        names = [*names, ""]
    if names and len(names) < width:
        names = None  # a title
    if columns:
        kept = [_column(name, names, width) for name in columns]
    else:
        kept = [i for i in range(width) if i not in labels]
        side = min(labels, default=0)
        sides = ["".join(cells[side : side + 1]) for _, cells in body]
        places = {name: i for i, name in enumerate(names or []) if i != side}
        if sorted(sides) == sorted(places):  # a matrix, labelled on both sides
            kept = [places[name] for name in sides]
    if len(kept) < width or columns:
        body = [(line, [cells[i] if i < len(cells) else "" for i in kept]) for line, cells in body]
    values = _parse(body, len(kept), decimal)
    filled = np.flatnonzero(~np.isnan(values).all(axis=0))
    names = names and [names[kept[i]] for i in filled]
    return NumberTable(values[:, filled], [line for line, _ in body], names)


def _label_columns(rows: list[list[str]]) -> set[int]:
    """The columns that hold text in most of the rows that fill them."""
    step = len(rows) * max(map(len, rows)) // 20_000 + 1
    usual = sorted(map(len, rows))[len(rows) // 2]
    labels = set()
    for i, column in enumerate(zip_longest(*rows[::-step], fillvalue="")):
        texts = sum(map(_is_text, column))
        if texts > sum(map(_is_number, column)) and (i >= usual or texts > 1 or len(column) < 3):
            labels.add(i)
    return labels


def _names_rows(cells: Sequence[str]) -> bool:
    return all(map(_is_text, cells)) or _is_count(cells)


def _is_count(cells: Sequence[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, first)) for first in (0, 1))


def _numbers_columns(cells: list[str], below: list[Row]) -> bool:
    """Whether the cells beside a corner name the columns: they count, or number the rows too."""
    sides = [own[0] for _, own in below]
    if not cells or not sides or not all(sides) or below[0][1][1:2] in ([], [""]):
        return False  # a blank corner may start a triangle, or a blank diagonal
    whole = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
    return _is_count(cells) or (whole and cells[: len(sides)] == sides)


def _first_data_row(rows: list[Row], labels: set[int], header: bool | None) -> int:
    own = [[cell for i, cell in enumerate(cells) if i not in labels] for _, cells in rows]
    numeric = [any(map(_is_number, cells)) or any(map(_MISSING.fullmatch, cells)) for cells in own]
    wordy = [any(map(_is_text, cells)) for cells in own]
    start = next((i for i in range(len(rows)) if numeric[i] and not wordy[i]), None)
    if start is None:
        return numeric.index(True) if True in numeric else 0
    # Short lines above a header, such as "Run, 5", belong to the title.
    heading = next((i for i in range(start, len(rows) - 1) if not numeric[i]), start)
    if heading > start and all(len(cells) < len(own[heading]) for cells in own[:heading]):
        return heading + 1
    first, width = rows[start][1], len(own[start])
    if start and numeric[start - 1] and len(own[start - 1]) == width and not header:
        if width > 2 and _numbers_columns(own[start - 1][1:], rows[start:]):
            return start
        raise ValueError(
            f"line {rows[start - 1][0]}: {next(filter(_is_text, own[start - 1]))[:40]!r} is not a "
            "number; give --header if this line names the columns"
        )
    if header is None and not first[0] and _numbers_columns(first[1:], rows[start + 1 :]):
        header = True
    named = start and len(own[start - 1]) >= width
    return start + bool(header and not named)


def _is_footer(cells: list[str]) -> bool:
    if any(map(_is_number, cells)):
        return bool(_TOTAL.fullmatch(cells[0]))
    return not any(map(_MISSING.fullmatch, cells)) and not re.match(r"[-+.]?\d", cells[0])


def _column(name: str, names: list[str] | None, width: int) -> int:
    keys = [key.casefold() for key in names or []][:width]
    if keys.count(name.casefold()) == 1:
        return keys.index(name.casefold())
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    known = ", ".join(names[:20]) if names else f"1 to {width}"
    raise ValueError(f"no single column is named {name!r}; the columns are {known}")


def _decimal_mark(rows: list[Row]) -> str:
    """Decided by the first number that can be read in only one way."""
    with_comma = next(((line, c) for line, cells in rows for c in cells if "," in c), None)
    if with_comma is None:
        return "."
    for cell in (cell for _, cells in rows for cell in cells):
        marks = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]
        if len(marks) == 1:
            return marks[0]
    line, cell = with_comma
    if _is_number(cell):
        raise ValueError(
            f"line {line}: the comma in {cell!r} may mark decimals or thousands; "
            "give --decimal , or --decimal ."
        )
    return "."


def _parse(rows: list[Row], width: int, decimal: str | None) -> NDArray[np.float64]:
    values = np.full((len(rows), width), np.nan)
    if decimal is None:
        with suppress(ValueError):
            for out, (_, cells) in zip(values, rows, strict=True):
                out[: len(cells)] = cells
            if np.count_nonzero(values == values) == sum(len(cells) for _, cells in rows):
                return values
    mark = decimal or _decimal_mark(rows)
    for out, (line, cells) in zip(values, rows, strict=True):
        for cell in cells:
            if cell not in _BLANKS and not _NUMBERS[mark].fullmatch(cell):
                other = f" with the decimal mark {mark!r}" if _is_number(cell) else ""
                raise ValueError(f"line {line}: {cell[:40]!r} is not a number{other}")
        plain = ("nan" if cell in _BLANKS else cell.translate(_TO_PLAIN[mark]) for cell in cells)
        out[: len(cells)] = list(map(float, plain))
    return values
