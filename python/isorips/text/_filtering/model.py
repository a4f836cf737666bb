"""`Filter`: one score for a pair, fitted to the corpus itself."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from random import Random
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from isorips._io import FilePath, atomic_binary_writer
from isorips._running import thread_count
from isorips._settings import whole_number
from isorips._threads import ordered_starmap
from isorips.text._alignment import Dictionary, align
from isorips.text._embeddings import Embeddings, seem_apart
from isorips.text._filtering import storage
from isorips.text._filtering.features import Features, Floats, measure
from isorips.text._filtering.judge import CHECKS, SHAPE, Judge
from isorips.text._filtering.language import Language, fit_languages
from isorips.text._filtering.lexicon import Lexicon
from isorips.text._filtering.sampling import LONGEST, Batch, Texts, batches, sample
from isorips.text._filtering.spoiling import SPOILERS, spoil
from isorips.text._numeric import Vectors, serial_blas, unit
from isorips.text._scoring import method_names, score_pairs

Both = tuple[Embeddings, Embeddings]
Verdicts = tuple[Floats, NDArray[np.uint8]]  # scores, and places in REASONS

REASONS = (*CHECKS, "empty", "too long")
_SPOILT = 2500  # pairs of the sample that are spoilt in each way
_FEWEST = 20


class Filter:
    """Tells translations from the other pairs of a parallel corpus. Make one with `fit` or `load`.

    It matches each pair's words one to one, and judges what is left over, the order, the lengths
    and the languages. It learns what is bad by spoiling the corpus's own pairs.
    """

    def __init__(self, embeddings: Both, fitted: storage.Fitted) -> None:
        self._embeddings, self._fitted = embeddings, fitted
        self._meter = _Meter(embeddings, fitted.languages, fitted.shape)

    @classmethod
    def fit(
        cls,
        sources: Texts,
        targets: Texts,
        source_embeddings: Embeddings,
        target_embeddings: Embeddings,
        *,
        dictionary: Dictionary | None = None,
        shape: str | Iterable[str] = (),
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> Filter:
        """Fits a filter to a corpus, with no labels.

        Parameters
        ----------
        sources, targets : iterable of str
            The corpus, good pairs and bad. It is read once, and only a sample is held.
        source_embeddings, target_embeddings : Embeddings
            They are aligned if they share no space. A multilingual table may be given twice.
        dictionary : path, mapping, or iterable of pairs, optional
            Word pairs from which to align the vectors.
        shape : list of str, optional
            Methods of `score_pairs`, such as "opd0", to use as further features.
        seed : int
            Fixes the sample and its spoiling.
        n_jobs : int, optional
            Threads. By default, every usable core.

        Returns
        -------
        Filter

        Raises
        ------
        ValueError
            There are fewer than 20 distinct pairs, the vectors know hardly any of their words,
            or too few pairs are translations to learn from.
        AlignmentError
            The vectors share no space, and no map between them can be trusted.
        """
        embeddings, threads = _both(source_embeddings, target_embeddings), thread_count(n_jobs)
        methods, seed = tuple(method_names(shape)) if shape else (), whole_number("seed", seed, 0)
        pairs = sample(batches(sources, targets), seed)
        if len(pairs[0]) < _FEWEST:
            raise ValueError(
                f"a filter needs {_FEWEST} distinct pairs to fit itself, with two sides that "
                f"differ and have at most {LONGEST:,} characters; there are {len(pairs[0])}"
            )
        with serial_blas():
            turns = _turns(embeddings, dictionary, seed, threads)
            languages = fit_languages(pairs, embeddings, turns, threads)
            meter, random = _Meter(embeddings, languages, methods), Random(seed)
            real, spoilt = sample([pairs], seed + 1, _SPOILT), {}
            for check, spoiler in SPOILERS.items():
                first, second, origins = spoil(*real, spoiler, random)
                spoilt[check] = meter((first, second), threads), origins
            judge = Judge.fit(meter(real, threads), spoilt)
        _check_it_discerns(judge, spoilt["misaligned"][0])
        self = cls(embeddings, storage.Fitted(languages, judge, methods))
        self._meter = meter  # it has met the frequent words
        return self

    def scores(self, sources: Texts, targets: Texts, *, n_jobs: int | None = None) -> Floats:
        """A score for each pair, from 0 to 1. Higher is a likelier translation.

        A pair scores 0 if a side has no word or more than 1,000, or if both have the same words.
        """
        found = [self._verdicts(batch, n_jobs)[0] for batch in batches(sources, targets)]
        return np.concatenate([np.empty(0), *found])

    def reasons(self, sources: Texts, targets: Texts, *, n_jobs: int | None = None) -> list[str]:
        """The likeliest fault of each pair, however high its score.

        One of "misaligned", "altered", "incomplete", "untranslated", "shuffled", "language",
        "empty" and "too long".
        """
        found = (self._verdicts(batch, n_jobs)[1] for batch in batches(sources, targets))
        return [REASONS[reason] for reasons in found for reason in reasons.tolist()]

    def save(self, path: FilePath) -> None:
        """Writes all but the word vectors. The file appears only once it is complete."""
        storage.check_name(path)
        with atomic_binary_writer(path) as file:
            self._write(file)

    @classmethod
    def load(
        cls, path: FilePath, source_embeddings: Embeddings, target_embeddings: Embeddings
    ) -> Filter:
        """Reads what `save` wrote. The vectors must be those that `fit` was given."""
        embeddings = _both(source_embeddings, target_embeddings)
        return cls(embeddings, storage.read(path, embeddings))

    def __reduce__(self) -> tuple[Any, ...]:
        return Filter, (self._embeddings, self._fitted)

    def _write(self, file: BinaryIO) -> None:
        storage.write(file, self._fitted, self._embeddings)

    def _verdicts(self, batch: Batch, n_jobs: int | None) -> Verdicts:
        with serial_blas():
            features = self._meter(batch, thread_count(n_jobs))
            scores, reasons = self._fitted.judge.verdicts(features)
        for reason in "untranslated", "empty", "too long":
            found = features[reason] > 0
            scores[found], reasons[found] = 0, REASONS.index(reason)
        return scores, reasons.astype(np.uint8)


class _Meter(threading.local):
    """Measures batches. Each thread has its own store of the words that it has met."""

    def __init__(
        self, embeddings: Both, languages: tuple[Language, Language], shape: tuple[str, ...]
    ) -> None:
        self._embeddings, self._shape = embeddings, shape
        self._lexicons = list(map(Lexicon, embeddings, languages))

    def __call__(self, batch: Batch, threads: int) -> Features:
        sides = [(self._lexicons[i], batch[i], max(threads // 2, 1)) for i in (0, 1)]
        source, target = ordered_starmap(Lexicon.read, sides, threads)
        features = measure(source, target, threads)
        if self._shape:
            found = score_pairs(
                *batch, *self._embeddings, self._shape, skip_long=True, n_jobs=threads
            )
            features |= {SHAPE + name: np.nan_to_num(found[name]) for name in self._shape}
        return features


def _check_it_discerns(judge: Judge, misaligned: Features) -> None:
    """Where few pairs are translations, wrong ones are learnt as usual, and nearly all pass."""
    passed = judge.verdicts(misaligned)[0] >= 0.5
    if 2 * passed.sum() > len(passed):
        raise ValueError(
            f"these pairs match no better than unrelated sentences, of which {passed.mean():.0%} "
            "would be kept. Check that the two sides are in step, and that the vectors are of "
            "their languages. For a very noisy corpus, use a filter saved from cleaner pairs"
        )


def _both(source: Embeddings, target: Embeddings) -> Both:
    if not (isinstance(source, Embeddings) and isinstance(target, Embeddings)):
        raise TypeError(
            "a filter needs Embeddings for both sides, such as "
            'Embeddings.load("hub:sentence-transformers/LaBSE")'
        )
    return source, target


def _turns(
    embeddings: Both, dictionary: Dictionary | None, seed: int, threads: int
) -> tuple[Vectors, Vectors]:
    """The linear map that takes each side nearest to its aligned vectors.

    A saved filter can hold a map, and so needs no aligned copy of the vectors.
    """
    source, target = embeddings
    if dictionary is None and not seem_apart(source, target):
        identity = np.eye(source.vectors.shape[1], dtype=np.float32)
        return identity, identity
    aligned = align(source, target, dictionary=dictionary, seed=seed, n_jobs=threads)

    def turn(before: Embeddings, after: Embeddings) -> Vectors:
        rows = slice(None, None, max(len(before) // 5000, 1))
        found = np.linalg.lstsq(unit(before.vectors[rows]), after.vectors[rows], rcond=None)
        return np.asarray(found[0], np.float32)

    return turn(source, aligned[0]), turn(target, aligned[1])
