"""One table of every feature and interface, on inputs drawn anew in each run.

ISORIPS_SEED repeats a run. The other files in this folder go deeper, and compare the results.
"""

import os
import secrets
import sys
from functools import partial

import pytest

from features import CASES, FASTEST, Workshop
from trials import command_trial, fastest_peer, trial

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")

SEED = int(os.environ.get("ISORIPS_SEED") or secrets.randbelow(10**6))


@pytest.fixture(scope="module")
def shop(request, tmp_path_factory):
    return Workshop(
        SEED, tmp_path_factory.mktemp("inputs"), partial(request.getfixturevalue, "data_dir")
    )


def measure(job):
    if isinstance(job, list):
        return command_trial(job)
    return job and trial(partial.__call__, job, 120)


@pytest.mark.parametrize("name", CASES)
def test_feature(shop, record, name):
    case, rows = CASES[name], []
    for size in case.sizes:
        ours, theirs = case.jobs(size, shop)
        found = measure(ours)
        assert found, "our own run failed"
        if case.peer == FASTEST:
            rows.append((size, found, *fastest_peer(theirs)))
        else:
            rows.append((size, found, case.peer, measure(theirs)))
    record("overview", seed=SEED, case=case, rows=rows)
