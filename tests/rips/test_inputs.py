"""Every form of one input gives one answer, and bad input says what is wrong and where."""

import pickle
from functools import partial
from math import inf, nan

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

from isorips import distance_matrices, farthest_points, persistence, persistence_batch
from rips_oracles import sorted_diagrams

POINTS = np.random.default_rng(0).normal(size=(90, 4))
MATRIX = squareform(pdist(POINTS))


def of_matrix(matrix, maxdim=1, **options):
    return sorted_diagrams(persistence(matrix, maxdim, metric="precomputed", **options))


def assert_close(found, expected, rtol=1e-9):
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=rtol)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.frombuffer(b"." + array.tobytes(), offset=1).reshape(array.shape)


LAYOUTS = [
    np.ndarray.tolist,
    np.asfortranarray,
    read_only,
    misaligned,
    np.ma.array,
    lambda a: a.astype(">f8"),
    lambda a: a.astype(object),
    lambda a: a.repeat(2, axis=1)[:, ::2],
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_array_layouts(layout):
    assert sorted_diagrams(persistence(layout(POINTS))) == of_matrix(MATRIX)
    assert of_matrix(layout(MATRIX)) == of_matrix(MATRIX)


@pytest.mark.parametrize("maxdim", [0, 1, 2])
def test_matrix_forms(maxdim, route, tmp_path):
    np.save(tmp_path / "matrix.npy", MATRIX)
    either = np.triu(np.random.default_rng(1).random(MATRIX.shape) < 0.5, 1)
    one_way = np.where(either | np.tril(~either.T, -1), inf, MATRIX)
    forms = [
        squareform(MATRIX),
        np.triu(MATRIX),
        np.tril(MATRIX),
        one_way,
        np.triu(MATRIX) + np.tril(MATRIX) * (1 + 1e-12),
        np.load(tmp_path / "matrix.npy", mmap_mode="r"),
        sparse.csr_matrix(np.tril(MATRIX)),
        sparse.coo_array(one_way),
    ]
    for threshold in (inf, 1.7):
        expected = of_matrix(MATRIX, maxdim, threshold=threshold)
        for form in forms:
            assert of_matrix(form, maxdim, threshold=threshold) == expected


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia", "bsr"])
def test_sparse_formats(form):
    near = np.where(MATRIX[:40, :40] < 2, MATRIX[:40, :40], 0)
    graph = (
        sparse.bsr_array(near, blocksize=(2, 2))
        if form == "bsr"
        else sparse.coo_array(near).asformat(form)
    )
    assert of_matrix(graph) == of_matrix(MATRIX[:40, :40], threshold=2)


def test_entries_rounded_to_five_digits_agree():
    assert of_matrix([[0, 0.010001], [0.01, 0]])[0] == [[0, 0.010001], [0, inf]]
    with pytest.raises(ValueError, match="not symmetric"):
        of_matrix([[0, 0.01001], [0.01, 0]])


def test_a_stored_zero_is_an_edge():
    graph = sparse.csr_array(([0.0, 1.0], ([0, 1], [1, 2])), shape=(4, 4))
    assert of_matrix(graph)[0] == [[0, 1], [0, inf], [0, inf]]


def test_births_of_minus_infinity(route):
    matrix = MATRIX[:30, :30] - 2
    np.fill_diagonal(matrix, -100)
    matrix[matrix < -1] = -100
    expected = [np.where(np.equal(bars, -100), -inf, bars).tolist() for bars in of_matrix(matrix)]
    assert of_matrix(np.where(matrix == -100, -inf, matrix)) == expected


@pytest.mark.parametrize(
    "metric",
    ["chebyshev", "correlation", "seuclidean", "mahalanobis", "canberra", "Cityblock", "l1"],
)
def test_metrics_by_name(metric, monkeypatch):
    monkeypatch.setattr("isorips._metrics._BLOCK_WORK", 9000)
    matrix = pdist(POINTS, metric.lower().replace("l1", "cityblock"))
    for threshold in (inf, np.median(matrix) * 0.61):
        found = persistence(POINTS, metric=metric, threshold=threshold)
        assert_close(sorted_diagrams(found), of_matrix(matrix, threshold=threshold), 1e-7)


def test_metrics_of_scikit_learn_and_functions():
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    places = POINTS[:, :2] / 3
    found = sorted_diagrams(persistence(places, metric="haversine"))
    assert_close(found, of_matrix(pairwise.haversine_distances(places)))
    found = sorted_diagrams(persistence(POINTS, metric=lambda a, b: np.abs(a - b).max()))
    assert found == of_matrix(pdist(POINTS, "chebyshev"))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "manhattan"])
@pytest.mark.parametrize("dimension", [3, 50])
def test_equal_points_are_zero_apart(metric, dimension, instruction_set):
    points = np.random.default_rng(2).normal(size=(40, dimension))
    assert len(persistence(np.r_[points, points[::-1]], 0, metric=metric).diagrams[0]) == 40


@pytest.mark.parametrize(
    ("dtype", "power"),
    [(np.float64, 900), (np.float64, -900), (np.float32, 100), (np.float32, -100)],
)
def test_extreme_scales(dtype, power, route):
    points = POINTS.astype(dtype)
    scaled = np.ldexp(points, power)
    for found, plain in zip(
        persistence(scaled).diagrams, persistence(points).diagrams, strict=True
    ):
        assert np.array_equal(found, np.ldexp(plain, power))
    by_angle = [sorted_diagrams(persistence(x, metric="cosine")) for x in (scaled, points)]
    assert by_angle[0] == by_angle[1]


def test_nanosecond_timestamps_keep_their_digits():
    times = np.array([[0], [1], [3], [7]]) + 1_700_000_000_000_000_000
    assert persistence(times, 0).diagrams[0][:, 1].tolist() == [1, 2, 4, inf]


@pytest.mark.parametrize(("given", "kept"), [("f2", "f4"), ("f4", "f4"), ("u1", "f8"), ("?", "f8")])
def test_precision_is_kept(given, kept):
    assert persistence(np.abs(POINTS).astype(given)).diagrams[1].dtype == kept


def test_a_threshold_is_compared_at_the_precision_of_the_input():
    matrix = np.array([0.1], np.float32)
    assert len(persistence(matrix, metric="precomputed", threshold=0.1).death_edges[0]) == 2
    assert persistence(matrix, metric="precomputed", threshold=0.1).diagrams[0][0, 1] == matrix[0]


@pytest.mark.parametrize("empty", [[], np.empty((0, 3)), np.empty((0, 0))])
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
def test_empty_input(empty, metric):
    result = persistence(empty, 2, metric=metric, cycles=True, subsample=3)
    assert [bars.shape for bars in result.diagrams] == [(0, 2)] * 3


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (changed(POINTS, (70, 2), nan), {}, "coordinate 2 of point 70 is NaN"),
        (
            changed(POINTS, (3, 1), -inf),
            {"metric": "canberra"},
            "coordinate 1 of point 3 is infinite",
        ),
        (changed(POINTS, 5, 0), {"metric": "cosine"}, "point 5 is zero"),
        (changed(POINTS, 5, 1), {"metric": "correlation"}, "points 0 and 5 is NaN"),
        (changed(POINTS, 5, 1e308), {}, "overflow"),
        (POINTS[0], {}, "shape"),
        (POINTS + 1j, {}, "real numbers"),
        ([["a", "b"]], {}, "real numbers"),
        (np.ma.masked_greater(POINTS, 2), {}, "masked"),
        (POINTS, {"metric": "nearness"}, "nearness"),
        (POINTS, {"threshold": nan}, "threshold"),
        (POINTS, {"coeff": 65537}, "prime below 65536"),
        (POINTS, {"maxdim": 10**9}, "maxdim"),
        (POINTS, {"n_jobs": 0}, "n_jobs"),
        (POINTS, {"subsample": 0}, "sample"),
        (POINTS, {"subsample": 9, "sequence_edges": True}, "sequence"),
        (sparse.csr_array(MATRIX), {}, "precomputed"),
        (POINTS, {"metric": "precomputed"}, "square"),
        (np.ones(5), {"metric": "precomputed"}, "condensed"),
        (changed(MATRIX, (80, 2), nan), {"metric": "precomputed"}, r"NaN at \(80, 2\)"),
        (changed(pdist(POINTS), 90, nan), {"metric": "precomputed"}, r"NaN at \(1, 3\)"),
        (changed(MATRIX, (80, 2), 9), {"metric": "precomputed"}, r"pair \(2, 80\)"),
        (changed(MATRIX, (80, 2), 0), {"metric": "precomputed"}, r"pair \(2, 80\)"),
        (sparse.csr_array(changed(MATRIX, (8, 2), 9)), {"metric": "precomputed"}, r"\(2, 8\)"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ValueError, match=message):
        persistence(data, **options)


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (POINTS, "euclidean"),
        (POINTS, lambda a, b: np.linalg.norm(a - b)),
        (MATRIX, "precomputed"),
        (np.tril(MATRIX), "precomputed"),
        (pdist(POINTS), "precomputed"),
    ],
)
def test_subsampling(data, metric, instruction_set):
    taken = [0]
    while len(taken) < 30:
        taken.append(int(MATRIX[taken].min(axis=0).argmax()))
    found, radii = farthest_points(data, 30, metric=metric)
    assert found.tolist() == taken
    np.testing.assert_allclose(radii, np.minimum.accumulate(MATRIX[taken]).max(axis=1))

    result = persistence(data, metric=metric, subsample=30, cycles=True)
    assert result.landmarks.tolist() == taken
    assert result.cover_radius == radii[-1]
    assert_close(sorted_diagrams(result), of_matrix(MATRIX[np.ix_(taken, taken)]))
    np.testing.assert_allclose(MATRIX[tuple(result.death_edges[1].T)], result.diagrams[1][:, 1])
    assert result.death_edges[0][-1].tolist() == [-1, -1]
    assert set(result.loops(0)[0]) <= set(taken)


def test_a_sample_is_distinct_and_the_same_on_any_number_of_threads():
    points = np.random.default_rng(3).integers(0, 3, (20_000, 2))
    taken, radii = farthest_points(points, 20, n_jobs=3)
    assert len(set(taken)) == 20
    assert radii[7] > 0 == radii[8]
    assert np.array_equal(taken, farthest_points(points, 20, n_jobs=1)[0])
    assert radii[3] == cdist(points, points[taken[:4]]).min(axis=1).max()


UNIT = (POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize(
    "matrix",
    [MATRIX, MATRIX.round().astype(int).tolist(), 1 - UNIT @ UNIT.T, MATRIX + 1e-9 * np.tri(90)],
    ids=["exact", "integers", "rounded diagonal", "rounded mirror"],
)
def test_a_distance_matrix_is_not_taken_for_points(matrix):
    calls = [
        partial(persistence, matrix),
        partial(persistence, matrix, subsample=5),
        partial(farthest_points, matrix, 5),
        partial(persistence_batch, [POINTS, matrix]),
        partial(persistence_batch, np.array([matrix])),
        partial(distance_matrices, [matrix]),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="metric='precomputed'"):
            call()
        call(metric="euclidean")


@pytest.mark.parametrize("points", [POINTS[:4], np.eye(3), np.zeros((3, 3)), [[0, 0], [1, 0]]])
def test_other_square_arrays_are_points(points):
    assert sorted_diagrams(persistence(points)) == of_matrix(pdist(points))


def test_a_refused_item_carries_its_index_through_a_pickle():
    with pytest.raises(ValueError, match=r"^item 1: this array") as caught:
        persistence_batch([POINTS, MATRIX])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.item, str(error)) == (1, f"item 1: {caught.value.reason}")


@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
def test_a_diagonal_of_inf(form):
    matrix = MATRIX + np.diag([inf] * 90)
    with pytest.raises(ValueError, match="inf on its diagonal"):
        of_matrix(form(matrix))
    with pytest.raises(ValueError, match=r"item 0: .* inf on its diagonal"):
        persistence_batch([form(matrix)], metric="precomputed")
    assert of_matrix(form(MATRIX + np.diag([inf] + [0] * 89))) == of_matrix(MATRIX[1:, 1:])
