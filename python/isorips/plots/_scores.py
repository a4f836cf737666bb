"""A filter's scores."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from isorips.plots._diagrams import axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 50


def filter_scores(
    scores: ArrayLike,
    threshold: float = 0.5,
    *,
    counts: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A histogram of scores from 0 to 1, and a line at the threshold.

    `counts` says how many pairs have each score; by default, one.
    """
    values = np.asarray(scores, np.float64)
    if values.ndim != 1 or not ((values >= 0) & (values <= 1)).all():
        raise ValueError("scores must be a list of numbers from 0 to 1")
    weights = np.ones(len(values)) if counts is None else np.asarray(counts, np.float64)
    ax, above = axes(ax, (7, 4)), values >= threshold
    ax.hist(
        [values[~above], values[above]],
        bins=_BINS,
        range=(0, 1),
        weights=[weights[~above], weights[above]],
        stacked=True,
        color=["C1", "C0"],
        label=["below the threshold", "at or above it"],
    )
    ax.axvline(threshold, color="0.3", linestyle="--", linewidth=1)
    ax.set(xlim=(0, 1), xlabel="score", ylabel="pairs")
    ax.legend(loc="best")
    return ax
