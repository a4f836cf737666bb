"""`score_files`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import IO, Any, cast

from isorips._inputs import as_list
from isorips._io import FilePath, ParquetTable, TableReader
from isorips._running import Progress
from isorips.distributed._parts import ROWS, Inputs, Part, cut, rows_of
from isorips.distributed._runs import Report, Run, library_threads, same_columns, task_threads
from isorips.distributed._vectors import Vectors, both_sides, digest
from isorips.text import Combination, Coverage, score_pairs
from isorips.text._jobs import Scorer, ScoreTable, Summary
from isorips.text._numeric import Correlation
from isorips.text._scoring import DEFAULT_METHODS, method_names
from isorips.text._vocabulary import stopword_pair

_OPTIONS = "stopwords", "combination", "metric", "sequence_edges", "raw_positions", "skip_long"
_DEFAULTS = {name: (score_pairs.__kwdefaults__ or {})[name] for name in _OPTIONS}


@dataclass(frozen=True)
class ScoreReport(Report):
    """Also what the pairs of all parts add up to. Printed, it is the report of `isorips score`."""

    pairs: int
    empty: int
    too_long: int
    source_coverage: Coverage
    target_coverage: Coverage
    correlations: dict[str, Correlation]
    """Pearson's r of each negated distance with `gold`, and its 95% interval."""
    _summary: Summary = field(repr=False, compare=False)
    _lines: list[str] = field(repr=False, compare=False)

    def combination(self) -> Combination:
        """The combination that `weights` or `fit` asked for, from all the pairs."""
        return self._summary.combination()

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self._lines])


def scoring_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every keyword of `score_pairs` for a task, with stop words read and threads settled."""
    if unknown := options.keys() - _DEFAULTS.keys() - {"n_jobs"}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    settled = _DEFAULTS | dict(options)
    settled["stopwords"] = stopword_pair(settled["stopwords"])
    settled["n_jobs"] = task_threads(settled.get("n_jobs"))
    return settled


def score_files(
    inputs: Inputs,
    output: FilePath,
    source_embeddings: Vectors,
    target_embeddings: Vectors,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    *,
    client: Any = None,
    source: str | None = None,
    target: str | None = None,
    gold: str | None = None,
    columns: Sequence[str] = (),
    keep: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    fit: Sequence[str] = (),
    header: bool = True,
    encoding: str = "utf-8",
    format: str | None = None,
    partition_rows: int = ROWS,
    progress: Progress = False,
    **options: Any,
) -> ScoreReport:
    """Scores tables of pairs into a folder, part by part. Called again, it resumes.

    Args:
        inputs: TSV, CSV or Parquet: a file, a folder, a pattern, or a list of these.
        output: A folder that is new, empty, or from an earlier run of the same job.
        source_embeddings, target_embeddings: `Embeddings`, an `Encoder`, or a file of vectors.
        client: A Dask `Client` or a scheduler's address. By default, the current client.
        source, target, gold, columns, keep, weights, fit, header, encoding: As the options of
            `isorips score`.
        format: "tsv", "tsv.gz" or "parquet". By default Parquet if the first input is so named.
        partition_rows: Rows in a part. A resumed run keeps the parts that it began with.
        progress: True for a bar, or a function of (parts done, total).
        options: `stopwords`, `combination`, `metric`, `sequence_edges`, `raw_positions`,
            `skip_long` and `n_jobs`, as for `score_pairs`. A task has one thread by default.

    Raises:
        ValueError: A row is bad, or `output` holds anything but this job's results.
    """
    options = scoring_options(options)
    if not isinstance(options["metric"], str):
        raise TypeError("metric must be a name: a resumed run cannot tell if a function changed")
    if fit and (weights or not gold):
        raise ValueError("fit needs gold, and does not go with weights")
    table = ScoreTable(
        method_names(methods),
        {"source": source, "target": target, "header": header, "encoding": encoding},
        gold,
        as_list(columns),
        None if keep is None else as_list(keep),
        options["combination"],
        dict(weights or {}),
        as_list(fit),
    )
    run = Run(inputs, output, format, partition_rows, progress)
    sides = both_sides(source_embeddings, target_embeddings)
    job = asdict(table)
    job |= job.pop("reading") | {"methods": job.pop("asked"), "weights": [*table.weights.items()]}
    job |= {name: options[name] for name in ("metric", "sequence_edges", "raw_positions")}
    for name, side, stop in zip(("source", "target"), sides, options["stopwords"], strict=True):
        job |= {f"{name} vectors": side.identity, f"{name} stop words": digest(sorted(stop or ()))}

    def survey() -> dict[str, Any]:
        # A wrong option is refused here, before the folder is tied to it.
        Scorer(sides[0].vectors, sides[1].vectors, table.methods, options).check(table._own)
        parts, kept = zip(*run.each_source(partial(_survey, table, run.rows)), strict=True)
        if keep is None:
            same_columns(run.sources, kept, "name those to copy with --keep (in Python, keep=)")
        uniform = all(names == kept[0] for names in kept)
        return {"parts": list(chain(*parts)), "copied": kept[0], "uniform": uniform}

    with run.connected(client):
        plan = run.prepare(job, survey)
        if keep is None and not plan["uniform"]:
            table = replace(table, keep=plan["copied"])
        first, second = (side.shared(run.folder.records) for side in sides)
        scorer = Scorer(first, second, table.methods, options)
        report, records = run.compute(partial(_score, table, scorer, plan["copied"]))
    summary = table.summary()
    for record in records:
        summary.merge(record)
    # `skip_long` is no part of the job, so that a run which stopped for want of it can go on.
    if summary.too_long and not options["skip_long"]:
        raise ValueError(f"{output} was scored with --skip-long (skip_long=True); give it again")
    return ScoreReport(
        report.files,
        report.computed,
        summary.pairs,
        summary.empty,
        summary.too_long,
        summary.coverage["source"],
        summary.coverage["target"],
        summary.correlations() if gold else {},
        summary,
        summary.lines(sum(record["skipped"] for record in records), gold),
    )


def _survey(table: ScoreTable, rows: int, index: int, path: str) -> tuple[list[Part], list[str]]:
    """A file's parts, and the names of the columns to copy. A bad row is refused here."""
    pairs = table.open([path])
    reader = cast("TableReader", pairs.table)
    lines: Iterable[int] = chain.from_iterable(batch.lines for batch in pairs)
    if isinstance(reader, ParquetTable) and not (table.gold or table._own):
        lines = range(1, reader.stop)
    starts = list(islice(lines, rows, None, rows))
    kept = [reader.columns[i] for i in table.kept(pairs)]
    return cut(index, reader, starts, table.reading["encoding"]), kept


def _score(
    table: ScoreTable,
    scorer: Scorer,
    copied: list[str],
    path: str,
    part: Part,
    file: IO[Any],
    parquet: bool,
) -> dict[str, Any]:
    pairs = table.open([path])
    pairs.narrow(rows_of(cast("TableReader", pairs.table), part, table.reading["encoding"]))
    with library_threads(scorer):
        summary = table.write(file, pairs, scorer, parquet=parquet, copied=copied)
    return summary.state() | {"skipped": pairs.table.skipped}
