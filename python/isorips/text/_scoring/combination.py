"""Weighted sums of standardised distances."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._inputs import as_reals
from isorips._io import FilePath, atomic_writer, read_lines
from isorips.text._numeric import Moments

_FORMAT = {"format": "isorips combination", "version": 1}
# The pairs' worth of belief that a weight is 0. It steadies the fit where methods nearly coincide.
_RIDGE = 30


@dataclass(frozen=True)
class Combination:
    """The sum over methods of `weight * (distance - mean) / deviation`.

    The means and deviations are fitted once, so a pair's score never depends on its batch.
    """

    weights: dict[str, float]
    means: dict[str, float]
    deviations: dict[str, float]

    def __post_init__(self) -> None:
        if not self.weights or not set(self.weights) == set(self.means) == set(self.deviations):
            raise ValueError("weights, means and deviations must name the same methods")
        for name, weight in self.weights.items():
            if not all(map(math.isfinite, (weight, self.means[name], self.deviations[name]))):
                raise ValueError(f"the weight, mean and deviation of {name!r} must be finite")
            if self.deviations[name] <= 0:
                raise ValueError(f"{name!r} does not vary, so it cannot be standardised")

    @classmethod
    def fit(cls, distances: Mapping[str, ArrayLike], weights: Mapping[str, float]) -> Combination:
        """Takes the means and deviations from a sample of scored pairs, leaving out NaN."""
        if not weights:
            raise ValueError("a combination needs at least one weight")
        moments = Moments(len(weights))
        moments.add(*_columns(distances, weights))
        return cls._from_moments(moments, weights)

    @classmethod
    def regress(
        cls, distances: Mapping[str, ArrayLike], gold: ArrayLike, names: Iterable[str] | None = None
    ) -> Combination:
        """Also fits the weights, by ridge regression on gold scores in which higher is better.

        It uses `names`, or else all the distances, and leaves out any that does not vary. The
        result is still a distance: how far below the mean gold score a pair is expected to be.
        """
        if names is None:
            names = (name for name in distances if name != "combined")
        names = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        columns, scores = _columns(distances, names), as_reals(gold).astype(np.float64)
        if not columns or scores.shape != columns[0].shape:
            raise ValueError("give at least one distance, and one gold score for each pair")
        moments = Moments(len(names) + 1)
        moments.add(*columns, scores)
        return cls._regressed(moments, names)

    @classmethod
    def _regressed(cls, moments: Moments, names: list[str]) -> Combination:
        """From the moments of the named distances and, last, of the gold scores."""
        if moments.count < 2 or not moments.deviations[-1]:
            raise ValueError("fitting weights needs scored pairs with different gold scores")
        used = np.flatnonzero(moments.deviations[:-1])
        if not len(used):
            raise ValueError(f"none of {', '.join(names)} varies, so there is nothing to fit")
        scales, covariances = moments.deviations[used], moments.covariances
        system = covariances[np.ix_(used, used)] / np.outer(scales, scales)
        system += np.eye(len(used)) * (_RIDGE / moments.count)
        weights = np.linalg.solve(system, -covariances[used, -1] / scales)
        kept, columns = [names[i] for i in used], (weights, moments.means[used], scales)
        return cls(*(dict(zip(kept, column.tolist(), strict=True)) for column in columns))

    @classmethod
    def _from_moments(cls, moments: Moments, weights: Mapping[str, float]) -> Combination:
        if moments.count < 2:
            raise ValueError(f"a combination needs at least 2 scored pairs, not {moments.count}")
        columns = weights.values(), moments.means, moments.deviations
        return cls(*(dict(zip(weights, map(float, column), strict=True)) for column in columns))

    def __call__(self, distances: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
        """The combined distance of each pair."""
        return np.asarray(sum(self._terms(distances).values()))

    def _terms(self, distances: Mapping[str, ArrayLike]) -> dict[str, NDArray[np.float64]]:
        columns = _columns(distances, self.weights)
        return {
            name: weight * (column - self.means[name]) / self.deviations[name]
            for (name, weight), column in zip(self.weights.items(), columns, strict=True)
        }

    def save(self, path: FilePath) -> None:
        """Writes the combination as JSON."""
        with atomic_writer(path) as file:
            file.write(json.dumps(_FORMAT | asdict(self), indent=2) + "\n")

    @classmethod
    def load(cls, path: FilePath) -> Combination:
        """Reads what `save` wrote."""
        text = "\n".join(read_lines(path))
        try:
            stored = json.loads(text, parse_int=float)  # too long an integer is inf, and refused
            if any(stored[key] != value for key, value in _FORMAT.items()):
                raise ValueError(f"it is {stored['format']!r}, version {stored['version']!r}")
            return cls(stored["weights"], stored["means"], stored["deviations"])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ValueError(f"{path}: not a saved combination of version 1 ({error})") from None


def _columns(
    distances: Mapping[str, ArrayLike], names: Collection[str]
) -> list[NDArray[np.float64]]:
    if missing := [name for name in names if name not in distances]:
        raise ValueError(f"the combination needs the distances {missing}")
    columns = [as_reals(distances[name]).astype(np.float64, copy=False) for name in names]
    if any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
        raise ValueError("the distances to combine must each hold one number a pair")
    return columns
