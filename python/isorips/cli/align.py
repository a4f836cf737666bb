"""`isorips align` and `isorips translate`, and alignment on the way for other commands."""

import sys
from pathlib import Path
from typing import Any

import click

from isorips import text
from isorips._io import as_text, read_lines, write_tsv
from isorips.cli._common import INPUT, OUTPUT, jobs_option, open_output, protect_inputs
from isorips.cli._vectors import chosen, load_vectors, sides, stacked, vector_options
from isorips.text._alignment import METHODS, METRICS
from isorips.text._embeddings import seem_apart
from isorips.text._vector_files import format_for

_Sides = tuple[text.Embeddings, text.Embeddings]
_VECTOR_FILE = click.Path(dir_okay=False, writable=True, readable=False)

dictionary_option = click.option("--dictionary", type=INPUT, help="Word pairs to align from.")
alignment_options = stacked(
    click.option(
        "--align",
        type=click.Choice([*METHODS, "none"], case_sensitive=False),
        help="Align the vectors first.  [default: auto, unless they already share a space]",
    ),
    dictionary_option,
)
metric_option = click.option("--metric", type=click.Choice(METRICS, case_sensitive=False))


def in_one_space(vectors: _Sides, options: dict[str, Any]) -> _Sides:
    """The vectors, aligned as `alignment_options` ask."""
    method = options["align"]
    if method == "none" and options["dictionary"]:
        raise click.UsageError("--align none and --dictionary contradict each other")
    if method == "none" or not (method or options["dictionary"] or seem_apart(*vectors)):
        return vectors
    return _aligned(vectors, options, method)


def _aligned(vectors: _Sides, options: dict[str, Any], method: str | None) -> _Sides:
    given = chosen({"seed": None, **options, "method": method}, "method", "dictionary", "seed")
    found = text.align(*vectors, **given, n_jobs=options["jobs"], progress=sys.stderr.isatty())
    start = {
        "dictionary": f"{found.pairs:,} pairs of the dictionary",
        "identical": f"{found.pairs:,} identical spellings",
        "unsupervised": "the shapes of the two spaces",
    }[found.start]
    lead = "" if found.lead is None else f"; the lead over a random start is {found.lead:.2f}"
    click.echo(f"Aligned from {start}{lead}.", err=True)
    return found


@click.command(no_args_is_help=True)
@vector_options
@click.option("--source-output", type=_VECTOR_FILE, required=True, help="Such as en.isovec.")
@click.option("--target-output", type=_VECTOR_FILE, required=True, help="Such as de.isovec.")
@click.option("--method", type=click.Choice(METHODS, case_sensitive=False))
@dictionary_option
@click.option("--seed", type=click.IntRange(0), help="Of the random start.")
@jobs_option
def align(**options: Any) -> None:
    """Map two languages' word vectors into one space. No dictionary is needed.

    The outputs' names choose their format, as for `isorips convert`.

    \b
      isorips align --source-vectors en.vec --target-vectors de.vec \\
          --source-output en.isovec --target-output de.isovec
    """
    outputs = sides(options, "output")
    if "-" in outputs or Path(outputs[0]).resolve() == Path(outputs[1]).resolve():
        raise click.UsageError("--source-output and --target-output each need a file of their own")
    for output in outputs:
        format_for(output, None)  # a wrong name is refused before any work
        protect_inputs(output, [*sides(options, "vectors"), options["dictionary"]])
        if not Path(output).resolve().parent.is_dir():
            raise click.UsageError(f"the folder of {output} does not exist")
    aligned = _aligned(load_vectors(options), options, options["method"])
    # One new file beside one old would pass for an aligned pair.
    with aligned[0]._saving(outputs[0]):
        aligned[1].save(outputs[1])


@click.command(no_args_is_help=True)
@click.argument("words", nargs=-1, required=True)
@vector_options
@alignment_options
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="For each word.")
@metric_option
@click.option("-o", "--output", type=OUTPUT, default="-", help="[default: standard output]")
@jobs_option
def translate(words: tuple[str, ...], **options: Any) -> None:
    """List the nearest target words of each source word, as TSV. "-" reads one word a line."""
    protect_inputs(options["output"], [*sides(options, "vectors"), options["dictionary"]])
    asked = list(filter(None, map(str.strip, read_lines("-") if words == ("-",) else words)))
    source, target = in_one_space(load_vectors(options), options)
    found = text.translate(
        asked, source, target, options["k"], n_jobs=options["jobs"], **chosen(options, "metric")
    )
    with open_output(options["output"]) as file:
        write_tsv(file, [["word", "rank", "translation"]])
        for word, translations in zip(asked, found, strict=True):
            rows = [[word, str(rank), other] for rank, other in enumerate(translations, 1)]
            write_tsv(file, map(as_text, rows or [[word, "", ""]]))
