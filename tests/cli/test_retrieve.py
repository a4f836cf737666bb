from pathlib import Path

import pytest
from click.testing import CliRunner

from isorips.cli import main
from isorips.text import Embeddings, retrieve
from toy_languages import languages, parallel_text

VECTORS = "--source-vectors a.vec --target-vectors b.vec"
ALIGNED = "--source-vectors a.isovec --target-vectors b.isovec"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b = languages(count=600, dimensions=40, shared=60)
    a.save("a.vec"), b.save("b.vec")
    sources, targets = parallel_text(a, b, 40)
    Path("q.txt").write_text("\n".join(sources[:3]) + "\n\n=???\n")
    Path("c.txt").write_text("\n" + "\n".join(targets))
    rows = [f"{s};{t}\n" for s, t in zip(sources, targets, strict=True)]
    Path("pairs.csv").write_text("A title\nSource;Target\n" + "".join(rows))
    entries = [f"{s} {t}\n" for s, t in zip(a.words, b.words, strict=True)]
    Path("train.txt").write_text("".join(entries[:200]))
    Path("test.txt").write_text("".join(entries[200:]))
    return sources, targets


def run(command, status=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def table(command):
    run(f"{command} -o out.tsv")
    return [line.split("\t") for line in Path("out.tsv").read_text().splitlines()[1:]]


def test_align_then_retrieve_is_the_library(files):
    report = run(f"align {VECTORS} --source-output a.isovec --target-output b.isovec")
    assert "60 identical spellings" in report
    rows = table(f"retrieve q.txt c.txt {ALIGNED} -k 2")
    found = retrieve(files[0][:3], files[1], *map(Embeddings.load, ["a.isovec", "b.isovec"]), 2)
    assert [int(row[1]) - 2 for row in rows[:6]] == found.indices.ravel().tolist()
    assert [float(row[2]) for row in rows[:6]] == pytest.approx(found.scores.ravel(), abs=1e-6)
    assert rows[0][3:] == [files[0][0], files[1][0]]
    assert rows[6:] == [["5", "", "nan", "'=???", ""]]


@pytest.mark.parametrize("options", ["", "--mine", "--align procrustes --dictionary train.txt"])
def test_unaligned_vectors_are_aligned_on_the_way(options):
    rows = table(
        f"retrieve pairs.csv pairs.csv --source source --target TARGET {VECTORS} {options}"
    )
    assert sorted(int(row[0]) for row in rows) == list(range(3, 43))
    assert all(row[0] == row[1] for row in rows)


def test_a_table_is_not_taken_for_sentences(files):
    Path("ids.tsv").write_text("".join(f"de-{i}\t{text}\n" for i, text in enumerate(files[1])))
    assert "this is a table" in run(f"retrieve q.txt ids.tsv {VECTORS}", 1)
    assert table(f"retrieve q.txt ids.tsv --target 2 {VECTORS}")[1][:2] == ["2", "2"]


def test_a_parquet_column_gives_what_its_text_does(files):
    pd = pytest.importorskip("pandas")
    pd.DataFrame({"n": range(len(files[1])), "de": files[1]}).to_parquet("c.parquet")
    Path("plain.txt").write_text("\n".join(files[1]))
    rows = table(f"retrieve q.txt c.parquet --target de {VECTORS}")
    assert rows == table(f"retrieve q.txt plain.txt {VECTORS}")
    assert [row[4] for row in rows[:3]] == list(files[1][:3])


def test_errors_leave_no_output():
    Path("long.txt").write_text("aaab\n" + "aaab " * 1001)
    assert "long.txt, line 2" in run(f"retrieve long.txt c.txt {VECTORS} -o out.tsv", 1)
    assert not Path("out.tsv").exists()
    assert "is an input" in run(f"align {VECTORS} --source-output x --target-output a.vec", 2)
    assert "--mine" in run(f"retrieve q.txt c.txt {VECTORS} --threshold 1", 2)


def test_translate():
    assert table(f"translate AAAB ? {VECTORS} -k 1") == [["AAAB", "1", "ssst"], ["?", "", ""]]


def test_evaluate():
    report = run(f"evaluate retrieval pairs.csv {VECTORS} -m opd0")
    assert "40 queries among 40 candidates" in report
    assert "the control" in report
    assert report.splitlines()[-1].split()[:2] == ["default", "100.0"]
    assert "csls  100.0" in run(f"evaluate words test.txt {VECTORS} --dictionary train.txt")
    assert "also in" in run(f"evaluate words test.txt {VECTORS} --dictionary test.txt", 1)
    assert "source to target  100.0" in run(f"evaluate toy train.txt {VECTORS} --sentences 30")
