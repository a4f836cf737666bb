"""The cores and memory that a container, a job scheduler, `ulimit` or Dask allows."""

import os
import subprocess
import sys

import numpy as np
import pytest

from isorips import _native, _running, persistence
from local_cluster import local_client

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")


def lay_out(root, groups, files):
    """A stand-in for /proc and /sys, with 8,192,000 bytes available."""
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    files |= {"proc/self/cgroup": groups, "proc/meminfo": "MemAvailable:  8000 kB"}
    files |= {"proc/self/status": "VmSize:\t 900 kB\nVmRSS:\t 100 kB"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return str(root)


@pytest.mark.parametrize(
    ("groups", "files", "room"),
    [
        ("0::/", {"memory.max": "max"}, 8_192_000),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 900, "a/memory.current": 200}, 700),
        ("4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": 500}, 500),
        (
            "5:cpuset:/other\n4:memory:/slurm/job/step\n0::/",
            {
                "memory/slurm/job/step/memory.limit_in_bytes": 9223372036854771712,
                "memory/slurm/job/memory.limit_in_bytes": 1000,
                "memory/slurm/job/memory.usage_in_bytes": 600,
                "memory/slurm/job/memory.stat": "inactive_file 1\ntotal_inactive_file 50",
                "memory/other/memory.limit_in_bytes": 1,
            },
            450,
        ),
    ],
)
def test_memory_of_control_groups(tmp_path, groups, files, room):
    assert _native.core.available_memory(0, lay_out(tmp_path, groups, files)) == room


def test_a_ceiling_counts_what_is_resident(tmp_path):
    assert _native.core.available_memory(202_400, lay_out(tmp_path, "0::/", {})) == 100_000


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 0),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/pod/box", {"pod/box/cpu.max": "800 100", "pod/cpu.max": "250 100"}, 3),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 0),
        ("1:cpu,cpuacct:/a/b", {"cpu/a/cpu.cfs_quota_us": 400, "cpu/a/cpu.cfs_period_us": 100}, 4),
    ],
)
def test_cpu_quotas(tmp_path, groups, files, cores):
    assert _native.core.cpu_quota(lay_out(tmp_path, groups, files)) == cores


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(_running, "_cpu_quota", lambda: 0)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_a_quota_caps_only_the_default_threads(eight_cores, monkeypatch):
    monkeypatch.setattr(_running, "_cpu_quota", lambda: 3)
    assert [_running.thread_count(jobs) for jobs in (None, -2, 5)] == [3, 2, 5]


def test_a_local_dask_cluster(eight_cores):
    """It leaves the client its threads, and holds a task to the worker's threads and memory."""

    def task():
        import distributed

        manager = distributed.get_worker().memory_manager
        manager.memory_pause_fraction = False
        manager.memory_limit = 1000
        try:
            persistence(np.zeros(5000 * 4999 // 2, bool), metric="precomputed")
        except MemoryError as error:
            return _running.thread_count(None), str(error)

    launched_with = pytest.importorskip("psutil").Process().environ().get("OMP_NUM_THREADS", "8")
    with local_client(1, 1) as client:
        assert os.environ["OMP_NUM_THREADS"] == "1"
        assert _running.thread_count(None) == min(int(launched_with), 8)
        threads, message = client.submit(task).result()
    assert threads == 1
    assert "memory limit" in message


UNDER_A_LIMIT = """
import os, resource, numpy, isorips
clouds = numpy.random.default_rng(0).random((300, 60, 3))
for megabytes in range(2, 100, 3):
    if os.fork() == 0:
        used = int(open("/proc/self/status").read().split("{field}:")[1].split()[0]) * 1024
        resource.setrlimit(resource.{limit}, (used + megabytes * 2**20,) * 2)
        try:
            isorips.persistence_batch(clouds, n_jobs=8)
        except MemoryError:
            pass
        os._exit(0)
    assert os.wait()[1] == 0, megabytes
"""


@linux
@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
def test_threads_never_abort_for_lack_of_address_space(limit, field):
    program = UNDER_A_LIMIT.format(limit=limit, field=field)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@linux
def test_the_processor_test_agrees_with_the_kernel():
    with open("/proc/cpuinfo") as file:
        flags = set(file.read().split())
    needed = {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "sse4_2", "popcnt"}
    assert _native.core.cpu_has_x86_64_v3() == (needed <= flags)
