"""Filtering as a job, from files to files. The input is read to fit, to judge, and to copy."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, TextIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._io import FilePath, TableReader, as_text, write_tsv
from isorips._running import Progress, reporting
from isorips.text._embeddings import Embeddings
from isorips.text._filtering.copying import copier
from isorips.text._filtering.ledger import KEPT, OUTCOMES, Ledger, pair_hashes
from isorips.text._filtering.model import Filter, Verdicts
from isorips.text._filtering.sampling import Batch, sample
from isorips.text._jobs import PairBatch, PairFile
from isorips.text._numeric import stamp

Judged = tuple[Verdicts, NDArray[np.uint64]]
Judging = Callable[[Iterable[Batch]], Iterable[Judged]]
"""Gives `judged` of each batch, in order."""

THRESHOLD = 0.5
_BINS = 1000
_MEANINGS = {
    "misaligned": "the sides say different things",
    "altered": "some names, numbers or words differ",
    "incomplete": "one side is cut short, or runs on",
    "untranslated": "one side copies the other",
    "shuffled": "the words are out of order",
    "language": "one side is unlike the rest of its language",
    "empty": "one side has no word",
    "too long": "one side has more than 1,000 words",
    "repeat": "the pair came before",
}


def judged(fitted: Filter, n_jobs: int | None, batch: Batch) -> Judged:
    return fitted._verdicts(batch, n_jobs), pair_hashes(batch)


@dataclass(frozen=True)
class Tally:
    """Printed, it is the report of `isorips filter`."""

    outcomes: NDArray[np.int64]
    """The number of pairs with each of OUTCOMES."""
    histogram: NDArray[np.int64]
    """Of the scores, in equal bins from 0 to 1."""
    threshold: float
    skipped: int

    @property
    def bins(self) -> NDArray[np.float64]:
        """The middle of each bin."""
        return (np.arange(_BINS) + 0.5) / _BINS

    def __str__(self) -> str:
        total, kept = int(self.outcomes.sum()), int(self.outcomes[KEPT])
        lines = [
            f"Kept {kept:,} of {total:,} pairs ({kept / total:.1%}), "
            f"with scores of at least {self.threshold:g}."
        ]
        rejected = [i for i in np.argsort(-self.outcomes, kind="stable") if i != KEPT]
        for name, count in ((OUTCOMES[i], int(self.outcomes[i])) for i in rejected):
            if count:
                share = f"{count:>{len(f'{total:,}')},} {count / total:6.1%}"
                lines.append(f"  {name:<12} {share}  {_MEANINGS[name]}")
        if self.skipped:
            lines.append(f"Left out {self.skipped:,} rows that are empty or repeat the header.")
        return "\n".join(lines)


class CorpusFiles:
    """One table, or two line-aligned files. `reading` has keyword arguments of `PairFile`."""

    def __init__(self, paths: Sequence[FilePath], reading: Mapping[str, Any]) -> None:
        self._paths, self._reading = paths, reading
        for path in paths:
            if path == "-" or not os.path.isfile(path):
                raise ValueError(f"{path}: a corpus is read more than once, so it must be a file")
        if codecs.decode(b"\n", reading["encoding"], "replace") != "\n":
            raise ValueError(
                f"lines in {reading['encoding']} cannot be copied as they are; save them as UTF-8"
            )
        self._stamps = [stamp(os.stat(path)) for path in paths]
        self._open()  # a missing column is refused before any work

    def fit(self, source: Embeddings, target: Embeddings, seed: int = 0, **options: Any) -> Filter:
        return Filter.fit(*sample(self._batches(), seed), source, target, seed=seed, **options)

    def clean(
        self,
        judging: Judging,
        sinks: Sequence[BinaryIO],
        *,
        threshold: float = THRESHOLD,
        share: float | None = None,
        keep_repeats: bool = False,
        rejects: TextIO | None = None,
        scores: TextIO | None = None,
        progress: Progress = False,
    ) -> Tally:
        """Writes the pairs that stay to `sinks`, one for each input."""
        if not 0 <= (threshold if share is None else share) <= 1:
            raise ValueError("a threshold or a share must be a number from 0 to 1")
        with TemporaryDirectory(prefix="isorips-") as folder:
            ledger = Ledger(Path(folder))
            with reporting(progress, "pairs") as report:
                for verdicts, hashes in judging(self._batches()):
                    ledger.add(verdicts, None if keep_repeats else hashes)
                    if report:
                        report(ledger.count, 0)
            if not ledger.count:
                raise ValueError(f"{self._paths[0]}: there is no pair in the file")
            threshold = ledger.settle(threshold, share)
            counts, histogram = np.zeros(len(OUTCOMES), np.int64), np.zeros(_BINS, np.int64)
            pairs, left_out = self._open(), list[int]()
            if isinstance(pairs.table, TableReader):
                pairs.table.left_out = left_out
            if rejects:
                write_tsv(rejects, [["line", "score", "reason", "source", "target"]])
            with copier(self._paths, pairs, sinks) as copy:

                def write(lines: Sequence[int], values: ArrayLike, stay: ArrayLike) -> None:
                    """A row that is no pair scores 0, so that later ones stay in step."""
                    places = np.searchsorted(lines, left_out)
                    starts = np.insert(np.array(lines, np.int64), places, left_out)
                    copy(starts.tolist(), np.insert(np.array(stay, bool), places, False).tolist())
                    if scores:
                        scores.writelines(
                            f"{v:.6f}\n" for v in np.insert(values, places, 0).tolist()
                        )
                    left_out.clear()

                for batch in pairs:
                    self._check_unchanged()
                    values, outcomes = ledger.decide(int(counts.sum()), len(batch.lines))
                    write(batch.lines, values, outcomes == KEPT)
                    counts += np.bincount(outcomes, minlength=len(OUTCOMES))
                    histogram += np.histogram(values, _BINS, (0, 1))[0]
                    if rejects:
                        write_tsv(rejects, _rejected(batch, values, outcomes))
                write([], [], [])
        self._check_unchanged()
        return Tally(counts, histogram, threshold, pairs.table.skipped)

    def _open(self) -> PairFile:
        return PairFile(self._paths, **self._reading)

    def _batches(self) -> Iterator[Batch]:
        return ((list(batch.sources), list(batch.targets)) for batch in self._open())

    def _check_unchanged(self) -> None:
        for path, then in zip(self._paths, self._stamps, strict=True):
            if stamp(os.stat(path)) != then:
                raise ValueError(f"{path} has changed while it was being filtered")


def _rejected(
    batch: PairBatch, scores: NDArray[np.float64], outcomes: NDArray[np.uint8]
) -> Iterator[list[str]]:
    for i in np.flatnonzero(outcomes != KEPT).tolist():
        texts = as_text([batch.sources[i], batch.targets[i]])
        yield [str(batch.lines[i]), f"{scores[i]:.6f}", OUTCOMES[outcomes[i]], *texts]
