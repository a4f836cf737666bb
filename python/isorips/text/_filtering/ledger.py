"""Every pair's verdict, kept on disk until it is known which pairs stay.

Memory holds one byte a pair. Repeats are found by hash, among a share of the hashes at a time.
"""

import math
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._filtering.model import REASONS, Verdicts
from isorips.text._filtering.sampling import Batch

STEPS = 1_000_000  # scores are rounded to the six decimals with which they are written
OUTCOMES = (*REASONS, "repeat", "kept")
KEPT = OUTCOMES.index("kept")
_REPEAT = OUTCOMES.index("repeat")
_NEVER_KEPT = [OUTCOMES.index(name) for name in ("empty", "too long", "repeat")]
_VERDICT = np.dtype([("score", "i4"), ("outcome", "u1")])
_SHARES = 64
_BLOCK = 1 << 16


def pair_hashes(batch: Batch) -> NDArray[np.uint64]:
    """The same in every process. Space around a sentence makes no difference."""
    texts = (f"{len(a)} {a}{b}" for a, b in zip(*(map(str.strip, s) for s in batch), strict=True))
    digests = [blake2b(t.encode(errors="surrogatepass"), digest_size=8).digest() for t in texts]
    return np.frombuffer(b"".join(digests), np.uint64)


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._verdicts = folder / "verdicts"
        self._shares = [folder / f"hashes{i}" for i in range(_SHARES)]
        for path in self._verdicts, *self._shares:
            path.touch()
        self.count = 0
        self._repeats = np.zeros(0, bool)
        self._least, self._ties = 0, 0
        """The lowest score that stays, and how many more pairs with just that score may."""

    def add(self, verdicts: Verdicts, hashes: NDArray[np.uint64] | None) -> None:
        """Without hashes, none of these pairs counts as a repeat."""
        records = np.empty(len(verdicts[0]), _VERDICT)
        records["score"], records["outcome"] = np.rint(verdicts[0] * STEPS), verdicts[1]
        _append(self._verdicts, records)
        if hashes is not None:
            numbers = np.arange(self.count, self.count + len(hashes), dtype=np.uint64)
            entries, shares = np.column_stack([hashes, numbers]), hashes % np.uint64(_SHARES)
            for share, path in enumerate(self._shares):
                _append(path, entries[shares == share])
        self.count += len(records)

    def settle(self, threshold: float, share: float | None) -> float:
        """Decides which pairs stay, by share if one is given. Returns the threshold."""
        self._repeats = np.zeros(self.count, bool)
        for path in self._shares:
            hashes, numbers = np.fromfile(path, np.uint64).reshape(-1, 2).T
            self._repeats[np.delete(numbers, np.unique(hashes, return_index=True)[1])] = True
        if share is None:
            self._least, self._ties = math.ceil(round(threshold * STEPS, 3)), self.count
            return threshold
        counts = np.zeros(STEPS + 1, np.int64)
        for start in range(0, self.count, _BLOCK):
            scores, outcomes = self._read(start, _BLOCK)
            np.add.at(counts, scores[~np.isin(outcomes, _NEVER_KEPT)], 1)
        reaching = np.cumsum(counts[::-1])
        wanted = min(round(share * self.count), int(reaching[-1]))
        self._least = STEPS - int(np.searchsorted(reaching, wanted))
        self._ties = wanted - int(counts[self._least + 1 :].sum())
        return self._least / STEPS

    def decide(self, start: int, count: int) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """The scores of some pairs, and their places in OUTCOMES. Ask in order, and once."""
        scores, outcomes = self._read(start, count)
        eligible = ~np.isin(outcomes, _NEVER_KEPT)
        tied = np.flatnonzero(eligible & (scores == self._least))[: self._ties]
        self._ties -= len(tied)
        outcomes[eligible & (scores > self._least)] = outcomes[tied] = KEPT
        return scores / STEPS, outcomes

    def _read(self, start: int, count: int) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        records = np.fromfile(self._verdicts, _VERDICT, count, offset=start * _VERDICT.itemsize)
        outcomes = records["outcome"]
        outcomes[self._repeats[start : start + count] & ~np.isin(outcomes, _NEVER_KEPT)] = _REPEAT
        return records["score"], outcomes


def _append(path: Path, array: NDArray[Any]) -> None:
    with path.open("ab") as file:
        file.write(array.tobytes())
