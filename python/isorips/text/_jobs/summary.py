"""What a stream of scores adds up to: counts, coverage, correlations, a fitted combination."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import Correlation, Moments
from isorips.text._scoring import CONTROLS, MAX_WORDS, Combination, Coverage, Scores, is_method


class Summary:
    def __init__(
        self, names: Sequence[str], weights: Mapping[str, float], fitted: Sequence[str] = ()
    ) -> None:
        """`names` are reported. A combination has the given `weights`, or `fitted` ones."""
        self._fitted, self._regression = list(fitted), Moments(len(fitted) + 1)
        self.pairs = 0
        self._names, self._weights = names, weights
        self.empty = self.too_long = 0
        self.coverage = {"source": Coverage(), "target": Coverage()}
        self._weighted = Moments(len(weights))
        self._with_gold = Moments(1 + len(names))
        self._by_label = {1: Moments(len(names)), 0: Moments(len(names))}

    def add(self, scores: Scores, gold: NDArray[np.float64] | None) -> None:
        columns = [scores[name] for name in self._names]
        self.pairs += len(columns[0])
        self.empty += scores.empty
        self.too_long += scores.too_long
        self.coverage["source"] += scores.source_coverage
        self.coverage["target"] += scores.target_coverage
        if self._weights:
            self._weighted.add(*(scores[name] for name in self._weights))
        if gold is not None:
            signed = (-scores[name] if _is_column(name) else scores[name] for name in self._names)
            self._with_gold.add(-gold, *signed)
            self._regression.add(*(scores[name] for name in self._fitted), gold)
            for label, moments in self._by_label.items():
                moments.add(*(column[gold == label] for column in columns))

    def state(self) -> dict[str, Any]:
        """All that `merge` needs, as JSON can hold it."""
        return {
            "counts": [self.pairs, self.empty, self.too_long],
            "coverage": {side: astuple(words) for side, words in self.coverage.items()},
            "moments": [moments.state() for moments in self._moments],
        }

    def merge(self, state: Mapping[str, Any]) -> None:
        """Adds the pairs of another summary of the same names."""
        pairs, empty, too_long = state["counts"]
        self.pairs += pairs
        self.empty += empty
        self.too_long += too_long
        for side, words in state["coverage"].items():
            self.coverage[side] += Coverage(*words)
        for moments, other in zip(self._moments, state["moments"], strict=True):
            moments.merge(*other)

    @property
    def _moments(self) -> list[Moments]:
        return [self._regression, self._weighted, self._with_gold, *self._by_label.values()]

    def correlations(self) -> dict[str, Correlation]:
        """Of the gold scores with each negated distance, and with each column as it is."""
        return {name: self._with_gold.correlation(0, 1 + i) for i, name in enumerate(self._names)}

    def combination(self) -> Combination:
        if self._fitted:
            return Combination._regressed(self._regression, self._fitted)
        return Combination._from_moments(self._weighted, self._weights)

    def lines(self, skipped: int, gold: str | None) -> list[str]:
        """The report. `skipped` counts the rows that held no pair, and `gold` names the gold."""
        scored = self.pairs - self.empty - self.too_long
        lines = [f"Scored {scored:,} of {self.pairs:,} pairs."]
        for count, what in (
            (self.empty, "nan for no known word on a side"),
            (self.too_long, f"nan for more than {MAX_WORDS:,} words"),
            (skipped, "empty rows and repeated headers left out"),
        ):
            if count:
                lines.append(f"  {what}: {count:,}")
        for side, coverage in self.coverage.items():
            total = coverage.known + coverage.unknown
            share = f" ({coverage.share:.1%})" if total else ""
            lines.append(f"Coverage, {side}: {coverage.known:,} of {total:,} words{share}")
        return lines + (self._correlations(gold) if gold else [])

    def _correlations(self, gold: str) -> list[str]:
        count, labels = self._with_gold.count, self._by_label.values()
        binary = all(m.count for m in labels) and sum(m.count for m in labels) == count
        width = max(8, *map(len, self._names))
        lines = [
            "",
            f"Pearson correlation of the negated distance with {gold}, on {count:,} pairs:",
            f"  {'method':<{width}} {'r':>6}  {'95% interval':<16}"
            + ("  mean if 1  mean if 0" if binary else ""),
        ]
        for i, (name, (r, low, high)) in enumerate(self.correlations().items()):
            lines.append(
                f"  {name:<{width}} {r:6.3f}  [{low:6.3f}, {high:6.3f}]"
                + "".join(f"  {m.means[i]:9.3f}" for m in labels if binary)
                + ("  (control)" if name in CONTROLS else "")
                + ("  (column, not negated)" if _is_column(name) else "")
            )
        return [line.rstrip() for line in lines]


def _is_column(name: str) -> bool:
    return not is_method(name) and name != "combined"
