"""`explain`: one pair's distances, taken apart into what each word and bar costs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from isorips._metrics import Metric
from isorips.text._scoring.base import Bar, Pairs, Part, Text
from isorips.text._scoring.combination import Combination
from isorips.text._scoring.methods import DEFAULT_METHODS, INVERSE, methods_behind
from isorips.text._scoring.pairs import score_pairs
from isorips.text._vocabulary import (
    Sentence,
    SentenceReader,
    Sentences,
    Stopwords,
    WordVectors,
    rereadable,
    split_words,
)


class Account(NamedTuple):
    """A distance, and its parts, costliest first. Their costs add up to it."""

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
    texts = (
        Text([source], source_embeddings, stops and stops[0]),
        Text([target], target_embeddings, stops and stops[1]),
    )
    (source_words, a), (target_words, b) = _read(texts[0], "source"), _read(texts[1], "target")
    used, written = methods_behind(scores), []
    if any(method.needs_text for method in used.values()):
        both = source_embeddings, target_embeddings
        written = [(split_words([source], 0, both)[0], split_words([target], 0, both[::-1])[0])]
    settings = list(used.values()), metric, sequence_edges, raw_positions, 1
    pair = Pairs(a, b, written, texts, *settings)

    def parts(name: str, distance: float) -> Iterable[Part]:
        if name in used:
            return used[name].parts(pair, (source_words, target_words), distance)
        if combination is not None and name == "combined":
            return [Part(float(t[0]), n, None) for n, t in combination._terms(scores).items()]
        return [Part(distance, name.removeprefix(INVERSE), None)]

    found = Explanation()
    found.source_words, found.target_words = source_words, target_words
    for name, (distance,) in scores.items():
        own = [] if math.isnan(distance) else parts(name, float(distance))
        found[name] = Account(float(distance), sorted(own, key=lambda part: -part.cost))
    return found


def _read(text: Text, side: str) -> tuple[list[str], Sentences]:
    reader = SentenceReader(*text, side)
    found = reader.read(1)
    if reader.reads_vectors:
        return [f"#{i}" for i in range(len(found.rows))], found
    return next(text.known()), found
