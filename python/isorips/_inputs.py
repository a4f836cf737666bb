"""Turns what users pass into the arrays that the core reads."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips import _native

Floats = NDArray[np.floating[Any]]

_READY = (np.dtype(np.float32), np.dtype(np.float64))


class ItemError(ValueError):
    """One input of a batch was refused: `item` is its index, and `reason` says why."""

    def __init__(self, item: int, reason: str) -> None:
        super().__init__(item, reason)
        self.item, self.reason = item, reason

    def __str__(self) -> str:
        return f"item {self.item}: {self.reason}"


def is_sparse(data: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # if it was never imported, nothing can be sparse
    return sparse is not None and bool(sparse.issparse(data))


def as_array(data: Any) -> NDArray[Any]:
    """`np.asarray`, which also reads any dense PyTorch tensor, and never drops a mask."""
    if type(data) is np.ndarray:
        return data
    if getattr(data, "_mask", None) is not None and np.ma.is_masked(data):
        raise ValueError("the array has masked entries; fill or drop them first")
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(data, torch.Tensor):
        data = (data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True)
    return np.asarray(data)


def as_reals(data: Any) -> NDArray[Any]:
    """An array of floats, integers or booleans. Objects, as from a data frame, become float64."""
    array = as_array(data)
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind != "O":
        raise ValueError(f"expected real numbers, not values of type {array.dtype}")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"expected real numbers: {error}") from None


def as_rows(table: Any) -> Any:
    """The rows of a data frame, which itself would yield its columns' names."""
    return table.itertuples(index=False) if hasattr(table, "itertuples") else table


def as_floats(data: Any, memory_limit: int = 0, *, movable: bool = False) -> Floats:
    """A contiguous array: float32 from float16 or float32, and float64 from all else.

    `movable` points may be translated, which saves the digits of integers beyond 2**53.
    """
    if type(data) is np.ndarray and data.dtype in _READY and data.flags.carray:
        return data
    array = as_reals(data)
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    dtype = _READY[0] if narrow else _READY[1]
    if array.dtype != dtype or not array.flags.c_contiguous:
        _native.core.require_memory(array.size * dtype.itemsize, memory_limit)
    shiftable = movable and array.dtype.kind in "iu" and array.ndim >= 2 and array.size
    if shiftable and max(int(array.max()), -int(array.min())) > 2**53:
        array = (array - array.min(axis=-2, keepdims=True)).view(np.uint64)
    return np.require(array, dtype, ("C", "A"))


def as_points(data: Any, memory_limit: int = 0, *, movable: bool = False) -> Floats:
    if is_sparse(data):
        if data.shape[0] == data.shape[-1]:
            raise ValueError(
                "a square sparse matrix could be distances or points: pass "
                "metric='precomputed' for distances, or X.toarray() for points"
            )
        _native.core.require_memory(8 * data.shape[0] * data.shape[-1], memory_limit)
        data = data.toarray()
    points = as_floats(data, memory_limit, movable=movable)
    if points.ndim == 2:
        return points
    if points.shape == (0,):
        return points.reshape(0, 0)
    raise ValueError(
        f"points must have shape (n, dimension), not {points.shape}; use X[:, None] for points on "
        "a line, and metric='precomputed' for a condensed matrix"
    )


def as_matrix(data: Any, memory_limit: int = 0) -> Floats:
    matrix = as_floats(data, memory_limit)
    if matrix.ndim not in (1, 2) or matrix.shape[0] != matrix.shape[-1]:
        raise ValueError(f"a distance matrix must be square or condensed, not {matrix.shape}")
    return matrix if matrix.size else matrix.reshape(0, 0)


def as_entries(matrix: Any) -> tuple[int, NDArray[np.int32], NDArray[np.int32], Floats]:
    """The size, rows, columns and values of a sparse matrix, with repeated entries kept apart."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"a distance matrix must be square, not {matrix.shape}")
    if matrix.shape[0] >= 2**31:
        raise ValueError(f"a matrix can have at most {2**31 - 1} vertices")
    entries = matrix.tocoo(copy=False)
    rows, columns, values = entries.row, entries.col, entries.data
    if matrix.format == "bsr" and matrix.blocksize != (1, 1):  # its zeros pad the blocks
        stored = values != 0
        rows, columns, values = rows[stored], columns[stored], values[stored]
    return (
        matrix.shape[0],
        as_indices(rows, np.int32),
        as_indices(columns, np.int32),
        as_floats(values),
    )


def offsets_of(sizes: ArrayLike) -> NDArray[np.int64]:
    """Where each of some parts starts when they are laid end to end, and where the last ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])


def as_list(items: Any) -> list[Any]:
    """Names or paths, of which one may stand alone."""
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def as_indices(data: Any, dtype: type[np.integer[Any]] = np.int64) -> NDArray[Any]:
    array = as_array(data)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"indices must be a 1-D array of integers, not {array.dtype} {array.shape}"
        )
    return np.require(array, dtype, ("C", "A"))
