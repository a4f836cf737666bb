"""Alignment, word translation and retrieval as a careful user would write them in NumPy."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import linear_sum_assignment

from peers.sentence_pipeline import Language


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def hubness(vectors, others):
    blocks = np.array_split(vectors, len(vectors) // 1024 + 1)
    return np.concatenate([np.partition(b @ others.T, -10)[:, -10:].mean(axis=1) for b in blocks])


def procrustes(source, target, pairs):
    first, second = Language(source).lower, Language(target).lower
    rows = np.array([(first[a], second[b]) for a, b in pairs if a in first and b in second])
    rotation = orthogonal_procrustes(source.vectors[rows[:, 0]], target.vectors[rows[:, 1]])[0]
    return source.vectors @ rotation


def translate(words, source, target):
    queries = source.vectors[[*map(Language(source).exact.get, words)]]
    scores = 2 * queries @ target.vectors.T - hubness(target.vectors, source.vectors[:20_000])
    return [target.words[j] for j in scores.argmax(axis=1)]


def retrieve(queries, candidates, source, target):
    """Centred, weighted pooling; the margin; and one-to-one word matching on 50 candidates."""
    rows, pooled = [], []
    for sentences, side in ((queries, source), (candidates, target)):
        rows.append([words or [0] for words in map(Language(side).rows, sentences)])
        counts = np.bincount(np.concatenate(rows[-1]), minlength=len(side))
        weights = np.log1p(len(sentences) / (counts + 1)).astype(np.float32)
        sums = unit(np.array([weights[words] @ side.vectors[words] for words in rows[-1]]))
        pooled.append(unit(sums - sums.mean(axis=0)))
    hubs, best = hubness(pooled[1], pooled[0]), []
    for start in range(0, len(queries), 256):
        margins = 2 * pooled[0][start : start + 256] @ pooled[1].T - hubs
        for i, shortlist in enumerate(np.argpartition(margins, -50)[:, -50:], start):
            query, gains = source.vectors[rows[0][i]], []
            for j in shortlist:
                cosines = query @ target.vectors[rows[1][j]].T
                matched = cosines[linear_sum_assignment(cosines, maximize=True)]
                gains.append(matched.sum() / max(cosines.shape))
            best.append(shortlist[np.argmax(gains)])
    return best
