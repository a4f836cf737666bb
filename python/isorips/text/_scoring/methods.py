"""The scoring methods, from two sets of distance matrices to a distance for each pair."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

import isorips
from isorips.distances import Diagrams
from isorips.text._scoring.interpolation import Floats, Indices, matrix_distances
from isorips.text._vocabulary import FAULTS

if TYPE_CHECKING:
    from isorips import Matrices, PersistenceBatch

CONTROLS = ("length", "size")
MATRIX_METHODS = ("isdm", "osdm", "gsdm")
STRUCTURAL = (*MATRIX_METHODS, "pd0", "pd1", "pd2", "opd0", "opd1", "opd2")
METHODS = (*STRUCTURAL, *CONTROLS)  # all that distance matrices can give
PAIR_METHODS = (*STRUCTURAL, "clm", "nearest", *FAULTS, *CONTROLS)
INVERSE = "inverse_"  # before a method's name: minus one over its distance
DEFAULT_METHODS = ("isdm", "osdm", "opd0", "opd1", "length")


def is_method(name: object) -> bool:
    return name in PAIR_METHODS or name in [INVERSE + base for base in (*STRUCTURAL, "clm")]


def inverse(distances: Floats) -> Floats:
    """The paper's score, negated so that smaller is still closer. NaN for a distance of 0."""
    return -1 / np.where(distances > 0, distances, np.nan)


def method_names(methods: str | Iterable[str]) -> list[str]:
    """The methods asked for, checked and without repeats."""
    names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for name in names:
        if not is_method(name):
            raise ValueError(f"unknown method {name!r}; choose from {', '.join(PAIR_METHODS)}")
    if not names:
        raise ValueError(f"no method was given; choose from {', '.join(PAIR_METHODS)}")
    return names


def control_distances(a: Indices, b: Indices) -> dict[str, Floats]:
    """What the numbers of words alone can tell: how they differ, and how large they are."""
    longer = np.maximum(a, b).astype(np.float64)
    return {"length": np.log(longer / np.minimum(a, b)), "size": longer}


def structural_distances(
    a: Matrices,
    b: Matrices,
    methods: list[str],
    *,
    sequence_edges: bool | None,
    raw_positions: bool,
    threads: int,
) -> dict[str, Floats]:
    """Those of `methods` that are `STRUCTURAL`. Methods share all the work that they can."""
    found = {}
    if set(methods) & set(MATRIX_METHODS):
        found = matrix_distances(a, b, methods, threads)
    dims = {name: int(name[-1]) for name in methods if "pd" in name}
    for joined in (False, True):
        group = [name for name in dims if _joined(name, sequence_edges) == joined]
        if not group:
            continue
        maxdim = max(dims[name] for name in group)
        sides = [
            (isorips.persistence_batch(m, maxdim, sequence_edges=joined, n_jobs=threads), m.sizes)
            for m in (a, b)
        ]
        for name in group:
            ordered = name.startswith("o")
            first, second = (
                _diagrams(bars, dims[name], sizes, ordered, raw_positions) for bars, sizes in sides
            )
            found[name] = isorips.paired_distances(
                first, second, **diagram_options(name), n_jobs=threads
            )
    return found


def diagram_options(name: str) -> dict[str, Any]:
    """How a method matches its diagrams."""
    metric = "order_aware" if name.startswith("o") else "wasserstein"
    return {"metric": metric, "order": 2, "ground": 2}


def _joined(name: str, sequence_edges: bool | None) -> bool:
    """Whether a method joins neighbouring words. In dimension 0 that would leave no bars."""
    return name == "opd1" if sequence_edges is None else bool(sequence_edges) and name[-1] != "0"


def _diagrams(
    batch: PersistenceBatch, dim: int, sizes: Indices, ordered: bool, raw_positions: bool
) -> Diagrams:
    """The finite bars of one dimension, with the positions of their death edges if `ordered`."""
    bars, edges = batch.diagrams[dim], batch.death_edges[dim]
    finite = np.flatnonzero(bars[:, 1] < np.inf)
    offsets = np.searchsorted(finite, batch.offsets[dim])
    # Column by column: NumPy is several times slower along an axis of length 2.
    points = np.empty((len(bars), 4 if ordered else 2))
    points[:, 0], points[:, 1] = bars.T
    if ordered:
        last = np.maximum(sizes - 1.0, 1.0)
        scale = 1.0 if raw_positions else np.repeat(last, np.diff(batch.offsets[dim]))
        np.divide(edges[:, 0], scale, out=points[:, 2])
        np.divide(edges[:, 1], scale, out=points[:, 3])
    return Diagrams(points if len(finite) == len(bars) else points.take(finite, axis=0), offsets)
