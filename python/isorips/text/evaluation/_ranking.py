"""How highly the right answers rank, for words and for sentences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from isorips.text._alignment import Dictionary, nearest_words, oriented
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import Z95
from isorips.text._vocabulary import fold


@dataclass(frozen=True)
class Ranking:
    """The rank of each query's right answer, from 1; infinite where it was not among those seen."""

    ranks: NDArray[np.float64]
    ks: tuple[int, ...] = (1, 5, 10)
    coverage: float = 1.0
    """The share of the given queries that could be asked."""

    @property
    def queries(self) -> int:
        return len(self.ranks)

    @property
    def precision(self) -> dict[int, float]:
        """P@k, from 0 to 1: the share of queries with a right answer among the first k."""
        return {k: float(np.mean(self.ranks <= k)) for k in self.ks}

    @property
    def map(self) -> float:
        """Mean average precision, which with one right answer is the mean reciprocal rank."""
        return float(np.mean(1 / self.ranks))

    def interval(self, k: int) -> tuple[float, float]:
        """Wilson's 95% interval for P@k."""
        from scipy.stats import binomtest

        test = binomtest(int(np.sum(self.ranks <= k)), self.queries)
        low, high = test.proportion_ci(method="wilson")
        return float(low), float(high)

    def gain_over(self, other: Ranking, k: int = 1) -> tuple[float, float, float]:
        """How much higher P@k is than another's on the same queries, with its 95% interval."""
        gains = (self.ranks <= k).astype(float) - (other.ranks <= k)
        mean, reach = float(gains.mean()), Z95 * float(gains.std()) / math.sqrt(len(gains))
        return mean, mean - reach, mean + reach


def ranks_of(right: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The place of the first right answer in each row."""
    return np.where(right.any(axis=1), right.argmax(axis=1) + 1.0, np.inf)


def held_out_pairs(
    test: Dictionary, training: Dictionary | None, source: Embeddings, target: Embeddings
) -> list[tuple[str, str]]:
    """The pairs of a test, none of whose source words may be in the training dictionary."""
    pairs = oriented(test, source, target)
    if training is not None:
        trained = {fold(word) for word, _ in oriented(training, source, target)}
        if leaked := sorted(trained.intersection(fold(word) for word, _ in pairs)):
            raise ValueError(
                f"{len(leaked):,} test words, such as {leaked[0]!r}, are also in {training}"
            )
    return pairs


def word_translation(
    dictionary: Dictionary,
    source: Embeddings,
    target: Embeddings,
    *,
    metric: str = "csls",
    ks: Sequence[int] = (1, 5, 10),
    n_jobs: int | None = None,
) -> Ranking:
    """Translates a dictionary's source words among all target words, regardless of case.

    A word is asked if it and one of its translations have vectors of their own. Any is right.
    """
    left, right = zip(*oriented(dictionary, source, target), strict=True)
    answers: dict[str, set[str]] = {}
    rows, columns = source._own_rows(left), target._own_rows(right)
    for word, row, column in zip(left, rows, columns, strict=True):
        if row >= 0 and column >= 0:
            answers.setdefault(word, set()).add(fold(target.words[column]))
    found = nearest_words(answers, source, target, max(ks), metric, n_jobs)
    hits = [[fold(w) in a for w in ws] for ws, a in zip(found, answers.values(), strict=True)]
    return Ranking(ranks_of(np.array(hits)), tuple(ks), len(answers) / len(set(left)))
