"""One run in a process of its own, so that it can be stopped and its peak memory read."""

import multiprocessing
import os
import subprocess
import sys
import warnings
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from time import perf_counter

from peers import rips as peers

_OURS = ["isorips.text.evaluation", "isorips.concepts", "isorips.compat", "isorips.estimators"]
_OTHERS = ["sklearn.metrics", "scipy.ndimage", "gensim.models", "gudhi.wasserstein", "ot", "persim"]
PATIENCE = float(os.environ.get("ISORIPS_PATIENCE", 30))  # seconds, until a rival is stopped
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload([*_OURS, *_OTHERS, *peers.MODULES, "quitefastmst"])


@dataclass(frozen=True)
class Trial:
    seconds: float
    megabytes: float  # the peak, less what the process held with its input loaded
    result: object = field(default=None, repr=False)


def _megabytes(field):
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def _run(prepare, keep, repeat_for, pipe):
    warnings.simplefilter("ignore")
    job = prepare()
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak
    before = _megabytes("VmRSS")
    pipe.send(None)
    times = []
    try:
        while sum(times) < repeat_for and len(times) < 200 * repeat_for:
            start = perf_counter()
            result = job()
            times.append(perf_counter() - start)
            if len(times) == 1:
                peak = _megabytes("VmHWM") - before
    except (peers.Unsupported, ImportError, OverflowError, RuntimeError, MemoryError) as error:
        pipe.send(type(error).__name__)
    else:
        pipe.send(Trial(min(times), peak, result if keep else None))


def attempt(prepare, patience, *, keep=True, repeat_for=0.2, context=CONTEXT):
    """The trial of the job that `prepare()` returns, or a few words on why there is none.

    A short job is repeated for about `repeat_for` seconds, and its best time counts.
    """
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(prepare, keep, repeat_for, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(patience + repeat_for + 0.1) else f"over {patience:.3g} s"
    except EOFError:
        return "crashed"
    finally:
        process.kill()
        process.join()


def job_of(function, argument):
    return partial(partial, function, argument)


def trial(function, argument, patience):
    """None if the run is unsupported, fails, or takes longer than `patience` seconds."""
    found = attempt(job_of(function, argument), patience, keep=False)
    return found if isinstance(found, Trial) else None


# A child's peak starts from its parent's size, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 977)
"""


def command_trial(arguments):
    """A whole process: its start-up counts, and its memory is all that it held."""
    trials = []
    while sum(trial.seconds for trial in trials) < 1.5 and len(trials) < 3:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, arguments)]
        trials.append(Trial(*map(float, subprocess.check_output(launcher).split())))
    return min(trials, key=lambda trial: trial.seconds)


def fastest(jobs, patience):
    """The name and trial of the quickest of some named jobs. Each is stopped once it has lost."""
    best = None
    for name, job in jobs.items():
        finished = best and isinstance(best[1], Trial)
        found = attempt(job, best[1].seconds if finished else patience)
        if isinstance(found, Trial):
            best = (name, found) if not finished or found.seconds < best[1].seconds else best
        elif not finished and not (best and best[1].startswith("over")):
            best = name, found
    return best


def fastest_peer(problem, settings=peers.SETTINGS):
    return fastest({name: job_of(peers.SETTINGS[name], problem) for name in settings}, PATIENCE)


def same_bars(ours, theirs):
    """Up to single precision, in which some peers work, and in the dimensions that both have."""
    from isorips import bottleneck

    pairs = zip(ours, theirs, strict=False)
    return all(bottleneck(a, b) <= 1e-6 * abs(a[a < inf]).max(initial=0) for a, b in pairs)
