"""The threshold of mining, from the margins themselves.

Each source's first choice is its translation or is wrong. The margins of wrong choices are close
to log-normal, with a shape that hardly changes with the text or the vectors, and those of
translations are close to a gamma distribution. A wrong choice also falls on a target at random,
and so is often lost to a better pair, which a translation is not. Expectation maximisation fits
that mixture, and the threshold is where the F1 that it predicts is greatest.

The constants were chosen on English-Italian news and Tatoeba, on NTREX, and with an encoder on
English-German Tatoeba.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_WRONG_DEVIATION = 0.55  # of the logarithm of a wrong choice's margin
# The fit starts from these, and they count as so many pairs, which steadies it on little text.
_WRONG_MEDIAN, _WRONG_PAIRS = 1.1, 20  # in spreads
_TRUE_MEAN, _TRUE_PAIRS = 5.5, 10  # likewise
_TRUE_SHAPE, _SHAPE_PAIRS = 9.0, 20
_HIDDEN = 1.5  # translations in all, for each that the fit can tell from a wrong choice
_ROUNDS = 40


def best_threshold(margins: Floats, won: NDArray[np.bool_], free: Floats, spread: float) -> float:
    """The least margin worth keeping; infinite if no pair is likely.

    Args:
        margins: Of each source's first choice, all positive.
        won: Whether that target went to the source.
        free: The chance that a wrong choice of that margin would have won.
        spread: The usual gap between a source's best and worst runners-up.
    """
    chances = _chances(margins, won, free, spread)[won]
    if chances.sum() < 0.5:
        return math.inf
    order = np.argsort(-margins[won], kind="stable")
    f1 = np.cumsum(chances[order]) / (np.arange(1, len(order) + 1) + _HIDDEN * chances.sum())
    return float(margins[won][order[f1.argmax()]])


def _chances(margins: Floats, won: NDArray[np.bool_], free: Floats, spread: float) -> Floats:
    """The probability that each first choice is a translation."""
    from scipy.special import expit

    margins = margins / spread
    centre, mean, shape, share = math.log(_WRONG_MEDIAN), _TRUE_MEAN, _TRUE_SHAPE, 0.3
    for _ in range(_ROUNDS):
        # Far out the log-normal is the heavier, but a greater margin is never less likely true.
        x = np.minimum(margins, 1.5 * mean)
        true = shape * (np.log(shape * x / mean) - x / mean) - math.lgamma(shape)
        wrong = -(((np.log(x) - centre) / _WRONG_DEVIATION) ** 2) / 2
        wrong += np.log(free / (_WRONG_DEVIATION * math.sqrt(2 * math.pi)))
        chances: Floats = won * expit(true - wrong + math.log(share / (1 - share)))
        count = chances.sum()
        share = (count + 1) / (len(x) + 2)
        mean = (chances @ margins + _TRUE_PAIRS * _TRUE_MEAN) / (count + _TRUE_PAIRS)
        variance = chances @ (margins / mean - 1) ** 2 + _SHAPE_PAIRS / _TRUE_SHAPE
        shape = (count + _SHAPE_PAIRS) / variance
        logs = (1 - chances) @ np.log(margins) + _WRONG_PAIRS * math.log(_WRONG_MEDIAN)
        centre = logs / (len(x) - count + _WRONG_PAIRS)
    return chances
