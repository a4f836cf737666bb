"""The `isorips` command. A subcommand's module is imported only when it is called."""

from importlib import import_module
from typing import Any

import click

from isorips.cli._common import ReportingGroup

_SUMMARIES = {
    "align": "Map two languages' word vectors into one space.",
    "barcode": "Compute the barcode of points or of a distance matrix.",
    "concepts": "Build one space of word vectors for many languages.",
    "convert": "Convert word vectors to another format.",
    "evaluate": "Run the paper's experiments on your own files.",
    "filter": "Keep the pairs of a parallel corpus that are translations.",
    "retrieve": "Find each query's translation among the candidates.",
    "score": "Score sentence pairs by the shape of their word vectors.",
    "translate": "List the nearest target words of each source word.",
}


class _LazyGroup(ReportingGroup):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        module = f"{__name__}.{'align' if name == 'translate' else name}"
        return name, name and getattr(import_module(module), name), rest


@click.group(
    cls=_LazyGroup,
    commands=[click.Command(name, short_help=text) for name, text in _SUMMARIES.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="isorips")
def main() -> None:
    """Persistent homology, and sentence comparison by the shape of word vectors."""
