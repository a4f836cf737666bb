"""Pictures, with Matplotlib (`isorips[plot]`).

Each function draws on `ax`, or on a new figure, and returns the axes. None changes the style.
"""

from isorips.plots._diagrams import barcode, cycle, diagram, matching
from isorips.plots._diagrams import draw_diagrams as draw_diagrams
from isorips.plots._diagrams import layers as layers
from isorips.plots._diagrams import pyplot as pyplot
from isorips.plots._scores import filter_scores
from isorips.plots._sentences import sentence_diagram, sentence_matrices

__all__ = [
    "barcode",
    "cycle",
    "diagram",
    "filter_scores",
    "matching",
    "sentence_diagram",
    "sentence_matrices",
]
