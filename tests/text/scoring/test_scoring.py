import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import zoom
from scipy.stats import ortho_group, pearsonr

import text_oracles
from isorips.text import Combination, Coverage, Embeddings, score_pairs
from isorips.text._jobs.pair_files import PairFile
from isorips.text._numeric.statistics import Moments
from isorips.text._scoring import pairs as _scoring
from isorips.text._scoring.interpolation import zoom_matrix
from isorips.text._vocabulary.stopwords import read_stopwords

WORDS = [f"w{i}" for i in range(40)]
METHODS = ["isdm", "osdm", "gsdm", "pd0", "pd1", "pd2", "opd0", "opd1", "opd2", "length", "size"]


@pytest.fixture(scope="module")
def spaces():
    rng = np.random.default_rng(0)
    return [Embeddings(WORDS, rng.normal(size=(len(WORDS), width))) for width in (12, 9)]


@pytest.fixture(scope="module")
def rows():
    """Two sides of 60 sentences, with repeated words and one-word sentences."""
    rng = np.random.default_rng(1)
    return [[rng.integers(len(WORDS), size=n) for n in rng.integers(1, 14, 60)] for _ in range(2)]


@pytest.fixture(scope="module")
def texts(rows):
    return [[" ".join(WORDS[i] for i in sentence) for sentence in side] for side in rows]


def assert_same(found, expected, atol=0):
    assert list(found) == list(expected)
    for name in expected:
        assert_allclose(found[name], expected[name], rtol=0, atol=atol, err_msg=name)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sequence_edges": True, "raw_positions": True},
        {"sequence_edges": False, "metric": "cityblock"},
    ],
)
def test_every_method_equals_its_definition(spaces, rows, texts, options, instruction_set):
    methods = [name for name in METHODS if name != "gsdm"]  # which has tests of its own
    found = score_pairs(*texts, *spaces, methods, **options)
    clouds = [[space.vectors[r] for r in side] for space, side in zip(spaces, rows, strict=True)]
    expected = {
        name: [text_oracles.score(x, y, name, **options) for x, y in zip(*clouds, strict=True)]
        for name in methods
    }
    assert all(max(values) > 0 for values in expected.values())
    assert_same(found, expected, atol=1e-9)


def test_osdm_undoes_word_order():
    rng = np.random.default_rng(4)
    clouds = [rng.normal(size=(n, 6)) for n in range(4, 40)]
    found = score_pairs(clouds, map(rng.permutation, clouds), methods=["isdm", "osdm"])
    assert_allclose(found["osdm"], 0, atol=1e-12)
    assert np.median(found["isdm"]) > 1
    shorter = [rng.normal(size=(len(cloud) - 1, 5)) for cloud in clouds]
    expected = score_pairs(clouds, shorter, methods="osdm")
    assert_same(score_pairs(map(rng.permutation, clouds), shorter, methods="osdm"), expected, 1e-9)


def test_sentences_past_64_words():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(101, 5)), rng.normal(size=(70, 5))
    methods = ["isdm", "osdm", "pd0", "opd0"]
    expected = {name: [text_oracles.score(x, y, name)] for name in methods}
    assert_same(score_pairs([x], [y], methods=methods), expected, atol=1e-9)


@pytest.mark.parametrize("small", [1, 2, 3, 4, 9, 30, 97])
@pytest.mark.parametrize("extra", [1, 2, 17, 80])
def test_zoom_matrix_is_scipys_zoom(small, extra):
    image = np.random.default_rng(small).normal(size=(small, small))
    matrix = zoom_matrix(small, small + extra)
    expected = zoom(image, (small + extra) / small, order=3, mode="mirror")
    assert_allclose(matrix @ image @ matrix.T, expected, atol=1e-11)


def test_rotating_one_language_changes_nothing(spaces, texts):
    turned = spaces[1].vectors @ ortho_group.rvs(9, random_state=3)
    rotated = Embeddings(WORDS, turned, normalize=False)
    expected = score_pairs(*texts, *spaces, METHODS)
    assert_same(score_pairs(*texts, spaces[0], rotated, METHODS), expected, atol=1e-9)


def test_sides_can_be_exchanged_and_a_sentence_matches_itself(spaces, texts):
    expected = score_pairs(*texts, *spaces, METHODS)
    assert_same(score_pairs(*texts[::-1], *spaces[::-1], METHODS), expected, atol=1e-9)
    same = score_pairs(texts[0], texts[0], spaces[0], spaces[0], METHODS)
    del same["size"]
    assert_allclose(list(same.values()), 0, atol=1e-7)


def test_text_tokens_and_vectors_agree(spaces, rows, texts):
    expected = score_pairs(*texts, *spaces, METHODS)
    tokens = ([*sentence.split(), "."] for sentence in texts[0])
    vectors = [spaces[1].vectors[r] for r in rows[1]]
    assert_same(score_pairs(tokens, vectors, spaces[0], None, METHODS), expected)
    assert_same(score_pairs(np.array(texts[0]), vectors, *spaces, METHODS), expected)
    assert_same(score_pairs(*texts, *pickle.loads(pickle.dumps(spaces)), METHODS), expected)


def test_batches_pieces_and_threads_change_nothing(spaces, texts, monkeypatch):
    expected = score_pairs(*texts, *spaces, METHODS, n_jobs=1)
    monkeypatch.setattr(_scoring, "BATCH", 25)
    monkeypatch.setattr(_scoring, "_ENTRIES", 300)
    seen = []
    found = score_pairs(*texts, *spaces, METHODS, n_jobs=3, progress=lambda *at: seen.append(at))
    assert_same(found, expected, atol=1e-12)
    assert seen == [(25, 60), (50, 60), (60, 60)]
    assert found.source_coverage == expected.source_coverage


def test_pairs_without_a_known_word_are_nan_and_counted(spaces):
    sources = ["w1 w2 x", "x y", "", None, np.nan, "w1 w1", "w0"]
    targets = ["w3 w4 w5", "x", "w1", "w1", "w1", "w2", "w1"]
    found = score_pairs(sources, targets, *spaces, METHODS, stopwords=(["W0"], None))
    for values in found.values():
        assert np.isfinite(values).tolist() == [True, False, False, False, False, True, False]
    assert found.empty == 5
    assert (found.source_coverage, found.target_coverage) == (Coverage(4, 3), Coverage(8, 1))
    assert found.source_coverage.share == 4 / 7
    assert np.isnan(score_pairs([[]], [np.empty((0, 3))])["opd1"]).all()
    assert score_pairs([], [], *spaces, "isdm")["isdm"].shape == (0,)


def test_the_limit_on_words(spaces):
    sources, targets = ["w1 " * 1000, "w1 " * 1001], ["w1", "w1"]
    with pytest.raises(ValueError, match="pair 1: a sentence has 1,001 known words"):
        score_pairs(sources, targets, *spaces)
    found = score_pairs(sources, targets, *spaces, ["isdm", "pd0"], skip_long=True)
    assert_array_equal(found["isdm"], [0, np.nan])
    assert (found.too_long, found.empty) == (1, 0)


@pytest.mark.parametrize(
    ("sources", "options", "error", "message"),
    [
        (["w1", "w2"], {}, ValueError, "2 sources but 1 targets"),
        (iter([]), {}, ValueError, "sources ran out after 0"),
        ("w", {}, TypeError, "list of sentences"),
        ([3], {}, TypeError, "sentence 0 must be a string"),
        ([b"w1"], {}, TypeError, "sentence 0 must be a string"),
        ([np.array([[np.inf]])], {}, ValueError, "source 0 holds a value that is not finite"),
        (["w1"], {"methods": ["opd3"]}, ValueError, "unknown method 'opd3'"),
        (["w1"], {"stopwords": ["the", "der"]}, ValueError, "list of words"),
        (["w1"], {"stopwords": ["a", "b", "c"]}, TypeError, "must be a pair"),
    ],
)
def test_bad_arguments(spaces, sources, options, error, message):
    with pytest.raises(error, match=message):
        score_pairs(sources, ["w1"], *spaces, **options)


def test_text_without_embeddings_is_an_error():
    with pytest.raises(TypeError, match="source 0 is text"):
        score_pairs(["a"], ["b"])


def test_a_combination_is_fitted_once(spaces, texts, tmp_path):
    sample = score_pairs([*texts[0], ""], [*texts[1], ""], *spaces)
    Combination.fit(sample, {"opd0": 2, "isdm": -0.5}).save(tmp_path / "c.json")
    combination = Combination.load(tmp_path / "c.json")
    z = {name: (v - np.nanmean(v)) / np.nanstd(v) for name, v in sample.items()}
    expected = 2 * z["opd0"] - 0.5 * z["isdm"]
    assert_allclose(combination(sample), expected)
    alone = score_pairs(texts[0][:1], texts[1][:1], *spaces, "length", combination=combination)
    assert_allclose(alone["combined"], expected[:1])


def test_bad_combinations(tmp_path):
    with pytest.raises(ValueError, match="'isdm' does not vary"):
        Combination.fit({"isdm": [0.1] * 7}, {"isdm": 1})
    with pytest.raises(ValueError, match="needs the distances"):
        Combination.fit({"isdm": [1, 2]}, {"osdm": 1})
    for text in ('{"format": "isorips combination", "version": 2}', "[]", "{"):
        (tmp_path / "c.json").write_text(text)
        with pytest.raises(ValueError, match="not a saved combination"):
            Combination.load(tmp_path / "c.json")


def test_streamed_correlation_equals_scipys():
    rng = np.random.default_rng(4)
    x = rng.normal(size=200)
    y = 1e6 + x + rng.normal(size=200)
    moments = Moments(2)
    for part in np.split(np.arange(200), [0, 1, 50]):
        moments.add(np.append(x[part], np.nan), np.append(y[part], 0))
    expected = pearsonr(x, y)
    assert_allclose(moments.correlation(0, 1), [expected[0], *expected.confidence_interval()])


def test_wmt20_correlations(data_dir):
    """The expected values come from a separate, plain NumPy implementation."""
    text = data_dir / "text"
    (batch,) = PairFile([text / "wmt20-qe/en-de.test20.tsv"], gold="z_mean")
    found = score_pairs(
        batch.sources,
        batch.targets,
        *(Embeddings.load(text / f"vectors/{code}.npz") for code in ("en", "de")),
        stopwords=[read_stopwords(text / f"stopwords/{code}.txt") for code in ("en", "de")],
    )
    assert len(batch.gold) == 1000
    for name, expected in {"isdm": 0.19, "osdm": 0.19, "opd0": 0.10, "opd1": 0.18}.items():
        scored = np.isfinite(found[name])
        r = pearsonr(-found[name][scored], batch.gold[scored])[0]
        assert r == pytest.approx(expected, abs=0.03), name
