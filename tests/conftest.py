import pytest

from isorips import _native
from public_data import data_dir  # noqa: F401

# What no extra supplies: outside data, the network, and a package that has no wheels.
EXCUSED_SKIPS = ("ISORIPS_DATA", "hub is out of reach", "could not import 'fasttext'")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail what skips for lack of an extra")


def refuse_skip(report, config):
    if config.getoption("no_skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not any(excuse in reason for excuse in EXCUSED_SKIPS):
            report.outcome, report.longrepr = "failed", f"under --no-skips: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector.config)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item.config)


@pytest.fixture(params=_native.instruction_sets())
def instruction_set(request, monkeypatch):
    """Runs a test once on each build of the core."""
    monkeypatch.setattr(_native, "core", _native.load(request.param))
    return request.param
