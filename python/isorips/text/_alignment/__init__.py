"""`align`: two languages' word vectors brought into one space."""

from __future__ import annotations

from itertools import count

import numpy as np

from isorips._running import Progress, reporting, thread_count
from isorips.text._alignment.learning import extend
from isorips.text._alignment.maps import Indices, orthogonal, rcsls
from isorips.text._alignment.search import AlignmentError, Search
from isorips.text._dictionaries import Dictionary
from isorips.text._embeddings import Embeddings
from isorips.text._neighbours import Vectors, serial_blas, unit
from isorips.text._translation import distinct_rows, oriented

__all__ = ["METHODS", "Alignment", "AlignmentError", "align"]

METHODS = ("auto", "unsupervised", "identical", "procrustes", "rcsls")
_SUPERVISED = ("procrustes", "rcsls")
_VOCABULARY = 50_000  # words that self-learning and RCSLS look at; rarer ones are noisier
_LAST_ROUNDS = (10_000, 20_000)
_FEWEST_WORDS = 20


class Alignment(tuple[Embeddings, Embeddings]):
    """The source and target embeddings in one space, with how they came there."""

    start: str
    """What the map grew from: "dictionary", "identical" or "unsupervised"."""
    pairs: int
    """The pairs of words that it began with."""
    lead: float | None
    """Self-learning's lead over a random start, from 0 to 1. None for the other methods."""


def align(
    source: Embeddings,
    target: Embeddings,
    method: str = "auto",
    *,
    dictionary: Dictionary | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Alignment:
    """Maps two languages' word vectors into one space, and returns the two mapped copies.

    Args:
        source, target: Embeddings with the most frequent words first, as trainers write them.
        method: "auto" self-learns from the most reliable start that works: the dictionary if
            there is one, then identical spellings, then the shapes of the spaces alone.
            "identical" and "unsupervised" allow only that start. "procrustes" and "rcsls" fit
            the dictionary, and leave the target's directions as they are.
        dictionary: Pairs of (source word, target word), or a file of them.
        seed: Fixes the random start that the result is judged against.
        n_jobs: Threads. By default, every usable core.
        progress: True for a bar that counts the starts, or a function of (done, total).

    Raises:
        AlignmentError: No map was found that can be trusted.
    """
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    if not (isinstance(source, Embeddings) and isinstance(target, Embeddings)):
        raise TypeError("source and target must be Embeddings; see Embeddings.load")
    if method != "auto" and (dictionary is None) == (method in _SUPERVISED):
        need = "needs a" if dictionary is None else "takes no"
        raise ValueError(f"the method {method!r} {need} dictionary")
    threads = thread_count(n_jobs)
    words = [distinct_rows(side, _VOCABULARY) for side in (source, target)]
    known = None if dictionary is None else _known_rows(dictionary, source, target)

    # Each side's table is its frequent words, and then the dictionary's words.
    tables = []
    for i, side in enumerate((source, target)):
        rows = np.fromiter(words[i].values(), np.int64)
        tables.append(unit(side.vectors[rows if known is None else np.r_[rows, known[i]]]))
    x, y = tables
    seeds: dict[str, tuple[Indices, Indices]] = {}
    if known is not None:
        seeds["dictionary"] = np.arange(len(words[0]), len(x)), np.arange(len(words[1]), len(y))
    if method in ("auto", "identical"):
        seeds |= _identical(words[0], words[1], required=method == "identical")

    sizes = len(words[0]), len(words[1])
    with serial_blas():
        if method in _SUPERVISED:
            first = _supervised(method, x, y, *seeds["dictionary"], threads)
            second, start, lead = np.eye(y.shape[1], dtype=np.float32), "dictionary", None
        else:
            if min(sizes) < _FEWEST_WORDS:
                raise AlignmentError(f"self-learning needs at least {_FEWEST_WORDS} words a side")
            with reporting(progress, "starts") as report:
                done = count(1)
                best = Search(x, y, sizes, threads).run(
                    seeds, method != "identical", seed, lambda: report and report(next(done), 0)
                )
            rounds = [(min(size, sizes[0]), min(size, sizes[1])) for size in _LAST_ROUNDS]
            trusted = seeds["dictionary"] if best.start == "dictionary" else None
            first, second = extend(x, y, best.matches, rounds, trusted, threads)
            start, lead = best.start, best.lead
    result = Alignment((source._mapped(first), target._mapped(second)))
    result.start, result.lead = start, lead
    result.pairs = len(seeds[start][0]) if start in seeds else 0
    return result


def _known_rows(
    dictionary: Dictionary, source: Embeddings, target: Embeddings
) -> tuple[Indices, Indices]:
    """The rows of the dictionary's pairs whose words both have a vector."""
    left, right = zip(*oriented(dictionary, source, target), strict=True)
    rows, columns = source._rows(left), target._rows(right)
    usable = (rows >= 0) & (columns >= 0)
    return rows[usable], columns[usable]


def _identical(
    source: dict[str, int], target: dict[str, int], required: bool
) -> dict[str, tuple[Indices, Indices]]:
    places = {word: j for j, word in enumerate(target)}
    pairs = np.array([(i, places[word]) for i, word in enumerate(source) if word in places])
    if required and not len(pairs):
        raise AlignmentError("the two vocabularies have no spelling in common")
    return {"identical": (pairs[:, 0], pairs[:, 1])} if len(pairs) else {}


def _supervised(
    method: str, x: Vectors, y: Vectors, rows: Indices, columns: Indices, threads: int
) -> Vectors:
    if len(rows) < min(x.shape[1], y.shape[1], rows[0], columns[0]) / 2:
        raise AlignmentError(
            f"{len(rows)} pairs cannot fix a map in {x.shape[1]} dimensions; "
            "the method 'auto' can grow one from them"
        )
    if method == "procrustes":
        return orthogonal(x[rows].T @ y[columns])
    return rcsls(x[rows], y[columns], x[: rows[0]], y[: columns[0]], threads)
