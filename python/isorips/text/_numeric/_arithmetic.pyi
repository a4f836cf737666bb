from typing import Any

import numpy as np
from numpy.typing import NDArray

_Table = NDArray[np.floating[Any]]

def survey(rows: _Table, lengths: NDArray[np.float64]) -> NDArray[np.float64]: ...
def centre(rows: _Table, mean: NDArray[np.float64], filled: NDArray[np.uint8]) -> None: ...
def average_rows(
    table: _Table, rows: NDArray[np.int32], offsets: NDArray[np.int64], out: _Table, counted: int
) -> None: ...
def hash_ngrams(
    letters: NDArray[np.uint8], starts: NDArray[np.int64], least: int, most: int, buckets: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
