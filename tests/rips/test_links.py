"""The link sweep on inputs large enough to reach its special cases: hubs, and landmarks."""

from math import inf

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from isorips import _native, _settings, persistence
from rips_oracles import Reduced, add_multiple, boundary, sorted_diagrams

pytestmark = pytest.mark.usefixtures("instruction_set")


def cliques(graph, top):
    """The value of each simplex of a sparse graph, up to dimension `top`."""
    later = [{} for _ in range(graph.shape[0])]
    for a, b, length in zip(graph.row.tolist(), graph.col.tolist(), graph.data, strict=True):
        later[min(a, b)][max(a, b)] = float(length)
    values = level = {(vertex,): 0.0 for vertex in range(len(later))}
    for _ in range(top):
        level = {
            (*simplex, apex): max(value, *(later[vertex][apex] for vertex in simplex))
            for simplex, value in level.items()
            for apex in later[simplex[-1]]
            if all(apex in later[vertex] for vertex in simplex)
        }
        values = values | level
    return values


def hubs(rng, shares, n, levels=None):
    """Each hub is joined to its share of the others, which have a few edges among themselves."""
    count = len(shares)
    pairs = {(a, b) for b in range(count) for a in range(b) if rng.random() < 0.9}
    for other in range(count, n):
        pairs |= {(hub, other) for hub in range(count) if rng.random() < shares[hub]}
        pairs |= {(other, other + gap) for gap in (1, 2) if other + gap < n and rng.random() < 0.6}
    ends = np.array(sorted(pairs))
    lengths = 1 - rng.random(len(ends)) ** np.where(ends[:, 1] < count, 3, 1)  # hubs meet late
    lengths = np.ceil(levels * lengths) if levels else lengths
    return sparse.coo_array((lengths, rng.permutation(n)[ends].T), shape=(n, n))


def as_chain(rows):
    return {tuple(vertices): factor for *vertices, factor in rows.tolist()}


@pytest.mark.parametrize(
    ("shares", "levels", "coeff"),
    [
        ((1, 1), None, 2),
        ((1, 0.95, 0.9), 4, 3),
        ((0.95, 0.9, 0.9, 0.9, 0.3), None, 47),
        ((0.9, 0.9, 0.9, 0.9), 9, 2),
    ],
)
def test_joined_hubs_equal_the_textbook(shares, levels, coeff, every_route):
    graph = hubs(np.random.default_rng(len(shares)), shares, 620, levels)
    expected = Reduced(cliques(graph, 4), coeff).diagrams(3)
    for index, route in enumerate(every_route()):
        for maxdim in (1, 2, 3):
            result = persistence(
                graph, maxdim, metric="precomputed", coeff=coeff, n_jobs=1 + index % 2
            )
            assert sorted_diagrams(result) == expected[: maxdim + 1], route


@pytest.mark.parametrize("maxdim", [1, 2])
def test_representatives_among_hubs(maxdim):
    graph = hubs(np.random.default_rng(1), (0.95, 0.9, 0.9, 0.9), 620)
    reduced = Reduced(cliques(graph, maxdim + 1), 3)
    result = persistence(graph, maxdim, metric="precomputed", coeff=3, cocycles=True, cycles=True)
    rims = {simplex: boundary(simplex, 3) for simplex in reduced.values}
    bars = result.diagrams[maxdim].tolist()
    assert len(bars) > 50
    for row in range(len(bars) - 1, 0, -len(bars) // 25):
        birth, death = bars[row]
        cycle = {}
        for simplex, factor in as_chain(result.cycles[maxdim][row]).items():
            swaps = sum(a > b for i, a in enumerate(simplex) for b in simplex[i + 1 :])
            add_multiple(cycle, {tuple(sorted(simplex)): factor}, (-1) ** swaps, 3)
        assert max(reduced.values[simplex] for simplex in cycle) == birth
        assert reduced.death_of(cycle) == death
        cocycle = as_chain(result.cocycles[maxdim][row])
        assert sum(cocycle.get(simplex, 0) * factor for simplex, factor in cycle.items()) % 3
        for simplex, rim in rims.items():
            if len(simplex) == maxdim + 2 and reduced.values[simplex] < death:
                assert not sum(cocycle.get(face, 0) * sign for face, sign in rim.items()) % 3


@pytest.mark.parametrize("shares", [(1, 1), (1, 0.6, 0.3, 0.1, 0.05)])
@pytest.mark.parametrize("maxdim", [1, 2])
def test_hubs_take_memory_in_proportion_to_their_edges(shares, maxdim):
    graph = hubs(np.random.default_rng(2), shares, 20_000)
    result = persistence(graph, maxdim, metric="precomputed", memory_limit=500 * graph.nnz)
    assert np.count_nonzero(result.diagrams[0][:, 1] == inf) == 1


@pytest.mark.parametrize("side", [8, 9, 10])
def test_more_live_classes_than_a_word_has_bits(side):
    """A complete bipartite graph has (side - 1)^2 loops, until the edges within its sides enter."""
    n = 2 * side
    across = np.not_equal.outer(np.arange(n) < side, np.arange(n) < side)
    matrix = squareform(np.random.default_rng(side).random(n * (n - 1) // 2))
    matrix += 1 - across - np.eye(n)
    expected = Reduced(cliques(sparse.coo_array(np.triu(matrix)), 2), 2).diagrams(1)
    assert len(expected[1]) == (side - 1) ** 2
    assert sorted_diagrams(persistence(matrix, 1, metric="precomputed")) == expected


def large_matrix(kind):
    """More vertices than are searched for a pivot."""
    rng, n = np.random.default_rng(3), 1100
    around, across = rng.uniform(0, 2 * np.pi, (2, n))
    if kind == "random":
        return squareform(rng.random(n * (n - 1) // 2))
    points = {
        "ring": np.c_[np.cos(around), np.sin(around)] + 0.1 * rng.normal(size=(n, 2)),
        "sphere": np.c_[
            np.sin(across) * np.cos(around), np.sin(across) * np.sin(around), np.cos(across)
        ],
        "plate": rng.random((n, 2)),
        "cube": rng.random((n, 3)),
        "lattice": rng.permutation(np.indices((40, 40)).reshape(2, -1).T)[:n],
        "wide": rng.normal(size=(n, 6)),
    }[kind]
    return squareform(pdist(points))


def on_links(monkeypatch, graph, matrix, **options):
    route = _native.core.Route
    monkeypatch.setattr(_settings, "route", route.LINKS | getattr(route, graph))
    return persistence(matrix, 2, metric="precomputed", **options)


@pytest.mark.parametrize(("kind", "coeff"), [("plate", 2), ("lattice", 3), ("random", 47)])
def test_screened_edges_equal_the_textbook(kind, coeff, monkeypatch):
    matrix = large_matrix(kind)
    threshold = np.quantile(matrix, 0.014)
    graph = sparse.coo_array(np.triu(matrix * (matrix <= threshold)))
    result = on_links(monkeypatch, "DENSE", matrix, threshold=threshold, coeff=coeff)
    assert sorted_diagrams(result) == Reduced(cliques(graph, 3), coeff).diagrams(2)


@pytest.mark.parametrize("kind", ["ring", "sphere", "cube", "lattice", "wide"])
def test_landmarks_give_the_edges_that_neighbour_lists_give(kind, monkeypatch):
    matrix = large_matrix(kind)
    threshold = np.quantile(matrix, 0.7 if kind in ("ring", "sphere") else 0.2)

    def edges(graph, **options):
        result = on_links(monkeypatch, graph, matrix, threshold=threshold, coeff=3, **options)
        pairs = zip(result.birth_edges, result.death_edges, strict=True)
        return [sorted(np.c_[pair].tolist()) for pair in pairs]

    expected = edges("SPARSE")
    assert edges("DENSE", n_jobs=1) == edges("DENSE", n_jobs=3) == expected


@pytest.mark.parametrize(("seed", "levels", "coeff"), [(0, 0, 2), (1, 60, 3), (2, 0, 5)])
def test_shortcuts_across_a_void_are_not_screened(seed, levels, coeff, monkeypatch):
    """Stray short edges make and fill voids while the sphere's own lives and links are large."""
    rng, matrix = np.random.default_rng(seed), large_matrix("sphere")
    lengths = squareform(matrix)
    strays = rng.choice(np.flatnonzero(lengths > 1.5), 400, replace=False)
    lengths[strays] = rng.uniform(1.3, 1.5, len(strays))
    matrix = squareform(np.ceil(levels * lengths) / levels if levels else lengths)
    screened, walked = (
        on_links(monkeypatch, graph, matrix, threshold=1.62, coeff=coeff, n_jobs=2)
        for graph in ("DENSE", "SPARSE")
    )
    assert np.any(walked.diagrams[2][:, 1] > 1.35)
    assert np.array_equal(screened.birth_edges[2], walked.birth_edges[2])
    assert np.array_equal(screened.death_edges[2], walked.death_edges[2])


@pytest.mark.parametrize("graph", ["DENSE", "SPARSE"])
@pytest.mark.parametrize("threshold", [0, 0.5])
def test_progress_has_one_total_throughout(graph, threshold, monkeypatch):
    seen = []
    options = {"threshold": threshold, "progress": lambda *counts: seen.append(counts)}
    on_links(monkeypatch, graph, large_matrix("cube"), **options)
    assert seen == sorted(seen)
    assert {total for _, total in seen} - {0} == {seen[-1][0]}
