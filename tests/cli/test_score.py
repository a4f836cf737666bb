import csv
import gzip
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy.stats import pearsonr

from isorips.cli import main
from isorips.text import Combination, Embeddings, explain, score_pairs
from isorips.text._jobs import pair_files as _pair_files

SOURCES = ["a b c d", "e f", "unknown", "a a b", "c d e f a", "b", "f e d c b a"]
TARGETS = ["b c d", "a f e", "a", "c", "f e a b", "b c", "a b"]
GOLD = [0.5, -1.0, 3.0, 0.25, 2.0, 0.0, 1.0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_pair_files, "BATCH", 3)
    np.savez("v.npz", words=list("abcdef"), vectors=np.random.default_rng(0).normal(size=(6, 4)))
    rows = zip(["source", *SOURCES], ["target", *TARGETS], ["z", *GOLD], strict=True)
    Path("pairs.tsv").write_text("".join(f"{s}\t{t}\t{z}\n" for s, t, z in rows))


def run(arguments, status=0, **options):
    line = f"score --source-vectors v.npz --target-vectors v.npz {arguments}"
    result = CliRunner().invoke(main, line, catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.output


def written(path="out.tsv"):
    with open(path, newline="", encoding="utf-8") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file, "excel-tab"), strict=True)}


def expected(*methods, **options):
    table = Embeddings.load("v.npz")
    return score_pairs(SOURCES, TARGETS, table, table, methods, **options)


def test_a_table_is_scored_row_for_row_with_the_control():
    report = run("pairs.tsv -m isdm,opd0 --gold z -o out.tsv")
    table = written()
    assert list(table) == ["isdm", "opd0", "length", "size", "source", "target", "z"]
    assert (table["source"], table["z"]) == (SOURCES, list(map(str, GOLD)))
    for name, values in expected("isdm", "opd0", "length", "size").items():
        assert_allclose(np.float64(table[name]), values, atol=1e-6)
        r = pearsonr(-np.delete(values, 2), np.delete(GOLD, 2))
        low, high = r.confidence_interval()
        assert f"{name:<8} {r[0]:6.3f}  [{low:6.3f}, {high:6.3f}]" in report
    assert "Scored 6 of 7 pairs" in report
    assert "source: 21 of 22 words" in report


def test_two_files_standard_input_and_gzip_give_the_same():
    report = run("pairs.tsv --gold z --keep '' -o out.tsv")
    for name, lines in ("s", SOURCES), ("t", TARGETS), ("z", map(str, GOLD)):
        Path(name).write_text("\n".join(lines))
    assert run("s t --gold z --keep '' -o two.tsv") == report
    run("- --gold z --keep '' -o piped.gz", input=Path("pairs.tsv").read_bytes())
    piped = gzip.decompress(Path("piped.gz").read_bytes())
    assert piped == Path("two.tsv").read_bytes() == Path("out.tsv").read_bytes()


def test_options_reach_the_methods():
    Path("stop").write_text("# comment\nA\n")
    run(
        "pairs.tsv -m opd0 -m opd1 --source-stopwords stop --metric cosine --raw-positions "
        "--no-sequence-edges -j 1 -o out.tsv"
    )
    options = {"metric": "cosine", "raw_positions": True, "sequence_edges": False}
    for name, values in expected("opd0", "opd1", stopwords=(["a"], None), **options).items():
        assert_allclose(np.float64(written()[name]), values, atol=1e-6)


def test_a_combination_is_fitted_and_used():
    run("pairs.tsv --weights pd0=1,isdm=2 --save-combination c.json")
    run("pairs.tsv --combination c.json -o out.tsv")
    scores = expected("pd0", "isdm")
    combined = Combination.fit(scores, {"pd0": 1, "isdm": 2})(scores)
    assert_allclose(np.float64(written()["combined"]), combined, atol=1e-6)


def test_text_stays_text():
    Path("in.csv").write_text('source,target,length\n=a+b,"""@a""\nb",-1.5\n- a,b\tc,+x\n')
    run("in.csv -m length -o out.tsv")
    assert written() == {
        "length": ["0.000000", "0.693147"],
        "source": ["'=a+b", "'- a"],
        "target": ['"@a"\nb', "b\tc"],
        "input_length": ["-1.5", "'+x"],
    }


def test_scores_can_be_scored_again():
    Path("in.csv").write_text('source,target\n=a+b,"""@a""\nb"\n- a,b\tc\n\'a,"c\rd"\n', newline="")
    run("in.csv --keep source,target -o once.tsv")
    run("once.tsv --keep source,target -o twice.tsv")
    assert Path("twice.tsv").read_bytes() == Path("once.tsv").read_bytes()
    assert written("twice.tsv")["target"] == ['"@a"\nb', "b\tc", "c\rd"]


def test_weights_are_fitted_with_a_column_of_the_users():
    own = [0.1, -0.7, 1, 0.3, 1.5, 0.2, 0.4]
    lines = zip(Path("pairs.tsv").read_text().splitlines(), ["Model score", *own], strict=True)
    Path("own.tsv").write_text("".join(f"{line}\t{value}\n" for line, value in lines))
    report = run("own.tsv --gold z --fit ISDM,model_score --save-combination c.json -o dev.tsv")
    r = pearsonr(np.delete(own, 2), np.delete(GOLD, 2))[0]
    assert re.search(f"model_score +{r:.3f} .*not negated", report)
    run("own.tsv --combination c.json -o out.tsv")
    scores = expected("isdm", columns={"model_score": own})
    combined = Combination.regress(scores, GOLD)(scores)
    assert_allclose(np.float64(written()["combined"]), combined, atol=1e-6)
    assert "no column is named 'model_score'" in run("pairs.tsv --combination c.json", 1)


def test_chosen_pairs_are_explained():
    table = Embeddings.load("v.npz")
    shown = [explain(SOURCES[i], TARGETS[i], table, table, ["opd0", "length"]) for i in (0, 4)]
    assert run("pairs.tsv -m opd0 --explain 5,1") == (
        f"Pair 1, on line 2\n{shown[0]}\n\nPair 5, on line 6\n{shown[1]}\n"
    )


def test_a_late_error_leaves_the_old_output():
    Path("out.tsv").write_text("old")
    with open("pairs.tsv", "a") as file:
        file.write("a " * 1001 + "\ta\t0\n")
    before = set(Path().iterdir())
    assert "line 9: a sentence has 1,001 known words" in run("pairs.tsv -o out.tsv", 1)
    assert (Path("out.tsv").read_text(), set(Path().iterdir())) == ("old", before)
    assert "more than 1,000 words: 1" in run("pairs.tsv --skip-long -o out.tsv")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("pairs.tsv -o pairs.tsv", 2, "would be overwritten"),
        ("pairs.tsv -o nowhere/out.tsv", 1, "nowhere/out.tsv: No such file"),
        ("pairs.tsv --gold mean", 1, "the columns are source, target, z"),
        ("pairs.tsv -m bleu", 1, "unknown method 'bleu'"),
        ("pairs.tsv --weights isdm", 2, "write them as"),
        ("pairs.tsv --encoding zip", 2, "not a text encoding"),
        ("pairs.tsv --explain 8", 1, "no pair 8 to explain; the input has 7"),
        ("pairs.tsv --explain 0", 2, "numbers from 1"),
        ("pairs.tsv --fit isdm --save-combination c", 2, "--fit needs --gold"),
        ("pairs.tsv --gold z --fit z --save-combination c", 1, "cannot also be one of the scores"),
        ("pairs.tsv --columns source", 1, "line 2: the source 'a b c d' is not a number"),
        ("pairs.tsv --encoder x", 2, "not both"),
        ("pairs.tsv --layer 3", 2, "go with --encoder"),
        ("v.npz", 1, "not utf-8 text"),
        ("", 2, "give one table"),
    ],
)
def test_mistakes_get_a_message(arguments, status, message):
    assert message in run(arguments, status)


def test_the_example_scores_translations_closer():
    result = CliRunner().invoke(main, "score --example -o out.tsv")
    table = written()
    match = np.array(table["match"]) == "1"
    for name in "isdm", "osdm", "opd0", "opd1":
        values = np.float64(table[name])
        assert values[match].mean() < values[~match].mean()
        means = f"{values[match].mean():.3f} +{values[~match].mean():.3f}"
        assert re.search(f"{name} .*{means}", result.output)


def test_the_module_runs_and_keeps_its_report_out_of_the_table():
    command = [sys.executable, "-m", "isorips", "score", "--example"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert [line.count("\t") for line in result.stdout.splitlines()] == [8] * 73
    assert "Scored 72 of 72" in result.stderr
