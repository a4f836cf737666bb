import csv
import gzip
import io
import sys
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from isorips._io import _decoding, _streams
from isorips.text import Embeddings
from isorips.text._vector_files import binary as _binary_vectors


@pytest.fixture
def load(tmp_path):
    def load(content, name="v.vec", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Embeddings.load(tmp_path / name, normalize=False, **options)

    return load


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("2 2\ncat 1 2 \ndog 3 4 \n", "cat"),
        ("\ufeff2 2\r\ncat 1 2\r\ndog 3 4\r\n", "cat"),
        ("2 2\rcat 1 2\rdog 3 4\r", "cat"),
        ("2\t2\ncat\t1\t2\ndog\t3\t4", "cat"),
        ("\n2 2\n\ncat  +1.  .2e1\ndog 3 4\n\n", "cat"),
        ("cat 1 2\ndog 3 4\n", "cat"),
        ("7 1 2\ndog 3 4\n", "7"),
        ("2 2\nnan 1 2\ndog 3 4\n", "nan"),
        ("2 2\na\u2009b\x85c\u2028d 1 2\ndog 3 4\n", "a\u2009b\x85c\u2028d"),
        ("2 2\n\u00a0 1 2\ndog 3 4\n", "\u00a0"),
        ("2 2\nnew york 1 2\ndog 3 4\n", "new york"),
        ("2 2\nroute 66\t1 2\ndog 3 4\n", "route 66"),
        ("2 2\n  1 2\ndog 3 4\n", " "),
        ("2 2\n\t 1 2\ndog 3 4\n", "\t"),
        ("\t 1 2\ndog 3 4\n", "\t"),
        ("\t 1.0 2.0\ndog 3.0 4.0\n", "\t"),
        ('"\t"\t1\t2\ndog\t3\t4\n', "\t"),
        ("\t,1,2\ndog,3,4\n", "\t"),
        (b"2 2\n\t \0\0\x80?\0\0\0@\ndog \0\0@@\0\0\x80@\n", "\t"),
        ('2 2\n"cat" 1 2\ndog 3 4\n', '"cat"'),
        ('" 1 2\ndog 3 4\n', '"'),
        ('"""" 1 2\ndog 3 4\n', '"'),
        ('2 2\n"""" 1 2\ndog 3 4\n', '""""'),
        ('2 2\n"new york" 1 2\ndog 3 4\n', "new york"),
        ('"cat"\t"1"\t"2"\n""\t""\t""\n"dog"\t"3"\t"4"\n', "cat"),
        ('2 2\n"cat" "1" "2"\n"dog" "3" "4"\n', "cat"),
        ('"V1" "V2"\n"\\"" 1 2\n"dog" 3 4\n', '"'),
        (", 1 2\ndog 3 4\n", ","),
        ("a,5,6,7 1 2\ndog 3 4\n", "a,5,6,7"),
        ("word 1 2\ndog 3 4\n", "word"),
        ("route 66\t1\t2\ndog\t3\t4\n", "route 66"),
        ('"\t1\t2\ndog\t3\t4\n', '"'),
        ('""""\t1\t2\ndog\t3\t4\n', '"'),
        ('2\t2\t\n","\t1\t2\ndog\t3\t4\n\t\t\n', ","),
        ("cat,1,2\ndog,3,4\n", "cat"),
        ("cat, 1, 2\ndog , 3 , 4,\n", "cat"),
        ('2,2,\n"a,""b",1,2\n,,\ndog,3,4\n', 'a,"b'),
        (";;\nword;x;y\n,;1,0;2\nword;x;y\ndog;3;4,0\n", ","),
        ('"7","1,0","2"\n"dog","3","4,0"\n', "7"),
        ("0,1,word\n1.0,2.0,7\n3.0,4.0,dog\n", "7"),
        ("\tx\ty\tword\n0\t1\t2\tcat\n1\t3\t4\tdog\n", "cat"),
        ("a 1 b 2 c\t1\t2\ndog\t3\t4\n", "a 1 b 2 c"),
        ("word,d10,d2\ncat,2,1\ndog,4,3\n", "cat"),
        ('word 0 1\n"new york" 1.0 2.0\ndog 3.0 4.0\n', "new york"),
        ('"a b"\t1\t2\n"dog"\t3\t4\n', "a b"),
        (",0,1\ncat,1,2\ndog,3,4\n", "cat"),
        ("word,0,1\ncat,1.0,2.0\ndog,3.0,4.0\n", "cat"),
        (",word,x,y\n0,cat,1,2\n1,dog,3,4\n", "cat"),
        ("\tword\t0\t1\n0\t7\t1.0\t2\n1\tdog\t3\t4\n", "7"),
        ('"V1" "V2"\n"new york" 1 2\n"dog" 3 4\n', "new york"),
        (b"2 2\ncat \0\0\x80?\0\0\0@\ndog \0\0@@\0\0\x80@\n", "cat"),
        (b"2 2\ncat \0\0\x80?\0\0\0@dog \0\0@@\0\0\x80@", "cat"),
    ],
)
def test_files_as_they_are_saved(load, text, word):
    data = text.encode() if isinstance(text, str) else text
    for table in load(data), load(gzip.compress(data), "v.vec.gz"), load(gzip.compress(data)):
        assert table.words == [word, "dog"]
        assert table.vectors.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\ncat 1 2\ndog 3 4\n", "says 3 rows, but the file has 2"),
        ("1 2\ncat 1 2\ndog 3 4\n", "says 1 rows, but the file has 2"),
        ("2 3\ncat 1 2 3\ndog 3\n", "line 3: expected a word and 3 numbers, found 1"),
        ("2 2\ncat 1 2 3\ndog 3 4\n", "line 2: expected a word and 2 numbers, found 3"),
        ("2 2\ncat 1 2\x00x\ndog 3 4\n", "line 2: expected"),
        ("2 2\ncat nan 2\ndog 3 4\n", "line 2: 'nan' is no finite"),
        ("2 2\ncat 1 2\ndog 3 1e39\n", "line 3: '1e39' is no finite"),
        (b"2 2\nca\xd1 1 2\ndog 3 4\n", "line 2: not utf-8"),
        ("99999999999 99999999999\ncat 1 2\n", "line 1: .* past the limit"),
        ("99999999 60\ncat 1 2\n", "line 2: expected"),
        ("cat 1\ndog 3 4\nowl 5 6\n", "line 1: expected a word and 2 numbers, found 1"),
        ("cat 0.5 x\ndog 0.5 4\nowl 5 6\n", "line 1: expected"),
        ("cat 1 2 3\ndog 1 2 3owl 1 2 3\n", "line 2: expected"),
        ("cat\tNOUN\t1\t2\ndog\tNOUN\t3\t4\n", "line 1: expected"),
        ("0.5\t1\t2\n0.25\t3\t4\n", "line 1: expected a word before"),
        ("cat;1,500;2\ndog;3,250;4\n", "line 1: .* decimals or thousands"),
        ("cat;0,5;2\ndog;0.5;4\n", "line 2: .* decimal mark"),
        ("cat,0,5,-0,25\ndog,1,5,0,75\n", "line 1: commas seem"),
        ('"a\nb",1,2\ndog,3,4\n', "line 1: .* line break"),
        ("cat,#N/A,#N/A\ndog,3,4\n", "line 1: '#N/A' is no"),
        ("cat,(0.5),(0.2)\ndog,3,4\n", "line 1: .* is not a number"),
        ("cat,0.5 1\ndog,0.25 2\n", "line 1: expected a word before"),
        ("word,count,d1,d2\ncat,9,1,2\n", "line 1: the column 'count'"),
        ("cat,1,2\ndog,,4\nowl,5,6\n", "line 2: '' is no"),
        ("cat,1,2\ndog,#REF!,4\nowl,5,6\n", "line 2: '#REF!' is no"),
        ("2 2\ncat 1 2\ndog 3 4\n".encode("utf-16"), "line 1: not utf-8"),
        (b"\x80\x04cos\nsystem\n", "a pickle"),
        ("0 2\n", "at least one row"),
        ("", "no word vectors"),
        ("some words\n", "line 1: expected"),
        pytest.param("a" * 2**21, "line 1: longer than", id="endless line"),
    ],
)
def test_damaged_text_files(load, content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


@pytest.mark.parametrize(
    "top", ["# version 1.2 of the vectors\n2 2\ncat 1 2", "My vectors;;\nword;x;y\ncat;1;2"]
)
def test_a_title_is_left_out_and_named(load, top):
    with pytest.warns(UserWarning, match="left out line 1 .*vectors"):
        assert load(top + ("\ndog;3;4" if ";" in top else "\ndog 3 4")).words == ["cat", "dog"]


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
def test_words_as_a_data_frame_quotes_them(load, separator, header, quoting):
    words = [*(f"w{i}" for i in range(40)), '"', 'a"b', '"c"', "new york", "route 66", ",", ";"]
    values = np.random.default_rng(0).random((len(words), 3), np.float32)
    frame = pytest.importorskip("pandas").DataFrame(values, words)
    for step in 1, -1:
        table = load(frame[::step].to_csv(sep=separator, header=header, quoting=quoting))
        assert table.words == words[::step]
        assert_array_equal(table.vectors, values[::step])


def test_one_bare_quotation_mark_keeps_the_others(load):
    words = ["cat", "dog", '""""', "owl", '"']
    assert load("".join(f"{word} 1.5 2\n" for word in words)).words == words


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_a_word_that_was_cut_within_a_character(load, tmp_path, name):
    Embeddings(["été", "cutX", "dog"], np.eye(3), normalize=False).save(tmp_path / name)
    data = (tmp_path / name).read_bytes().replace(b"cutX", b"cut\xc3")
    with pytest.warns(UserWarning, match="1 of the words"):
        assert load(data, name).words == ["été", "cut\\xc3", "dog"]
    with pytest.raises(ValueError, match=r"(line 3|row 2): not utf-8"):
        load(data, name, errors="strict")


def test_damaged_archives(load, tmp_path):
    with pytest.raises(ValueError, match="damaged gzip"):
        load(gzip.compress(b"cat 1 2\n")[:-6], "v.gz")
    with pytest.raises(ValueError, match="expected an archive"):
        load("cat 1 2\n", "v.npz")
    np.savez(tmp_path / "pickled.npz", words=np.array(["a"], object), vectors=np.ones((1, 2)))
    with pytest.raises(ValueError, match="plain arrays"):
        Embeddings.load(tmp_path / "pickled.npz")


@pytest.mark.parametrize("style", ["{!r}", "{:.4f}", "{:.18e}", "{:.5G}", "{:.30f}", "{:.9f}"])
def test_numbers_are_read_as_python_reads_them(load, style, monkeypatch):
    monkeypatch.setattr(_decoding, "BLOCK", 999)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 5)) * 10.0 ** rng.integers(-30, 25, (400, 1))
    fields = [[style.format(value) for value in row] for row in values.tolist()]
    text = "400 5\n" + "".join(f"é{i} {' '.join(row)}\n" for i, row in enumerate(fields))
    expected = np.float32([list(map(float, row)) for row in fields])
    assert_array_equal(load(text).vectors, expected)
    assert_array_equal(load(text, limit=123).vectors, expected[:123])
    with pytest.raises(ValueError, match="line 402"):
        load(text.encode() + b"\xff")


def test_npz_is_normalised_without_its_zero_rows(tmp_path):
    vectors = np.random.default_rng(1).normal(1, size=(6, 4)).astype(np.float16)
    vectors[5] = 0
    np.savez(tmp_path / "v.npz", words=list("abcdez"), vectors=vectors)
    table = Embeddings.load(tmp_path / "v.npz")
    expected = vectors[:5].astype(float)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    expected -= expected.mean(axis=0)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert table.vectors.dtype == np.float32
    assert_allclose(table.vectors[:5], expected, atol=1e-7)
    assert table.known_words("a z b") == ["a", "b"]


def test_the_callers_array_is_left_alone_and_a_repeat_keeps_its_first_row():
    vectors = np.array([[1.0, 2], [3, 4], [5, 6]])
    Embeddings("abc", vectors)
    with pytest.warns(UserWarning, match="such as 'a'"):
        table = Embeddings("aab", vectors, normalize=False)
    assert (table.words, table.vectors.tolist()) == (["a", "b"], [[1, 2], [5, 6]])
    with pytest.raises(ValueError, match="vector of 'b' is not finite"):
        Embeddings("ab", [[1], [np.nan]])


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize("header", ["", "3000 4\n"])
def test_many_blocks(load, header, n_jobs, monkeypatch):
    monkeypatch.setattr(_decoding, "BLOCK", 500)
    values = np.random.default_rng(2).integers(-999, 999, (3000, 4)) / 8
    words = [f"w {i}th" if i % 70 == 69 else f"w{i}" for i in range(3000)]
    lines = [f"{w} {' '.join(map(str, row))}\n\n" for w, row in zip(words, values, strict=True)]
    for data in (text := (header + "".join(lines)).encode()), gzip.compress(text):
        for limit in None, 1, 2345, 9999:
            table = load(data, limit=limit, n_jobs=n_jobs)
            assert table.words == words[:limit]
            assert_array_equal(table.vectors, values[:limit])
    lines[2000] = lines[2030] = lines[2060] = "broken 1\n\n"
    with pytest.raises(ValueError, match=f"line {4001 + bool(header)}: expected"):
        load(header + "".join(lines), n_jobs=n_jobs)
    assert len(load(header + "".join(lines), limit=2000, n_jobs=n_jobs)) == 2000


def test_binary_in_many_blocks(load, monkeypatch):
    monkeypatch.setattr(_binary_vectors, "BLOCK", 100)
    values = np.random.default_rng(3).normal(size=(300, 7)).astype("<f4")
    words = [f"é{i}" for i in range(300)]
    rows = [w.encode() + b" " + row.tobytes() + b"\n" for w, row in zip(words, values, strict=True)]
    data = b"300 7\n" + b"".join(rows)
    for limit in None, 1, 200:
        table = load(gzip.compress(data), limit=limit)
        assert table.words == words[:limit]
        assert_array_equal(table.vectors, values[:limit])
    for damaged, message in [
        (data[:-2], "row 300 is cut short"),
        (data + rows[0], "more data follows"),
        (data.replace("é".encode(), b"\xe9\xe9"), "row 1: not utf-8"),
        (b"99999999999" + data[3:], "past the limit"),
    ]:
        with pytest.raises(ValueError, match=message):
            load(damaged)


def test_encodings(load):
    text = "2 2\nkůň 1 2\ndog 3 4\n"
    for encoding in "utf-16", "cp1250":
        assert load(text.encode(encoding), encoding=encoding).words == ["kůň", "dog"]
    assert load(b"2 1\nca\xd1 1\ndog 3\n", errors="replace").words == ["ca\ufffd", "dog"]


@pytest.mark.parametrize("library", ["default", "zlib"])
def test_gzip_from_standard_input(library, monkeypatch):
    if library == "zlib":
        monkeypatch.setitem(sys.modules, "isal", None)
        assert _streams._gzip_library()[0] is gzip.GzipFile
    data = gzip.compress(b"cat 1 2\n") + gzip.compress(b"dog 3 4\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert Embeddings.load("-").words == ["cat", "dog"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data[:-8] + bytes(8))))
    with pytest.raises(ValueError, match="damaged gzip"):
        Embeddings.load("-")


@pytest.mark.parametrize(("rows", "message"), [(10**12, "past the limit"), (10**7, "declares")])
def test_an_archives_header_is_not_trusted_with_memory(tmp_path, rows, message):
    with zipfile.ZipFile(tmp_path / "v.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("words.npy", "w") as file:
            np.save(file, ["a"])
        with archive.open("vectors.npy", "w") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, 300)}
            np.lib.format.write_array_header_1_0(file, header)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            Embeddings.load(tmp_path / "v.npz")
        assert tracemalloc.get_traced_memory()[1] < 1 << 22
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.bin.gz", "v.npz", "v.isovec"])
def test_damage_is_a_value_error(load, tmp_path, name):
    rng = np.random.default_rng(4)
    Embeddings(["cat", "dog", "émeu"], rng.normal(size=(3, 4))).save(tmp_path / name)
    data = (tmp_path / name).read_bytes()
    # Text that is cut within its last number is a whole file of other numbers.
    for size in range(0, data.rfind(b" ") if name == "v.vec" else len(data) - 1, 3):
        with pytest.raises(ValueError, match=name):
            load(data[:size], name)
    for place in rng.integers(len(data), size=100):
        changed = bytearray(data)
        changed[place] ^= rng.integers(1, 256)
        with pytest.raises(ValueError, match=name) if "isovec" in name else suppress(ValueError):
            assert np.isfinite(load(changed, name).vectors).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("lee_fasttext.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("word2vec_pre_kv_c", {}),
        ("high_precision.kv.txt", {}),
        ("high_precision.kv.bin", {"binary": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # gensim's files
def test_real_files_equal_gensims_reading(data_dir, name, options):
    path = data_dir / "text/formats/gensim" / name
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    expected = keyed.load_word2vec_format(path, **options)
    table = Embeddings.load(path, normalize=False)
    assert table.words == expected.index_to_key
    assert_array_equal(table.vectors, expected.vectors)
