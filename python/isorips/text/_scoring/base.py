"""What a scoring method is, and what it is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import isorips
from isorips._metrics import Metric
from isorips.text._scoring.interpolation import Floats
from isorips.text._vocabulary import Sentence, Sentences, Stopwords

MAX_WORDS = 1000

Bar = tuple[float, float]
Words = tuple[list[str], list[str]]  # of a source, and of its target
_Result = TypeVar("_Result")


class Part(NamedTuple):
    """One match, and its share of a distance. A side that has no partner in it is None.

    A bar is named by the two words whose edge ends it, and has its (birth, death) beside them.
    """

    cost: float
    source: str | None
    target: str | None
    source_bar: Bar | None = None
    target_bar: Bar | None = None


class Text(NamedTuple):
    """One side's sentences, with what they are read by."""

    sentences: list[Sentence]
    vectors: Any
    stopwords: Stopwords

    def known(self) -> Iterator[list[str]]:
        """Each sentence's words that have vectors."""
        return (self.vectors.known_words(sentence, self.stopwords) for sentence in self.sentences)


@dataclass
class Pairs:
    """Sentence pairs with no empty side, and the work that `methods` share on them."""

    sources: Sentences
    targets: Sentences
    written: list[Words]
    """All the words of each pair, as written, if a method `needs_text`."""
    texts: Sequence[Text]
    """The sources as they were given, and the targets, if a method `needs_text`."""
    methods: Sequence[Method]
    metric: Metric
    sequence_edges: bool | None
    raw_positions: bool
    threads: int
    _shared: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, work: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """`work(self, *arguments)`, done once however many methods ask."""
        if (work, arguments) not in self._shared:
            self._shared[work, arguments] = work(self, *arguments)
        return cast("_Result", self._shared[work, arguments])

    @cached_property
    def matrices(self) -> list[isorips.Matrices]:
        """The distance matrices of the sources, and those of the targets."""
        return [
            isorips.distance_matrices(
                s.table, rows=s.rows, offsets=s.offsets, metric=self.metric, n_jobs=self.threads
            )
            for s in (self.sources, self.targets)
        ]


class Method(ABC):
    """A distance between two sentences, which can also be taken apart."""

    needs_text = False
    needs_one_space = False
    invertible = False  # whether "inverse_" may stand before its name

    @abstractmethod
    def distances(self, pairs: Pairs) -> Floats:
        """One for each pair."""

    @abstractmethod
    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterable[Part]:
        """Of a single pair, whose rows stand for `words`. Their costs add up to `distance`."""
