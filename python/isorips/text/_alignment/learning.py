"""Self-learning: a map gives a dictionary, and the dictionary gives a better map.

VecMap escapes poor optima by thinning its dictionaries at random. Here each word takes the
expectation of that draw: its best matches by CSLS, with weights that fall by rank. Without the
noise a step can carry momentum, and the search can begin on a few principal axes, so it ends in
tens of cheap steps where VecMap takes hundreds of costly ones.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from isorips.text._alignment.maps import Indices, orthogonal, pooled, reweighted
from isorips.text._alignment.starts import principal_axes
from isorips.text._numeric import NEIGHBOURHOOD, Neighbours, Vectors, best_first, nearest, unit

_PATIENCE = 8  # steps over which the fit must rise by _PROGRESS
_PROGRESS = 1e-3


@dataclass(frozen=True)
class Stage:
    keep: float  # the share that thinning would keep; less explores more
    k: int  # matches a word, enough to hold most of the weight
    momentum: float
    steps: int


_COARSE = Stage(keep=0.1, k=20, momentum=0.9, steps=100)
_FINE = Stage(keep=0.5, k=10, momentum=0.5, steps=12)


class Matches:
    """Each side's nearest on the other by CSLS, given estimates of their hubness.

    The hubness rides in two more dimensions, so one product gives both directions.
    """

    def __init__(
        self, x: Vectors, y: Vectors, k: int, threads: int, earlier: Matches | None = None
    ) -> None:
        hx, hy = earlier.hubness if earlier else (np.zeros(len(v), np.float32) for v in (x, y))
        left = np.column_stack([x, np.ones_like(hx), -hx / 2])
        right = np.column_stack([y, -hy / 2, np.ones_like(hy)])
        self.forward, self.backward = nearest(left, right, k, k, threads)
        cosines = [
            Neighbours(found.values + (own[:, None] + other[found.indices]) / 2, found.indices)
            for found, own, other in ((self.forward, hx, hy), (self.backward, hy, hx))
        ]
        self.hubness: tuple[Vectors, Vectors] = cosines[0].hubness(), cosines[1].hubness()
        self.fit = float(np.mean([found.values[:, 0].mean() for found in cosines]))
        """The mean cosine between a word and its match."""
        self._cosines = cosines

    def cross(self, x: Vectors, y: Vectors, keep: float) -> Vectors:
        """The sum over matches of their weighted outer products, in any coordinates."""
        weights = ((1 - keep) ** np.arange(max(self.forward.indices.shape))).astype(np.float32)
        forward, backward = pooled(self.forward, weights, y), pooled(self.backward, weights, x)
        return np.asarray(x.T @ forward + backward.T @ y)

    def mutual(self) -> tuple[Indices, Indices]:
        """The pairs of words that are each other's best match, by the hubness just measured."""
        forward, backward = (
            best_first(2 * found.values - other[found.indices], found.indices, 1).indices[:, 0]
            for found, other in zip(self._cosines, self.hubness[::-1], strict=True)
        )
        rows = np.flatnonzero(backward[forward] == np.arange(len(forward)))
        return rows, forward[rows]


def _climb(x: Vectors, y: Vectors, cross: Vectors, stage: Stage, threads: int) -> Matches:
    matrix = orthogonal(cross)
    matches = Matches(x @ matrix, y, stage.k, threads)
    fits: list[float] = []
    for _ in range(stage.steps):
        previous, matrix = matrix, orthogonal(matches.cross(x, y, stage.keep))
        ahead = orthogonal(matrix + np.float32(stage.momentum) * (matrix - previous))
        matches = Matches(x @ ahead, y, stage.k, threads, matches)
        fits.append(matches.fit)
        if len(fits) > _PATIENCE and fits[-1] - fits[-1 - _PATIENCE] < _PROGRESS:
            break
    return matches


def explore(x: Vectors, y: Vectors, start: Matches | Vectors, count: int, threads: int) -> Vectors:
    """From a poor cross-covariance or poor matches to a fair one, on `count` principal axes."""
    cross = start.cross(x, y, _COARSE.keep) if isinstance(start, Matches) else start
    a, b = (principal_axes(v, min(count, x.shape[1], y.shape[1])) for v in (x, y))
    matches = _climb(unit(x @ a), unit(y @ b), a.T @ cross @ b, _COARSE, threads)
    return matches.cross(x, y, _FINE.keep)


def settle(x: Vectors, y: Vectors, cross: Vectors, threads: int) -> Matches:
    """From a fair cross-covariance to the best matches, in all dimensions."""
    return _climb(x, y, cross, _FINE, threads)


def extend(
    x: Vectors,
    y: Vectors,
    matches: Matches,
    sizes: list[tuple[int, int]],
    known: tuple[Indices, Indices] | None,
    threads: int,
) -> tuple[Vectors, Vectors]:
    """The final maps, from mutual matches among ever more words and from the known pairs."""

    def fitted(found: Matches) -> tuple[Vectors, Vectors]:
        rows, columns = found.mutual() if known is None else np.hstack([found.mutual(), known])
        return reweighted(x[rows], y[columns])

    for m, n in sizes:
        first, second = fitted(matches)
        matches = Matches(unit(x[:m] @ first), unit(y[:n] @ second), NEIGHBOURHOOD, threads)
    return fitted(matches)
