"""`clm`: the cost of moving one sentence's words onto the other's."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from isorips import _native
from isorips.text._embeddings import _unit
from isorips.text._interpolation import Floats
from isorips.text._sentences import Sentences, _offsets

# Less comes nearer to exact transport, and takes more rounds. Quality scores barely notice.
ENTROPY = 0.05


def transport(a: Sentences, b: Sentences, threads: int) -> tuple[Floats, Floats]:
    """Each pair's matrix of cosine costs and its plan, flat, one pair after another."""
    if a.table.shape[1] != b.table.shape[1]:
        raise ValueError(
            "clm needs both languages in one space, but the vectors have "
            f"{a.table.shape[1]} and {b.table.shape[1]} dimensions"
        )
    bounds = _offsets(a.sizes * b.sizes)
    costs = np.empty(bounds[-1])
    spans = (pairwise(offsets.tolist()) for offsets in (a.offsets, b.offsets, bounds))
    for source, target, own in zip(*spans, strict=True):
        x, y = _directions(a, *source), _directions(b, *target)
        np.matmul(x, y.T, out=costs[slice(*own)].reshape(len(x), len(y)))
    np.clip(1 - costs, 0, 2, out=costs)
    return costs, _native.core.sinkhorn_plans(costs, a.sizes, b.sizes, ENTROPY, threads)


def clm_distances(a: Sentences, b: Sentences, threads: int) -> Floats:
    costs, plans = transport(a, b, threads)
    return np.add.reduceat(costs * plans, _offsets(a.sizes * b.sizes)[:-1])


def _directions(side: Sentences, start: int, stop: int) -> Floats:
    """Unit vectors. A zero vector stays, and so is 1 away from everything."""
    vectors: Floats = side.table[side.rows[start:stop]].astype(np.float64, copy=False)
    return _unit(vectors)
