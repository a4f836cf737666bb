from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy.stats import pearsonr

from isorips.cli._common import ReportingGroup
from isorips.cli.evaluate import quality
from isorips.text import Combination, Embeddings, score_pairs
from isorips.text._numeric.statistics import correlation
from isorips.text._scoring.combination import _RIDGE
from isorips.text.evaluation._quality import evaluate_quality

WORDS = [f"w{i}" for i in range(30)]
TABLE = Embeddings(WORDS, np.random.default_rng(0).normal(size=(30, 20)))


def write(path, seed, sign=1):
    """Gold falls with clm and with length, and "proxy" is related to it only through length."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(3, 12, 400)
    sides = [[" ".join(rng.choice(WORDS, n)) for n in sizes] for _ in "st"]
    own = rng.normal(size=400)
    scores = score_pairs(*sides, TABLE, TABLE, ["clm", "isdm", "size"], columns={"own": own})
    gold = sign * (own - 2 * scores["size"] - 30 * scores["clm"] + rng.normal(size=400))
    rows = zip(*sides, gold, own, rng.normal(-sizes), strict=True)
    lines = ["source\ttarget\tz\town\tproxy", *("\t".join(map(str, row)) for row in rows)]
    Path(path).write_text("\n".join([*lines, "w1\tw2\tNA\t0\t0", f"w1\tx{seed}\t1\t0\t0"]))
    return scores, gold


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evaluate(test="test.tsv", **options):
    return evaluate_quality(test, TABLE, TABLE, ["clm", "isdm"], gold="z", **options)


def test_the_report_tells_length_from_more_than_length():
    scores, gold = write("test.tsv", 1)
    report = evaluate(columns=["own", "proxy"])
    assert [row.name for row in report.rows] == ["length", "size", "clm", "isdm", "own", "proxy"]
    for name, sign in ("clm", -1), ("isdm", -1), ("size", -1), ("own", 1):
        assert report[name].pairs == 400
        assert report[name].pearson.r == pytest.approx(pearsonr(sign * scores[name], gold)[0])
    xy, xz, yz = np.corrcoef([-scores["clm"], gold, scores["size"]])[np.triu_indices(3, 1)]
    partial = (xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2))
    assert report["clm"].partial.r == pytest.approx(partial)
    assert report["proxy"].pearson.low > 0
    assert [report[name].adds_to_length for name in ("clm", "own")] == [True, True]
    assert [report[name].adds_to_length for name in ("size", "proxy")] == [False, False]


def test_combinations_come_from_the_training_files_alone():
    sample, known = write("train.tsv", 2)
    scores, gold = write("test.tsv", 1)
    options = {"train": "train.tsv", "combinations": ["clm+size", "clm + own"]}
    report = evaluate(**options)
    assert (report.train_pairs, report.repeated_pairs) == (401, 1)
    for name, kind, combination in [
        ("clm+size", "unsupervised", Combination.fit(sample, {"clm": 1, "size": 1})),
        ("fitted clm+size", "fitted", Combination.regress(sample, known, ["clm", "size"])),
        ("clm+own", "columns", Combination.fit(sample, {"clm": 1, "own": -1})),
        ("fitted length+size", "control", Combination.regress(sample, known, "size")),
    ]:
        assert report[name].kind == kind
        assert report[name].pearson.r == pytest.approx(pearsonr(-combination(scores), gold)[0])
    write("test.tsv", 1, sign=-1)
    assert evaluate(**options).combinations == report.combinations
    with pytest.raises(ValueError, match="no pair that is not also a test pair"):
        evaluate(train=["test.tsv"])
    with pytest.raises(ValueError, match="need training files"):
        evaluate(combinations="clm+size")


def test_the_command_prints_the_report_and_saves_the_fit():
    write("train.tsv", 2)
    write("test.tsv", 1)
    np.savez("v.npz", words=WORDS, vectors=TABLE.vectors)
    line = (
        "quality test.tsv --gold z --source-vectors v.npz --target-vectors v.npz --no-normalize "
        "-m clm,isdm --columns own --train train.tsv --save-combination "
    )
    group = ReportingGroup(commands=[quality])
    report = evaluate(train="train.tsv", columns=["own"])
    assert CliRunner().invoke(group, line + "c.json").output == f"{report}\n"
    assert Combination.load("c.json") == report.combinations["fitted clm+isdm+own"]
    assert "would be overwritten" in CliRunner().invoke(group, line + "train.tsv").output
    assert "no column is named 'x'" in CliRunner().invoke(group, line + "c --combine clm+x").output


def test_a_table_without_gold_scores_is_refused():
    Path("test.tsv").write_text("source\ttarget\tz\n")
    with pytest.raises(ValueError, match="fewer than 2 pairs have a gold score"):
        evaluate()


def test_fitted_weights_solve_the_ridge_problem():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(200, 2)) * [1, 50] + 7
    gold = x @ [-2, 0.02] + rng.normal(size=200)
    given = {"a": [*x[:, 0], np.nan], "b": [*x[:, 1], 0], "constant": np.full(201, 0.1)}
    found = Combination.regress(given, [*gold, 100])
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    design = np.r_[z, np.sqrt(_RIDGE) * np.eye(2)]
    weights = np.linalg.lstsq(design, np.r_[gold.mean() - gold, 0, 0], rcond=None)[0]
    assert list(found.weights) == ["a", "b"]
    assert_allclose(found(given)[:200], z @ weights)
    with pytest.raises(ValueError, match="different gold scores"):
        Combination.regress(given, np.ones(201))
    with pytest.raises(ValueError, match="one gold score for each pair"):
        Combination.regress(given, gold)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"own": [1, 2]}, "2 values for 1 pairs"),
        ({"own": ["good"]}, "must hold numbers"),
        ({"own": [np.inf]}, "finite"),
        ({"size": [1]}, "cannot be named 'size'"),
        ({}, "needs 'own', which is no method"),
    ],
)
def test_bad_columns(columns, message):
    combination = Combination({"own": 1}, {"own": 0}, {"own": 1})
    with pytest.raises(ValueError, match=message):
        score_pairs(iter(["w1"]), ["w2"], TABLE, TABLE, columns=columns, combination=combination)


def test_intervals_hold_the_truth_where_fishers_do_not():
    """Both scores have outliers in the same rows, as quality scores do."""
    rng = np.random.default_rng(4)
    ours = fishers = 0
    for _ in range(400):
        x, noise, length = rng.normal(size=(3, 500)) * np.where(rng.random(500) < 0.15, 3, 1)
        y = 0.3 * x + np.sqrt(0.91) * noise
        found = correlation(x + length, y - length, length)
        low, high = pearsonr(x, y).confidence_interval()
        ours += found.low < 0.3 < found.high
        fishers += low < 0.3 < high
    assert fishers / 400 < 0.85
    assert 0.91 < ours / 400 < 0.98
