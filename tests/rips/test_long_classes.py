"""H1 of shapes with holes, where long classes are set aside and their deaths found apart."""

from math import inf

import numpy as np
import pytest

from isorips import _native, _settings, distance_matrices, persistence
from rips_oracles import loops_with_edges, sorted_diagrams, textbook_diagrams, with_sequence_edges

pytestmark = pytest.mark.usefixtures("instruction_set")
Route = _native.core.Route
ASIDE = Route.LOOPS | Route.SET_ASIDE


def turned(rng, radii, *others):
    angles = rng.uniform(0, 2 * np.pi, len(radii))
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), *others])


def ring(rng, n, dimension=2):
    points = 0.15 / dimension**0.5 * rng.normal(size=(n, dimension))
    points[:, :2] += turned(rng, np.ones(n))
    return points


def torus(rng, n):
    across = rng.uniform(0, 2 * np.pi, n)
    return turned(rng, 2 + np.cos(across), np.sin(across))


def roll(rng, n):
    angles = rng.uniform(4, 14, n)
    sheet = np.c_[angles * np.cos(angles), 20 * rng.random(n), angles * np.sin(angles)]
    return sheet + 0.4 * rng.normal(size=(n, 3))


def chain(rng, n):
    return ring(rng, n) + np.outer(rng.integers(3, size=n), [2, 0])


def polygon(rng, n):
    angles = 2 * np.pi * np.arange(n) / n
    return np.c_[np.cos(angles), np.sin(angles)]


SHAPES = {
    "ring": ring,
    "torus": torus,
    "roll": roll,
    "chain": chain,
    "polygon": polygon,
    "lattice": lambda rng, n: np.round(n**0.5 * 0.7 * ring(rng, n)),
    "wide": lambda rng, n: ring(rng, n, 24),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_small_shapes_equal_the_textbook(shape, monkeypatch):
    rng = np.random.default_rng(len(shape))
    for _ in range(8):
        points = SHAPES[shape](rng, int(rng.integers(20, 36)))
        given = distance_matrices([points])[0]
        if births := rng.random() < 0.3:
            np.fill_diagonal(given, rng.choice(given.ravel(), len(given)) / 3)
        options = {
            "coeff": int(rng.choice([2, 3, 47])),
            "threshold": float(rng.choice(given.ravel())) if rng.random() < 0.4 else inf,
            "sequence_edges": rng.random() < 0.3,
        }
        matrix = with_sequence_edges(given) if options["sequence_edges"] else given
        expected = textbook_diagrams(matrix, 1, options["threshold"], options["coeff"])
        monkeypatch.setattr(_settings, "route", ASIDE | Route.DENSE | Route.TREE)
        assert sorted_diagrams(persistence(given, metric="precomputed", **options)) == expected
        assert births or sorted_diagrams(persistence(points, **options)) == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_larger_shapes_have_the_edges_that_following_gives(shape, monkeypatch):
    rng = np.random.default_rng(len(shape))
    for coeff, dtype, share, joined in [
        (2, np.float64, 1, False),
        (5, np.float32, 0.3, False),
        (3, np.float64, 1, True),
    ]:
        points = SHAPES[shape](rng, 600).astype(dtype)
        points = points[np.argsort(np.arctan2(points[:, 1], points[:, 0]))] if joined else points
        matrix = distance_matrices([points])[0]
        threshold = np.quantile(matrix, share) if share < 1 else inf
        options = {"coeff": coeff, "threshold": threshold, "sequence_edges": joined}
        monkeypatch.setattr(_settings, "route", Route.FOLLOW | Route.EXACT | Route.DENSE)
        expected = loops_with_edges(persistence(points, **options))
        for flags, n_jobs in [(0, 1), (0, 3), (Route.TREE, 2), (Route.TREE | Route.MARKS, 1)]:
            monkeypatch.setattr(_settings, "route", flags)
            assert loops_with_edges(persistence(points, n_jobs=n_jobs, **options)) == expected
        assert loops_with_edges(persistence(matrix, metric="precomputed", **options)) == expected


def test_a_hole_needs_little_memory(monkeypatch):
    points = ring(np.random.default_rng(0), 8000)
    bars = persistence(points, memory_limit=20 << 20).diagrams[1]
    assert np.ptp(bars, axis=1).max() > 1
    monkeypatch.setattr(_settings, "route", Route.FOLLOW)
    with pytest.raises(MemoryError):
        persistence(points, memory_limit=20 << 20)


def test_a_regular_polygon_dies_at_a_third_of_the_way_round():
    n = 20_000
    bars = persistence(polygon(None, n)).diagrams[1]
    np.testing.assert_allclose(bars, 2 * np.sin(np.pi * np.array([[1, -(-n // 3)]]) / n))


def test_wide_points_take_under_three_bytes_a_pair():
    n = 4000
    points = ring(np.random.default_rng(1), n, 20)
    assert len(persistence(points, memory_limit=3 * n * n).diagrams[1])


def test_sequence_edges_of_narrow_points_need_no_matrix():
    walk = np.random.default_rng(2).normal(size=(12_000, 3)).cumsum(axis=0)
    assert len(persistence(walk, sequence_edges=True, memory_limit=40 << 20).diagrams[1])
