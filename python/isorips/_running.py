"""How a call runs: its number of threads, its progress bar, and the garbage collector."""

import gc
import operator
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from importlib import import_module

from isorips import _native

ProgressCallback = Callable[[int, int], object]
Progress = bool | ProgressCallback

_MAX_THREADS = 1024
_cpu_quota = cache(_native.core.cpu_quota)
_DASK_MARK = "MALLOC_TRIM_THRESHOLD_"  # Dask sets this together with OMP_NUM_THREADS=1
_CAP_AT_IMPORT = "" if _DASK_MARK in os.environ else os.environ.get("OMP_NUM_THREADS", "")


@cache
def _cap_before_dask() -> str:
    """Dask's variables are meant for its workers, but stay set in the process that starts them."""
    if import_module("multiprocessing").parent_process():
        return "1"
    return _CAP_AT_IMPORT or import_module("psutil").Process().environ().get("OMP_NUM_THREADS", "")


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`. None is every usable core; -1 is the same, -2 all but one."""
    jobs = -1 if n_jobs is None else operator.index(n_jobs)
    if jobs > 0:
        return min(jobs, _MAX_THREADS)
    if jobs == 0:
        raise ValueError("n_jobs must not be 0; use None for all cores")
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    cap = os.environ.get("OMP_NUM_THREADS", "")
    if cap == "1" and "distributed" in sys.modules and _DASK_MARK in os.environ:
        cap = _cap_before_dask()
    cap = cap.partition(",")[0].strip()
    limits = cores, _cpu_quota(), int(cap) if cap.isdecimal() else 0
    return max(min(filter(None, limits)) + 1 + jobs, 1)


def worker_memory() -> int:
    """The size at which Dask would end the worker that runs this task, or 0. The core asks."""
    if "distributed" in sys.modules:
        with suppress(ValueError, AttributeError):  # not in a task, or Dask is still being imported
            worker = sys.modules["distributed"].get_worker()
            return int(0.95 * (worker.memory_manager.memory_limit or 0))
    return 0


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
