import gzip
import pickle
import shutil
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from isorips.text import Embeddings, score_pairs
from isorips.text._embeddings import reading as _embeddings

CORPUS = [["the", "cat", "sat", "on", "the", "mat"], ["der", "bär", "läuft", "über", "中国"]] * 5
NEW = ["cats", "bärenstark", "q", "überläuft"]


def vectors_of(table, words):
    found = table._lookup(None)([words], 0)
    return found.table[found.rows]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def model():
    models = pytest.importorskip("gensim.models")
    return models.FastText(CORPUS, vector_size=6, min_count=1, bucket=50, min_n=1, workers=1)


@pytest.fixture
def model_file(model, tmp_path):
    from gensim.models.fasttext import save_facebook_model

    save_facebook_model(model, str(tmp_path / "model.bin"))
    return tmp_path / "model.bin"


def test_fasttext_words_and_subwords_equal_gensims(model, model_file):
    zipped = model_file.with_name("zipped")
    zipped.write_bytes(gzip.compress(model_file.read_bytes()))
    for table in (
        Embeddings.load(model_file, False),
        Embeddings.load(zipped, False, n_jobs=2),
        Embeddings.from_gensim(model, False),
    ):
        assert table.words == model.wv.index_to_key
        words = [*table.words, *NEW]
        assert_allclose(vectors_of(table, words), model.wv[words], atol=1e-6)
    short = Embeddings.load(model_file, False, limit=2)
    assert len(short) == 2
    assert_allclose(vectors_of(short, NEW), model.wv[NEW], atol=1e-6)


def test_subwords_are_normalised_mapped_saved_and_pickled_like_rows(model, model_file, tmp_path):
    first, second = np.random.default_rng(0).normal(size=(2, 6, 6))
    table = Embeddings.load(model_file)._mapped(first)._mapped(second[:, :4])
    words = ["cat", *NEW]
    centred = unit(model.wv[words]) - unit(model.wv.vectors).mean(axis=0)
    table.save(tmp_path / "v.isovec")
    opened = Embeddings.load(tmp_path / "v.isovec")
    assert len(pickle.dumps(opened)) < 400
    for each in table, opened, *map(pickle.loads, map(pickle.dumps, (table, opened))):
        assert_allclose(vectors_of(each, words), unit(centred @ first @ second[:, :4]), atol=1e-5)
    Embeddings.load(model_file, False).save(tmp_path / "raw.isovec")
    assert_allclose(
        vectors_of(Embeddings.load(tmp_path / "raw.isovec"), words), unit(centred), atol=1e-5
    )
    with pytest.warns(UserWarning, match="no subwords"):
        table.save(tmp_path / "v.vec")


def test_a_batch_gives_a_new_word_one_row(model, monkeypatch):
    monkeypatch.setattr(_embeddings, "_MAX_NEW_WORDS", 1)
    table = Embeddings.from_gensim(model.wv)
    sentences = ["Cats and the CAT-flap", "", f"{'x' * 300} flap Cats"]
    assert table.known_words(sentences[0], ["and"]) == ["Cats", "the", "cat", "flap"]
    lookup = table._lookup(["and"])
    for found in lookup(sentences, 0), lookup(sentences, 3):
        assert (found.sizes.tolist(), found.unknown, len(found.table)) == ([4, 0, 2], 1, 4)
        assert found.rows[[0, 3]].tolist() == found.rows[[5, 4]].tolist()
    arrays = [[vectors_of(table, words)] for words in (NEW, NEW[1:])]
    expected = score_pairs(*arrays)
    assert_array_equal(score_pairs([NEW], [NEW[1:]], table, table)["isdm"], expected["isdm"])


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_fasttext_model_is_a_value_error(model_file):
    data = model_file.read_bytes()
    for size in [*range(0, 300, 5), *range(300, len(data), 97), len(data) - 1]:
        model_file.write_bytes(data[:size])
        with pytest.raises(ValueError, match=r"model\.bin"):
            Embeddings.load(model_file)
    for place in range(0, 280):
        model_file.write_bytes(
            data[:place] + bytes([(0x7F, 0xFF)[place // 4 % 2]]) + data[place + 1 :]
        )
        with suppress(ValueError):
            assert np.isfinite(vectors_of(Embeddings.load(model_file), NEW)).all()


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "crime-and-punishment", "non_ascii_fasttext"]
)
def test_real_fasttext_models(data_dir, name):
    path = data_dir / f"text/formats/gensim/{name}.bin"
    theirs = pytest.importorskip("gensim.models.fasttext").load_facebook_vectors(str(path))
    table = Embeddings.load(path, False)
    assert table.words == theirs.index_to_key
    rows = [row for row, word in enumerate(table.words) if word != "</s>"]  # gensim splits it
    assert_allclose(table.vectors[rows], theirs.vectors[rows], atol=1e-6)
    assert_allclose(vectors_of(table, NEW), theirs[NEW], atol=1e-6)
    if path.with_suffix(".vec").exists():
        printed = Embeddings.load(path.with_suffix(".vec"), False)
        assert_allclose(table.vectors, printed.vectors, rtol=1e-4, atol=1e-6)


def test_a_fasttext_model_in_another_encoding(data_dir):
    path = data_dir / "text/formats/gensim/cp852_fasttext.bin"
    with pytest.raises(ValueError, match="row 2: not utf-8"):
        Embeddings.load(path)
    assert Embeddings.load(path, encoding="cp852").words[1] == "který"


def test_a_fasttext_model_with_one_word_of_invalid_utf8(model, model_file):
    model_file.write_bytes(model_file.read_bytes().replace(b"mat\0", b"ma\xc3\0"))
    with pytest.warns(UserWarning, match="1 of the words"):
        table = Embeddings.load(model_file, False)
    assert table.words == [word.replace("mat", "ma\\xc3") for word in model.wv.index_to_key]
    assert_allclose(vectors_of(table, ["cat", *NEW]), model.wv[["cat", *NEW]], atol=1e-6)
    theirs = pytest.importorskip("fasttext").load_model(str(model_file))
    copied = Embeddings.from_fasttext(theirs, False)
    assert copied.words == table.words
    assert_allclose(copied.vectors, table.vectors, atol=1e-6)


def test_the_fasttext_packages_own_answers(model_file):
    theirs = pytest.importorskip("fasttext").load_model(str(model_file))
    words = [*theirs.get_words(), *NEW]
    for table in Embeddings.load(model_file, False), Embeddings.from_fasttext(theirs, False):
        assert_allclose(vectors_of(table, words), [theirs[word] for word in words], atol=1e-6)


def test_keyed_vectors_are_copied():
    keyed = pytest.importorskip("gensim.models").KeyedVectors(2)
    keyed.add_vectors(["a", 7, "c"], np.float32([[1, 2], [3, 4], [5, 7]]))
    assert Embeddings.from_gensim(keyed, limit=2).words == ["a", "7"]
    assert keyed.vectors.tolist() == [[1, 2], [3, 4], [5, 7]]
    with pytest.raises(TypeError, match="KeyedVectors"):
        Embeddings.from_gensim("model.kv")


@pytest.fixture
def bpemb(tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat in the thin tin in 0000", "cats think"] * 20),
        model_prefix=str(tmp_path / "xx.wiki.bpe.vs28"),
        model_type="bpe",
        vocab_size=28,
        minloglevel=2,
    )
    splitter = sentencepiece.SentencePieceProcessor(str(tmp_path / "xx.wiki.bpe.vs28.model"))
    vectors = np.random.default_rng(1).normal(size=(28, 5)).astype(np.float32)
    path = tmp_path / "xx.wiki.bpe.vs28.d5.w2v.bin"
    Embeddings(splitter.id_to_piece(list(range(28))), vectors, normalize=False).save(path)
    return path, lambda word: vectors[splitter.encode(word)].mean(axis=0)


def test_a_bpemb_word_is_the_mean_of_its_pieces(bpemb, tmp_path):
    path, mean = bpemb
    Embeddings.load(path, False).save(tmp_path / "v.isovec")
    for table in (
        Embeddings.load(path, False),
        Embeddings.load(path, False, limit=4),
        Embeddings.load(tmp_path / "v.isovec", False),
        pickle.loads(pickle.dumps(Embeddings.load(path, False))),
    ):
        found = table._lookup(None)(["Thinks zebra", "the at in 1999"], 0)
        expected = list(map(mean, ["thinks", "the", "at", "in", "0000"]))
        assert_allclose(found.table[found.rows], expected, atol=1e-6)
        assert (found.sizes.tolist(), found.unknown) == ([1, 4], 1)
        assert table.known_words("the zebra thinks") == ["the", "thinks"]


def test_bpemb_cuts_chinese_as_sentencepiece_does(tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["我们喜欢北京", "学生喜欢音乐", "我们的学生在北京", "在音乐"] * 20),
        model_prefix=str(tmp_path / "zh.wiki.bpe.vs23"),
        model_type="bpe",
        vocab_size=23,
        minloglevel=2,
    )
    splitter = sentencepiece.SentencePieceProcessor(str(tmp_path / "zh.wiki.bpe.vs23.model"))
    vectors = np.random.default_rng(1).normal(size=(23, 5)).astype(np.float32)
    path = tmp_path / "zh.wiki.bpe.vs23.d5.w2v.bin"
    Embeddings(splitter.id_to_piece(list(range(23))), vectors, normalize=False).save(path)
    table, text = Embeddings.load(path, False), "北京的学生喜欢猫音乐"
    rows = [row for row in splitter.encode(text) if splitter.id_to_piece(row) not in "<unk>▁"]
    found = table._lookup(None)([text], 0)
    assert_allclose(found.table[found.rows], vectors[rows])
    assert found.unknown == 1
    words = ["北京", "的", "学生", "喜欢", "音乐"]
    assert (
        table.known_words(text) == Embeddings.load(path, False, limit=4).known_words(text) == words
    )
    assert table.known_words(text, ["的", "喜欢"]) == ["北京", "学生", "音乐"]


def test_a_wrong_sentencepiece_model(bpemb, tmp_path):
    path, model = bpemb[0], tmp_path / "xx.wiki.bpe.vs28.model"
    Embeddings("ab", np.eye(2)).save(tmp_path / "other.vec")
    with pytest.raises(ValueError, match="not the model of these vectors"):
        Embeddings.load(tmp_path / "other.vec", sentencepiece=model)
    with pytest.raises(ValueError, match="name the file of vectors"):
        Embeddings.load(model)
    for data in model.read_bytes()[:-9], b"", b"text":
        model.write_bytes(data)
        with pytest.raises(ValueError, match="not a SentencePiece model"):
            Embeddings.load(path)


def test_real_bpemb(data_dir, tmp_path):
    pytest.importorskip("sentencepiece")
    stem = data_dir / "text/formats/bpemb/nl.wiki.bpe.vs1000"
    text, binary = (Embeddings.load(f"{stem}.d25.w2v.{kind}") for kind in ("txt", "bin"))
    words = ["de", "fietsenmaker", "woont", "in", "Amsterdam"]
    assert text.known_words(" ".join(words)) == words
    assert_array_equal(vectors_of(text, words), vectors_of(binary, words))
    assert text.words[text._rows(["in"])[0]] == "\u2581in"
    shutil.copyfile(f"{stem}.d25.w2v.bin", tmp_path / "alone.bin")
    with pytest.warns(UserWarning, match="pieces of words"):
        Embeddings.load(tmp_path / "alone.bin")


def test_spacy_keys_that_share_a_row_stay_aliases(tmp_path, monkeypatch):
    vocab = pytest.importorskip("spacy.vocab", reason="needs the extra isorips[test-all]").Vocab()
    vectors = np.random.default_rng(2).normal(size=(3, 4)).astype(np.float32)
    for word, vector in zip(["cat", "\n", "dog"], vectors, strict=True):
        vocab.set_vector(word, vector)
    for alias, row in ("puppy", 2), ("kitten", 0), ("Cat", 2):
        vocab.vectors.add(vocab.strings.add(alias), row=row)
    (tmp_path / "xx_md/xx_md-1.0").mkdir(parents=True)
    (tmp_path / "xx_md/__init__.py").write_text("raise SystemExit")
    vocab.to_disk(folder := tmp_path / "xx_md/xx_md-1.0/vocab")
    monkeypatch.syspath_prepend(tmp_path)
    table = Embeddings.from_spacy(vocab)
    table.save(tmp_path / "v.isovec")
    sources = folder, folder.parent, "spacy:xx_md", tmp_path / "v.isovec"
    for each in table, table._mapped(np.eye(4)), *map(Embeddings.load, sources):
        assert each.words == ["cat", "\n", "dog"]
        assert_allclose(each.vectors, Embeddings("abc", vectors).vectors, atol=1e-7)
        assert each._rows(["Kitten", "puppy", "Cat", "CAT"]).tolist() == [0, 2, 2, 0]
    for source in folder, tmp_path / "v.isovec":
        assert Embeddings.load(source, limit=2)._rows(["kitten", "puppy"]).tolist() == [0, -1]
    table.save(tmp_path / "v.vec")
    flat = Embeddings.load(tmp_path / "v.vec", False)
    assert_array_equal(vectors_of(flat, ["puppy", "kitten"]), table.vectors[[2, 0]])
    (folder / "key2row").write_bytes((folder / "key2row").read_bytes()[:-3])
    for source in folder, tmp_path, "spacy:absent":
        with pytest.raises(ValueError, match="spaCy"):
            Embeddings.load(source)


def test_pandas_doubles_quotation_marks_between_spaces_too(tmp_path):
    pd, words = pytest.importorskip("pandas"), ["the", '"', 'a"b', "dog"]
    pd.DataFrame(np.arange(12).reshape(4, 3) + 0.5, words).to_csv(tmp_path / "v.txt", sep=" ")
    assert Embeddings.load(tmp_path / "v.txt").words == words
