"""`isorips score`."""

import os
import sys
from pathlib import Path
from typing import Any, TextIO

import click

from isorips._io import atomic_binary_writer, is_parquet
from isorips._running import reporting
from isorips.cli._cluster import ANY_PATH, cluster_arguments, cluster_options, local_paths
from isorips.cli._common import INPUT, OUTPUT, list_option, open_output, protect_inputs
from isorips.cli._scoring import Scoring, scoring_options, term, weight_list
from isorips.cli._vectors import sides
from isorips.text import Combination
from isorips.text._jobs import PairFile, Scorer, ScoreTable

_EXAMPLE = Path(__file__).parents[1] / "text" / "example"


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, type=ANY_PATH, metavar="TABLE | SOURCES TARGETS")
@click.option("--example", is_flag=True, help="Score the bundled English-German pairs.")
@scoring_options
@click.option("--gold", metavar="COLUMN", help="Quality scores to correlate with; or their file.")
@click.option("--combination", type=INPUT, help="Add a saved weighted sum, as 'combined'.")
@click.option("--weights", metavar="LIST", callback=weight_list, help="As in opd0=1,opd1=0.5.")
@list_option("--fit", help="Methods and columns whose weights to fit to --gold.")
@click.option("--save-combination", type=OUTPUT, help="Save --weights or --fit, from these pairs.")
@list_option("--keep", help="Input columns to copy after the scores; '' for none.  [default: all]")
@list_option("--explain", help="Show why these pairs, counting from 1, score as they do.")
@click.option("-o", "--output", type=ANY_PATH, default="-", help="[default: standard output]")
@click.option(
    "--output-format",
    type=click.Choice(["tsv", "tsv.gz", "parquet"]),
    help="Of the parts.  [default: parquet if the input is, or tsv]",
)
@cluster_options
def score(files: tuple[str, ...], **options: Any) -> None:
    """Score sentence pairs by the shape of their word vectors. Smaller is closer.

    Reads a TSV, CSV or Parquet table with named columns, or two files with one sentence a line,
    and writes TSV, or Parquet if -o is so named. The two languages' vectors need not be aligned.

    \b
      isorips score --example
      isorips score pairs.tsv --source en --target de \\
          --source-vectors en.vec --target-vectors de.vec -o scores.tsv
    """
    if not options["scheduler"]:
        local_paths(files, options["output"], options)
    if options["example"]:
        files = _use_example(files, options)
    scoring, output = _checked(files, options), options["output"]
    table = ScoreTable(
        scoring.methods,
        scoring.reading,
        options["gold"],
        options["columns"] or [],
        options["keep"],
        Combination.load(options["combination"]) if options["combination"] else None,
        options["weights"],
        list(dict.fromkeys(map(term, options["fit"] or ()))),
    )
    arguments = scoring.arguments() | {"combination": table.combination}
    if options["scheduler"]:
        _on_cluster(files, table, scoring, arguments, options)
        return
    pairs = table.open(files)
    if options["explain"]:
        with open_output(output) as file:
            scorer = Scorer(*scoring.vectors(), table.methods, arguments)
            _explain(file, pairs, scorer, set(map(int, options["explain"])))
        return

    # Rows that scroll past are their own progress report.
    bar = sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty())
    parquet = is_parquet(output)
    with atomic_binary_writer(output) if parquet else open_output(output) as sink:
        scorer = Scorer(*scoring.vectors(), table.methods, arguments)
        with reporting(bar, "pairs") as report:
            summary = table.write(sink, pairs, scorer, parquet=parquet, report=report)
    lines = summary.lines(pairs.table.skipped, options["gold"])
    click.echo("\n".join(lines), err=output == "-")
    if options["save_combination"]:
        summary.combination().save(options["save_combination"])


def _on_cluster(
    files: tuple[str, ...],
    table: ScoreTable,
    scoring: Scoring,
    arguments: dict[str, Any],
    options: dict[str, Any],
) -> None:
    from isorips.distributed import find_sources, score_files

    cluster = cluster_arguments(files, options["output"], options)
    if saved := options["save_combination"]:
        protect_inputs(saved, (file.path for file in find_sources(files, options["output"])))
    source, target = scoring.vectors()
    report = score_files(
        source_embeddings=source,
        target_embeddings=target,
        methods=table.asked,
        gold=table.gold,
        columns=table.columns,
        keep=table.keep,
        weights=table.weights,
        fit=table.fitted,
        **table.reading,
        **arguments,
        **cluster,
    )
    click.echo(report)
    if saved:
        report.combination().save(saved)


def _explain(file: TextIO, pairs: PairFile, scorer: Scorer, wanted: set[int]) -> None:
    done, last = 0, max(wanted)
    for batch in pairs:
        for row, line in enumerate(batch.lines):
            done += 1
            if done in wanted:
                file.write(f"Pair {done}, on line {line}\n{scorer.explain(batch, row)}\n")
                if done == last:
                    return
                file.write("\n")
    raise ValueError(f"there is no pair {last} to explain; the input has {done:,}")


def _use_example(files: tuple[str, ...], options: dict[str, Any]) -> tuple[str, ...]:
    if files or options["encoder"] or any(sides(options, "vectors")):
        raise click.UsageError("--example brings its own sentences and vectors")
    options.update(
        source_vectors=os.fspath(_EXAMPLE / "en.npz"),
        target_vectors=os.fspath(_EXAMPLE / "de.npz"),
        normalize=False,  # they were normalised within their whole vocabularies
        gold="match",
    )
    return (os.fspath(_EXAMPLE / "pairs.tsv"),)


def _checked(files: tuple[str, ...], options: dict[str, Any]) -> Scoring:
    aligned = len(files) == 2 and not options["scheduler"]
    if options["scheduler"]:
        if options["explain"]:
            raise click.UsageError("--explain and --scheduler do not go together")
    elif options["output_format"]:
        raise click.UsageError("--output-format goes with --scheduler; here -o's name decides")
    elif len(files) not in (1, 2):
        raise click.UsageError("give one table or two line-aligned files, or try --example")
    if aligned and (options["source"] or options["target"]):
        raise click.UsageError("--source and --target name a table's columns; give one table")
    if bool(options["weights"]) + bool(options["fit"]) != bool(options["save_combination"]):
        raise click.UsageError("--save-combination goes together with --weights or with --fit")
    if options["fit"] and not options["gold"]:
        raise click.UsageError("--fit needs --gold")
    if (numbers := options["explain"]) is not None:
        if not numbers or not all(n.isdecimal() and int(n) > 0 for n in numbers):
            raise click.UsageError("--explain takes pairs' numbers from 1, as in 3,17")
        if options["save_combination"]:
            raise click.UsageError("--explain and --save-combination do not go together")
    gold_file = options["gold"] if aligned else None
    scoring = Scoring(options, [*files, options["combination"], gold_file])
    protect_inputs(options["output"], scoring.inputs)
    if saved := options["save_combination"]:
        protect_inputs(saved, scoring.inputs)
        if saved == "-" or Path(saved).resolve() == Path(options["output"]).resolve():
            raise click.UsageError("--save-combination needs a file of its own")
    return scoring
