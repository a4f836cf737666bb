"""A range of rows, shared among threads a block at a time."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def map_blocks(
    work: Callable[[slice], Result],
    count: int,
    size: int,
    threads: int,
    advance: Callable[[int], object] | None = None,
) -> list[Result]:
    """The results for each block, in order. `advance` gets its size, on the calling thread."""
    blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    pool, results = ThreadPoolExecutor(threads), []
    try:
        found = (pool.map if min(threads, len(blocks)) > 1 else map)(work, blocks)
        for block, result in zip(blocks, found, strict=True):
            results.append(result)
            if advance:
                advance(block.stop - block.start)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
