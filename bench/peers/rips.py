"""Each Rips library, from points or a matrix to diagrams, under each setting that may be its best.

An adapter raises Unsupported for a problem that its library cannot take.
"""

import os
from functools import partial
from math import inf

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
MODULES = ["ripser", "gph", "gudhi.sklearn.rips_persistence", "redzed_tda", "holos_tda", "geoph"]


class Unsupported(Exception):
    pass


def _graph(problem):
    """The problem as a sparse matrix, if it is one or has a threshold on points; else None."""
    points = problem.data
    if sparse.issparse(points):
        return points
    if problem.precomputed or problem.threshold == inf:
        return None
    u, v = KDTree(points).query_pairs(problem.threshold, output_type="ndarray").T
    lengths = np.linalg.norm(points[u] - points[v], axis=1)
    return sparse.coo_matrix((lengths, (u, v)), shape=(len(points),) * 2)


def ripser(problem):
    from ripser import ripser

    graph = _graph(problem)
    data = problem.data if graph is None else graph
    is_matrix = problem.precomputed or graph is not None
    return ripser(data, problem.maxdim, problem.threshold, problem.coeff, is_matrix)["dgms"]


def giotto(problem, collapse):
    from gph import ripser_parallel

    metric = "precomputed" if problem.precomputed else "euclidean"
    options = {"metric": metric, "collapse_edges": collapse, "n_threads": THREADS}
    return ripser_parallel(
        problem.data, problem.maxdim, problem.threshold, problem.coeff, **options
    )["dgms"]


def gudhi(problem, collapses):
    from gudhi.sklearn.rips_persistence import RipsPersistence

    layout = "full distance matrix" if problem.precomputed else "point cloud"
    if sparse.issparse(problem.data):
        layout = "distance coo_matrix"
    dimensions = list(range(problem.maxdim + 1))
    engine = RipsPersistence(dimensions, problem.threshold, layout, collapses, problem.coeff)
    return engine.fit_transform([problem.data])[0]


def redzed(problem, distances):
    import redzed_tda

    if problem.coeff != 2 or sparse.issparse(problem.data) or problem.data.shape[0] > 20_000:
        raise Unsupported
    data = problem.data
    if not problem.precomputed:
        data = {"own": redzed_tda.pairwise_distances, "scipy": pdist, "gram": _gram}[distances](
            data
        )
    elif distances != "own":
        raise Unsupported
    return redzed_tda.rips(data, problem.maxdim, problem.threshold)


def _gram(points):
    from sklearn.metrics import pairwise_distances

    return pairwise_distances(points)


def holos(problem, collapse, own_distances):
    import holos_tda

    threshold = None if problem.threshold == inf else problem.threshold
    options = (problem.maxdim, threshold, problem.coeff, THREADS, "off", collapse)
    if own_distances:
        if problem.precomputed:
            raise Unsupported
        bars = holos_tda.rips_points(problem.data.tolist(), *options)
    elif (graph := _graph(problem)) is not None:
        triplets = list(
            zip(graph.row.tolist(), graph.col.tolist(), graph.data.tolist(), strict=True)
        )
        bars = holos_tda.rips_sparse(graph.shape[0], triplets, *options)
    else:
        data = problem.data
        data = squareform(data, checks=False) if problem.precomputed else pdist(data)
        bars = holos_tda.rips_condensed(data.tolist(), *options)
    bars = np.array(bars).reshape(-1, 3)
    return [bars[bars[:, 0] == d, 1:] for d in range(problem.maxdim + 1)]


def geoph(problem):
    from geoph import ripsPersistenceDiagram2

    planar = not problem.precomputed and problem.data.shape[1] == 2
    if not planar or problem.maxdim != 1 or problem.threshold < inf:
        raise Unsupported
    bars = ripsPersistenceDiagram2(problem.data, reduced_homology=False)
    return [np.array(own).reshape(-1, 2) for own in bars]


def quitefastmst(problem, algorithm):
    """H0 of points, and nothing else."""
    from quitefastmst import mst_euclid

    deaths = np.append(mst_euclid(problem.data, algorithm=algorithm)[0], inf)
    return [np.c_[np.zeros(len(deaths)), deaths]]


def alpha_complex(problem):
    """H0 of Rips, which the alpha complex shares. Its H1 is computed too, but is another one."""
    from gudhi import AlphaComplex

    tree = AlphaComplex(points=problem.data, precision="fast").create_simplex_tree()
    tree.compute_persistence(homology_coeff_field=2)
    return [2 * np.sqrt(tree.persistence_intervals_in_dimension(0))]


# Likely winners first: each later one is stopped once it has lost.
SETTINGS = {
    "geoph": geoph,
    "redzed-tda": partial(redzed, distances="own"),
    "GUDHI, collapse": partial(gudhi, collapses=1),
    "holos-tda": partial(holos, collapse=False, own_distances=False),
    "redzed-tda, pdist": partial(redzed, distances="scipy"),
    "redzed-tda, Gram": partial(redzed, distances="gram"),
    "holos-tda, collapse": partial(holos, collapse=True, own_distances=False),
    "holos-tda, points": partial(holos, collapse=False, own_distances=True),
    "holos-tda, points, collapse": partial(holos, collapse=True, own_distances=True),
    "GUDHI": partial(gudhi, collapses=0),
    "GUDHI, two collapses": partial(gudhi, collapses=2),
    "giotto-ph": partial(giotto, collapse=False),
    "giotto-ph, collapse": partial(giotto, collapse=True),
    "ripser.py": ripser,
}
