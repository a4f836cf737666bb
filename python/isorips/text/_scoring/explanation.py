"""`explain`: one pair's distances, taken apart into what each word and bar costs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import isorips
from isorips._metrics import Metric
from isorips.text._scoring.combination import Combination
from isorips.text._scoring.interpolation import Floats, column_order, enlargement, word_orders
from isorips.text._scoring.methods import (
    CONTROLS,
    DEFAULT_METHODS,
    INVERSE,
    MATRIX_METHODS,
    STRUCTURAL,
    _diagrams,
    _joined,
    diagram_options,
)
from isorips.text._scoring.pairs import score_pairs
from isorips.text._scoring.transport import Spellings, cosine_costs, nearest_words, transport_plans
from isorips.text._vocabulary import (
    FAULTS,
    Sentence,
    SentenceReader,
    Sentences,
    Stopwords,
    WordVectors,
    rereadable,
    split_words,
)

Bar = tuple[float, float]


class Part(NamedTuple):
    """One match, and its share of a distance. A side that has no partner in it is None.

    A bar is named by the two words whose edge ends it, and has its (birth, death) beside them.
    """

    cost: float
    source: str | None
    target: str | None
    source_bar: Bar | None = None
    target_bar: Bar | None = None


class Account(NamedTuple):
    """A distance, and its parts, dearest first. Their costs add up to it."""

    distance: float
    parts: list[Part]


class Explanation(dict[str, Account]):
    """An `Account` for each method. `print` shows them as tables."""

    source_words: list[str]
    target_words: list[str]

    def __str__(self) -> str:
        lines = [
            f"source words: {' '.join(self.source_words)}",
            f"target words: {' '.join(self.target_words)}",
        ]
        for name, (distance, parts) in self.items():
            lines += ["", f"{name} {distance:.4f}"]
            sources = [_label(part.source, part.source_bar) for part in parts]
            width = max(map(len, sources), default=0)
            for part, source in zip(parts, sources, strict=True):
                target = _label(part.target, part.target_bar)
                lines.append(f"  {part.cost:7.4f}  {source:<{width}}  {target}".rstrip())
        return "\n".join(lines)


def _label(words: str | None, bar: Bar | None) -> str:
    return f"{words} [{bar[0]:.2f}, {bar[1]:.2f})" if bar else words or ""


class _Side(NamedTuple):
    words: list[str]
    sentence: Sentences


def explain(
    source: Sentence,
    target: Sentence,
    source_embeddings: WordVectors | None = None,
    target_embeddings: WordVectors | None = None,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    *,
    stopwords: Sequence[Stopwords] | None = None,
    combination: Combination | None = None,
    columns: Mapping[str, float] | None = None,
    metric: Metric = "euclidean",
    sequence_edges: bool | None = None,
    raw_positions: bool = False,
) -> Explanation:
    """Why one pair scores as it does. The arguments are those of `score_pairs`, for one pair.

    Most distances are the root of a sum of squares. A part then costs its square over the
    distance, so that the costs add up to the distance itself. A distance of NaN has no parts.
    """
    source, target = rereadable(source), rereadable(target)
    stops: Any = stopwords
    if isinstance(stopwords, list | tuple):
        stops = list(map(rereadable, stopwords))
    scores = score_pairs(
        [source],
        [target],
        source_embeddings,
        target_embeddings,
        methods,
        stopwords=stops,
        combination=combination,
        columns={name: [value] for name, value in ({} if columns is None else columns).items()},
        metric=metric,
        sequence_edges=sequence_edges,
        raw_positions=raw_positions,
    )
    a = _read(source, source_embeddings, stops and stops[0], "source")
    b = _read(target, target_embeddings, stops and stops[1], "target")

    def parts(name: str, distance: float) -> Iterable[Part]:
        if name in STRUCTURAL:
            squares = (
                _matrix_squares(name, a, b, metric)
                if name in MATRIX_METHODS
                else _bar_squares(name, a, b, metric, sequence_edges, raw_positions)
            )
            return [p._replace(cost=p.cost / distance if distance else 0.0) for p in squares]
        if name == "clm":
            return _transport_parts(a, b)
        if name == "nearest":
            words = split_words([source, target])
            return _nearest_parts(a, b, Spellings(words[0], words[1], b.words))
        if name in FAULTS:
            words = split_words([source, target])
            return [Part(1 / len(words[1]), None, fault) for fault in FAULTS[name](*words)]
        if name in CONTROLS:
            return [Part(distance, f"words: {len(a.words)}", f"words: {len(b.words)}")]
        if combination is not None and name == "combined":
            return [Part(float(t[0]), n, None) for n, t in combination._terms(scores).items()]
        return [Part(distance, name.removeprefix(INVERSE), None)]

    found = Explanation()
    found.source_words, found.target_words = a.words, b.words
    for name, (distance,) in scores.items():
        own = [] if math.isnan(distance) else parts(name, float(distance))
        found[name] = Account(float(distance), sorted(own, key=lambda part: -part.cost))
    return found


def _read(sentence: Sentence, vectors: Any, stopwords: Stopwords, side: str) -> _Side:
    reader = SentenceReader([sentence], vectors, stopwords, side)
    found = reader.read(1)
    if reader.reads_vectors:
        return _Side([f"#{i}" for i in range(len(found.rows))], found)
    return _Side(vectors.known_words(sentence, stopwords), found)


def _matrix(side: _Side, metric: Metric) -> isorips.Matrices:
    found = side.sentence
    return isorips.distance_matrices(
        found.table, rows=found.rows, offsets=found.offsets, metric=metric
    )


def _matrix_squares(name: str, a: _Side, b: _Side, metric: Metric) -> Iterator[Part]:
    """Each word of the longer sentence, with the nearest word to its place in the shorter."""
    sides = sorted((a, b), key=lambda side: len(side.words))
    small, large = (_matrix(side, metric)[0].astype(np.float64) for side in sides)
    zoom = enlargement(len(small), len(large))
    enlarged = zoom @ small @ zoom.T
    rows, partners = np.arange(len(large)), np.rint(np.linspace(0, len(small) - 1, len(large)))
    partners, difference = partners.astype(np.int64), large - enlarged
    if name == "osdm":
        (order,) = column_order(large[None], enlarged[None], 1)
        partners, difference = partners[order], large - enlarged[order]
    elif name == "gsdm":
        (p,), (q,), (left,) = word_orders(large[None], small[None], 1)
        if np.linalg.norm(left) < np.linalg.norm(difference):
            rows, partners, difference = p, q[partners], left
    for i, j, square in zip(rows, partners, (difference**2).sum(axis=1).tolist(), strict=True):
        words = sides[0].words[j], sides[1].words[i]
        yield Part(square, *(words if sides[0] is a else words[::-1]))


def _bar_squares(
    name: str, a: _Side, b: _Side, metric: Metric, sequence_edges: bool | None, raw_positions: bool
) -> Iterator[Part]:
    dim, joined = int(name[-1]), _joined(name, sequence_edges)
    diagrams, labels = [], []
    for side in a, b:
        matrix = _matrix(side, metric)
        batch = isorips.persistence_batch(matrix, dim, sequence_edges=joined)
        points = _diagrams(batch, dim, matrix.sizes, name.startswith("o"), raw_positions).points
        edges = batch.death_edges[dim][batch.diagrams[dim][:, 1] < np.inf].tolist()
        own: list[tuple[str | None, Bar | None]] = [
            (f"{side.words[u]} \N{EN DASH} {side.words[v]}", (point[0], point[1]))
            for (u, v), point in zip(edges, points.tolist(), strict=True)
        ]
        diagrams.append(points)
        labels.append([*own, (None, None)])  # the diagonal is row -1
    matching = isorips.match_diagrams(*diagrams, **diagram_options(name))
    for (i, j), length in zip(matching.pairs.tolist(), matching.lengths.tolist(), strict=True):
        (source, source_bar), (target, target_bar) = labels[0][i], labels[1][j]
        yield Part(length**2, source, target, source_bar, target_bar)


def _transport_parts(a: _Side, b: _Side) -> Iterator[Part]:
    """Each word of the longer sentence, with the word that takes the most of it."""
    flat, (costs,) = cosine_costs(a.sentence, b.sentence)
    plan = transport_plans(a.sentence, b.sentence, flat, 1).reshape(costs.shape)
    spent: Floats = costs * plan
    if len(a.words) > len(b.words):
        for word, own, row in zip(a.words, spent, plan, strict=True):
            yield Part(float(own.sum()), word, b.words[row.argmax()])
    else:
        for word, own, column in zip(b.words, spent.T, plan.T, strict=True):
            yield Part(float(own.sum()), a.words[column.argmax()], word)


def _nearest_parts(a: _Side, b: _Side, words: Spellings) -> Iterator[Part]:
    found = nearest_words(cosine_costs(a.sentence, b.sentence)[1][0], words)
    for i, j, cost in found:
        yield Part(cost / len(found), None if i is None else a.words[i], b.words[j])
