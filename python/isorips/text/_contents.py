"""What every reader of vectors returns, and the limits on what a file may declare."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from isorips.text._subwords import Subwords

MAX_ROWS = 100_000_000
MAX_WIDTH = 65_536
MAX_NUMBERS = 1 << 33


@dataclass
class Contents:
    """Words with a table that the caller owns, not yet checked or normalised."""

    words: list[str]
    vectors: NDArray[Any]
    aliases: dict[str, int] = field(default_factory=dict)
    subwords: Subwords | None = None


def check_size(rows: int, width: int, where: object) -> None:
    if rows > MAX_ROWS or width > MAX_WIDTH or rows * width > MAX_NUMBERS:
        raise ValueError(
            f"{where}: {rows:,} rows of {width:,} numbers are past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_WIDTH:,} dimensions and {MAX_NUMBERS:,} numbers"
        )
