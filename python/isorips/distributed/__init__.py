"""Scoring and batch persistence on a Dask cluster. Needs the extra isorips[dask]."""

from isorips._pickling import pickle_under
from isorips.distributed._clouds import persistence_files
from isorips.distributed._collections import persistence_bag, score_frame
from isorips.distributed._filtering import judging_on as judging_on
from isorips.distributed._pairs import ScoreReport, score_files
from isorips.distributed._parts import find_sources as find_sources
from isorips.distributed._runs import Report

__all__ = [
    "Report",
    "ScoreReport",
    "persistence_bag",
    "persistence_files",
    "score_files",
    "score_frame",
]

pickle_under(__name__)
