"""`matching`: the words of two sentences in one space, matched one to one.

This is the score that `retrieve` ranks by. What `retrieve` learns from its corpus comes here from
the vectors alone, so that a pair's score does not depend on the other pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._inputs import offsets_of
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import unit
from isorips.text._scoring.base import MAX_WORDS, Method, Pairs, Part, Text, Words
from isorips.text._scoring.interpolation import Floats
from isorips.text._scoring.spelling import letter_groups
from isorips.text._scoring.transport import check_dimensions
from isorips.text._vocabulary import Sentences, fold

LIKENESS = {"spelling": 0.6, "spelling_floor": 0.25, "distance": 0.2}  # see word_matching.hpp
WEIGHT_POWER = 0.35  # matching weighs a word by its rarity to this power
LESSER = 0.75  # the weight of the side that is matched less, so that a part is no translation
_RAREST = 20_000  # the rank of any later word, and of one without a row
_EVERY_SENTENCE = 1.7  # by Zipf's law, the rank of a word that comes once in 20


class WordMatch(Method):
    """`matching`: one less the weighted share of the two sentences that is matched."""

    needs_text = needs_one_space = True

    def distances(self, pairs: Pairs) -> Floats:
        a, b = pairs.shared(_matched)
        return LESSER * np.maximum(a.lost, b.lost) + (1 - LESSER) * np.minimum(a.lost, b.lost)

    def parts(self, pair: Pairs, words: Words, distance: float) -> Iterator[Part]:
        a, b = pair.shared(_matched)
        weight = LESSER if a.lost[0] > b.lost[0] else 1 - LESSER
        ours, theirs = (weight * a.losses).tolist(), ((1 - weight) * b.losses).tolist()
        for i, j in enumerate(a.mates.tolist()):
            if j < 0:
                yield Part(ours[i], a.spellings[a.words[i]], None)
            else:
                yield Part(ours[i] + theirs[j], a.spellings[a.words[i]], b.spellings[b.words[j]])
        for j in np.flatnonzero(b.mates < 0).tolist():
            yield Part(theirs[j], None, b.spellings[b.words[j]])


@dataclass(frozen=True)
class _Matched:
    """One side. `words`, `mates` and `losses` are by running word, and `lost` by sentence."""

    spellings: list[str]
    words: NDArray[np.int32]
    mates: NDArray[np.int32]
    losses: Floats
    lost: Floats


def _matched(pairs: Pairs) -> list[_Matched]:
    check_dimensions(pairs)
    sides = _read(pairs.texts[0], pairs.sources), _read(pairs.texts[1], pairs.targets)
    found = _native.core.pair_words(sides[0][1], sides[1][1], LIKENESS, pairs.threads)
    matched = []
    for (spellings, side), (mates, gains, _) in zip(sides, found, strict=True):
        words, starts = side["words"], side["offsets"][:-1]
        weights = side["weights"][words].astype(np.float64)
        totals = np.repeat(np.add.reduceat(weights, starts), np.diff(side["offsets"]))
        losses = (1 - np.minimum(gains, 1)) * weights / totals
        matched.append(_Matched(spellings, words, mates, losses, np.add.reduceat(losses, starts)))
    return matched


def _ranks(table: Embeddings, words: list[str]) -> NDArray[np.int32]:
    """By frequency, from 1."""
    frequent = table._frequent_rows(_RAREST)
    ranks = np.full(len(table) + 1, _RAREST, np.int32)  # the last is for row -1
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    return ranks[table._rows(words)]


def _read(text: Text, known: Sentences) -> tuple[list[str], dict[str, NDArray[Any]]]:
    """The spellings of a side's distinct words, and the side as the core takes it."""
    if isinstance(text.vectors, Embeddings):
        found, spellings, rows = text.vectors._spelled(text.sentences, text.stopwords)
        weights = np.log1p(_ranks(text.vectors, spellings) / _EVERY_SENTENCE) ** WEIGHT_POWER
        # The limit on length counts known words, so unknown ones past it are left out.
        places = np.arange(len(found.rows)) - np.repeat(found.offsets[:-1], found.sizes)
        kept = (rows >= 0)[found.rows] | (places < MAX_WORDS)
        words, offsets = found.rows[kept], offsets_of(kept)[found.offsets]
        table = found.table[np.maximum(rows, 0)]
        rows = np.where(rows < 0, -1, np.arange(len(rows)))
    else:
        spellings = list(map(fold, chain.from_iterable(text.known())))
        words = rows = np.arange(len(spellings), dtype=np.int32)
        table, offsets, weights = known.table[known.rows], known.offsets, np.ones(len(rows))
    return spellings, {
        "table": unit(table),
        "rows": rows.astype(np.int32),
        "hubness": np.zeros(len(rows), np.float32),
        "weights": weights.astype(np.float32),
        "spellings": letter_groups(spellings),
        "words": words.astype(np.int32, copy=False),
        "offsets": offsets,
    }
