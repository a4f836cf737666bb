"""What a filter learns of each language from a sample: where its words lie, and how they look."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._threads import ordered_starmap
from isorips.text._embeddings import Embeddings
from isorips.text._filtering.words import SLOTS, WordReader, Words
from isorips.text._numeric import NEIGHBOURHOOD, Vectors, nearest

_DIMENSIONS = 256  # principal axes that are kept; matching takes time in proportion
_GRID = 1 << 11  # steps from 0 to 1
_SENTENCE = 20  # words; a weight is the inverse frequency in documents of this length
_RIDGE = 1.5  # of the mean variance; whitening in full would stress noise
_HUB_WORDS = 1000  # the frequent words of the other side, against which hubness is measured
_HUBNESS = 0.6  # the share of its excess hubness that a word forfeits
_ROUNDS = 6  # of parting the sentences by language
_RARE = 1e-5  # the frequency below which 4-grams are alike


@dataclass(frozen=True)
class Language:
    """Every field is an array of float32, so that it is stored as it stands."""

    matrix: Vectors
    offset: Vectors
    """A vector v goes to the direction of `v @ matrix - offset`, in the space of both languages."""
    rarities: Vectors
    """The inverse document frequency of words, by hash."""
    surprises: Vectors
    """Minus the logarithm of each 4-gram's frequency, by hash."""
    hubs: Vectors
    """The other language's frequent words."""
    usual_hubness: Vectors

    def place(self, vectors: Vectors) -> Vectors:
        """Rounded to a grid on which float32 sums products exactly. Otherwise rounding would break
        ties between matchings, and a score would depend on the other pairs of its batch."""
        moved = vectors @ self.matrix.astype(np.float64) - self.offset
        lengths = np.sqrt(np.einsum("ij,ij->i", moved, moved))
        moved *= (vectors.any(axis=1) * _GRID / np.maximum(lengths, 1e-30))[:, None]
        return np.asarray(np.rint(moved) / _GRID, np.float32)

    def hubness(self, placed: Vectors, threads: int) -> Vectors:
        near = nearest(placed, self.hubs, NEIGHBOURHOOD, 0, threads)[0]
        return np.asarray(_HUBNESS * (near.hubness() - self.usual_hubness), np.float32)


def surprise(words: Words, surprises: Vectors) -> tuple[Vectors, Vectors]:
    """For each word, the mean surprise of its 4-grams, and how much that says of the language."""
    return _means(words.ngrams(), surprises, len(words.spellings)), _evidence(words)


def _means(grams: tuple[NDArray[Any], NDArray[Any]], surprises: Vectors, count: int) -> Vectors:
    owners, slots = grams
    sums, sizes = np.bincount(owners, surprises[slots], count), np.bincount(owners, None, count)
    return np.asarray(sums / sizes, np.float32)


def _evidence(words: Words) -> Vectors:
    """A name says little, and a number nothing."""
    letters = np.fromiter(map(len, words.spellings), np.float32, len(words.spellings))
    return np.asarray(np.sqrt(letters) * np.where(words.capitals, 0.2, 1) * ~words.numbers, "f4")


class _Sample:
    """One side of the sample. `turn` takes its vectors to where they are aligned."""

    def __init__(self, sentences: list[str], embeddings: Embeddings, turn: Vectors, side: str):
        self.running, offsets, self.words = WordReader(embeddings).read(sentences)
        self.owners = np.repeat(np.arange(len(sentences)), np.diff(offsets))
        self.counts = np.bincount(self.running, minlength=len(self.words.spellings))
        slots = self.words.hashes() % SLOTS
        totals = np.bincount(slots, self.counts, SLOTS)
        # A word of the sample has counted itself, which one that comes later has not.
        self.rarities = np.log1p(len(self.running) / _SENTENCE / np.maximum(totals, 2))
        known = self.known = np.asarray(self.words.vectors.any(axis=1))
        if self.counts @ known < len(self.running) / 10 or not known.any():
            raise ValueError(
                f"the {side} vectors know {self.counts @ known:,} of {len(self.running):,} {side} "
                "words; they must be of the sentences' language"
            )
        masses = self.counts * self.rarities[slots] * known
        mean = (masses / masses.sum()).astype(np.float32) @ self.words.vectors
        spread = self.words.vectors - mean
        spread *= np.sqrt(masses * self.rarities[slots], dtype=np.float32)[:, None]
        variances, axes = np.linalg.eigh((turn.T @ (spread.T @ spread) @ turn).astype(np.float64))
        variances = np.maximum(variances, 0) / max(variances.mean(), 1e-30)
        self.matrix = turn @ (axes * (variances + _RIDGE) ** -0.5) @ axes.T
        self.covariance = (axes * (variances / (variances + _RIDGE))) @ axes.T
        self.mean = mean
        self.frequent = self.words.vectors[np.argsort(-self.counts * known, kind="stable")]
        self.frequent = self.frequent[: min(_HUB_WORDS, known.sum())].copy()

    def surprises(self) -> Vectors:
        """Parts the sentences in two by their 4-grams, and counts those of the greater part.

        So a second language in the sample drops out, even one with more regular spelling.
        """
        words, slots = grams = self.words.ngrams()
        weights = _evidence(self.words)[self.running]
        sizes = np.bincount(self.owners, weights) + 1e-9

        def table(sentences: NDArray[np.bool_]) -> Vectors:
            counts = np.bincount(self.running[sentences[self.owners]], minlength=len(self.counts))
            totals = np.bincount(slots, counts[words], SLOTS)
            floor = max(_RARE * totals.sum(), 2)
            return -np.log(np.maximum(totals, floor) / max(totals.sum(), 2)).astype(np.float32)

        def misfit(surprises: Vectors) -> NDArray[np.float64]:
            means = _means(grams, surprises, len(self.counts))[self.running]
            return np.asarray(np.bincount(self.owners, means * weights) / sizes)

        first = misfit(table(np.ones(len(sizes), bool)))
        part = first <= float(np.median(first))
        for _ in range(_ROUNDS):
            tables = table(part), table(~part)
            # An unseen 4-gram costs both the same, or the smaller part would win by default.
            unseen = max(found.max() for found in tables)
            own, other = (misfit(np.where(t == t.max(), unseen, t)) for t in tables)
            part = own <= other
        known = np.bincount(self.owners, weights * self.known[self.running])
        shares = known / sizes
        return table(part if shares[part].sum() >= shares[~part].sum() else ~part)


def fit_languages(
    sentences: tuple[list[str], list[str]],
    embeddings: tuple[Embeddings, Embeddings],
    turns: tuple[Vectors, Vectors],
    threads: int,
) -> tuple[Language, Language]:
    """Centres and partly whitens each side, and keeps the principal axes of the two together."""
    sides = zip(sentences, embeddings, turns, ("source", "target"), strict=True)
    samples = list(ordered_starmap(_Sample, sides, threads))
    axes = np.linalg.eigh(samples[0].covariance + samples[1].covariance)[1][:, -_DIMENSIONS:]
    drafts = []
    for sample in samples:
        matrix, unset = (sample.matrix @ axes).astype(np.float32), np.zeros(0, np.float32)
        rarities = sample.rarities.astype(np.float32)
        drafts.append(
            Language(matrix, sample.mean @ matrix, rarities, sample.surprises(), unset, unset)
        )
    hubs = [draft.place(sample.frequent) for draft, sample in zip(drafts, samples, strict=True)]
    near = nearest(hubs[0], hubs[1], NEIGHBOURHOOD, NEIGHBOURHOOD, threads)
    source, target = (
        replace(drafts[i], hubs=hubs[1 - i], usual_hubness=near[i].hubness().mean(keepdims=True))
        for i in (0, 1)
    )
    return source, target
