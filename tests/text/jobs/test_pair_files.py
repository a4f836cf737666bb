import csv
import io

import numpy as np
import pytest

from isorips._io import as_text, write_tsv
from isorips.text._jobs.pair_files import PairFile


@pytest.fixture
def read(tmp_path):
    def read(*contents, **options):
        paths = [tmp_path / f"file{i}" for i in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode(options.get("encoding", "utf-8")))
        batches = list(PairFile(paths, **options))
        if "gold" in options:
            return np.concatenate([batch.gold for batch in batches])
        return [pair for b in batches for pair in zip(b.sources, b.targets, strict=True)]

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("source\ttarget\na, b\tü\nc\td\n", {}),
        ('\ufeffSource,TARGET\r\n"a, b",ü\r\nc,d', {}),
        ("sep=;\rsource;target\ra, b;ü\rc;d\r", {}),
        ("My pairs, 2020\n\nsource \t target\n\na, b\tü\n\t\nsource \t target\nc\td\t\n\n", {}),
        ('"src"\t"mt"\n"a, b"\t"ü"\n"c"\t"d"\n', {}),
        ('id, de, en,\n1, ü, "a, b"\n2, d, c,\n', {"source": "EN", "target": "de"}),
        ("a, b\tü\nc\td\n", {"header": False}),
        ("a, b ||| ü\nc ||| d\n", {"header": False}),
        ("source\ttarget\na, b\tü\nc\td\n", {"encoding": "utf-16"}),
    ],
)
def test_tables_as_they_are_saved(read, text, options):
    assert read(text, **options) == [("a, b", "ü"), ("c", "d")]


def test_bare_quotation_marks_never_swallow_a_row(read):
    rng = np.random.default_rng(0)
    cells = ["a", '"a', 'a"', '"a"', '"a" b', 'a "b', '"', "a\u2028b\x0c\rc"]
    pairs = [tuple(map(str, rng.choice(cells, 2))) for _ in range(500)]
    lines = ["\t".join([*pair, "1"]) + "\n" * rng.integers(1, 3) for pair in pairs]
    assert read("source\ttarget\tn\n" + "".join(lines)) == pairs


@pytest.mark.parametrize("delimiter", "\t,;")
def test_quoted_cells_keep_their_delimiters_and_line_breaks(read, delimiter):
    cells = ["a", 'say "b"', '"c"', f"d{delimiter}e", "f\ng", 'h\n\n"i"', ""]
    pairs = [(x, y) for x in cells for y in cells if x or y]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("source", "target"), *pairs])
    assert read(file.getvalue()) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("en\tde\na\tb\n", "no columns named 'source' and 'target'; line 1"),
        ("source\tsource\ttarget\n", "several columns"),
        ("source,target\na,b\nc, d,e\n", "line 3: 3 cells in a table of 2"),
        ("source\ttarget\na\n", "line 2: 1 cells"),
        ('source,target\n"a\nb",c\n"d,e\nf,g\n', "line 4: bad CSV quoting"),
    ],
)
def test_doubtful_tables_are_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_aligned_files_keep_their_empty_lines(read):
    assert read("a\n\nb\rc\n", "x\r\ny\r\nz\r\n\r\n") == [("a", "x"), ("", "y"), ("b\rc", "z")]
    with pytest.raises(ValueError, match=r"file1, line 2: .*file0 has already ended"):
        read("a\n", "x\ny\n")


def test_gold_scores(read):
    text = "source;target;z\na;b;\u22120,5\na;b;\na;b;NA\na;b;2\n"
    np.testing.assert_array_equal(read(text, gold="z"), [-0.5, np.nan, np.nan, 2])
    with pytest.raises(ValueError, match="line 6: the gold score 'good' is not a number"):
        read(text + "a;b;good\n", gold="z")
    with pytest.raises(ValueError, match=r"line 6: .* with the decimal mark ','"):
        read(text + "a;b;1.5\n", gold="z")


def test_a_comma_that_could_group_thousands_is_not_guessed(read):
    text = "source;target;z\na;b;999\na;b;1,234\n"
    with pytest.raises(ValueError, match=r"line 3: .*decimals or thousands"):
        read(text, gold="z")
    assert read(text + "a;b;0,5\n", gold="z").tolist() == [999, 1.234, 0.5]


def test_one_invalid_cell_of_a_binary_parquet_column(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"source": ["é".encode(), None], "target": ["a", "b"], "raw": [b"x", b"y\xff"]}
    parquet.write_table(arrow.table(columns), tmp_path / "f")
    (batch,) = PairFile([tmp_path / "f"])
    assert batch.columns == [("é", ""), ("a", "b"), ("x", "y\\xff")]
    with pytest.raises(ValueError, match=r"line 2: the raw .* is not UTF-8"):
        list(PairFile([tmp_path / "f"], source="raw"))


def saved(pairs):
    file = io.StringIO(newline="")
    write_tsv(file, [("source", "target", "n"), *([*as_text(pair), "1"] for pair in pairs)])
    return file.getvalue()


def test_the_line_feeds_that_version_0_2_marked_read_back(read):
    stored = 'n\tsource\ttarget\n1\tx\t"a\u2060\nb\tc\td\r\u2060\n"\n2\ty\tz\n'
    assert read(stored) == [("x", "a\nb\tc\td\r\n"), ("y", "z")]


def test_every_text_that_we_write_reads_back(read):
    rng = np.random.default_rng(1)
    marks = [*"''\"\"\t\t\n\n\r\r=+-@ a5.,\0\u2060\u2028\ufeff", "\r\n"]

    def text():
        return "".join(marks[i] for i in rng.integers(len(marks), size=rng.integers(8)))

    pairs = [(text(), text()) for _ in range(10_000)]
    pairs += [("a\n" * 300, "b"), ("a", '"\t' * 70_000), ("a" * 140_000 + "\nb", "")]
    assert read(saved(pairs)) == pairs
    assert read(saved(pairs).replace("\n", "\r\n")) == pairs
    file = io.StringIO()
    write_tsv(file, [("source", "target"), *(as_text(("x" + a, b)) for a, b in pairs)])
    write_tsv(file, (as_text((a, "x" + b)) for a, b in pairs))
    assert read(file.getvalue()) == [("x" + a, b) for a, b in pairs] + [
        (a, "x" + b) for a, b in pairs
    ]
    for cell in as_text(text for pair in pairs for text in pair):
        if cell.startswith(tuple("=+-@\t\r")):
            assert np.isfinite(float(cell.replace(",", ".")))


@pytest.mark.parametrize("text", ["'Tis so", "'Yes,' he said", "''", "'", "'90s", "'-5", "-5"])
def test_ordinary_apostrophes_are_left_alone(read, text):
    assert as_text([text]) == [text]
    assert read(f"source\ttarget\n{text}\tb\n") == [(text, "b")]
