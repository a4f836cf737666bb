"""`align`: two languages' word vectors brought into one space."""

from itertools import compress

import numpy as np

from isorips._running import Progress, ProgressCallback, reporting, thread_count
from isorips._settings import check_choice
from isorips.text._alignment.dictionaries import Dictionary
from isorips.text._alignment.learning import extend
from isorips.text._alignment.maps import Indices, orthogonal, rcsls
from isorips.text._alignment.search import AlignmentError, Search
from isorips.text._alignment.translation import distinct_rows, frequent_vectors, oriented
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import serial_blas, unit

Pairs = tuple[Indices, Indices]  # rows of the source, and of the target

METHODS = ("auto", "unsupervised", "identical", "procrustes", "rcsls")
_SUPERVISED = ("procrustes", "rcsls")
_VOCABULARY = 50_000  # words that self-learning looks at; rarer ones are noisier
_RCSLS_WORDS = 30_000  # the frequent words that RCSLS tells a translation apart from
_LAST_ROUNDS = (10_000, 20_000)
_FEWEST_WORDS = 20


class Alignment(tuple[Embeddings, Embeddings]):
    """The source and target embeddings in one space, with how they came there."""

    start: str
    """What the map grew from: "dictionary", "identical" or "unsupervised"."""
    pairs: int
    """The pairs of words that it began with."""
    lead: float | None
    """(fit - control) / (1 - control), where a fit is the mean cosine of the matched words and the
    control is a random start's fit. None for the methods without self-learning."""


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
    """Maps two languages' word vectors into one space, and returns the two.

    Args:
        source, target: Each language's embeddings. Their dimensions may differ.
        method: "auto" self-learns from the most reliable start that works: the dictionary if
            there is one, then identical spellings, then the shapes of the spaces alone.
            "identical" and "unsupervised" allow only that start. "procrustes" and "rcsls" fit
            the dictionary, and return the target as it is.
        dictionary: Pairs of (source word, target word), or a file of them.
        seed: Fixes the random start that the result is judged against.
        n_jobs: Threads. By default, every usable core.
        progress: True for a bar that counts the starts, or a function of (done, total).

    Raises:
        AlignmentError: No map was found that can be trusted.
    """
    check_choice("method", method, METHODS)
    if not (isinstance(source, Embeddings) and isinstance(target, Embeddings)):
        raise TypeError("source and target must be Embeddings; see Embeddings.load")
    if method != "auto" and (dictionary is None) == (method in _SUPERVISED):
        need = "needs a" if dictionary is None else "takes no"
        raise ValueError(f"the method {method!r} {need} dictionary")
    threads = thread_count(n_jobs)
    known = None if dictionary is None else _known_rows(dictionary, source, target)
    with serial_blas():
        if known is not None and method in _SUPERVISED:
            result = Alignment((_fitted(source, target, method, known, threads), target))
            result.start, result.pairs, result.lead = "dictionary", len(known[0]), None
            return result
        with reporting(progress, "starts") as report:
            return _learnt(source, target, method, known, seed, threads, report)


def _fitted(
    source: Embeddings, target: Embeddings, method: str, known: Pairs, threads: int
) -> Embeddings:
    x, y = (
        side.vectors[rows].astype(np.float32, copy=False)
        if side._normalized
        else unit(side.vectors[rows])
        for side, rows in zip((source, target), known, strict=True)
    )
    if len(x) < min(*source.vectors.shape, *target.vectors.shape) / 2:
        raise AlignmentError(
            f"{len(x)} pairs cannot fix a map in {x.shape[1]} dimensions; "
            "the method 'auto' can grow one from them"
        )
    if method == "procrustes":
        matrix = orthogonal(x.T @ y)
    else:
        all_x, all_y = (frequent_vectors(side, _RCSLS_WORDS) for side in (source, target))
        matrix = rcsls(x, y, all_x, all_y, threads)
    return source._mapped(matrix, threads)


def _learnt(
    source: Embeddings,
    target: Embeddings,
    method: str,
    known: Pairs | None,
    seed: int,
    threads: int,
    report: ProgressCallback | None,
) -> Alignment:
    words = distinct_rows(source, _VOCABULARY), distinct_rows(target, _VOCABULARY)
    sizes = len(words[0]), len(words[1])
    if min(sizes) < _FEWEST_WORDS:
        raise AlignmentError(f"self-learning needs at least {_FEWEST_WORDS} words a side")
    # Each side's table is its frequent words, and then the dictionary's words.
    x, y = (
        unit(side.vectors[[*words[i].values(), *(known[i] if known else ())]])
        for i, side in enumerate((source, target))
    )
    seeds: dict[str, Pairs] = {}
    if known is not None:
        seeds["dictionary"] = np.arange(sizes[0], len(x)), np.arange(sizes[1], len(y))
    if method != "unsupervised":
        seeds |= _identical(*words, required=method == "identical")
    best = Search(x, y, sizes, threads).run(seeds, method != "identical", seed, report)
    rounds = [(min(size, sizes[0]), min(size, sizes[1])) for size in _LAST_ROUNDS]
    trusted = seeds["dictionary"] if best.start == "dictionary" else None
    first, second = extend(x, y, best.matches, rounds, trusted, threads)
    pairs = len(seeds[best.start][0]) if best.start in seeds else 0
    result = Alignment((source._mapped(first, threads), target._mapped(second, threads)))
    result.start, result.pairs, result.lead = best.start, pairs, best.lead
    return result


def _known_rows(dictionary: Dictionary, source: Embeddings, target: Embeddings) -> Pairs:
    """The rows of the dictionary's pairs whose words both have a vector."""
    pairs = oriented(dictionary, source, target)
    rows = source._rows([word for word, _ in pairs])
    columns = target._rows([word for _, word in compress(pairs, (rows >= 0).tolist())])
    return rows[rows >= 0][columns >= 0], columns[columns >= 0]


def _identical(source: dict[str, int], target: dict[str, int], required: bool) -> dict[str, Pairs]:
    places = {word: j for j, word in enumerate(target)}
    pairs = np.array([(i, places[word]) for i, word in enumerate(source) if word in places])
    if required and not len(pairs):
        raise AlignmentError("the two vocabularies have no spelling in common")
    return {"identical": (pairs[:, 0], pairs[:, 1])} if len(pairs) else {}
