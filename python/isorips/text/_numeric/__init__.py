"""Arithmetic on tables of vectors and streams of numbers, with no notion of words."""

from isorips._pickling import pickle_under
from isorips.text._numeric._arithmetic import average_rows, hash_ngrams
from isorips.text._numeric.array_files import (
    MAGIC,
    ArrayFile,
    Stamp,
    map_arrays,
    stamp,
    typed,
    write_arrays,
)
from isorips.text._numeric.neighbours import (
    NEIGHBOURHOOD,
    Neighbours,
    Rows,
    Vectors,
    best_first,
    nearest,
    serial_blas,
    unit,
)
from isorips.text._numeric.normalization import Table, as_table, by_blocks, centre, mapped, survey
from isorips.text._numeric.statistics import Z95, Correlation, Moments, correlation

pickle_under(__name__, Correlation, Moments)
