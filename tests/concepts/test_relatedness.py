import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

from isorips.concepts import read_word_similarity, relatedness
from isorips.text import Embeddings

ROWS = [("Tiger", "cat", 7.35), ("1984", "book", 5.0), ("king", "cabbage", 0.23)]


@pytest.mark.parametrize(
    "text",
    [
        "Tiger cat 7.35\n1984  book 5\nking cabbage 0.23",
        "\ufeffTiger\tcat\t7.35\r\n\r\n1984\tbook\t5\r\nking\tcabbage\t0.23\r\n\t\t\r\n",
        "Word 1;Word 2;Score\nTiger;cat;7,35\n1984;book;5\nking;cabbage;0,23",
        ",0,1,2\n0,Tiger,cat,7.35\n1,1984,book,5\n2,king,cabbage,0.23",
        '# a comment, of 2 parts\n"Tiger", "cat", 7.35\n1984,book,5\nking,cabbage,"0.23"',
        "id,a,b,POS,SimLex999,SD\n1,Tiger,cat,N,7.35,1\n2,1984,book,N,5,1\n3,king,cabbage,N,.23,1",
        "7.35|Tiger|cat\n5|1984|book\n0.23|king|cabbage",
    ],
)
def test_layouts(tmp_path, text):
    (tmp_path / "f").write_bytes(text.encode())
    assert read_word_similarity(tmp_path / "f") == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected lines"),
        ("a b 1\nc d high\ne f 2", "line 2"),
        ("a b 1\nc d nan\ne f 2", "line 2"),
        ("a b 1\nice cream d 2\ne f 2", "line 2"),
        ("x,y,score\na,b,high\nc,d,1\ne,f,2", "line 2"),
        ("x,y,score\na,b,\nc,d,1\ne,f,2", "line 2"),
        ("a\tb\t1,234\nc\td\t999", "line 1: .* decimals or thousands"),
        ("a b 0.5\nc d 1,234", "line 2: the score '1,234' is not a number"),
        ("a b NaN\nc d 1\ne f 2", "line 1"),
        ("a,b,1,5\nc,d,2,5", "cannot tell"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "f").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_word_similarity(tmp_path / "f")


@pytest.mark.parametrize("top", ["Ratings from the first study", "owl hen high", "#owl hen 2"])
def test_what_is_left_out_is_named(tmp_path, top):
    (tmp_path / "f").write_text(f"{top}\nTiger cat 7.35\n1984 book 5\nking cabbage 0.23")
    with pytest.warns(UserWarning, match=f"left out line 1 .'{top}'"):
        assert read_word_similarity(tmp_path / "f") == ROWS


def test_public_files_are_read_whole(data_dir):
    paths = list((data_dir / "text/wordsim").iterdir())
    assert paths
    for path in paths:
        lines = path.read_text("utf-8").strip().split("\n")
        scores = [score for *_, score in read_word_similarity(path)]
        assert scores == [float(line.split()[-1]) for line in lines]


def test_spearman_agrees_with_scipy():
    rng = np.random.default_rng(0)
    first, second = rng.standard_normal((2, 30, 5))
    words = [f"w{i}" for i in range(30)]
    pairs, scores = rng.integers(30, size=(60, 2)), rng.integers(5, size=60)
    rows = [(f"W{a}", f"w{b}", score) for (a, b), score in zip(pairs, scores, strict=True)]
    tables = [Embeddings(words, table, normalize=False) for table in (first, second)]
    result = relatedness(rows + [("w1", "unknown", 1)] * 20, *tables)
    expected = spearmanr([-cosine(first[a], second[b]) for a, b in pairs], scores)[0]
    assert result.spearman == pytest.approx(expected)
    assert result.interval[0] < expected < result.interval[1]
    assert (result.pairs, result.coverage) == (60, 0.75)
    with pytest.raises(ValueError, match="only 0 of the 3"):
        relatedness(ROWS, tables[0])
