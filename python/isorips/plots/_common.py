"""What the pictures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isorips._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def pyplot() -> Any:
    return require("matplotlib.pyplot", "plot")


def axes(ax: Axes | None, size: tuple[float, float] = (5, 5), **options: Any) -> Axes:
    """The caller's axes, or those of a new figure."""
    return ax or pyplot().figure(figsize=size, layout="constrained").add_subplot(**options)
