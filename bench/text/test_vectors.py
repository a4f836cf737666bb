"""Loading word vectors, beside gensim. Ours are also checked, and by default normalised."""

import gzip

import numpy as np
import pytest

from isorips.text import Embeddings

SIZES = [(100_000, 300), (2_000_000, 10)]


def made_up(rows, width):
    """Words of 3 to 12 letters, a few not ASCII, and numbers of four decimals as in fastText's."""
    rng = np.random.default_rng(0)
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz" * 4 + "äéß"), (rows, 12))
    letters[np.arange(12) >= rng.integers(3, 13, (rows, 1))] = ""
    words = [f"{word}{i % 7 or ''}" for i, word in enumerate(letters.view("U12").ravel().tolist())]
    words = list(dict.fromkeys(words))
    words += [f"word{i}" for i in range(10, 10 + rows - len(words))]
    return words, (rng.standard_normal((rows, width), np.float32) / 10).round(4)


@pytest.fixture(scope="module", params=SIZES, ids=lambda size: "{}x{}".format(*size))
def workload(request, tmp_path_factory):
    """The table, and a function that gives the path of one of its files."""
    table = Embeddings(*made_up(*request.param), normalize=False)
    folder = tmp_path_factory.mktemp("vectors")

    def file(name):
        path = folder / name
        if not path.exists() and path.suffix == ".gz":
            path.write_bytes(gzip.compress(file(path.stem).read_bytes(), 6))
        elif not path.exists():
            table.save(path)
        return path

    yield table, file
    for path in folder.iterdir():
        path.unlink()


def title(table):
    return f"{len(table):,} words of {table.vectors.shape[1]} dimensions"


@pytest.mark.parametrize("contender", ["isorips", "isorips, one thread", "gensim"])
@pytest.mark.parametrize("name", ["v.vec", "v.vec.gz", "v.bin"])
def test_load(benchmark, workload, name, contender):
    table, file = workload
    path = file(name)
    benchmark.group = f"load {name[1:]}, {title(table)}"
    if contender == "gensim":
        load = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format
        found = benchmark.pedantic(lambda: load(path, binary=name == "v.bin"), rounds=1)
        words, vectors = found.index_to_key, found.vectors
    else:
        n_jobs = 1 if "one thread" in contender else None
        benchmark.pedantic(lambda: Embeddings.load(path, n_jobs=n_jobs), rounds=3)
        found = Embeddings.load(path, normalize=False)
        words, vectors = found.words, found.vectors
    assert words == table.words
    assert np.array_equal(vectors, table.vectors)


@pytest.mark.parametrize("contender", ["isorips", "gensim"])
def test_open_mapped_and_look_up(benchmark, workload, contender):
    table, file = workload
    words = table.words[:: len(table) // 20]
    benchmark.group = f"map and look up 20 words, {title(table)}"
    if contender == "gensim":
        keyed = pytest.importorskip("gensim.models").KeyedVectors
        path = str(file("v.bin").with_suffix(".kv"))
        keyed.load_word2vec_format(file("v.bin"), binary=True).save(path, separately=["vectors"])
        found = benchmark.pedantic(lambda: keyed.load(path, mmap="r")[words], rounds=3)
    else:
        path = file("v.isovec")

        def look_up():
            opened = Embeddings.load(path, normalize=False)
            return opened.vectors[opened._rows(words)]

        found = benchmark.pedantic(look_up, rounds=10)
    assert np.array_equal(found, table.vectors[:: len(table) // 20])
