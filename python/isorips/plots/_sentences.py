"""Sentences: their distance matrices and their diagrams, labelled with their words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from isorips._batch import distance_matrices
from isorips._inputs import Floats
from isorips._metrics import Metric
from isorips._persistence import persistence
from isorips.plots._diagrams import axes, draw_diagrams, layers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from isorips.text import Embeddings

Words = Iterable[str]

_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a word may hold "$"
_GAP = 0.06  # between the two matrices, each of which is 1 wide


def _read(
    sentence: str | Words, embeddings: Embeddings, stopwords: Words | None, metric: Metric
) -> tuple[list[str], Floats]:
    """The words that scoring uses, and the distances between them."""
    words, found = embeddings._read(sentence, stopwords)
    matrix = distance_matrices([found.table[found.rows]], metric=metric)[0]
    return words, matrix


def sentence_matrices(
    source: str | Words,
    target: str | Words,
    source_embeddings: Embeddings,
    target_embeddings: Embeddings,
    *,
    stopwords: tuple[Words | None, Words | None] = (None, None),
    metric: Metric = "euclidean",
    ax: Axes | None = None,
) -> Axes:
    """Two sentences' matrices of distances between words, side by side on one colour scale."""
    sides = [
        _read(source, source_embeddings, stopwords[0], metric),
        _read(target, target_embeddings, stopwords[1], metric),
    ]
    apart = np.concatenate([matrix[matrix > 0] for _, matrix in sides])
    low, high = (apart.min(), apart.max()) if len(apart) and np.ptp(apart) else (0, 1)
    ax = axes(ax, (9, 5.5))
    middles = [(np.arange(len(words)) + 0.5) / max(len(words), 1) for words, _ in sides]
    for left, (words, matrix) in zip((0, 1 + _GAP), sides, strict=True):
        shades = matrix if words else np.full((1, 1), np.nan)
        image = ax.imshow(
            shades, vmin=low, vmax=high, extent=(left, left + 1, 1, 0), interpolation="nearest"
        )
        if not words:
            ax.text(left + 0.5, 0.5, "no known word", ha="center", va="center")
    (first, _), (second, _) = sides
    font = {"fontsize": min(9, 220 / max(len(first), len(second), 1)), **_PLAIN}
    ax.set_xticks([*middles[0], *(middles[1] + 1 + _GAP)], first + second, rotation=90, **font)
    ax.set_yticks(middles[0], first, **font)
    right = ax.secondary_yaxis("right")
    right.set_yticks(middles[1], second, **font)
    for own in (ax, right):
        own.tick_params(length=0)
        own.spines[:].set_visible(False)
    ax.set(xlim=(0, 2 + _GAP), ylim=(1, 0))
    strip = ax.inset_axes((0.3, 1.04, 0.4, 0.03))
    ax.figure.colorbar(image, strip, location="top", label="Distance", extend="min")
    return ax


def sentence_diagram(
    sentence: str | Words,
    embeddings: Embeddings,
    maxdim: int = 1,
    *,
    stopwords: Words | None = None,
    metric: Metric = "euclidean",
    sequence_edges: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A sentence's diagram, each point named by the two words whose edge ends it."""
    words, matrix = _read(sentence, embeddings, stopwords, metric)
    result = persistence(matrix, maxdim, metric="precomputed", sequence_edges=sequence_edges)
    shown, ax = layers(result, None, None), axes(ax, (8, 5.5))
    places = draw_diagrams(ax, shown)
    named = [
        (place[1], place[0], f"{words[u]} \N{EN DASH} {words[v]}", layer.color)
        for layer, own, edges in zip(shown, places, result.death_edges, strict=True)
        for place, (u, v) in zip(own.tolist(), edges.tolist(), strict=True)
        if u >= 0
    ]
    # Deaths crowd together, so the names stand in a column beside the axes, in their order.
    for rank, (death, birth, name, color) in enumerate(sorted(named)):
        ax.annotate(
            name,
            (birth, death),
            (1.04, (rank + 0.5) / len(named)),
            textcoords="axes fraction",
            color=color,
            fontsize=min(9, 300 / len(named)),
            va="center",
            arrowprops={"arrowstyle": "-", "color": color, "alpha": 0.3, "relpos": (0, 0.5)},
            **_PLAIN,
        )
    deaths = [death for death, *_ in named]
    if len(set(deaths)) > 1:  # only the band in which bars end, and the line at infinity
        ax.set_aspect("auto")
        ax.set_ylim(bottom=max(min(deaths) - (max(deaths) - min(deaths)) / 10, ax.get_ylim()[0]))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=maxdim + 2, frameon=False)
    return ax
