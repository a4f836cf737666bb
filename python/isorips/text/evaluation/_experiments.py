"""The first paper's retrieval experiments."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import isorips
from isorips._inputs import as_rows
from isorips._running import thread_count
from isorips.text._alignment import Dictionary, oriented
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import nearest
from isorips.text._retrieval import Retrieved, reranked, retrieve, top_distances
from isorips.text._scoring import method_names
from isorips.text._vocabulary import Stopwords, WordVectors
from isorips.text.evaluation._ranking import Ranking, ranks_of

STRUCTURES = ("isdm", "osdm", "opd0", "opd1", "opd0+opd1", "opd2", "opd0+opd1+opd2")
BASELINE, CONTROL, DEFAULT = "baseline", "+ length", "default"

_MAX_TOY_ENTRIES = 1 << 28  # of one side's distance matrices


def toy_retrieval(
    dictionary: Dictionary,
    source: Embeddings,
    target: Embeddings,
    *,
    sentences: int = 1000,
    words: int = 20,
    repeats: int = 10,
    seed: int = 0,
    n_jobs: int | None = None,
) -> tuple[Ranking, Ranking]:
    """Finds word-for-word translations of random sentences by their distance matrices alone.

    A pair of the dictionary is kept if neither word was kept before, and used if both have
    vectors of their own. Returns source to target and target to source, over all the repeats.
    """
    if min(map(operator.index, (sentences, words - 1, repeats))) < 1:
        raise ValueError("sentences and repeats must be at least 1, and words at least 2")
    if sentences * words**2 > _MAX_TOY_ENTRIES:
        raise ValueError(f"sentences times words squared must be at most {_MAX_TOY_ENTRIES:,}")
    left, right = zip(*without_repeats(oriented(dictionary, source, target)), strict=True)
    rows = np.stack([source._own_rows(left), target._own_rows(right)])
    rows = rows[:, (rows >= 0).all(axis=0)]
    if rows.shape[1] < words:
        raise ValueError(f"only {rows.shape[1]} pairs of the dictionary have vectors")
    random, threads = np.random.default_rng(seed), thread_count(n_jobs)
    offsets, ranks = np.arange(sentences + 1) * words, []
    for _ in range(repeats):
        drawn = [random.choice(rows.shape[1], words, replace=False) for _ in range(sentences)]
        x, y = (
            isorips.distance_matrices(
                side.vectors, rows=chosen, offsets=offsets, n_jobs=threads
            ).values.reshape(sentences, -1)
            for side, chosen in zip((source, target), rows[:, np.concatenate(drawn)], strict=True)
        )
        # The product of these rows is minus half the squared distance.
        x, y, ones = x - x.mean(axis=0), y - x.mean(axis=0), np.ones(sentences)
        x = np.column_stack([x, ones, -(x * x).sum(axis=1) / 2]).astype(np.float32)
        y = np.column_stack([y, -(y * y).sum(axis=1) / 2, ones]).astype(np.float32)
        found = nearest(x, y, 10, 10, threads)
        ranks.append([ranks_of(side.indices == np.arange(sentences)[:, None]) for side in found])
    forward, backward = (Ranking(r, coverage=rows.shape[1] / len(left)) for r in np.hstack(ranks))
    return forward, backward


def without_repeats(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs of which neither side has been kept before."""
    kept: dict[str, str] = {}
    taken: set[str] = set()
    for source, target in as_rows(pairs):
        if source not in kept and target not in taken:
            kept[source] = target
            taken.add(target)
    return list(kept.items())


def sample_pairs(
    pairs: Iterable[tuple[str, str]],
    source: WordVectors,
    target: WordVectors,
    *,
    queries: int = 2000,
    candidates: int = 20_000,
    min_words: int = 5,
    seed: int = 0,
) -> tuple[list[str], list[str]]:
    """Queries and candidates drawn at random from parallel text; the i-th of each belong together.

    A pair is left out if it repeats a sentence, or has fewer than `min_words` known words a side.
    There are never more queries than candidates.
    """
    if min(queries, candidates) < 1:
        raise ValueError("there must be at least one query and one candidate")
    distinct, usable = without_repeats(pairs), []
    order = np.random.default_rng(seed).permutation(len(distinct))
    for start in range(0, len(order), 1024):
        batch = [distinct[i] for i in order[start : start + 1024]]
        sizes = [
            side._lookup(None)([pair[i] for pair in batch], 0).sizes
            for i, side in enumerate((source, target))
        ]
        usable += [batch[i] for i in np.flatnonzero(np.minimum(sizes[0], sizes[1]) >= min_words)]
        if len(usable) >= candidates:
            break
    if not usable:
        raise ValueError(f"no pair has {min_words} known words on both sides")
    return [s for s, _ in usable[: min(queries, candidates)]], [t for _, t in usable[:candidates]]


def sentence_retrieval(
    queries: Sequence[str],
    candidates: Sequence[str],
    source: WordVectors,
    target: WordVectors,
    **options: Any,
) -> Ranking:
    """How `retrieve`, with any of its options, ranks candidate i, or a copy of it, for query i."""
    _check_parallel(queries, candidates)
    return _ranking(retrieve(queries, candidates, source, target, **options), candidates)


def compare_retrieval(
    queries: Sequence[str],
    candidates: Sequence[str],
    source: WordVectors,
    target: WordVectors,
    structures: Iterable[str] = STRUCTURES,
    *,
    originals: Sequence[WordVectors] | None = None,
    stopwords: Sequence[Stopwords] | None = None,
    **options: Any,
) -> dict[str, Ranking]:
    """The paper's baseline; that with the length control and with each of `structures`, such as
    "opd0+opd1", at weights of 1; and the default of `retrieve`."""
    _check_parallel(queries, candidates)
    sums = {f"+ {name}": name.split("+") for name in ("length", *structures)}
    methods = method_names(term for terms in sums.values() for term in terms)
    options |= {"stopwords": stopwords}
    found = retrieve(queries, candidates, source, target, method="paper", weights={}, **options)
    vectors, jobs = originals or (source, target), options.get("n_jobs")
    distances = top_distances(
        found, list(queries), list(candidates), vectors, methods, stopwords, jobs
    )
    rankings = {BASELINE: _ranking(found, candidates)}
    for name, terms in sums.items():
        rankings[name] = _ranking(reranked(found, distances, dict.fromkeys(terms, 1)), candidates)
    return rankings | {DEFAULT: sentence_retrieval(queries, candidates, source, target, **options)}


def gains_over_length(rankings: Mapping[str, Ranking]) -> dict[str, tuple[float, float, float]]:
    """For each structure of `compare_retrieval`, its gain in P@1 over the control."""
    structures = (name for name in rankings if name not in (BASELINE, CONTROL, DEFAULT))
    return {name: rankings[name].gain_over(rankings[CONTROL]) for name in structures}


def _check_parallel(queries: Sequence[str], candidates: Sequence[str]) -> None:
    if not 0 < len(queries) <= len(candidates):
        raise ValueError(
            f"query i's translation must be candidate i, but there are {len(queries)} queries "
            f"and {len(candidates)} candidates"
        )


def _ranking(found: Retrieved, candidates: Sequence[str]) -> Ranking:
    first: dict[Any, int] = {}
    keys = (text if isinstance(text, str) else i for i, text in enumerate(candidates))
    copies = np.array([*(first.setdefault(key, i) for i, key in enumerate(keys)), -1])
    right = copies[found.indices] == copies[: len(found.indices), None]
    return Ranking(ranks_of(right), coverage=float(np.mean(found.indices[:, 0] >= 0)))
