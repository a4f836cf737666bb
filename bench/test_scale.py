"""Large inputs, above all shapes with holes, each run once beside its rivals.

ISORIPS_BASELINE names a folder that holds another build of isorips, to be one of those rivals.
ISORIPS_PATIENCE is the seconds after which a rival is stopped, and ISORIPS_SCALE multiplies every
size. Choose a table with -k: holes, million, midsize, plane, voids, wide, components or cliffs.
"""

import multiprocessing
import os
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from large_runs import Input, our_job, peer_job
from peers import rips as peers
from trials import PATIENCE, Trial, attempt, fastest, same_bars

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")

BASELINE = os.environ.get("ISORIPS_BASELINE")
SCALE = float(os.environ.get("ISORIPS_SCALE", 1))
LONG = 6 * PATIENCE  # for our own runs, and for the alpha complex

# Each rival's settings, likely winners first.
PEERS = {
    "geoph": {"": peers.geoph},
    "GUDHI": {"": partial(peers.gudhi, collapses=0)},
    "GUDHI's alpha complex": {"": peers.alpha_complex},
    "quitefastmst": {
        name: partial(peers.quitefastmst, algorithm=name)
        for name in ("auto", "single_kd_tree", "dual_kd_tree", "brute")
    },
}
CUBE = "ours on a cube"
HOLES = ["circle", "annulus", "solid_torus", "swiss_roll", "lorenz"]


def rows(rivals, inputs):
    return [(given, rivals) for given in inputs]


TABLES = {
    "holes": rows([CUBE, "geoph"], [Input(shape, 100_000) for shape in HOLES[:2]])
    + rows([CUBE], [Input(shape, 100_000) for shape in HOLES[2:]]),
    "million": rows(["GUDHI's alpha complex"], [Input("ring3", 1_000_000)]),
    "midsize": rows(
        ["baseline"],
        [Input(shape, 10_000) for shape in [*HOLES, "thin_torus", "delays3", "delays6", "ring50"]]
        + [Input("annulus", 25_000), Input("ring3", 15_000), Input("ring40", 20_000)]
        + [Input(shape, 10_000, matrix=True) for shape in ("annulus", "thin_torus", "ring50")],
    ),
    "plane": rows(
        ["geoph"], [Input(s, n) for s in ("square", "annulus", "circle") for n in (5000, 50_000)]
    ),
    "voids": rows(
        ["baseline"],
        [Input("cube", 8000, 2), Input("sphere", 5000, 2), Input("thin_torus", 5000, 2)],
    ),
    "wide": rows(["baseline"], [Input("gauss50", 10_000), Input("clusters50", 15_000)])
    + rows([], [Input("gauss50", 50_000)]),
    "components": rows(
        ["quitefastmst"],
        [Input(shape, 1_000_000, 0) for shape in ("square", "cube", "blobs", "lattice")]
        + [Input("cube5", 200_000, 0), Input("cube8", 50_000, 0), Input("gauss50", 20_000, 0)],
    ),
    "cliffs": rows(["baseline", "GUDHI"], [Input("joined_hubs", 24_000)])
    + rows(
        ["baseline"],
        [
            Input("repeats", 6000, options={"cycles": 1}),
            Input("repeats", 6000, matrix=True),
            Input("walk", 10_000, options={"sequence_edges": True}),
        ],
    ),
}


@cache
def cube_trial(size):
    return attempt(partial(our_job, Input("cube", size)), LONG, keep=False, repeat_for=1)


def run_rival(rival, given):
    """The name of its best setting, and that trial."""
    if rival == CUBE:
        return "", cube_trial(given.size)
    if rival == "baseline":
        job = partial(our_job, given, str(Path(BASELINE).resolve()))
        return "", attempt(job, PATIENCE, context=multiprocessing.get_context("spawn"))
    jobs = {name: partial(peer_job, given, function) for name, function in PEERS[rival].items()}
    return fastest(jobs, LONG if "alpha" in rival else PATIENCE)


def verdict(ours, theirs, rival):
    """Another build must give the same bars bit for bit, and in the same order."""
    if isinstance(ours, str) or isinstance(theirs, str) or rival == CUBE:
        return ""
    bars = ours.result, theirs.result
    same = all(map(np.array_equal, *bars)) if rival == "baseline" else same_bars(*bars)
    return ("same " if same else "DIFFERENT ") + ("bars" if len(bars[0]) == len(bars[1]) else "H0")


@pytest.mark.parametrize(
    ("table", "given", "rivals"),
    [pytest.param(name, *row, id=f"{name}-{row[0]}") for name in TABLES for row in TABLES[name]],
)
def test_race(record, table, given, rivals):
    given = replace(given, size=round(given.size * SCALE))
    ours, sizes, verdicts = attempt(partial(our_job, given), LONG, repeat_for=1), [], []
    if table == "wide" and isinstance(ours, Trial):
        sizes.append(f"{1e6 * ours.megabytes / given.size**2:.2f} bytes an entry")
    row = partial(record, "race", table=table, input=str(given), ours=ours)
    for rival in rivals:
        if rival != "baseline" or BASELINE:
            setting, theirs = run_rival(rival, given)
            verdicts.append(verdict(ours, theirs, rival))
            notes = ", ".join(filter(None, [*sizes, verdicts[-1]]))
            row(rival=rival, setting=setting, theirs=theirs, notes=notes)
            assert (rival, theirs) != ("baseline", "crashed")
    if not verdicts:
        row(rival="", setting="", theirs="", notes="".join(sizes))
    assert isinstance(ours, Trial), ours
    assert not any(own.startswith("DIFFERENT") for own in verdicts)
