"""How a call runs: its number of threads, its progress bar, and the garbage collector."""

from __future__ import annotations

import gc
import operator
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

ProgressCallback = Callable[[int, int], object]
Progress = bool | ProgressCallback

_MAX_THREADS = 1024


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`. None is every usable core; -1 is the same, -2 all but one."""
    jobs = -1 if n_jobs is None else operator.index(n_jobs)
    if jobs > 0:
        return min(jobs, _MAX_THREADS)
    if jobs == 0:
        raise ValueError("n_jobs must not be 0; use None for all cores")
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if cap.isdecimal() and int(cap) > 0:
        cores = min(cores, int(cap))
    return max(cores + 1 + jobs, 1)


@contextmanager
def without_collection() -> Iterator[None]:
    """For building many containers with no cycles, which collections would only read again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def reporting(progress: Progress, unit: str) -> AbstractContextManager[ProgressCallback | None]:
    """The (done, total) callback to give the core: the caller's own, a bar's, or None."""
    if callable(progress):
        return nullcontext(progress)
    return _bar(unit) if progress else nullcontext(None)


@contextmanager
def _bar(unit: str) -> Iterator[ProgressCallback]:
    from tqdm.auto import tqdm

    with tqdm(unit=f" {unit}", unit_scale=True) as bar:

        def update(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield update
