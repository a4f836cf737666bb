"""One run in a process of its own, so that it can be stopped and its peak memory read."""

import multiprocessing
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from peers import rips as peers

_OURS = ["isorips.text.evaluation", "isorips.concepts", "isorips.compat", "isorips.estimators"]
_OTHERS = ["sklearn.metrics", "scipy.ndimage", "gensim.models", "gudhi.wasserstein", "ot", "persim"]
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload([*_OURS, *_OTHERS, *peers.MODULES])


@dataclass(frozen=True)
class Trial:
    seconds: float
    megabytes: float  # the peak, less what the process held with its input loaded


def _megabytes(field):
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def _run(function, argument, pipe):
    warnings.simplefilter("ignore")
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak
    before = _megabytes("VmRSS")
    pipe.send(None)
    times = []
    try:
        while sum(times) < 0.2 and len(times) < 5:
            start = perf_counter()
            function(argument)
            times.append(perf_counter() - start)
            if len(times) == 1:
                peak = _megabytes("VmHWM") - before
    except (peers.Unsupported, ImportError, OverflowError, RuntimeError, MemoryError):
        pipe.send(None)
    else:
        pipe.send(Trial(min(times), peak))


def trial(function, argument, patience):
    """None if the run is unsupported, fails, or takes longer than `patience` seconds."""
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=_run, args=(function, argument, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(patience + 0.3) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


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


def fastest_peer(problem):
    """The name of the fastest setting of any peer, and its trial; None if none finishes."""
    for patience in (3, 15, 300):
        best = None
        for name, function in peers.SETTINGS.items():
            found = trial(function, problem, best[1].seconds if best else patience)
            if found and (not best or found.seconds < best[1].seconds):
                best = name, found
        if best:
            return best
    return None
