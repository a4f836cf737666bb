"""From points or a matrix to diagrams, beside the fastest peer at its best setting.

Choose a table with -k: standard, other, hardest or higher. With ISORIPS_SEARCH=0 only the settings
in peers/winners.py are run, which takes a fraction of the time.
"""

import os
import sys
from functools import partial
from math import inf

import pytest

import our_rips
from peers.rips import SETTINGS
from peers.winners import WINNERS
from rips_workloads import SUITES
from trials import PATIENCE, Trial, attempt, fastest_peer, job_of, same_bars

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")

SEARCH = os.environ.get("ISORIPS_SEARCH") != "0"
REPEAT_FOR = 1  # seconds


def best_of(function, problem, patience):
    return attempt(job_of(function, problem), patience, repeat_for=REPEAT_FOR)


def describe(problem):
    notes = [f"up to {problem.threshold}"] * (problem.threshold < inf)
    return ", ".join([str(problem.maxdim), *notes, *[f"Z/{problem.coeff}"] * (problem.coeff != 2)])


@pytest.mark.parametrize(
    ("suite", "name"), [(suite, name) for suite in SUITES for name in SUITES[suite]]
)
def test_rips(request, record, suite, name):
    workload = SUITES[suite][name]
    folder = request.getfixturevalue("data_dir") if workload.public_data else None
    problem = workload.problem(folder)
    likely = [setting for setting, won in WINNERS.items() if name in won]
    settings = likely if likely and not SEARCH else dict.fromkeys([*likely, *SETTINGS])
    peer, theirs = fastest_peer(problem, settings)
    if isinstance(theirs, Trial) and theirs.seconds < REPEAT_FOR:
        theirs = best_of(SETTINGS[peer], problem, PATIENCE)
    ours, alone = (
        best_of(partial(our_rips.diagrams, n_jobs=n_jobs), problem, 6 * PATIENCE)
        for n_jobs in (None, 1)
    )
    finished = all(isinstance(trial, Trial) for trial in (ours, theirs))
    same = finished and same_bars(ours.result, theirs.result)
    row = {"table": suite, "input": name, "maxdim": describe(problem), "rival": peer, "setting": ""}
    notes = "" if same else "DIFFERENT bars" if finished else "not compared"
    record("race", **row, ours=ours, one_thread=alone, theirs=theirs, notes=notes)
    assert isinstance(ours, Trial), ours
    if finished:
        assert same
        assert max(ours.megabytes, alone.megabytes) <= max(theirs.megabytes, 32)
