"""`isorips barcode`."""

import math
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import click

from isorips import persistence, read_points
from isorips._inputs import Floats
from isorips._io import BAR_WRITERS, FORMATS, atomic_writer, full_format, in_ripser_order
from isorips._settings import check_filtration
from isorips.cli._cluster import ANY_PATH, cluster_arguments, cluster_options, local_paths
from isorips.cli._common import (
    OUTPUT,
    encoding_option,
    jobs_option,
    list_option,
    open_output,
    picture_format,
    protect_inputs,
)
from isorips.cli._vectors import chosen


@click.command()
@click.argument("files", nargs=-1, type=ANY_PATH, metavar="[FILE]")
@click.option(
    "--format",
    type=full_format,
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}.  [default: told from the file]",
)
@click.option("--dim", type=click.IntRange(0), default=1, help="Highest dimension.  [default: 1]")
@click.option("--threshold", type=float, default=math.inf, help="The longest edge.")
@click.option("--modulus", type=int, default=2, help="The prime p of Z/p.  [default: 2]")
@click.option("--ratio", type=float, default=1.0, help="Only bars with death / birth above this.")
@list_option("--columns", help="Read only these: names, or numbers from 1.")
@click.option("--header/--no-header", default=None, help="Whether a row names the columns.")
@click.option("--decimal", type=click.Choice([".", ","]), metavar="MARK", help="'.' or ','.")
@encoding_option("a text file")
@click.option("-o", "--output", type=ANY_PATH, default="-", help="[default: standard output]")
@click.option(
    "--output-format",
    type=click.Choice([*BAR_WRITERS, "tsv", "tsv.gz", "parquet"]),
    help="The last three with --scheduler.  [default: by -o's name, or text]",
)
@click.option("--plot", type=OUTPUT, help="Save the diagram and barcode as PNG, PDF or SVG.")
@jobs_option
@cluster_options
@click.option("--by", metavar="COLUMN", help="With --scheduler: names the cloud of each point.")
def barcode(files: tuple[str, ...], output: str, **options: Any) -> None:
    """Compute the Vietoris-Rips barcode of points or of a distance matrix.

    Takes the options and formats of the Ripser command, and also a spreadsheet's CSV, gzip,
    .npy, .mat, OFF, PLY and OBJ. Without FILE it reads standard input.

    \b
      isorips barcode points.csv
      isorips barcode --format lower-distance --dim 2 matrix.txt -o bars.json
      isorips barcode clouds/ --by cloud --scheduler tcp://127.0.0.1:8786 -o bars/
    """
    if options["scheduler"]:
        _on_cluster(files, output, options)
        return
    if len(files) > 1 or options["by"] or options["output_format"] not in (None, *BAR_WRITERS):
        raise click.UsageError("several files, --by, and TSV or Parquet output need --scheduler")
    local_paths(files, output, options)
    file = files[0] if files else "-"
    if file == "-" and sys.stdin.isatty():
        raise click.UsageError("give a file, or pipe one in")
    settings = _checked(file, output, options)
    suffix = Path(output.lower().removesuffix(".gz")).suffix[1:]
    kind = options["output_format"] or (suffix if suffix in BAR_WRITERS else "text")
    with ExitStack() as stack:
        out = stack.enter_context(open_output(output))
        picture = options["plot"] and stack.enter_context(atomic_writer(options["plot"])).buffer
        reading = chosen(options, "format", "columns", "encoding", "header", "decimal")
        found = read_points(file, n_jobs=options["jobs"], **reading)
        try:
            result = persistence(found.data, metric=found.metric, **settings)
        except (ValueError, MemoryError) as error:
            name = "standard input" if file == "-" else file
            raise ValueError(f"{name}: {str(error) or 'out of memory'}") from None
        diagrams = in_ripser_order(result.diagrams, options["ratio"])
        if picture:
            _plot(diagrams, picture, Path(options["plot"]).suffix[1:].lower())
        click.echo(found.description, file=out if kind == "text" else sys.stderr)
        out.write("".join(BAR_WRITERS[kind](diagrams)))


def _on_cluster(files: tuple[str, ...], output: str, options: dict[str, Any]) -> None:
    from isorips.distributed import persistence_files

    if not options["by"]:
        raise click.UsageError("--scheduler needs --by, the column that names each point's cloud")
    other_format = options["format"] not in (None, "point-cloud")
    if other_format or options["plot"] or options["decimal"] or options["ratio"] != 1:
        raise click.UsageError(
            "--scheduler reads points, and takes no --plot, --decimal or --ratio"
        )
    report = persistence_files(
        by=options["by"],
        columns=options["columns"],
        metric="euclidean" if options["format"] else None,
        header=options["header"] is not False,
        encoding=options["encoding"],
        **_checked("-", output, options),
        **cluster_arguments(files, output, options),
    )
    click.echo(report)


def _checked(file: str, output: str, options: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments for `persistence`."""
    try:
        given = options["dim"], options["threshold"], options["modulus"]
        maxdim, threshold, coeff = check_filtration(*given, ("--dim", "--modulus"))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    if not 0 <= options["ratio"] < math.inf:
        raise click.UsageError("--ratio must be finite, and not negative")
    protect_inputs(output, [file])
    if plot := options["plot"]:
        protect_inputs(plot, [file])
        if Path(plot).resolve() == Path(output).resolve():
            raise click.UsageError("--plot needs a file of its own")
        picture_format(plot)
    return {"maxdim": maxdim, "threshold": threshold, "coeff": coeff, "n_jobs": options["jobs"]}


def _plot(diagrams: list[Floats], file: BinaryIO, kind: str) -> None:
    from matplotlib.figure import Figure

    from isorips import plots

    figure = Figure(figsize=(11, 5), layout="constrained")
    plots.diagram(diagrams, ax=figure.add_subplot(1, 2, 1))
    plots.barcode(diagrams, ax=figure.add_subplot(1, 2, 2))
    figure.savefig(file, format=kind, dpi=150)
