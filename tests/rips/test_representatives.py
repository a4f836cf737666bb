"""Each representative is a cycle or cocycle, and is non-trivial for just its bar's life."""

from itertools import combinations
from math import inf

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import squareform

from isorips import distance_matrices, persistence
from isorips.compat import ripser
from rips_oracles import KINDS, Reduced, add_multiple, boundary, filtration, random_matrix

pytestmark = pytest.mark.usefixtures("instruction_set")


def as_chain(rows, p):
    chain = {}
    for *vertices, factor in rows.tolist():
        assert 0 < factor < p
        swaps = sum(a > b for a, b in combinations(vertices, 2))
        add_multiple(chain, {tuple(sorted(vertices)): factor}, (-1) ** swaps, p)
    return chain


def pair(cochain, chain, p):
    return sum(cochain.get(simplex, 0) * factor for simplex, factor in chain.items()) % p


def check_bar(reduced, d, bar, cocycle, cycle):
    values, p = reduced.values, reduced.p
    birth, death = bar
    rim = {}
    for simplex, factor in cycle.items():
        add_multiple(rim, boundary(simplex, p), factor, p)
    assert not rim
    assert max(values[simplex] for simplex in cycle) == birth
    assert reduced.death_of(cycle) == death

    assert min(values[simplex] for simplex in cocycle) == birth
    assert max(values[simplex] for simplex in cocycle) < death
    cofaces = [s for s, value in values.items() if len(s) == d + 2 and value <= death]
    broken = {values[s] for s in cofaces if pair(cocycle, boundary(s, p), p)}
    assert broken <= {death}
    # It sees the cycle, so neither is trivial while both exist.
    assert pair(cocycle, cycle, p)


@pytest.mark.parametrize("kind", KINDS)
def test_representatives_live_for_just_their_bars(kind, every_route):
    rng = np.random.default_rng(100 + KINDS.index(kind))
    checked = 0
    for _ in range(20):
        maxdim = int(rng.choice([1, 1, 2, 2, 3]))
        matrix = random_matrix(rng, int(rng.integers(6, [0, 22, 15, 12][maxdim])), kind)
        threshold = float(rng.choice(matrix.ravel())) if rng.random() < 0.5 else inf
        p = int(rng.choice([2, 3, 47]))
        reduced = Reduced(filtration(matrix, maxdim + 1, threshold), p)
        options = {"metric": "precomputed", "threshold": threshold, "coeff": p}
        for _ in every_route():
            result = persistence(matrix, maxdim, cocycles=True, cycles=True, **options)
            for d, bars in enumerate(result.diagrams):
                for row, (birth, death) in enumerate(bars.tolist()):
                    cocycle = as_chain(result.cocycles[d][row], p)
                    check_bar(
                        reduced, d, (birth, death), cocycle, as_chain(result.cycles[d][row], p)
                    )
                    assert reduced.values[tuple(result.birth_simplices[d][row])] == birth
                    assert reduced.values.get(tuple(result.death_simplices[d][row]), inf) == death
                    checked += d > 0
    assert checked > 20


def test_representatives_of_a_larger_cloud(every_route):
    points = np.random.default_rng(1).random((110, 2))
    matrix = np.sqrt(((points[:, None] - points[None]) ** 2).sum(axis=-1))
    reduced = Reduced(filtration(matrix, 2, 0.22), 5)
    for _ in every_route():
        result = persistence(points, threshold=0.22, coeff=5, cocycles=True, cycles=True)
        assert len(result.diagrams[1]) > 10
        for row, bar in enumerate(result.diagrams[1].tolist()):
            cycle = as_chain(result.cycles[1][row], 5)
            check_bar(reduced, 1, bar, as_chain(result.cocycles[1][row], 5), cycle)
            loops = result.loops(row)
            assert all(len(set(loop)) == len(loop) >= 3 for loop in loops)
            walked = {
                tuple(sorted(e)) for loop in loops for e in zip(loop, np.roll(loop, 1), strict=True)
            }
            assert walked >= set(cycle)


def repeated_points(rng, maxdim):
    """Rows that repeat the corners of a skewed cross-polytope, with a hole in that dimension."""
    axes = np.eye(maxdim + 1)
    corners = np.r_[axes, -axes] + rng.normal(0, 0.05, (2 * maxdim + 2, maxdim + 1))
    return rng.permutation(
        np.r_[corners, corners[rng.integers(0, len(corners), 16 - len(corners))]]
    )


@pytest.mark.parametrize("maxdim", [1, 2, 3])
@pytest.mark.parametrize("p", [2, 5])
def test_representatives_cover_repeated_points(maxdim, p, every_route):
    rng = np.random.default_rng(maxdim)
    for threshold in (inf, 1.7):
        points = repeated_points(rng, maxdim)
        matrix = distance_matrices([points])[0]
        reduced = Reduced(filtration(matrix, maxdim + 1, threshold), p)
        options = {"threshold": threshold, "coeff": p, "cocycles": True, "cycles": True}
        for _ in every_route():
            for data, metric in [(points, "euclidean"), (matrix, "precomputed")]:
                result = persistence(data, maxdim, metric=metric, **options)
                assert len(result.diagrams[maxdim]) == 1
                for d, bars in enumerate(result.diagrams):
                    for row, bar in enumerate(bars.tolist()):
                        cocycle, cycle = result.cocycles[d][row], result.cycles[d][row]
                        assert (np.diff(cocycle[:, :-1]) > 0).all()
                        check_bar(reduced, d, bar, as_chain(cocycle, p), as_chain(cycle, p))
                        assert reduced.values[tuple(result.birth_simplices[d][row])] == bar[0]
                        assert (
                            reduced.values.get(tuple(result.death_simplices[d][row]), inf) == bar[1]
                        )


@pytest.mark.parametrize("maxdim", [1, 2])
def test_the_drop_ins_cocycles_cover_repeated_points(maxdim):
    points = repeated_points(np.random.default_rng(0), maxdim)
    values = filtration(distance_matrices([points])[0], maxdim + 1, 1.7)
    (rows,) = ripser(points, maxdim, coeff=5, do_cocycles=True)["cocycles"][maxdim]
    cocycle = as_chain(rows, 5)
    assert not any(pair(cocycle, boundary(s, 5), 5) for s in values if len(s) == maxdim + 2)
    cycle = persistence(points, maxdim, coeff=5, cycles=True).cycles[maxdim][0]
    assert pair(cocycle, as_chain(cycle, 5), 5)


@pytest.mark.parametrize("kind", ["points", "ties", "holes"])
def test_repeated_rows_of_a_matrix_change_no_bar_or_edge(kind):
    rng = np.random.default_rng(5)
    rows = rng.integers(0, 30, 100)
    matrix = random_matrix(rng, 30, kind)[np.ix_(rows, rows)]
    u, v = np.nonzero(np.triu(matrix < inf, 1))
    listed = sparse.coo_array((matrix[u, v], (u, v)), shape=matrix.shape)  # which is taken whole
    expected = persistence(listed, 2, metric="precomputed")
    for data in (matrix, np.tril(matrix), squareform(matrix)):
        result = persistence(data, 2, metric="precomputed")
        for name in ("diagrams", "birth_edges", "death_edges"):
            assert all(map(np.array_equal, getattr(result, name), getattr(expected, name)))


def test_repeats_cost_no_more_than_their_rows():
    points = np.random.default_rng(6).integers(0, 6, (3000, 2)).astype(float)
    matrix = distance_matrices([points])[0]
    for data, metric in [(points, "euclidean"), (matrix, "precomputed")]:
        result = persistence(data, 2, metric=metric, cycles=1, memory_limit=2e6, n_jobs=1)
        assert result.diagrams[1].tolist() == [[1, 2**0.5]] * 25


def test_a_loop_is_in_walking_order_and_as_short_as_can_be(route):
    order = np.random.default_rng(2).permutation(60)
    steps = np.abs(order[:, None] - order[None])
    matrix = np.minimum(steps, 60 - steps).clip(0, None).astype(float)
    matrix[(matrix > 0) & (matrix < 5)] = 5  # the hole is born with steps of up to five
    result = persistence(matrix, metric="precomputed", cycles=True)
    assert result.diagrams[1].tolist() == [[5, 20]]
    (loop,) = result.loops(0)
    assert len(loop) <= 20
    turns = (np.roll(order[loop], -1) - order[loop] + 30) % 60 - 30
    assert abs(turns.sum()) == 60
    assert np.abs(turns).max() <= 5


def test_only_the_longest_bars_are_traced():
    points = np.random.default_rng(3).random((150, 3))
    full = persistence(points, 2, cocycles=True, cycles=True)
    some = persistence(points, 2, cocycles=2, cycles=1)
    for d, bars in enumerate(full.diagrams):
        longest = np.argsort(bars[:, 0] - bars[:, 1])
        for chains, all_chains, count in [
            (some.cocycles, full.cocycles, 2),
            (some.cycles, full.cycles, 1),
        ]:
            traced = [row for row, chain in enumerate(chains[d]) if chain is not None]
            assert traced == sorted(longest[:count])
            assert all(np.array_equal(chains[d][row], all_chains[d][row]) for row in traced)
    with pytest.raises(ValueError, match="cycles=True"):
        some.loops(int(np.argmin(np.diff(some.diagrams[1]))))


def test_representatives_do_not_depend_on_threads(route):
    points = np.random.default_rng(4).normal(size=(200, 5))
    for maxdim in (1, 2):
        one, three = (persistence(points, maxdim, cocycles=5, cycles=5, n_jobs=n) for n in (1, 3))
        for d in range(maxdim + 1):
            assert np.array_equal(one.death_simplices[d], three.death_simplices[d])
            assert all(map(np.array_equal, one.cocycles[d], three.cocycles[d]))
            assert all(map(np.array_equal, one.cycles[d], three.cycles[d]))
