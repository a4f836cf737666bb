"""Word similarity files, and how well vectors agree with the people who scored them."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from isorips._inputs import as_rows
from isorips._io import FilePath, is_missing, read_lines
from isorips.text._alignment import check_one_space, split_cells
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import Moments, unit

Rated = tuple[str, str, float]

_SEPARATORS = "\t;,| "
_OPENING = 10  # lines that may be a title or a header
_SCORE_NAMES = ("score", "sim", "rel", "mean", "human", "gold", "rating", "average")


@dataclass(frozen=True)
class Relatedness:
    """Spearman's correlation between cosines and people's scores."""

    spearman: float
    interval: tuple[float, float]
    """95%, by Fisher's transformation."""
    pairs: int
    """Those with a vector for both words."""
    coverage: float
    """Their share of all the pairs."""


def relatedness(
    pairs: FilePath | Iterable[Sequence[str | float]],
    first: Embeddings,
    second: Embeddings | None = None,
) -> Relatedness:
    """Scores (word, word, score) rows, or a file of them. `second` is the second word's language.

    Words are looked up as written and then without case. A pair with an unknown word is left out.
    """
    from scipy.stats import rankdata

    second = first if second is None else second
    check_one_space(first, second)
    rows = (
        read_word_similarity(pairs)
        if isinstance(pairs, str | os.PathLike)
        else list(as_rows(pairs))
    )
    left, right = first._rows(str(r[0]) for r in rows), second._rows(str(r[1]) for r in rows)
    scores, known = np.array([float(score) for _, _, score in rows]), (left >= 0) & (right >= 0)
    if not np.isfinite(scores).all():
        raise ValueError(f"the score of pair {np.isfinite(scores).argmin()} is not finite")
    if known.sum() < 3:
        raise ValueError(f"only {known.sum()} of the {len(rows):,} pairs have both words' vectors")
    products = unit(first.vectors[left[known]]) * unit(second.vectors[right[known]])
    moments = Moments(2)
    # Words of one concept have a cosine of 1, and rounding must not break their ties.
    moments.add(rankdata(products.sum(axis=1, dtype=float).round(6)), rankdata(scores[known]))
    spearman, low, high = moments.correlation(0, 1)
    return Relatedness(spearman, (low, high), int(known.sum()), float(known.mean()))


def read_word_similarity(path: FilePath, *, encoding: str = "utf-8") -> list[Rated]:
    """Rows of two words and a score, parted by tabs, semicolons, commas, bars or spaces.

    Titles, a header and lines that start with "#" are passed over. Where there are several
    columns of numbers, the header must tell which holds the scores.
    """
    lines = [
        (number, line)
        for number, line in enumerate(read_lines(path, encoding), 1)
        if line.strip(_SEPARATORS + '"') and not line.lstrip('"').startswith("#")
    ]
    separator = max(_SEPARATORS, key=lambda s: sum(_is_row(_cells(t, s)) for _, t in lines[:200]))
    rows = [(number, _cells(line, separator)) for number, line in lines]
    start = next((i for i, row in enumerate(rows[:_OPENING]) if _is_row(row[1])), None)
    if start is None:
        raise ValueError(f"{path}: expected lines of two words and a score")
    width = mode(len(cells) for _, cells in rows[start:])
    # Whatever follows a header is data, so that a first row with a bad score is not passed over.
    top = next((i for i in range(start) if len(rows[i][1]) == width), None)
    header = [] if top is None else rows[top][1]
    if header and is_missing(header[-1]):
        header, start = [], top or 0
    rows = [row for row in rows[top if header else start :] if row[1] != header]
    *words, score = _columns(path, header, [row for row in rows if len(row[1]) == width])
    found = []
    for number, cells in rows:
        value = _number(cells[score]) if len(cells) == width else None
        if value is None or not all(cells[i] for i in words):
            raise ValueError(
                f"{path}, line {number}: expected {width} cells, with two words and a score"
            )
        found.append((cells[words[0]], cells[words[1]], value))
    return found


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    cells = split_cells(line, separator)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 2 and any(_number(cell) is not None for cell in cells)


def _columns(
    path: FilePath, header: list[str], rows: list[tuple[int, list[str]]]
) -> tuple[int, int, int]:
    """The first two columns of words, and that of the scores."""
    width = len(rows[0][1])
    full = [cells for _, cells in rows]
    numbers = [i for i in range(width) if 2 * sum(_number(c[i]) is None for c in full) < len(full)]
    words = [i for i in range(width) if i not in numbers and any(cells[i] for cells in full)]
    if len(numbers) > 1 and len(header) == width:
        numbers = [i for i in numbers if header[i].lower().startswith(_SCORE_NAMES)][:1]
    if len(numbers) != 1 or len(words) < 2 or (len(words) > 2 and len(header) != width):
        raise ValueError(
            f"{path}, line {rows[0][0]}: cannot tell which cells are the two words and the score; "
            "keep three columns, or name one 'score' in a header"
        )
    return words[0], words[1], numbers[0]
