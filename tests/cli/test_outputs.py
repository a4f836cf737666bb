"""What every command writes: whole or not at all, and never as a formula."""

import csv
import gzip
import os
import random
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from isorips._io import TableReader, as_text, atomic_writer, write_tsv
from isorips.cli import main
from isorips.concepts import Concepts
from isorips.distributed._folder import store_plan, stored_plan
from isorips.text import Embeddings

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=x", "a,=1+1", "b;=1+1", '="q"']
WORDS = [*"abcdefgh", *FORMULAS]
BOTH = "--source-vectors v.vec --target-vectors v.vec"
ALIGN = f"align {BOTH} --method procrustes --dictionary words.tsv"
PRINTING = [
    "--help",
    "barcode points.txt",
    f"score pairs.tsv {BOTH}",
    f"score pairs.tsv {BOTH} --explain 1",
    f"retrieve text text {BOTH}",
    f"translate a {BOTH}",
    f"evaluate words words.tsv {BOTH}",
    f"evaluate toy words.tsv {BOTH} --sentences 3 --words 3 --repeats 1",
    f"evaluate retrieval pairs.tsv {BOTH} --min-words 1 --candidates 4 -m isdm",
    f"evaluate quality pairs.tsv --gold gold {BOTH}",
    "concepts sizes concepts.json",
    "concepts lookup concepts.json en a",
    "concepts rewrite concepts.json en text",
    "concepts evaluate . -s en en rated.tsv",
]
WRITING = [
    "barcode points.txt -o out",
    "barcode points.txt --plot out.png",
    *(f"score pairs.tsv {BOTH} -o out{end}" for end in ("", ".gz", ".parquet")),
    f"score pairs.tsv {BOTH} --weights isdm=1 --save-combination out",
    f"evaluate quality pairs.tsv --train train.tsv --gold gold {BOTH} --save-combination out",
    f"retrieve text text {BOTH} -o out",
    f"translate a {BOTH} -o out",
    *(f"convert v.vec out.{end}" for end in ("vec", "bin.gz", "npz", "isovec")),
    f"{ALIGN} --source-output out --target-output other",
    "concepts build -d en de words.tsv -o out",
    "concepts rewrite concepts.json en text -o out",
    "concepts evaluate . -s en en rated.tsv -o out",
    "concepts expand concepts.json tokens.vec -o new",
    "concepts train --concepts concepts.json -c en text -o new --min-count 1 --paper --epochs 1",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = rng.normal(size=(len(WORDS), 4))
    for name in "v.vec", "en.vec":
        Embeddings(WORDS, table).save(name)
    np.savetxt("points.txt", table)
    lines = [" ".join(rng.choice(WORDS[:8], size)) for size in range(3, 15)]
    Path("text").write_text("\n".join(lines))
    for name, step in ("pairs.tsv", 1), ("train.tsv", 2):
        rows = (f"{line}\t{lines[i - step]}\t{i % 5}\n" for i, line in enumerate(lines))
        Path(name).write_text("source\ttarget\tgold\n" + "".join(rows))
    Path("words.tsv").write_text("".join(f"{word}\t{word}\n" for word in WORDS[:8]))
    Path("rated.tsv").write_text("a\tb\t1\nc\td\t2\ne\tf\t3\ng\th\t2\n")
    concepts = Concepts.from_lexicons({("en", "de"): [(word, word) for word in WORDS]})
    concepts.save("concepts.json")
    Embeddings([concept.id for concept in concepts][:4], table[:4]).save("tokens.vec")
    return tmp_path


def run(command, *more):
    return CliRunner().invoke(main, [*command.split(), *more], catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def size_limit(size):
    """Writes past so many bytes of a file fail, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("command", WRITING)
def test_a_full_disk_leaves_every_file_as_it_was(folder, command):
    for word, module in ("plot", "matplotlib.figure"), ("parquet", "pyarrow"), ("epochs", "gensim"):
        if word in command:
            pytest.importorskip(module)
    Path("out").write_text("an earlier result")
    before = contents(folder)
    with size_limit(20):
        result = run(command)
    assert result.exit_code == 1
    last = result.output.splitlines()[-1]
    assert last.startswith(("Error: out", "Error: new/"))
    assert last.endswith(": File too large")
    assert contents(folder) == before


def test_align_replaces_both_outputs_or_neither(folder):
    before = contents(folder)
    result = run(f"{ALIGN} --source-output a --target-output /dev/full")
    assert result.output.endswith("Error: /dev/full: No space left on device\n")
    assert contents(folder) == before


def test_a_full_disk_does_not_bar_a_clusters_folder():
    with size_limit(20), pytest.raises(OSError, match="manifest"):
        store_plan("run", {"inputs": []}, {"parts": []})
    assert stored_plan("run", {"inputs": []}) is None


@pytest.mark.parametrize("command", PRINTING)
def test_a_full_or_closed_standard_output(command, capsys, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    for sink, errors in ("/dev/full", ["Error: No space left on device"]), (writing, []):
        # Of a closed pipe, click silences the last flush that Python makes, but not this one.
        with suppress(BrokenPipeError), open(sink, "w") as file, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", file)
            patch.setattr(sys, "stderr", sys.stderr)  # click wraps it when a pipe closes
            with pytest.raises(SystemExit, match="1"):
                main(command.split())
        assert capsys.readouterr().err.splitlines() == errors


def test_python_adds_nothing_as_it_exits():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "isorips", "barcode", "points.txt"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device\n")


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_command_leaves_no_draft(folder, sent):
    before = contents(folder)
    command = [sys.executable, "-m", "isorips", "score", "-", *BOTH.split(), "-o", "out"]
    as_usual = partial(signal.signal, sent, signal.SIG_DFL)
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=as_usual) as child:
        while not any(folder.glob(".isorips-*")):
            child.stdin.write(b"source\ttarget\n" + b"a b\tc d\n" * 10_000)
        child.send_signal(sent)
    assert child.returncode == -sent
    assert contents(folder) == before


def column(path, name):
    table = TableReader(path, [[name]])
    return [cells[table.index(name)] for _, cells in table]


def assert_inert(path):
    """As a spreadsheet opens it: by commas if it is named .csv, and otherwise by tabs."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        for row in csv.reader(file, delimiter="," if ".csv" in path else "\t"):
            for cell in row:
                assert not cell.startswith(tuple("=+@\t\r"))
                assert not cell.startswith("-") or float(cell) <= 0


@pytest.mark.parametrize("out", ["out.tsv", "out.csv", "out.csv.gz"])
def test_users_text_is_inert_and_reads_back(out):
    texts = [f"{formula} a b" for formula in FORMULAS]
    Path("odd").write_text("\n".join(texts))
    Path("odd.tsv").write_text("source\ttarget\t=name\n" + "".join(f"{t}\ta\t{t}\n" for t in texts))
    texts_in_table = [text.removeprefix("'") for text in texts]  # there, that one is guarded
    Path("=rated").write_text(Path("rated.tsv").read_text())
    for command, more, name, expected in [
        (f"score odd.tsv {BOTH}", [], "=name", texts_in_table),
        (f"score odd odd {BOTH}", [], "source", texts),
        (f"retrieve odd odd {BOTH}", [], "query", texts),
        (f"translate {BOTH} -k 1", ["--", *FORMULAS], "translation", FORMULAS),
        ("concepts evaluate . -s en en =rated", [], "test", ["=rated"]),
    ]:
        assert run(f"{command} -o {out}", *more).exit_code == 0
        assert_inert(out)
        assert column(out, name) == expected
    Path("found.tsv").write_text(run("concepts lookup concepts.json en --", *FORMULAS).output)
    assert_inert("found.tsv")
    assert list(dict.fromkeys(column("found.tsv", "word"))) == FORMULAS


@pytest.mark.parametrize("name", ["table.tsv", "table.csv"])
def test_any_cell_reads_back(name):
    rng, letters = random.Random(0), "a1 \t\r\n\"',;=-\u2060\ufeff\u2028"
    cells = ("".join(rng.choices(letters, k=rng.randrange(6))) for _ in range(6000))
    rows = [[a, "x", b] for a, b in zip(cells, cells, strict=False)]
    with atomic_writer(name) as file:
        write_tsv(file, [["first", "second", "third"], *map(as_text, rows)])
    assert [row for _, row in TableReader(name, [["first", "third"]])] == rows
