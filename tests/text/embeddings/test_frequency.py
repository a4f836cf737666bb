import io
import pickle
import sys

import numpy as np
import pytest
import wordfreq
from numpy.testing import assert_allclose

from isorips.text import Embeddings, align
from isorips.text.evaluation import toy_retrieval, word_translation


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_rare_words_do_not_move_the_centre():
    vectors = np.random.default_rng(0).normal(size=(30_000, 4))
    vectors[20_001:] += 5
    vectors[7] = 0
    words, filled = [f"w{i}" for i in range(len(vectors))], np.delete(vectors, 7, axis=0)
    expected = unit(unit(filled) - unit(filled[:20_000]).mean(axis=0))
    for size in 20_001, 20_002, 30_000:
        found = Embeddings(words[:size], vectors[:size]).vectors
        assert_allclose(np.delete(found, 7, axis=0), expected[: size - 1], atol=1e-12)


def test_the_toy_experiment_reaches_ninety_both_ways(data_dir):
    en, it = (Embeddings.load(data_dir / f"text/vectors/{name}.npz") for name in ("en", "it"))
    dictionary = data_dir / "text/lexicon-dinu/OPUS_en_it_europarl_train_5K.txt"
    assert min(way.precision[1] for way in toy_retrieval(dictionary, en, it, repeats=3)) > 0.9


@pytest.fixture(scope="module")
def english():
    """Real words by descending frequency, with random vectors."""
    words = [word for word in wordfreq.top_n_list("en", 22_000) if word.isalpha()]
    return words, np.random.default_rng(0).normal(size=(len(words), 6)).astype(np.float32)


def rearranged(words, vectors, how):
    order = {
        "alphabetical": np.argsort(words),
        "backwards": np.arange(len(words))[::-1],
        "shuffled": np.random.default_rng(1).permutation(len(words)),
    }[how]
    return [words[i] for i in order], vectors[order]


@pytest.mark.parametrize("how", ["alphabetical", "backwards", "shuffled"])
def test_the_order_of_rows_changes_no_vector(english, how, tmp_path):
    expected = Embeddings(*english)
    words, vectors = rearranged(*english, how)
    table = Embeddings(words, vectors)
    table.save(tmp_path / "v.isovec")
    for each in table, Embeddings.load(tmp_path / "v.isovec"), pickle.loads(pickle.dumps(table)):
        assert each.words == words
        assert each._frequent_words(5000) == english[0][:5000]
        assert_allclose(each.vectors[each._rows(expected.words)], expected.vectors, atol=1e-5)


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.npz", "v.isovec"])
@pytest.mark.parametrize("how", ["alphabetical", "shuffled"])
def test_a_limit_keeps_the_frequent_words(english, how, name, tmp_path):
    words, vectors = english[0][:3000], english[1][:3000]
    Embeddings(*rearranged(words, vectors, how), normalize=False).save(tmp_path / name)
    table = Embeddings.load(tmp_path / name, limit=500)
    assert table.words == words[:500]
    assert_allclose(table.vectors, Embeddings(words[:500], vectors[:500]).vectors, atol=1e-6)


def test_a_limit_on_an_alphabetical_pipe_is_refused(english, monkeypatch):
    text = "".join(f"{word} 1 2\n" for word in sorted(english[0][:3000]))
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
    )
    with pytest.raises(ValueError, match="alphabetical"):
        Embeddings.load("-", limit=500)


def test_a_trainers_order_is_kept(english):
    words = english[0][:3000]
    jitter = np.random.default_rng(2).lognormal(size=len(words))
    words = [words[i] for i in np.argsort(np.arange(len(words)) * jitter)]
    assert Embeddings(words, english[1][:3000])._frequent_words(3000) == words


def test_the_usual_spelling_stands_for_an_unknown_one(english, tmp_path):
    words = sorted([*english[0][:3000], "HOUSE"])
    table = Embeddings(words, english[1][:3001])
    table.save(tmp_path / "v.isovec")
    for each in table, Embeddings.load(tmp_path / "v.isovec"):
        assert each.known_words("House HOUSE") == ["house", "HOUSE"]


@pytest.mark.parametrize(
    "frequencies",
    [
        "Zo ka zo, mi.\nMi zo 7 7 7 7",
        "zo 90\nmi 5\nka 5\n",
        {"ka": 1, "Zo": 9, "mi": 2},
        ["zo", "mi"],
    ],
)
def test_the_users_text_or_list_tells_frequency(frequencies, tmp_path):
    words = ["7", "ab", "ka", "mi", "zo"]
    Embeddings(words, np.eye(5), normalize=False).save(tmp_path / "v.vec")
    if isinstance(frequencies, str):
        (tmp_path / "text").write_text(frequencies)
        frequencies = tmp_path / "text"
    table = Embeddings.load(tmp_path / "v.vec", False, limit=2, frequencies=frequencies)
    assert (table.words, table.vectors.argmax(axis=1).tolist()) == (["zo", "mi"], [4, 3])
    assert Embeddings(words, np.eye(5), frequencies=frequencies)._frequent_words(2) == ["zo", "mi"]
    with pytest.raises(ValueError, match="none of the words"):
        Embeddings(["other"], [[1, 2]], frequencies=frequencies)


def test_an_alphabetical_language_without_a_list_asks_for_text(english):
    cipher = {letter: 0x0D9A + letter - ord("a") for letter in range(ord("a"), ord("z") + 1)}
    with pytest.warns(UserWarning, match="frequencies"):
        Embeddings(sorted(word.translate(cipher) for word in english[0]), english[1])


@pytest.mark.parametrize("keys", ["by frequency", "shuffled"])
def test_spacy_rows_in_no_order_are_named_by_their_most_frequent_key(english, keys):
    spacy = pytest.importorskip("spacy", reason="needs the extra isorips[test-all]")
    words, vectors = english[0][:3000], english[1][:1500]
    rows = np.random.default_rng(3).permutation(1500)[np.arange(3000) % 1500]
    if keys == "shuffled":
        words, rows = rearranged(words, rows, keys)
    vocab = spacy.vocab.Vocab()
    vocab.vectors = spacy.vectors.Vectors(strings=vocab.strings, data=vectors)
    for word, row in zip(words, rows.tolist(), strict=True):
        vocab.vectors.add(vocab.strings.add(word), row=row)
    table = Embeddings.from_spacy(vocab, False, limit=1000)
    assert table.words == english[0][:1000]
    asked = [english[0][2000], english[0][500]]
    assert table.known_words(asked) == asked
    assert_allclose(table.vectors[table._rows(asked)], vectors[[rows[words.index(asked[0])]] * 2])
    pairs = [(word, word) for word in english[0][:1000] + english[0][1500:2500]]
    assert toy_retrieval(pairs, table, table, sentences=10, repeats=1)[0].coverage == 0.5
    assert word_translation(pairs, table, table).coverage == 0.5


@pytest.mark.parametrize("name", ["en_core_web_md", "en_core_web_lg"])
def test_spacys_english_pipelines(data_dir, name):
    if not (folder := data_dir / "text/spacy" / name).is_dir():
        pytest.skip(f"needs the package {name} in text/spacy of ISORIPS_DATA")
    table = Embeddings.load(folder, limit=2000)
    assert {"the", "of", "and"} <= set(table.words[:20])
    assert table.known_words("The dog likes water") == ["The", "dog", "likes", "water"]


def test_alphabetical_files_align_as_well_as_those_by_frequency(data_dir):
    files = (np.load(data_dir / f"text/vectors/{name}.npz") for name in ("en", "es"))
    en, es = (Embeddings(*rearranged(f["words"], f["vectors"], "alphabetical")) for f in files)
    test = data_dir / "text/lexicon-muse/en-es.5000-6500.txt"
    assert word_translation(test, *align(en, es, "unsupervised")).precision[1] > 0.7
