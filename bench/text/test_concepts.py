"""Rewriting beside a plain Python loop, its memory, and the growth of building concepts."""

import cProfile
import gzip
import random
import time
import tracemalloc
from itertools import islice

import pytest

from isorips.concepts import Concepts
from peers import regex_rewriting


@pytest.fixture(scope="module")
def concepts(data_dir):
    return Concepts.from_lexicons({("en", "de"): data_dir / "text/lexicon-muse/en-de.txt.gz"})


@pytest.fixture(scope="module", params=["en", "de"])
def corpus(request, data_dir, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / request.param
    packed = data_dir / f"text/mono-wikipedia/{request.param}.txt.gz"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


@pytest.mark.parametrize("contender", ["isorips", "isorips, one thread", "re and dict"])
def test_rewriting(benchmark, concepts, corpus, contender, tmp_path):
    language, output = corpus.name, tmp_path / "out"
    benchmark.group = f"rewriting 5 million words of {language}"
    identifiers = {word.casefold(): c.id for c in concepts for word in c.words(language)}
    run = {
        "isorips": lambda: concepts.rewrite_file(corpus, language, output),
        "isorips, one thread": lambda: concepts.rewrite_file(corpus, language, output, n_jobs=1),
        "re and dict": lambda: regex_rewriting.rewrite_file(identifiers, language, corpus, output),
    }[contender]
    benchmark.pedantic(run, setup=lambda: output.unlink(missing_ok=True), rounds=5)
    with corpus.open(encoding="utf-8") as before, output.open(encoding="utf-8") as after:
        pairs = list(islice(zip(before, after, strict=True), 5000))
    # The two differ on phrases, decimals and contractions, so lines of plain words are compared.
    plain = [pair for pair in pairs if pair[0].rstrip(".\n").replace(" ", "").isalpha()]
    agreeing = [new.split() == concepts.rewrite(old, language, tag=True) for old, new in plain]
    assert sum(agreeing) >= 0.98 * len(plain) > 0


def test_memory_of_rewriting(benchmark, concepts, corpus):
    benchmark.group = f"rewriting {corpus.name} ten times over"

    def peak(copies):
        tracemalloc.start()
        concepts.rewrite_file([corpus] * copies, corpus.name, "/dev/null")
        try:
            return tracemalloc.get_traced_memory()[1] / 1e6
        finally:
            tracemalloc.stop()

    concepts.rewrite("", corpus.name, tag=True)
    once, tenfold = peak(1), benchmark.pedantic(peak, (10,))
    benchmark.extra_info.update({"MB at peak": round(tenfold), "MB for one copy": round(once)})
    assert tenfold < 1.3 * once


@pytest.mark.parametrize("contender", ["isorips"])
def test_building(benchmark, contender):
    benchmark.group = "building concepts from 200,000 pairs"

    def lexicon(size):
        rng = random.Random(0)
        words = [
            (f"s{rng.randrange(size // 2)}", f"t{rng.randrange(size // 2)}") for _ in range(size)
        ]
        return {("en", "de"): words}

    def seconds(pairs):
        start = time.process_time()
        Concepts.from_lexicons(pairs)
        return time.process_time() - start

    def calls(pairs):
        with cProfile.Profile() as profile:
            Concepts.from_lexicons(pairs)
        return sum(entry.callcount for entry in profile.getstats())

    small, large = lexicon(20_000), lexicon(200_000)
    tenth = min(seconds(small) for _ in range(3))
    whole = benchmark.pedantic(seconds, (large,), rounds=3)
    benchmark.extra_info["times the time for 20,000"] = round(whole / tenth, 1)
    assert whole < 25 * tenth  # linear but for the cache; quadratic would be 100
    growth = calls(large) / calls(small)
    benchmark.extra_info["times the calls"] = round(growth, 1)
    assert growth < 10.5
