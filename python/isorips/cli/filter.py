"""`isorips filter`."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import click

from isorips._io import Drafts, is_parquet
from isorips.cli._common import (
    INPUT,
    OUTPUT,
    jobs_option,
    list_option,
    open_output,
    picture_format,
    protect_inputs,
)
from isorips.cli._scoring import table_arguments, table_options
from isorips.cli._vectors import chosen, load_vectors, sides, vector_options
from isorips.text._filtering import (
    CorpusFiles,
    Filter,
    Judging,
    Tally,
    check_name,
    judged,
    output_names,
)

_EXAMPLE = Path(__file__).parents[1] / "text" / "example"
_FRACTION = click.FloatRange(0, 1)


@click.command(no_args_is_help=True)
@click.argument("files", nargs=-1, type=INPUT, metavar="TABLE | SOURCES TARGETS")
@click.option("--example", is_flag=True, help="Filter the bundled English-German pairs.")
@click.option("-o", "--output", metavar="NAME", help="For a.en and a.de, NAME.en and NAME.de.")
@vector_options
@click.option("--dictionary", type=INPUT, help="Word pairs to align the vectors from.")
@table_options
@click.option("--threshold", type=_FRACTION, help="The least score to keep.  [default: 0.5]")
@click.option("--share", type=_FRACTION, help="Keep this share of the pairs, the best.")
@click.option("--keep-repeats", is_flag=True, help="Keep a pair as often as it comes.")
@click.option("--rejects", type=OUTPUT, help="Write the other pairs, each with its reason.")
@click.option("--scores", type=OUTPUT, help="Write every pair's score, one a line.")
@click.option("--plot", type=OUTPUT, help="Draw the scores, as .png, .pdf or .svg.")
@click.option("--save-filter", type=OUTPUT, help="Save the fitted filter.")
@click.option("--filter", "saved", type=INPUT, help="Use a saved filter, and fit none.")
@list_option("--shape", help="Methods of `isorips score` to add as features, such as opd0.")
@click.option("--seed", type=click.IntRange(0), help="Of the sample.  [default: 0]")
@click.option("--scheduler", metavar="ADDRESS", help="Score the pairs on this Dask cluster.")
@jobs_option
def filter(files: tuple[str, ...], **options: Any) -> None:
    """Keep the pairs of a parallel corpus that are translations. No labels are needed.

    Reads two files with one sentence a line, or a TSV, CSV or Parquet table. Each pair gets a
    score from 0 to 1, and those that stay are written just as they came.

    \b
      isorips filter --example
      isorips filter crawl.en crawl.de --vectors hub:sentence-transformers/LaBSE -o clean
    """
    with ExitStack() as stack:
        if options["example"]:
            files = _use_example(files, options, stack)
        outputs = _checked_outputs(files, options)
        corpus = CorpusFiles(files, table_arguments(options))
        drafts = stack.enter_context(Drafts())
        sinks = [stack.enter_context(drafts.binary(path)) for path in outputs]
        texts: dict[str, Any] = {
            name: stack.enter_context(open_output(path) if path == "-" else drafts.text(path))
            for name, path in chosen(options, "rejects", "scores").items()
        }
        others = {
            name: stack.enter_context(drafts.binary(path))
            for name, path in chosen(options, "plot", "save_filter").items()
        }
        fitted = _fitted(corpus, options)
        if "save_filter" in others:
            fitted._write(others["save_filter"])
        tally = corpus.clean(
            _judging(fitted, Path(outputs[0]).absolute().parent, options, stack),
            sinks,
            **chosen(options, "threshold", "share", "keep_repeats"),
            **texts,
            progress=sys.stderr.isatty(),
        )
        if "plot" in others:
            _plot(tally, others["plot"], picture_format(options["plot"]))
    written = "" if options["example"] == "discard" else f"\nWrote {' and '.join(outputs)}."
    click.echo(f"{tally}{written}", err="-" in (options["rejects"], options["scores"]))


def _fitted(corpus: CorpusFiles, options: dict[str, Any]) -> Filter:
    vectors = load_vectors(options)
    if options["saved"]:
        return Filter.load(options["saved"], *vectors)
    settings = chosen(options, "dictionary", "shape", "seed")
    return corpus.fit(*vectors, **settings, n_jobs=options["jobs"])


def _judging(fitted: Filter, folder: Path, options: dict[str, Any], stack: ExitStack) -> Judging:
    if not options["scheduler"]:
        return partial(map, partial(judged, fitted, options["jobs"]))
    from isorips.distributed import judging_on

    return stack.enter_context(judging_on(options["scheduler"], fitted, folder, options["jobs"]))


def _plot(tally: Tally, file: BinaryIO, kind: str) -> None:
    from matplotlib.figure import Figure

    from isorips import plots

    figure = Figure(figsize=(7, 4), layout="constrained")
    plots.filter_scores(tally.bins, tally.threshold, counts=tally.histogram, ax=figure.subplots())
    figure.savefig(file, format=kind, dpi=150)


def _use_example(
    files: tuple[str, ...], options: dict[str, Any], stack: ExitStack
) -> tuple[str, ...]:
    """Without -o, it shows the rejects and keeps no file."""
    if files or any(sides(options, "vectors")):
        raise click.UsageError("--example brings its own sentences and vectors")
    options["vectors"] = os.fspath(_EXAMPLE / "aligned.npz")
    if not options["output"]:
        folder = stack.enter_context(TemporaryDirectory(prefix="isorips-"))
        options.update(output=os.path.join(folder, "clean"), example="discard")
        if not options["rejects"] and not options["scores"]:
            options["rejects"] = "-"
    return os.fspath(_EXAMPLE / "noisy.en"), os.fspath(_EXAMPLE / "noisy.de")


def _checked_outputs(files: tuple[str, ...], options: dict[str, Any]) -> list[str]:
    """The files of the kept pairs, once the options are known to agree."""
    if len(files) not in (1, 2):
        raise click.UsageError("give one table or two line-aligned files, or try --example")
    if len(files) == 2 and (options["source"] or options["target"]):
        raise click.UsageError("--source and --target name a table's columns; give one table")
    if options["threshold"] is not None and options["share"] is not None:
        raise click.UsageError("give --threshold or --share, not both")
    if options["saved"] and chosen(options, "dictionary", "shape", "seed"):
        raise click.UsageError("--dictionary, --shape and --seed are for fitting, not for --filter")
    if not options["output"] or not os.path.basename(options["output"]).strip("."):
        raise click.UsageError("name the kept pairs' files with -o, as in -o clean")
    if options["plot"]:
        picture_format(options["plot"])
    if "-" in (options["output"], options["save_filter"]):
        raise click.UsageError("only --rejects and --scores can go to standard output")
    if any(map(is_parquet, chosen(options, "rejects", "scores").values())):
        raise click.UsageError("--rejects and --scores write text; name them .tsv, .csv or .txt")
    if options["save_filter"]:
        check_name(options["save_filter"])
    outputs = output_names(files, options["output"])
    if len(files) == 1 and is_parquet(files[0]) != is_parquet(outputs[0]):
        raise click.UsageError(f"the kept rows keep their format, so -o must end like {files[0]}")
    written = [*outputs, *chosen(options, "rejects", "scores", "plot", "save_filter").values()]
    if len({Path(path).resolve() for path in written}) < len(written):
        raise click.UsageError("each output needs a file of its own")
    read = [*files, *sides(options, "vectors"), options["dictionary"], options["saved"]]
    for path in written:
        protect_inputs(path, read)
    return outputs
