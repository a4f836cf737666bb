"""Large inputs, each drawn by a function of a random generator and a size."""

from functools import partial

import numpy as np
from scipy import sparse

from rips_workloads import blobs, circle, delays, torus, unit


def cube(rng, n, dimension=3):
    return rng.random((n, dimension))


def _turned(rng, radii, *others):
    """Points at those distances from an axis, at random angles about it."""
    angles = rng.uniform(0, 2 * np.pi, len(radii))
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), *others])


def annulus(rng, n):
    return _turned(rng, np.sqrt(rng.uniform(0.25, 1, n)))


def solid_torus(rng, n):
    across, height = _turned(rng, 0.8 * np.sqrt(rng.random(n))).T
    return _turned(rng, 2 + across, height)


def ring(rng, n, dimension, noise):
    points = noise * rng.normal(size=(n, dimension))
    points[:, :2] += _turned(rng, np.ones(n))
    return points


def swiss_roll(rng, n):
    angles = 1.5 * np.pi * (1 + 2 * rng.random(n))
    sheet = np.c_[angles * np.cos(angles), 21 * rng.random(n), angles * np.sin(angles)]
    return sheet + 0.5 * rng.normal(size=(n, 3))


def lorenz(rng, n):
    """The classic attractor, every 0.01 of time, by Euler steps of a quarter of that."""
    (x, y, z), h, path = (1 + rng.random(3)).tolist(), 0.0025, []
    for _ in range(4 * (n + 1000)):
        x, y, z = x + h * 10 * (y - x), y + h * (x * (28 - z) - y), z + h * (x * y - 8 / 3 * z)
        path.append((x, y, z))
    return np.array(path[4000::4])


def clusters(rng, n, dimension):
    centres = 3 * rng.normal(size=(12, dimension))
    return centres[rng.integers(12, size=n)] + rng.normal(size=(n, dimension))


def joined_hubs(rng, n):
    """Two vertices joined to all, and a path through the others: about 3n edges."""
    rest = np.arange(2, n)
    rows, columns = np.r_[0, 0 * rest, 0 * rest + 1, rest[:-1]], np.r_[1, rest, rest, rest[1:]]
    return sparse.coo_matrix((rng.random(len(rows)), (rows, columns)), shape=(n, n))


SHAPES = {
    "square": partial(cube, dimension=2),
    "cube": cube,
    "cube5": partial(cube, dimension=5),
    "cube8": partial(cube, dimension=8),
    "gauss16": lambda rng, n: rng.normal(size=(n, 16)),
    "gauss50": lambda rng, n: rng.normal(size=(n, 50)),
    "circle": circle,
    "annulus": annulus,
    "solid_torus": solid_torus,
    "thin_torus": lambda rng, n: torus(rng, n) + 0.03 * rng.normal(size=(n, 3)),
    "sphere": lambda rng, n: unit(rng.normal(size=(n, 3))) + 0.05 * rng.normal(size=(n, 3)),
    "swiss_roll": swiss_roll,
    "lorenz": lorenz,
    "delays3": partial(delays, dimension=3),
    "delays6": partial(delays, dimension=6),
    "ring3": partial(ring, dimension=3, noise=0.1),
    "ring40": partial(ring, dimension=40, noise=0.05),
    "ring50": partial(ring, dimension=50, noise=0.08),
    "blobs": blobs,
    "clusters50": partial(clusters, dimension=50),
    "lattice": lambda rng, n: rng.integers(0, round(n ** (1 / 3)), (n, 3)).astype(float),
    "repeats": lambda rng, n: rng.integers(0, 6, (n, 2)).astype(float),
    "walk": lambda rng, n: rng.normal(size=(n, 3)).cumsum(axis=0),
    "joined_hubs": joined_hubs,
}
