"""Whether two tables of word vectors share a space, told from the vectors alone.

There are two signs, and either is enough. Each is measured against what the same tables give
with half of one's axes reversed, which is as unaligned as any rotation.
"""

from weakref import WeakKeyDictionary

import numpy as np

from isorips.text._embeddings.static import Embeddings
from isorips.text._numeric import Vectors, nearest, unit

_WORDS, _PROBES = 2000, 250  # rows compared, and those of them whose neighbours are found
_FEWEST_WORDS, _FEWEST_DIMENSIONS = 200, 20  # with less, neither sign can be told from chance
# On four of spaCy's languages, unaligned tables gave at most 0.022 and 1.3. Aligned ones gave a
# gain of at least 0.14, and in 300 dimensions an agreement of at least 47.
_LEAST_GAIN = 0.04  # in the cosine with the nearest word, of the way from chance to 1
_LEAST_AGREEMENT = 10  # of the covariances, in standard deviations of chance

_verdicts: WeakKeyDictionary[Embeddings, WeakKeyDictionary[Embeddings, bool]] = WeakKeyDictionary()


def seem_apart(source: Embeddings, target: Embeddings) -> bool:
    """True only if the tables are large enough to show a common space, and show none."""
    known = _verdicts.setdefault(source, WeakKeyDictionary())
    if target not in known:
        known[target] = source is not target and _apart(source, target)
    return known[target]


def require_one_space(source: object, target: object, user: str) -> None:
    """Refuses tables that seem apart. An encoder's vectors, and arrays, are taken on trust."""
    if isinstance(source, Embeddings) and isinstance(target, Embeddings):
        ours, theirs = source.vectors.shape[1], target.vectors.shape[1]
        if seem_apart(source, target):
            fault = f"have {ours} and {theirs} dimensions" if ours != theirs else "are not aligned"
            raise ValueError(
                f"{user} needs both languages in one space, but the vectors {fault}; "
                "give --align auto (in Python, pass the result of align(source, target))"
            )


def _apart(source: Embeddings, target: Embeddings) -> bool:
    width = source.vectors.shape[1]
    if width != target.vectors.shape[1]:
        return True
    if width < _FEWEST_DIMENSIONS:
        return False
    for spread in False, True:  # frequent words are the best, where they are known
        a, b = _sample(source, spread), _sample(target, spread)
        if min(len(a), len(b)) < _FEWEST_WORDS:
            return False
        if _agreement(a, b) > _LEAST_AGREEMENT or _gain(a, b) > _LEAST_GAIN:
            return False
    return True


def _sample(table: Embeddings, spread: bool) -> Vectors:
    step = max(len(table) // _WORDS, 1) if spread else 1
    rows = unit(table.vectors[table._frequent_rows(step * _WORDS)[::step]])
    rows = rows[rows.any(axis=1)]
    return unit(rows - rows.mean(axis=0)) if len(rows) else rows


def _agreement(a: Vectors, b: Vectors) -> float:
    """Aligned languages vary along the same directions, even where their words differ."""
    products = np.triu((a.T @ a) * (b.T @ b), 1).astype(np.float64)
    return float(products.sum() / max(np.linalg.norm(products), 1e-30))


def _gain(a: Vectors, b: Vectors) -> float:
    """A word lies near its translation, even in a space that has no main directions."""
    probes = a[:: max(len(a) // _PROBES, 1)]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), probes.shape)
    real, chance = (nearest(x, b, 1, 0, 1)[0].values.mean() for x in (probes, probes * signs))
    return float((real - chance) / max(1 - chance, 1e-6))
