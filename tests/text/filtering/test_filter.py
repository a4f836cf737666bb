import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment, minimize

from isorips import _native
from isorips.text import Embeddings, Filter
from isorips.text._filtering import judge, lexicon, sampling, storage
from noisy_corpus import FAULTS, auc, toy_corpus

A, B, SOURCES, TARGETS, KINDS = toy_corpus(500)
CLEAN = KINDS == "clean"


@pytest.fixture(scope="module")
def fitted():
    return Filter.fit(SOURCES, TARGETS, A, B)


@pytest.fixture(scope="module")
def scores(fitted):
    return fitted.scores(SOURCES, TARGETS)


def test_it_finds_each_fault_and_names_it(fitted, scores):
    assert np.mean((scores >= 0.5) == CLEAN) > 0.97
    reasons = np.array(fitted.reasons(SOURCES, TARGETS))
    names = "misaligned", "incomplete", "incomplete", "untranslated", "language", "shuffled"
    for fault, name in zip(FAULTS, names, strict=True):
        assert auc(scores[CLEAN], scores[fault == KINDS]) > 0.98, fault
        assert np.mean(reasons[fault == KINDS] == name) > 0.6, fault


def test_either_side_may_be_the_noisy_one():
    scores = Filter.fit(TARGETS, SOURCES, B, A).scores(TARGETS, SOURCES)
    assert auc(scores[CLEAN], scores[~CLEAN]) > 0.99


def test_a_clean_corpus_is_kept():
    pairs = np.array(SOURCES)[CLEAN], np.array(TARGETS)[CLEAN]
    assert np.mean(Filter.fit(*pairs, A, B).scores(*pairs) >= 0.5) > 0.97


@pytest.mark.parametrize("supervised", [False, True])
def test_it_aligns_the_vectors_and_a_saved_filter_holds_the_map(tmp_path, supervised):
    a, b, sources, targets, kinds = toy_corpus(200, rotate=True)
    dictionary = list(zip(a.words[:100], b.words, strict=False)) if supervised else None
    Filter.fit(iter(sources), iter(targets), a, b, dictionary=dictionary).save(tmp_path / "f")
    scores = Filter.load(tmp_path / "f", a, b).scores(sources, targets)
    assert auc(scores[kinds == "clean"], scores[kinds == "next line"]) > 0.99


def test_a_score_depends_on_its_pair_alone(fitted, scores, monkeypatch):
    monkeypatch.setattr(lexicon, "_MAX_STORED", 50)
    monkeypatch.setattr(sampling, "BATCH", 7)
    copy = pickle.loads(pickle.dumps(fitted))
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda n: copy.scores(SOURCES[::-1], TARGETS[::-1], n_jobs=n), [1, 3])
    for found in runs:
        np.testing.assert_allclose(found[::-1], scores, atol=1e-12)


def test_fitting_does_not_depend_on_the_threads(scores):
    again = Filter.fit(SOURCES, TARGETS, A, B, n_jobs=3).scores(SOURCES, TARGETS, n_jobs=1)
    assert np.array_equal(again, scores)


def test_odd_sentences_get_a_score(fitted):
    odd = ["", None, float("nan"), "?!", "aaaa " * 1001, "12", "\ud800x", "中文", "x" * 9999, ["a"]]
    others = [TARGETS[0]] * len(odd)
    assert fitted.reasons(odd, others)[:5] == ["empty"] * 4 + ["too long"]
    assert fitted.scores(odd, others)[:5].tolist() == [0] * 5
    for one in odd:
        assert fitted.scores([one], [one]).tolist() == [0]
        assert 0 <= fitted.scores([one], others[:1])[0] < 0.5
    assert fitted.scores([], []).shape == (0,)


def test_a_wrong_number_lowers_the_score():
    pairs = np.array([SOURCES, TARGETS]).T[CLEAN]
    sources, targets = ([f"{1000 + i} {s}" for i, s in enumerate(side)] for side in pairs.T)
    fitted = Filter.fit(sources, targets, A, B)
    written = [f"{t[0]}.{t[1:]}" for t in targets]
    right, wrong = (fitted.scores(sources, side) for side in (written, [f"9{t}" for t in targets]))
    assert np.mean(wrong < right) > 0.95


def test_a_corpus_of_single_words_can_be_fitted():
    fitted = Filter.fit(A.words, B.words, A, B)
    assert auc(fitted.scores(A.words, B.words), fitted.scores(A.words, B.words[::-1])) > 0.95


def test_shape_scores_join_the_features_and_are_saved(tmp_path, scores):
    fitted = Filter.fit(SOURCES, TARGETS, A, B, shape=["opd0", "isdm"])
    fitted.save(tmp_path / "f")
    found = Filter.load(tmp_path / "f", A, B).scores([*SOURCES, ""], [*TARGETS, ""])[:-1]
    np.testing.assert_allclose(found, fitted.scores(SOURCES, TARGETS), atol=1e-4)
    assert not np.allclose(found, scores, atol=1e-3)
    assert auc(found[CLEAN], found[~CLEAN]) > 0.99


def test_only_a_whole_filter_with_its_own_vectors_is_loaded(fitted, tmp_path, monkeypatch):
    path = tmp_path / "f"
    fitted.save(path)
    with pytest.raises(ValueError, match="fitted with other target vectors"):
        Filter.load(path, A, Embeddings(B.words, B.vectors[::-1]))
    with monkeypatch.context() as patch:
        patch.setattr(storage, "_VERSION", 2)
        with pytest.raises(ValueError, match="format version 1, and this isorips reads 2"):
            Filter.load(path, A, B)
    data = path.read_bytes()
    path.write_bytes(data[:5000] + b"spoilt" + data[5006:])
    with pytest.raises(ValueError, match="damaged"):
        Filter.load(path, A, B)
    for name in "a.isovec", "a.vec":
        A.save(tmp_path / name)
        with pytest.raises(ValueError, match="not a saved filter"):
            Filter.load(tmp_path / name, A, B)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((SOURCES, TARGETS[:-1], A, B), ValueError, "targets end after 499 sentences"),
        ((SOURCES[:5] * 9, TARGETS[:5] * 9, A, B), ValueError, "needs 20 distinct pairs"),
        ((SOURCES, SOURCES, A, B), ValueError, "there are 0"),
        ((SOURCES, TARGETS, B, A), ValueError, "the source vectors know 0 of"),
        (("a.en", "a.de", A, B), TypeError, "must be a list of sentences"),
        (([1, 2], [3, 4], A, B), TypeError, "sentence 0 must be a string"),
        ((SOURCES, TARGETS, None, None), TypeError, "hub:sentence-transformers/LaBSE"),
    ],
)
def test_bad_input_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        Filter.fit(*arguments)


def test_the_sample_is_drawn_from_the_whole_corpus_in_its_order():
    stream = (([str(i) for i in range(n, n + 100)], ["x"] * 100) for n in range(0, 10_000, 100))
    numbers = list(map(int, sampling.sample(stream, 0, 400)[0]))
    assert numbers == sorted(set(numbers))
    assert len(numbers) == 400
    assert np.histogram(numbers, 4, (0, 10_000))[0].min() > 70


def test_the_core_pairs_words_as_the_best_assignment_does(instruction_set):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(400, 9)).astype(np.float32)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    sides = []
    for _ in range(2):
        offsets = np.cumsum([0, *rng.integers(0, 20, 60)])
        words = rng.integers(400, size=offsets[-1], dtype=np.int32)
        plain = {"hubness": np.zeros(400, "f4"), "weights": np.ones(400, "f4")}
        plain["rows"] = np.arange(400, dtype="i4")
        plain["spellings"] = np.zeros((400, 4), np.uint64)
        sides.append(plain | {"table": table, "words": words, "offsets": offsets})
    likeness = {"spelling": 0.5, "spelling_floor": 0.25, "distance": 0.0}
    found = _native.core.pair_words(*sides, likeness, 2)
    for s in range(60):
        spans = [slice(*side["offsets"][s : s + 2]) for side in sides]
        x, y = (table[side["words"][span]] for side, span in zip(sides, spans, strict=True))
        cosines = np.maximum(x @ y.T, 0)
        most = cosines[linear_sum_assignment(cosines, maximize=True)].sum()
        for partners, span, gains in zip(found, spans, (cosines, cosines.T), strict=True):
            mates, got, best = (column[span] for column in partners)
            rows = np.flatnonzero(mates >= 0)
            assert len(set(mates[rows])) == len(rows)
            np.testing.assert_allclose(got[rows], gains[rows, mates[rows]], atol=1e-5)
            np.testing.assert_allclose(best, gains.max(axis=1, initial=0), atol=1e-5)
            assert got.sum() == pytest.approx(most, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_the_logistic_fit_is_the_constrained_optimum(seed):
    rng = np.random.default_rng(seed)
    mixing = np.eye(12) + rng.normal(size=(12, 12)) * rng.random()
    good, bad = rng.normal(size=(2, 200, 12)) @ mixing
    bad += rng.normal(size=12) * rng.uniform(0, 2)
    free, scales = np.arange(12) % 6 == 0, np.vstack([good, bad]).std(axis=0)
    penalty = (~free + 1e-3) * judge._PENALTY / 200

    def loss(w):
        errors = np.logaddexp(0, good @ w).mean() + np.logaddexp(0, -bad @ w).mean()
        return errors + penalty @ (w * scales) ** 2 / 2

    found = judge._logistic(good, np.ones(200), bad, np.ones(200))
    best = minimize(loss, np.zeros(12), bounds=[(None if f else 0, None) for f in free])
    assert found[~free].min() >= 0
    assert loss(found) <= best.fun + 1e-6


@pytest.mark.parametrize("in_step", [0, 15])
def test_sides_that_are_mostly_out_of_step_are_refused(in_step):
    a, b, sources, targets, _ = toy_corpus(300)
    slipped = [*targets[:in_step], *targets[in_step + 1 :], targets[in_step]]
    with pytest.raises(ValueError, match="two sides are in step"):
        Filter.fit(sources, slipped, a, b)
