"""The one rule for numbers in cells of text.

A number is a decimal with an optional sign and exponent, or infinity. Its decimal mark is a point
or a comma, and is the same throughout a table or a column of scores. The mark is a point unless a
cell has a comma; then the first cell that can be read in only one way decides. If there is none,
as when the only comma is in `1,234`, the reader refuses to guess.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLANKS = frozenset(["", "-", "\N{EN DASH}", "\N{EM DASH}"])
_MISSING = re.compile(r"n/?a|[-+]?nan|<na>|null|none|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_GROUP_MARKS = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_GROUPS = {".": "," + _GROUP_MARKS, ",": "." + _GROUP_MARKS}  # of thousands, by decimal mark
_SIGN = "[-+\N{MINUS SIGN}]?"
_NUMBERS = {
    mark: re.compile(
        rf"{_SIGN}(((\d+|(?P<grouped>[1-9]\d?\d?([{groups}]\d\d\d)+))([{mark}]\d+|\.(?!\d))?"
        rf"|[{mark}]\d+)(e{_SIGN}\d+)?|inf(inity)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, groups in _GROUPS.items()
}
_TO_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(groups), mark: ".", "\N{MINUS SIGN}": "-"})
    for mark, groups in _GROUPS.items()
}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_NUMBERS["."].fullmatch(cell) or _NUMBERS[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, or marks a missing value as R, pandas and spreadsheets do."""
    return cell in BLANKS or bool(_MISSING.fullmatch(cell))


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def counts_up(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    """Whether cells number their rows or columns, as pandas does from 0, and R from 1."""
    return any(list(cells) == list(map(str, range(i, i + len(cells)))) for i in starts)


@dataclass
class NumberRule:
    """Reads batch after batch of cells, and holds them all to one decimal mark."""

    mark: str | None = None
    """None until a cell has shown it."""
    thousands: bool = False
    """Whether digits may be grouped. Scores never are, so that `1,234` among 0.5 is an error."""
    missing: bool = True
    """Whether `NA` and its kind give NaN, as a blank cell always does, or are errors."""
    checked: bool = False
    """Whether these cells are from a column that was once read whole, without doubt or error."""
    advice: str = "write 1.234 or 1234"
    error: type[ValueError] = ValueError

    def read(self, cells: Sequence[str], where: Callable[[int], str]) -> NDArray[np.float64]:
        """The cells' values. An error about cell i opens with `where(i)`, and then the cell."""
        joined = "".join(cells)
        if joined.isascii() and "_" not in joined and not (self.mark == "," and "." in joined):
            with suppress(ValueError):
                values = np.fromiter(map(float, cells), np.float64, len(cells))
                if not np.isnan(values).any():
                    self.mark = self.mark or ("." if "." in joined else None)
                    return values
        cells = [cell.strip() for cell in cells]
        if not self.mark:
            self.mark = self._find_mark(cells, where) if "," in joined else None
            self.mark = self.mark or ("." if "." in joined else None)
        pattern, plain = _NUMBERS[self.mark or "."], _TO_PLAIN[self.mark or "."]
        values = np.full(len(cells), np.nan)
        for i, cell in enumerate(cells):
            if (match := pattern.fullmatch(cell)) and (self.thousands or not match["grouped"]):
                values[i] = float(cell.translate(plain))
            elif not (is_missing(cell) if self.missing else cell in BLANKS):
                other = f" with the decimal mark {self.mark or '.'!r}" if is_number(cell) else ""
                raise self.error(f"{where(i)} {cell[:40]!r} is not a number{other}")
        return values

    def _find_mark(self, cells: Sequence[str], where: Callable[[int], str]) -> str | None:
        for cell in cells:
            marks = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
        doubtful = next((i for i, c in enumerate(cells) if "," in c and is_number(c)), None)
        if doubtful is None or self.checked:
            return None if doubtful is None else ","
        raise self.error(
            f"{where(doubtful)} {cells[doubtful]!r} has a comma that may mark decimals or "
            f"thousands; {self.advice}"
        )
