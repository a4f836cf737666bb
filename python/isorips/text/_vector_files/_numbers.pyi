from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._vector_files.layout import Dialect

_Table = NDArray[np.floating[Any]]

PADDING: bytes

def count_rows(
    text: bytes, start: int, stop: int, dialect: Dialect, most: int
) -> tuple[int, int, int]: ...
def parse_rows(
    text: bytes, start: int, stop: int, dialect: Dialect, out: NDArray[np.float32]
) -> tuple[int, int, bytes]: ...
def parse_records(data: bytes, out: NDArray[np.float32]) -> tuple[int, bytes]: ...
def format_rows(letters: NDArray[np.uint8], starts: NDArray[np.int64], rows: _Table) -> bytes: ...
