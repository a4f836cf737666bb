"""What is measured of a pair, from a one-to-one matching of its words and from its surface."""

from collections.abc import Callable
from typing import Any
from unicodedata import category, name

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips.text._filtering.lexicon import Side

Floats = NDArray[np.float64]
Features = dict[str, Floats]

_LIKENESS = {"spelling": 0.8, "spelling_floor": 0.25, "distance": 0.1}  # see word_matching.hpp
_SURE = 0.45  # a gain above this is no surer a match
_DOUBTFUL = 0.2  # and one below this is none
_WRAPPING = " \t\r\n\"'“”„‘’«»‹›)]」』）\u00a0\u200e\u200f"
_STOPS = ("FULL STOP", "DANDA", "QUESTION", "EXCLAMATION", "ELLIPSIS", "SIGN KHAN", "SECTION")


def measure(source: Side, target: Side, threads: int) -> Features:
    found = _native.core.pair_words(source.for_core(), target.for_core(), _LIKENESS, threads)
    features: Features = {}
    for label, own, other, partners in (
        ("source", source, target, found[0]),
        ("target", target, source, found[1]),
    ):
        features |= {f"{label} {k}": v for k, v in _of_side(own, other, *partners).items()}
    features |= _of_order(source, target, *found[0][:2])
    lengths = [_each(len, side.texts) + 5 for side in (source, target)]
    features["ratio"] = np.log(lengths[1] / lengths[0])
    features["size"] = (source.sizes + target.sizes) / 2
    features["too long"] = (source.too_long | target.too_long).astype(np.float64)
    features["empty"] = ((source.sizes == 0) | (target.sizes == 0)).astype(np.float64)
    copied = np.minimum(features["source copied"], features["target copied"])
    features["untranslated"] = (copied == 1).astype(np.float64)
    return features | _of_marks(source.texts, target.texts)


def _of_marks(*sides: list[str]) -> Features:
    """Whether the sides differ in their last mark, their first letter's case, or their stops."""
    ends = [_by_letter(_is_stop, [t.rstrip(_WRAPPING)[-1:] for t in texts]) for texts in sides]
    cases = [_by_letter(_case, [t.lstrip(_WRAPPING)[:1] for t in texts]) for texts in sides]
    stops = [_each(_inner_stops, texts) for texts in sides]
    return {
        "ending": np.abs(ends[0] - ends[1]),
        "opening": (cases[0] * cases[1] < 0).astype(np.float64),
        "stops": np.minimum(np.abs(stops[0] - stops[1]), 1),
    }


def _of_side(
    own: Side, other: Side, mates: NDArray[np.int32], gains: NDArray[Any], best: NDArray[Any]
) -> Features:
    """A word is unmatched if it has no good mate, and lost if no word at all is like it."""

    def mean(values: NDArray[Any], weights: NDArray[Any], spare: float = 1e-9) -> Floats:
        return own.total(values * weights) / (own.total(weights) + spare)

    weights, numbers, capitals = own["weights"], own["numbers"], own["capitals"]
    unmatched = 1 - np.minimum(gains / _SURE, 1)
    lost = np.clip((_SURE - best) / (_SURE - _DOUBTFUL), 0, 1)
    along = (own.places + 0.5) / own.sizes[own.owners]
    mated = np.flatnonzero(mates >= 0)
    copied = np.zeros(len(mates), bool)
    theirs = other.offsets[own.owners[mated]] + mates[mated]
    copied[mated] = own["hashes"][mated] == other["hashes"][theirs]
    known = own["rows"] >= 0
    names = capitals & (own.places > 0)
    evidence = own["evidence"]
    return {
        "unmatched": mean(unmatched, weights),
        "lost": mean(lost, own["rarities"]),
        "known lost": mean(lost, own["rarities"] * known),
        "names": mean(lost, names, 1),
        "numbers": np.minimum(own.total(numbers & (best < _SURE)), 3) ** 0.5,
        "head": mean(unmatched, weights * (1 - along) ** 3),
        "tail": mean(unmatched, weights * along**3),
        "copied": 1 - mean(~copied, ~numbers),
        "plain copied": mean(copied, ~(numbers | capitals), 1),
        "surprise": mean(own["surprises"], evidence),
        "evidence": own.total(evidence),
    }


def _of_order(
    source: Side, target: Side, mates: NDArray[np.int32], gains: NDArray[Any]
) -> Features:
    """Of the matched words: how far each lies from its mate, and from where its neighbour's is.

    Each is counted from a value midway between order and disorder, so few matches say little.
    """
    mated = np.flatnonzero(gains > _DOUBTFUL / 2)
    owners, theirs = source.owners[mated], mates[mated]
    ours, sure = source.places[mated], np.minimum(gains[mated], _SURE)
    sizes = source.sizes[owners], target.sizes[owners]

    def excess(values: NDArray[Any], weights: NDArray[Any], owners: NDArray[Any]) -> Floats:
        sums = [np.bincount(owners, v, len(source.texts)) for v in (values * weights, weights)]
        return np.asarray(sums[0] / (sums[1] + _SURE), np.float64)

    shifts = np.abs((ours + 0.5) / sizes[0] - (theirs + 0.5) / sizes[1])
    steps, strides = np.diff(theirs), np.diff(ours)
    links = np.minimum(sure[1:], sure[:-1]) * (owners[1:] == owners[:-1])
    return {
        "displaced": excess(np.minimum(shifts, 0.4) - 0.2, sure, owners),
        "reversed": excess((steps < 0) - 0.3, links, owners[1:]),
        "scattered": excess(np.minimum(np.abs(steps - strides), 4) - 2, links, owners[1:]),
    }


def _each(function: Callable[[str], float], texts: list[str]) -> Floats:
    return np.fromiter(map(function, texts), np.float64, len(texts))


def _by_letter(function: Callable[[str], float], letters: list[str]) -> Floats:
    return _each({letter: function(letter) for letter in set(letters)}.__getitem__, letters)


def _is_stop(letter: str) -> bool:
    return (
        bool(letter) and category(letter)[0] == "P" and any(s in name(letter, "") for s in _STOPS)
    )


def _case(letter: str) -> int:
    return letter.isupper() - letter.islower()


def _inner_stops(text: str) -> int:
    return text.count(". ") + text.count("? ") + text.count("! ") + text.count("。", 0, -2)
