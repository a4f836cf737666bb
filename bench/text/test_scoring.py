"""From raw text to scores: time beside a loop over the peers, and memory at a million pairs."""

import subprocess
import sys
from itertools import cycle, islice

import numpy as np
import pytest

from isorips.text import Embeddings, score_pairs
from isorips.text._jobs.pair_files import PairFile
from isorips.text._scoring.transport import ENTROPY
from peers import sentence_pipeline

PAIRS = 10_000
MANY_PAIRS = 1_000_000
MEMORY_LIMIT = 500e6


@pytest.fixture(scope="module")
def vector_files(data_dir):
    return [str(data_dir / f"text/vectors/{code}.npz") for code in ("en", "de")]


@pytest.fixture(scope="module")
def spaces(vector_files):
    return [Embeddings.load(path) for path in vector_files]


@pytest.fixture(scope="module")
def news(data_dir):
    batches = PairFile([data_dir / "text/parallel-wmt-news/en-de.tsv.gz"], source="en", target="de")
    pairs = [pair for b in batches for pair in zip(b.sources, b.targets, strict=True)]
    return [pairs[i] for i in np.random.default_rng(0).permutation(len(pairs))]


@pytest.mark.parametrize("contender", ["isorips", "loop"])
@pytest.mark.parametrize("workload", ["opd0+opd1", "isdm", "osdm"])
def test_scoring(benchmark, news, spaces, workload, contender):
    methods = workload.split("+")
    if "opd0" in methods:
        pytest.importorskip("redzed_tda")
    sides = list(zip(*news[:PAIRS], strict=True))
    languages = [sentence_pipeline.Language(space) for space in spaces]

    def fresh_tables():
        """No round profits from the look-ups that an earlier one remembered."""
        tables = [Embeddings(space.words, space.vectors, normalize=False) for space in spaces]
        return (*sides, *tables, methods), {}

    benchmark.group = f"text to {workload}, {PAIRS} news pairs"
    if contender == "isorips":
        found = benchmark.pedantic(score_pairs, setup=fresh_tables, rounds=5)
    else:
        found = benchmark.pedantic(sentence_pipeline.score_pairs, (*sides, *languages, methods))

    # The loop splits compounds otherwise, and a repeated word's equal edges are a free choice.
    def comparable(sentence, space, language):
        words = [space.words[row] for row in language.rows(sentence)]
        return words == space.known_words(sentence) and len(set(words)) == len(words)

    chosen = [i for i in range(1000) if all(map(comparable, news[i], spaces, languages))]
    assert len(chosen) > 100
    sample = [[side[i] for i in chosen] for side in sides]
    if contender == "isorips":
        other = sentence_pipeline.score_pairs(*sample, *languages, methods)
    else:
        other = score_pairs(*sample, *spaces, methods)
    for name in methods:
        np.testing.assert_allclose(found[name][chosen], other[name], atol=1e-4)


@pytest.mark.parametrize("contender", ["isorips", "POT"])
def test_clm(benchmark, news, spaces, contender):
    """From word vectors to Sinkhorn's cost, with both sides in the English space."""
    ot = pytest.importorskip("ot")
    table = spaces[0]
    clouds = [table.vectors[table._rows(table.known_words(en))] for en, _ in news[: PAIRS // 5]]
    clouds = [cloud.astype(np.float64) for cloud in clouds if len(cloud)]
    sides = clouds[:-1], clouds[1:]

    def ours(sources, targets):
        return score_pairs(sources, targets, methods="clm")["clm"]

    def pot(sources, targets):
        costs = (1 - x @ y.T for x, y in zip(sources, targets, strict=True))
        return [ot.sinkhorn2([], [], c, ENTROPY, numItermax=10_000, warn=False) for c in costs]

    benchmark.group = f"vectors to clm, {PAIRS // 5} pairs"
    own, other = (ours, pot) if contender == "isorips" else (pot, ours)
    found = benchmark.pedantic(own, sides, rounds=3)
    np.testing.assert_allclose(found[:100], other(*(side[:100] for side in sides)), atol=1e-4)


@pytest.mark.parametrize("contender", ["isorips"])
def test_gsdm(benchmark, news, spaces, contender):
    """No peer searches the orders of both sentences."""
    sides = list(zip(*news[: PAIRS // 10], strict=True))
    benchmark.group = f"text to gsdm, {PAIRS // 10} news pairs"
    found = benchmark.pedantic(score_pairs, (*sides, *spaces, ["gsdm", "isdm"]), rounds=3)
    assert np.nanmean(found["gsdm"]) < np.nanmean(found["isdm"])


# A child's ru_maxrss starts at its parent's, so the peak is read from /proc.
REPORT_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
pairs, source_vectors, target_vectors, output = sys.argv[1:]
"""
PROGRAMS = {
    "function": """
from isorips.text import Embeddings
from isorips.text import score_pairs
def column(i):
    return (line.split("\\t")[i] for line in open(pairs, encoding="utf-8", newline="\\n"))
tables = map(Embeddings.load, (source_vectors, target_vectors))
print(f"{len(score_pairs(column(0), column(1), *tables)['opd1']):,} pairs")
""",
    "command": """
from isorips.cli import main
main(["score", pairs, "--no-header", "-o", output,
      "--source-vectors", source_vectors, "--target-vectors", target_vectors])
""",
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("interface", PROGRAMS)
@pytest.mark.parametrize("contender", ["isorips"])
def test_memory(benchmark, news, spaces, vector_files, tmp_path, interface, contender):
    """The whole process's peak, interpreter and libraries included, less the two tables."""
    files = tmp_path / "pairs.tsv", tmp_path / "scores.tsv"
    with files[0].open("w", encoding="utf-8") as file:
        file.writelines(f"{a}\t{b}\n" for a, b in islice(cycle(news), MANY_PAIRS))
    program = REPORT_PEAK + PROGRAMS[interface]
    command = [sys.executable, "-c", program, files[0], *vector_files, files[1]]
    benchmark.group = f"a million pairs, {interface}"
    output = benchmark.pedantic(subprocess.check_output, (command,), {"text": True})
    for path in files:
        path.unlink(missing_ok=True)
    beyond = int(output.split()[-1]) * 1024 - sum(space.vectors.nbytes for space in spaces)
    benchmark.extra_info["MB beyond the vectors"] = round(beyond / 1e6)
    print(f"{interface}: {beyond / 1e6:.0f} MB beyond the vectors")
    assert f"{MANY_PAIRS:,} pairs" in output
    assert beyond < MEMORY_LIMIT
