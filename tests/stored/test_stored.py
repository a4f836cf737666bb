"""What each release stored opens whole. `write.py` made the folders beside this file."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from contents import content
from isorips.cli import main
from isorips.concepts import Concepts
from isorips.text import Combination, Embeddings
from local_cluster import local_client

pytest.importorskip("sklearn")
from stored.uses import run_bars, run_scores, uses

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
PICKLES = [path for release in RELEASES for path in sorted(release.glob("pickles/*"))]
NEEDS = {"encoder": "transformers", "pieces": "sentencepiece"}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def assert_holds(found, stored):
    """A later version may add attributes."""
    if isinstance(stored, dict):
        for name in stored:
            assert_holds(found[name], stored[name])
    elif isinstance(stored, list):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair)
    else:
        assert found == stored


def assert_whole(value, release, name):
    expected = json.loads((release / "expected.json").read_text())[name]
    assert_holds(content(value), expected["content"])
    assert uses(value) == pytest.approx(expected["uses"], rel=1e-4)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize("path", PICKLES, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_pickles(path, monkeypatch):
    pytest.importorskip(NEEDS.get(path.stem, "isorips"))
    monkeypatch.chdir(release := path.parents[1])
    value = pickle.loads(path.read_bytes())
    assert_whole(value, release, path.stem)
    assert_whole(pickle.loads(pickle.dumps(value)), release, path.stem)


@each_release
def test_a_pickle_finds_a_moved_class_in_a_process_that_has_imported_nothing(release):
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).queries)"
    data = (release / "pickles/ranking.pickle").read_bytes()
    printed = subprocess.check_output([sys.executable, "-c", code], input=data)
    assert int(printed) == pickle.loads(data).queries


@each_release
@pytest.mark.parametrize("name", ["plain", "ngrams", "pieces"])
def test_vectors(release, name):
    pytest.importorskip(NEEDS.get(name, "isorips"))
    assert_whole(Embeddings.load(release / f"{name}.isovec", verify=True), release, name)


@each_release
def test_json(release):
    assert_whole(Combination.load(release / "combination.json"), release, "combination")
    assert_whole(Concepts.load(release / "concepts.json"), release, "concepts")


@each_release
def test_barcode_still_writes_the_json_that_programs_read(release, tmp_path):
    arguments = ["--format", "point-cloud", str(release / "points.csv")]
    CliRunner().invoke(main, ["barcode", *arguments, "-o", str(tmp_path / "bars.json")])
    found, stored = (json.loads((at / "bars.json").read_text()) for at in (tmp_path, release))
    assert found["version"] == stored["version"]
    for pair in zip(found["diagrams"], stored["diagrams"], strict=True):
        np.testing.assert_allclose(*(np.array(bars, float) for bars in pair), rtol=1e-6)


@each_release
def test_a_clusters_output_is_read_back_with_nothing_computed(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "copy"))
    # A run resumes only with its inputs where and as they were.
    for path in Path().glob("*/_isorips/manifest.json"):
        manifest = json.loads(path.read_text())
        manifest["job"]["isorips"] += ".other"  # whichever version runs this test
        for source in manifest["job"]["inputs"]:
            source[0] = os.path.abspath(source[0])
            os.utime(source[0], ns=(source[2], source[2]))
        path.write_text(json.dumps(manifest))
    with local_client(workers=1, threads=1) as client:
        reports = {"score_report": run_scores(client), "report": run_bars(client)}
    for name, report in reports.items():
        stored = pickle.loads((release / f"pickles/{name}.pickle").read_bytes())
        assert report.computed == 0
        assert report.files == [file.absolute() for file in stored.files]
        assert str(report).splitlines()[1:] == str(stored).splitlines()[1:]
        assert uses(report) == pytest.approx(uses(stored))
