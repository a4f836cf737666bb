"""`retrieve`: a sentence's translation among many candidates."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from isorips._running import Progress, reporting, thread_count
from isorips._settings import check_choice, whole_number
from isorips.text._embeddings import require_one_space
from isorips.text._numeric import serial_blas
from isorips.text._retrieval import shortlists
from isorips.text._retrieval.corpus import Corpus, Pooled
from isorips.text._retrieval.matching import WordMatching
from isorips.text._scoring import method_names, score_pairs
from isorips.text._vocabulary import Sentence, Stopwords, WordVectors, stopword_pair

METHODS = ("matching", "paper")
SEARCHES = ("exact", "faiss", "auto")  # "auto" is another name for "exact"
PAPER_WEIGHTS = {"opd0": 1.0, "opd1": 1.0}

_SHORTLIST = {"matching": 50, "paper": 10}
_RERANKED = 10  # the top candidates, which `weights` put in a new order
_ENTRIES = 1 << 21  # of the shortlists held at a time


@dataclass(frozen=True)
class Retrieved:
    """For each query, its best candidates first. Where there is none: -1 and NaN."""

    indices: NDArray[np.int64]
    scores: NDArray[np.float64]
    """Larger is closer."""


def retrieve(
    queries: Iterable[Sentence],
    candidates: Iterable[Sentence],
    source_embeddings: WordVectors | None = None,
    target_embeddings: WordVectors | None = None,
    k: int = 10,
    *,
    method: str = "matching",
    weights: Mapping[str, float] | None = None,
    originals: Sequence[WordVectors] | None = None,
    stopwords: Sequence[Stopwords] | None = None,
    search: str = "exact",
    skip_long: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Retrieved:
    """The candidates that are most likely to translate each query.

    Args:
        queries, candidates: Sentences, as for `score_pairs`.
        source_embeddings, target_embeddings: Word vectors that share a space, as from `align`.
            Unaligned ones are refused.
        k: Candidates a query, or all of them if they are fewer.
        method: "matching" pools centred and weighted words, and re-ranks 50 candidates by
            matching their words one to one. "paper" is the recipe of Meiron and Bobrowski:
            mean pooling and the ratio margin, with the ten best re-ranked by structure.
        weights: Methods of `score_pairs` that re-rank the ten best, each standardised, beside
            the first score at weight 1. By default none, but for "paper" opd0 and opd1 at 1.
        originals: The (source, target) embeddings before alignment, for `weights` to measure
            structure in. After an orthogonal map, such as Procrustes, they change nothing.
        stopwords: The words to leave out, as (source, target).
        search: "exact", or "faiss" for an approximate shortlist, which is then scored exactly.
            The paper's recipe is always exact.
        skip_long: Leave out sentences of more than 1,000 words, which are otherwise an error.
        n_jobs: Threads. By default, every usable core.
        progress: True for a bar, or a function of (done, total).

    Returns:
        `.indices` and `.scores`, each (queries, k). A query with no known word has -1 and NaN,
        and a candidate with none is never returned.
    """
    check_choice("method", method, METHODS)
    check_choice("search", search, SEARCHES)
    if method == "paper" and search == "faiss":
        raise ValueError("the paper's recipe needs an exact search")
    whole_number("k", k, 1)
    weights = checked_weights(PAPER_WEIGHTS if weights is None and method == "paper" else weights)
    stopwords, threads = stopword_pair(stopwords), thread_count(n_jobs)
    require_one_space(source_embeddings, target_embeddings, "a search")
    a = Corpus(queries, source_embeddings, stopwords[0], skip_long, "query")
    b = Corpus(candidates, target_embeddings, stopwords[1], skip_long, "candidate")
    shape = len(a.sentences), min(max(k, _RERANKED if weights else 0), len(b.sentences))
    found = Retrieved(np.full(shape, -1, np.int64), np.full(shape, np.nan))
    if a and b:
        with serial_blas():
            _search(a, b, method, search, threads, progress, found)
    if weights:
        vectors = (source_embeddings, target_embeddings) if originals is None else originals
        distances = top_distances(
            found, a.sentences, b.sentences, vectors, weights, stopwords, threads
        )
        found = reranked(found, distances, weights)
    return Retrieved(found.indices[:, :k], found.scores[:, :k])


def _search(
    a: Corpus, b: Corpus, method: str, search: str, threads: int, progress: Progress, out: Retrieved
) -> None:
    if a.table.shape[1] != b.table.shape[1]:
        raise ValueError(
            f"the queries' words have {a.table.shape[1]} dimensions and the candidates' "
            f"{b.table.shape[1]}; bring them into one space with align"
        )
    matching = WordMatching(a, b, threads) if method == "matching" else None
    queries, candidates = matching.pooled if matching else (Pooled(a), Pooled(b))
    shortlist = shortlists.by_difference if matching else shortlists.by_ratio
    if search == "faiss" and len(b) >= shortlists.FEWEST_INDEXED:
        shortlist = shortlists.FaissIndex(candidates, threads).shortlist
    k = out.indices.shape[1]
    width = min(max(_SHORTLIST[method], k), len(b))
    # A margin is measured among the queries of one piece, so the paper's takes them all.
    pieces = np.array_split(np.arange(len(a)), -(-len(a) * width // _ENTRIES) if matching else 1)
    with reporting(progress, "pairs") as report:
        done = 0

        def advance(searched: int) -> None:
            nonlocal done
            done += searched * len(piece)
            if report:
                report(done, len(a) * len(b))

        for piece in filter(len, pieces):
            found = shortlist(
                queries[piece[0] : piece[-1] + 1], candidates, width, threads, advance
            )
            found = matching.rerank(piece, found) if matching else found
            values, indices = found.values[:, :k], found.indices[:, :k]
            place = a.numbers[piece], slice(indices.shape[1])
            out.indices[place] = np.where(indices < 0, -1, b.numbers[indices])
            out.scores[place] = np.where(indices < 0, np.nan, values)


def checked_weights(weights: Mapping[str, float] | None) -> dict[str, float]:
    if weights and not all(math.isfinite(weights[name]) for name in method_names(weights)):
        raise ValueError(f"weights must be finite, not {weights}")
    return dict(weights or {})


def top_distances(
    found: Retrieved,
    queries: Sequence[Sentence],
    candidates: Sequence[Sentence],
    embeddings: Sequence[WordVectors | None],
    methods: Iterable[str],
    stopwords: Sequence[Stopwords] | None,
    threads: int | None,
) -> dict[str, NDArray[np.float64]]:
    """Each method's distance between each query and its top candidates."""
    top = found.indices[:, :_RERANKED]
    rows, places = np.nonzero(top >= 0)
    scores = score_pairs(
        (queries[i] for i in rows.tolist()),
        (candidates[j] for j in top[rows, places].tolist()),
        embeddings[0],
        embeddings[1],
        methods,
        stopwords=stopwords if len(rows) else None,
        n_jobs=threads,
    )
    distances = {name: np.full(top.shape, np.nan) for name in scores}
    for name, values in scores.items():
        distances[name][rows, places] = values
    return distances


def reranked(
    found: Retrieved, distances: Mapping[str, NDArray[np.float64]], weights: Mapping[str, float]
) -> Retrieved:
    """The top candidates in a new order. Those behind them keep their places below."""
    top = _standard(found.scores[:, :_RERANKED])
    for name, weight in weights.items():
        top -= weight * np.nan_to_num(_standard(distances[name]))
    scores = np.hstack([top, found.scores[:, _RERANKED:]])
    if scores.shape[1] > _RERANKED:
        scores[:, _RERANKED:] += (top.min(axis=1) - found.scores[:, _RERANKED - 1])[:, None]
    order = np.argsort(-scores, axis=1, kind="stable")
    return Retrieved(np.take_along_axis(found.indices, order, 1), -np.sort(-scores, axis=1))


def _standard(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row less its mean and over its deviation, with NaN left out. A constant gives 0."""
    counts = np.maximum(np.isfinite(values).sum(axis=1, keepdims=True), 1)
    means = np.nansum(values, axis=1, keepdims=True) / counts
    deviations = np.sqrt(np.nansum((values - means) ** 2, axis=1, keepdims=True) / counts)
    return np.asarray(
        (values - means) / np.where(deviations > 1e-9 * abs(means), deviations, np.inf)
    )
