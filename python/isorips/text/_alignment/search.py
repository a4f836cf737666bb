"""Self-learning from one start after another, until a result can be trusted.

Self-learning always converges, and a wrong map still puts every word near some other. So a
result is judged against a control: the same procedure from a random start, on the same words.
It passes if it fits clearly better, or if an independent start found the same translations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from isorips._running import ProgressCallback
from isorips.text._alignment.learning import Matches, explore, settle
from isorips.text._alignment.maps import Indices
from isorips.text._alignment.starts import profiles
from isorips.text._numeric import NEIGHBOURHOOD, Vectors, unit

WORDS = 4000  # the most frequent, on which maps are learnt and judged
_AXES = 64
# Words, principal axes, and whether the words' frequency ranks are used.
_SHAPE_STARTS = ((WORDS, _AXES, True), (6000, 96, True), (WORDS, 80, False), (2000, 40, True))

SURE_LEAD = 0.10  # with this lead no other start is tried
LEAST_LEAD = 0.06
_AGREEMENT = 0.4  # the share of words that two starts must translate alike


class AlignmentError(ValueError):
    """No map was found that can be trusted."""


@dataclass(frozen=True)
class Attempt:
    start: str
    matches: Matches
    lead: float
    """How much of the way from the control's fit to a perfect one it goes."""

    def agrees_with(self, other: Attempt) -> bool:
        ours, theirs = (attempt.matches.forward.indices[:, 0] for attempt in (self, other))
        return self.start != other.start and bool(np.mean(ours == theirs) >= _AGREEMENT)


class Search:
    """`x` and `y` are unit vectors: `sizes` words by falling frequency, then any for seeds."""

    def __init__(self, x: Vectors, y: Vectors, sizes: tuple[int, int], threads: int) -> None:
        self._x, self._y, self._sizes, self._threads = x, y, sizes, threads

    def run(
        self,
        seeds: dict[str, tuple[Indices, Indices]],
        from_shape: bool,
        seed: int,
        report: ProgressCallback | None,
    ) -> Attempt:
        random = np.random.default_rng(seed)
        noise = (unit(random.standard_normal((len(v), 8))) for v in self._frequent(WORDS))
        control = self._explored(self._matched(*noise), WORDS, _AXES)
        attempts = [Attempt("random", control, 0.0)]
        for name, learn in self._starts(seeds, from_shape):
            if report:
                report(len(attempts), 0)
            matches = learn()
            lead = (matches.fit - control.fit) / max(1 - control.fit, 1e-3)
            attempts.append(Attempt(name, matches, lead))
            if lead >= SURE_LEAD or attempts[-1].agrees_with(attempts[0]):
                return attempts[-1]
        best = max(attempts[1:], key=lambda attempt: attempt.lead)
        if best.lead >= LEAST_LEAD or any(map(best.agrees_with, attempts)):
            return best
        tried = ", ".join(dict.fromkeys(attempt.start for attempt in attempts[1:]))
        raise AlignmentError(
            f"found no map that can be trusted: the best start (of {tried}) leads a random one "
            f"by {best.lead:.3f}, and a true map by {LEAST_LEAD} or more. The two spaces may "
            "differ too much, or come from too little text; use a dictionary of a few thousand "
            "pairs with the method 'procrustes' or 'rcsls'"
        )

    def _starts(
        self, seeds: dict[str, tuple[Indices, Indices]], from_shape: bool
    ) -> Iterator[tuple[str, Callable[[], Matches]]]:
        for name, (rows, columns) in seeds.items():
            cross = self._x[rows].T @ self._y[columns]
            yield name, partial(settle, *self._frequent(WORDS), cross, self._threads)
            yield name, partial(self._explored, cross, WORDS, _AXES)
        for start in _SHAPE_STARTS if from_shape else ():
            yield "unsupervised", partial(self._from_shape, *start)

    def _frequent(self, count: int) -> tuple[Vectors, Vectors]:
        x, y = self._x[: min(count, self._sizes[0])], self._y[: min(count, self._sizes[1])]
        return unit(x - x.mean(axis=0)), unit(y - y.mean(axis=0))

    def _matched(self, a: Vectors, b: Vectors) -> Matches:
        plain = Matches(a, b, NEIGHBOURHOOD, self._threads)
        return Matches(a, b, NEIGHBOURHOOD, self._threads, plain)

    def _from_shape(self, count: int, axes: int, by_frequency: bool) -> Matches:
        count = min(count, *self._sizes)
        features = (profiles(vectors, by_frequency) for vectors in self._frequent(count))
        return self._explored(self._matched(*features), count, axes)

    def _explored(self, start: Matches | Vectors, count: int, axes: int) -> Matches:
        cross = explore(*self._frequent(count), start, axes, self._threads)
        return settle(*self._frequent(WORDS), cross, self._threads)
