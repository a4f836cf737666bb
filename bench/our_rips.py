"""isorips on a benchmark problem."""

import isorips


def diagrams(problem, n_jobs=None):
    return isorips.persistence(
        problem.data,
        problem.maxdim,
        metric="precomputed" if problem.precomputed else "euclidean",
        threshold=problem.threshold,
        coeff=problem.coeff,
        n_jobs=n_jobs,
        **problem.options,
    ).diagrams
