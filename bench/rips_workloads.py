"""Inputs for the Rips benchmarks: fifteen standard ones, others of many kinds, and hard ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform


@dataclass(frozen=True)
class Problem:
    data: np.ndarray | sparse.coo_matrix
    maxdim: int
    threshold: float = inf
    coeff: int = 2
    precomputed: bool = False
    options: dict = field(default_factory=dict)  # further arguments, which only isorips takes


@dataclass(frozen=True)
class Workload:
    make: Callable[..., np.ndarray]  # from a random generator, or from the data folder
    maxdim: int
    threshold: float = inf
    coeff: int = 2
    precomputed: bool = False
    public_data: bool = False

    def problem(self, data_dir: Path | None) -> Problem:
        data = self.make(data_dir if self.public_data else np.random.default_rng(0))
        return Problem(data, self.maxdim, self.threshold, self.coeff, self.precomputed)


def stored(name, maxdim, threshold=inf, rows=None):
    def load(folder):
        return np.loadtxt(next((folder / "rips").glob(f"{name}.*")), max_rows=rows)

    return Workload(
        load, maxdim, threshold, precomputed=name[:3] in ("fra", "cel"), public_data=True
    )


def words(language, start, stop, maxdim):
    def load(folder):
        with np.load(folder / f"text/vectors/{language}.npz") as table:
            return unit(table["vectors"][start:stop].astype(float))

    return Workload(load, maxdim, public_data=True)


def unit(points):
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def circle(rng, n):
    angles = rng.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angles), np.sin(angles)] + 0.1 * rng.normal(size=(n, 2))


def torus(rng, n):
    around, across = rng.uniform(0, 2 * np.pi, (2, n))
    radii = 2 + np.cos(across)
    return np.c_[radii * np.cos(around), radii * np.sin(around), np.sin(across)]


def polymer(rng, n):
    """A chain of unit bonds, each near the direction of the last and drawn toward the origin."""
    atoms, bond = [np.zeros(3)], np.ones(3)
    for _ in range(n - 1):
        bond = unit((bond + rng.normal(size=3) - 0.08 * atoms[-1])[None])[0]
        atoms.append(atoms[-1] + bond)
    return np.array(atoms)


def delays(rng, n, dimension):
    """A time-delay embedding of two tones and noise."""
    times = np.arange(n + 7 * dimension) * 0.21
    signal = np.sin(times) + 0.7 * np.sin(np.sqrt(2) * times) + 0.05 * rng.normal(size=len(times))
    return np.column_stack([signal[7 * k : 7 * k + n] for k in range(dimension)])


def network(rng, n, degree):
    """Preferential attachment with closed triangles, under random weights."""
    edges, ends = set(), [0]
    neighbours = [[] for _ in range(n)]
    for new in range(1, n):
        old = ends[rng.integers(len(ends))]
        for _ in range(degree // 2):
            if old != new and (old, new) not in edges:
                edges.add((old, new))
                neighbours[old].append(new)
                ends += [old, new]
            pool = neighbours[old] if rng.random() < 0.6 and neighbours[old] else ends
            old = pool[rng.integers(len(pool))]
            neighbours[new] = neighbours[new] or [old]
    rows, columns = np.array(sorted(edges)).T
    return sparse.coo_matrix((rng.uniform(0.1, 1, len(rows)), (rows, columns)), shape=(n, n))


def erdos(rng, n, degree):
    return sparse.triu(sparse.random(n, n, degree / n, random_state=rng), 1).tocoo()


def paths(rng, n, unweighted):
    return sparse.csgraph.shortest_path(
        network(rng, n, 4).tocsr(), directed=False, unweighted=unweighted
    )


def random_matrix(rng, n):
    return squareform(rng.random(n * (n - 1) // 2))


def blobs(rng, n):
    """Twelve clusters whose widths span two orders of magnitude."""
    which = rng.integers(12, size=n)
    widths = 10 ** rng.uniform(-2, 0, (12, 1))
    return 3 * rng.normal(size=(12, 3))[which] + widths[which] * rng.normal(size=(n, 3))


def matrix(make, maxdim):
    return Workload(make, maxdim, precomputed=True)


STANDARD = {
    "sphere3_192": stored("sphere3_192", 2),
    "fractal_r_512": stored("fractal_r_512", 2),
    "celegans_297": stored("celegans_297", 2),
    "random16_50": stored("random16_50", 7),
    "o3_1024": stored("o3_1024", 3, 1.8),
    "o3_4096": stored("o3_4096", 3, 1.4),
    "torus4_50000": stored("torus4_50000", 2, 0.15),
    "dragon_2000": stored("dragon_2000", 1),
    "circle_1000": Workload(lambda rng: circle(rng, 1000), 1),
    "cube3_5000": Workload(lambda rng: rng.random((5000, 3)), 1),
    "gauss300_2000": Workload(lambda rng: rng.normal(size=(2000, 300)), 1),
    "gauss300_300": Workload(lambda rng: rng.normal(size=(300, 300)), 2),
    "words_3000": words("en", 0, 3000, 1),
    "words_500": words("en", 1000, 1500, 2),
    "torus3_500": Workload(lambda rng: torus(rng, 500), 2, coeff=47),
}

OTHERS = {
    "polymer_3000": Workload(lambda rng: polymer(rng, 3000), 1),
    "polymer_400": Workload(lambda rng: polymer(rng, 400), 2),
    "polymer_8000": Workload(lambda rng: polymer(rng, 8000), 2, 1.5),
    "delays10_2000": Workload(lambda rng: delays(rng, 2000, 10), 1),
    "delays4_400": Workload(lambda rng: delays(rng, 400, 4), 2, coeff=3),
    "blobs_4000": Workload(lambda rng: blobs(rng, 4000), 1),
    "lattice_2000": Workload(lambda rng: rng.integers(0, 14, (2000, 3)).astype(float), 1),
    "hamming_300": matrix(lambda rng: squareform(pdist(rng.random((300, 24)) < 0.5, "hamming")), 2),
    "hops_2000": matrix(lambda rng: paths(rng, 2000, True), 1),
    "paths_400": matrix(lambda rng: paths(rng, 400, False), 2),
    "network_20000": matrix(lambda rng: network(rng, 20000, 16), 1),
    "network_5000": matrix(lambda rng: network(rng, 5000, 30), 2),
    "random_500": matrix(lambda rng: random_matrix(rng, 500), 1),
    "random_150": matrix(lambda rng: random_matrix(rng, 150), 2),
    "german_2000": words("de", 2000, 4000, 1),
    "spanish_400": words("es", 500, 900, 2),
}

# Inputs that leave little to skip: found by looking for our smallest speed-ups.
HARDEST = {
    "random_100": matrix(lambda rng: random_matrix(rng, 100), 1),
    "levels5_600": matrix(lambda rng: np.ceil(5 * random_matrix(rng, 600)), 1),
    "erdos_20000": matrix(lambda rng: erdos(rng, 20000, 10), 1),
    "gauss768_600": Workload(lambda rng: rng.normal(size=(600, 768)), 1),
    "gauss50_2000": Workload(lambda rng: rng.normal(size=(2000, 50)), 1, 9.0),
}

# Ripser++'s paper takes these a dimension higher than STANDARD does, and o3_4096 as it is there.
# Its dragon is another sample, of 1,000 points.
RIPSER_PLUS_PLUS = {
    "celegans_297_H3": stored("celegans_297", 3),
    "sphere3_192_H3": stored("sphere3_192", 3),
    "dragon_1000_H2": stored("dragon_2000", 2, rows=1000),
    "dragon_2000_H2": stored("dragon_2000", 2),
}

SUITES = {"standard": STANDARD, "other": OTHERS, "hardest": HARDEST, "higher": RIPSER_PLUS_PLUS}
