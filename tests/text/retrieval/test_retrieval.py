import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import zscore

from isorips.text import Embeddings, align, mine, retrieve, score_pairs
from isorips.text._jobs.pair_files import PairFile
from isorips.text._retrieval import search as _retrieval
from isorips.text._retrieval import shortlists
from isorips.text.evaluation import (
    compare_retrieval,
    sample_pairs,
    sentence_retrieval,
    toy_retrieval,
)
from toy_languages import languages, parallel_text


@pytest.fixture(scope="module")
def vectors():
    return languages(noise=0.7, rotate=False)


@pytest.fixture(scope="module")
def text(vectors):
    return parallel_text(*vectors, 600)


def clouds(sentences, side):
    return [side.vectors[side._rows(sentence.split())] for sentence in sentences]


@pytest.mark.parametrize("weights", [{}, None, {"isdm": 0.5, "length": 2}])
def test_the_papers_recipe_is_its_definition(vectors, text, weights):
    queries, candidates = text[0][:40], text[1]
    originals = languages(seed=5)
    sides = clouds(queries, vectors[0]), clouds(candidates, vectors[1])
    pooled = ([cloud.mean(axis=0) for cloud in side] for side in sides)
    cosines = 1 - cdist(*pooled, "cosine")
    hubs = np.sort(cosines)[:, -10:].mean(1)[:, None] + np.sort(cosines, 0)[-10:].mean(0)
    margins = cosines / (hubs / 2)
    found = retrieve(
        queries, candidates, *vectors, method="paper", weights=weights, originals=originals
    )
    weights = {"opd0": 1, "opd1": 1} if weights is None else weights
    for i, query in enumerate(queries):
        top = np.argsort(-margins[i])[:10]
        scores = margins[i, top]
        if weights:
            shapes = score_pairs([query] * 10, [candidates[j] for j in top], *originals, weights)
            scores = zscore(scores) - sum(w * zscore(shapes[name]) for name, w in weights.items())
        assert found.indices[i].tolist() == top[np.argsort(-scores)].tolist()
        np.testing.assert_allclose(found.scores[i], np.sort(scores)[::-1], atol=2e-3)


def test_the_default_beats_the_paper(vectors, text):
    found = compare_retrieval(text[0][:200], text[1], *vectors, ["opd0+opd1"])
    assert list(found) == ["baseline", "+ length", "+ opd0+opd1", "default"]
    assert found["default"].precision[1] > 0.98
    assert found["default"].gain_over(found["+ opd0+opd1"])[0] > 0.02


@pytest.mark.parametrize("method", ["matching", "paper"])
def test_one_query_among_a_few(method):
    vectors = languages(rotate=False)
    sources, targets = parallel_text(*vectors, 4)
    for i, query in enumerate(sources):
        found = retrieve([query], targets, *vectors, method=method, weights={})
        assert found.indices.shape == (1, 4)
        assert found.indices[0, 0] == i


def test_names_and_numbers_without_vectors_decide(vectors, text):
    ends = ["Oslo 1987", "Lisboa 1987", "Lisboa 1988", "Oslo 1988"]
    found = retrieve([f"{text[0][0]} Lisbon 1988"], [f"{text[1][0]} {e}" for e in ends], *vectors)
    assert found.indices[0, [0, -1]].tolist() == [2, 0]


@pytest.mark.parametrize("method", ["matching", "paper"])
def test_sentences_with_no_known_word(vectors, text, method):
    found = retrieve(["???", text[0][0], None], ["", "qqq", text[1][0]], *vectors, method=method)
    assert found.indices.tolist() == [[-1] * 3, [2, -1, -1], [-1] * 3]
    assert np.array_equal(np.isnan(found.scores), found.indices < 0)
    assert retrieve([], text[1], *vectors, method=method).indices.shape == (0, 10)
    assert retrieve(text[0][:2], [], *vectors, method=method).indices.shape == (2, 0)
    assert not len(mine(text[0][:2], [], *vectors))


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"weights": {"opd0": 0.1}}])
def test_any_k_is_sorted_and_starts_alike(vectors, text, options):
    one, many = (retrieve(text[0][:30], text[1], *vectors, k, **options) for k in (1, 70))
    assert many.indices.shape == (30, 70)
    assert (np.diff(many.scores) <= 0).all()
    assert all(len(set(row)) == 70 for row in many.indices.tolist())
    assert np.array_equal(one.indices[:, 0], many.indices[:, 0])


def test_threads_generators_and_pieces(vectors, text, monkeypatch):
    one = retrieve(*text, *vectors, n_jobs=1)
    three = retrieve(*map(iter, text), *vectors, n_jobs=3)
    assert np.array_equal(one.indices, three.indices)
    assert np.array_equal(one.scores, three.scores)
    monkeypatch.setattr(_retrieval, "_ENTRIES", 9000)
    calls = []
    pieces = retrieve(*text, *vectors, progress=lambda *call: calls.append(call))
    assert np.mean(pieces.indices[:, 0] == np.arange(600)) > 0.98
    assert calls[-1] == (600 * 600, 600 * 600)


def test_arrays_of_vectors(vectors, text):
    found = retrieve(clouds(text[0][:50], vectors[0]), clouds(text[1], vectors[1]))
    assert np.mean(found.indices[:, 0] == np.arange(50)) > 0.95


def test_faiss_finds_nearly_what_the_exact_search_does():
    pytest.importorskip("faiss")
    vectors = languages(count=2000, dimensions=49, noise=1.3, rotate=False)
    sources, targets = parallel_text(*vectors, 10_000)
    exact, near = (
        sentence_retrieval(sources[:1500], targets, *vectors, search=search).precision[1]
        for search in ("exact", "faiss")
    )
    assert 0.5 < exact < 0.99
    assert near >= exact - 0.01


def test_proposed_pairs_are_scored_exactly():
    rng = np.random.default_rng(0)
    queries, candidates = (rng.normal(size=(n, 7)).astype("f4") / 4 for n in (90, 5000))
    pools = [np.r_[-1:30], np.r_[4080:4110]]  # with no candidate, and across two blocks
    indices = np.array([rng.choice(pools[i % 2], 20, replace=False) for i in range(90)], "i4")
    near, hubness = shortlists._rescored(queries, candidates, indices, 2)
    cosines = np.take_along_axis(queries @ candidates.T, indices, 1)
    np.testing.assert_allclose(near.values, np.where(indices < 0, -np.inf, cosines), atol=1e-6)
    floor = np.median([row[row > -np.inf].min() for row in near.values])
    for j in (0, 29, 30, 4095, 4096):
        expected = np.mean(sorted([*cosines[indices == j], *[floor] * 10])[-10:])
        assert hubness[j] == pytest.approx(expected, abs=1e-6)


def test_only_faiss_by_name_is_approximate(vectors, text, monkeypatch):
    monkeypatch.setattr(shortlists, "FEWEST_INDEXED", 0)
    monkeypatch.delattr(shortlists, "FaissIndex")
    exact = retrieve(text[0][:20], text[1], *vectors, search="exact").scores
    for options in {}, {"search": "auto"}:
        assert np.array_equal(retrieve(text[0][:20], text[1], *vectors, **options).scores, exact)


def test_bad_requests(vectors, text):
    for options, message in [
        ({"k": 0}, "k must"),
        ({"method": "x"}, "unknown method"),
        ({"weights": {"x": 1}}, "unknown method"),
        ({"weights": {"opd0": np.nan}}, "finite"),
        ({"method": "paper", "search": "faiss"}, "exact"),
    ]:
        with pytest.raises(ValueError, match=message):
            retrieve(*text, *vectors, **options)
    with pytest.raises(ValueError, match="one space"):
        retrieve(*text, vectors[0], languages(dimensions=9)[1])
    long = [text[1][0], text[1][1] * 200]
    with pytest.raises(ValueError, match="candidate 1: a sentence has"):
        retrieve(text[0][:1], long, *vectors)
    assert retrieve(text[0][:1], long, *vectors, skip_long=True).indices.tolist() == [[0, -1]]


def test_the_toy_experiment_is_its_definition():
    source, target = languages(noise=0.6)
    pairs = list(zip(source.words, target.words, strict=True))
    found = toy_retrieval([*pairs, pairs[0]], source, target, sentences=80, words=5, repeats=1)
    rng = np.random.default_rng(0)
    drawn = [rng.choice(len(pairs), 5, replace=False) for _ in range(80)]
    gaps = cdist(*([pdist(side.vectors[rows]) for rows in drawn] for side in (source, target)))
    for ranking, matrix in zip(found, (gaps, gaps.T), strict=True):
        ranks = 1 + (matrix < matrix.diagonal()[:, None]).sum(axis=1)
        assert np.array_equal(ranking.ranks, np.where(ranks > 10, np.inf, ranks))


def test_news_retrieval(data_dir):
    data = data_dir / "text"
    en, es = (Embeddings.load(data / f"vectors/{name}.npz") for name in ("en", "es"))
    batches = PairFile([data / "parallel-wmt-news/en-es.tsv.gz"], source="en", target="es")
    pairs = [pair for b in batches for pair in zip(b.sources, b.targets, strict=True)]
    aligned = align(en, es, "procrustes", dictionary=data / "lexicon-muse/en-es.0-5000.txt")
    found = compare_retrieval(*sample_pairs(pairs, en, es), *aligned, ["opd0"])
    assert found["baseline"].precision[1] == pytest.approx(0.19, abs=0.02)
    assert found["+ opd0"].precision[1] > 1.1 * found["baseline"].precision[1]
    assert found["default"].precision[1] > 0.94
