"""Barcodes as the Ripser command prints them, and as CSV and JSON."""

import json
import math
from collections.abc import Iterator

import numpy as np

from isorips._inputs import Floats


def in_ripser_order(diagrams: list[Floats], ratio: float) -> list[Floats]:
    """Above H0, the bars with death > ratio * birth, by descending birth."""
    long = (bars[bars[:, 1] > bars[:, 0] * ratio] for bars in diagrams[1:])
    return [diagrams[0], *(bars[np.argsort(-bars[:, 0], kind="stable")] for bars in long)]


def _text(diagrams: list[Floats]) -> Iterator[str]:
    for dimension, bars in enumerate(diagrams):
        yield f"persistence intervals in dim {dimension}:\n"
        for birth, death in bars.tolist():
            yield f" [{birth:g},{death:g})\n" if death < math.inf else f" [{birth:g}, )\n"


def _csv(diagrams: list[Floats]) -> Iterator[str]:
    yield "dimension,birth,death\n"
    for dimension, bars in enumerate(diagrams):
        yield from (f"{dimension},{birth!r},{death!r}\n" for birth, death in bars.tolist())


def _json(diagrams: list[Floats]) -> Iterator[str]:
    rows = [np.where(np.isinf(bars), np.array(None), bars).tolist() for bars in diagrams]
    yield json.dumps({"version": 1, "diagrams": rows}) + "\n"


BAR_WRITERS = {"text": _text, "csv": _csv, "json": _json}
