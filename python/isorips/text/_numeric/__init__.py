"""Arithmetic on tables of vectors and streams of numbers, with no notion of words."""

from isorips._pickling import pickle_under

from ._arithmetic import average_rows, hash_ngrams
from .array_files import MAGIC, ArrayFile, Stamp, map_arrays, stamp, typed, write_arrays
from .neighbours import (
    NEIGHBOURHOOD,
    Neighbours,
    Rows,
    Vectors,
    best_first,
    nearest,
    serial_blas,
    unit,
)
from .normalization import Table, as_table, by_blocks, centre, mapped, survey
from .statistics import Z95, Correlation, Moments, correlation

pickle_under(__name__, Correlation, Moments)
