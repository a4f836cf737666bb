"""Tables whose columns are asked for by name, as programs and spreadsheets save them.

Every reader in this package accounts for every cell. It leaves out only what is certainly not
data, says what it left out, and otherwise refuses with the line, the cause, and the option that
settles it. `_rows` has the rule for separators, and `_numbers` the rule for numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from unicodedata import normalize

from isorips._io._decoding import line_blocks
from isorips._io._rows import FILLER, Row, find_separator, split_line, split_rows
from isorips._io._streams import FilePath
from isorips._io._writers import from_text

OPENING = 50  # lines in which the header is looked for, and from which the separator is judged
_NAME = 1024  # characters of a column's name that are compared; NFKC can take quadratic time


def name_key(name: str) -> str:
    """What is compared of a column's name: not its case, nor an underscore with a space."""
    return " ".join(normalize("NFKC", name[:_NAME]).casefold().replace("_", " ").split())


def find_column(columns: Sequence[str], name: str, table: object) -> int:
    """The position of a column, by its exact name or else regardless of case."""
    matches = [i for i, column in enumerate(columns) if column == name]
    matches = matches or [i for i, c in enumerate(columns) if name_key(c) == name_key(name)]
    if len(matches) != 1:
        raise ValueError(
            f"{table}: {'several columns are' if matches else 'no column is'} "
            f"named {name!r}; the columns are {', '.join(columns[:50])}"
        )
    return matches[0]


class TableReader:
    """Yields (line number, cells) for each row below the header, in bounded memory.

    The header is the first line that holds all the names of one of the `wanted` sets, which
    become `found`; what stands above it is a title. Without `header`, the columns are named "1",
    "2" and so on. Every row has as many cells as there are `columns`.
    """

    left_out: list[int] | None = None
    """Set it to a list, and that gets the line of each row that `skipped` counts."""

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
        lines = chain.from_iterable(line_blocks(path, encoding, keep_cr=True))
        opening = list(islice(lines, OPENING))
        filled = {i: line.rstrip("\r") for i, line in enumerate(opening) if line.strip(FILLER)}
        if not filled:
            raise ValueError(f"{path}: the file is empty")

        def names(cells: list[str]) -> list[str]:
            return from_text(cells) if header else [str(i + 1) for i in range(len(cells))]

        def found(cells: list[str]) -> Sequence[str]:
            keys = set(map(name_key, names(cells)))
            held = (w for w in wanted if len(cells) >= len(w) and keys >= set(map(name_key, w)))
            return next(held, ())

        sample = list(filled.values())
        named = header and found(split_line(sample[0], "\t"))  # then no more need be looked at
        self._separator = find_separator(sample[:1] if named else sample, found)
        bare = self._separator == "\t" and not header
        for index in islice(filled, None if header else 1):
            line = filled[index]
            cells = line.split("\t") if bare else split_line(line, self._separator)
            if found(cells):
                break
        else:
            top = min(filled)
            raise ValueError(
                f"{path}: found no columns named {' and '.join(map(repr, wanted[0]))}; "
                f"line {top + 1} is {filled[top][:200]!r}. Name the columns to read, or give "
                "--no-header (in Python, header=False) if the file has no header"
            )
        self.columns, self.found = names(cells), found(cells)
        self._header = cells if header else None
        self._quoted = header and line.startswith('"')
        self._crlf = opening[index].endswith("\r")
        top = index + 1 if header else 0
        self.continue_from(top + 1, chain(opening[top:], lines))

    def index(self, name: str) -> int:
        return find_column(self.columns, name, self.path)

    def continue_from(self, line: int, lines: Iterator[str]) -> None:
        """Reads on from `lines`, the first of which has this number and starts a row."""
        self._first = line
        self._lines = (text.removesuffix("\r") for text in lines) if self._crlf else lines

    def __iter__(self) -> Iterator[Row]:
        width, header = len(self.columns), self._header
        named = max(i for i, name in enumerate(self.columns, 1) if name)
        rows = split_rows(self._lines, self._separator, width, self._first, self.path, self._quoted)
        for line, cells in rows:
            repeat = header and cells and cells[0].strip() == header[0]
            if not any(map(str.strip, cells)) or (repeat and [*map(str.strip, cells)] == header):
                self.skipped += 1
                if self.left_out is not None:
                    self.left_out.append(line)
            elif len(cells) == width:
                yield line, from_text(cells)
            elif len(cells) >= named and not any(map(str.strip, cells[width:])):
                yield line, from_text((cells + [""] * width)[:width])
            else:
                raise ValueError(
                    f"{self.path}, line {line}: {len(cells)} cells in a table of {width} columns; "
                    f"a cell that holds {self._separator!r} or a line break must be quoted"
                )
