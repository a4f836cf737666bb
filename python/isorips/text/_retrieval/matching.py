"""The default score of a pair: how well its words match, one to one.

The constants were chosen on English-Italian news, NTREX, Tatoeba and MLQE-PE's training text.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips.text._numeric import NEIGHBOURHOOD, Neighbours, Vectors, best_first, nearest, unit
from isorips.text._retrieval.corpus import Corpus, Pooled
from isorips.text._scoring import LESSER, LIKENESS, WEIGHT_POWER, letter_groups

_SENTENCE = 20  # words; a weight is the inverse frequency in documents of this length
_RIDGE = 1.5  # of the mean variance; whitening in full would stress noise
_BORROWED = 50  # words' worth of the other side's mean, for a side of very few
_HUB_WORDS = 2000  # the frequent words of the other side, against which hubness is measured
_HUBNESS = 0.6  # the share of its excess hubness that a word forfeits
_MARGIN_WEIGHT = 0.12
_BLOCK = 1 << 14


class WordMatching:
    """Moves both corpora's words into a space in which the languages look alike.

    Even aligned languages keep an offset, and directions in which one varies more. So each
    side is centred and partly whitened on its own running words, the rare ones counting more.
    """

    def __init__(self, source: Corpus, target: Corpus, threads: int) -> None:
        self._sides, self._threads = (source, target), threads
        weights = [np.log1p(c.counts.sum() / _SENTENCE / (c.counts + 1e-9)) for c in self._sides]
        masses = [c.by_row(w * c.counts) for c, w in zip(self._sides, weights, strict=True)]
        for corpus in self._sides:
            corpus.table = unit(corpus.table)
        means = [m @ c.table / m.sum() for c, m in zip(self._sides, masses, strict=True)]
        self._weights, self._frequent, self.pooled = [], [], []
        for i, (corpus, weight) in enumerate(zip(self._sides, weights, strict=True)):
            own = corpus.counts.sum() / (corpus.counts.sum() + _BORROWED)
            corpus.table -= own * means[i] + (1 - own) * means[1 - i]
            lengths = _whiten(corpus.table, corpus.by_row(weight**2 * corpus.counts))
            self.pooled.append(Pooled(corpus, weight * lengths[corpus.rows]))
            self._weights.append((weight**WEIGHT_POWER).astype(np.float32))
            order = np.argsort(-corpus.by_row(corpus.counts), kind="stable")
            self._frequent.append(corpus.table[order[:_HUB_WORDS]])
        usual = nearest(self._frequent[0], self._frequent[1], NEIGHBOURHOOD, NEIGHBOURHOOD, threads)
        self._usual = [float(found.hubness().mean()) for found in usual]
        # Both are filled in for the words that reach a shortlist.
        self._hubness = [np.full(len(c.rows), np.nan, np.float32) for c in self._sides]
        self._groups = [np.zeros((len(c.rows), 4), np.uint64) for c in self._sides]

    def rerank(self, queries: NDArray[np.int64], found: Neighbours) -> Neighbours:
        """A shortlist in the order of its scores, which run from about 0 to about 1."""
        sides = self._prepared(0, queries), self._prepared(1, found.indices[found.indices >= 0])
        gains = _native.core.match_words(*sides, queries, found.indices, LIKENESS, self._threads)
        matched = LESSER * gains.min(axis=2) + (1 - LESSER) * gains.max(axis=2)
        return best_first(matched + _MARGIN_WEIGHT * found.values, found.indices, gains.shape[1])

    def _prepared(self, side: int, sentences: NDArray[Any]) -> dict[str, NDArray[Any]]:
        corpus, hubness, groups = self._sides[side], self._hubness[side], self._groups[side]
        words = corpus.words_of(sentences)
        words = words[np.isnan(hubness[words])]
        for start in range(0, len(words), _BLOCK):
            block = words[start : start + _BLOCK]
            groups[block] = letter_groups(corpus.spellings[word] for word in block.tolist())
            hubness[block] = 0
            block = block[corpus.rows[block] >= 0]
            vectors, others = corpus.table[corpus.rows[block]], self._frequent[1 - side]
            near = nearest(vectors, others, NEIGHBOURHOOD, 0, self._threads)[0]
            hubness[block] = _HUBNESS * (near.hubness() - self._usual[side])
        own = {"hubness": hubness, "weights": self._weights[side], "spellings": groups}
        return own | {key: getattr(corpus, key) for key in ("table", "rows", "words", "offsets")}


def _whiten(table: Vectors, masses: Vectors) -> Vectors:
    """In place, and to unit length. Returns the lengths that the rows had."""
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(table), _BLOCK)]
    scaled = (table[rows] * np.sqrt(masses[rows])[:, None] for rows in blocks)
    variances, axes = np.linalg.eigh(sum((part.T @ part).astype(np.float64) for part in scaled))
    scales = (variances / max(variances.mean(), 1e-30) + _RIDGE) ** -0.5
    matrix = ((axes * scales) @ axes.T).astype(np.float32)
    lengths = np.empty(len(table), np.float32)
    for rows in blocks:
        moved = table[rows] @ matrix
        lengths[rows], table[rows] = np.linalg.norm(moved, axis=1), unit(moved)
    return lengths
