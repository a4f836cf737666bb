import csv
import errno
import gzip
import io
from itertools import compress, count
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from isorips.cli import main
from isorips.text import Embeddings, Filter
from isorips.text._filtering import output_names
from isorips.text._jobs import pair_files
from local_cluster import local_client
from noisy_corpus import toy_corpus

A, B, SOURCES, TARGETS, KINDS = toy_corpus(150)
VECTORS = "--source-vectors a.isovec --target-vectors b.isovec"
SAVED = f"{VECTORS} --filter saved"


@pytest.fixture(scope="module")
def fitted():
    return Filter.fit(SOURCES, TARGETS, A, B)


@pytest.fixture
def kept(fitted):
    return (fitted.scores(SOURCES, TARGETS) >= 0.5).tolist()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, fitted):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pair_files, "BATCH", 32)
    A.save("a.isovec"), B.save("b.isovec"), fitted.save("saved")
    write_sides(SOURCES, TARGETS)


def write_sides(sources, targets):
    Path("c.en").write_text("\n".join(sources) + "\n")
    Path("c.de").write_text("\n".join(targets) + "\n")


def run(command, status=0):
    result = CliRunner().invoke(main, f"filter {command}".split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def lines(path):
    return Path(path).read_text().splitlines()


def test_it_fits_and_scores_as_the_library_does(fitted, kept):
    report = run(f"c.en c.de {VECTORS} -o clean --rejects r.tsv --scores s --save-filter f")
    assert report.startswith(f"Kept {sum(kept)} of 150 pairs")
    assert report.endswith("Wrote clean.en and clean.de.\n")
    assert lines("clean.en") == list(compress(SOURCES, kept))
    assert lines("clean.de") == list(compress(TARGETS, kept))
    np.testing.assert_allclose(np.loadtxt("s"), fitted.scores(SOURCES, TARGETS), atol=1e-5)
    rows = zip(lines("s"), fitted.reasons(SOURCES, TARGETS), SOURCES, TARGETS, strict=True)
    rejects = ["\t".join([str(i + 1), *row]) for i, row in enumerate(rows) if not kept[i]]
    assert lines("r.tsv") == ["line\tscore\treason\tsource\ttarget", *rejects]
    assert Path("f").read_bytes() == Path("saved").read_bytes()


@pytest.mark.parametrize(
    ("ends", "encoding"),
    [(["\n", "\r\n", " \t\u2028\r\r\n"], "utf-8"), (["\r"], "utf-8"), ([" §\n"], "cp1252")],
)
def test_lines_are_kept_byte_for_byte(ends, encoding):
    sides = [[f" {s}{ends[i % len(ends)]}" for i, s in enumerate(t)] for t in (SOURCES, TARGETS)]
    sides = [[line.encode(encoding) for line in side] for side in sides]
    sides[0][-1] = sides[0][-1].rstrip()
    if encoding == "utf-8":
        sides[1][0] = b"\xef\xbb\xbf" + sides[1][0]
    Path("c.en").write_bytes(b"".join(sides[0]))
    Path("c.de.gz").write_bytes(gzip.compress(b"".join(sides[1])))
    for share in 0.5, 1:
        run(f"c.en c.de.gz {SAVED} --encoding {encoding} --share {share} -o out --rejects r")
        rejected = {int(line.split(b"\t")[0]) for line in Path("r").read_bytes().split(b"\n")[1:-1]}
        stay = [line not in rejected for line in range(1, 151)]
        assert sum(stay) == 150 * share
        assert Path("out.en").read_bytes() == b"".join(compress(sides[0], stay))
        assert gzip.decompress(Path("out.de.gz").read_bytes()) == b"".join(compress(sides[1], stay))


@pytest.mark.parametrize("separator", [",", "\t"])
def test_rows_are_kept_byte_for_byte_under_their_header(kept, separator):
    def row(*cells):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerow(cells)
        return text.getvalue()

    notes = ["'=1", 'a "b"', "two\r\nlines\n", "007", "x"]
    rows = [row(notes[i % 5], *pair) for i, pair in enumerate(zip(SOURCES, TARGETS, strict=True))]
    top = "\ufeffA title\r\n" + row("note", "en", "de")
    body = "".join(text + "\r\n" * (i % 7 == 0) for i, text in enumerate(rows))
    Path("t.txt").write_bytes((top + body).encode())
    assert "Left out 22 rows" in run(f"t.txt --source en --target de {SAVED} -o out")
    assert Path("out.txt").read_bytes() == (top + "".join(compress(rows, kept))).encode()


def test_parquet_keeps_its_types(kept):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"id": np.arange(150, dtype="i2"), "source": SOURCES, "target": TARGETS})
    parquet.write_table(table, "t.parquet", row_group_size=21)
    run(f"t.parquet {SAVED} -o out")
    assert parquet.read_table("out.parquet").equals(table.filter(kept))
    assert "keep their format" in run(f"t.parquet {SAVED} -o out.tsv", 2)


@pytest.mark.parametrize("share", [0, 0.1, 0.45, 0.6, 1])
@pytest.mark.parametrize("repeats", ["", "--keep-repeats"])
def test_a_share_keeps_the_best_and_repeats_go(share, repeats):
    order = np.random.default_rng(0).integers(150, size=200).tolist()
    pairs = [(SOURCES[i], TARGETS[i] if i % 20 else "") for i in order]
    write_sides(*zip(*pairs, strict=True))
    run(f"c.en c.de {SAVED} -o out --share {share} --scores s {repeats}")
    scores = np.loadtxt("s")
    may = [i for i, pair in enumerate(pairs) if pair[1] and (repeats or pairs.index(pair) == i)]
    best = sorted(sorted(may, key=lambda i: -scores[i])[: round(share * 200)])
    assert list(zip(lines("out.en"), lines("out.de"), strict=True)) == [pairs[i] for i in best]


def test_a_threshold_is_inclusive_of_the_written_score():
    run(f"c.en c.de {SAVED} -o out --scores s")
    threshold = sorted(lines("s"))[100]
    run(f"c.en c.de {SAVED} -o out --threshold {threshold}")
    assert lines("out.en") == list(compress(SOURCES, (s >= threshold for s in lines("s"))))


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("a.en a.de", "o.en o.de"),
        ("d/a.en-de.en.gz d/a.en-de.de.gz", "o.en.gz o.de.gz"),
        ("en.txt de.txt", "o.en.txt o.de.txt"),
        ("en/a.txt de/a.txt", "o.source.txt o.target.txt"),
        ("a a.de", "o.a o.a.de"),
        ("a.en-de.tsv.gz", "o.tsv.gz"),
    ],
)
def test_the_outputs_are_named_after_the_inputs(inputs, outputs):
    assert output_names(inputs.split(), "o") == outputs.split()


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("c.en c.de -o c", 2, "c.en is an input"),
        ("c.en c.de -o out --save-filter saved", 2, "saved is an input"),
        ("c.en c.de -o out --rejects out.de", 2, "a file of its own"),
        ("c.en c.de", 2, "-o clean"),
        ("c.en c.de -o out --rejects r.parquet", 2, "write text"),
        ("c.en c.de -o out --save-filter f.gz", 1, "cannot be compressed"),
        ("c.en c.de -o out --share 0.5 --threshold 0.5", 2, "not both"),
        ("c.en c.de -o out --seed 1", 2, "for fitting"),
        ("c.en c.de -o out --plot a.gif", 2, ".png, .pdf or .svg"),
        ("c.en c.de -o out --share nan", 1, "from 0 to 1"),
        ("c.en c.de -o out --encoding utf-16", 1, "save them as UTF-8"),
        ("- c.de -o out", 1, "must be a file"),
        ("c.en short.de -o out --rejects r", 1, "line 100: short.de has already ended"),
        ("empty.en empty.de -o out", 1, "no pair"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, status, message):
    Path("short.de").write_text("\n".join(TARGETS[:99]))
    Path("empty.en").touch(), Path("empty.de").touch()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(f"{command} {SAVED}", status)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_plot_counts_every_pair():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    from isorips.plots import filter_scores

    ax = filter_scores([0, 0.3, 0.5, 1], 0.5, counts=[1, 2, 4, 8], ax=figure.subplots())
    assert [sum(bar.get_height() for bar in bars) for bars in ax.containers] == [3, 12]
    run(f"c.en c.de {SAVED} -o out --plot scores.png")
    assert Path("scores.png").read_bytes().startswith(b"\x89PNG")


def test_the_example_rejects_its_bad_pairs():
    before = set(Path().iterdir())
    rows = [line.split("\t") for line in run("--example").splitlines() if "\t" in line]
    assert [int(row[0]) for row in rows[1:]] == [4, 8, 13, 17, 22, 26, 30, 34, 39, 43]
    assert set(Path().iterdir()) == before


def test_a_cluster_gives_the_same_files():
    Embeddings.load("b.isovec").save("b.npz")  # which the workers cannot map
    command = "c.en c.de --source-vectors a.isovec --target-vectors b.npz --no-normalize"
    here = run(f"{command} -o out --scores s")
    expected, scores = Path("out.de").read_bytes(), np.loadtxt("s")
    before = set(Path().iterdir())
    with local_client(1, 2) as client:
        assert run(f"{command} -o out --scores s --scheduler {client.scheduler.address}") == here
    assert Path("out.de").read_bytes() == expected
    np.testing.assert_allclose(np.loadtxt("s"), scores, atol=1e-5)
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("inputs", ["c.en c.de", "t.tsv --no-header"])
def test_a_byte_order_mark_outlives_a_rejected_first_line(inputs, kept):
    pairs = [("\ufeffx", ""), *zip(SOURCES, TARGETS, strict=True)]
    write_sides(*zip(*pairs, strict=True))
    Path("t.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    run(f"{inputs} {SAVED} -o out")
    given, written = ("c.en", "out.en") if "c.en" in inputs else ("t.tsv", "out.tsv")
    first, *others = compress(lines(given)[1:], kept)
    assert lines(written) == ["\ufeff" + first, *others]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", ["\t", " ||| ", ","])
def test_every_row_has_a_score_and_only_pairs_stay(fitted, header, separator):
    rng, top = np.random.default_rng(0), [("source", "target")] * header
    pairs = [("", ""), ("|", ";"), *zip(SOURCES, TARGETS, strict=True), ("", "")]
    for place in rng.integers(len(pairs), size=40):
        pairs.insert(place, top[0] if header and place % 2 else ("", ""))
    rows = [separator.join(pair) for pair in top + pairs]
    Path("t.txt").write_text("\n".join(rows) + "\n")
    run(f"t.txt {SAVED} -o out --scores s {'' if header else '--no-header'}")
    scores = fitted.scores(*zip(*pairs, strict=True)) * [pair not in top for pair in pairs]
    np.testing.assert_allclose(np.loadtxt("s"), scores, atol=1e-5)
    assert lines("out.txt") == [*rows[:header], *compress(rows[header:], scores >= 0.5)]


def test_a_row_is_whole_whatever_its_spare_cells_hold(kept):
    rows = [f'{a},{b},"\n"\n' for a, b in zip(SOURCES, TARGETS, strict=True)]
    Path("t.csv").write_text("source,target\n" + "".join(rows))
    run(f"t.csv {SAVED} -o out")
    assert Path("out.csv").read_text() == "source,target\n" + "".join(compress(rows, kept))


@pytest.mark.parametrize("when", [0, 1, 2])
def test_ctrl_c_among_the_renamings_leaves_no_old_file_beside_a_new_one(monkeypatch, when):
    run(f"c.en c.de {SAVED} -o out --scores s --share 0.1")
    before, calls, replace = set(Path().iterdir()), count(), Path.replace

    def interrupted(draft, final):
        replace(draft, final)
        if next(calls) == when:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    run(f"c.en c.de {SAVED} -o out --scores s --share 0.2", 1)
    assert len(lines("out.en")) == len(lines("out.de")) == 30
    assert set(Path().iterdir()) == before


def test_a_disk_that_fills_as_gzip_closes_leaves_the_old_files(monkeypatch):
    Path("c.en.gz").write_bytes(gzip.compress(Path("c.en").read_bytes()))
    run(f"c.en.gz c.de {SAVED} -o out --share 0.1")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    close = gzip.GzipFile.close
    monkeypatch.setattr(
        gzip.GzipFile, "close", lambda f: full(close(f)) if f.fileobj and f.writable() else close(f)
    )
    assert "No space" in run(f"c.en.gz c.de {SAVED} -o out --share 0.2", 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
