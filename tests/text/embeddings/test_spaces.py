"""Whatever compares words across languages refuses unaligned vectors, and no others."""

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from isorips.cli import main
from isorips.text import Embeddings, align, explain, mine, retrieve, score_pairs, translate
from isorips.text._embeddings import seem_apart
from toy_languages import languages, parallel_text

USES = {
    "retrieve": retrieve,
    "mine": mine,
    "translate": lambda a, _, *vectors: translate(a[0].split(), *vectors),
    "explain": lambda a, b, *vectors: explain(a[0], b[0], *vectors, "clm"),
    **{
        name: lambda *given, name=name: score_pairs(*given, name)
        for name in ("clm", "inverse_clm", "nearest", "matching")
    },
}


def part(table, rows):
    return Embeddings([table.words[i] for i in rows], table.vectors[rows], normalize=False)


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_unaligned_vectors_are_refused_until_they_are_aligned(use):
    source, target = languages(dimensions=64)
    text = parallel_text(source, target, 3)
    with pytest.raises(ValueError, match="not aligned"):
        use(*text, source, target)
    pairs = list(zip(source.words, target.words, strict=True))
    use(*text, *align(source, target, "procrustes", dictionary=pairs))


@pytest.mark.parametrize("seed", range(5))
def test_aligned_tables_need_no_translations_in_common(seed):
    for rotate in False, True:
        source, target = languages(800, 64, noise=1, rotate=rotate, seed=seed)
        assert seem_apart(part(source, range(400)), part(target, range(400, 800))) == rotate


def test_a_space_without_main_directions_and_a_table_too_small_to_judge():
    rng = np.random.default_rng(0)
    words, vectors = list(map(str, range(600))), rng.normal(size=(2, 600, 50))
    first, other = (Embeddings(words, table) for table in vectors)
    assert not seem_apart(first, Embeddings(words, vectors.sum(axis=0)))
    assert seem_apart(first, other)
    assert not seem_apart(part(first, range(50)), other)


def test_real_vectors_in_any_order(data_dir):
    en, es = (Embeddings.load(data_dir / f"text/vectors/{code}.npz") for code in ("en", "es"))
    dictionary = data_dir / "text/lexicon-muse/en-es.0-5000.txt"
    for tables, apart in (
        ((en, es), True),
        (align(en, es, "procrustes", dictionary=dictionary), False),
    ):
        assert seem_apart(*tables) == apart
        assert seem_apart(*(part(table, np.argsort(table.words)) for table in tables)) == apart
        assert seem_apart(part(tables[0], range(300)), part(tables[1], range(-300, 0))) == apart


def test_the_score_command_refuses_or_aligns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source, target = languages(dimensions=64)
    text, pairs = (
        parallel_text(source, target, 5),
        list(zip(source.words, target.words, strict=True)),
    )
    for name, table, lines in zip("ab", (source, target), text, strict=True):
        table.save(f"{name}.isovec")
        (tmp_path / name).write_text("\n".join(lines))
    (tmp_path / "words").write_text("\n".join(map("\t".join, pairs)))
    line = "score a b --source-vectors a.isovec --target-vectors b.isovec -m clm -o out"
    assert "give --align" in CliRunner().invoke(main, line).output
    assert not (tmp_path / "out").exists()
    assert CliRunner().invoke(main, f"{line} --align procrustes --dictionary words").exit_code == 0
    expected = score_pairs(*text, *align(source, target, "procrustes", dictionary=pairs), "clm")
    found = np.genfromtxt("out", delimiter="\t", names=True)
    assert_allclose(found["clm"], expected["clm"], atol=1e-5)
