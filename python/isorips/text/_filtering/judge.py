"""From features to a score: one logistic model against each kind of bad pair.

Model k gives the likelihood ratio r_k of a pair being bad in way k to its being good. The score is
1 / (1 + _PRIOR * sum(r_k)). A model reads signs, each of which grows as a pair looks worse, and no
weight is negative: so no fault can make up for another.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from isorips.text._filtering.features import Features, Floats

SHAPE = "shape "  # opens the names of the features that every check of meaning or order also reads
_MEANING = [
    f"{side} {name}"
    for side in ("worse", "better")
    for name in ("unmatched", "lost", "known lost", "names", "numbers")
]
_ORDER = ["displaced", "reversed", "scattered"]
_MARKS = ["ending", "opening", "stops"]
_PARTS = ["worse unmatched", "lopsided", "worse head", "worse tail", "length", "displaced"]
# The signs that each model may read. By others it could tell our own spoiling, and would then miss
# the real thing.
CHECKS = {
    "misaligned": [*_MEANING, "length", *_ORDER, SHAPE],
    "altered": [*_MEANING, "length", SHAPE],
    "incomplete": [*_PARTS, *_MARKS, SHAPE],
    "untranslated": ["better copied", "better plain copied"],
    "shuffled": [*_ORDER, *_MARKS, SHAPE],
    "language": ["foreign"],
}
CENTRED = "ratio", "source surprise", "target surprise"

_PRIOR = 0.05  # the odds of each kind of bad pair; less keeps more pairs, and changes no order
# The odds by which a pair is trusted while fitting. They are high, so that even a common fault is
# not learnt as usual; but not for "altered", which free translations resemble.
_WARY = np.array([0.1 if check == "altered" else 2.0 for check in CHECKS])
# Of the checks that reject a pair, the highest here names the fault: a copy is also in the wrong
# language, and most faults leave some words unmatched.
_PRECEDENCE = [{"untranslated": 4, "language": 3, "altered": 1}.get(check, 2) for check in CHECKS]
_FIRST_SHARE = 0.25  # of the pairs, trusted at first for having the least sum of these signs:
_FIRST_SIGNS = {
    "worse unmatched": 1.0,
    "worse tail": 0.5,
    "displaced": 1.0,
    "ending": 0.2,
    "stops": 0.1,
    "foreign": 0.25,
}
_COPY = 0.6  # the share of copied words above which a pair is not trusted at first
_PENALTY = 2.0  # on the squares of the weights, in pairs
_ROUNDS = 4
_MAX_STEPS = 100  # of one fit, which takes about ten
_USUAL_SIZE = 20  # words; a sentence of this size is half short and half long
_USUAL_EVIDENCE = 10  # of a language, as in five words; less counts for less


@dataclass(frozen=True)
class Judge:
    centres: Floats
    """The middle and the spread of each of CENTRED among good pairs."""
    weights: Mapping[str, Floats]
    """For each check, the weights of its `_design`."""

    def ratios(self, features: Features) -> Floats:
        """A column for each check."""
        signs = _signs(features, self.centres)
        logs = np.column_stack([_design(signs, check) @ self.weights[check] for check in CHECKS])
        return np.exp(np.clip(logs, -200, 200))

    def verdicts(self, features: Features) -> tuple[Floats, NDArray[np.intp]]:
        """Each pair's score, and the check that names its fault."""
        ratios = self.ratios(features)
        ranks = np.where(_PRIOR * ratios > 1, _PRECEDENCE, 0)
        reasons = (ratios * (ranks == ranks.max(axis=1, keepdims=True))).argmax(axis=1)
        return 1 / (1 + _PRIOR * ratios.sum(axis=1)), reasons

    @classmethod
    def fit(cls, real: Features, spoilt: Mapping[str, tuple[Features, list[int]]]) -> Judge:
        """`spoilt` has each check's bad pairs, and the real pair that each was made from.

        Each round trusts a real pair, and what was made from it, as far as the last round did.
        """
        trust = _first_guess(real)
        for _ in range(_ROUNDS):
            centres = _centres(real, trust >= min(0.5, np.quantile(trust, 0.9)))
            signs, weights = _signs(real, centres), {}
            for check, (features, origins) in spoilt.items():
                good, bad = _design(signs, check), _design(_signs(features, centres), check)
                weights[check] = _logistic(good, trust, bad, trust[origins])
            self = cls(centres, weights)
            trust = 1 / (1 + self.ratios(real) @ _WARY)
        return self


def weight_count(check: str, shapes: int) -> int:
    return 2 * (1 + sum(shapes if name == SHAPE else 1 for name in CHECKS[check]))


def _first_guess(features: Features) -> Floats:
    signs = _signs(features, _centres(features, np.ones(len(features["size"]), bool)))
    faults = np.sum([weight * signs[name] for name, weight in _FIRST_SIGNS.items()], axis=0)
    faults += signs["better copied"] > _COPY
    return np.asarray(faults <= np.quantile(faults, _FIRST_SHARE), np.float64)


def _centres(features: Features, good: NDArray[np.bool_]) -> Floats:
    values = np.array([features[name][good] for name in CENTRED])
    middles = np.median(values, axis=1)
    spreads = np.mean(np.abs(values - middles[:, None]), axis=1)
    return np.column_stack([middles, np.maximum(spreads, 0.02)])


def _signs(features: Features, centres: Floats) -> Features:
    """The features with the two sides treated alike."""
    signs = dict(features)
    for name in (key.removeprefix("source ") for key in features if key.startswith("source ")):
        sides = features[f"source {name}"], features[f"target {name}"]
        signs[f"worse {name}"], signs[f"better {name}"] = np.maximum(*sides), np.minimum(*sides)
    standard = {
        name: (features[name] - middle) / spread
        for name, (middle, spread) in zip(CENTRED, centres, strict=True)
    }

    def foreign(side: str) -> Floats:
        evidence = features[f"{side} evidence"]
        return np.asarray(standard[f"{side} surprise"] * evidence / (evidence + _USUAL_EVIDENCE))

    signs["foreign"] = np.maximum(foreign("source"), foreign("target"))
    signs["length"] = np.abs(standard["ratio"])
    signs["lopsided"] = signs["worse unmatched"] - signs["better unmatched"]
    return signs


def _design(signs: Features, check: str) -> Floats:
    """A constant and the check's signs, once for short sentences and once for long ones."""
    names = [name for name in CHECKS[check] if name != SHAPE]
    if SHAPE in CHECKS[check]:
        names += [name for name in signs if name.startswith(SHAPE)]
    long = signs["size"] / (signs["size"] + _USUAL_SIZE)
    rows = np.array([np.ones(len(long)), *(signs[name] for name in names)])
    return np.vstack([rows * (1 - long), rows * long]).T


def _logistic(good: Floats, good_trust: Floats, bad: Floats, bad_trust: Floats) -> Floats:
    """The two classes weigh the same. Only the two constants may be negative.

    By Newton's method on the weights that are not held at zero. SciPy's L-BFGS-B would bring a
    second BLAS, whose threads cost more than all of this.
    """
    signed = np.arange(good.shape[1]) % (good.shape[1] // 2) > 0
    if not bad_trust.any():  # as when every sentence is one word, and cannot be shuffled
        return np.where(signed, 0.0, -30.0)
    x = np.vstack([-good, bad])
    shares = np.concatenate([good_trust / good_trust.sum(), bad_trust / bad_trust.sum()])
    scales = np.maximum(np.vstack([good, bad]).std(axis=0), 1e-2)
    x /= scales
    penalty = (signed + 1e-3) * _PENALTY / max(good_trust.sum(), 1)

    def loss(weights: Floats) -> float:
        return float(shares @ np.logaddexp(0, -(x @ weights)) + penalty @ weights**2 / 2)

    weights, floor = np.zeros(len(signed)), np.where(signed, 0, -np.inf)
    for _ in range(_MAX_STEPS):
        errors, before = (1 - np.tanh(x @ weights / 2)) / 2, loss(weights)
        gradient = penalty * weights - (shares * errors) @ x
        curvature = (x.T * (shares * errors * (1 - errors))) @ x + np.diag(penalty)
        # A weight that is pressed against zero steps by itself, or it would mislead the others.
        step = gradient / np.diag(curvature)
        free = ~signed | (weights > np.clip(step, 0, 0.01)) | (gradient < 0)
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        trials = (np.maximum(weights - step / 2**halvings, floor) for halvings in range(30))
        weights = next((trial for trial in trials if loss(trial) < before), weights)
        if before - loss(weights) < 1e-9:
            break
    return np.asarray(weights / scales)
