"""`clm` and `nearest`: the words of two sentences in one space, matched on cosine cost."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from isorips import _native
from isorips._inputs import offsets_of
from isorips.text._numeric import centre
from isorips.text._scoring.base import Method, Pairs, Part, Words
from isorips.text._scoring.interpolation import Floats
from isorips.text._vocabulary import Sentences, copied_words, fold, is_plain, is_unspaced

# Less comes nearer to exact transport, and takes more rounds. Quality scores barely notice.
ENTROPY = 0.05
UNRELATED = 1.0  # the cost between words at right angles


class Transport(Method):
    """`clm`: the cost of the entropic optimal transport between two sentences' words."""

    invertible = needs_one_space = True

    def distances(self, pairs: Pairs) -> Floats:
        spent = pairs.shared(_cosine_costs)[0] * self._plans(pairs)
        return np.add.reduceat(spent, offsets_of(pairs.sources.sizes * pairs.targets.sizes)[:-1])

    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterator[Part]:
        """Each word of the longer sentence, with the word that takes the most of it."""
        (costs,) = pair.shared(_cosine_costs)[1]
        plan = self._plans(pair).reshape(costs.shape)
        step = 1 if len(words[0]) > len(words[1]) else -1
        longer, shorter = words[::step]
        costs, plan = (costs, plan) if step == 1 else (costs.T, plan.T)
        for word, spent, masses in zip(longer, costs * plan, plan, strict=True):
            source, target = (word, shorter[masses.argmax()])[::step]
            yield Part(float(spent.sum()), source, target)

    def _plans(self, pairs: Pairs) -> Floats:
        """The mass that goes from each word to each, laid out as the costs are."""
        a, b, costs = pairs.sources, pairs.targets, pairs.shared(_cosine_costs)[0]
        return _native.core.sinkhorn_plans(costs, a.sizes, b.sizes, ENTROPY, pairs.threads)


class Nearest(Method):
    """`nearest`: the mean cost from a target word to the nearest source word."""

    needs_text = needs_one_space = True

    def distances(self, pairs: Pairs) -> Floats:
        costs = pairs.shared(_cosine_costs)[1]
        matches = map(_nearest_words, costs, pairs.written, pairs.texts[1].known())
        return np.array([sum(cost for _, _, cost in found) / len(found) for found in matches])

    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterator[Part]:
        found = _nearest_words(pair.shared(_cosine_costs)[1][0], pair.written[0], words[1])
        for i, j, cost in found:
            yield Part(cost / len(found), None if i is None else words[0][i], words[1][j])


def check_dimensions(pairs: Pairs) -> None:
    ours, theirs = pairs.sources.table.shape[1], pairs.targets.table.shape[1]
    if ours != theirs:
        raise ValueError(
            "comparing words needs both languages in one space, but the vectors have "
            f"{ours} and {theirs} dimensions"
        )


def _cosine_costs(pairs: Pairs) -> tuple[Floats, list[Floats]]:
    """Each pair's (source words, target words) matrix: all in one flat array, and as views."""
    a, b = pairs.sources, pairs.targets
    check_dimensions(pairs)
    bounds = offsets_of(a.sizes * b.sizes)
    costs, matrices = np.empty(bounds[-1]), []
    spans = (pairwise(offsets.tolist()) for offsets in (a.offsets, b.offsets, bounds))
    for source, target, own in zip(*spans, strict=True):
        x, y = _directions(a, *source), _directions(b, *target)
        matrices.append(np.matmul(x, y.T, out=costs[slice(*own)].reshape(len(x), len(y))))
    return np.clip(1 - costs, 0, 2, out=costs), matrices


def _nearest_words(
    costs: Floats, written: Words, known: list[str]
) -> list[tuple[int | None, int, float]]:
    """(source word, target word, cost) for each target word that counts towards `nearest`.

    A copied word matches itself perfectly, and would hide the errors around it. So a copied name
    or number does not count, and any other copy is untranslated: it has no partner.
    """
    copies = copied_words(*written)
    untranslated = {fold(word) for word in copies if is_plain(word)}
    names = set(map(fold, copies))
    runs = " ".join(filter(is_unspaced, untranslated))  # whose known words are parts of them
    found: list[tuple[int | None, int, float]] = []
    best = zip(known, costs.argmin(axis=0).tolist(), costs.min(axis=0).tolist(), strict=True)
    for j, (word, i, cost) in enumerate(best):
        key = fold(word)
        if key in untranslated or (is_unspaced(key) and key in runs):
            found.append((None, j, UNRELATED))
        elif key not in names:
            found.append((i, j, cost))
    return found or [(None, j, UNRELATED) for j in range(len(known))]


def _directions(side: Sentences, start: int, stop: int) -> Floats:
    """Unit vectors. A zero vector stays, and so is at right angles to every other."""
    rows: Floats = side.table[side.rows[start:stop]].astype(np.float64, copy=False)
    centre(rows, np.zeros(rows.shape[1]))
    return rows
