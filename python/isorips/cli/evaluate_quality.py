"""`isorips evaluate quality`."""

from __future__ import annotations

import sys
from typing import Any

import click

from isorips.cli._common import INPUT, OUTPUT, protect_inputs
from isorips.cli._scoring import (
    asked_methods,
    checked_inputs,
    load_sides,
    scoring_arguments,
    scoring_options,
    table_arguments,
    term,
)


@click.command(no_args_is_help=True)
@click.argument("test", type=INPUT)
@click.option("--gold", required=True, metavar="COLUMN", help="Quality scores; higher is better.")
@click.option("--train", type=INPUT, multiple=True, help="A table to fix combinations on.")
@click.option(
    "--combine",
    multiple=True,
    metavar="SUM",
    help="Methods and columns, as in clm+opd0+model_score.  [default: all together]",
)
@click.option("--save-combination", type=OUTPUT, help="Save the last fitted combination.")
@scoring_options
def quality(test: str, **options: Any) -> None:
    """Correlate the methods with people's scores of translations, beside the length controls.

    \b
      isorips evaluate quality test.tsv --train dev.tsv --gold z_mean \\
          --source-vectors en.vec --target-vectors de.vec
    """
    from isorips.text.evaluation import evaluate_quality

    saved = options["save_combination"]
    protect_inputs(saved, checked_inputs(options, [test, *options["train"]]))
    if (options["combine"] or saved) and not options["train"]:
        raise click.UsageError("--combine and --save-combination need --train")
    if saved == "-":
        raise click.UsageError("--save-combination needs a file of its own")
    source_vectors, target_vectors = load_sides(options)
    report = evaluate_quality(
        test,
        source_vectors,
        target_vectors,
        asked_methods(options),
        gold=options["gold"],
        train=options["train"],
        combinations=["+".join(map(term, text.split("+"))) for text in options["combine"]] or None,
        columns=options["columns"] or (),
        progress=sys.stderr.isatty(),
        **table_arguments(options),
        **scoring_arguments(options),
    )
    click.echo(report)
    if saved:
        if not report.combinations:
            raise ValueError("no combination was fitted, so none was saved")
        [*report.combinations.values()][-1].save(saved)
