"""persim's `plot_diagrams`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_diagrams(
    diagrams: Any,
    plot_only: Sequence[int] | None = None,
    title: str | None = None,
    xy_range: Sequence[float] | None = None,
    labels: str | Sequence[str] | None = None,
    colormap: str = "default",
    size: float = 20,
    ax_color: Any = "black",
    diagonal: bool = True,
    lifetime: bool = False,
    legend: bool = True,
    show: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draws a diagram, or a list of them, on `ax` or the current axes, with persim's arguments.

    `plot_only` picks diagrams by index, `xy_range` is (left, right, bottom, top), and `lifetime`
    puts death less birth on the vertical axis. `colormap` names a Matplotlib style, which holds
    for this call only.
    """
    from isorips.plots import draw_diagrams, layers, pyplot

    plt = pyplot()
    with plt.style.context([] if colormap == "default" else colormap):
        ax = ax or plt.gca()
        shown = layers(diagrams, plot_only, labels)
        draw_diagrams(ax, shown, lifetime, xy_range, size, ax_color, diagonal)
        if legend and shown:
            ax.legend(loc="lower right")
        if title is not None:
            ax.set_title(title)
    if show:
        plt.show()
    return ax
