"""Every solver against independent definitions."""

from math import inf

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import isorips
from isorips import _native
from matching_oracles import (
    SHAPES,
    by_recurrence,
    by_scipy,
    check_matching,
    exhaustive,
    norm,
    random_pair,
)

pytestmark = pytest.mark.usefixtures("instruction_set")

SOLVERS = ["auto", "dense", "paths", "auction"]
GROUNDS = [1, 2, 3.5, inf]


def close(value):
    return pytest.approx(value, rel=1e-11, abs=0)


def check(a, b, order, ground, expected):
    metric = "wasserstein" if a.shape[1] == 2 else "order_aware"
    function = isorips.wasserstein if a.shape[1] == 2 else isorips.order_aware_wasserstein
    for solver in SOLVERS:
        options = {"order": order, "ground": ground, "solver": solver}
        found = isorips.match_diagrams(a, b, metric=metric, **options)
        assert found.distance == close(expected), options
        assert found.lower_bound == found.distance == function(b, a, **options)
        check_matching(found, a, b, order, ground)


@pytest.mark.parametrize("columns", [2, 4])
@pytest.mark.parametrize("shape", SHAPES)
def test_tiny_diagrams_equal_exhaustive_matching(shape, columns):
    rng = np.random.default_rng(1)
    for _ in range(40):
        a, b = random_pair(rng, shape, *rng.integers(0, 5, 2), columns)
        order, ground = rng.choice([1, 1.5, 2, 3, 16, 200, 1e9, inf]), rng.choice(GROUNDS)
        scale = rng.choice([1, 1, 2.0**-565, 2.0**565])
        check(a * scale, b * scale, order, ground, exhaustive(a, b, order, ground) * scale)


@pytest.mark.parametrize("columns", [2, 4])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", [1, 2, 2.5, inf])
def test_medium_diagrams_equal_scipy(order, shape, columns):
    rng = np.random.default_rng(2)
    for n, m in [(16, 17), (50, 50), (33, 90), (130, 100)]:
        a, b = random_pair(rng, shape, n, m, columns)
        ground = rng.choice(GROUNDS)
        check(a, b, order, ground, by_scipy(a, b, order, ground))


@pytest.mark.parametrize("order", [1, inf])
@pytest.mark.parametrize("shape", SHAPES)
def test_deeper_trees_equal_scipy(shape, order):
    a, b = random_pair(np.random.default_rng(3), shape, 290, 270)
    check(a, b, order, inf, by_scipy(a, b, order, inf))


@pytest.mark.parametrize("shape", ["uniform", "integer", "near"])
def test_solvers_agree_on_large_diagrams(shape):
    a, b = random_pair(np.random.default_rng(4), shape, 4200, 300)
    values = [isorips.wasserstein(a, b, order=2, solver=solver) for solver in SOLVERS]
    assert values == [close(values[1])] * len(SOLVERS)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_auction_keeps_within_its_certificate(shape):
    rng = np.random.default_rng(5)
    for rtol in [10, 0.5, 0.01, 1e-4, 1e-9, 1e-15] * 3:
        a, b = random_pair(rng, shape, *rng.integers(1, 120, 2))
        order, ground = rng.choice([1, 2, 3]), rng.choice(GROUNDS)
        exact = by_scipy(a, b, order, ground)
        found = isorips.match_diagrams(
            a, b, order=order, ground=ground, rtol=rtol, solver="auction"
        )
        slack = 1 + 1e-13
        assert found.lower_bound <= exact * slack
        assert exact <= found.distance * slack
        assert found.distance <= found.lower_bound * (1 + rtol) * slack
        check_matching(found, a, b, order, ground)


@pytest.mark.parametrize("ground", [1, 2, inf])
def test_exact_when_many_matchings_tie(ground):
    rng = np.random.default_rng(8)
    a, b = rng.random((400, 1)) + np.array([0, 1]), rng.random((330, 1)) + np.array([0, 1.5])
    check(a, b, 1, ground, by_scipy(a, b, 1, ground))


def test_bottleneck_when_a_surplus_travels_far():
    rng = np.random.default_rng(9)
    for _ in range(20):
        a, b = (np.sort(rng.random((n, 2))) for n in rng.integers(60, 160, 2))
        found = isorips.match_diagrams(a, b, metric="bottleneck")
        assert found.distance == by_scipy(a, b, inf, inf)
        check_matching(found, a, b, inf, inf)


@pytest.mark.parametrize("order", [1, 2, 3.5])
@pytest.mark.parametrize(
    "bend",
    [np.sqrt, np.square, np.ceil, np.exp, lambda x: 9 * x, lambda x: x + 50, np.float32],
    ids=["root", "square", "equal", "higher", "stretched", "apart", "alike"],
)
def test_long_lines_equal_the_plain_recurrence(bend, order):
    rng = np.random.default_rng(10)
    a, b = (np.column_stack([np.zeros(n), rng.random(n)]) for n in rng.integers(610, 1500, 2))
    b[:, 1] = bend(b[:, 1])
    found = isorips.match_diagrams(a, b, order=order)
    assert found.distance == close(by_recurrence(a[:, 1], b[:, 1], order))
    check_matching(found, a, b, order, inf)


def near_a_line(rng, kind, size, stretch):
    along = stretch * rng.random((size, 1))
    start, direction = {
        "upright": ([0, 0], [0, 1]),
        "level": ([0, 2], [1, 0]),
        "slanted": ([0, 0.1], [1, 2.3]),
        "parallel": ([0, 1], [1, 1]),
        "nested": ([0, 0], [-1, 1]),
        "far out": ([1e9, 1e9], [1, 3]),
        "order-aware": ([0, 0.1, 0, 1], [1, 2, 0.5, -3]),
    }[kind]
    return start + along * direction


@pytest.mark.parametrize(
    "kind", ["upright", "level", "slanted", "parallel", "nested", "far out", "order-aware"]
)
@pytest.mark.parametrize("noise", [0, 1e-13, 1e-9, 1e-3])
def test_diagrams_near_a_line_equal_scipy(kind, noise):
    rng = np.random.default_rng([len(kind), int(noise * 1e15)])
    for order, strays in (1, 0), (1, 9), (2, 1), (3.5, 60):
        a, b = (near_a_line(rng, kind, rng.integers(365, 420), s) for s in (1, 1.2))
        for points in a, b:
            points[:strays, :2] = np.sort(rng.random((strays, 2)))
            points[:, :2] += rng.choice([0, noise]) * np.sort(rng.random((len(points), 2)))
        metric = "wasserstein" if a.shape[1] == 2 else "order_aware"
        ground = rng.choice(GROUNDS)
        found = isorips.match_diagrams(a, b, metric=metric, order=order, ground=ground)
        exact = by_scipy(a, b, order, ground)
        assert found.distance == close(exact)
        check_matching(found, a, b, order, ground)
        found = isorips.match_diagrams(a, b, metric=metric, order=order, ground=ground, rtol=0.01)
        assert found.lower_bound <= exact * (1 + 1e-11)
        assert found.distance <= found.lower_bound * 1.01
        check_matching(found, a, b, order, ground)


@pytest.mark.parametrize("ground", GROUNDS)
def test_nearly_equal_diagrams_on_a_slanted_line_keep_their_digits(ground):
    rng = np.random.default_rng(11)
    a = near_a_line(rng, "slanted", 400, 1)
    b = a + 1e-14 * rng.normal(size=a.shape)
    expected = np.linalg.norm(a - b, ground, axis=1).sum()
    assert isorips.wasserstein(a, b, ground=ground) == close(expected)


@pytest.mark.parametrize("ground", [1, 2, inf])
@pytest.mark.parametrize("shift", [(0, 1.5), (1, 3), (-2, 2), (3, 3)])
def test_diagrams_far_apart_equal_scipy(shift, ground):
    rng = np.random.default_rng(12)
    a, b = (rng.random((n, 2)) + np.array([0, 6]) for n in (400, 370))
    b += shift
    for order in 1, 2:
        found = isorips.wasserstein(a, b, order=order, ground=ground)
        assert found == close(by_scipy(a, b, order, ground))


@pytest.mark.parametrize("order", [8, 20, 70])
def test_tied_bars_at_high_orders(order):
    rng = np.random.default_rng(order)
    births, lives = rng.integers(0, 3, (2, 380, 1)), rng.integers(1, 4, (2, 380, 1))
    a, b = np.dstack([births, births + lives, rng.integers(0, 20, (2, 380, 2)) / 1000])
    assert isorips.order_aware_wasserstein(a, b, order=order) == close(by_scipy(a, b, order, 2))


def test_a_tolerance_lets_the_auction_stop_early():
    a, b = random_pair(np.random.default_rng(6), "uniform", 900, 900)
    found = isorips.match_diagrams(a, b, rtol=0.1)
    assert found.lower_bound < isorips.wasserstein(a, b) < found.distance


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("order", [1, 2, 5, 40])
def test_long_bars_do_not_drown_small_differences(order, solver):
    rng = np.random.default_rng(7)
    a, b = random_pair(rng, "uniform", 60, 60)
    a[:, 1], b[:, 1] = 1e17, 1e17
    expected = norm(np.sort(a[:, 0]) - np.sort(b[:, 0]), order)
    assert isorips.wasserstein(a, b, order=order, solver=solver) == close(expected)
    a, b = a * [1e-170, 1e153], b * [1e-170, 1e153]
    found = isorips.wasserstein(a, b, order=order, ground=2, solver=solver)
    assert found == close(expected * 1e-170)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("order", [1, 2, inf])
def test_heaps_of_equal_points(order, solver):
    a = np.repeat([[0, 8], [1, 7]], [300, 100], axis=0)
    b = np.repeat([[0, 8], [1, 7]], [100, 300], axis=0)
    assert isorips.wasserstein(a, a[::-1], order=order, solver=solver) == 0
    assert isorips.wasserstein(a, b, order=order, solver=solver) == close(200 ** (1 / order))


@pytest.mark.parametrize("n", [0, 1, 2, 3, 5, 8, 22, 70])
def test_assignments_are_cheapest(n):
    rng = np.random.default_rng(n)
    costs = np.concatenate([rng.normal(size=(40, n, n)), rng.integers(0, 3, (40, n, n))])
    found = _native.core.assignment_costs(costs, 2)
    assert found.shape == (80, n)
    for matrix, columns in zip(costs, found, strict=True):
        assert sorted(columns) == list(range(n))
        best = matrix[linear_sum_assignment(matrix)].sum()
        assert matrix[np.arange(n), columns].sum() == pytest.approx(best)


@pytest.mark.parametrize("cost", [np.nan, inf, -inf])
def test_assignments_need_finite_costs(cost):
    with pytest.raises(ValueError, match="NaN, infinite"):
        _native.core.assignment_costs(np.full((1, 3, 3), cost), 1)


@pytest.mark.parametrize("solver", ["LINE", "BAND"])
@pytest.mark.parametrize("order", [1, 2, 3.5])
def test_each_solver_on_a_line(solver, order):
    rng = np.random.default_rng(0)
    options = {"order": order, "ground": inf, "solver": _native.core.Solver[solver]}
    for sizes in (1, 1), (3, 40), (150, 90):
        a, b = (np.column_stack([np.zeros(n), rng.gamma(3, size=n)]) for n in sizes)
        right = isorips.wasserstein(a, b, order=order, solver="dense")
        assert _native.core.diagram_matching(a, b, options)[0] == close(right)


def test_an_option_of_unknown_name_is_refused():
    empty = np.empty((0, 2))
    with pytest.raises(ValueError, match="unknown name"):
        _native.core.diagram_distance(empty, empty, {"order": 1, "ground": 1, "rtoll": 1})


@pytest.mark.parametrize("order", [3, 6, 25])
@pytest.mark.parametrize("kind", ["clusters", "long bars", "three births"])
def test_a_start_that_is_given_up_changes_nothing(kind, order):
    """Each kind makes the default try paths on a budget, before or between rounds of auction."""
    rng = np.random.default_rng(order)

    def diagram(n):
        if kind == "clusters":
            return np.cumsum(rng.integers(1, 4, (n, 2)), axis=1) + 1e-3 * rng.random((n, 2))
        if kind == "long bars":
            return rng.random((n, 2)) + np.array([0, 50])
        return rng.integers(3, size=(n, 1)) / 10 + rng.random((n, 1)) * [0, 1]

    a, b = diagram(700), diagram(520)
    found = isorips.match_diagrams(a, b, order=order)
    assert found.distance == close(isorips.wasserstein(a, b, order=order, solver="dense"))
    check_matching(found, a, b, order, inf)
