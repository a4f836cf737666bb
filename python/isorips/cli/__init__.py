"""The `isorips` command. Subcommands import what is heavy when they run, not here."""

from __future__ import annotations

import click

from isorips.cli._common import ReportingGroup
from isorips.cli.barcode import barcode
from isorips.cli.convert import convert
from isorips.cli.score import score

__all__ = ["main"]


@click.group(cls=ReportingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="isorips")
def main() -> None:
    """Persistent homology, and sentence comparison by the shape of word vectors."""


main.add_command(barcode)
main.add_command(convert)
main.add_command(score)
