"""The options that name two languages' word vectors and stop words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from isorips.cli._common import Command, encoding_option

if TYPE_CHECKING:
    from isorips.text import Embeddings


class _Vectors(click.Path):
    """A file or folder that exists, standard input, spacy:PACKAGE or hub:MODEL."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        named = str(value).startswith(("spacy:", "hub:"))
        return value if named else super().convert(value, param, ctx)


VECTORS = _Vectors(exists=True, allow_dash=True)
NO_VECTORS = (
    "give word vectors: --vectors hub:sentence-transformers/LaBSE downloads them for 109 "
    "languages (1.9 GB, with the extra isorips[hub]). Or give --source-vectors and --target-vectors"
)


def stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds several options, in the order given."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


vector_options = stacked(
    click.option(
        "--vectors",
        type=VECTORS,
        help="Vectors for both languages, such as hub:sentence-transformers/LaBSE.",
    ),
    click.option(
        "--source-vectors",
        type=VECTORS,
        help="word2vec, GloVe, fastText, BPEmb, .npz, .isovec, or a spaCy folder or spacy:PACKAGE.",
    ),
    click.option("--target-vectors", type=VECTORS, help="The same, for the target language."),
    click.option(
        "--vector-limit", type=click.IntRange(1), help="Keep only the most frequent words."
    ),
    encoding_option("the vectors' words", "--vector-encoding"),
    click.option("--normalize/--no-normalize", default=True, help="Scale and centre the vectors."),
)
stopword_options = stacked(
    click.option(
        "--source-stopwords",
        metavar="FILE|LANGUAGE",
        help="Words to leave out: a file of them, or a language such as de or German.",
    ),
    click.option(
        "--target-stopwords", metavar="FILE|LANGUAGE", help="The same, for the target language."
    ),
)


def chosen(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Keyword arguments for the options that were given, so that the library's defaults hold."""
    return {name: options[name] for name in names if options[name] is not None}


def all_inputs(options: dict[str, Any], files: Sequence[str | None]) -> list[str | None]:
    """The files, with those of the vectors and stop words."""
    vectors = [options["vectors"]] if options["vectors"] else sides(options, "vectors")
    inputs = [*files, *vectors, *sides(options, "stopwords")]
    if inputs.count("-") > 1:
        raise click.UsageError("only one input can be standard input")
    return inputs


def sides(options: dict[str, Any], name: str) -> tuple[Any, Any]:
    """The values of `--source-NAME` and `--target-NAME`. `--vectors` stands for both."""
    if name == "vectors" and options["vectors"]:
        if options["source_vectors"] or options["target_vectors"]:
            raise click.UsageError("give --vectors, or --source-vectors and --target-vectors")
        return options["vectors"], options["vectors"]
    return options[f"source_{name}"], options[f"target_{name}"]


def load_vectors(options: dict[str, Any]) -> tuple[Embeddings, Embeddings]:
    from isorips.text import Embeddings

    paths = sides(options, "vectors")
    if not all(paths):
        raise click.UsageError(NO_VECTORS)
    loaded = {
        path: Embeddings.load(
            path,
            options["normalize"],
            limit=options["vector_limit"],
            encoding=options.get("vector_encoding", "utf-8"),
            n_jobs=options.get("jobs"),
        )
        for path in dict.fromkeys(paths)
    }
    return loaded[paths[0]], loaded[paths[1]]


def load_stopwords(options: dict[str, Any]) -> list[frozenset[str] | None]:
    from isorips.text._vocabulary import stopword_set

    return [stopword_set(name) if name else None for name in sides(options, "stopwords")]
