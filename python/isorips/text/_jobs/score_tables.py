"""From a table of pairs to a table of scores, alike for a whole file and for a partition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import IO, Any

from isorips._io import FilePath, ParquetTable, as_text, table_writer
from isorips._running import ProgressCallback
from isorips.text._jobs.pair_files import PairFile
from isorips.text._jobs.scorer import Scorer
from isorips.text._jobs.summary import Summary
from isorips.text._scoring import CONTROLS, Combination, is_method, method_names


@dataclass(frozen=True)
class ScoreTable:
    """What is read, written and summed up."""

    asked: Sequence[str]
    reading: Mapping[str, Any]
    """Keyword arguments of `PairFile`."""
    gold: str | None
    columns: Sequence[str]
    keep: Sequence[str] | None
    combination: Combination | None
    weights: Mapping[str, float]
    fitted: Sequence[str]

    @property
    def methods(self) -> list[str]:
        controls = CONTROLS if self.gold else ("length",)
        return method_names([*self.asked, *filter(is_method, self._terms), *controls])

    @property
    def _terms(self) -> list[str]:
        saved = self.combination.weights if self.combination else ()
        return [*self.weights, *self.fitted, *saved]

    @property
    def _names(self) -> list[str]:
        return [*self.methods, "combined"] if self.combination else self.methods

    @property
    def _own(self) -> list[str]:
        return list(dict.fromkeys([*self.columns, *filterfalse(is_method, self._terms)]))

    def open(self, paths: Sequence[FilePath]) -> PairFile:
        pairs = PairFile(paths, gold=self.gold, numbers=self._own, **self.reading)
        self.kept(pairs)  # a wrong name is refused before any work
        return pairs

    def kept(self, pairs: PairFile) -> list[int]:
        """The positions of the input columns that are copied."""
        if self.keep is None:
            return [i for i, name in enumerate(pairs.table.columns) if name]
        return [pairs.table.index(name) for name in self.keep]

    def summary(self) -> Summary:
        return Summary([*self._names, *self._own], self.weights, self.fitted)

    def write(
        self,
        file: IO[Any],
        pairs: PairFile,
        scorer: Scorer,
        *,
        parquet: bool,
        copied: Sequence[str] | None = None,
        report: ProgressCallback | None = None,
    ) -> Summary:
        """Scores `pairs` into a text file, or a binary one for Parquet.

        `copied` gives the kept columns other names than this table's own.
        """
        names, kept, summary = self._names, self.kept(pairs), self.summary()
        copied = copied or [pairs.table.columns[i] for i in kept]
        copied = [f"input_{name}" if name in names else name for name in copied]
        # Columns that come from Parquet keep their types; those from text stay text.
        typed = pairs.table if parquet and isinstance(pairs.table, ParquetTable) else None
        types = ["float64"] * len(names)
        types += [typed.schema.field(i).type if typed else "string" for i in kept]
        if typed:
            typed.hold()
        with table_writer(file, [*names, *copied], types if parquet else None) as append:
            for batch in pairs:
                scores = scorer(batch)
                if parquet:
                    columns = typed.take(len(batch.lines)).columns if typed else batch.columns
                    append([*map(scores.get, names), *(columns[i] for i in kept)])
                else:
                    numbers = [map("{:.6f}".format, scores[name].tolist()) for name in names]
                    append([*numbers, *(as_text(batch.columns[i]) for i in kept)])
                summary.add(scores, batch.gold)
                if report:
                    report(summary.pairs, 0)
        return summary
