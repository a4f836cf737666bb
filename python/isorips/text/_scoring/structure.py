"""The methods that compare two sentences' distance matrices, or their persistence diagrams.

Each is the root of a sum of squares, so a part costs its square over the distance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import isorips
from isorips.distances import Diagrams
from isorips.text._scoring.base import Bar, Method, Pairs, Part, Words
from isorips.text._scoring.interpolation import (
    Floats,
    assigned_order,
    enlargement,
    matrix_distances,
    word_orders,
)


@dataclass(frozen=True)
class MatrixMethod(Method):
    """`isdm`, `osdm` or `gsdm`: the Frobenius distance, with the smaller matrix enlarged."""

    name: str
    invertible = True

    def distances(self, pairs: Pairs) -> Floats:
        return pairs.shared(_matrix_distances)[self.name]

    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterator[Part]:
        """Each word of the longer sentence, with the nearest word to its place in the shorter."""
        step = 1 if len(words[0]) <= len(words[1]) else -1
        shorter, longer = words[::step]
        small, large = (side[0].astype(np.float64) for side in pair.matrices[::step])
        zoom = enlargement(len(small), len(large))
        enlarged = zoom @ small @ zoom.T
        rows, places = np.arange(len(large)), np.linspace(0, len(small) - 1, len(large))
        partners, difference = np.rint(places).astype(np.int64), large - enlarged
        if self.name == "osdm":
            (order,), (difference,) = assigned_order(large[None], enlarged[None], 1)
            partners = partners[order]
        elif self.name == "gsdm":
            (p,), (q,), (left,) = word_orders(large[None], small[None], 1)
            if np.linalg.norm(left) < np.linalg.norm(difference):
                rows, partners, difference = p, q[partners], left
        for i, j, square in zip(rows, partners, (difference**2).sum(axis=1).tolist(), strict=True):
            source, target = (shorter[j], longer[i])[::step]
            yield Part(distance and square / distance, source, target)


def _matrix_distances(pairs: Pairs) -> dict[str, Floats]:
    names = [method.name for method in pairs.methods if isinstance(method, MatrixMethod)]
    return matrix_distances(pairs.matrices[0], pairs.matrices[1], names, pairs.threads)


@dataclass(frozen=True)
class DiagramMethod(Method):
    """`pd` and `opd`: the 2-Wasserstein distance between the finite bars of one dimension."""

    dim: int
    ordered: bool
    """Whether a bar also has the positions of the two words whose edge ends it."""
    invertible = True

    def distances(self, pairs: Pairs) -> Floats:
        first, second = self._diagrams(pairs)
        return isorips.paired_distances(first, second, **self._matching, n_jobs=pairs.threads)

    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterator[Part]:
        diagrams, labels = [side.points for side in self._diagrams(pair)], []
        batches = pair.shared(_persistence, self.joins(pair))
        for batch, points, names in zip(batches, diagrams, words, strict=True):
            edges = batch.death_edges[self.dim][batch.diagrams[self.dim][:, 1] < np.inf]
            own: list[tuple[str | None, Bar | None]] = [
                (f"{names[u]} \N{EN DASH} {names[v]}", (point[0], point[1]))
                for (u, v), point in zip(edges.tolist(), points.tolist(), strict=True)
            ]
            labels.append([*own, (None, None)])  # the diagonal is row -1
        matching = isorips.match_diagrams(*diagrams, **self._matching)
        for (i, j), length in zip(matching.pairs.tolist(), matching.lengths.tolist(), strict=True):
            (source, source_bar), (target, target_bar) = labels[0][i], labels[1][j]
            yield Part(distance and length**2 / distance, source, target, source_bar, target_bar)

    def joins(self, pairs: Pairs) -> bool:
        """Whether neighbouring words are joined. In dimension 0 that would leave no bars."""
        if pairs.sequence_edges is None:
            return self.ordered and self.dim == 1
        return bool(pairs.sequence_edges) and self.dim > 0

    @property
    def _matching(self) -> dict[str, Any]:
        return {"metric": "order_aware" if self.ordered else "wasserstein", "order": 2, "ground": 2}

    def _diagrams(self, pairs: Pairs) -> Iterator[Diagrams]:
        batches = pairs.shared(_persistence, self.joins(pairs))
        for batch, matrices in zip(batches, pairs.matrices, strict=True):
            bars, offsets = batch.diagrams[self.dim], batch.offsets[self.dim]
            # Column by column: NumPy is several times slower along an axis of length 2.
            points = np.empty((len(bars), 4 if self.ordered else 2))
            points[:, 0], points[:, 1] = bars.T
            if self.ordered:
                last = np.maximum(matrices.sizes - 1.0, 1.0)
                scale = 1.0 if pairs.raw_positions else np.repeat(last, np.diff(offsets))
                np.divide(batch.death_edges[self.dim][:, 0], scale, out=points[:, 2])
                np.divide(batch.death_edges[self.dim][:, 1], scale, out=points[:, 3])
            finite = np.flatnonzero(bars[:, 1] < np.inf)
            points = points if len(finite) == len(bars) else points.take(finite, axis=0)
            yield Diagrams(points, np.searchsorted(finite, offsets))


def _persistence(pairs: Pairs, joined: bool) -> list[isorips.PersistenceBatch]:
    """Of each side, up to the highest dimension that a method needs with these edges."""
    methods = [method for method in pairs.methods if isinstance(method, DiagramMethod)]
    maxdim = max(method.dim for method in methods if method.joins(pairs) == joined)
    return [
        isorips.persistence_batch(side, maxdim, sequence_edges=joined, n_jobs=pairs.threads)
        for side in pairs.matrices
    ]
