"""Vietoris-Rips persistent homology and distances between its diagrams."""

from isorips._batch import distance_matrices, persistence_batch
from isorips._io import PointFile, read_points
from isorips._persistence import farthest_points, persistence
from isorips._pickling import pickle_under
from isorips._results import Matrices, Persistence, PersistenceBatch
from isorips.compat import Rips, correlation_to_distance, lower_star_img, ripser
from isorips.distances import (
    bottleneck,
    match_diagrams,
    order_aware_wasserstein,
    paired_distances,
    pairwise_distances,
    wasserstein,
)

__all__ = [
    "Matrices",
    "Persistence",
    "PersistenceBatch",
    "PointFile",
    "Rips",
    "bottleneck",
    "correlation_to_distance",
    "distance_matrices",
    "farthest_points",
    "lower_star_img",
    "match_diagrams",
    "order_aware_wasserstein",
    "paired_distances",
    "pairwise_distances",
    "persistence",
    "persistence_batch",
    "read_points",
    "ripser",
    "wasserstein",
]

pickle_under(__name__)
