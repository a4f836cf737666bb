"""Every public function gives the same result however its numbers or sentences are held."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

import isorips
from isorips import compat, text
from isorips.concepts import Concepts, relatedness
from isorips.distances import Diagrams
from isorips.text import Combination, Embeddings, evaluation

# Small whole numbers, which every type holds exactly.
POINTS = np.random.default_rng(0).integers(1, 30, (12, 3)).astype(float)
MATRIX = squareform(pdist(POINTS, "cityblock"))
BARS, PLACED = np.sort(POINTS[:, :2]), np.hstack([np.sort(POINTS[:, :2]), POINTS[:, 1:]])
WORDS = list("abcdefghijkl")


def module(name):
    return pytest.importorskip(name)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), float, offset=1).reshape(array.shape)


def frame(array):
    return (module("pandas").DataFrame if array.ndim == 2 else module("pandas").Series)(array)


KINDS = {
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "read-only": lambda a: np.frombuffer(a.tobytes()).reshape(a.shape),
    "unaligned": unaligned,
    **{kind: lambda a, kind=kind: a.astype(kind) for kind in (">f8", ">f4", "f2", "g", "O")},
    **{kind: lambda a, kind=kind: a.astype(kind) for kind in ("u1", ">i2", "i8", "u8")},
    "list": np.ndarray.tolist,
    "unmasked": np.ma.array,
    "frame": frame,
    "nullable frame": lambda a: frame(a).astype("Int64"),
    "tensor": lambda a: module("torch").tensor(a),
    "tensor with gradient": lambda a: module("torch").tensor(a, requires_grad=True),
    "bfloat16 tensor": lambda a: module("torch").tensor(a).bfloat16(),
}


def estimated(x):
    return module("isorips.estimators").VietorisRips(0).fit_transform([x])[0]


def plotted(draw):
    ax = module("matplotlib.figure").Figure().add_subplot()
    draw(module("isorips.plots"), ax)
    return ax.dataLim.get_points()


def scored(x):
    scores = text.score_pairs([x], [POINTS[:7]], methods=["isdm", "osdm", "pd0", "clm"])
    return list(scores.values())


SUM = Combination({"own": 2}, {"own": 1}, {"own": 3})
ON_POINTS = {
    "persistence": lambda x: isorips.persistence(x).diagrams[0],
    "another metric": lambda x: isorips.persistence(x, metric="chebyshev").diagrams[0],
    "batch": lambda x: isorips.persistence_batch([x, POINTS]).diagrams[0],
    "table": lambda x: isorips.persistence_batch(x, offsets=[0, 5, 12]).diagrams[0],
    "matrices": lambda x: isorips.distance_matrices([x])[0],
    "farthest": lambda x: isorips.farthest_points(x, 5),
    "ripser": lambda x: isorips.ripser(x, n_perm=8)["dgms"][0],
    "Rips": lambda x: isorips.Rips(verbose=False).fit_transform(x)[0],
    "greedy": lambda x: compat.get_greedy_perm(x, 4)[2],
    "image": isorips.lower_star_img,
    "estimator": estimated,
    "embeddings": lambda x: Embeddings(WORDS, x).vectors,
    "score_pairs": scored,
    "explain": lambda x: text.explain(x, POINTS[:7], methods="pd0")["pd0"][0],
    "retrieve": lambda x: text.retrieve([x], [x, POINTS[:3]], method="paper", weights={}).scores,
    "cycle": lambda x: plotted(
        lambda plots, ax: plots.cycle(x, isorips.persistence(POINTS, cycles=True), ax=ax)
    ),
}
ON_MATRICES = {
    "matrix": lambda x: isorips.persistence(x, metric="precomputed").diagrams[0],
    "matrix batch": lambda x: isorips.persistence_batch([x], metric="precomputed").diagrams[0],
    "ripser matrix": lambda x: isorips.ripser(x, distance_matrix=True, n_perm=8)["dgms"][0],
    "correlation": lambda x: isorips.correlation_to_distance(x, check_input=False),
}
ON_BARS = {
    "wasserstein": lambda x: isorips.wasserstein(x, BARS[:5]),
    "bottleneck": lambda x: isorips.bottleneck(BARS[:5], x),
    "matching": lambda x: isorips.match_diagrams(x, BARS[:5]).distance,
    "paired": lambda x: isorips.paired_distances([x], [BARS[:5]]),
    "pairwise": lambda x: isorips.pairwise_distances(Diagrams(x, [0, 5, 12])),
    "persim": lambda x: [compat.wasserstein(x, BARS[:5]), compat.bottleneck(x, BARS[:5])],
    "diagram": lambda x: plotted(lambda plots, ax: plots.diagram(x, ax=ax)),
    "barcode": lambda x: plotted(lambda plots, ax: plots.barcode([x], ax=ax)),
    "drawn matching": lambda x: plotted(lambda plots, ax: plots.matching(x, BARS[:5], ax=ax)),
}
ON_COLUMNS = {
    "combination": lambda x: SUM({"own": x}),
    "fit": lambda x: Combination.fit({"own": x}, {"own": 1}).deviations["own"],
    "regress": lambda x: Combination.regress({"own": POINTS[:, 1]}, x).weights["own"],
    "columns": lambda x: text.score_pairs(
        [POINTS] * 12, [POINTS] * 12, methods="length", columns={"own": x}
    )["own"],
}
CALLS = {
    name: (call, data)
    for calls, data in [
        (ON_POINTS, POINTS),
        (ON_MATRICES, MATRIX),
        (ON_BARS, BARS),
        ({"order-aware": lambda x: isorips.order_aware_wasserstein(x, PLACED[:5])}, PLACED),
        (ON_COLUMNS, POINTS[:, 0].copy()),
    ]
    for name, call in calls.items()
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_of_array(kind):
    for name, (call, data) in CALLS.items():
        drawn = name in ("cycle", "diagram", "barcode", "drawn matching")
        if not drawn or kind in ("u1", "nullable frame", "bfloat16 tensor"):  # axes are slow
            own = data.copy()
            given = KINDS[kind](own)
            assert_allclose(call(given), call(data), rtol=1e-5, atol=1e-6, err_msg=name)
            assert_array_equal(own, data)


@pytest.mark.parametrize("name", CALLS)
def test_masked_and_complex_arrays_are_refused(name):
    call, data = CALLS[name]
    with pytest.raises(ValueError, match="masked"):
        call(np.ma.masked_equal(data, data.flat[1]))
    with pytest.raises(ValueError, match=r"complex|must be a"):
        call(data + 1j)


@pytest.mark.parametrize("kind", ["u1", ">i2", "u8"])
def test_any_kind_of_index(kind):
    rows, offsets = np.array([[3, 1, 4, 5], [0, 1, 2, 4]], kind, order="F")
    found = isorips.distance_matrices(POINTS, rows=rows, offsets=offsets, metric="cityblock")
    assert_array_equal(found[2], MATRIX[np.ix_([4, 5], [4, 5])])
    assert_array_equal(Diagrams(BARS, offsets)[2], BARS[2:4])


SENTENCES = ["a b c é", "d e f g h", "i j a", "k l b d"]
TEXT_KINDS = {
    "array": np.array,
    "big-endian array": lambda s: np.array(s, ">U20"),
    "objects": lambda s: np.array(s, object),
    "shuffled series": lambda s: module("pandas").Series(s, index=range(len(s), 0, -1)),
    "nullable series": lambda s: module("pandas").Series(s, dtype="string"),
    "categories": lambda s: module("pandas").Series(s, dtype="category"),
}


@pytest.mark.parametrize("kind", TEXT_KINDS)
def test_any_kind_of_sentences(kind):
    concepts = Concepts.from_lexicons({("en", "de"): [("a", "x"), ("b", "y")]})

    def results(hold):
        vectors, both = Embeddings(hold(WORDS), POINTS), (hold(SENTENCES), hold(SENTENCES[::-1]))
        stop = hold(["c"]), hold(["k", "l"])
        methods = ["isdm", "nearest", "repeated"]
        first = next(iter(both[0]))
        return [
            dict(text.score_pairs(*both, vectors, vectors, methods, stopwords=stop)),
            vars(text.retrieve(*both, vectors, vectors, stopwords=stop)),
            vars(text.mine(*both, vectors, vectors)),
            text.translate(hold(["a", "É", "L"]), vectors, vectors, 2),
            vectors.known_words(hold(["a", "é", "B"])),
            str(text.explain(first, hold(["d", "e", "f"]), vectors, vectors)),
            evaluation.sentence_retrieval(*both, vectors, vectors).map,
            concepts.rewrite(first, "en"),
            concepts.lookup(next(iter(hold(["A"]))), "en"),
        ]

    np.testing.assert_equal(results(TEXT_KINDS[kind]), results(list))


@pytest.mark.parametrize("dtype", [object, "string"])
def test_an_empty_cell_is_an_empty_sentence(dtype):
    vectors = Embeddings(WORDS, POINTS)
    column = module("pandas").Series([None, "a b", np.nan], dtype=dtype)
    scores = text.score_pairs(column, column, vectors, vectors, ["isdm", "repeated"])
    assert_array_equal(scores["isdm"], [np.nan, 0, np.nan])


@pytest.mark.parametrize("hold", [np.array, lambda rows: module("pandas").DataFrame(rows)])
def test_tables_of_words(hold):
    vectors = Embeddings(WORDS, POINTS)
    pairs, rated = [["a", "b"], ["c", "c"]], [["a", "b", 1], ["c", "d", 3], ["e", "f", 2]]
    assert text.read_dictionary(hold(pairs)) == [("a", "b"), ("c", "c")]
    assert relatedness(hold(rated), vectors) == relatedness(rated, vectors)
    parallel = list(zip(SENTENCES, SENTENCES[::-1], strict=True))
    sizes = {"queries": 2, "candidates": 3, "min_words": 1}
    expected = evaluation.sample_pairs(parallel, vectors, vectors, **sizes)
    assert evaluation.sample_pairs(hold(parallel), vectors, vectors, **sizes) == expected


def test_a_frame_of_columns():
    own = module("pandas").DataFrame({"own": [4.0]})
    scores = text.score_pairs([POINTS], [POINTS], combination=SUM, columns=own)
    assert scores["combined"].tolist() == [2]
    assert text.explain(POINTS, POINTS, combination=SUM, columns=own.iloc[0])["combined"][0] == 2
