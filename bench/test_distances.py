"""Distances between diagrams, beside Hera, POT and GUDHI."""

import gzip
import re
import subprocess
import sys
from functools import cache, partial
from itertools import count
from time import perf_counter

import numpy as np
import pytest

import isorips
from peers import diagram_distances as peers

RTOL = 0.01
SENTENCES = 1000
HARD_SIZE = 1500
LARGE = 100_000
MEMORY_LIMIT = 1e9

each_workload = pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        pytest.param(kind, (n, n // shrink), id=f"{kind}-{n}x{n // shrink}")
        for kind in ("random", "H0", "H1")
        for n in (100, 1000, 5000)
        if (kind, n) != ("H0", 5000)  # Hera is slow on a line
        for shrink in (1, 2)
    ],
)


@cache
def diagram(kind, size, seed):
    """Uniform births with half-normal lifetimes, or the bars of a normal cloud in 10 dimensions."""
    rng = np.random.default_rng([size, seed])
    if kind == "random":
        births = rng.random(size)
        return np.column_stack([births, births + np.abs(rng.normal(size=size))])
    if kind == "H0":
        bars = isorips.persistence(rng.normal(size=(size + 1, 10)), maxdim=0).diagrams[0]
        return bars[np.isfinite(bars[:, 1])]
    for step in count():
        cloud = rng.normal(size=(int(size / 2 * 1.1**step), 10))
        bars = isorips.persistence(cloud, maxdim=1).diagrams[1]
        if len(bars) >= size:
            return rng.permutation(bars)[:size]


def measure(benchmark, name, distance, kind, sizes):
    """Times a distance for about half a second, and returns its value with the two diagrams."""
    pair = [diagram(kind, size, seed) for seed, size in enumerate(sizes)]
    benchmark.group = f"{name}, {kind} {sizes[0]} x {sizes[1]}"
    start = perf_counter()
    distance(*pair)
    rounds = np.clip(int(0.5 / (perf_counter() - start)), 1, 200)
    return benchmark.pedantic(distance, pair, rounds=int(rounds)), pair


@pytest.mark.parametrize("contender", ["isorips", "hera"])
@pytest.mark.parametrize("order", [1, 2])
@each_workload
def test_within_one_percent(benchmark, kind, sizes, order, contender):
    ours = partial(isorips.wasserstein, order=order)
    distance = partial(ours, rtol=RTOL) if contender == "isorips" else peers.hera(order, RTOL)
    found, pair = measure(benchmark, f"W{order} within 1%", distance, kind, sizes)
    assert 1 - 1e-12 <= found / ours(*pair) <= 1 + RTOL


@pytest.mark.filterwarnings("ignore:numItermax")
@pytest.mark.parametrize("contender", ["isorips", "pot"])
@pytest.mark.parametrize("order", [1, 2])
@each_workload
def test_exact(benchmark, kind, sizes, order, contender):
    ours = partial(isorips.wasserstein, order=order)
    distance = ours if contender == "isorips" else peers.pot(order)
    found, pair = measure(benchmark, f"W{order} exact", distance, kind, sizes)
    assert found == pytest.approx(ours(*pair), rel=1e-6)


def along(rng, size, start, direction, noise=0.0):
    """Uniform points on a segment, each moved by up to `noise` on both axes."""
    return start + rng.random((size, 1)) * direction + noise * rng.random((size, 2))


def upright(rng, size, height, noise=0.0):
    return along(rng, size, [0, noise], [0, height], noise)


def clusters(rng, size):
    steps = rng.integers([0, 1], [3, 4], (size, 2))
    return np.cumsum(steps, axis=1) + 1e-4 * rng.random((size, 2))


# Each makes diagram k, 0 or 1, of a pair between which many matchings tie, or nearly.
HARD = {
    "H0 and one bar": lambda rng, n, k: np.r_[upright(rng, n, 1 + k / 5), [[0.1, 0.2 + k]]],
    "H0 and H1": lambda rng, n, k: np.r_[upright(rng, n, 1 + k / 5), diagram("random", n // 10, k)],
    "noisy H0": lambda rng, n, k: upright(rng, n, 1 + k / 5, 1e-3),
    "slanted": lambda rng, n, k: along(rng, n, [0, 0.1], [1, 2]),
    "noisy slanted": lambda rng, n, k: along(rng, n, [0, 0.1], [1, 2], 1e-3),
    "equal lifetimes": lambda rng, n, k: along(rng, n, [0, 1], [1, 1]),
    "two lines": lambda rng, n, k: along(rng, n, [0, 1 + k / 2], [1, 1]),
    "three births": lambda rng, n, k: (
        upright(rng, n, 1 + k / 5) + rng.integers(3, size=(n, 1)) / 10
    ),
    "parabola": lambda rng, n, k: (1 + rng.random((n, 1))) ** [1, 2],
    "far apart": lambda rng, n, k: diagram("random", n, k) + np.array([k, 9 + 2 * k]),
    "nested": lambda rng, n, k: rng.normal(size=(n, 2)) / 1000**k + np.array([0, 30]),
    "clusters": lambda rng, n, k: clusters(rng, n),
}


@pytest.mark.filterwarnings("ignore:numItermax")
@pytest.mark.parametrize("contender", ["isorips", "pot"])
@pytest.mark.parametrize(("order", "ground"), [(1, np.inf), (1, 2), (2, 2)])
@pytest.mark.parametrize("family", HARD)
def test_hard(benchmark, family, order, ground, contender):
    rng = np.random.default_rng(0)
    pair = [HARD[family](rng, HARD_SIZE, k) for k in (0, 1)]
    ours = partial(isorips.wasserstein, order=order, ground=ground)
    distance = ours if contender == "isorips" else peers.pot(order, ground)
    benchmark.group = f"W{order} exact, ground {ground}, {family} {HARD_SIZE}"
    assert benchmark.pedantic(distance, pair) == pytest.approx(ours(*pair), rel=1e-6)


@pytest.mark.parametrize("contender", ["isorips", "gudhi", "hera"])
@each_workload
def test_bottleneck(benchmark, kind, sizes, contender):
    peer = getattr(peers, f"{contender}_bottleneck", None)
    distance = peer() if peer else isorips.bottleneck
    found, pair = measure(benchmark, "bottleneck", distance, kind, sizes)
    assert found == pytest.approx(isorips.bottleneck(*pair), rel=1e-6)


@pytest.fixture(scope="module")
def sentence_diagrams(data_dir):
    """H1 of news sentences. A word counts once, since Hera can hang on repeated points."""
    with np.load(data_dir / "text/vectors/en.npz") as table:
        rows = {word: row for row, word in enumerate(table["words"].tolist())}
        vectors = table["vectors"].astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with gzip.open(
        data_dir / "text/parallel-wmt-news/en-de.tsv.gz", "rt", encoding="utf-8"
    ) as file:
        column = next(file).split().index("en")
        sentences = [line.split("\t")[column].lower() for line in file]
    chosen = np.random.default_rng(0).choice(len(sentences), SENTENCES, replace=False)
    known = [{rows[w] for w in re.findall(r"\w+", sentences[k]) if w in rows} for k in chosen]
    return [isorips.persistence(vectors[sorted(words)], maxdim=1).diagrams[1] for words in known]


@pytest.mark.parametrize("contender", ["isorips", "hera"])
def test_all_pairs(benchmark, sentence_diagrams, contender):
    benchmark.group = f"W1 for all pairs of {SENTENCES} sentence diagrams"
    if contender == "isorips":
        found = benchmark.pedantic(isorips.pairwise_distances, (sentence_diagrams,), rounds=5)
    else:
        found = benchmark.pedantic(peers.all_pairs, (peers.hera(1, RTOL), sentence_diagrams))
    np.testing.assert_allclose(found, isorips.pairwise_distances(sentence_diagrams), rtol=RTOL)


# A process of its own, so that the peak is this job's. It is read from /proc, since a child's
# ru_maxrss starts at its parent's.
LARGE_PROGRAM = """
import sys, numpy, isorips
isorips.wasserstein(*numpy.load(sys.argv[1]), order=float(sys.argv[2]), rtol=float(sys.argv[3]))
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("contender", ["isorips"])
@pytest.mark.parametrize("order", [1, 2])
def test_large(benchmark, tmp_path, order, contender):
    path = tmp_path / "diagrams.npy"
    np.save(path, [diagram("random", LARGE, seed) for seed in (0, 1)])
    command = [sys.executable, "-c", LARGE_PROGRAM, path, str(order), str(RTOL)]
    benchmark.group = f"W{order} within 1%, random {LARGE} x {LARGE}"
    peak = 1024 * int(benchmark.pedantic(subprocess.check_output, (command,)))
    benchmark.extra_info["peak MB"] = round(peak / 1e6)
    assert peak < MEMORY_LIMIT
