"""`isorips convert`: word vectors from one format to another."""

from typing import Any

import click

from isorips.cli._common import INPUT, encoding_option, protect_inputs
from isorips.cli._vectors import VECTORS
from isorips.text import Embeddings
from isorips.text._vector_files import FORMATS, format_for


@click.command()
@click.argument("source", metavar="IN", type=VECTORS)
@click.argument("output", metavar="OUT", type=click.Path(dir_okay=False, readable=False))
@click.option("--format", type=click.Choice(FORMATS), help="The format of OUT, whatever its name.")
@click.option(
    "--normalize/--no-normalize",
    default=None,
    help="Scale and centre the vectors.  [default: only for the mapped format]",
)
@click.option("--limit", type=click.IntRange(1), help="Keep only the most frequent words.")
@click.option(
    "--frequencies", type=INPUT, help="Text, or a list of words, that tells the frequent ones."
)
@encoding_option("IN")
@click.option(
    "--errors",
    type=click.Choice(["strict", "replace", "ignore"]),
    help="What to do with bytes in words that do not fit the encoding.  [default: escape a few]",
)
@click.option("--sentencepiece", type=INPUT, help="The model of BPEmb vectors, if not beside them.")
def convert(source: str, output: str, format: str, normalize: bool | None, **loading: Any) -> None:
    """Convert word vectors to another format.

    IN is word2vec text or binary, GloVe, CSV, a fastText model, BPEmb, .npz, .isovec, a spaCy
    folder or spacy:PACKAGE. OUT is word2vec text if named .vec or .txt, word2vec binary if .bin,
    gzipped with a further .gz, or .npz. Named .isovec, it keeps aliases and subwords, and opens
    at once by memory map.
    """
    if output == "-":
        raise click.UsageError("OUT must be a file")
    protect_inputs(output, [source, loading["sentencepiece"], loading["frequencies"]])
    format = format_for(output, format)
    normalize = format == "mapped" if normalize is None else normalize
    vectors = Embeddings.load(source, normalize, verify=True, **loading)
    vectors.save(output, format)
    click.echo(f"{output}: {len(vectors):,} words, {vectors.vectors.shape[1]} dimensions", err=True)
