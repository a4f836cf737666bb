"""Means, deviations and Pearson's correlation of a stream, and partial correlation."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z95 = NormalDist().inv_cdf(0.975)
_ROUNDING = 1e-12  # a deviation below this share of the mean is a constant's rounding error


class Correlation(NamedTuple):
    """Pearson's r and its 95% interval."""

    r: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.r:6.3f} [{self.low:6.3f}, {self.high:6.3f}]"


_UNDEFINED = Correlation(math.nan, math.nan, math.nan)


def _interval(r: float, freedom: int, spread: float = 1) -> Correlation:
    """By Fisher's transformation, whose variance is `spread / freedom`."""
    r = max(-1.0, min(1.0, r))
    reach = math.tanh(Z95 * math.sqrt(spread / freedom)) if freedom > 0 else 1
    if reach == 1:
        return Correlation(r, -1.0, 1.0)
    return Correlation(r, (r - reach) / (1 - r * reach), (r + reach) / (1 + r * reach))


def correlation(
    x: NDArray[np.float64], y: NDArray[np.float64], *controls: NDArray[np.float64]
) -> Correlation:
    """The correlation of what is left of `x` and `y` after regression on the controls.

    Quality scores have heavy tails, which make Fisher's interval too narrow. So it is widened to
    the variance that the fourth moments give, by the delta method, where that is larger.
    """
    if len(x) < 2:
        return _UNDEFINED
    given = np.stack([x, y], axis=1)
    design = np.stack([np.ones(len(x)), *controls], axis=1)
    left = given - design @ np.linalg.lstsq(design, given, rcond=None)[0]
    scales = left.std(axis=0)
    if (scales <= _ROUNDING * np.abs(given).max(axis=0)).any():
        return _UNDEFINED
    u, v = (left / scales).T
    r = float(np.mean(u * v))
    spread = float(np.mean((u * v - r / 2 * (u * u + v * v)) ** 2)) / max(1 - r * r, 1e-6) ** 2
    return _interval(r, len(x) - 3 - len(controls), max(spread, 1))


class Moments:
    """The first two moments of some columns, over the rows that are finite in all of them."""

    def __init__(self, columns: int) -> None:
        self.count = 0
        self.means = np.zeros(columns)
        self._products = np.zeros((columns, columns))

    def add(self, *columns: NDArray[np.float64]) -> None:
        values = np.stack(columns)
        values = values[:, np.isfinite(values).all(axis=0)]
        if count := values.shape[1]:
            means = values.mean(axis=1)
            values -= means[:, None]
            self.merge(count, means, np.einsum("ik,jk->ij", values, values))

    def merge(self, count: int, means: ArrayLike, products: ArrayLike) -> None:
        """Adds the rows whose moments have this `state`."""
        if count:
            shift, share = np.asarray(means) - self.means, count / (self.count + count)
            self._products += np.asarray(products)
            self._products += np.outer(shift, shift) * (self.count * share)
            self.means += shift * share
            self.count += count

    def state(self) -> tuple[int, list[float], list[list[float]]]:
        return self.count, self.means.tolist(), self._products.tolist()

    @property
    def deviations(self) -> NDArray[np.float64]:
        deviations = np.sqrt(self._products.diagonal() / max(self.count, 1))
        return np.where(deviations > _ROUNDING * np.abs(self.means), deviations, 0.0)

    @property
    def covariances(self) -> NDArray[np.float64]:
        return self._products / max(self.count, 1)

    def correlation(self, i: int, j: int) -> Correlation:
        """Pearson's r, and its 95% interval by Fisher's transformation. NaN for a constant."""
        scale = float(self.deviations[i] * self.deviations[j])
        if scale == 0:
            return _UNDEFINED
        return _interval(float(self.covariances[i, j]) / scale, self.count - 3)
