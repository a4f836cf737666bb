"""Bilingual dictionaries: MUSE's two words a line, or a table with a tab or another separator."""

from __future__ import annotations

import csv
import locale
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import dropwhile

from isorips._inputs import as_rows
from isorips._io import FilePath, read_lines
from isorips._running import without_collection
from isorips.text._vocabulary import CODES

Pair = tuple[str, str]
Dictionary = FilePath | Iterable[Sequence[str]] | Mapping[str, str | Iterable[str]]
_Row = tuple[int, list[str]]

_SEPARATORS = "\t;,| "
_SAMPLE = 200  # lines that decide the separator
_TITLE_LINES = 10
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?%?|", re.I)
_REGION = re.compile(r"(?<=^[a-z]{2})[-_][A-Z]{2}$")
_SOURCE = {"source", "src", "word", "term", "headword", "original", "from", "l1"}
_TARGET = {"target", "tgt", "trg", "translation", "to", "l2"}


@without_collection()
def read_dictionary(
    dictionary: Dictionary, *, languages: Sequence[str] | None = None, encoding: str = "utf-8"
) -> list[Pair]:
    """The (source, target) pairs of a file, of a mapping, or of any iterable of pairs.

    A file has two words a line, or else columns parted by tabs, commas, semicolons or bars,
    which may hold phrases. A header is known by naming languages, or "source" and "target".
    `languages` picks and orders the columns of a header that names them. An entry with an
    empty side is left out.
    """
    if isinstance(dictionary, str | os.PathLike):
        pairs, where = _read_file(dictionary, languages, encoding), f"{dictionary}: "
    else:
        pairs, where = _checked(dictionary), ""
    pairs = [(a, b) for a, b in ((a.strip(), b.strip()) for a, b in pairs) if a and b]
    if not pairs:
        raise ValueError(f"{where}the dictionary has no pair of words")
    return pairs


def _checked(given: Iterable[Sequence[str]] | Mapping[str, str | Iterable[str]]) -> list[Pair]:
    if isinstance(given, Mapping):
        given = [(a, b) for a, bs in given.items() for b in ([bs] if isinstance(bs, str) else bs)]
    pairs = []
    for i, pair in enumerate(as_rows(given)):
        a, b = (None, None) if isinstance(pair, str) or len(pair) != 2 else pair
        if not (isinstance(a, str) and isinstance(b, str)):
            raise TypeError(f"entry {i} of the dictionary must be two strings, not {pair!r}")
        pairs.append((a, b))
    return pairs


def _read_file(path: FilePath, languages: Sequence[str] | None, encoding: str) -> list[Pair]:
    lines = [(n, line) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()]
    if not lines:
        return []
    # Phrases hold spaces, so spaces part the words only where nothing else does.
    sample = [line for _, line in lines[-_SAMPLE:]]
    shares = {s: sum(s in line for line in sample) / len(sample) for s in _SEPARATORS[:-1]}
    separator = max(shares, key=lambda s: min(shares[s], 0.9))
    if shares[separator] < 0.5:
        separator = " "
    rows = [(n, split_cells(line, separator)) for n, line in lines]
    rows = [(n, cells) for n, cells in rows if any(cells)]
    header = next((i for i, row in enumerate(rows[:_TITLE_LINES]) if _opens(rows, i)), None)
    if header is not None and (separator != " " or not _could_be_words(rows[header][1])):
        names, width = rows[header][1], len(rows[header][1])
        first, second = _named_columns(path, rows[header], languages)
        rows = [row for row in rows[header + 1 :] if row[1] != names]
    else:
        rows = list(dropwhile(lambda row: _is_title(row[1], separator), rows))
        first, second, width = _word_columns(path, rows)
    pairs = []
    for number, cells in rows:
        if len(cells) <= max(first, second) or any(cells[width:]):
            raise ValueError(
                f"{path}, line {number}: expected {width} cells, found {len(cells)}; "
                + (
                    "part the two sides with a tab if they hold spaces"
                    if separator == " "
                    else f"part them with {separator!r}, and quote a cell that holds one"
                )
            )
        pairs.append((cells[first], cells[second]))
    return pairs


def split_cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.split("[ \t]+", line.strip(" \t"))
    cells = line.split(separator)
    if '"' in line:
        try:
            reader = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
            cells = next(reader)
        except csv.Error:
            pass  # a bare quotation mark is part of its word
    return [cell.strip() for cell in cells]


@cache
def _languages() -> dict[str, str]:
    """The code of each language, by its code and its names."""
    codes = {value.partition("_")[0] for value in locale.locale_alias.values()}
    return CODES | {code: code for code in codes if code.isalpha() and code.islower()}


def _role(name: str) -> str | None:
    """What a header's cell stands for: a language's code, "source" or "target"."""
    words = re.findall(r"[^\W_]+", _REGION.sub("", name).casefold())
    words = [word for word in words if word not in ("word", "term", "language")] or words
    if len(words) != 1:
        return None
    if words[0] in _SOURCE | _TARGET:
        return "source" if words[0] in _SOURCE else "target"
    return _languages().get(words[0])


def _opens(rows: list[_Row], index: int) -> bool:
    """Whether a row is a header, with nothing but a title above it."""
    roles = {_role(cell) for cell in rows[index][1]} - {None}
    width = sum(map(bool, rows[index][1]))
    return len(roles) > 1 and all(sum(map(bool, c)) not in (2, width) for _, c in rows[:index])


def _could_be_words(cells: list[str]) -> bool:
    """MUSE's layout has no header, and "it es" or "la to" is an ordinary entry."""
    return all(len(cell) <= 3 for cell in cells)


def _is_title(cells: list[str], separator: str) -> bool:
    """Also the column numbers that pandas writes for a header."""
    comment = separator == " " and len(cells) > 2 and cells[0] == "#"
    return comment or sum(map(bool, cells)) < 2 or cells in (["0", "1"], ["", "0", "1"])


def _named_columns(
    path: FilePath, header: _Row, languages: Sequence[str] | None
) -> tuple[int, int]:
    roles = [_role(cell) for cell in header[1]]
    for wanted in ([_role(name) or name for name in languages or ()], ["source", "target"]):
        if len(set(wanted)) == 2 and all(roles.count(role) == 1 for role in wanted):
            return roles.index(wanted[0]), roles.index(wanted[1])
    named = [i for i, role in enumerate(roles) if role]
    if len(named) > 2:  # "id" is also Indonesian, and "no" Norwegian
        named = [i for i in named if roles[i] not in ("id", "no", "nr")]
    if len(named) != 2:
        raise ValueError(
            f"{path}, line {header[0]}: cannot tell which two of the columns "
            f"{', '.join(header[1])} to read; name them source and target"
        )
    return named[0], named[1]


def _word_columns(path: FilePath, rows: list[_Row]) -> tuple[int, int, int]:
    """The two columns of words in a table with no header, and its width. Others are numbers."""
    sample = [cells for _, cells in rows[-_SAMPLE:]]
    width = max(sorted(map(len, sample))[(len(sample) - 1) // 2] if sample else 0, 2)
    if width == 2:
        return 0, 1, 2
    sample = [cells for cells in sample if len(cells) == width]
    text = [i for i in range(width) if not all(_NUMBER.fullmatch(cells[i]) for cells in sample)]
    if len(text) != 2:
        raise ValueError(
            f"{path}, line {rows[0][0]}: found {len(text)} columns of words; "
            "keep two, or name them source and target in a header"
        )
    return text[0], text[1], width
