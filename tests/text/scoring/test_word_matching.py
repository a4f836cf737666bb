"""gsdm, clm, nearest, and the methods that read only the words."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import zoom
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from isorips import _native
from isorips.text import Embeddings, explain, score_pairs
from isorips.text._scoring.interpolation import word_orders
from isorips.text._scoring.transport import ENTROPY


def clouds(seed, sizes, width=6):
    """Sentences over a small vocabulary, so that words repeat."""
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(25, width))
    return [table[rng.integers(len(table), size=n)] for n in sizes]


def enlarged(small, size):
    return zoom(small, size / len(small), order=3, mode="mirror")


def least_isdm(x, y):
    small, large = (
        [cdist(z[list(p)], z[list(p)]) for p in permutations(range(len(z)))]
        for z in sorted((x, y), key=len)
    )
    zoomed = [enlarged(matrix, len(large[0])).ravel() for matrix in small]
    return cdist(zoomed, np.reshape(large, (len(large), -1))).min()


def test_gsdm_equals_an_exhaustive_search(instruction_set):
    sizes = [(n, m) for n in range(1, 7) for m in range(1, 6)] * 2
    sources, targets = (clouds(seed, side) for seed, side in enumerate(zip(*sizes, strict=True)))
    expected = list(map(least_isdm, sources, targets))
    assert_allclose(score_pairs(sources, targets, methods="gsdm")["gsdm"], expected, atol=1e-9)


def test_gsdm_ignores_word_order_and_never_exceeds_isdm():
    rng = np.random.default_rng(0)
    sides = [clouds(seed, rng.integers(1, 40, 60)) for seed in (1, 2)]
    found = score_pairs(*sides, methods=["isdm", "gsdm"], n_jobs=1)
    shuffled = [[rng.permutation(cloud) for cloud in side] for side in sides]
    again = score_pairs(*shuffled[::-1], methods=["isdm", "gsdm"], n_jobs=3)
    assert_allclose(again["gsdm"], found["gsdm"], atol=1e-9)
    assert (found["gsdm"] <= found["isdm"]).all()
    assert np.mean(found["gsdm"] < 0.95 * found["isdm"]) > 0.5


@pytest.mark.parametrize("noise", [0, 0.01])
def test_gsdm_undoes_a_shuffle(noise):
    rng = np.random.default_rng(3)
    sources = clouds(4, [5, 20, 60, 130])
    targets = [cloud + rng.normal(size=cloud.shape) * noise for cloud in sources]
    in_order = score_pairs(sources, targets, methods="isdm")["isdm"]
    found = score_pairs(sources, map(rng.permutation, targets), methods="gsdm")["gsdm"]
    assert (found <= in_order + 1e-9).all()


def test_no_exchange_of_two_words_improves_on_the_orders_found():
    large, small = (cdist(cloud, cloud) for cloud in clouds(5, [15, 11]))
    (p,), (q,), (left,) = word_orders(large[None], small[None], 1)
    for side in p, q:
        assert sorted(side) == list(range(len(side)))
        for pair in map(list, zip(*np.triu_indices(len(side), 1), strict=True)):
            side[pair] = side[pair[::-1]]
            misfit = np.linalg.norm(large[np.ix_(p, p)] - enlarged(small[np.ix_(q, q)], 15))
            assert misfit >= np.linalg.norm(left) - 1e-9
            side[pair] = side[pair[::-1]]


def test_clm_equals_pots_sinkhorn(instruction_set):
    ot = pytest.importorskip("ot")
    rng = np.random.default_rng(6)
    sources, targets = ([rng.normal(size=(n, 30)) for n in rng.integers(1, 30, 25)] for _ in "st")
    sources.append(sources[0][:1] * [[1], [-1], [2]])  # costs at both ends of their range
    targets.append(sources[0][:1] * [[3], [-1]])
    expected = [
        ot.sinkhorn2([], [], cdist(x, y, "cosine"), ENTROPY, numItermax=10**5, stopThr=1e-12)
        for x, y in zip(sources, targets, strict=True)
    ]
    assert_allclose(score_pairs(sources, targets, methods="clm")["clm"], expected, atol=1e-7)
    assert_allclose(score_pairs(targets, sources, methods="clm")["clm"], expected, atol=1e-7)


def test_clm_needs_one_space():
    with pytest.raises(ValueError, match="have 6 and 5 dimensions"):
        score_pairs(clouds(0, [3]), clouds(0, [3], width=5), methods="clm")


def test_the_core_refuses_shapes_that_disagree():
    sizes = np.array([2])
    for costs, rows in (np.zeros(3), sizes), (np.zeros(0), sizes * 0), (np.full(4, np.nan), sizes):
        with pytest.raises(ValueError, match=r"shapes|NaN"):
            _native.core.sinkhorn_plans(costs, rows, sizes, 0.1, 1)
    with pytest.raises(ValueError, match="shapes"):
        _native.core.best_orders(np.zeros((1, 3, 3)), np.zeros((1, 2, 2)), np.zeros((3, 3)), 1)


@pytest.fixture(scope="module")
def compass():
    angles = {"north": 0, "Nord": 60, "east": 180, "Rome": 200, "7": 300, "the": 70, "北": 10}
    radians = np.radians(list(angles.values()))
    return Embeddings(angles, np.c_[np.cos(radians), np.sin(radians)], normalize=False)


def test_nearest_passes_over_names_and_charges_for_other_copies(compass):
    pairs = {
        ("north east", "Nord"): 0.5,
        ("north Rome 7", "Nord Rome 7 unknown"): 0.5,
        ("north east", "Nord east"): 0.75,
        ("the north", "the Nord"): 0.5,  # a stop word is neither a partner nor a copy
        ("Rome 7", "Rome 7"): 1,
        ("north 北北", "北北 Nord north"): (3 + 1 - np.cos(np.radians(50))) / 4,
        ("north", "unknown"): np.nan,
    }
    sides = zip(*pairs, strict=True)
    found = score_pairs(*sides, compass, compass, "nearest", stopwords=[["the"], iter(["the"])])
    assert_allclose(found["nearest"], list(pairs.values()))


def test_untranslated_and_repeated_words(compass):
    sources = ["the road to Rome 7", "north by north by east", "north", "x"]
    targets = ["the Weg to Rome 7", "Nord bei Nord bei Ost", "Nord ist, nord ist Nord", "x"]
    tokens = (iter(sentence.split()) for sentence in sources)
    found = score_pairs(tokens, targets, compass, compass, ["untranslated", "repeated"])
    assert_array_equal(found["untranslated"], [2 / 5, 0, 0, np.nan])
    assert_array_equal(found["repeated"], [0, 0, 2 / 5, np.nan])
    with pytest.raises(ValueError, match="repeated needs the sources as text"):
        score_pairs(clouds(0, [3]), clouds(0, [3]), methods="repeated")
    with pytest.raises(TypeError, match="list of sentences"):
        score_pairs("7", "7", compass, compass, "repeated")


def test_the_inverse_is_undefined_at_zero():
    a, b = clouds(7, [4, 6])
    found = score_pairs([a, a], [b, a], methods=["inverse_isdm", "isdm"])
    assert_array_equal(found["inverse_isdm"], [-1 / found["isdm"][0], np.nan])


@pytest.mark.parametrize(
    ("source", "target", "unknown"),
    [
        ("我们|明天|参观|国家|博物馆", "tomorrow we 参观|国家|博物馆", ""),
        ("我们|明天|参观|国家|博物馆", "tomorrow we 参观|国家|博物馆", "参观 国家 博物馆"),
        ("ฉัน|ชอบ|กิน|ข้าว", "I like กิน|ข้าว", "กิน ข้าว"),
        ("students like music", "学生|喜欢|音乐|喜欢|音乐|喜欢|音乐", ""),
        ("I like music", "私|は|音楽|が|好き|音楽|が|好き|音楽|が|好き", ""),
        ("the firm bought a firm", "公司|收购|了|公司", ""),
        ("学生|喜欢|音乐|喜欢|音乐", "students like music like music", ""),
    ],
)
def test_a_script_without_spaces_scores_as_with_them(source, target, unknown):
    rng, methods = np.random.default_rng(0), ["untranslated", "repeated", "nearest"]
    sides = [set(text.replace("|", " ").split()) for text in (source, target)]
    sides[1] -= set(unknown.split())
    tables = [Embeddings(sorted(words), rng.normal(size=(len(words), 8))) for words in sides]
    joined, spaced = ([text.replace("|", gap) for text in (source, target)] for gap in ("", " "))
    scores = score_pairs(*zip(joined, spaced, strict=True), *tables, methods)
    explained = explain(*joined, *tables, methods)
    for name in methods:
        assert scores[name][0] == scores[name][1] == explained[name].distance
        assert sum(part.cost for part in explained[name].parts) == pytest.approx(scores[name][0])


def test_a_word_cut_into_letters_is_no_repeated_pair():
    letters = Embeddings([*"公司收购了", "firm"], np.eye(6))
    targets = ["公司收购了公司", "公司收购了公司收购了"]
    found = score_pairs(["firm"] * 2, targets, letters, letters, "repeated")
    assert found["repeated"].tolist() == [0, 0.2]


def matching_by_definition(x, y, x_ranks, y_ranks):
    """For words whose spellings have nothing in common."""
    shares = [np.log1p((ranks + 1) / 1.7) ** 0.35 for ranks in (x_ranks, y_ranks)]
    a, b = (weights / weights.sum() for weights in shares)
    places = [(np.arange(len(side))[:, None] + 0.5) / len(side) for side in (x, y)]
    gains = np.maximum(1 - cdist(x, y, "cosine") - 0.2 * cdist(*places), 0)
    i, j = linear_sum_assignment(gains * (a[:, None] + b), maximize=True)
    low, high = sorted([gains[i, j] @ a[i], gains[i, j] @ b[j]])
    return 1 - 0.75 * low - 0.25 * high


def test_matching_equals_its_definition_in_any_batch(instruction_set):
    rng = np.random.default_rng(7)
    spellings = list("abcdefgh"), list("stuvwxyz")
    vectors = rng.normal(size=(8, 5)) + rng.normal(size=(2, 8, 5)) / 3
    tables = list(map(Embeddings, spellings, vectors))
    rows = [[rng.integers(8, size=n) for n in rng.integers(1, 12, 40)] for _ in tables]
    texts = [[[own[i] for i in r] for r in side] for own, side in zip(spellings, rows, strict=True)]
    expected = [
        matching_by_definition(tables[0].vectors[r], tables[1].vectors[s], r, s)
        for r, s in zip(*rows, strict=True)
    ]
    assert_allclose(score_pairs(*texts, *tables, "matching")["matching"], expected, atol=1e-5)
    backwards = [
        Embeddings(own[::-1], table[::-1], frequencies=own)
        for own, table in zip(spellings, vectors, strict=True)
    ]
    assert_allclose(score_pairs(*texts, *backwards, "matching")["matching"], expected, atol=1e-5)
    for source, target, value in zip(*texts, expected, strict=True):
        parts = explain(source, target, *tables, "matching")["matching"].parts
        assert sum(part.cost for part in parts) == pytest.approx(value, abs=1e-5)


def test_matching_pairs_unknown_names_and_numbers_by_spelling():
    tables = (
        Embeddings(["dog"], [[1, 0]], normalize=False),
        Embeddings(["Hund"], [[1, 0]], normalize=False),
    )
    targets = ["Hund Bello 12", "Hund Bello 13", "Hund Wotan 13", "Hund " + "x " * 5000]
    found = score_pairs(["dog Bello 12"] * 4, targets, *tables, "matching")["matching"]
    assert found[0] < found[1] < found[2] <= found[3] < 1
    parts = explain("dog Bello 12", targets[1], *tables, "matching")["matching"].parts
    expected = {("dog", "hund"), ("bello", "bello"), ("12", None), (None, "13")}
    assert {(part.source, part.target) for part in parts} == expected
