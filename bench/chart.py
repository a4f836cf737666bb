"""Draws docs/leads.svg from the first Rips table of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"

table = (DOCS / "benchmarks.md").read_text().split("| workload | maxdim |")[1].split("\n\n")[0]
rows = re.findall(r"^\| (\w+) \| (\d).*?\| ([\d.]+)x \|", table, re.MULTILINE)
rows.sort(key=lambda row: float(row[2]))

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "leads", "font.size": 9})
figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
leads = [float(lead) for _, _, lead in rows]
bars = axes.barh([f"{name}, H{dim}" for name, dim, _ in rows], leads, color="#2f6f9f")
axes.bar_label(bars, [f"{lead:.1f}x" for lead in leads], padding=3)
axes.set_xlabel("times as fast as the fastest peer on that input, on two cores")
axes.margins(x=0.08, y=0.02)
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "leads.svg", metadata={"Date": None, "Creator": None})
