"""The sentence methods as their definitions read: SciPy, a textbook reduction, a padded matrix."""

from itertools import combinations

import numpy as np
from scipy.ndimage import zoom
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist, squareform


def finite_bars(matrix, dim):
    """(birth, death, u, v) for each finite bar, where uv is its death edge."""

    def last_edge(simplex):
        return max(((matrix[e], *e) for e in combinations(simplex, 2)), default=(0.0, *simplex))

    faces, cofaces = (
        sorted(combinations(range(len(matrix)), size), key=last_edge) for size in (dim + 1, dim + 2)
    )
    position = {face: i for i, face in enumerate(faces)}
    reduced, bars = {}, []
    for simplex in cofaces:
        column = sum(1 << position[face] for face in combinations(simplex, dim + 1))
        while column.bit_length() in reduced:
            column ^= reduced[column.bit_length()]
        if column:
            reduced[column.bit_length()] = column
            bars.append((last_edge(faces[column.bit_length() - 1])[0], *last_edge(simplex)))
    return np.array([bar for bar in bars if bar[1] > bar[0]]).reshape(-1, 4)


def diagram_distance(a, b):
    """Order 2. An unmatched point goes to the diagonal, and to the mean of any positions."""

    def unmatched(points):
        positions = points[:, 2:] - points[:, 2:].sum(axis=0) / max(len(points), 1)
        return (points[:, 1] - points[:, 0]) ** 2 / 2 + (positions**2).sum(axis=1)

    costs = np.zeros((len(a) + len(b),) * 2)
    costs[: len(a), : len(b)] = cdist(a, b, "sqeuclidean")
    costs[: len(a), len(b) :] = unmatched(a)[:, None]
    costs[len(a) :, : len(b)] = unmatched(b)
    return np.sqrt(costs[linear_sum_assignment(costs)].sum())


def zoomed_distance(a, b, assign):
    """osdm if `assign`, and otherwise isdm."""
    small, large = sorted((a, b), key=len)
    if len(small) < len(large):
        small = zoom(small, len(large) / len(small), order=3, mode="mirror")
    if not assign:
        return np.linalg.norm(large - small)
    costs = cdist(np.sort(large, axis=0).T, np.sort(small, axis=0).T, "sqeuclidean")
    places = np.arange(len(large))[:, None] / len(large)
    costs += 1e-9 * costs.max() * cdist(places, places, "sqeuclidean")  # ties go by position
    order = linear_sum_assignment(costs)[1]
    return np.linalg.norm(large - small[np.ix_(order, order)])


def score(x, y, method, metric="euclidean", sequence_edges=None, raw_positions=False):
    if method == "length":
        return abs(np.log(len(x) / len(y)))
    if method == "size":
        return max(len(x), len(y))
    matrices = [squareform(pdist(points, metric)) for points in (x, y)]
    if method.endswith("sdm"):
        return zoomed_distance(*matrices, method == "osdm")
    dim, diagrams = int(method[-1]), []
    for matrix in matrices:
        if dim and (method == "opd1" if sequence_edges is None else sequence_edges):
            for i in range(len(matrix) - 1):
                matrix[i, i + 1] = 0
        bars = finite_bars(matrix, dim)
        if not raw_positions:
            bars[:, 2:] /= max(len(matrix) - 1, 1)
        diagrams.append(bars if method.startswith("o") else bars[:, :2])
    return diagram_distance(*diagrams)
