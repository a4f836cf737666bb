"""Greatest inner products between two sets of vectors, in both directions at once.

The matrix of products is never held. BLAS makes it a tile at a time, one tile a thread, and the
core keeps the top k of each row and column while the tile is still in cache.
"""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isorips import _native
from isorips._threads import map_blocks
from isorips.text._numeric.normalization import centre

Vectors = NDArray[np.float32]
Keys = NDArray[np.uint64]
# Changes a tile in place, given the ranges of its rows and columns.
Adjust = Callable[[Vectors, slice, slice], None]

NEIGHBOURHOOD = 10  # the neighbours whose mean cosine is a vector's hubness
_ROWS, _COLUMNS = 512, 2048  # larger tiles suit BLAS, and smaller ones the cache


class Rows(Protocol):
    """Vectors that may be made on demand."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> Vectors: ...


class Neighbours(NamedTuple):
    """Best first. A missing neighbour has the index -1 and the value minus infinity."""

    values: Vectors
    indices: NDArray[np.int32]

    def hubness(self) -> Vectors:
        """The mean value over each vector's nearest neighbours."""
        values, found = self.values[:, :NEIGHBOURHOOD], self.indices[:, :NEIGHBOURHOOD] >= 0
        counts = np.maximum(found.sum(axis=1), 1).astype(np.float32)
        return np.asarray(values.sum(axis=1, where=found) / counts, np.float32)


def best_first(values: Vectors, indices: NDArray[np.int32], k: int) -> Neighbours:
    """The `k` best of each row. Ties keep their order."""
    order = np.argsort(-values, axis=1, kind="stable")[:, :k]
    return Neighbours(np.take_along_axis(values, order, 1), np.take_along_axis(indices, order, 1))


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _let_other_threads_set_blas() -> None:
    """Recent threadpoolctl heeds only the thread that first set OpenBLAS, until that lets go."""
    for library in _blas().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


class _SerialBlas:
    """BLAS has one setting a process, so the first caller lowers it and the last restores it."""

    def __init__(self) -> None:
        self._lock, self._callers = Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit = _blas().limit(limits=1, user_api="blas")
                _let_other_threads_set_blas()
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.restore_original_limits()
                    _let_other_threads_set_blas()


# Within it the threads are ours to share out, and rounding does not depend on their number.
serial_blas = _SerialBlas()


def nearest(
    a: Rows,
    b: Vectors,
    k_a: int,
    k_b: int,
    threads: int,
    *,
    adjust: Adjust | None = None,
    advance: Callable[[int], object] | None = None,
) -> tuple[Neighbours, Neighbours]:
    """The `k_a` nearest in `b` of each vector of `a`, and the `k_b` nearest in `a` of each in `b`.

    Threads share out `a`, and each keeps its own top k for `b`: so `a` should be the larger.
    """
    of_a: Keys = np.zeros((len(a), min(k_a, len(b))), np.uint64)
    shape = len(b), min(k_b, len(a))
    idle: queue.SimpleQueue[tuple[Keys, Vectors]] = queue.SimpleQueue()

    def search(rows: slice) -> None:
        try:
            of_b, space = idle.get_nowait()
        except queue.Empty:
            of_b, space = np.zeros(shape, np.uint64), np.empty(_ROWS * _COLUMNS, np.float32)
        block = a[rows]
        for start in range(0, len(b), _COLUMNS):
            columns = slice(start, start + _COLUMNS)
            tile = space[: len(block) * len(b[columns])].reshape(len(block), -1)
            np.matmul(block, b[columns].T, out=tile)
            if adjust:
                adjust(tile, rows, columns)
            _native.core.offer_tile(tile, rows.start, start, of_a[rows], of_b[columns])
        idle.put((of_b, space))

    with serial_blas():
        map_blocks(search, len(a), _ROWS, threads, advance)
    parts = [idle.get()[0] for _ in range(idle.qsize())] or [np.zeros(shape, np.uint64)]
    merged = parts.pop()
    while parts:
        merged = np.sort(np.hstack([merged, parts.pop()]), axis=1)[:, ::-1][:, : shape[1]]
    first, second = (Neighbours(*_native.core.read_top_k(keys)) for keys in (of_a, merged))
    return first, second


def unit(vectors: NDArray[Any]) -> Vectors:
    """A single-precision copy with rows of length 1, or 0 where they were 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    lengths[lengths == 0] = 1
    if lengths.min(initial=1) < 1e-30 or lengths.max(initial=1) > 1e30:  # no float32 could scale it
        wide = np.array(vectors, np.float64, order="C")
        centre(wide, np.zeros(wide.shape[1]))
        return wide.astype(np.float32)
    return np.ascontiguousarray(vectors * (1 / lengths).astype(vectors.dtype)[:, None], np.float32)
