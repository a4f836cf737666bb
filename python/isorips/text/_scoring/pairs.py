"""`score_pairs`: a corpus goes through the methods in pieces of bounded size."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np
from numpy.typing import ArrayLike

from isorips._inputs import as_reals
from isorips._metrics import Metric
from isorips._running import Progress, reporting, thread_count
from isorips.text._embeddings import Encoder, require_one_space
from isorips.text._scoring.base import MAX_WORDS, Pairs, Text
from isorips.text._scoring.combination import Combination
from isorips.text._scoring.interpolation import Floats, Indices
from isorips.text._scoring.methods import (
    DEFAULT_METHODS,
    INVERSE,
    inverse,
    is_method,
    method_names,
    methods_behind,
)
from isorips.text._vocabulary import (
    Sentence,
    SentenceReader,
    Sentences,
    Stopwords,
    WordVectors,
    rereadable,
    split_words,
    stopword_pair,
)

# Larger pieces spread the cost of each call over more pairs, and take more memory.
BATCH = 8192  # pairs read at a time
_VECTOR_BATCH = 1024  # the same, for sentences that bring their vectors or are encoded
_ENTRIES = 1 << 21  # entries of one side's distance matrices held at a time


@dataclass(frozen=True)
class Coverage:
    """Running words that were found, and not found, in one side's vocabulary."""

    known: int = 0
    unknown: int = 0

    @property
    def share(self) -> float:
        """The known words among all, stop words and punctuation aside; NaN without words."""
        total = self.known + self.unknown
        return self.known / total if total else float("nan")

    def __add__(self, other: Coverage) -> Coverage:
        return Coverage(self.known + other.known, self.unknown + other.unknown)


class Scores(dict[str, Floats]):
    """A distance for each pair, by method. Smaller is closer."""

    source_coverage = Coverage()
    target_coverage = Coverage()
    empty = 0
    """Pairs that are NaN because a side has no known word."""
    too_long = 0
    """Pairs that are NaN because of `skip_long`."""


class SentenceTooLong(ValueError):
    """The `side`'s sentence number `index`, counting from 0, has more `words` than the limit."""

    def __init__(self, side: str, index: int, words: int) -> None:
        super().__init__(side, index, words)
        self.side, self.index, self.words = side, index, words

    def at(self, place: str, remedy: str) -> str:
        """The message, for a caller who knows the sentence's place by another name."""
        words = f"{self.words:,} known words" if self.side == "pair" else f"{self.words:,} words"
        return f"{place}: a sentence has {words}, and the limit is {MAX_WORDS:,}; split it{remedy}"

    def __str__(self) -> str:
        return self.at(f"{self.side} {self.index}", ", or pass skip_long=True to skip it")


def score_pairs(
    sources: Iterable[Sentence],
    targets: Iterable[Sentence],
    source_embeddings: WordVectors | None = None,
    target_embeddings: WordVectors | None = None,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    *,
    stopwords: Sequence[Stopwords] | None = None,
    combination: Combination | None = None,
    columns: Mapping[str, ArrayLike] | None = None,
    metric: Metric = "euclidean",
    sequence_edges: bool | None = None,
    raw_positions: bool = False,
    skip_long: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Scores:
    """The distance between each source sentence and its target, by each method.

    Args:
        sources, targets: Equally many sentences, in any iterable. Each is a string, a list of
            tokens, or a (words, dimensions) array that is used as it is.
        source_embeddings, target_embeddings: Each side's `Embeddings` or `Encoder`, unless it is
            given as arrays. Only "clm", "nearest" and "matching" need the two to share one space,
            and refuse unaligned vectors.
        methods: From "isdm", "osdm", "gsdm", "pd0" to "pd2", "opd0" to "opd2", "clm",
            "nearest", "matching", "untranslated", "repeated", "length" and "size".
            "inverse_isdm" and its like are minus one over the distance.
        stopwords: The words to leave out, as (source, target). Each is a list, a file, the name
            of a language, or None.
        combination: Adds its weighted sum as "combined", and the methods that it needs.
        columns: Your own numbers for each pair, by name, for a combination to use. They are
            copied into the result.
        metric: The distance between two word vectors, as for `isorips.distance_matrices`.
        sequence_edges: Whether neighbouring words are joined at 0, in dimensions 1 and 2.
            By default they are for "opd1" alone.
        raw_positions: Count positions in words, not as a share of the sentence.
        skip_long: Give NaN, not an error, for a sentence of more than 1,000 known words.
        n_jobs: Threads. By default, every usable core.
        progress: True for a bar, or a function of (done, total).

    Returns:
        A dict of one float a pair for each method, NaN where a side has no known word. It
        also has `source_coverage`, `target_coverage`, `empty` and `too_long`.
    """
    own = {} if columns is None else _own_columns(columns)
    terms = [name for name in combination.weights if name not in own] if combination else []
    if unknown := [name for name in terms if not is_method(name)]:
        raise ValueError(f"the combination needs {unknown[0]!r}, which is no method; pass a column")
    names = method_names([*method_names(methods), *terms])
    bases = methods_behind(names)
    stopwords = stopword_pair(stopwords)
    textual = [name for name, method in bases.items() if method.needs_text]
    sides = (
        _Reader(sources, source_embeddings, stopwords[0], "source", textual, target_embeddings),
        _Reader(targets, target_embeddings, stopwords[1], "target", textual, source_embeddings),
    )
    for name, method in bases.items():
        if method.needs_one_space and not any(side.reads_vectors for side in sides):
            require_one_space(source_embeddings, target_embeddings, name)
    total = len(sources) if isinstance(sources, Sized) else 0
    if isinstance(sources, Sized):
        if isinstance(targets, Sized) and len(targets) != total:
            raise ValueError(f"there are {total} sources but {len(targets)} targets")
        _check_lengths(own, total)
    settings = list(bases.values()), metric, sequence_edges, raw_positions, thread_count(n_jobs)
    scores = Scores()
    parts: dict[str, list[Floats]] = {name: [np.empty(0)] for name in bases}
    with reporting(progress, "pairs") as report:
        for done, a, b in _batches(*sides):
            for name in bases:
                parts[name].append(np.full(len(a), np.nan))
            usable = _admit(a, b, done, skip_long, scores)
            for piece in _pieces(usable, np.maximum(a.sizes, b.sizes)):
                written = [(sides[0].words[i], sides[1].words[i]) for i in piece] if textual else []
                texts = [side.text(piece) for side in sides] if textual else []
                pairs = Pairs(a.take(piece), b.take(piece), written, texts, *settings)
                for name, method in bases.items():
                    parts[name][-1][piece] = method.distances(pairs)
            if report:
                report(done + len(a), total)
    distances = {name: np.concatenate(parts.pop(name)) for name in bases}
    for name in names:
        values = distances[name.removeprefix(INVERSE)]
        scores[name] = values if name in distances else inverse(values)
    _check_lengths(own, len(scores[names[0]]))
    scores.update(own)
    if combination is not None:
        scores["combined"] = combination(scores)
    return scores


def _own_columns(columns: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    own = {}
    for name in columns:
        if is_method(name) or name == "combined":
            raise ValueError(f"a column cannot be named {name!r}, as a score is")
        try:
            own[name] = as_reals(columns[name]).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"the column {name!r} must hold numbers: {error}") from None
        if own[name].ndim != 1 or np.isinf(own[name]).any():
            raise ValueError(f"the column {name!r} must hold one finite number, or NaN, a pair")
    return own


def _check_lengths(columns: dict[str, Floats], pairs: int) -> None:
    for name, column in columns.items():
        if len(column) != pairs:
            raise ValueError(f"the column {name!r} has {len(column)} values for {pairs} pairs")


class _Reader:
    """A `SentenceReader` that also keeps its last batch's words, for the `textual` methods."""

    def __init__(
        self,
        sentences: Iterable[Sentence],
        vectors: WordVectors | None,
        stopwords: Stopwords,
        side: str,
        textual: list[str],
        other: WordVectors | None,
    ) -> None:
        self._cutters = vectors, other
        self.words: list[list[str]] = []
        self._batch: list[Sentence] = []
        self._texts: Iterator[Sentence] | None = None
        self._vectors = vectors
        self._stopwords = stopwords
        if textual:
            if isinstance(sentences, Sized):  # a string or a table is refused before it is wrapped
                SentenceReader(sentences, vectors, None, side)
            sentences, self._texts = tee(map(rereadable, sentences))
        if isinstance(vectors, Encoder):
            vectors = vectors._limited(MAX_WORDS)
        self._reader = SentenceReader(sentences, vectors, self._stopwords, side)
        self.reads_vectors = self._reader.reads_vectors
        self.heavy = isinstance(vectors, Encoder) or self.reads_vectors
        if textual and self.reads_vectors:
            raise ValueError(f"{textual[0]} needs the {side}s as text, with their embeddings")

    def read(self, count: int) -> Sentences:
        found = self._reader.read(count)
        if self._texts is not None:
            self._batch = list(islice(self._texts, count))
            self.words = split_words(self._batch, 0, self._cutters)
        return found

    def text(self, chosen: Indices) -> Text:
        return Text([self._batch[i] for i in chosen.tolist()], self._vectors, self._stopwords)


def _batches(sources: _Reader, targets: _Reader) -> Iterator[tuple[int, Sentences, Sentences]]:
    """Both sides in step, with the number of pairs before them."""
    count = _VECTOR_BATCH if sources.heavy or targets.heavy else BATCH
    done = 0
    while True:
        a, b = sources.read(count), targets.read(count)
        if len(a) != len(b):
            side = "sources" if len(a) < len(b) else "targets"
            raise ValueError(f"the {side} ran out after {done + min(len(a), len(b))} sentences")
        if not a:
            return
        yield done, a, b
        done += len(a)


def _admit(a: Sentences, b: Sentences, done: int, skip_long: bool, scores: Scores) -> Indices:
    """The pairs that can be scored. The others, and the words, are counted in `scores`."""
    longer = np.maximum(a.sizes, b.sizes)
    empty = np.minimum(a.sizes, b.sizes) == 0
    too_long = (longer > MAX_WORDS) & ~empty
    if too_long.any() and not skip_long:
        index = int(too_long.argmax())
        raise SentenceTooLong("pair", done + index, int(longer[index]))
    scores.source_coverage += Coverage(len(a.rows), a.unknown)
    scores.target_coverage += Coverage(len(b.rows), b.unknown)
    scores.empty += int(empty.sum())
    scores.too_long += int(too_long.sum())
    return np.flatnonzero(~(empty | too_long))


def _pieces(pairs: Indices, sizes: Indices) -> list[Indices]:
    """Pairs in groups of bounded memory. Like sizes go together, which suits `isdm`."""
    pairs = pairs[np.argsort(sizes[pairs], kind="stable")]
    piece = np.cumsum(sizes[pairs] ** 2) // _ENTRIES
    return np.split(pairs, np.flatnonzero(np.diff(piece)) + 1) if len(pairs) else []
