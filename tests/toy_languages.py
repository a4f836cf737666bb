"""Two made-up languages whose true dictionary is known: word i of one is word i of the other."""

from itertools import product

import numpy as np

from isorips.text import Embeddings


def spellings(letters, count):
    return ["".join(word) for word in product(letters, repeat=4)][:count]


def languages(count=400, dimensions=24, noise=0.1, rotate=True, shared=0, seed=0):
    """Clustered vectors and a noisy copy. The last `shared` words are spelt alike in both."""
    rng = np.random.default_rng(seed)
    centres = rng.standard_normal((12, dimensions)) * np.linspace(1.5, 0.5, dimensions)
    clusters = rng.choice(12, count, p=np.arange(1, 13) / 78)
    x = centres[clusters] + rng.standard_normal((count, dimensions)) * rng.uniform(
        0.5, 1, (count, 1)
    )
    y = x + noise * rng.standard_normal(x.shape)
    if rotate:
        y = y @ np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]
    first, second = spellings("abcdefgh", count), spellings("stuvwxyz", count)
    second[count - shared :] = first[count - shared :]
    return Embeddings(first, x), Embeddings(second, y)


def parallel_text(source, target, count, seed=0):
    """Sentences and translations that drop a word and swap two."""
    rng = np.random.default_rng(seed)
    sources, targets = [], []
    for _ in range(count):
        words = rng.integers(len(source), size=rng.integers(6, 16))
        sources.append(" ".join(source.words[i] for i in words))
        words[:2] = words[1::-1]
        targets.append(" ".join(target.words[i] for i in words[:-1]))
    return sources, targets
