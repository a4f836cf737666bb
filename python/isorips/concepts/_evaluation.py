"""Word similarity files, and how well vectors agree with the people who scored them."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from isorips._inputs import as_rows
from isorips._io import (
    FilePath,
    NumberRule,
    WordTable,
    counts_up,
    is_missing,
    is_number,
    warn_left_out,
)
from isorips.text._alignment import check_one_space
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import unit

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
    from scipy.stats import pearsonr, rankdata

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
    # Words of one concept have a cosine of 1, and rounding must not break their ties.
    ranks = rankdata([products.sum(axis=1, dtype=float).round(6), scores[known]], axis=1)
    spearman = low = high = math.nan
    if np.ptp(ranks, axis=1).all():
        found = pearsonr(ranks[0], ranks[1])  # of ranks it is Spearman's, and brings an interval
        spearman, low, high = map(float, (found.statistic, *found.confidence_interval()))
    return Relatedness(spearman, (low, high), int(known.sum()), float(known.mean()))


def read_word_similarity(
    path: FilePath, *, encoding: str = "utf-8"
) -> list[tuple[str, str, float]]:
    """Reads a word-similarity set. A warning names any title or row that is left out.

    Parameters
    ----------
    path : path
        Two words and a score a line, separated by tabs, semicolons, commas, bars or spaces.
        A line that starts with "#" is a comment. With further columns, a header must name the
        score's.
    encoding : str
        Of the file.

    Returns
    -------
    list of (word, word, score)
    """
    table = WordTable(path, encoding, _is_row)
    for row in table.rows:
        if row[1][0].startswith("#") and _is_row(row[1]) and len(row[1]) == table.width:
            table.note(row, ", as a comment")
    table.rows = [row for row in table.rows if not row[1][0].startswith("#")]

    def is_header(cells: list[str]) -> bool:
        named = [cell for cell in cells if cell and not is_missing(cell)]
        return len(named) > 2 and table.width - len(cells) in (0, 1) and not _is_row(cells)

    line = table.start(is_header)
    full = [cells for _, cells in table.rows if len(cells) == table.width]
    if not full:
        raise ValueError(f"{path}: expected lines of two words and a score")
    columns, header = list(zip(*full, strict=True)), table.header
    numbers = [i for i, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(full)]
    words = [i for i, cells in enumerate(columns) if i not in numbers and any(cells)]
    named = [i for i in numbers if header and header[i].lower().startswith(_SCORE_NAMES)]
    scores = named[:1] or [i for i in numbers if i or not counts_up(columns[0])] or numbers
    if len(scores) != 1 or len(words) < 2 or (len(words) > 2 and not header):
        raise ValueError(
            f"{path}, line {line}: cannot tell which cells are the two words and the score; "
            "keep three columns, or name one 'score' in a header"
        )
    if header and not named:
        table.note((line, header), ", as a header")
    first, second, cells = zip(*table.columns(*words[:2], *scores), strict=True)
    values = NumberRule().read(cells, lambda i: f"{path}, line {table.rows[i][0]}: the score")
    for (line, _), a, b, sound in zip(table.rows, first, second, np.isfinite(values), strict=True):
        if not (a and b and sound):
            raise ValueError(f"{path}, line {line}: expected two words and a finite score")
    warn_left_out(path, table.notes)
    return list(zip(first, second, values.tolist(), strict=True))


def _is_row(cells: list[str]) -> bool:
    """Also one whose score is missing, which is then refused, and not taken for a title."""
    return len(cells) > 2 and (any(map(is_number, cells)) or (all(cells) and is_missing(cells[-1])))
