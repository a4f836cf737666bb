"""Word similarity files, and how well vectors agree with the people who scored them."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from isorips._inputs import as_rows
from isorips._io import FilePath
from isorips.concepts._similarity_files import read_word_similarity
from isorips.text._alignment import check_one_space
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import unit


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
