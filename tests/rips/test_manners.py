"""Interrupts, threads, forks, progress and memory."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from isorips import persistence, persistence_batch
from isorips._running import thread_count
from rips_oracles import sorted_diagrams

RNG = np.random.default_rng(0)
POINTS = RNG.random((600, 3))
ENDLESS = RNG.normal(size=(1000, 30))  # in H5


def bars(maxdim=2):
    return sorted_diagrams(persistence(POINTS[: 600 // maxdim**2], maxdim, n_jobs=2))


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "call",
    [
        persistence,
        lambda points, *rest, **options: persistence_batch([points] * 9, *rest, **options),
    ],
)
def test_ctrl_c_ends_a_call_and_leaves_the_library_usable(call, n_jobs):
    before = bars()
    timer = threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT))  # it needs the GIL
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call(ENDLESS, 5, n_jobs=n_jobs)
    timer.join()
    assert bars() == before


def test_an_error_in_the_progress_function_ends_the_call():
    with pytest.raises(ZeroDivisionError):
        persistence(ENDLESS, 5, progress=lambda done, total: 1 / 0)


def test_progress_ends_at_its_total(route, capsys):
    for call, data, maxdim in [
        (persistence, POINTS, 1),
        (persistence, POINTS, 0),
        (persistence, POINTS[:99], 2),
        (persistence_batch, [POINTS] * 3, 1),
    ]:
        seen = []
        call(data, maxdim, progress=lambda *counts, seen=seen: seen.append(counts))
        assert seen == sorted(seen)
        assert seen[-1][0] == seen[-1][1] > 0
    persistence(POINTS, progress=True)
    assert "100%" in capsys.readouterr().err


def test_calls_from_many_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bars, [1, 2] * 6)) == [bars(1), bars(2)] * 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_calls_after_a_fork():
    expected = bars()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bars).get(60) == expected


def test_deep_chains_fit_a_small_stack():
    angles = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    previous = threading.stack_size(512 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(persistence, ring, 2, threshold=0.002, cycles=1, cocycles=1)
    finally:
        threading.stack_size(previous)
    assert len(job.result().loops(0)[0]) == 20_000


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((1000, 30), {"maxdim": 5, "memory_limit": 40e6}),
        ((3000, 30), {"memory_limit": 10e6}),
        ((3000, 3), {"memory_limit": 10e6, "metric": "chebyshev"}),
        ((2_000_000, 1), {"maxdim": 2}),
    ],
)
def test_a_job_that_cannot_fit_gives_advice(shape, options):
    with pytest.raises(MemoryError, match=r"threshold.*subsample"):
        persistence(np.random.default_rng(1).normal(size=shape), **options)


@pytest.mark.parametrize(
    ("dimension", "metric"), [(3, "euclidean"), (20, "cosine"), (3, "chebyshev")]
)
def test_points_under_a_threshold_need_no_matrix(dimension, metric):
    points = np.random.default_rng(2).normal(size=(4000, dimension))  # a matrix is 128 MB
    for maxdim in (1, 2):
        result = persistence(points, maxdim, metric=metric, threshold=0.3, memory_limit=16e6)
        assert np.isfinite(result.diagrams[0][:, 1]).sum() > 100


def test_the_environment_caps_the_default_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)  # left by an earlier Dask cluster
    assert (thread_count(None), thread_count(5)) == (1, 5)
