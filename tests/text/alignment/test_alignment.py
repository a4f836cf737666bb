import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from isorips.text import AlignmentError, Embeddings, align, translate
from isorips.text.evaluation import word_translation
from toy_languages import languages


def dictionary(source, target):
    return list(zip(source.words, target.words, strict=True))


def accuracy(source, target, first=0):
    return word_translation(dictionary(source, target)[first:], source, target).precision[1]


def test_procrustes_is_scipys():
    source, target = languages()
    found = align(source, target, "procrustes", dictionary=dictionary(source, target)[:100])
    rotation = orthogonal_procrustes(source.vectors[:100], target.vectors[:100])[0]
    np.testing.assert_allclose(found[0].vectors, source.vectors @ rotation, atol=1e-5)
    np.testing.assert_allclose(found[1].vectors, target.vectors, atol=1e-6)
    assert (found.start, found.pairs, found.lead) == ("dictionary", 100, None)


def test_a_dictionary_may_run_the_other_way():
    source, target = languages()
    backwards = dictionary(target, source)
    found = align(source, target, "procrustes", dictionary=backwards)
    assert word_translation(backwards, *found).precision[1] > 0.97


def test_rcsls_undoes_a_stretch_that_no_rotation_can():
    source, target = languages(count=1000, noise=0.3)
    target = Embeddings(target.words, target.vectors * np.geomspace(0.03, 3, 24))
    pairs = dictionary(source, target)[:700]
    plain, better = (
        accuracy(*align(source, target, method, dictionary=pairs), first=700)
        for method in ("procrustes", "rcsls")
    )
    assert better > plain + 0.05


@pytest.mark.parametrize(
    ("method", "shared", "pairs", "start"),
    [
        ("auto", 40, 0, "identical"),
        ("auto", 0, 0, "unsupervised"),
        ("auto", 40, 15, "dictionary"),
        ("identical", 40, 0, "identical"),
        ("unsupervised", 40, 0, "unsupervised"),
    ],
)
def test_self_learning_finds_the_dictionary(method, shared, pairs, start):
    source, target = languages(shared=shared)
    found = align(source, target, method, dictionary=dictionary(source, target)[:pairs] or None)
    assert found.start == start
    assert accuracy(*found) > 0.97


def test_rows_in_another_order_and_another_dimension():
    source, target = languages()
    order = np.random.default_rng(0).permutation(len(target))[:380]
    wider = np.pad(target.vectors[order], ((0, 0), (0, 7)))
    found = align(source, Embeddings([target.words[i] for i in order], wider))
    assert word_translation(dictionary(source, target), *found).precision[1] > 0.95


def test_false_friends_give_way_to_another_start():
    source, target = languages()
    names = [source.words[i] for i in np.random.default_rng(1).permutation(len(source))]
    misleading = Embeddings(names, target.vectors)
    found = align(source, misleading)
    assert found.start == "unsupervised"
    assert word_translation(dictionary(source, misleading), *found).precision[1] > 0.97


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_unrelated_spaces_are_refused(seed):
    with pytest.raises(AlignmentError, match="no map that can be trusted"):
        align(languages(shared=30)[0], languages(shared=30, seed=seed)[1])


def test_threads_change_nothing():
    source, target = languages(count=1200, shared=60)
    one, three = (align(source, target, n_jobs=jobs)[0].vectors for jobs in (1, 3))
    assert np.array_equal(one, three)


def test_bad_requests():
    source, target = languages()
    pairs = dictionary(source, target)
    for method, given, message in [
        ("vecmap", None, "unknown method"),
        ("procrustes", None, "needs a dictionary"),
        ("unsupervised", pairs, "takes no dictionary"),
        ("identical", None, "no spelling in common"),
        ("procrustes", [("?", "!")], "none of the dictionary's 1 pairs"),
    ]:
        with pytest.raises(ValueError, match=message):
            align(source, target, method, dictionary=given)
    with pytest.raises(AlignmentError, match="cannot fix a map"):
        align(source, target, "procrustes", dictionary=pairs[:5])


@pytest.mark.parametrize("metric", ["cosine", "csls"])
def test_translation_follows_the_definition(metric):
    source, target = languages(noise=0.8, rotate=False)
    scores = source.vectors @ target.vectors.T
    if metric == "csls":
        scores = 2 * scores - np.sort(scores, axis=0)[-10:].mean(axis=0)
    expected = [[target.words[j] for j in row] for row in np.argsort(-scores[:60])[:, :3]]
    asked = [*map(str.upper, source.words[:60]), "?"]
    assert translate(asked, source, target, 3, metric=metric) == [*expected, []]


def test_any_listed_translation_is_right_in_any_case():
    source = Embeddings(["dog", "cat"], np.eye(2), normalize=False)
    target = Embeddings(["Hund", "Katze"], np.eye(2), normalize=False)
    pairs = [("dog", "köter"), ("dog", "hund"), ("cat", "hund"), ("eel", "aal")]
    found = word_translation(pairs, source, target, metric="cosine")
    assert found.ranks.tolist() == [1, 2]
    assert (found.precision[1], found.map, found.coverage) == (0.5, 0.75, 2 / 3)
    assert found.interval(1) == pytest.approx((0.0945, 0.9055), abs=1e-4)


def test_english_and_spanish_align_with_no_bilingual_signal(data_dir):
    en, es = (Embeddings.load(data_dir / f"text/vectors/{name}.npz") for name in ("en", "es"))
    test = data_dir / "text/lexicon-muse/en-es.5000-6500.txt"
    assert word_translation(test, *align(en, es, "unsupervised")).precision[1] > 0.65
