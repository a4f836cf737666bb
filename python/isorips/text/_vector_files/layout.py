"""How a text file of vectors is laid out, judged from its opening lines.

word2vec's and GloVe's own files are the plain case. The others come from spreadsheets and data
frames, with another separator, quotes, decimal commas, a title, column names or row numbers.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

from isorips._io import FilePath

_SEPARATORS = " ,;|"  # a space stands for any run of spaces and tabs
_ARRANGEMENTS = [(s, False) for s in _SEPARATORS] + [(s, True) for s in "\t,;|"]
FILLER = _SEPARATORS + '\t\r"'
COUNTS = re.compile(r'(?!\t0\t1)\s*"?(\d{1,18})"?[\s,;|]+"?(\d{1,18})[\s,;|"]*', re.ASCII)
_FIELD = re.compile(r"[^ \t]+")
_NUMBER = re.compile(
    r"[-+\u2212]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+\u2212]?\d+)?|nan|inf(inity)?)", re.ASCII | re.I
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_WORD_COLUMNS = {"", "word", "words", "token", "tokens", "term", "key", "label", "name", "index"}
_BESIDE = 0, 1, 2  # names that a header has beside the dimensions'
_OVERFLOW = 2.0**128 - 2.0**103  # from here up, a double rounds to an infinite float
_SURELY_COUNTING = 8  # so many values that count up by one are column numbers, whatever the word

Line = tuple[int, str]


@dataclass(frozen=True)
class Dialect:
    separator: str = " "
    mark: str = "."
    numbered: bool = False
    """A row opens with its number."""
    quoted: bool = False
    """Quotation marks around a word are never part of it."""
    raw: bool = True
    """They are, but for a phrase's. With neither, as in TSV, they go where they had to be added."""
    word_last: bool = False

    def cells(self, line: str) -> list[str]:
        if self.separator == " ":
            return _FIELD.findall(line)
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])
        except csv.Error:
            return []
        while cells and not cells[-1].strip():
            cells.pop()
        return cells

    def split(self, line: str, width: int = 0) -> tuple[str | None, list[str]]:
        """A line's word, or None if it has no single one, and the numbers that end it."""
        if self.numbered:
            opening = re.match(rf'"?\d*"?[{self.separator}\t]', line)
            if not opening:
                return None, []
            line = line[opening.end() :]
        if self.separator != " ":
            cells = self.cells(line) or [""]
            word = cells.pop(-1 if self.word_last else 0)
            numbers = _numbers_ending(cells)
            if not (self.word_last or line.lstrip(" ").startswith('"')):
                word = word.strip(" ") or line.partition(self.separator)[0]
            return word if len(numbers) == len(cells) else None, numbers
        fields = [field for field in _FIELD.finditer(line) if field.start()]
        numbers = _numbers_ending([field[0] for field in fields], '"' if not self.raw else "")
        # A word such as "route 66" is sure only when a tab ends it.
        tab = line.find("\t")
        after_tab = sum(field.start() > tab for field in fields)
        if 0 < after_tab < len(numbers) and width in (0, after_tab):
            numbers = numbers[-after_tab:]
        if not numbers:
            return None, []
        end = fields[-len(numbers)].start() - 1
        word = line[:end].strip(" \t") or line[:end]
        swallowed = sum(map(_is_number, word.split()[1:])) >= max(len(numbers) // 2, 2)
        if (swallowed and tab != end) or (len(word) > 1 and "\t" in word):
            return None, numbers
        inner = word[1:-1]
        enclosed = len(word) > 1 and word[0] == word[-1] == '"' and (not self.raw or " " in word)
        if enclosed and '"' not in inner.replace('""', ""):
            word = inner.replace('""', '"') if self.quoted or set(inner) & set('",; ') else word
        return word, numbers

    def opens_cell(self, line: str) -> bool:
        """Whether a quoted cell goes on in the next line."""
        return not self.raw and line.startswith('"') and line.count('"') % 2 == 1

    def row(self, line: str, width: int, where: str) -> tuple[str, list[float]]:
        """The word and values of a row that the fast path declined, or an error."""
        word, numbers = self.split(line, width)
        if word is None or len(numbers) != width:
            found = len(numbers) if len(numbers) != width else "more than a word before them"
            hint = "; a word cannot hold a line break" if self.opens_cell(line) else ""
            raise ValueError(f"{where}: expected a word and {width} numbers, found {found}{hint}")
        for number in numbers:
            if ("," if self.mark == "." else ".") in number:
                raise ValueError(
                    f"{where}: expected numbers with the decimal mark {self.mark!r}, not {number!r}"
                )
        values = [float(number.replace(",", ".").replace("\u2212", "-")) for number in numbers]
        if not all(abs(value) < _OVERFLOW for value in values):
            raise ValueError(f"{where}: a value is not a finite 32-bit number")
        return word, values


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
    if plain := _plain_word2vec(lines) or _plain_glove(lines):
        return plain
    dialect, width, rows = _best_dialect([line for line in lines if not COUNTS.fullmatch(line[1])])
    above = [line for line in lines if not rows or line[0] < rows[0][0]]
    declared, body = None, rows[:1]
    for number, text in above:
        if header := COUNTS.fullmatch(text):
            declared, width = (number, int(header[1])), int(header[2])
            body = [line for line in lines if line[0] > number]
            dialect, _, rows = _best_dialect(body, width)
            above = [line for line in above if line[0] < number]
            break
    if not width:
        raise ValueError(
            f"{path}, line {lines[0][0]}: expected 'rows columns', or a word and its numbers"
        )
    first = declared[0] + 1 if declared else body[0][0]
    dialect = _with_quoting(dialect, rows, width, counted='"' not in lines[0][1] and bool(declared))
    names = None
    if body and _names_columns(dialect, body[0][1], width, rows[1:]):
        names, first = body[0], body[0][0] + 1
    elif above and not declared and len(dialect.cells(above[-1][1])) - width in _BESIDE:
        names = above[-1]
    rows = [row for row in rows if row[0] >= first]
    numbers = [number for _, text in rows for number in dialect.split(text, width)[1]]
    fractions = any(map(_is_fraction, numbers))
    for number, text in above:
        if _is_broken_row(dialect, text, fractions):
            dialect.row(text, width, f"{path}, line {number}")
    if rows:
        where = f"{path}, line {rows[0][0]}"
        if len(rows) > 1 and not declared and _lacks_words(dialect, rows, width):
            raise ValueError(f"{where}: expected a word before the numbers")
        dialect = replace(dialect, mark=_decimal_mark(dialect, numbers, rows[0][1], where))
    if not names:
        return Layout(dialect, width, first, declared)
    order = _column_order(dialect, names[1], width, f"{path}, line {names[0]}")
    return Layout(dialect, width, first, declared, names[0], order)


def _plain_word2vec(lines: list[Line]) -> Layout | None:
    """The layout of a file that opens just as word2vec writes it, and so leaves no doubt."""
    header = COUNTS.fullmatch(lines[0][1])
    if not header or lines[0][1].strip() != " ".join(header.groups()) or len(lines) < 2:
        return None
    fields, width = lines[1][1].rstrip(" ").split(" "), int(header[2])
    if "\t" in lines[1][1] or "," in "".join(fields[1:]) or len(fields) != width + 1:
        return None
    declared = lines[0][0], int(header[1])
    plain = width > 0 and _is_number(fields[-1])
    return Layout(Dialect(), width, declared[0] + 1, declared) if plain else None


def _plain_glove(lines: list[Line]) -> Layout | None:
    """The same for GloVe, where the first line is a bare word and fractions."""
    word, *numbers = lines[0][1].rstrip(" ").split(" ")
    even = all(text.rstrip(" ").count(" ") == len(numbers) for _, text in lines)
    plain = word.isalpha() and even and all("." in cell and _is_number(cell) for cell in numbers)
    return Layout(Dialect(), len(numbers), lines[0][0]) if plain and numbers else None


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_fraction(cell: str) -> bool:
    return ("." in cell or "," in cell) and _is_number(cell)


def _numbers_ending(cells: list[str], quote: str = "") -> list[str]:
    bare = (cell.strip(f" \t\u00a0{quote}") for cell in reversed(cells))
    return list(takewhile(_is_number, bare))[::-1]


def _best_dialect(lines: list[Line], width: int = 0) -> tuple[Dialect, int, list[Line]]:
    """The dialect and width that account for the most numbers, and the lines that fit them."""
    best: tuple[Dialect, int, list[Line]] = Dialect(), width, []
    for separator, word_last in _ARRANGEMENTS:
        if not any(separator in text.replace("\t", " \t") for _, text in lines):
            continue
        for numbered in True, False:
            dialect = Dialect(separator, ".", numbered, separator != " ", False, word_last)
            splits = [dialect.split(text, width) for _, text in lines]
            widths = [0 if word is None else len(numbers) for word, numbers in splits]
            counts = Counter(widths)
            common = width or max(counts, key=lambda w: w * counts[w], default=0)
            rows = [line for line, w in zip(lines, widths, strict=True) if w == common > 0]
            if common * len(rows) > best[1] * len(best[2]) and len(rows) > numbered:
                best = dialect, common, rows
                if numbered and word_last and _has_row_numbers(dialect, lines, rows):
                    break
    return best


def _has_row_numbers(dialect: Dialect, lines: list[Line], rows: list[Line]) -> bool:
    """Whether whole numbers in the first column, with the word in the last, are no dimension."""
    fractions = any(_is_fraction(number) for _, text in rows for number in dialect.split(text)[1])
    unnamed = lines[0][1].startswith(dialect.separator)
    return unnamed or (fractions and rows[-1] == lines[-1] and 2 * len(rows) > len(lines))


def _with_quoting(dialect: Dialect, rows: list[Line], width: int, counted: bool) -> Dialect:
    """Between spaces, quotation marks belong to the words, unless every word has them."""
    if dialect.separator != " ":
        return dialect
    words = [replace(dialect, raw=True).split(text, width)[0] or '""' for _, text in rows]
    words = [word for word in words if " " not in word]  # a phrase has lost its marks already
    tabs = any("\t" in text for _, text in rows)
    quoted = bool(words) and all(len(word) > 1 and word[0] == word[-1] == '"' for word in words)
    quoted = quoted and (tabs or not counted)
    return replace(dialect, quoted=quoted, raw=not (quoted or tabs))


def _names_columns(dialect: Dialect, line: str, width: int, rows: list[Line]) -> bool:
    """Whether the line where vectors should start names the columns, or numbers them."""
    word, numbers = dialect.split(line, width)
    if len(numbers) != width:
        names = dialect.cells(line)[-width:]
        return len(set(names)) == width > 1 and all(re.match(r'"?[^\W\d]', name) for name in names)
    counting = [list(map(str, range(start, start + width))) for start in (0, 1)]
    fractions = any(_is_fraction(n) for _, text in rows for n in dialect.split(text, width)[1])
    named = (word or "").strip().lower() in _WORD_COLUMNS
    usual = named and (fractions or not (dialect.raw or (word or "").strip()))
    return numbers in counting and (usual or width >= _SURELY_COUNTING)


def _column_order(dialect: Dialect, line: str, width: int, where: str) -> list[int] | None:
    """The columns of d1, d2 and so on, if they are out of order. A "count" among them is wrong."""
    names = dialect.cells(line)[: -1 if dialect.word_last else None][-width:]
    found = [re.fullmatch(r"(\D*)(\d{1,9})\W*", name) for name in names]
    numbers = [int(match[2]) for match in found if match]
    if len(numbers) < len(names) < 2 * len(numbers):
        odd = names[found.index(None)]
        raise ValueError(f"{where}: the column {odd!r} seems to be no dimension; remove it")
    alike = len({match[1].strip('" ') for match in found if match}) == 1
    if alike and len(set(numbers)) == width and numbers != sorted(numbers):
        return sorted(range(width), key=numbers.__getitem__)
    return None


def _is_broken_row(dialect: Dialect, line: str, fractions: bool) -> bool:
    """Whether a line above the first vector is no title, but what is left of a row."""
    cells = dialect.cells(line)[1:]
    if dialect.opens_cell(line) or (len(cells) > 1 and len(set(cells)) == 1):
        return True
    numbers = [cell for cell in cells if _is_number(cell) or re.search(r"\d[.,]\d", cell)]
    if not numbers or 2 * len(numbers) < len(cells):
        return False
    return len(numbers) > 1 or _is_fraction(numbers[0]) or not fractions


def _lacks_words(dialect: Dialect, rows: list[Line], width: int) -> bool:
    words = [dialect.split(text, width)[0] or "" for _, text in rows]
    return all(map(_is_number, words)) and any(map(_is_fraction, words))


def _decimal_mark(dialect: Dialect, numbers: list[str], line: str, where: str) -> str:
    commas = [number for number in numbers if "," in number]
    if any("." in number for number in numbers):
        return "."
    if not commas and dialect.separator == "," and "-0" in numbers:
        raise ValueError(f"{where}: commas seem both to part numbers and to mark their decimals")
    between_spaces = dialect.separator == " " and "\t" not in line
    if not commas or (between_spaces and 2 * len(commas) <= len(numbers)):
        return "."
    if all(map(_THOUSANDS.fullmatch, commas)):
        raise ValueError(
            f"{where}: the comma in {commas[0]!r} may mark decimals or thousands; "
            "save the numbers with a decimal point and no grouping"
        )
    return ","
