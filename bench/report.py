"""Prints saved results as Markdown tables: `python bench/report.py [FILE.json ...]`.

By default it reads all of .benchmarks/, and keeps each test's latest run. A result is a dict with
its test and its kind. A trial in it is a dict of seconds and megabytes, or the reason why there is
none, such as "over 30 s".
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

FOLDER = Path(__file__).parents[1] / ".benchmarks"


def load(paths):
    tests = {}
    for path in paths or sorted(FOLDER.glob("*.json")):
        tests |= _grouped(json.loads(Path(path).read_text()), "test")
    return [result for results in tests.values() for result in results]


def speed_up(ours, theirs):
    """A stopped run counts at its limit. None if either run failed."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return theirs["seconds"] / ours["seconds"]
    if isinstance(ours, dict) and theirs.startswith("over"):
        return float(theirs.split()[1]) / ours["seconds"]
    return None


def speed_up_text(ours, theirs):
    ratio = speed_up(ours, theirs)
    return "" if ratio is None else "over " * isinstance(theirs, str) + _times(ratio)


def _grouped(results, field):
    groups = defaultdict(list)
    for result in results:
        groups[result[field]].append(result)
    return groups


def _times(ratio):
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 1 else 2}f}x"


def _duration(trial):
    if isinstance(trial, str):
        return trial
    seconds = float(f"{trial['seconds']:.3g}")
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:g} {unit}"


def _peak(trial):
    return "" if isinstance(trial, str) else f"{max(trial['megabytes'], 0):,.0f}"


def _table(title, rows):
    """Each row is a dict by column. Empty columns are left out."""
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [names, ["---"] * len(names), *([row[name] for name in names] for row in rows)]
    return f"### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _race_row(race):
    ours, theirs = race["ours"], race["theirs"]
    return {
        "input": race["input"],
        "maxdim": race.get("maxdim", ""),
        "ours": _duration(ours),
        "beside": ", ".join(filter(None, [race["rival"], race["setting"]])),
        "its time": _duration(theirs),
        "speed-up": speed_up_text(ours, theirs),
        "on one thread": speed_up_text(race.get("one_thread"), theirs),
        "our MB": _peak(ours),
        "its MB": _peak(theirs),
        "notes": race["notes"],
    }


def _means(races, rival):
    for field, whose in ("ours", "Beside"), ("one_thread", "On one thread, beside"):
        if ratios := [r for race in races if (r := speed_up(race.get(field), race["theirs"]))]:
            yield (
                f"{whose} {rival}, on {len(ratios)} inputs: {_times(geometric_mean(ratios))} as a "
                f"geometric mean, and at least {_times(min(ratios))}."
            )


def _races(results):
    for title, races in _grouped(results, "table").items():
        yield _table(title, [_race_row(race) for race in races])
        if "one_thread" in races[0]:
            yield from _means(races, "the fastest peer")
        else:
            for rival, own in _grouped(races, "rival").items():
                yield from _means(own, rival)


def _routes(results):
    def row(result):
        trials = result["trials"]
        cells = [f"{route} {_duration(trial)}" for route, trial in trials.items()]
        losses = [speed_up(trial, trials["default"]) or 0 for trial in trials.values()]
        return {
            "choice": result["choice"],
            "input": result["input"],
            "times": ", ".join(cells),
            "MB": ", ".join(_peak(trial) or "none" for trial in trials.values()),
            "default over best": _times(max(losses)),
        }

    yield _table("routes", [row(result) for result in results])


def _overview(results):
    def row(result):
        case = result["case"]
        sizes, ours, names, theirs = zip(*result["rows"], strict=True)
        pairs = [(own, peer) for own, peer in zip(ours, theirs, strict=True) if peer]
        return {
            "feature": case["feature"],
            "interface": case["interface"],
            "sizes": f"{sizes[0]:,} and {sizes[1]:,} {case['unit']}",
            "our times": ", ".join(map(_duration, ours)),
            "growth": _times(speed_up(*ours)),
            "our MB": ", ".join(map(_peak, ours)),
            "peer": "; ".join(dict.fromkeys(names)) if pairs else "none",
            "speed-ups": ", ".join(speed_up_text(*pair) for pair in pairs),
            "its MB": ", ".join(_peak(peer) for _, peer in pairs),
        }

    for seed, own in _grouped(results, "seed").items():
        yield _table(f"overview, ISORIPS_SEED={seed}", [row(result) for result in own])


def _best_times(results):
    def describe(result):
        notes = [f"{value} {key}" for key, value in result["notes"].items()]
        return ", ".join([f"{result['name']}: {_duration(result)}", *notes])

    rows = []
    for name, group in _grouped(results, "input").items():
        ours = [result for result in group if result["name"].startswith("isorips")]
        peer = min((r for r in group if r not in ours), key=lambda r: r["seconds"], default="")
        for own in ours:
            beside = {"fastest peer": peer and describe(peer), "speed-up": speed_up_text(own, peer)}
            rows.append({"input": name, "ours": describe(own), **beside})
    if rows:
        yield _table("best times", rows)


KINDS = {"race": _races, "routes": _routes, "overview": _overview, "best time": _best_times}


def markdown(results):
    kinds = _grouped(results, "kind").items()
    return "\n\n".join(part for kind, own in kinds for part in KINDS[kind](own))


if __name__ == "__main__":
    print(markdown(load(sys.argv[1:])))
