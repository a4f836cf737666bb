from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from isorips.cli import main
from isorips.text import Embeddings

TEXT = "3 2\nthe 1 2.5\nbär -3 4\ncat 0.1 6\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.vec").write_text(TEXT, encoding="utf-8")


def run(arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_round_through_every_format_changes_nothing():
    Path("latin.txt").write_text(TEXT, encoding="latin-1")
    assert "3 words, 2 dimensions" in run("convert latin.txt a.bin.gz --encoding latin-1")
    run("convert a.bin.gz b.npz")
    run("convert b.npz c.isovec --no-normalize")
    run("convert c.isovec d --format text")
    assert Path("d").read_text(encoding="utf-8") == TEXT


def test_the_mapped_form_is_normalised_and_scores_as_its_source():
    run("convert in.vec v.isovec")
    assert np.array_equal(
        Embeddings.load("v.isovec", False).vectors, Embeddings.load("in.vec").vectors
    )
    Path("pairs.tsv").write_text("source\ttarget\nthe cat\tthe cat\n")
    line = "score pairs.tsv -m length --source-stopwords English"
    line += " --source-vectors {0} --target-vectors {0}"
    assert run(line.format("v.isovec")) == run(line.format("in.vec"))
    assert f"{np.log(2):.6f}" in run(line.format("v.isovec"))


def test_failures_write_nothing():
    Path("cut.vec").write_text(TEXT[:-3], encoding="utf-8")
    assert "line 4: expected" in run("convert cut.vec out.isovec", 1)
    assert "no spaCy package" in run("convert spacy:absent out.isovec", 1)
    assert "would be overwritten" in run("convert in.vec in.vec", 2)
    assert sorted(map(str, Path().iterdir())) == ["cut.vec", "in.vec"]
