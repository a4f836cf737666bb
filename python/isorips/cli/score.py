"""`isorips score`."""

from __future__ import annotations

import os
import sys
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from isorips._running import reporting
from isorips.cli._common import INPUT, OUTPUT, as_text, open_output, protect_inputs, write_tsv
from isorips.cli._scoring import (
    asked_methods,
    checked_inputs,
    list_option,
    load_sides,
    scoring_arguments,
    scoring_options,
    table_arguments,
    term,
    weight_list,
)
from isorips.cli._vectors import sides

if TYPE_CHECKING:
    from isorips.text import Scores
    from isorips.text._pair_files import PairBatch, PairFile
    from isorips.text._scorer import Scorer

_EXAMPLE = Path(__file__).parents[1] / "text" / "example"


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, type=INPUT, metavar="TABLE | SOURCES TARGETS")
@click.option("--example", is_flag=True, help="Score the bundled English-German pairs.")
@scoring_options
@click.option("--gold", metavar="COLUMN", help="Quality scores to correlate with; or their file.")
@click.option("--combination", type=INPUT, help="Add a saved weighted sum, as 'combined'.")
@click.option("--weights", metavar="LIST", callback=weight_list, help="As in opd0=1,opd1=0.5.")
@list_option("--fit", help="Methods and columns whose weights to fit to --gold.")
@click.option("--save-combination", type=OUTPUT, help="Save --weights or --fit, from these pairs.")
@list_option("--keep", help="Input columns to copy after the scores; '' for none.  [default: all]")
@list_option("--explain", help="Show why these pairs, counting from 1, score as they do.")
@click.option("-o", "--output", type=OUTPUT, default="-", help="[default: standard output]")
def score(files: tuple[str, ...], **options: Any) -> None:
    """Score sentence pairs by the shape of their word vectors. Smaller is closer.

    Reads a TSV or CSV table with named columns, or two files with one sentence a line, and
    writes TSV. The two languages' vectors need not be aligned.

    \b
      isorips score --example
      isorips score pairs.tsv --source en --target de \\
          --source-vectors en.vec --target-vectors de.vec -o scores.tsv
    """
    from isorips.text import Combination
    from isorips.text._methods import CONTROLS, is_method, method_names
    from isorips.text._pair_files import PairFile
    from isorips.text._scorer import Scorer
    from isorips.text._summary import Summary

    if options["example"]:
        files = _use_example(files, options)
    _check(files, options)
    weights, output = options["weights"], options["output"]
    fitted = list(dict.fromkeys(map(term, options["fit"] or ())))
    combination = Combination.load(options["combination"]) if options["combination"] else None
    terms = [*weights, *fitted, *(combination.weights if combination else ())]
    controls = CONTROLS if options["gold"] else ("length",)
    methods = method_names([*asked_methods(options), *filter(is_method, terms), *controls])
    names = [*methods, "combined"] if combination else methods
    own = list(dict.fromkeys([*(options["columns"] or ()), *filterfalse(is_method, terms)]))
    pairs = PairFile(files, gold=options["gold"], numbers=own, **table_arguments(options))
    columns = pairs.table.columns
    kept = [i for i, name in enumerate(columns) if name]
    if options["keep"] is not None:
        kept = [pairs.table.index(name) for name in options["keep"]]
    arguments = scoring_arguments(options) | {"combination": combination}
    summary = Summary([*names, *own], weights, fitted)

    # Rows that scroll past are their own progress report.
    bar = sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty())
    with open_output(output) as file:
        scorer = Scorer(*load_sides(options), methods, arguments)
        if options["explain"]:
            _explain(file, pairs, scorer, set(map(int, options["explain"])))
            return
        copied = [f"input_{columns[i]}" if columns[i] in names else columns[i] for i in kept]
        write_tsv(file, [[*names, *as_text(copied)]])
        with reporting(bar, "pairs") as report:
            for batch in pairs:
                scores = scorer(batch)
                write_tsv(file, _rows(scores, names, batch, kept))
                summary.add(scores, batch.gold)
                if report:
                    report(summary.pairs, 0)
    lines = summary.lines(pairs.table.skipped, options["gold"])
    click.echo("\n".join(lines), err=output == "-")
    if options["save_combination"]:
        summary.combination().save(options["save_combination"])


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


def _check(files: tuple[str, ...], options: dict[str, Any]) -> None:
    if len(files) not in (1, 2):
        raise click.UsageError("give one table or two line-aligned files, or try --example")
    if len(files) == 2 and (options["source"] or options["target"]):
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
    gold_file = options["gold"] if len(files) == 2 else None
    inputs = checked_inputs(options, [*files, options["combination"], gold_file])
    protect_inputs(options["output"], inputs)
    if saved := options["save_combination"]:
        protect_inputs(saved, inputs)
        if saved == "-" or Path(saved).resolve() == Path(options["output"]).resolve():
            raise click.UsageError("--save-combination needs a file of its own")


def _rows(
    scores: Scores, names: list[str], batch: PairBatch, kept: list[int]
) -> zip[tuple[str, ...]]:
    numbers = [map("{:.6f}".format, scores[name].tolist()) for name in names]
    return zip(*numbers, *(as_text(batch.columns[i]) for i in kept), strict=True)
