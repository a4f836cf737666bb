"""How well the distances agree with people's judgements of translations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from isorips._inputs import as_list
from isorips._io import FilePath
from isorips._running import Progress, ProgressCallback, reporting
from isorips.text._jobs import PairFile, Scorer
from isorips.text._numeric import Correlation, correlation
from isorips.text._scoring import (
    CONTROLS,
    DEFAULT_METHODS,
    Combination,
    Coverage,
    Floats,
    is_method,
    method_names,
)
from isorips.text._vocabulary import WordVectors

# The kinds of row, in the order shown.
_HEADINGS = {
    "control": "Length controls",
    "unsupervised": "Without gold scores",
    "fitted": "With weights fitted to gold scores",
    "columns": "With your columns",
}


class QualityRow(NamedTuple):
    """One score on the test pairs. Distances are negated, so that more is better."""

    name: str
    kind: str
    """"control", "unsupervised", "fitted", or "columns" if it uses a column of the user's."""
    pairs: int
    """The pairs that have both this score and a gold score."""
    pearson: Correlation
    partial: Correlation
    """The correlation left once `length` and `size` are taken out of both scores."""

    @property
    def adds_to_length(self) -> bool:
        return self.partial.low > 0


@dataclass(frozen=True)
class QualityReport:
    """`report[name]` is a row, and `print(report)` shows them all."""

    rows: list[QualityRow]
    combinations: dict[str, Combination]
    """By the name of their row."""
    test_pairs: int
    train_pairs: int
    repeated_pairs: int
    """Training pairs that were left out because the test file has them too."""
    source_coverage: Coverage
    target_coverage: Coverage
    """Of the test pairs."""

    def __getitem__(self, name: str) -> QualityRow:
        return {row.name: row for row in self.rows}[name]

    def __str__(self) -> str:
        lines = [
            f"Pearson correlation with the gold scores of {self['size'].pairs:,} test pairs.",
            f"Coverage: {self.source_coverage.share:.1%} of the source's words, "
            f"{self.target_coverage.share:.1%} of the target's.",
        ]
        if unused := self.test_pairs - self["size"].pairs:
            lines.insert(1, f"  left out for having no gold score or no distance: {unused:,}")
        if self.combinations:
            lines.append(f"Combinations were fixed on {self.train_pairs:,} training pairs.")
        if self.repeated_pairs:
            lines.append(f"  left out for being test pairs too: {self.repeated_pairs:,}")
        width = max(len(row.name) for row in self.rows)
        columns = (
            f"{'pairs':>7}  {'r':>6} {'95% interval':<16}  {'partial':>7} {'95% interval':<16}"
        )
        lines += ["", f"  {'':<{width}} {columns}  adds to length"]
        for kind, heading in _HEADINGS.items():
            rows = [row for row in self.rows if row.kind == kind]
            lines += [heading] if rows else []
            for row in rows:
                lines.append(f"  {row.name:<{width}} {row.pairs:7,}  {row.pearson}")
                if kind != "control":
                    lines[-1] += f"   {row.partial}  {'yes' if row.adds_to_length else 'not shown'}"
        for name, combination in self.combinations.items():
            if name.startswith("fitted "):
                weights = ", ".join(f"{term} {w:.3f}" for term, w in combination.weights.items())
                lines += ["", f"Weights of {name}:", f"  {weights}"]
        return "\n".join(lines)


def evaluate_quality(
    test: FilePath,
    source_embeddings: WordVectors,
    target_embeddings: WordVectors,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    *,
    gold: str,
    train: FilePath | Sequence[FilePath] = (),
    combinations: str | Iterable[str] | None = None,
    columns: str | Sequence[str] = (),
    source: str | None = None,
    target: str | None = None,
    header: bool = True,
    encoding: str = "utf-8",
    progress: Progress = False,
    **options: Any,
) -> QualityReport:
    """Correlates each method with the gold scores of a table, beside the length controls.

    Args:
        test: A table of sentence pairs, as `isorips score` reads them.
        gold: Its column of quality scores, in which higher is better.
        train: Tables with the same columns. Every combination is fixed on these alone.
        combinations: Each names methods and columns, as in "clm+opd0+model_score", and is tried
            with equal weights and with fitted ones. By default, all the methods together, and
            then those with all the columns.
        columns: Columns of your own scores, in which higher is better.
        source, target, header, encoding: How to read the tables.
        options: As for `score_pairs`.
    """
    paths, own = as_list(train), as_list(columns)
    names = [name for name in method_names(methods) if name not in CONTROLS]
    if combinations is None:
        sums = [names, names + own] if paths else []
    else:
        sums = [[term.strip() for term in text.split("+")] for text in as_list(combinations)]
        if sums and not paths:
            raise ValueError("combinations need training files to be fixed on")
    sums = [list(dict.fromkeys(terms)) for terms in sums if terms]
    terms = [term for terms in sums for term in terms]
    names = method_names([*CONTROLS, *names, *filter(is_method, terms)])
    own = list(dict.fromkeys([*own, *(term for term in terms if not is_method(term))]))

    # Every header is checked before any pair is scored.
    reading: dict[str, Any] = {"source": source, "target": target, "encoding": encoding}
    files = [
        PairFile([p], gold=gold, numbers=own, header=header, **reading) for p in (test, *paths)
    ]
    scorer = Scorer(source_embeddings, target_embeddings, names, options)
    with reporting(progress, "pairs") as report:
        tested = _Scored(files[:1], scorer, report, 0)
        if np.isfinite(tested.gold + tested.scores.get("size", 0)).sum() < 2:
            raise ValueError(f"{test}: fewer than 2 pairs have a gold score and known words")
        needed = [*CONTROLS, *filter(is_method, terms)]
        trained = _Scored(files[1:], replace(scorer, methods=needed), report, len(tested.gold))
    fresh = ~np.isin(trained.keys, tested.keys)
    if paths and not fresh.any():
        raise ValueError("the training files have no pair that is not also a test pair")

    found = [(name, _kind([name], own), tested.scores[name]) for name in names]
    found += [(name, "columns", -tested.scores[name]) for name in own]
    fixed: dict[str, Combination] = {}
    sample = {name: values[fresh] for name, values in trained.scores.items()}
    for terms in [list(CONTROLS), *sums] if paths else []:
        name, kind = "+".join(terms), _kind(terms, own)
        varying = [term for term in terms if _varies(sample.get(term))]
        if len(terms) < 2 or name in fixed or (kind == "control" and not varying):
            continue
        if not varying:
            raise ValueError(f"nothing in {name} varies over the training pairs")
        if kind != "control":
            fixed[name] = Combination.fit(sample, {t: -1 if t in own else 1 for t in varying})
            found.append((name, kind, fixed[name](tested.scores)))
        fitted = fixed[f"fitted {name}"] = Combination.regress(sample, trained.gold[fresh], varying)
        kind = "fitted" if kind == "unsupervised" else kind
        found.append((f"fitted {name}", kind, fitted(tested.scores)))
    rows = [tested.row(*row) for row in found]
    rows.sort(key=lambda row: list(_HEADINGS).index(row.kind))
    counts = len(tested.gold), int(fresh.sum()), int((~fresh).sum())
    return QualityReport(rows, fixed, *counts, *tested.coverage)


def _kind(terms: list[str], columns: list[str]) -> str:
    if set(terms) <= set(CONTROLS):
        return "control"
    return "unsupervised" if set(terms).isdisjoint(columns) else "columns"


def _varies(values: Floats | None) -> bool:
    return values is not None and len(np.unique(values[np.isfinite(values)])) > 1


class _Scored:
    """The scores and gold scores of some files, and a hash of each pair's text."""

    def __init__(
        self, files: list[PairFile], scorer: Scorer, report: ProgressCallback | None, done: int
    ) -> None:
        parts, golds = [], [np.empty(0)]
        keys: list[int] = []
        for file in files:
            for batch in file:
                assert batch.gold is not None
                parts.append(scorer(batch))
                golds.append(batch.gold)
                keys += map(hash, zip(batch.sources, batch.targets, strict=True))
                if report:
                    report(done + len(keys), 0)
        self.gold, self.keys = np.concatenate(golds), np.array(keys, np.int64)
        self.coverage = (
            sum((part.source_coverage for part in parts), Coverage()),
            sum((part.target_coverage for part in parts), Coverage()),
        )
        names = parts[0] if parts else ()
        self.scores = {name: np.concatenate([part[name] for part in parts]) for name in names}

    def row(self, name: str, kind: str, distances: Floats) -> QualityRow:
        values = np.stack([-distances, self.gold, *(self.scores[control] for control in CONTROLS)])
        values = values[:, np.isfinite(values).all(axis=0)]
        return QualityRow(
            name, kind, values.shape[1], correlation(*values[:2]), correlation(*values)
        )
