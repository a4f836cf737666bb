"""A first guess at which words correspond, from the shape of each space alone."""

import numpy as np

from isorips.text._alignment.maps import pooled
from isorips.text._numeric import Vectors, nearest, unit

# The power by which each view evens out the variances, and its share of the dimensions.
_VIEWS = ((0.0, 1.0), (0.25, 1.0), (0.5, 0.5))
_NEIGHBOURS = 20
_RANK_WEIGHT = 0.3  # beside 1 for the whole of the similarity profile
_RIDGE = 0.03  # of the greatest variance; less would stress the features' noise


def principal_axes(vectors: Vectors, dimensions: int, whitening: float = 0.0) -> Vectors:
    """The leading axes as columns, each divided by its variance to the power `whitening`."""
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    variances, axes = variances[::-1][:dimensions], axes[:, ::-1][:, :dimensions]
    scales = np.maximum(variances, 1e-6 * variances[0] + 1e-12) ** -whitening
    return np.asarray(axes * scales, np.float32)


def profiles(vectors: Vectors, by_frequency: bool) -> Vectors:
    """What can be said of each word without naming a direction, so in any language alike.

    That is its sorted similarities to all the others, as in VecMap, here in three views of the
    space. With `by_frequency`, it is also the word's rank and the ranks of its neighbours.
    """
    count = len(vectors)
    ends = np.geomspace(1, count / 2, 64), count - np.geomspace(1, count / 2, 40)
    quantiles = count - 1 - np.unique(np.concatenate(ends).astype(int))  # dense in both tails
    views = []
    for whitening, share in _VIEWS:
        dimensions = max(int(share * vectors.shape[1]), 1)
        view = unit(vectors @ principal_axes(vectors, dimensions, whitening))
        blocks = np.array_split(view, -(-count // 512))
        views.append(np.vstack([np.sort(block @ view.T)[:, quantiles] for block in blocks]))
    features = _standard(np.hstack(views))
    features /= np.sqrt(features.shape[1])
    if by_frequency:
        ranks = np.log(np.arange(count, dtype=np.float32) + 30)[:, None]
        found = nearest(vectors, vectors, _NEIGHBOURS, 0, 1)[0]
        around = pooled(found, np.ones(_NEIGHBOURS, np.float32), ranks)
        features = np.hstack([features, _RANK_WEIGHT * _standard(np.hstack([ranks, around]))])
    variances, axes = np.linalg.eigh((features.T @ features).astype(np.float64))
    evened = (axes / np.sqrt(np.abs(variances) + _RIDGE * variances[-1] + 1e-12)) @ axes.T
    return unit(features @ evened.astype(np.float32))


def _standard(features: Vectors) -> Vectors:
    return np.asarray((features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6))
