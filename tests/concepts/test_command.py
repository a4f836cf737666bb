import csv

import pytest
from click.testing import CliRunner

from isorips.cli import main
from isorips.concepts import Concepts

SMALL = "--dimension", 24, "--window", 2, "--epochs", 3, "-j", 1


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, ["concepts", *map(str, arguments)], **options)
    assert result.exit_code == status, result.output
    assert isinstance(result.exception, SystemExit | None)
    return result


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_build_look_up_and_rewrite(tmp_path):
    (tmp_path / "d.tsv").write_text("hot dog\tWürstchen\nsum\t=Summe\n", "utf-8")
    built = run("build", "-d", "en", "de", "d.tsv", "-o", "c.json")
    assert "2 concepts of 4 words in de, en" in built.output
    assert run("sizes", "c.json").stdout == "words\tconcepts\n2\t2\n"
    _, identifier, *member = (
        run("lookup", "c.json", "en", "Hot Dog").stdout.split("\n")[1].split("\t")
    )
    assert member == ["de", "würstchen"]
    assert "\t'=summe" in run("lookup", "c.json", "en", "sum").stdout
    assert "in no concept: cat" in run("lookup", "c.json", "en", "cat", status=1).output
    rewritten = run("rewrite", "c.json", "en", "-", input="A hot dog!\n\nBye")
    assert rewritten.stdout == f"en:a {identifier}\n\nen:bye\n"
    run("rewrite", "c.json", "en", "d.tsv", "-o", "c.json", status=2)
    run("build", "-d", "en", "de", "d.tsv", "-o", "d.tsv", status=2)
    assert "cannot be read as concepts" in run("sizes", "d.tsv", status=1).output


def test_from_dictionaries_and_corpora_to_a_table_of_results(world, tmp_path):
    pytest.importorskip("gensim")
    corpora = "-c", "en", world.corpora["en"], "-c", "de", world.corpora["de"]
    lexicon = "-d", "en", "de", world.lexicons["en", "de"]
    test = "en", "de", world.tests["en", "de"]
    training = "train", *corpora, *lexicon, *SMALL
    run(*training, "--hold-out", *test, "-o", "ours", "--save-tokens", "t.bin")
    run(*training, "--monolingual", "-o", "alone")
    run("expand", "ours/concepts.json", "t.bin", *corpora, "--refine", "-o", "again")
    assert (tmp_path / "again/de.vec").read_bytes() == (tmp_path / "ours/de.vec").read_bytes()
    words = world.words["en"]
    (tmp_path / "s").write_text("".join(f"{words[0]} {words[i]} {i}\n" for i in range(9)) + "a b 1")
    asked = "-t", *test, "-s", "en", "en", "s"
    table = run("evaluate", "ours", *asked, "--monolingual", "alone", *lexicon).stdout
    rows = {
        (r["system"], r["measure"]): r for r in csv.DictReader(table.split("\n"), delimiter="\t")
    }
    for system in "ours", "monolingual + RCSLS":
        row = rows[system, "P@10"]
        assert float(row["low"]) < float(row["value"]) >= 0.85
        assert (row["count"], row["coverage"]) == ("20", "1.0000")
    assert rows["monolingual", "Spearman"]["coverage"] == "0.9000"
    assert "alone: the concepts hold 20" in run("evaluate", "alone", *asked, status=1).output
    assert "already holds vectors" in run(*training, "-o", "ours", status=2).output
    ready = "train", *corpora, "--concepts", "alone/concepts.json", "-o", "leaky"
    assert "the concepts hold 20" in run(*ready, "--hold-out", *test, status=1).output


def test_build_train_and_python_make_the_same_concepts(tmp_path):
    pytest.importorskip("gensim")
    chain = [(f"e{'x' * i}", f"d{'x' * j}") for i in range(12) for j in (i, i + 1)]
    (tmp_path / "d.txt").write_text("".join(f"{a} {b}\n" for a, b in chain))
    corpora = {"en": "en.txt", "de": "de.txt"}
    for path, words in zip(corpora.values(), zip(*chain, strict=True), strict=True):
        (tmp_path / path).write_text(f"{' '.join(words)}\n" * 20)
    lexicon, text = ["-d", "en", "de", "d.txt"], ["-c", "en", "en.txt", "-c", "de", "de.txt"]

    def built(*arguments, **options):
        return list(Concepts.from_lexicons({("en", "de"): chain}, *arguments, **options))

    run("build", *lexicon, *text, "-o", "frequent.json")
    run("train", *lexicon, *text, *SMALL, "-o", "frequent")
    run("build", *lexicon, "-o", "random.json")
    run("train", *lexicon, *text, *SMALL, "--roots", "random", "-o", "random")
    assert built(corpora=corpora) == built(1, corpora=corpora) != built(4, corpora=corpora)
    assert built() == built(4) != built(1)
    for name, expected in ("frequent", built(corpora=corpora)), ("random", built()):
        assert list(Concepts.load(f"{name}.json")) == expected
        assert list(Concepts.load(f"{name}/concepts.json")) == expected
