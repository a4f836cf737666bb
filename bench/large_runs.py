"""A large input by name, and the jobs on it. Another build may stand in for isorips, so nothing
here imports it before a job is prepared."""

import sys
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from math import inf
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from rips_workloads import Problem
from shapes import SHAPES


@dataclass(frozen=True)
class Input:
    shape: str
    size: int
    maxdim: int = 1
    threshold: float = inf
    matrix: bool = False
    options: dict = field(default_factory=dict)

    def __str__(self):
        notes = [f"H{self.maxdim}"] * (self.maxdim != 1) + ["matrix"] * self.matrix
        notes += [f"to{self.threshold}"] * (self.threshold < inf)
        return "_".join([self.shape, str(self.size), *notes, *self.options])

    def problem(self):
        data = SHAPES[self.shape](np.random.default_rng(0), self.size)
        data = cdist(data, data) if self.matrix else data
        precomputed = self.matrix or sparse.issparse(data)
        return Problem(data, self.maxdim, self.threshold, 2, precomputed, self.options)


def our_job(given, folder=None, route=0):
    """With a folder, this must be the first import of isorips in its process."""
    if folder:
        sys.path.insert(0, folder)
        if not Path(import_module("isorips").__file__).is_relative_to(folder):
            raise LookupError(f"isorips was not imported from {folder}")
    if route:
        import_module("isorips._settings").route = route
    return partial(import_module("our_rips").diagrams, given.problem())


def peer_job(given, function):
    return partial(function, given.problem())
