import pickle
from dataclasses import replace

import numpy as np
import pytest

from isorips.concepts import Concepts, Recipe, _training, expand, train, train_monolingual
from isorips.text import Embeddings, score_pairs
from isorips.text.evaluation import word_translation

gensim = pytest.importorskip("gensim")

SMALL = Recipe(dimension=24, window=2, epochs=3)


@pytest.fixture(scope="module")
def concepts(world):
    return Concepts.from_lexicons(world.lexicons, held_out=world.tests)


def precision(world, spaces, source, target):
    pairs = zip(world.words[source][::10].tolist(), world.words[target][::10].tolist(), strict=True)
    result = word_translation(pairs, spaces[source], spaces[target], metric="cosine")
    assert result.queries == 20
    return result.precision[1]


@pytest.mark.parametrize(
    "recipe",
    [
        SMALL,
        replace(SMALL, model="fasttext", epochs=5),
        replace(Recipe.paper(), dimension=24, window=2, epochs=10, sample=0),
    ],
    ids=["defaults", "fasttext", "paper"],
)
def test_held_out_words_find_their_translations(world, concepts, recipe):
    spaces = pickle.loads(pickle.dumps(train(concepts, world.corpora, recipe, n_jobs=1)))
    for source, target in ("en", "de"), ("de", "en"), ("de", "es"):  # no dictionary has the last
        assert precision(world, spaces, source, target) >= 0.85
    sentences = [[" ".join(world.words[language][:8])] for language in ("en", "de")]
    assert np.isfinite(score_pairs(*sentences, spaces["en"], spaces["de"])["opd0"]).all()


@pytest.mark.parametrize("size", [10, 200], ids=["too few pairs to correlate", "enough"])
def test_the_dictionarys_words_find_their_translations_from_little_text(world, tmp_path, size):
    pairs = list(zip(world.words["en"].tolist(), world.words["de"].tolist(), strict=True))[:size]
    corpora = {code: tmp_path / code for code in ("en", "de")}
    for code, path in corpora.items():
        path.write_text("".join(world.corpora[code].read_text().splitlines(True)[:60]))
    recipe = replace(SMALL, epochs=1, min_count=1)
    space = train(Concepts.from_lexicons({("en", "de"): pairs}), corpora, recipe, n_jobs=1)
    for metric in "cosine", "csls":
        assert word_translation(pairs, space["en"], space["de"], metric=metric).precision[1] > 0.95


def test_languages_trained_alone_do_not_share_a_space(world, concepts):
    spaces = train_monolingual(concepts, world.corpora, SMALL)
    with pytest.warns(UserWarning, match="share a space"):
        assert precision(world, spaces, "en", "de") < 0.3


def test_saved_tokens_expand_to_what_training_gave(world, concepts, tmp_path):
    steps, path = [], tmp_path / "tokens.bin"
    options = {"n_jobs": 1, "save_tokens": path, "progress": lambda *step: steps.append(step)}
    trained = train(concepts, world.corpora, SMALL, **options)
    assert steps[-1] == (3 * 54_000, 3 * 54_000)
    again = train(concepts, world.corpora, SMALL, n_jobs=1)
    expanded = expand(concepts, path, corpora=world.corpora, refine=True, all_words=False)
    for other in again, expanded:
        for language, embeddings in trained.items():
            assert other[language].words == embeddings.words
            np.testing.assert_array_equal(other[language].vectors, embeddings.vectors)


def test_vectors_trained_elsewhere(world, concepts, tmp_path):
    lines = []
    for language, corpus in world.corpora.items():
        concepts.rewrite_file(corpus, language, tmp_path / language)
        lines += map(str.split, (tmp_path / language).read_text().splitlines())
    lines = [lines[i] for i in np.random.default_rng(0).permutation(len(lines))]
    model = gensim.models.Word2Vec(lines, vector_size=24, window=2, sg=1, sample=0, workers=1)
    spaces = expand(concepts, model)
    assert precision(world, spaces, "en", "es") >= 0.85
    assert set(spaces["de"].words) == set(world.words["de"])


def test_languages_are_interleaved_and_long_lines_are_whole(tmp_path):
    (tmp_path / "en").write_text("a\n" * 900)
    (tmp_path / "de").write_text("b\n" * 99 + "b " * 25_000)
    concepts = Concepts.from_lexicons({("en", "de"): [("x", "y")]})
    censuses = concepts._census({code: tmp_path / code for code in ("en", "de")}, "utf-8")
    sentences = list(_training._Stream(concepts, censuses, SMALL, 0, "utf-8", None, 0))
    assert all(sentences[i : i + 10].count(["de:b"]) == 1 for i in range(0, 990, 10))
    assert sorted(map(len, sentences))[-3:] == [5000, 10_000, 10_000]


def test_fasttext_learns_nothing_from_identifiers_or_tags(concepts):
    identifier = next(iter(concepts)).id
    frequencies = {identifier: 9, "en:hand": 8, "de:hand": 7}
    keyed = _training._model(replace(SMALL, model="fasttext"), frequencies, 24, 0, 1).wv
    _training._spell_only_words(keyed, {identifier})
    of_identifier, english, german = (list(buckets) for buckets in keyed.buckets_word)
    assert not of_identifier
    assert english == german != []


def test_an_error_in_gensims_thread_reaches_the_caller(world, concepts):
    with pytest.raises(ZeroDivisionError):
        train(concepts, world.corpora, SMALL, progress=lambda *_: 1 / 0)


def test_corpora_that_cannot_be_trained_on(world, concepts, tmp_path):
    path = tmp_path / "de"
    for text, message in ("...\n", "has no words"), ("ein Wort", "occurs 5 times"):
        path.write_text(text)
        with pytest.raises(ValueError, match=message):
            train(concepts, {**world.corpora, "de": path})
    with pytest.raises(ValueError, match="must be a file"):
        train(concepts, {"en": "-"})
    with pytest.raises(ValueError, match="'fr'"):
        train(concepts, {"fr": path})


@pytest.mark.parametrize(
    "bad", [{"model": "glove"}, {"epochs": 0}, {"share": 1}, {"tag": False}, {"sample": 2}]
)
def test_bad_recipes(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Recipe(**bad)


def test_expansion_by_hand():
    concepts = Concepts.from_lexicons(
        {("en", "de"): [("Hot Dog", "Würstchen"), ("die", "sterben")]}
    )
    sausage, death = (concepts.lookup(word, "en").id for word in ("hot dog", "die"))
    tokens = [sausage, death, "de:sterben", "en:bald", "die", "</s>"]
    spaces = expand(concepts, Embeddings(tokens, np.eye(6), normalize=False))
    rows = {
        code: dict(zip(e.words, e.vectors.argmax(axis=1), strict=True))
        for code, e in spaces.items()
    }
    assert rows == {
        "en": {"hot dog": 0, "die": 1, "bald": 3},
        "de": {"würstchen": 0, "sterben": 2, "die": 4},
    }
    other = Concepts.from_lexicons({("en", "de"): [("die", "verenden")]})
    with pytest.raises(ValueError, match="identifiers of other concepts"):
        expand(other, Embeddings(tokens, np.eye(6)))
    with pytest.raises(ValueError, match="rewritten text"):
        expand(concepts, Embeddings(["a", "b"], np.eye(2)))
    with pytest.raises(ValueError, match="needs the corpora"):
        expand(concepts, Embeddings(tokens, np.eye(6)), refine=True)
