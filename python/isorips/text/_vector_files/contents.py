"""What every reader of vectors is given and returns, and the limits on what a file may declare."""

import codecs
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._io import FilePath, decode
from isorips.text._vocabulary import Order, Subwords

MAX_ROWS = 100_000_000
MAX_WIDTH = 65_536
MAX_NUMBERS = 1 << 33
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


@dataclass(frozen=True)
class Request:
    path: FilePath
    limit: int | None
    encoding: str
    errors: str | None
    threads: int
    _invalid: dict[int, ValueError] = field(default_factory=dict)

    def wanted(self, rows: int) -> int:
        return rows if self.limit is None else min(rows, self.limit)

    def decode(self, data: bytes, encoding: str, unit: str, before: int, end: str) -> str:
        """Words that `end` separates, which follow so many lines or rows of the file."""

        def where(count: int) -> str:
            return f"{self.path}, {unit} {before + count}"

        try:
            return decode(data, where, encoding, self.errors or "strict", end)
        except ValueError as error:
            if self.errors or codecs.lookup(self.encoding).name != "utf-8":
                raise
            self._invalid[before] = error
            return data.decode(errors="backslashreplace")

    def check_words(self, words: list[str], allowed: int) -> None:
        """Tells a few broken words, as trainers cut them, from a file in another encoding."""
        if self._invalid:
            broken = [word for word in words if _ESCAPED_BYTE.search(word)]
            sound = sum(not word.isascii() and not _ESCAPED_BYTE.search(word) for word in words)
            if len(broken) > max(sound, len(words) // 1000, allowed):
                raise self._invalid[min(self._invalid)]
            warnings.warn(
                f"{self.path}: {len(broken):,} of the words are not valid UTF-8, and are kept with "
                f"their bytes escaped, as in {', '.join(broken[:3])[:80]}",
                stacklevel=5,
            )


@dataclass
class Contents:
    """Words with a table that the caller owns, not yet checked or normalised."""

    words: list[str]
    vectors: NDArray[Any]
    aliases: dict[str, int] = field(default_factory=dict)
    subwords: Subwords | None = None
    is_ranked: bool = False
    """Whether the source tells frequency: by `order`, or else by the order of its rows."""
    order: Order | None = None

    def __post_init__(self) -> None:
        self.is_ranked |= self.subwords is not None  # they come straight from a trainer


def check_size(rows: int, width: int, where: object) -> None:
    if rows > MAX_ROWS or width > MAX_WIDTH or rows * width > MAX_NUMBERS:
        raise ValueError(
            f"{where}: {rows:,} rows of {width:,} numbers are past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_WIDTH:,} dimensions and {MAX_NUMBERS:,} numbers"
        )


class GrowingTable:
    """Rows for a reader to fill. A header is trusted with no more memory than `expected` rows."""

    def __init__(self, width: int, expected: int) -> None:
        self._table = np.empty((expected, width), np.float32)

    def __len__(self) -> int:
        return len(self._table)

    def rows(self, start: int, stop: int) -> NDArray[np.float32]:
        """Rows past the table's length move it, and no earlier view may then be used."""
        if stop > len(self):
            self.finish(stop + stop // 8)  # realloc moves pages, not their bytes
        return self._table[start:stop]

    def finish(self, rows: int) -> NDArray[np.float32]:
        self._table.resize((rows, self._table.shape[1]), refcheck=False)
        return self._table
