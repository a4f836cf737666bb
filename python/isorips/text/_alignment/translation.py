"""Word translation between embeddings that share a space."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from isorips._running import thread_count
from isorips._settings import check_choice, whole_number
from isorips.text._alignment.dictionaries import Dictionary, Pair, read_dictionary
from isorips.text._embeddings import Embeddings, require_one_space, seem_apart
from isorips.text._numeric import NEIGHBOURHOOD, Table, Vectors, best_first, nearest, unit
from isorips.text._vocabulary import fold

METRICS = ("csls", "cosine")
_HUB_WORDS = 20_000  # the frequent source words against which a target's hubness is measured


def distinct_rows(embeddings: Embeddings, limit: int | None = None) -> dict[str, int]:
    """The row of each word that has a vector, regardless of case, the most frequent first."""
    found: dict[str, int] = {}
    order = embeddings._frequent_rows()
    for start in range(0, len(order), 4096):
        rows = order[start : start + 4096]
        for row in rows[embeddings.vectors[rows].any(axis=1)].tolist():
            found.setdefault(fold(embeddings.words[row]), row)
            if len(found) == limit:
                return found
    return found


def frequent_vectors(embeddings: Embeddings, limit: int) -> Vectors:
    """The first `limit` of the `distinct_rows`, at unit length."""
    return unit(embeddings.vectors[list(distinct_rows(embeddings, limit).values())])


def oriented(dictionary: Dictionary, source: Embeddings, target: Embeddings) -> list[Pair]:
    """A dictionary's pairs, turned round if far more of them have vectors that way."""
    pairs = read_dictionary(dictionary)
    for sample in pairs[:: len(pairs) // 500 + 1], pairs:
        left, right = zip(*sample, strict=True)
        given, turned = (
            np.count_nonzero((source._rows(first) >= 0) & (target._rows(second) >= 0))
            for first, second in ((left, right), (right, left))
        )
        if given + turned >= 100:
            break
    if not given and not turned:
        raise ValueError(f"none of the dictionary's {len(pairs):,} pairs has vectors on both sides")
    return [(b, a) for a, b in pairs] if turned > 1.5 * given else pairs


def check_one_space(source: Embeddings, target: Embeddings) -> None:
    """For an evaluation, whose low score on unaligned vectors is a true answer."""
    if not (isinstance(source, Embeddings) and isinstance(target, Embeddings)):
        raise TypeError("source and target must be Embeddings; see Embeddings.load")
    if source.vectors.shape[1] != target.vectors.shape[1]:
        raise ValueError(
            f"the source has {source.vectors.shape[1]} dimensions and the target "
            f"{target.vectors.shape[1]}; bring them into one space with align"
        )
    if seem_apart(source, target):
        warnings.warn(
            "the two languages' vectors do not seem to share a space; see align", stacklevel=3
        )


def translate(
    words: str | Iterable[str],
    source: Embeddings,
    target: Embeddings,
    k: int = 1,
    *,
    metric: str = "csls",
    n_jobs: int | None = None,
) -> list[list[str]]:
    """The `k` nearest target words of each source word, best first; none for an unknown word.

    Unaligned embeddings are refused. `metric` is "cosine", or "csls", which discounts the
    target words that are near to everything. Spellings that differ only in case count once.
    """
    require_one_space(source, target, "translate")
    return nearest_words(words, source, target, k, metric, n_jobs)


def nearest_words(
    words: str | Iterable[str],
    source: Embeddings,
    target: Embeddings,
    k: int,
    metric: str,
    n_jobs: int | None,
) -> list[list[str]]:
    check_one_space(source, target)
    check_choice("metric", metric, METRICS)
    whole_number("k", k, 1)
    threads = thread_count(n_jobs)
    rows = source._rows([words] if isinstance(words, str) else words)
    candidates = np.fromiter(distinct_rows(target).values(), np.int64)
    queries = unit(source.vectors[rows[rows >= 0]])
    table = _UnitRows(target.vectors, candidates)
    if metric == "cosine":
        found = nearest(table, queries, 0, k, threads)[1].indices
    else:
        frequent = frequent_vectors(source, _HUB_WORDS)
        found = _by_csls(table, queries, frequent, k, threads)
    best = iter(candidates[found].tolist())
    return [[target.words[i] for i in next(best)] if row >= 0 else [] for row in rows]


class _UnitRows:
    """Chosen rows of a table at unit length, a block at a time."""

    def __init__(self, table: Table, rows: NDArray[np.int64]) -> None:
        self._table, self._rows = table, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: slice) -> Vectors:
        return unit(self._table[self._rows[rows]])

    def take(self, chosen: NDArray[np.int32]) -> _UnitRows:
        return _UnitRows(self._table, self._rows[chosen])


def _by_csls(
    table: _UnitRows, queries: Vectors, frequent: Vectors, k: int, threads: int
) -> NDArray[np.int32]:
    """CSLS among each query's nearest by cosine. Only they need their hubness measured."""
    near = nearest(table, queries, 0, max(100, 2 * k), threads)[1]
    seen, places = np.unique(near.indices, return_inverse=True)
    hubness = nearest(table.take(seen), frequent, NEIGHBOURHOOD, 0, threads)[0].hubness()
    scores = 2 * near.values - hubness[places.reshape(near.indices.shape)]
    return best_first(scores, near.indices, k).indices
