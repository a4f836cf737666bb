"""Persistence as a step of a scikit-learn pipeline. Needs `isorips[sklearn]`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._batch import persistence_batch
from isorips._extras import require
from isorips._metrics import Metric
from isorips._results import PersistenceBatch
from isorips._settings import whole_number

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402

__all__ = ["VietorisRips"]

_PASSED_ON = "metric", "threshold", "coeff", "sequence_edges", "n_jobs"


class VietorisRips(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From many point clouds or distance matrices to their diagrams, in one batch.

    Args:
        dimensions: one dimension of homology, for one (k, 2) float64 array an input; or several,
            for a list of such arrays an input, in this order.
        keep_infinite: keep deaths of `inf`, which most vectorisers cannot take. Otherwise those
            bars end at `threshold`, or are left out if there is none.

    The other arguments are those of `isorips.persistence_batch`.
    """

    def __init__(
        self,
        dimensions: int | Sequence[int] = 1,
        *,
        metric: Metric | None = None,
        threshold: float = math.inf,
        coeff: int = 2,
        sequence_edges: bool = False,
        keep_infinite: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.dimensions = dimensions
        self.metric = metric
        self.threshold = threshold
        self.coeff = coeff
        self.sequence_edges = sequence_edges
        self.keep_infinite = keep_infinite
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> VietorisRips:
        """Checks the parameters. There is nothing to learn."""
        self.transform([])
        return self

    def transform(self, X: Any) -> list[Any]:
        """The diagrams of each input in `X`, a sequence of inputs or a 3-D array."""
        if getattr(X, "ndim", None) == 2:
            raise ValueError(f"X must hold many inputs, but has shape {X.shape}; pass [X] for one")
        asked = np.ravel(self.dimensions).tolist()
        dimensions = [whole_number("a dimension", dimension, 0) for dimension in asked]
        if not dimensions:
            raise ValueError("dimensions is empty")
        options = {name: getattr(self, name) for name in _PASSED_ON}
        batch = persistence_batch(X, max(dimensions), **options)
        columns = [self._diagrams(batch, dimension) for dimension in dimensions]
        if np.isscalar(self.dimensions):
            return columns[0]
        return [list(row) for row in zip(*columns, strict=True)]

    def _diagrams(self, batch: PersistenceBatch, dimension: int) -> list[NDArray[np.float64]]:
        found, offsets = batch.diagrams[dimension], batch.offsets[dimension]
        bars = found.astype(np.float64)
        if not self.keep_infinite:
            with np.errstate(over="ignore"):
                bars[bars[:, 1] == math.inf, 1] = found.dtype.type(self.threshold)
            kept = np.flatnonzero((bars[:, 0] < bars[:, 1]) & (bars[:, 1] < math.inf))
            bars, offsets = bars[kept], np.searchsorted(kept, offsets)
        return [bars[start:end] for start, end in pairwise(offsets.tolist())]

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
