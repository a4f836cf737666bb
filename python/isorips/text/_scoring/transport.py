"""`clm` and `nearest`: the words of two sentences in one space, matched on cosine cost."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isorips import _native
from isorips.text._numeric import centre
from isorips.text._scoring.interpolation import Floats
from isorips.text._vocabulary import Sentences, fold, is_plain, is_unspaced, offsets_of

# Less comes nearer to exact transport, and takes more rounds. Quality scores barely notice.
ENTROPY = 0.05
UNRELATED = 1.0  # the cost between words at right angles


class Spellings(NamedTuple):
    """All the words of a pair as written, and those of the target that have vectors."""

    source: Sequence[str]
    target: Sequence[str]
    known: Sequence[str]


def cosine_costs(a: Sentences, b: Sentences) -> tuple[Floats, list[Floats]]:
    """Each pair's (source words, target words) matrix: all in one flat array, and as views."""
    if a.table.shape[1] != b.table.shape[1]:
        raise ValueError(
            "clm and nearest need both languages in one space, but the vectors have "
            f"{a.table.shape[1]} and {b.table.shape[1]} dimensions"
        )
    bounds = offsets_of(a.sizes * b.sizes)
    costs, matrices = np.empty(bounds[-1]), []
    spans = (pairwise(offsets.tolist()) for offsets in (a.offsets, b.offsets, bounds))
    for source, target, own in zip(*spans, strict=True):
        x, y = _directions(a, *source), _directions(b, *target)
        matrices.append(np.matmul(x, y.T, out=costs[slice(*own)].reshape(len(x), len(y))))
    return np.clip(1 - costs, 0, 2, out=costs), matrices


def transport_plans(a: Sentences, b: Sentences, costs: Floats, threads: int) -> Floats:
    """The mass that goes from each word to each, laid out as the costs are."""
    return _native.core.sinkhorn_plans(costs, a.sizes, b.sizes, ENTROPY, threads)


def clm_distances(a: Sentences, b: Sentences, costs: Floats, threads: int) -> Floats:
    spent = costs * transport_plans(a, b, costs, threads)
    return np.add.reduceat(spent, offsets_of(a.sizes * b.sizes)[:-1])


def nearest_words(costs: Floats, words: Spellings) -> list[tuple[int | None, int, float]]:
    """(source word, target word, cost) for each target word that counts towards `nearest`.

    A copied word matches itself perfectly, and would hide the errors around it. So a copied name
    or number does not count, and any other copy is untranslated: it has no partner.
    """
    copies = set(words.source) & set(words.target)
    untranslated = {fold(word) for word in copies if is_plain(word)}
    names = set(map(fold, copies))
    runs = " ".join(filter(is_unspaced, untranslated))  # whose known words are parts of them
    found: list[tuple[int | None, int, float]] = []
    best = zip(words.known, costs.argmin(axis=0).tolist(), costs.min(axis=0).tolist(), strict=True)
    for j, (word, i, cost) in enumerate(best):
        key = fold(word)
        if key in untranslated or (is_unspaced(key) and key in runs):
            found.append((None, j, UNRELATED))
        elif key not in names:
            found.append((i, j, cost))
    return found or [(None, j, UNRELATED) for j in range(len(words.known))]


def nearest_distance(costs: Floats, words: Spellings) -> float:
    found = nearest_words(costs, words)
    return sum(cost for _, _, cost in found) / len(found)


def _directions(side: Sentences, start: int, stop: int) -> Floats:
    """Unit vectors. A zero vector stays, and so is at right angles to every other."""
    rows: Floats = side.table[side.rows[start:stop]].astype(np.float64, copy=False)
    centre(rows, np.zeros(rows.shape[1]))
    return rows
