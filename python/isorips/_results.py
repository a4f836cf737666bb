"""What the persistence calls return."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import Floats

Vertices = NDArray[np.int32]


def _count_bars(diagrams: list[Floats]) -> str:
    shown = [f"H{d}: {len(bars)} bars" for d, bars in enumerate(diagrams) if len(bars) or d < 3]
    return ", ".join(shown)


@dataclass(eq=False, repr=False, slots=True)
class Persistence:
    """The bars of one input. Every list is indexed by dimension, and the arrays agree row for row.

    Rows run by ascending death, so infinite bars come last. Bars of no length are left out.

    Attributes:
        diagrams: (k, 2) births and deaths, in the input's precision.
        birth_edges: (k, 2) vertices of the edge at which each bar starts; in H0, its vertex twice.
        death_edges: (k, 2) vertices of the edge at which each bar ends, or -1.
        birth_simplices: (k, d + 1) ascending vertices; None unless representatives were asked for.
        death_simplices: (k, d + 2) ascending vertices, or -1.
        cocycles: for each bar, (m, d + 2) rows of a simplex's vertices and its coefficient, or None
            if the bar is not among the longest.
        cycles: likewise. In H1 the rows walk around the loop, so their vertices need not ascend.
        landmarks: the vertices kept by `subsample`, in the order taken.
        cover_radius: how far any vertex lies from the landmarks; 0 without `subsample`.
    """

    diagrams: list[Floats]
    birth_edges: list[Vertices]
    death_edges: list[Vertices]
    birth_simplices: list[Vertices] | None = None
    death_simplices: list[Vertices] | None = None
    cocycles: list[list[Vertices | None]] | None = None
    cycles: list[list[Vertices | None]] | None = None
    landmarks: NDArray[np.int64] | None = None
    cover_radius: float = 0.0

    def loops(self, bar: int) -> list[Vertices]:
        """The cycle of row `bar` of H1, as loops of vertices in walking order.

        There is one loop, unless the bar ends by merging with an older hole: then that hole's
        loop follows.
        """
        cycle = self.cycles[1][bar] if self.cycles and len(self.cycles) > 1 else None
        if cycle is None:
            raise ValueError(f"no cycle was traced for bar {bar} of H1; pass cycles=True")
        loops, start = [], 0
        for row, end in enumerate(cycle[:, 1].tolist()):
            if end == cycle[start, 0]:
                loops.append(cycle[start : row + 1, 0].copy())
                start = row + 1
        return loops

    def __repr__(self) -> str:
        return f"<Persistence {_count_bars(self.diagrams)}>"


@dataclass(eq=False, repr=False, slots=True)
class PersistenceBatch:
    """The bars of many inputs, stored flat. `batch[i]` is input i's `Persistence`, as views.

    In dimension d, input i has rows `offsets[d][i]` to `offsets[d][i + 1]` of each array.
    """

    diagrams: list[Floats]
    birth_edges: list[Vertices]
    death_edges: list[Vertices]
    offsets: list[NDArray[np.int64]]

    def __len__(self) -> int:
        return len(self.offsets[0]) - 1

    def __getitem__(self, index: int) -> Persistence:
        i = range(len(self))[operator.index(index)]
        rows = [slice(offsets[i], offsets[i + 1]) for offsets in self.offsets]
        return Persistence(
            [bars[own] for bars, own in zip(self.diagrams, rows, strict=True)],
            [edges[own] for edges, own in zip(self.birth_edges, rows, strict=True)],
            [edges[own] for edges, own in zip(self.death_edges, rows, strict=True)],
        )

    def __iter__(self) -> Iterator[Persistence]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<PersistenceBatch of {len(self)}: {_count_bars(self.diagrams)}>"


@dataclass(eq=False, repr=False, slots=True)
class Matrices:
    """Square matrices stored flat: matrix i is `sizes[i]` wide, from `values[starts[i]]`."""

    values: Floats
    sizes: NDArray[np.int64]
    starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> Floats:
        i = range(len(self))[operator.index(index)]
        size, start = self.sizes[i], self.starts[i]
        return self.values[start : start + size * size].reshape(size, size)

    def __iter__(self) -> Iterator[Floats]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Matrices: {len(self)}, up to {self.sizes.max(initial=0)} wide>"
