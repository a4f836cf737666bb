"""Draws docs/speed-ups.svg from saved results: `python bench/chart.py [FILE.json ...]`."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

import report

DOCS = Path(__file__).parents[1] / "docs"

races = [result for result in report.load(sys.argv[1:]) if result.get("table") == "standard"]
if not races:
    sys.exit("Run `pytest bench/test_rips.py -k standard` first.")
races.sort(key=lambda race: report.speed_up(race["ours"], race["theirs"]))
pairs = [(race["ours"], race["theirs"]) for race in races]

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speed-ups", "font.size": 9})
figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
names = [f"{race['input']}, H{race['maxdim'].split(',')[0]}" for race in races]
bars = axes.barh(names, [report.speed_up(*pair) for pair in pairs], color="#2f6f9f")
axes.bar_label(bars, [report.speed_up_text(*pair) for pair in pairs], padding=3)
axes.set_xlabel("times as fast as the fastest peer on that input, on two cores")
axes.margins(x=0.08, y=0.02)
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "speed-ups.svg", metadata={"Date": None, "Creator": None})
