"""Sentences that were left untranslated, told by their words alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._vocabulary import Sentence, TokenLoop, fold, is_plain, is_unspaced

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ALIKE = 0.7  # a copy shares so much of the longer sentence's distinct words
_WITHIN, _FEWEST = 0.9, 5  # or so much of the shorter one's, and so many
_BLOCK = 1 << 15  # pairs compared at a time


def untranslated(
    sources: list[Sentence], targets: list[Sentence], indices: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Which of each source's candidates, `indices`, cannot be its translation.

    Those are its copies, and any pair with a sentence that a copy shows to be in the other side's
    language. Of two copies, that is the one on whose side their words are the rarer.
    """
    words, plain = _words([*sources, *targets])
    rows, places = np.nonzero(indices >= 0)
    columns = len(sources) + indices[rows, places]
    sizes, plain_sizes = words.sum(axis=1), plain.sum(axis=1)
    copied = np.zeros(len(rows), bool)
    for start in range(0, len(rows), _BLOCK):
        a, b = rows[start : start + _BLOCK], columns[start : start + _BLOCK]
        shared = (words[a] * words[b]).sum(axis=1)
        alike = shared >= np.maximum(_ALIKE * np.maximum(sizes[a], sizes[b]), 1)
        within = shared >= np.maximum(_WITHIN * np.minimum(sizes[a], sizes[b]), _FEWEST)
        at = np.flatnonzero(alike | within)
        a, b = a[at], b[at]
        # A translation shares names and numbers too, but not half of its other words.
        shared = np.maximum((plain[a] * words[b]).sum(axis=1), (words[a] * plain[b]).sum(axis=1))
        copied[start + at] = 2 * shared >= np.minimum(plain_sizes[a], plain_sizes[b])

    a, b = rows[copied], columns[copied]
    sides = words[: len(sources)], words[len(sources) :]
    counts = [(side.sum(axis=0) + 1) / (side.sum() + words.shape[1]) for side in sides]
    in_source_language = (words[a] * words[b]) @ np.log(counts[0] / counts[1]) >= 0
    misplaced = np.zeros(words.shape[0], bool)
    misplaced[np.where(in_source_language, b, a)] = True
    found = np.zeros(indices.shape, bool)
    found[rows, places] = misplaced[rows] | misplaced[columns]
    return found


def _words(sentences: list[Sentence]) -> tuple[csr_array[Any], csr_array[Any]]:
    """For each sentence, 1 at each of its words without case; and at those that are no names."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}

    def resolve(token: str, _: bool) -> list[int]:
        parts = [fold(token)]
        if is_unspaced(token):  # each two letters in a row stand for a word
            parts = [token[i : i + 2] for i in range(max(len(token) - 1, 1))]
        return [2 * numbers.setdefault(part, len(numbers)) + is_plain(token) for part in parts]

    codes, offsets, _ = TokenLoop(resolve).encode(sentences)
    tables = []
    for wanted in np.ones(len(codes), bool), codes % 2 == 1:
        table = csr_array((wanted, codes // 2, offsets.copy()), (len(sentences), len(numbers) + 1))
        table.sum_duplicates()
        tables.append(table.astype(np.int32))
    return tables[0], tables[1]
