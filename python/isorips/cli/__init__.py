"""The `isorips` command. Subcommands import what is heavy when they run, not here."""

import click

from isorips.cli._common import ReportingGroup
from isorips.cli.align import align, translate
from isorips.cli.barcode import barcode
from isorips.cli.concepts import concepts
from isorips.cli.convert import convert
from isorips.cli.evaluate import evaluate
from isorips.cli.retrieve import retrieve
from isorips.cli.score import score


@click.group(
    cls=ReportingGroup,
    commands=[align, barcode, concepts, convert, evaluate, retrieve, score, translate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="isorips")
def main() -> None:
    """Persistent homology, and sentence comparison by the shape of word vectors."""
