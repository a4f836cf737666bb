"""How a text file of vectors is laid out, judged from its opening lines.

word2vec's and GloVe's own files are the plain case. The others come from spreadsheets and data
frames, with another separator, quotes, decimal commas, a title, column names or row numbers.
Separators and numbers follow the rules of every table. Rows are split here, since a word may be
a space, a tab or a quotation mark, and nothing in word2vec's format is quoted.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from isorips._io import (
    SPACES,
    FilePath,
    NumberRule,
    counts_up,
    find_separator,
    is_number,
    split_line,
    warn_left_out,
)

FILLER = ' ,;|\t\r"'
_COUNTS = re.compile(r' *"?(\d{1,18})"?[\s,;|]+"?(\d{1,18})[\s,;|"]*', re.ASCII)
_FIELD = re.compile(r"[^ \t]+")
_QUOTED = re.compile(r'"([^"]|"")*"')
_WORD_COLUMNS = {"", "word", "words", "token", "tokens", "term", "key", "label", "name", "index"}
_OVERFLOW = 2.0**128 - 2.0**103  # from here up, a double rounds to an infinite float
_SURELY_COUNTING = 8  # so many values that count up by one are column numbers, whatever the word

Line = tuple[int, str]


@dataclass(frozen=True)
class Dialect:
    separator: str = SPACES
    mark: str = "."
    numbered: bool = False
    """A row opens with its number."""
    quoted: bool = False
    """Quotation marks around a word are never part of it."""
    raw: bool = False
    """They are, but for a phrase's. With neither, `without_quotes` judges from all the words."""
    word_last: bool = False

    def split(self, line: str, width: int = 0) -> tuple[str | None, list[str]]:
        """A line's word, or None if it has no single one, and the cells of its values."""
        if self.numbered:
            if not (opening := re.match(rf'"?\d*"?[{self.separator}\t]', line)):
                return None, []
            line = line[opening.end() :]
        if self.separator != SPACES:
            line = line.rstrip(self.separator + " ")
            try:
                cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
                word = cells.pop(-1 if self.word_last else 0)
            except (csv.Error, IndexError):
                return None, []
            if not (self.word_last or line.lstrip(" ").startswith('"')):
                word = word.strip(" ") or line.partition(self.separator)[0]
            return word, list(map(str.strip, cells))
        fields = [field for field in _FIELD.finditer(line) if field.start()]
        bare = (_unquoted(field[0].strip("\u00a0")) for field in reversed(fields))
        values = list(takewhile(_is_value, bare))[::-1]
        # A word such as "route 66" is sure only when a tab ends it.
        tab = line.find("\t")
        after_tab = sum(field.start() > tab for field in fields)
        if 0 < after_tab < len(values) and width in (0, after_tab):
            values = values[-after_tab:]
        if not values:
            return None, []
        end = fields[-len(values)].start() - 1
        word = line[:end].strip(" \t") or line[:end]
        swallowed = sum(map(_is_value, word.split()[1:])) >= max(len(values) // 2, 2)
        two_cells = len(word) > 1 and "\t" in word and not _QUOTED.fullmatch(word)
        if two_cells or (swallowed and tab != end):
            return None, values
        return _unquoted(word) if self.quoted or (self.raw and " " in word) else word, values

    def row(self, line: str, width: int, where: str) -> tuple[str, NDArray[np.float64]]:
        """The word and values of a row that the fast path declined, or an error."""
        word, cells = self.split(line, width)
        if word is None or len(cells) != width:
            found = len(cells) if len(cells) != width else "more than a word before them"
            hint = "; a word cannot hold a line break" if self.opens_cell(line) else ""
            raise ValueError(f"{where}: expected a word and {width} numbers, found {found}{hint}")
        values = NumberRule(self.mark).read(cells, lambda _: f"{where}:")
        if not (sound := np.abs(values) < _OVERFLOW).all():
            raise ValueError(f"{where}: {cells[sound.argmin()][:40]!r} is no finite 32-bit number")
        return word, values

    def opens_cell(self, line: str) -> bool:
        """Whether a quoted cell goes on in the next line."""
        return not self.raw and line.startswith('"') and line.count('"') % 2 == 1


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    width: int
    first: int
    """The number of the first line that may hold a vector."""
    declared: tuple[int, int] | None = None
    """The line of the header that counts the rows, and its count."""
    names: int | None = None
    """The line that names the columns."""
    order: list[int] | None = None
    """The column of each dimension, if their names are out of order."""


def find_layout(lines: list[Line], path: FilePath) -> Layout:
    """From the first lines that are not empty, each with its number."""
    if plain := _plain(lines):
        return plain
    others = [line for line in lines if not _COUNTS.fullmatch(line[1])]
    dialect = _dialect([text for _, text in others])
    width, rows = _rows(dialect, others)
    above = [line for line in lines if not rows or line[0] < rows[0][0]]
    declared, body = None, rows[:1]
    for number, text in above:
        if header := _COUNTS.fullmatch(text):
            declared, body = (number, int(header[1])), [line for line in lines if line[0] > number]
            width, rows = _rows(dialect, body, int(header[2]))
            above = [line for line in above if line[0] < number]
            break
    if not width:
        raise ValueError(
            f"{path}, line {lines[0][0]}: expected 'rows columns', or a word and its numbers"
        )
    first = declared[0] + 1 if declared else body[0][0]
    splits = [dialect.split(text, width) for _, text in rows]
    if dialect.separator == SPACES:
        tabular = '"' in lines[0][1] or any("\t" in t[1:] or t[-1] == '"' for _, t in rows)
        raw = bool(declared) and not tabular
        enclosed = sum(word != _unquoted(word) for word, _ in splits if word)
        dialect = replace(dialect, raw=raw, quoted=2 * enclosed > len(rows) and not raw)
    fractions = any(_is_fraction(cell) for _, cells in splits for cell in cells)
    names = None
    if body and _names_columns(dialect, body[0][1], width, fractions):
        names, first = body[0], body[0][0] + 1
    for number, text in above:
        if _is_broken_row(dialect, text, fractions):
            dialect.row(text, width, f"{path}, line {number}")
    if above and not (names or declared) and 0 <= len(_cells(dialect, above[-1][1])) - width <= 2:
        names = above.pop()
    warn_left_out(path, [f"line {number} ({text[:40]!r})" for number, text in above])
    kept = [(n, *split) for (n, _), split in zip(rows, splits, strict=True) if n >= first]
    dialect = replace(dialect, mark=_decimal_mark(dialect, kept, path))
    ends = [re.split("[,;|]", _unquoted(word or ""))[-1] for _, word, _ in kept]
    if ends[1:] and not declared and all(map(_is_value, ends)) and any(map(_is_fraction, ends)):
        raise ValueError(f"{path}, line {kept[0][0]}: expected a word before the numbers")
    if not names:
        return Layout(dialect, width, first, declared)
    dialect = replace(dialect, raw=False)  # a data frame wrote it, and doubles quotation marks
    order = _column_order(dialect, names[1], width, f"{path}, line {names[0]}")
    return Layout(dialect, width, first, declared, names[0], order)


def _plain(lines: list[Line]) -> Layout | None:
    """The layout of a file that opens just as word2vec or GloVe writes it, and leaves no doubt."""
    header = re.fullmatch(r"(\d{1,18}) ([1-9]\d{0,17}) ?", lines[0][1], re.ASCII)
    rows = [text.rstrip(" ") for _, text in lines[bool(header) :]] or [""]
    word, _, numbers = rows[0].partition(" ")
    width = int(header[2]) if header else numbers.count(".")
    even = all(row.count(" ") == width and "\t" not in row for row in rows[: 1 if header else None])
    if not (even and re.fullmatch(r"-?\d[-+.\de ]*", numbers) and (header or word.isalpha())):
        return None
    declared = (lines[0][0], int(header[1])) if header else None
    return Layout(Dialect(raw=bool(header)), width, lines[0][0] + bool(header), declared)


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower().lstrip("+-") == "nan"


def _is_fraction(cell: str) -> bool:
    return ("." in cell or "," in cell) and is_number(cell)


def _unquoted(cell: str) -> str:
    """Within a quoted cell a mark is doubled, or by R's `write.table` put behind a backslash."""
    if len(cell) < 2 or not cell[0] == cell[-1] == '"':
        return cell
    inner = cell[1:-1]
    return inner.replace('""' if '"' not in inner or _QUOTED.fullmatch(cell) else '\\"', '"')


def without_quotes(words: list[str]) -> list[str]:
    """Undoes the quoting of just those words that need it, which leaves no bare quotation mark."""
    marked = (word for word in words if '"' in word)
    if '"' not in "".join(words) or not all(map(_QUOTED.fullmatch, marked)):
        return words
    return [_unquoted(w) if '"' in w and set(w[1:-1]) & set('",; \t') else w for w in words]


def _cells(dialect: Dialect, line: str) -> list[str]:
    return split_line(line.rstrip(dialect.separator + " \t"), dialect.separator)


def _dialect(lines: list[str]) -> Dialect:
    """The separator that leaves one word among numbers, and the column that most words are in."""

    def words(cells: list[str]) -> list[int]:
        return [i for i, cell in enumerate(cells) if cell and not _is_value(cell)]

    def fits(cells: list[str]) -> bool:
        return len(cells) > 1 and len(words(cells)) < min(sum(map(bool, cells)), 2)

    separator = find_separator(lines, fits, ("\t", *";,|", SPACES))
    rows = [cells for line in lines if fits(cells := _cells(Dialect(separator), line))]
    places = Counter(-1 if i == len(cells) - 1 else i for cells in rows for i in words(cells))
    place = max((0, 1) if separator == SPACES else (0, 1, -1), key=places.__getitem__)
    numbered = place == 1
    if place == -1 and all(re.fullmatch(r"\d*", cells[0]) for cells in rows):
        fractions = any(_is_fraction(cell) for cells in rows for cell in cells[:-1])
        numbered = fractions or lines[0].startswith(separator)
    separator = SPACES if separator == "\t" and place != -1 else separator
    return Dialect(separator, ".", numbered, separator != SPACES, word_last=place == -1)


def _rows(dialect: Dialect, lines: list[Line], width: int = 0) -> tuple[int, list[Line]]:
    """The width that accounts for the most numbers, unless it is known, and the lines of it."""
    splits = [dialect.split(text, width) for _, text in lines]
    widths = [
        len(cells) * (word is not None and all(map(_is_value, cells))) for word, cells in splits
    ]
    width = width or max(widths, key=lambda w: w * widths.count(w), default=0)
    return width, [line for line, w in zip(lines, widths, strict=True) if w == width > 0]


def _names_columns(dialect: Dialect, line: str, width: int, fractions: bool) -> bool:
    """Whether the line where vectors should start names the columns, or numbers them."""
    word, cells = dialect.split(line, width)
    if len(cells) != width or not all(map(_is_value, cells)):
        names = _cells(dialect, line)[-width:]
        return len(set(names)) == width > 1 and all(re.match(r"[^\W\d]", name) for name in names)
    word = _unquoted(word or "")
    usual = word.lower() in _WORD_COLUMNS and (fractions or not (dialect.raw or word))
    return counts_up(cells) and (usual or width >= _SURELY_COUNTING)


def _column_order(dialect: Dialect, line: str, width: int, where: str) -> list[int] | None:
    """The columns of d1, d2 and so on, if they are out of order. A "count" among them is wrong."""
    names = _cells(dialect, line)[: -1 if dialect.word_last else None][-width:]
    found = [re.fullmatch(r"(\D*)(\d{1,9})\W*", name) for name in names]
    numbers = [int(match[2]) for match in found if match]
    if len(numbers) < len(names) < 2 * len(numbers):
        odd = names[found.index(None)]
        raise ValueError(f"{where}: the column {odd!r} seems to be no dimension; remove it")
    alike = len({match[1] for match in found if match}) == 1
    if alike and len(set(numbers)) == width and numbers != sorted(numbers):
        return sorted(range(width), key=numbers.__getitem__)
    return None


def _is_broken_row(dialect: Dialect, line: str, fractions: bool) -> bool:
    """Whether a line above the first vector is no title, but what is left of a row."""
    cells = _cells(dialect, line)[1:]
    if dialect.opens_cell(line) or (len(cells) > 1 and len(set(cells)) == 1):
        return True
    numbers = [cell for cell in cells if _is_value(cell) or re.search(r"\d[.,]\d", cell)]
    if not numbers or 2 * len(numbers) < len(cells):
        return False
    return len(numbers) > 1 or _is_fraction(numbers[0]) or not fractions


def _decimal_mark(
    dialect: Dialect, rows: list[tuple[int, str | None, list[str]]], path: FilePath
) -> str:
    lines = [number for number, _, cells in rows for _ in cells]
    cells = [cell for _, _, cells in rows for cell in cells]
    rule = NumberRule(advice="save the numbers with a decimal point and no grouping")
    if any("," in cell for cell in cells):
        rule.read(cells, lambda i: f"{path}, line {lines[i]}:")
    elif dialect.separator == "," and "-0" in cells and "." not in "".join(cells):
        raise ValueError(
            f"{path}, line {lines[0]}: commas seem both to separate numbers and to mark decimals"
        )
    return rule.mark or "."
