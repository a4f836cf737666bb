"""Pictures of persistence: diagrams, barcodes, matchings, and a cycle drawn on its points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._extras import require
from isorips._inputs import as_array, as_points
from isorips._results import Persistence
from isorips.distances import Matching, _points, match_diagrams

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Bars = NDArray[np.float64]

_RASTER_FROM = 20_000  # marks; more would make a PDF or an SVG slow to open


class Layer(NamedTuple):
    bars: Bars
    label: str
    color: str


class Scale(NamedTuple):
    """The range of an axis, and where on it the infinities are drawn."""

    low: float
    high: float

    @classmethod
    def around(cls, arrays: Sequence[Bars]) -> Scale:
        values = np.concatenate([np.empty(0), *(array.ravel() for array in arrays)])
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        span = high - low or abs(high) or 1.0
        below = 0.15 if -np.inf in values else 0.05
        return cls(low - below * span, low + (1.15 if np.inf in values else 1.05) * span)

    @property
    def top(self) -> float:
        return self.high - 0.04 * (self.high - self.low)

    def place(self, values: Bars) -> Bars:
        return np.nan_to_num(values, posinf=self.top, neginf=self.low + self.high - self.top)


def pyplot() -> Any:
    return require("matplotlib.pyplot", "plot")


def axes(ax: Axes | None, size: tuple[float, float] = (5, 5), **options: Any) -> Axes:
    """The caller's axes, or those of a new figure."""
    return ax or pyplot().figure(figsize=size, layout="constrained").add_subplot(**options)


def layers(
    diagrams: Any, dimensions: Sequence[int] | None, labels: str | Sequence[str] | None
) -> list[Layer]:
    """A result, a list of diagrams or one diagram, as what to draw."""
    if isinstance(diagrams, Persistence):
        diagrams = diagrams.diagrams
    elif isinstance(diagrams, dict):
        diagrams = diagrams["dgms"]
    elif not isinstance(diagrams, list | tuple) or all(np.shape(row) == (2,) for row in diagrams):
        diagrams = [diagrams]
    everything = range(len(diagrams))
    chosen = everything if dimensions is None else np.ravel(dimensions).tolist()
    if missing := [d for d in chosen if d not in everything]:
        raise ValueError(f"there is no diagram {missing[0]} among the {len(diagrams)} given")
    if labels is None or isinstance(labels, str):
        labels = [labels or f"$H_{{{d}}}$" for d in everything]
    if len(labels) < len(diagrams) and len(labels) != len(chosen):
        raise ValueError(f"there are {len(labels)} labels for {len(chosen)} diagrams")
    names = [labels[d] for d in chosen] if len(labels) >= len(diagrams) else labels
    return [
        Layer(_bars(diagrams[d], f"diagram {d}"), name, f"C{d}")
        for d, name in zip(chosen, names, strict=True)
    ]


def _bars(diagram: ArrayLike, name: str) -> Bars:
    array = as_array(diagram)
    bars = _points(array[:, :2] if array.ndim == 2 else array, 2, name)
    if np.isnan(bars).any():
        raise ValueError(f"{name} has NaN in row {np.isnan(bars).any(axis=1).argmax()}")
    return bars


def draw_diagrams(
    ax: Axes,
    shown: Sequence[Layer],
    lifetime: bool = False,
    limits: Sequence[float] | None = None,
    size: float = 20,
    guide_color: Any = "0.45",
    diagonal: bool = True,
) -> list[Bars]:
    """Draws each layer's points, and returns where they went."""
    births = [layer.bars[:, 0] for layer in shown]
    heights = [layer.bars[:, 1] for layer in shown]
    x = y = Scale.around(births + heights)
    if lifetime:
        heights = [death - birth for birth, death in zip(births, heights, strict=True)]
        y = Scale.around([np.zeros(1), *heights])
    if limits is not None:
        x, y = Scale(*limits[:2]), Scale(*limits[2:])
    guide: dict[str, Any] = {"color": guide_color, "linewidth": 0.8, "zorder": 1}
    if lifetime or diagonal:
        ax.plot(x, (0, 0) if lifetime else x, **guide)
    if any(np.inf in column for column in heights):
        ax.plot(x, (y.top, y.top), linestyle="--", label=r"$\infty$", **guide)
    places = []
    for layer, birth, height in zip(shown, births, heights, strict=True):
        places.append(np.column_stack([x.place(birth), y.place(height)]))
        style: dict[str, Any] = {"color": layer.color, "label": layer.label, "linewidths": 0}
        across, up = places[-1].T
        ax.scatter(across, up, size, zorder=2, rasterized=len(up) > _RASTER_FROM, **style)
    ax.set(xlim=x, ylim=y, xlabel="Birth", ylabel="Lifetime" if lifetime else "Death")
    ax.set_aspect("auto" if lifetime else "equal")
    return places


def diagram(
    diagrams: Any,
    *,
    dimensions: Sequence[int] | None = None,
    labels: str | Sequence[str] | None = None,
    lifetime: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A point for each bar. Bars that never die lie on a dashed line.

    Args:
        diagrams: the result of `persistence` or `ripser`, a list of diagrams, or one diagram.
        dimensions: which of the diagrams to draw; all by default.
        labels: their names in the legend; H0, H1 and so on by default.
        lifetime: put death less birth on the vertical axis.
    """
    shown, ax = layers(diagrams, dimensions, labels), axes(ax)
    draw_diagrams(ax, shown, lifetime)
    if shown:
        ax.legend(loc="center right" if lifetime else "lower right")
    return ax


def barcode(
    diagrams: Any,
    *,
    dimensions: Sequence[int] | None = None,
    labels: str | Sequence[str] | None = None,
    max_bars: int | None = 100,
    ax: Axes | None = None,
) -> Axes:
    """A line for each bar, by dimension and birth. Bars that never die end in an arrow.

    Only the `max_bars` longest of each dimension are drawn, and the label then says so. The other
    arguments are those of `diagram`.
    """
    if max_bars is not None and max_bars < 1:
        raise ValueError(f"max_bars must be at least 1, or None, not {max_bars}")
    shown, ax = layers(diagrams, dimensions, labels), axes(ax, (6.5, 4.5))
    longest = [bars[np.argsort(bars[:, 0] - bars[:, 1])[:max_bars]] for bars, _, _ in shown]
    scale, total = Scale.around(longest), sum(map(len, longest))
    gap, width = max(total / 15, 1), float(np.clip(160 / (total + 1), 0.5, 3))
    row, middles, names = gap, [], []
    for layer, bars in zip(shown, longest, strict=True):
        bars = bars[np.lexsort((-bars[:, 1], bars[:, 0]))]
        rows = row + np.arange(len(bars))
        births, deaths = scale.place(bars).T
        ax.hlines(rows, births, deaths, layer.color, linewidth=width)
        endless = bars[:, 1] == np.inf
        ax.scatter(deaths[endless], rows[endless], 25, layer.color, marker=">", linewidths=0)
        cut = f"\n{len(bars):,} of {len(layer.bars):,}" if len(bars) < len(layer.bars) else ""
        middles.append(row + (len(bars) - 1) / 2)
        names.append(layer.label + cut)
        row += len(bars) + gap
    ax.set_yticks(middles, names)
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=scale, ylim=(row - 1 + gap / 4, -gap / 4), xlabel="Scale")
    return ax


def matching(
    a: ArrayLike,
    b: ArrayLike,
    matched: Matching | ArrayLike | None = None,
    *,
    labels: Sequence[str] = ("first", "second"),
    ax: Axes | None = None,
) -> Axes:
    """Two diagrams, with a line from each point to its partner or to the diagonal.

    `matched` is a result of `match_diagrams`, or rows that start with (i, j), where -1 is the
    diagonal. By default it is the best matching for `wasserstein`.
    """
    shown = layers([_bars(a, "the first diagram"), _bars(b, "the second diagram")], None, labels)
    if matched is None:
        matched = match_diagrams(shown[0].bars, shown[1].bars)
    rows = as_array(matched.pairs if isinstance(matched, Matching) else matched)
    pairs = rows[:, :2].astype(np.int64) if rows.size else np.empty((0, 2), np.int64)
    if (pairs < -1).any() or (pairs >= [len(layer.bars) for layer in shown]).any():
        raise ValueError("the matching names rows that these diagrams do not have")
    ax = axes(ax)
    places = draw_diagrams(ax, shown)
    ends = [np.vstack([own, [0, 0]])[side] for own, side in zip(places, pairs.T, strict=True)]
    for side in (0, 1):
        alone = pairs[:, side] < 0
        ends[side][alone] = ends[1 - side][alone].mean(axis=1, keepdims=True)
    path = np.stack([*ends, np.full_like(ends[0], np.nan)], axis=1).reshape(-1, 2)
    ax.plot(path[:, 0], path[:, 1], color="0.35", linewidth=0.8, zorder=1)
    title = f"distance {matched.distance:.4g}" if isinstance(matched, Matching) else None
    ax.legend(loc="lower right", title=title)
    return ax


def cycle(
    points: ArrayLike, result: Persistence, bar: int | None = None, *, ax: Axes | None = None
) -> Axes:
    """The points, and the loop behind row `bar` of H1: by default the longest, if there is any.

    `result` comes from `persistence` with `cycles`. `points` has a row for each of its vertices.
    Three columns get 3-D axes, and more than the axes have are projected on their principal axes.
    """
    cloud = as_points(points)
    if len(result.diagrams) < 2:
        raise ValueError("the result has no H1; pass maxdim=1 and cycles=True to persistence")
    bars = result.diagrams[1]
    if bar is None and len(bars):
        bar = int(np.lexsort((bars[:, 0], bars[:, 0] - bars[:, 1]))[0])
    loops = [] if bar is None else result.loops(bar)
    if any(loop.max() >= len(cloud) for loop in loops):
        raise ValueError(f"the cycle has vertices beyond these {len(cloud)} points")
    canvas: Any = axes(ax, projection="3d" if cloud.shape[1] == 3 else None)
    width = 3 if canvas.name == "3d" else 2
    if cloud.shape[1] > width and len(cloud):
        centred = cloud - cloud.mean(axis=0)
        cloud = centred @ np.linalg.svd(centred, full_matrices=False)[2][:width].T
    cloud = np.pad(cloud[:, :width], [(0, 0), (0, max(width - cloud.shape[1], 0))])
    canvas.scatter(*cloud.T, s=10, color="0.6", linewidths=0)
    for index, loop in enumerate(loops):
        path = cloud[np.append(loop, loop[0])]
        canvas.plot(*path.T, "o--" if index else "o-", color="C1", markersize=4, zorder=3)
    if bar is not None:
        canvas.set_title("$H_1$ bar [{:.3g}, {:.3g})".format(*bars[bar]))
    canvas.set_aspect("equal", adjustable="datalim")
    return cast("Axes", canvas)
