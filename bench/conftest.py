"""Saves each result in .benchmarks/ as it comes, and ends a run with its tables in Markdown."""

import json
import time
from dataclasses import is_dataclass

import pytest

import report
from public_data import data_dir  # noqa: F401

RESULTS = pytest.StashKey[list]()
PATH = report.FOLDER / time.strftime("%Y-%m-%d-%H%M%S.json")


def _plain(value):
    if not is_dataclass(value):
        return str(value)
    return {key: own for key, own in vars(value).items() if isinstance(own, str | int | float)}


@pytest.fixture
def record(request):
    """Takes a kind of table from report.py, and the fields of one result."""

    def add(kind, **fields):
        results = request.config.stash.setdefault(RESULTS, [])
        result = {"test": request.node.nodeid, "kind": kind, **fields}
        results.append(json.loads(json.dumps(result, default=_plain)))
        PATH.parent.mkdir(exist_ok=True)
        PATH.write_text(json.dumps(results, indent=1))

    return add


@pytest.fixture(autouse=True)
def _record_best_time(request, record):
    benchmark = "benchmark" in request.fixturenames and request.getfixturevalue("benchmark")
    yield
    if benchmark and benchmark.stats:
        contender = request.node.callspec.params.get("contender", "isorips")
        seconds, notes = benchmark.stats.stats.min, benchmark.extra_info
        record("best time", input=benchmark.group, name=contender, seconds=seconds, notes=notes)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if RESULTS in config.stash:
        terminalreporter.write_line(f"{report.markdown(config.stash[RESULTS])}\n\nSaved in {PATH}")
