"""Each Wasserstein solver, forced, on both sides of each limit in cpp/matching/thresholds.hpp."""

import numpy as np
import pytest

import isorips
from isorips import _native

Solver = _native.core.Solver

# Deaths of diagrams on a line, from a generator and a size: two samples of one law, or of two.
DEATHS = {
    "alike": lambda rng, n: (rng.gamma(9, size=n), rng.gamma(9, size=n)),
    "half as many": lambda rng, n: (rng.gamma(9, size=n), rng.gamma(9, size=n // 2)),
    "scaled": lambda rng, n: (rng.gamma(9, size=n), 1.5 * rng.gamma(9, size=n)),
    "heavy tail": lambda rng, n: (rng.pareto(2, n), rng.pareto(3, n)),
    "ties": lambda rng, n: rng.integers(1, 20, (2, n)),
    "disjoint": lambda rng, n: (1 + rng.random(n), 10 + rng.random(n)),
}


def on_a_line(family, size):
    deaths = DEATHS[family](np.random.default_rng(0), size)
    return [np.column_stack([np.zeros(len(own)), np.sort(own)]) for own in deaths]


def in_the_plane(family, size):
    """Uniform births with half-normal lifetimes, and a second sample or a slightly moved copy."""
    rng = np.random.default_rng(0)
    births = rng.random((2, size))
    a, b = np.stack([births, births + 0.01 + np.abs(rng.normal(size=(2, size)))], axis=2)
    return a, b if family == "independent" else a + 0.004 * rng.uniform(-1, 1, a.shape)


def measure(benchmark, name, pair, order, solver):
    options = {"order": order, "ground": np.inf, "solver": solver}
    benchmark.group = f"W{order}, {name}"
    found = benchmark.pedantic(_native.core.diagram_distance, (*pair, options), rounds=3)
    assert found == pytest.approx(isorips.wasserstein(*pair, order=order), rel=1e-9)


@pytest.mark.parametrize("contender", ["isorips", "dense", "paths", "auction"])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("size", [30, 200, 600, 2000])
@pytest.mark.parametrize("family", ["independent", "moved"])
def test_in_the_plane(benchmark, family, size, order, contender):
    solver = Solver.AUTO if contender == "isorips" else Solver[contender.upper()]
    measure(benchmark, f"{family} {size}", in_the_plane(family, size), order, solver)


@pytest.mark.parametrize("contender", ["isorips", "auction"])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("noise", [0, 1e-4, 1e-2, 0.1])
def test_near_a_line(benchmark, noise, order, contender):
    rng = np.random.default_rng(0)
    pair = np.array([0, 0.2]) + rng.random((2, 2000, 1)) * [1, 2] + noise * rng.random((2, 2000, 2))
    solver = Solver.AUTO if contender == "isorips" else Solver.AUCTION
    measure(benchmark, f"near a line, noise {noise}", pair, order, solver)


@pytest.mark.parametrize("contender", ["isorips", "line", "band"])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("size", [300, 1200, 20_000])
@pytest.mark.parametrize("family", DEATHS)
def test_on_a_line(benchmark, family, size, order, contender):
    solver = Solver.AUTO if contender == "isorips" else Solver[contender.upper()]
    measure(benchmark, f"on a line, {family} {size}", on_a_line(family, size), order, solver)
