"""Work that is shared among threads, and whose results come in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

Result = TypeVar("Result")


def ordered_starmap(
    work: Callable[..., Result], tasks: Iterable[tuple[Any, ...] | None], threads: int
) -> Generator[Result, None, None]:
    """`work(*task)` for each task, with at most two a thread taken ahead.

    A task of None is a barrier: the next is not taken until all before it are done. Errors come
    in order too, whether `work` raises them or `tasks` does.
    """
    if threads <= 1:
        yield from (work(*task) for task in tasks if task is not None)
        return
    pool, rest = ThreadPoolExecutor(threads), iter(tasks)
    pending: deque[Future[Result]] = deque()
    try:
        while True:
            try:
                task = next(rest)
            except Exception as stop:
                yield from (future.result() for future in pending)
                if isinstance(stop, StopIteration):
                    return
                raise
            if task is not None:
                pending.append(pool.submit(work, *task))
            while len(pending) > (0 if task is None else 2 * threads):
                yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_blocks(
    work: Callable[[slice], Result],
    count: int,
    size: int,
    threads: int,
    advance: Callable[[int], object] | None = None,
) -> list[Result]:
    """The results for each block of rows. `advance` gets its size, on the calling thread."""
    blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    found, results = ordered_starmap(work, zip(blocks), min(threads, len(blocks))), []
    with closing(found):  # if `advance` raises, no thread may go on writing
        for block, result in zip(blocks, found, strict=True):
            results.append(result)
            if advance:
                advance(block.stop - block.start)
    return results
