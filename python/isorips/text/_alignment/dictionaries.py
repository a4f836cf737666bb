"""Bilingual dictionaries: MUSE's two words a line, or a table with a tab or another separator."""

import locale
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from isorips._inputs import as_rows
from isorips._io import SPACES, FilePath, WordTable, is_number, is_text, warn_left_out
from isorips._running import without_collection
from isorips.text._vocabulary import CODES

Pair = tuple[str, str]
Dictionary = FilePath | Iterable[Sequence[str]] | Mapping[str, str | Iterable[str]]

_REGION = re.compile(r"(?<=^[a-z]{2})[-_][A-Z]{2}$")
_ROLES = {"source", "target"}
_SOURCE = {"source", "src", "word", "term", "headword", "original", "from", "l1"}
_TARGET = {"target", "tgt", "trg", "translation", "to", "l2"}


@without_collection()
def read_dictionary(
    dictionary: Dictionary, *, languages: Sequence[str] | None = None, encoding: str = "utf-8"
) -> list[Pair]:
    """The pairs of a dictionary. A warning names any line of a file that is left out.

    Parameters
    ----------
    dictionary : path, mapping, or iterable of pairs
        A file has two words a line, or columns that may hold phrases. A header is known by naming
        two languages or roles, such as "German" or "source". An entry with an empty side is left
        out.
    languages : (str, str), optional
        Picks and orders the columns of a header that names them.
    encoding : str
        Of the file.

    Returns
    -------
    list of (source, target)

    Examples
    --------
    >>> read_dictionary({"dog": ["Hund", "Rüde"]})
    [('dog', 'Hund'), ('dog', 'Rüde')]
    """
    if isinstance(dictionary, str | os.PathLike):
        pairs, where = _read_file(dictionary, languages or (), encoding), f"{dictionary}: "
    else:
        pairs, where = [pair for pair in _checked(dictionary) if all(pair)], ""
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
        pairs.append((a.strip(), b.strip()))
    return pairs


def _read_file(path: FilePath, languages: Sequence[str], encoding: str) -> list[Pair]:
    table = WordTable(path, encoding, _is_entry)
    wanted = [_role(name) or name for name in languages]

    def is_header(cells: list[str]) -> bool:
        roles = set(filter(None, map(_role, cells)))
        if len(roles) < 2 or any(map(is_number, cells)):
            return False
        if len(roles & _ROLES) < 2 and len(roles - _ROLES) < 2:
            # "word" beside "German", but not "to" beside "zu"
            return table.width > 2 or {"to", "from"}.isdisjoint(map(str.casefold, cells))
        return not _could_be_entry(cells) or table.separator != SPACES

    line = table.start(is_header)
    if not table.rows:
        return []
    if not table.header:
        positions = _word_columns(table)
    else:
        positions = _named_columns(table.header, wanted, f"{path}, line {line}")
        roles = set(map(_role, table.header))
        mixed = table.width == 2 and len(roles & _ROLES) == 1
        if mixed or (_could_be_entry(table.header) and roles != set(wanted)):
            table.note((line, table.header), ", as a header; name the columns source and target")
    pairs = [(a.strip(), b.strip()) for a, b in table.columns(*positions)]
    if not all(map(all, pairs)):
        for row, pair in zip(table.rows, pairs, strict=True):
            if not all(pair):
                table.note(row, ", with an empty side")
    warn_left_out(path, table.notes)
    return list(filter(all, pairs))


def _is_entry(cells: list[str]) -> bool:
    """Not a comment, nor "dog Hund 0,5" split at its decimal comma."""
    if len(cells) == 2:
        return all(cells) and not (cells[1].isdecimal() and re.search(r" -?\d+$", cells[0]))
    return sum(map(bool, cells)) > 1 and cells[0] != "#"


def _could_be_entry(cells: list[str]) -> bool:
    """Language codes are also words: "it es" is an entry of an English-German dictionary."""
    return len(cells) == 2 and all(len(cell) <= 2 for cell in cells)


@cache
def _languages() -> dict[str, str]:
    """The code of each language, by its code and its names."""
    codes = {value.partition("_")[0] for value in locale.locale_alias.values()}
    return CODES | {code: code for code in codes if len(code) == 2}


def _role(name: str) -> str | None:
    """What a header's cell stands for: a language's code, "source" or "target"."""
    words = re.findall(r"[^\W_]+", _REGION.sub("", name).casefold())
    words = [word for word in words if word not in ("word", "term", "language")] or words
    if len(words) != 1:
        return None
    if words[0] in _SOURCE | _TARGET:
        return "source" if words[0] in _SOURCE else "target"
    return _languages().get(words[0])


def _named_columns(header: list[str], languages: list[str], where: str) -> list[int]:
    roles = list(map(_role, header))
    for wanted in languages, ["source", "target"]:
        if len(set(wanted)) == 2 and all(roles.count(role) == 1 for role in wanted):
            return list(map(roles.index, wanted[:2]))
    named = [i for i, role in enumerate(roles) if role]
    if len(named) > 2:  # "id" is also Indonesian, and "no" Norwegian
        named = [i for i in named if roles[i] not in ("id", "no", "nr")]
    if len(named) != 2:
        raise ValueError(
            f"{where}: cannot tell which two of the columns {', '.join(header)} to read; "
            "name them source and target"
        )
    return named


def _word_columns(table: WordTable) -> list[int]:
    """The two columns of words in a table with no header. Any other holds only numbers."""
    if table.width == 2:
        return [0, 1]
    first: dict[int, int] = {}  # the line on which each column is first seen to hold a word
    for i in range(table.width):
        lines = (n for n, cells in table.rows if i < len(cells) and is_text(cells[i]))
        if line := next(lines, 0):
            first[i] = line
    if len(first) != 2:
        raise ValueError(
            f"{table.path}, line {max(first.values(), default=table.rows[0][0])}: found "
            f"{len(first)} columns of words; keep two, or name them source and target in a header"
        )
    return list(first)
