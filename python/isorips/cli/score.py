"""`isorips score`."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from isorips._running import reporting
from isorips.cli._common import (
    INPUT,
    OUTPUT,
    as_text,
    check_encoding,
    open_output,
    protect_inputs,
    write_tsv,
)
from isorips.cli._vectors import (
    load_stopwords,
    load_vectors,
    sides,
    stopword_options,
    vector_options,
)

if TYPE_CHECKING:
    from isorips.text import Scores
    from isorips.text._pair_files import PairBatch

_EXAMPLE = Path(__file__).parents[1] / "text" / "example"


def _names(_: click.Context, __: click.Parameter, lists: Sequence[str]) -> list[str] | None:
    names = [name.strip() for text in lists for name in text.split(",")]
    return list(filter(None, names)) if lists else None


def _weights(_: click.Context, __: click.Parameter, text: str | None) -> dict[str, float]:
    try:
        items = [item.split("=") for item in text.split(",")] if text else []
        weights = {name.strip().lower(): float(weight) for name, weight in items}
        if all(map(math.isfinite, weights.values())):
            return weights
    except ValueError:
        pass
    raise click.BadParameter("write them as in opd0=1,opd1=0.5")


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, type=INPUT, metavar="TABLE | SOURCES TARGETS")
@click.option("--example", is_flag=True, help="Score the bundled English-German pairs.")
@vector_options
@click.option("--source", metavar="COLUMN", help="The column of source sentences.")
@click.option("--target", metavar="COLUMN", help="The column of target sentences.")
@click.option("--gold", metavar="COLUMN", help="Quality scores to correlate with; or their file.")
@click.option("--no-header", is_flag=True, help="The table has no header; columns are 1, 2, ...")
@click.option(
    "--encoding",
    default="utf-8",
    metavar="NAME",
    callback=check_encoding,
    help="Of the sentences.  [default: utf-8]",
)
@stopword_options
@click.option(
    "-m",
    "--methods",
    multiple=True,
    metavar="LIST",
    callback=_names,
    help="From isdm, osdm, pd0-pd2, opd0-opd2, size and length, which is always included.  "
    "[default: isdm,osdm,opd0,opd1]",
)
@click.option("--metric", default="euclidean", metavar="NAME", help="Between word vectors.")
@click.option(
    "--sequence-edges/--no-sequence-edges",
    default=None,
    help="Join neighbouring words in dimensions 1 and 2.  [default: for opd1 alone]",
)
@click.option("--raw-positions", is_flag=True, help="Do not divide positions by the length.")
@click.option("--skip-long", is_flag=True, help="Give nan to sentences of over 1,000 words.")
@click.option("--combination", type=INPUT, help="Add a saved weighted sum, as 'combined'.")
@click.option("--weights", metavar="LIST", callback=_weights, help="As in opd0=1,opd1=0.5.")
@click.option("--save-combination", type=OUTPUT, help="Fit --weights on these pairs, and save.")
@click.option(
    "--keep",
    multiple=True,
    metavar="LIST",
    callback=_names,
    help="Input columns to copy after the scores; '' for none.  [default: all]",
)
@click.option("-o", "--output", type=OUTPUT, default="-", help="[default: standard output]")
@click.option("-j", "--jobs", type=int, help="Threads.  [default: all cores]")
def score(files: tuple[str, ...], **options: Any) -> None:
    """Score sentence pairs by the shape of their word vectors. Smaller is closer.

    Reads a TSV or CSV table with named columns, or two files with one sentence a line, and
    writes TSV. The two languages' vectors need not be aligned.

    \b
      isorips score --example
      isorips score pairs.tsv --source en --target de \\
          --source-vectors en.vec --target-vectors de.vec -o scores.tsv
    """
    from isorips.text import Combination, score_pairs
    from isorips.text._methods import CONTROLS, DEFAULT_METHODS, method_names
    from isorips.text._pair_files import PairFile
    from isorips.text._scoring import MAX_WORDS, SentenceTooLong
    from isorips.text._summary import Summary

    if options["example"]:
        files = _use_example(files, options)
    _check(files, options)
    weights, output = options["weights"], options["output"]
    combination = Combination.load(options["combination"]) if options["combination"] else None
    asked = [name.lower() for name in options["methods"] or DEFAULT_METHODS]
    controls = CONTROLS if options["gold"] else ("length",)
    methods = method_names(
        [*asked, *weights, *(combination.weights if combination else ()), *controls]
    )
    names = [*methods, "combined"] if combination else methods
    pairs = PairFile(
        files,
        source=options["source"],
        target=options["target"],
        gold=options["gold"],
        header=not options["no_header"],
        encoding=options["encoding"],
    )
    columns = pairs.table.columns
    kept = [i for i, name in enumerate(columns) if name]
    if options["keep"] is not None:
        kept = [pairs.table.index(name) for name in options["keep"]]
    stopwords = load_stopwords(options)
    summary = Summary(names, weights)

    # Rows that scroll past are their own progress report.
    bar = sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty())
    with open_output(output) as file:
        source_vectors, target_vectors = load_vectors(options)
        copied = [f"input_{columns[i]}" if columns[i] in names else columns[i] for i in kept]
        write_tsv(file, [[*names, *as_text(copied)]])
        with reporting(bar, "pairs") as report:
            for batch in pairs:
                try:
                    scores = score_pairs(
                        batch.sources,
                        batch.targets,
                        source_vectors,
                        target_vectors,
                        methods,
                        stopwords=stopwords,
                        combination=combination,
                        metric=options["metric"],
                        sequence_edges=options["sequence_edges"],
                        raw_positions=options["raw_positions"],
                        skip_long=options["skip_long"],
                        n_jobs=options["jobs"],
                    )
                except SentenceTooLong as error:
                    raise ValueError(
                        f"{' or '.join(files)}, line {batch.lines[error.args[0]]}: a sentence has "
                        f"{error.args[1]:,} known words, and the limit is {MAX_WORDS:,}; "
                        "split it, or give --skip-long"
                    ) from None
                write_tsv(file, _rows(scores, batch, kept))
                summary.add(scores, batch.gold)
                if report:
                    report(summary.pairs, 0)
    lines = summary.lines(pairs.table.skipped, options["gold"])
    click.echo("\n".join(lines), err=output == "-")
    if weights:
        summary.combination().save(options["save_combination"])


def _use_example(files: tuple[str, ...], options: dict[str, Any]) -> tuple[str, ...]:
    if files or any(sides(options, "vectors")):
        raise click.UsageError("--example brings its own sentences and vectors")
    options.update(
        source_vectors=os.fspath(_EXAMPLE / "en.npz"),
        target_vectors=os.fspath(_EXAMPLE / "de.npz"),
        normalize=False,  # they were normalised within their whole vocabularies
        gold="match",
    )
    return (os.fspath(_EXAMPLE / "pairs.tsv"),)


def _check(files: tuple[str, ...], options: dict[str, Any]) -> None:
    if len(files) not in (1, 2):
        raise click.UsageError("give one table or two line-aligned files, or try --example")
    if not all(sides(options, "vectors")):
        raise click.UsageError("give --source-vectors and --target-vectors")
    if len(files) == 2 and (options["source"] or options["target"]):
        raise click.UsageError("--source and --target name a table's columns; give one table")
    if bool(options["weights"]) != bool(options["save_combination"]):
        raise click.UsageError("--weights and --save-combination go together")
    inputs = [*files, *sides(options, "vectors"), *sides(options, "stopwords")]
    inputs += [options["combination"], options["gold"] if len(files) == 2 else None]
    if inputs.count("-") > 1:
        raise click.UsageError("only one input can be standard input")
    protect_inputs(options["output"], inputs)
    if saved := options["save_combination"]:
        protect_inputs(saved, inputs)
        if saved == "-" or Path(saved).resolve() == Path(options["output"]).resolve():
            raise click.UsageError("--save-combination needs a file of its own")


def _rows(scores: Scores, batch: PairBatch, kept: list[int]) -> zip[tuple[str, ...]]:
    numbers = [map("{:.6f}".format, column.tolist()) for column in scores.values()]
    return zip(*numbers, *(as_text(batch.columns[i]) for i in kept), strict=True)
