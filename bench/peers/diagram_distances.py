"""The peers' distances between diagrams, by default on the maximum norm. Each skips if missing."""

from itertools import combinations

import numpy as np
import pytest


def hera(order, rtol):
    distance = pytest.importorskip("gudhi.hera").wasserstein_distance
    return lambda a, b: distance(a, b, order=order, internal_p=np.inf, delta=rtol)


def pot(order, ground=np.inf):
    pytest.importorskip("ot")
    distance = pytest.importorskip("gudhi.wasserstein").wasserstein_distance
    return lambda a, b: distance(a, b, order=order, internal_p=ground)


def gudhi_bottleneck():
    return pytest.importorskip("gudhi").bottleneck_distance


def hera_bottleneck():
    distance = pytest.importorskip("gudhi.hera").bottleneck_distance
    return lambda a, b: distance(a, b, delta=0)


def all_pairs(distance, diagrams):
    table = np.zeros((len(diagrams), len(diagrams)))
    for i, j in combinations(range(len(diagrams)), 2):
        table[i, j] = table[j, i] = distance(diagrams[i], diagrams[j])
    return table
