"""H0 alone against Kruskal's algorithm on every pair: the same edges, in the same order."""

from math import inf

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from isorips import distance_matrices, persistence
from rips_oracles import KINDS, random_matrix, with_sequence_edges

pytestmark = pytest.mark.usefixtures("instruction_set")

CLOUDS = {
    "uniform": lambda rng, n, d: rng.random((n, d)) + 0.1,
    "clusters": lambda rng, n, d: (
        rng.normal(size=(n, d)) + rng.normal(0, 30, (5, d))[rng.integers(0, 5, n)]
    ),
    "lattice": lambda rng, n, d: rng.integers(1, 3 + n ** (1 / d), (n, d)),
    "piles": lambda rng, n, d: rng.normal(size=(n // 4, d))[rng.zipf(1.5, n) % (n // 4)],
    "walk": lambda rng, n, d: rng.normal(size=(n, d)).cumsum(axis=0),
    "rounded ties": lambda rng, n, d: (
        1 + rng.random((n, d)) * 1e-6 + rng.integers(0, 2, (n, 1)) * 9
    ),
    "all scales": lambda rng, n, d: rng.normal(size=(n, d)) * 10 ** rng.uniform(-30, 8, (n, 1)),
    "tiny": lambda rng, n, d: rng.integers(1, 40, (n, d)) * 1e-44,
}


def kruskal(matrix, threshold):
    """The edges that end a bar, with their lengths, and the number of bars that never end."""
    births = np.diag(matrix)
    u, v = np.triu_indices(len(matrix), 1)
    lengths = np.maximum(matrix[u, v], np.maximum(births[u], births[v]))
    order = np.lexsort((v, u, lengths))
    order = order[(lengths[order] <= threshold) & (lengths[order] < inf)]
    labels, deaths = np.arange(len(matrix)), []
    for part in np.array_split(order, len(order) // 2000 + 1):
        while len(part := part[labels[u[part]] != labels[v[part]]]):
            first = part[0]
            elder, younger = sorted(labels[[u[first], v[first]]], key=births.__getitem__)
            labels[labels == younger] = elder
            if births[younger] < lengths[first]:
                deaths.append([u[first], v[first], lengths[first]])
    return deaths, np.sum(births[np.unique(labels)] <= min(threshold, 1e30))


def outcome(result):
    ends = result.diagrams[0][:, 1]
    return np.c_[result.death_edges[0], ends][ends < inf].tolist(), np.sum(ends == inf)


@pytest.mark.parametrize("kind", CLOUDS)
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "manhattan"])
def test_points_give_kruskals_edges(kind, metric, every_route):
    rng = np.random.default_rng([list(CLOUDS).index(kind), len(metric)])
    for dimension in (1, 2, 3, 9, 20):
        points = CLOUDS[kind](rng, int(rng.integers(8, 330)), dimension)
        points = points.astype(rng.choice([np.float32, np.float64]))
        matrix = distance_matrices([points], metric=metric)[0]
        threshold = np.quantile(matrix, 0.02, method="lower") if rng.random() < 0.4 else inf
        joined = rng.random() < 0.1
        expected = kruskal(with_sequence_edges(matrix) if joined else matrix, threshold)
        options = {"metric": metric, "threshold": float(threshold), "sequence_edges": joined}
        for route in every_route():
            assert outcome(persistence(points, 0, **options)) == expected, (route, dimension)


@pytest.mark.parametrize("kind", KINDS)
def test_matrices_give_kruskals_edges(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    for n in (65, 200, (576, 610)[KINDS.index(kind) % 2]):
        given = random_matrix(rng, n, kind).astype(rng.choice([np.float32, np.float64]))
        threshold = float(np.quantile(given, 0.02, method="lower")) if rng.random() < 0.5 else inf
        for joined in (False, True):
            result = persistence(
                given, 0, metric="precomputed", threshold=threshold, sequence_edges=joined
            )
            matrix = with_sequence_edges(given) if joined else given
            assert outcome(result) == kruskal(matrix, threshold)


@pytest.mark.parametrize("kind", ["uniform", "clusters", "lattice", "piles"])
def test_the_tree_and_the_tiles_agree_on_any_threads(kind):
    points = CLOUDS[kind](np.random.default_rng(0), 4500, 3).astype(np.float32)
    condensed = squareform(distance_matrices([points])[0])
    expected = outcome(persistence(condensed, 0, metric="precomputed", n_jobs=1))
    assert outcome(persistence(condensed, 0, metric="precomputed", n_jobs=3)) == expected
    for n_jobs in (1, 3):
        assert outcome(persistence(points, 0, n_jobs=n_jobs)) == expected


@pytest.mark.parametrize("dimension", [3, 12, 20])
@pytest.mark.parametrize("options", [{}, {"threshold": 50}, {"sequence_edges": True}], ids=str)
def test_memory_is_linear(dimension, options):
    points = np.random.default_rng(0).normal(size=(5000, dimension))
    bars = persistence(points, 0, memory_limit=1000 * len(points), n_jobs=2, **options).diagrams[0]
    assert len(bars) == (1 if "sequence_edges" in options else len(points))
