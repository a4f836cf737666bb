"""The options that name two languages' word vectors and stop words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from isorips.cli._common import INPUT

if TYPE_CHECKING:
    from isorips.text import Embeddings

Command = TypeVar("Command", bound=Callable[..., Any])


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds several options, in the order given."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


vector_options = stacked(
    click.option("--source-vectors", type=INPUT, help="word2vec or GloVe text, or .npz."),
    click.option("--target-vectors", type=INPUT, help="The same, for the target language."),
    click.option("--vector-limit", type=click.IntRange(1), help="Read only so many a file."),
    click.option("--normalize/--no-normalize", default=True, help="Scale and centre the vectors."),
)
stopword_options = stacked(
    click.option("--source-stopwords", type=INPUT, help="Words to leave out, one a line."),
    click.option("--target-stopwords", type=INPUT, help="The same, for the target language."),
)


def sides(options: dict[str, Any], name: str) -> tuple[Any, Any]:
    """The values of `--source-NAME` and `--target-NAME`."""
    return options[f"source_{name}"], options[f"target_{name}"]


def load_vectors(options: dict[str, Any]) -> tuple[Embeddings, Embeddings]:
    from isorips.text import Embeddings

    paths = sides(options, "vectors")
    if not all(paths):
        raise click.UsageError("give --source-vectors and --target-vectors")
    loaded = {
        path: Embeddings.load(path, options["normalize"], limit=options["vector_limit"])
        for path in dict.fromkeys(paths)
    }
    return loaded[paths[0]], loaded[paths[1]]


def load_stopwords(options: dict[str, Any]) -> list[frozenset[str] | None]:
    from isorips.text._stopwords import read_stopwords

    return [read_stopwords(path) if path else None for path in sides(options, "stopwords")]
