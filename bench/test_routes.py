"""Each choice of cpp/rips/routes.hpp, forced each way, on both sides of its threshold."""

import sys
from functools import partial

import numpy as np
import pytest

from isorips._native import core
from large_runs import Input, our_job
from trials import Trial, attempt

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")

FLAGS = {name: int(flag) for name, flag in core.Route.__members__.items()}
PATIENCE = 2

# For each choice, the flags that overrule it, and the inputs.
CHOICES = {
    "loops": (["LINKS", "LOOPS"], [Input("cube", 48), Input("cube", 96)]),
    "loops_at_degree": (["LINKS", "LOOPS"], [Input("cube", 20_000, 1, t) for t in (0.06, 0.09)]),
    "tree": (
        ["TREE", "TILES"],
        [Input("cube", n) for n in (500, 2000)]
        + [Input("cube5", n) for n in (2000, 8000)]
        + [Input("cube", n, 1, 0.1) for n in (400, 1500)],
    ),
    "forest_by_tree": (["TREE", "TILES"], [Input(s, 8000, 0) for s in ("cube8", "gauss16")]),
    "most_for_prim": ([], [Input("gauss50", n, 0) for n in (512, 513)]),
    "edge_list": (["DENSE", "SPARSE"], [Input("cube", 3000, 1, t, True) for t in (0.17, 0.27)]),
    "dense_links": (["DENSE", "SPARSE"], [Input("cube", 2000, 2, t) for t in (0.24, 0.38)]),
    "bit_matrices": (["DENSE", "SPARSE"], [Input("joined_hubs", n) for n in (3000, 6000)]),
    "triangles": (
        ["TRIANGLES", "MARKS", "DENSE"],
        [Input(shape, 3000) for shape in ("gauss50", "cube", "circle")],
    ),
    "long_classes": (
        ["SET_ASIDE", "FOLLOW"],
        [Input("cube", 2000), Input("circle", 500), Input("circle", 5000)],
    ),
    "rounded": (
        ["ROUNDED", "EXACT"],
        [Input("gauss50", n) for n in (100, 200, 2000)] + [Input("gauss16", 2000)],
    ),
}


def test_every_flag_is_timed():
    assert set(FLAGS) <= {flag for flags, _ in CHOICES.values() for flag in flags}


@pytest.mark.parametrize(
    ("choice", "given"),
    [pytest.param(c, given, id=f"{c}-{given}") for c in CHOICES for given in CHOICES[c][1]],
)
def test_route(record, choice, given):
    routes = {"default": 0} | {name: FLAGS[name] for name in FLAGS if name in CHOICES[choice][0]}
    trials = {
        name: attempt(partial(our_job, given, route=flag), PATIENCE)
        for name, flag in routes.items()
    }
    record("routes", choice=choice, input=str(given), trials=trials)
    for name, trial in trials.items():
        if isinstance(trial, Trial):
            assert all(map(np.array_equal, trial.result, trials["default"].result)), name
        else:
            assert name != "default", trial
            assert trial.startswith("over"), name
