"""Textbook persistence: list every simplex, and reduce the whole boundary matrix."""

from itertools import combinations
from math import inf

import numpy as np


def filtration(matrix, top, threshold=inf):
    """The value of each simplex up to dimension `top`. The diagonal gives births."""
    n = len(matrix)
    entries = np.asarray(matrix, float).tolist()
    values = {}
    for size in range(1, top + 2):
        for simplex in combinations(range(n), size):
            value = max(entries[a][b] for a in simplex for b in simplex)
            if value <= threshold and value < inf:
                values[simplex] = value
    return values


def boundary(simplex, p):
    faces = range(len(simplex) if len(simplex) > 1 else 0)
    return {simplex[:i] + simplex[i + 1 :]: (-1) ** i % p for i in faces}


def add_multiple(chain, other, factor, p):
    for simplex, value in other.items():
        chain[simplex] = (chain.get(simplex, 0) + factor * value) % p
        if not chain[simplex]:
            del chain[simplex]


class Reduced:
    """A reduced boundary matrix."""

    def __init__(self, values, p):
        self.values, self.p = values, p
        order = sorted(values, key=lambda simplex: (values[simplex], len(simplex)))
        self.place = {simplex: i for i, simplex in enumerate(order)}
        self.columns = {}  # lowest simplex -> (the simplex whose column it is, that column)
        self.positive = []
        for simplex in order:
            column = boundary(simplex, p)
            self.cancel(column)
            if column:
                self.columns[self.lowest(column)] = (simplex, column)
            else:
                self.positive.append(simplex)

    def lowest(self, chain):
        return max(chain, key=self.place.__getitem__)

    def cancel(self, chain):
        """Subtracts columns while it can, and returns the latest value among those used."""
        latest = -inf
        while chain and (low := self.lowest(chain)) in self.columns:
            owner, column = self.columns[low]
            add_multiple(chain, column, -chain[low] * pow(column[low], -1, self.p), self.p)
            latest = max(latest, self.values[owner])
        return latest

    def death_of(self, cycle):
        """The value at which a cycle becomes a boundary."""
        rest = dict(cycle)
        latest = self.cancel(rest)
        return inf if rest else latest

    def diagrams(self, maxdim):
        bars = [[] for _ in range(maxdim + 1)]
        for simplex in self.positive:
            death = self.values[self.columns[simplex][0]] if simplex in self.columns else inf
            if len(simplex) <= maxdim + 1 and death > self.values[simplex]:
                bars[len(simplex) - 1].append([self.values[simplex], death])
        return [sorted(rows) for rows in bars]


def textbook_diagrams(matrix, maxdim, threshold=inf, p=2):
    return Reduced(filtration(matrix, maxdim + 1, threshold), p).diagrams(maxdim)


def sorted_diagrams(result):
    return [sorted(diagram.tolist()) for diagram in result.diagrams]


def with_sequence_edges(matrix):
    joined = np.array(matrix)
    for i in range(len(joined) - 1):
        joined[i, i + 1] = joined[i + 1, i] = min(joined[i, i + 1], 0)
    return joined


def random_matrix(rng, n, kind):
    """A symmetric matrix with one kind of awkwardness."""
    if kind in ("points", "duplicates", "sphere"):
        points = rng.normal(size=(n, 3 if kind == "sphere" else rng.integers(2, 6)))
        if kind == "sphere":
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        if kind == "duplicates" and n:
            points = points[rng.integers(0, max(2 * n // 3, 1), n)]
        return np.linalg.norm(points[:, None] - points[None], axis=-1)
    entries = rng.integers(0, 5, (n, n)) * 1.0 if kind == "ties" else rng.random((n, n))
    if kind == "holes":
        entries[rng.random((n, n)) < 0.3] = inf
    if kind == "antipodes":  # cross-polytopes, for high dimensions
        entries[np.arange(n // 2), np.arange(n // 2) + n // 2] += 1
    upper = np.triu(entries, 1)
    matrix = upper + upper.T
    if kind == "births":
        matrix[np.diag_indices(n)] = rng.choice([0, 0.1, 0.25, 0.5, 0.5, inf], n) * (
            rng.random(n) + 1
        )
        matrix -= 0.3
    return matrix


KINDS = ["points", "duplicates", "sphere", "uniform", "ties", "holes", "antipodes", "births"]


def loops_with_edges(result):
    """Each H1 bar with its two edges, in the result's order."""
    return np.c_[result.diagrams[1], result.birth_edges[1], result.death_edges[1]].tolist()
