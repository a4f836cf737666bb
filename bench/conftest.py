"""Ends a run with one table: each workload's best times, and our lead over the fastest peer."""

from collections import defaultdict
from statistics import geometric_mean

import pytest

from public_data import data_dir  # noqa: F401

RESULTS, OVERVIEW = pytest.StashKey[list](), pytest.StashKey[list]()


@pytest.fixture(autouse=True)
def _keep_result(request):
    benchmark = "benchmark" in request.fixturenames and request.getfixturevalue("benchmark")
    yield
    if benchmark and benchmark.stats:
        contender = request.node.callspec.params.get("contender", "isorips")
        result = benchmark.group, contender, benchmark.stats.stats.min, benchmark.extra_info
        request.config.stash.setdefault(RESULTS, []).append(result)


@pytest.fixture
def overview(request):
    """Takes a seed, a case, and for each size our trial, the peer's name and its trial."""
    return lambda *result: request.config.stash.setdefault(OVERVIEW, []).append(result)


def _duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _describe(name, seconds, info):
    notes = [f"{value} {key}" for key, value in info.items() if key not in ("name", "suite")]
    return ", ".join([f"{info.get('name', name)}: {_duration(seconds)}", *notes])


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if RESULTS in config.stash:
        _best_times(terminalreporter, config.stash[RESULTS])
    if OVERVIEW in config.stash:
        _overview(terminalreporter, config.stash[OVERVIEW])


def _overview(terminalreporter, results):
    terminalreporter.section(f"overview, ISORIPS_SEED={results[0][0]}")
    names = "feature", "interface", "sizes", "our times", "growth", "our MB", "peer", "leads"
    table = [[*names, "its MB"], ["---"] * (len(names) + 1)]
    for _, case, rows in results:
        sizes, ours, names, theirs = zip(*rows, strict=True)
        pairs = [(own, peer) for own, peer in zip(ours, theirs, strict=True) if peer]
        table.append(
            [
                case.feature,
                case.interface,
                f"{sizes[0]:,} and {sizes[1]:,} {case.unit}",
                ", ".join(_duration(own.seconds) for own in ours),
                f"{ours[1].seconds / ours[0].seconds:.1f}x",
                ", ".join(f"{max(own.megabytes, 0):.0f}" for own in ours),
                "; ".join(dict.fromkeys(names)) if pairs else "none",
                ", ".join(f"{peer.seconds / own.seconds:.3g}x" for own, peer in pairs),
                ", ".join(f"{max(peer.megabytes, 0):.0f}" for _, peer in pairs),
            ]
        )
    for row in table:
        terminalreporter.write_line(f"| {' | '.join(row)} |")


def _best_times(terminalreporter, all_results):
    groups, leads = defaultdict(list), defaultdict(list)
    for group, *result in all_results:
        groups[group].append(result)
    write = terminalreporter.write_line
    terminalreporter.section("best times")
    write("| workload | ours | fastest peer | lead |\n| --- | --- | --- | --- |")
    for group, results in groups.items():
        ours = [result for result in results if result[0].startswith("isorips")]
        peer = min((r for r in results if r not in ours), key=lambda r: r[1], default=None)
        for name, seconds, info in ours:
            beside = f"{_describe(*peer)} | {peer[1] / seconds:.1f}x" if peer else " | "
            write(f"| {group} | {_describe(name, seconds, info)} | {beside} |")
            if peer and "suite" in info:
                leads[info["suite"], name].append(peer[1] / seconds)
    for (suite, name), ratios in leads.items():
        mean, least = geometric_mean(ratios), min(ratios)
        write(f"{name} on {len(ratios)} {suite}: geometric mean {mean:.1f}x, least {least:.1f}x")
