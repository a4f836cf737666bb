"""`mine`: the pairs that translate each other, where most sentences may have no partner."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from isorips._running import Progress
from isorips.text._retrieval.copies import untranslated
from isorips.text._retrieval.search import retrieve
from isorips.text._retrieval.threshold import Floats, best_threshold
from isorips.text._vocabulary import Sentence, SentenceReader, Stopwords, WordVectors, rereadable

Indices = NDArray[np.int64]

_RIVALS = 8
_SPARE = 7  # further candidates, to take the places of copies
_UNRELATED = 0.16  # the score of a pair that is no translation, for rivals that are missing
_TIE = 1e-6  # scores so close belong to one sentence, given twice
_FEW_THRESHOLD = 0.1  # among too few targets to tell what a wrong choice looks like


@dataclass(frozen=True)
class Mined:
    """Pairs of a source and a target, best first. No sentence is in two."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    scores: NDArray[np.float64]
    threshold: float = math.nan
    """The one that was given, or else the one that was chosen."""

    def __len__(self) -> int:
        return len(self.scores)


def mine(
    sources: Iterable[Sentence],
    targets: Iterable[Sentence],
    source_embeddings: WordVectors | None = None,
    target_embeddings: WordVectors | None = None,
    threshold: float | None = None,
    *,
    stopwords: Sequence[Stopwords] | None = None,
    search: str = "exact",
    skip_long: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Mined:
    """The pairs of sentences that translate each other, where most may have no partner.

    A pair's score is its score from `retrieve` less the mean of the source's runners-up. Pairs
    that reach `threshold` are taken best first, each sentence once. By default the threshold is
    the one whose F1, as estimated from the scores, is greatest. A sentence that was left
    untranslated is never paired. The other arguments are those of `retrieve`.
    """
    if threshold is not None and math.isnan(threshold):
        raise ValueError("the threshold must be a number")
    readers = (
        SentenceReader(sources, source_embeddings, None, "query"),
        SentenceReader(targets, target_embeddings, None, "candidate"),
    )
    sources, targets = (list(map(rereadable, reader.rest())) for reader in readers)
    found = retrieve(
        sources,
        targets,
        source_embeddings,
        target_embeddings,
        1 + _RIVALS + _SPARE,
        stopwords=stopwords,
        search=search,
        skip_long=skip_long,
        n_jobs=n_jobs,
        progress=progress,
    )
    if not any(reader.reads_vectors for reader in readers):
        found.scores[untranslated(sources, targets, found.indices)] = np.nan
    order = np.argsort(-found.scores, axis=1, kind="stable")[:, : 1 + _RIVALS]
    indices = np.take_along_axis(found.indices, order, 1)
    return _mined(indices, np.take_along_axis(found.scores, order, 1), threshold)


def _mined(indices: Indices, scores: Floats, threshold: float | None) -> Mined:
    rivals = scores < scores[:, :1] - _TIE
    usual = _UNRELATED + np.sum(scores - _UNRELATED, axis=1, where=rivals) / _RIVALS
    margins = scores - usual[:, None]
    rows, places = _one_to_one(indices, margins, threshold or 0)
    if threshold is None:
        threshold = _threshold(indices, margins, rows, places)
    kept = margins[rows, places] >= threshold
    rows, places = rows[kept], places[kept]
    return Mined(rows, indices[rows, places], margins[rows, places], threshold)


def _one_to_one(indices: Indices, margins: Floats, least: float) -> tuple[Indices, Indices]:
    """The rows and places of pairs taken best first, each sentence once."""
    rows, places = np.nonzero(margins >= least)
    order = np.argsort(-margins[rows, places], kind="stable")
    rows, places = rows[order], places[order]
    columns = indices[rows, places]
    taken: tuple[set[int], set[int]] = set(), set()
    kept = []
    for i, (row, column) in enumerate(zip(rows.tolist(), columns.tolist(), strict=True)):
        if row not in taken[0] and column not in taken[1]:
            taken[0].add(row)
            taken[1].add(column)
            kept.append(i)
    return rows[kept], places[kept]


def _threshold(indices: Indices, margins: Floats, rows: Indices, places: Indices) -> float:
    if margins.shape[1] <= _RIVALS:
        return _FEW_THRESHOLD
    second = np.arange(len(margins)), (margins < margins[:, :1] - _TIE).argmax(axis=1)
    spreads = margins[second] - margins[:, -1]
    if not (spreads > _TIE).any():
        return _FEW_THRESHOLD
    held = np.zeros(indices.max() + 1)  # the margin at which each target was taken
    held[indices[rows, places]] = margins[rows, places]
    won = np.zeros(len(margins), bool)
    won[rows] = places == 0
    first = margins[:, 0]
    repeated = ~won & (held[indices[:, 0]] < first + _TIE)
    used = (first > 0) & ~repeated
    # Second choices are nearly all wrong, and so show how often a wrong one finds its target free.
    taken_at = np.sort(held[indices[second][spreads > _TIE]])
    free = (np.searchsorted(taken_at, first[used]) + 1) / (len(taken_at) + 1)
    return best_threshold(first[used], won[used], free, float(np.median(spreads[spreads > _TIE])))
