"""A cycle drawn on its points."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from isorips._inputs import as_points
from isorips._results import Persistence
from isorips.plots._common import axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
