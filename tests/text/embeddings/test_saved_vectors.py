import os
import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from isorips.text import Embeddings
from isorips.text._numeric import array_files as _array_files
from isorips.text._vocabulary import packed_words as _packed_words
from isorips.text._vocabulary import vocabulary as _vocabulary

ODD = [
    *("word", "", " ", "\n", "a\r\nb", "new york", "route 66", " x", "x\t", "7", "nan", "a\0b"),
    *('"', '"a"', ",", "\ufeffa", "\u00a0", "\u2028", "\ud800", "\u241b", "\u241ba%20b", "100%"),
]
WORDS = ["Cat", "cat", "Dog", "e\u0301te\u0301", "zero", "Straße", "中国", "中", "国人", "well"]
SENTENCE = "cat CAT dog été zero STRASSE 中国人 well-known"


@pytest.fixture
def table():
    vectors = np.random.default_rng(0).normal(1, size=(len(WORDS), 50)).astype(np.float32)
    vectors[WORDS.index("zero")] = 0
    return Embeddings(WORDS, vectors)


@pytest.fixture
def path(table, tmp_path):
    table.save(tmp_path / "v.isovec")
    return tmp_path / "v.isovec"


@pytest.mark.parametrize("name", ["v.vec", "v.txt.gz", "v.bin", "v.bin.gz", "v.npz", "v.isovec"])
def test_every_word_and_bit_comes_back(tmp_path, name):
    bits = np.random.default_rng(1).integers(1 << 32, size=(len(ODD), 500), dtype=np.uint32)
    vectors = np.where(bits >> 23 & 255 == 255, np.uint32(0), bits).view(np.float32)
    vectors[0] = np.arange(500)
    # The first of these is the float that reading by way of a double rounds wrongly.
    vectors[1, :4] = np.uint32(0x15AE43FD).view(np.float32), -0.0, np.finfo("f4").max, 1e-45
    for first in range(0, len(ODD), 3):
        words = ODD[first:] + ODD[:first]
        Embeddings(words, vectors, normalize=False).save(tmp_path / name)
        back = Embeddings.load(tmp_path / name, normalize=False)
        assert back.words == words
        assert back.vectors.tobytes() == vectors.tobytes()


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_gensim_reads_what_we_write(tmp_path, name):
    table = Embeddings(["cat", "new york", "é"], np.float32([[1, 2], [3, 0.1], [-5, 1e-9]]))
    table.save(tmp_path / name)
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    theirs = keyed.load_word2vec_format(tmp_path / name, binary=name == "v.bin")
    assert theirs.index_to_key == ["cat", "\u241bnew%20york", "é"]
    assert_array_equal(theirs.vectors, table.vectors)


def test_a_failed_save_leaves_nothing(tmp_path):
    table = Embeddings("a", [[1e300]], normalize=False)
    for name, kind in ("v.bin", None), ("v.csv", None), ("v.isovec.gz", None), ("v", "pickle"):
        with pytest.raises(ValueError, match=r"too large|saved as|gzipped|one of"):
            table.save(tmp_path / name, kind)
    assert not os.listdir(tmp_path)


def test_the_mapped_form_is_normalised_once(table, path, tmp_path):
    back = Embeddings.load(path)
    assert not back.vectors.flags.writeable
    assert_array_equal(back.vectors, table.vectors)
    raw = Embeddings(WORDS, np.random.default_rng(2).normal(1, size=(10, 3)), normalize=False)
    raw.save(path)
    assert_array_equal(back.vectors, table.vectors)  # the old map outlives its file
    assert_array_equal(Embeddings.load(path, normalize=False).vectors, raw.vectors)
    assert_array_equal(Embeddings.load(path).vectors, Embeddings(WORDS, raw.vectors).vectors)
    turned = raw._mapped(np.eye(3)[::-1])
    turned.save(path)
    assert_array_equal(Embeddings.load(path).vectors, turned.vectors)
    assert_allclose(
        turned.vectors * np.linalg.norm(raw.vectors, axis=1)[:, None], raw.vectors[:, ::-1]
    )


@pytest.mark.parametrize("limit", [None, 1, 7])
@pytest.mark.parametrize("index", ["stored", "colliding", "stale"])
def test_the_stored_index_follows_the_same_rules(table, tmp_path, monkeypatch, index, limit):
    if index == "colliding":
        monkeypatch.setattr(_packed_words, "crc32", lambda data: len(data) % 2)
    table.save(tmp_path / "v")
    if index == "stale":
        monkeypatch.setattr(_vocabulary, "_RULES", "other")
    back = Embeddings.load(tmp_path / "v", limit=limit)
    expected = Embeddings(WORDS[:limit], table.vectors[:limit], normalize=False)
    assert back.known_words(SENTENCE) == expected.known_words(SENTENCE)
    assert isinstance(back._vocabulary.exact, dict) == (index == "stale")
    assert "words" not in vars(back)
    back.save(tmp_path / "again")
    assert Embeddings.load(tmp_path / "again").known_words(SENTENCE) == back.known_words(SENTENCE)
    assert table.known_words(SENTENCE) == ["cat", "Cat", "Dog", WORDS[3], "Straße", "中国", "well"]


def test_a_later_version_is_refused(table, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(_array_files, "_VERSION", 2)
        table.save(tmp_path / "v")
    with pytest.raises(ValueError, match="format version 2"):
        Embeddings.load(tmp_path / "v")


def test_a_mapped_table_pickles_as_its_path(table, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    data = pickle.dumps(Embeddings.load(path.name, limit=4))
    monkeypatch.chdir(path.parent.parent)
    assert len(data) < len(str(path)) + 150
    assert pickle.loads(data) is pickle.loads(data)
    assert_array_equal(pickle.loads(data).vectors, table.vectors[:4])
    shutil.copyfile(path, "copy")
    os.replace("copy", path)
    assert pickle.loads(data).words == WORDS[:4]


@pytest.mark.parametrize("change", ["replaced", "edited"])
def test_a_pickle_notices_that_its_file_changed(path, monkeypatch, change):
    monkeypatch.setattr(_array_files, "_CHECKED", 0)
    data = pickle.dumps(Embeddings.load(path))
    pickle.loads(data)
    if change == "replaced":
        Embeddings(WORDS, np.eye(10)).save(path)
    else:
        with open(path, "r+b") as file:
            file.seek(-100, os.SEEK_END)
            file.write(b"edit")
        os.utime(path, (0, 0))
    with pytest.raises(ValueError, match=r"has changed|checksum is wrong"):
        pickle.loads(data)


def test_verify_reads_a_large_file_through(path, monkeypatch):
    monkeypatch.setattr(_array_files, "_CHECKED", 0)
    data = path.read_bytes()
    path.write_bytes(data[:-100] + b"edit" + data[-96:])
    assert len(Embeddings.load(path)) == len(WORDS)
    with pytest.raises(ValueError, match="checksum is wrong"):
        Embeddings.load(path, verify=True)


def test_other_tables_pickle_whole(table, path):
    opened = Embeddings.load(path)
    turned = opened._mapped(np.eye(50)[::-1])
    path.unlink()
    for original in table, opened, turned:
        original.known_words(SENTENCE)
        back = pickle.loads(pickle.dumps(original))
        assert back.known_words(SENTENCE) == table.known_words(SENTENCE)
        assert_array_equal(back.vectors, original.vectors)
