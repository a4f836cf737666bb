"""The drop-in beside the installed ripser.py, and beside the textbook where that one is wrong."""

import inspect
import warnings
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from isorips import compat, lower_star_img, ripser
from rips_oracles import KINDS, Reduced, boundary, filtration, random_matrix, textbook_diagrams


@pytest.fixture(scope="module")
def peer():
    package = pytest.importorskip("ripser", reason="ripser.py is not installed")
    return inspect.getmodule(package.ripser)


def assert_same(ours, theirs, rtol=0):
    assert list(ours) == list(theirs)
    assert [type(value) for value in ours.values()] == [type(value) for value in theirs.values()]
    for dimension, (a, b) in enumerate(zip(ours["dgms"], theirs["dgms"], strict=True)):
        assert (a.dtype, a.shape, a.flags.writeable) == (b.dtype, b.shape, True)
        key = 0 if dimension else 1  # the column that orders the rows; ties are free
        assert_allclose(a[:, key], b[:, key], rtol)
        assert_allclose(a[np.lexsort(a.T)], b[np.lexsort(b.T)], rtol)
    assert list(map(len, ours["cocycles"])) == list(map(len, theirs["cocycles"]))
    assert ours["num_edges"] == theirs["num_edges"]
    assert_array_equal(ours["idx_perm"], theirs["idx_perm"], strict=True)
    assert ours["r_cover"] == pytest.approx(theirs["r_cover"])
    assert ours["dperm2all"].dtype == theirs["dperm2all"].dtype
    if not sparse.issparse(ours["dperm2all"]):
        assert_allclose(ours["dperm2all"], theirs["dperm2all"], rtol, atol=rtol)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("kind", ["points", "duplicates", "uniform", "ties", "holes", "antipodes"])
def test_matrices(peer, kind):
    rng = np.random.default_rng(0)
    for n in [1, 2, 3, 7, 12, 20, 33, 70]:
        matrix = random_matrix(rng, n, kind).astype(rng.choice(["f4", "f8"]))
        for thresh in (np.inf, float(rng.choice(matrix.ravel())), 0.6):
            options = {"maxdim": int(rng.integers(3)), "coeff": int(rng.choice([2, 3, 47]))}
            options |= {"thresh": thresh, "distance_matrix": True, "do_cocycles": n % 2}
            for data in (matrix, np.triu(matrix), sparse.csr_matrix(matrix)):
                ours = ripser(data, **options)
                assert_same(ours, peer.ripser(data, **options))
                assert ours["dperm2all"] is data


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "chebyshev"])
@pytest.mark.parametrize(("n", "n_perm"), [(20, None), (20, 20), (300, None), (90, 9), (400, 40)])
@pytest.mark.parametrize("thresh", [np.inf, 0.7])
def test_points(peer, metric, n, n_perm, thresh):
    points = np.random.default_rng(n).normal(size=(n, 3))
    options = {"metric": metric, "n_perm": n_perm, "thresh": thresh, "do_cocycles": True}
    assert_same(ripser(points, **options), peer.ripser(points, **options), 1e-6)


def test_other_inputs(peer):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(30, 4))
    matrix, births = cdist(points, points), np.diag(rng.random(30) / 10)
    for data, options in [
        (points.astype(np.float32), {}),
        (np.asfortranarray(points), {"maxdim": 2.0, "coeff": np.int64(5)}),
        ((points * 100).astype(int), {"n_perm": 1}),
        (sparse.csr_matrix(points), {}),
        (points, {"metric": lambda a, b: np.abs(a - b).max(), "n_perm": 12}),
        (matrix, {"distance_matrix": True, "n_perm": 12}),
        (matrix + births, {"distance_matrix": True}),
        ((matrix * 9).astype(int), {"distance_matrix": True, "thresh": 1e300}),
    ]:
        assert_same(ripser(data, **options), peer.ripser(data, **options), 1e-5)


@pytest.mark.parametrize("n_perm", [None, 9])
@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_one_triangle_is_enough(half, n_perm):
    matrix = random_matrix(np.random.default_rng(2), 25, "points")
    ours, whole = (ripser(m, distance_matrix=True, n_perm=n_perm) for m in (half(matrix), matrix))
    assert_same({**ours, "dperm2all": whole["dperm2all"]}, whole)


def test_a_sparse_edge_counts_once():
    entries = ([1, 1, 1, 2, 9], ([0, 0, 1, 2, 0], [1, 1, 0, 1, 2]))
    matrix = sparse.coo_matrix(entries, (3, 3))
    assert ripser(matrix, thresh=5, distance_matrix=True)["num_edges"] == 2


@pytest.mark.parametrize("kind", KINDS)
def test_rounding_comes_first(kind):
    """Lengths closer than float32 can tell, with the threshold among them."""
    rng = np.random.default_rng(3)
    for _ in range(10):
        matrix = 1 + 3e-7 * random_matrix(rng, 8, kind)
        np.fill_diagonal(matrix, np.minimum(matrix.diagonal(), 2))  # inf there is refused
        thresh = rng.choice(matrix.ravel())
        found = ripser(matrix, 2, thresh, distance_matrix=True)["dgms"]
        right = textbook_diagrams(matrix.astype(np.float32), 2, np.float32(thresh))
        assert [sorted(bars.tolist()) for bars in found] == right


@pytest.mark.parametrize("scale", [1e-50, 1e50])
def test_data_beyond_float32(scale):
    with pytest.raises(ValueError, match=r"isorips\.persistence"):
        ripser(np.arange(6.0).reshape(3, 2) * scale)


@pytest.mark.parametrize(("p", "n_perm"), [(2, None), (47, None), (3, 11)])
def test_cocycles_are_valid(p, n_perm):
    rng, checked = np.random.default_rng(p), set()
    for _ in range(6):
        matrix = random_matrix(rng, 13, "antipodes")
        result = ripser(matrix, 2, np.inf, p, True, True, n_perm=n_perm)
        kept = result["idx_perm"].tolist()
        values = filtration(matrix[np.ix_(kept, kept)].astype(np.float32), 3)
        for d in (1, 2):
            for bar, rows in zip(result["dgms"][d], result["cocycles"][d], strict=True):
                assert (rows.dtype, rows.shape[1], rows.flags.writeable) == (np.int64, d + 2, True)
                assert ((rows[:, -1] > 0) & (rows[:, -1] < p)).all()
                cochain = {tuple(map(kept.index, row[-2::-1])): row[-1] for row in rows.tolist()}
                assert all(list(simplex) == sorted(simplex) for simplex in cochain)
                assert earliest_failure(cochain, values, d, p) == bar[1]
                assert min(map(values.get, cochain)) == bar[0]
                checked.add(d)
        assert [sorted(b.tolist()) for b in result["dgms"]] == Reduced(values, p).diagrams(2)
    assert checked == {1, 2}


@pytest.mark.parametrize("p", [2, 41])
def test_h1_cocycles_equal_the_peers_unless_bars_die_together(p):
    peer, compared = pytest.importorskip("ripser").ripser, 0
    for seed, n in enumerate([30, 60, 120]):
        matrix = random_matrix(np.random.default_rng(seed), n, "points")
        ours, theirs = (f(matrix, 1, np.inf, p, True, True) for f in (ripser, peer))
        deaths = ours["dgms"][1][:, 1].tolist()
        for death, a, b in zip(deaths, ours["cocycles"][1], theirs["cocycles"][1], strict=True):
            if deaths.count(death) == 1:
                assert sorted(a.tolist()) == sorted(b.tolist())
                compared += 1
    assert compared > 30


def earliest_failure(cochain, values, d, p):
    """When a cochain stops being a cocycle, judged on the simplices that entered before."""
    cofaces = sorted((value, simplex) for simplex, value in values.items() if len(simplex) == d + 2)
    last = max(map(values.get, cochain))
    for value, simplex in cofaces:
        if sum(cochain.get(face, 0) * sign for face, sign in boundary(simplex, p).items()) % p:
            assert last <= value
            return value
    return np.inf


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (5, 4), (40, 50)])
def test_lower_star(peer, shape):
    rng = np.random.default_rng(4)
    holes = np.where(rng.random(shape) < 0.3, np.inf, rng.normal(size=shape))
    for image in (rng.normal(size=shape), rng.integers(-2, 3, shape), holes, holes.T):
        ours, theirs = lower_star_img(image), peer.lower_star_img(image)
        theirs = theirs[theirs[:, 0] < np.inf]
        assert_array_equal(ours[:, 1], theirs[:, 1], strict=True)
        assert sorted(ours.tolist()) == sorted(theirs.tolist())


def test_lower_star_on_every_ring():
    """Every set of neighbours that can enter before a pixel."""
    cells = list(np.ndindex(3, 3))
    for mask in range(256):
        ring = [3 + k if mask >> k & 1 else 30 + k for k in range(8)]
        image = np.insert(ring, 4, 20).astype(float)
        matrix = np.diag(image)
        for i, j in combinations(range(9), 2):
            touch = np.abs(np.subtract(cells[i], cells[j])).max() == 1
            matrix[i, j] = matrix[j, i] = 0 if touch else np.inf
        found = lower_star_img(image.reshape(3, 3))
        assert sorted(found.tolist()) == textbook_diagrams(matrix, 0)[0]


def test_greedy_permutation(peer):
    points = np.random.default_rng(5).normal(size=(70, 3))
    for arguments in [(points,), (points, 9, False, "cosine"), (cdist(points, points), 9, True)]:
        ours, theirs = compat.get_greedy_perm(*arguments), peer.get_greedy_perm(*arguments)
        for a, b in zip(ours, theirs, strict=True):
            assert a.dtype == b.dtype
            assert_allclose(a, b, atol=1e-12)


def outcome(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except ValueError as error:
            return str(error)
    values = result.tolist() if isinstance(result, np.ndarray) else None
    return [(warning.category, str(warning.message)) for warning in caught], values


def test_warnings_and_errors(peer):
    tall = np.arange(8.0).reshape(4, 2)
    for data, options in [
        (np.eye(3), {}),
        (tall.T, {}),
        (np.zeros((3, 3)), {"metric": "precomputed"}),
        (tall, {"distance_matrix": True}),
        (sparse.eye(3), {"distance_matrix": True, "n_perm": 2}),
        *((tall, {"n_perm": count}) for count in (-1, 0, 5)),
        *((tall, {"coeff": coeff}) for coeff in (0, 4, 257, 2.0, True, "2", None)),
    ]:
        assert outcome(ripser, data, **options) == outcome(peer.ripser, data, **options)


@pytest.mark.parametrize("check", [True, False])
def test_correlation_to_distance(peer, check):
    matrices = [[[1, c], [c, 1]] for c in (0.3, -1, 1.01, -2)]
    matrices += [[[1, 0.2], [0.3, 1]], [[0.9, 0], [0, 1]], *([[1, 2], [[1, 0, 0]]] * check)]
    for matrix in matrices:
        ours = outcome(compat.correlation_to_distance, matrix, check)
        assert ours == outcome(peer.correlation_to_distance, matrix, check)


@pytest.mark.parametrize(
    "name", ["ripser", "Rips", "lower_star_img", "correlation_to_distance", "get_greedy_perm"]
)
def test_signatures(peer, name):
    ours, theirs = (inspect.signature(getattr(own, name)).parameters for own in (compat, peer))
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in theirs.values()
    ]


BYTES = np.random.default_rng(3).integers(0, 256, (20, 8)).astype(np.uint8)


@pytest.mark.parametrize("n_perm", [None, 12])
@pytest.mark.parametrize(
    ("rows", "metric"),
    [
        (BYTES, lambda a, b: np.unpackbits(a ^ b).sum()),
        (BYTES > 99, lambda a, b: (a & ~b).sum() + (b & ~a).sum()),
        (BYTES + np.int64(2**60), lambda a, b: np.abs(a - b).sum()),
        (BYTES.astype(str), lambda a, b: len(set("".join(a)) ^ set("".join(b))) + (a != b).sum()),
        (BYTES / 2, lambda a, b: np.abs(a - b).sum() + max(a[0], b[0]) + 1),
    ],
    ids=["bytes", "booleans", "large integers", "strings", "births"],
)
def test_a_function_gets_the_rows_as_they_came(rows, metric, n_perm):
    matrix = np.array([[metric(a, b) for b in rows] for a in rows], float)
    found = ripser(rows, metric=metric, n_perm=n_perm)
    kept = found["idx_perm"]
    assert_array_equal(found["dperm2all"], matrix[kept])
    right = textbook_diagrams(matrix[np.ix_(kept, kept)], 1)
    assert [sorted(bars.tolist()) for bars in found["dgms"]] == right


def test_a_function_gets_sparse_rows(peer):
    rows, metric = sparse.csr_matrix(BYTES / 2), lambda a, b: abs(a - b).sum() + (a - b).nnz
    ours, theirs = (call(rows, metric=metric) for call in (ripser, peer.ripser))
    assert_array_equal(ours["dperm2all"], theirs["dperm2all"])


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
@pytest.mark.parametrize("diagonal", [[np.inf] * 3, [0, np.inf, 0]])
def test_edges_are_not_lost_to_inf_on_the_diagonal(form, diagonal):
    with pytest.raises(ValueError, match="inf on its diagonal"):
        ripser(form(1 - np.eye(3) + np.diag(diagonal)), distance_matrix=True)
