"""A bare installation imports quickly, and names the extra that a feature lacks."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import isorips
from isorips import compat, concepts, distributed, plots, text
from isorips._extras import require
from isorips.cli import main

EXAMPLE = Path(text.__file__).parent / "example"
PYPROJECT = (Path(__file__).parents[1] / "pyproject.toml").read_text()
OPTIONAL = {
    *("matplotlib", "sklearn", "gensim", "spacy", "thinc", "sentencepiece", "faiss", "pyarrow"),
    *("torch", "transformers", "huggingface_hub", "safetensors", "tokenizers"),
    *("dask", "distributed", "cloudpickle", "pandas", "trimesh"),
}
POINTS = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]
VECTORS = f"--source-vectors {EXAMPLE}/en.npz --target-vectors {EXAMPLE}/de.npz"


class Absent:
    """An import hook under which no optional package is installed."""

    @staticmethod
    def find_spec(name, *_):
        if name in OPTIONAL:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@pytest.fixture
def bare(monkeypatch, tmp_path):
    for name in list(sys.modules):
        if name.partition(".")[0] in OPTIONAL or name == "isorips.estimators":
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(sys, "meta_path", [Absent, *sys.meta_path])
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text("0,0\n0,1\n1,0\n")
    Path("pairs.parquet").write_bytes(b"PAR1")
    Path("scan.ply").write_text("ply\n")
    Path("pipeline").mkdir()
    Path("pipeline/key2row").touch()
    Path("pieces.model").touch()


def vectors():
    return [text.Embeddings.load(EXAMPLE / f"{code}.npz") for code in ("en", "de")]


def one_concept():
    return concepts.Concepts.from_lexicons({("en", "de"): [("dog", "Hund")]})


def approximate_search():
    table = vectors()[0]
    sentences = list(map(" ".join, np.random.default_rng(0).choice(table.words, (12_000, 4))))
    text.retrieve(sentences[:1], sentences, table, table, search="faiss")


@pytest.mark.parametrize(
    ("extra", "feature"),
    [
        ("plot", lambda: plots.diagram(isorips.persistence(POINTS))),
        ("plot", lambda: compat.plot_diagrams(np.array([[0.0, 1.0]]))),
        ("sklearn", lambda: __import__("isorips.estimators")),
        ("sklearn", lambda: isorips.persistence(POINTS, metric="haversine")),
        ("spacy", lambda: text.Embeddings.load("pipeline")),
        ("bpemb", lambda: text.Embeddings.load(EXAMPLE / "en.npz", sentencepiece="pieces.model")),
        ("hub", lambda: text.Embeddings.load("hub:maker/model")),
        ("encoder", lambda: text.Encoder("pipeline")),
        ("gensim", lambda: concepts.train(one_concept(), {"en": "points.csv"})),
        ("gensim", lambda: concepts.train_monolingual(one_concept(), {"en": "points.csv"})),
        ("faiss", approximate_search),
        ("dask", lambda: distributed.score_files(EXAMPLE / "pairs.tsv", "out", *vectors())),
        ("dask", lambda: distributed.persistence_files("points.csv", "out", by="1")),
        ("dask", lambda: distributed.score_frame(None, *vectors())),
        ("dask", lambda: distributed.persistence_bag(None)),
    ],
)
def test_a_function_names_its_missing_extra(bare, extra, feature):
    with pytest.raises(ImportError, match=re.escape(f"the extra isorips[{extra}]")):
        feature()


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("plot", "barcode points.csv --plot bars.png"),
        ("mesh", "barcode scan.ply"),
        ("parquet", f"score pairs.parquet {VECTORS}"),
        ("encoder", f"score {EXAMPLE}/pairs.tsv --encoder pipeline"),
        ("spacy", "convert pipeline out.vec"),
        ("dask", "barcode points.csv --by 1 --scheduler inproc://none -o out"),
    ],
)
def test_a_command_names_its_missing_extra_and_writes_nothing(bare, extra, command):
    before = set(Path().iterdir())
    result = CliRunner().invoke(main, command.split())
    assert result.exit_code == 1
    assert re.fullmatch(rf"Error: \w+ is not installed; .* isorips\[{extra}\]\n", result.output)
    assert set(Path().iterdir()) == before


def test_every_extra_that_the_source_names_exists():
    source = "".join(p.read_text("utf-8") for p in Path(isorips.__file__).parent.rglob("*.py"))
    named = set(re.findall(r'(?<![\w.])require\([^()]*, "([\w-]+)"\)', source))
    assert {"plot", "dask"} <= named <= set(re.findall(r"(?m)^([\w-]+) = \[", PYPROJECT))


def test_a_broken_package_is_not_called_missing(tmp_path, monkeypatch):
    (tmp_path / "half_installed.py").write_text("import its_lost_dependency")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModuleNotFoundError, match="No module named 'its_lost_dependency'"):
        require("half_installed", "plot")


@pytest.mark.parametrize("arguments", [["-c", "import isorips"], ["-m", "isorips", "--help"]])
def test_starting_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "isorips._native" in imported
    assert not imported & {*OPTIONAL, "scipy", "tqdm", "stopwordsiso", "wordfreq", "isorips.text"}
