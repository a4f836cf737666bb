"""The order of a vocabulary's words by frequency.

Trainers write the most frequent words first, and that order is kept wherever it shows. Otherwise
the order comes from the user's text, or from wordfreq's list for the vocabulary's language.
"""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._io import FilePath, read_lines
from isorips.text._numeric import NEIGHBOURHOOD, Table, nearest, serial_blas, unit
from isorips.text._vocabulary.vocabulary import fold
from isorips.text._vocabulary.words import split_words

Frequencies = FilePath | Iterable[str] | Mapping[str, float]
Order = NDArray[np.int32]

_FEWEST = 200  # words; the order of fewer cannot be judged, and is taken as it is
_SAMPLE = 600  # words by which an order is judged
_SORTED = 0.85  # the least share of pairs in alphabetical order; collations differ
_LENGTHENING = 4.0  # standard errors by which rarer words must be longer
_COMMON, _TELLING = 1000, 20_000  # a list's words that suggest its language, and that settle it
_LEAST_FOUND = 0.25  # the share of its common words that a vocabulary of that language has
_AGREEMENT = 0.5  # between log ranks; a table in no order has about 0
_FITTED = 30_000  # listed words from which the rank of the rest is estimated
_ANCHORS = 5000  # words of one spelling; with them the main case of 87 to 92% of words is found
_BLOCK = 1 << 14


def is_alphabetical(words: Sequence[str]) -> bool:
    """Whether words are sorted, up or down, with or without case."""
    if len(words) < _FEWEST:
        return False
    sample = [words[place] for place in _places(len(words))]
    for keys in sample, [word.casefold() for word in sample]:
        ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
        ascending = (ranks[:, None] < ranks)[np.triu_indices(len(ranks), 1)].mean()
        if max(ascending, 1 - ascending) > _SORTED:
            return True
    return False


def seems_ranked(words: Sequence[str]) -> bool:
    """Whether frequent words come first, as told by Zipf's law that they are the short ones."""
    if len(words) < _FEWEST:
        return True
    places = _places(len(words))
    lengths = [min(len(words[place]), 20) for place in places]
    trend = _correlation(np.log1p(places), lengths) * np.sqrt(len(places))
    return trend > _LENGTHENING and not is_alphabetical(words)


def ranked_words(frequencies: Frequencies) -> list[str]:
    """Folded words by descending count. Ties keep their order, so a plain list is its own rank."""
    counts: Counter[str] = Counter()
    if isinstance(frequencies, Mapping):
        for word, count in frequencies.items():
            counts.update({fold(word): count})
    else:
        is_file = isinstance(frequencies, str | os.PathLike)
        lines: Any = iter(read_lines(frequencies) if is_file else frequencies)  # type: ignore[arg-type]
        while batch := list(islice(lines, _BLOCK)):
            counts.update(map(fold, chain.from_iterable(split_words(batch))))
    return [word for word, _ in counts.most_common() if any(map(str.isalpha, word))]


def frequency_order(
    words: Sequence[str],
    table: Table,
    listed: list[str] | None = None,
    rows: NDArray[np.intp] | None = None,
) -> Order | None:
    """The places of `words` by descending frequency, or None if they stand so or nothing tells.

    `listed` is from `ranked_words`. Word i has row `rows[i]` of the table, by default row i.
    """
    if listed is None and (seems_ranked(words) or _are_codes(words)):
        return None
    keys, given = list(map(fold, words)), listed is not None
    listed = _language_list(keys) if listed is None else listed
    known = {word: rank for rank, word in reversed(list(enumerate(listed)))}
    ranks = np.fromiter((known.get(key, -1) for key in keys), np.int64, len(keys))
    present, first = np.unique(ranks[ranks >= 0], return_index=True)
    if not len(present):
        if given:
            raise ValueError("none of the words in `frequencies` has a vector")
        _warn_if_unranked(words)
        return None
    places = np.flatnonzero(ranks >= 0)[first[:_COMMON]]
    in_order = _correlation(np.log1p(places), np.log1p(present[:_COMMON])) > _AGREEMENT
    if in_order and not given:
        return None
    with serial_blas():
        return _completed(words, ranks, table, np.arange(len(words)) if rows is None else rows)


def _completed(
    words: Sequence[str], ranks: NDArray[np.int64], table: Table, rows: NDArray[np.intp]
) -> Order:
    """The listed words, each in its main spelling, and then the rest.

    Log rank is nearly linear in a word's vector, so a ridge regression ranks what a list lacks.
    """
    capitals = np.fromiter((0 if w == w.lower() else 2 - w.istitle() for w in words), np.int8)
    order = np.lexsort((capitals, -_closeness(ranks, table, rows), capitals > 1, ranks))
    main = order[np.diff(ranks[order], prepend=-1) > 0]
    x, y = unit(table[rows[main[:_FITTED]]]).astype(np.float64), np.log1p(ranks[main[:_FITTED]])
    x -= x.mean(axis=0)
    weights = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
    blocks = range(0, len(table), _BLOCK)
    estimates = np.concatenate([unit(table[i : i + _BLOCK]) @ weights for i in blocks])
    rest = np.lexsort((capitals, estimates[rows]))
    return np.concatenate([main, rest[~np.isin(rest, main)]]).astype(np.int32)


def _closeness(ranks: NDArray[np.int64], table: Table, rows: NDArray[np.intp]) -> Table:
    """For a word with several spellings, each one's cosine with the nearest words that have one.

    A list has no case. But "hund" stands among other slips, and "Hund" among ordinary words.
    """
    listed = np.flatnonzero(ranks >= 0)
    listed = listed[np.argsort(ranks[listed], kind="stable")]
    is_single = np.bincount(ranks[listed])[ranks[listed]] == 1
    anchors, rivals = listed[is_single][:_ANCHORS], listed[~is_single][:_FITTED]
    closeness = np.zeros(len(table), np.float32)
    if len(anchors) >= NEIGHBOURHOOD and len(rivals):
        asked = np.unique(rows[rivals])
        found = nearest(unit(table[asked]), unit(table[rows[anchors]]), NEIGHBOURHOOD, 0, 1)[0]
        closeness[asked] = found.hubness()
    return closeness[rows]


def _language_list(keys: list[str]) -> list[str]:
    """wordfreq's longest list for the language of these words, or no words."""
    present = set(keys)
    found = {code: len(present & common) for code, common in _common_words().items()}
    least = max(_LEAST_FOUND * min(_COMMON, len(keys)), 0.8 * max(found.values()))
    likely = [code for code, count in found.items() if count >= least]
    if not likely:
        return []

    def coverage(code: str) -> int:
        return len(present.intersection(_word_list(code, "small")[:_TELLING]))

    return _word_list(max(likely, key=coverage), "best")


@cache
def _common_words() -> dict[str, frozenset[str]]:
    import wordfreq

    codes = sorted(wordfreq.available_languages("small"))
    return {code: frozenset(_word_list(code, "small")[:_COMMON]) for code in codes}


def _word_list(code: str, size: str) -> list[str]:
    """Read from its file, since wordfreq's own functions keep every list in memory."""
    import wordfreq

    return list(chain.from_iterable(wordfreq.read_cBpack(wordfreq.available_languages(size)[code])))


def _are_codes(words: Sequence[str]) -> bool:
    """Whether the words are such as "w0001" or "aab", which no language's list would rank."""
    sample = words[:: len(words) // _SAMPLE + 1]
    plain = [word for word in sample if not any(map(str.isdigit, word))]
    return len(plain) < len(sample) / 3 or len(set(map(len, plain))) == 1


def _warn_if_unranked(words: Sequence[str]) -> None:
    if len(words) > _TELLING and is_alphabetical(words):
        warnings.warn(
            "the words are in alphabetical order, and there is no frequency list for their "
            "language; give some of its text as `frequencies`",
            stacklevel=2,
        )


def _places(count: int) -> list[int]:
    """Evenly spread in log rank."""
    return sorted({int(place) - 1 for place in np.geomspace(1, count, _SAMPLE)})


def _correlation(x: Any, y: Any) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else 0.0
