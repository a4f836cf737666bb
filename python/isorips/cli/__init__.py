"""The `isorips` command. Subcommands import what is heavy when they run, not here."""

from __future__ import annotations

import click

from isorips.cli._common import ReportingGroup
from isorips.cli.align import align, translate
from isorips.cli.barcode import barcode
from isorips.cli.concepts import concepts
from isorips.cli.convert import convert
from isorips.cli.evaluate import evaluate
from isorips.cli.retrieve import retrieve
from isorips.cli.score import score

__all__ = ["main"]


@click.group(cls=ReportingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="isorips")
def main() -> None:
    """Persistent homology, and sentence comparison by the shape of word vectors."""


main.add_command(align)
main.add_command(barcode)
main.add_command(concepts)
main.add_command(convert)
main.add_command(evaluate)
main.add_command(retrieve)
main.add_command(score)
main.add_command(translate)
