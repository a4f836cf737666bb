"""The options that send a command to a Dask cluster."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from isorips.cli._common import INPUT, OUTPUT
from isorips.cli._vectors import chosen, stacked

# Folders and patterns are right only with --scheduler, so `local_paths` does the checking.
ANY_PATH = click.Path(readable=False, allow_dash=True)

cluster_options = stacked(
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on this Dask cluster, from tables or folders of them into the folder -o. "
        "A second run resumes.",
    ),
    click.option(
        "--partition-rows", type=click.IntRange(1), help="Rows in a part.  [default: 100000]"
    ),
)


def local_paths(files: Sequence[str], output: str, options: dict[str, Any]) -> None:
    """Checks the paths of a command that runs in this process."""
    if options["partition_rows"]:
        raise click.UsageError("--partition-rows goes with --scheduler")
    context = click.get_current_context()
    parameters = context.command.params
    for file in files:
        INPUT.convert(file, next(p for p in parameters if isinstance(p, click.Argument)), context)
    OUTPUT.convert(output, next(p for p in parameters if p.name == "output"), context)


def cluster_arguments(files: Sequence[str], output: str, options: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments for the functions of `isorips.distributed`."""
    if not files or "-" in (*files, output):
        raise click.UsageError("--scheduler needs files to read, and a folder to write with -o")
    return {
        "inputs": files,
        "output": output,
        "client": options["scheduler"],
        "format": options["output_format"],
        **chosen(options, "partition_rows"),
        "progress": sys.stderr.isatty(),
    }
