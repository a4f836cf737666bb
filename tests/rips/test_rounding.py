"""Routes that search rounded coordinates must still give the edges of the true lengths."""

from math import inf

import numpy as np
import pytest

from isorips import _native, _settings, distance_matrices, persistence
from rips_oracles import loops_with_edges

pytestmark = pytest.mark.usefixtures("instruction_set")
Route = _native.core.Route


def awkward_points(dimension):
    rng = np.random.default_rng(3)
    normal = rng.normal(size=(200, dimension))
    return {
        "offset": normal + 1e6,
        "tiny": normal * 1e-30,
        "huge": normal * 1e15,
        "outlier": np.r_[normal, 1e9 * normal[:1]],
        "near copies": np.r_[normal[:100], normal[:100] + 1e-6 * normal[100:]],
        "scales": normal * 10 ** rng.uniform(-3, 3, (200, 1)),
        "one wide axis": normal * np.r_[1e4, np.ones(dimension - 1)],
        "ties": np.round(normal * 8 / dimension) + 0.5,
    }


@pytest.mark.parametrize("name", awkward_points(2))
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("dimension", "flags"), [(2, Route.TREE), (5, Route.TREE), (33, Route.ROUNDED)]
)
def test_points_give_the_edges_of_their_matrix(name, dtype, dimension, flags, monkeypatch):
    points = awkward_points(dimension)[name].astype(dtype)
    for metric in ["euclidean", "cosine", "sqeuclidean", "manhattan"]:
        matrix = distance_matrices([points], metric=metric)[0]
        for threshold in [inf, np.sort(matrix.ravel())[matrix.size // 3]]:
            monkeypatch.setattr(_settings, "route", Route.LINKS)
            expected = loops_with_edges(
                persistence(matrix, metric="precomputed", threshold=threshold)
            )
            monkeypatch.setattr(_settings, "route", Route.LOOPS | flags)
            assert (
                loops_with_edges(persistence(points, metric=metric, threshold=threshold))
                == expected
            )
