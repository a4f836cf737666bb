"""The options that say how pairs are read and scored."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import click

from isorips._extras import require
from isorips._running import thread_count
from isorips.cli._common import INPUT, encoding_option, jobs_option, list_option
from isorips.cli._vectors import (
    NO_VECTORS,
    all_inputs,
    chosen,
    load_stopwords,
    load_vectors,
    sides,
    stacked,
    stopword_options,
    vector_options,
)
from isorips.cli.align import dictionary_option, in_one_space
from isorips.text._alignment import METHODS
from isorips.text._embeddings import SAMPLE, Encoder
from isorips.text._jobs import PairFile
from isorips.text._scoring import DEFAULT_METHODS, ENCODER_METHODS, is_method
from isorips.text._vocabulary import WordVectors


def weight_list(_: click.Context, __: click.Parameter, text: str | None) -> dict[str, float]:
    try:
        items = [item.split("=") for item in text.split(",")] if text else []
        weights = {term(name): float(weight) for name, weight in items}
        if all(map(math.isfinite, weights.values())):
            return weights
    except ValueError:
        pass
    raise click.BadParameter("write them as in opd0=1,opd1=0.5")


encoder_options = stacked(
    click.option("--encoder", metavar="NAME", help="A Hugging Face model, in place of vectors."),
    click.option("--layer", type=click.IntRange(1), help="Its layer.  [default: 2/3 of the way]"),
    click.option("--device", metavar="NAME", help="Where it runs.  [default: cpu]"),
)
table_options = stacked(
    click.option("--source", metavar="COLUMN", help="The column of source sentences."),
    click.option("--target", metavar="COLUMN", help="The column of target sentences."),
    click.option("--no-header", is_flag=True, help="There is no header; columns are 1, 2, ..."),
    encoding_option("the sentences"),
)
scoring_options = stacked(
    vector_options,
    click.option(
        "--align",
        type=click.Choice([*METHODS, "none"], case_sensitive=False),
        help="Align the vectors first, as clm, nearest and matching need.  [default: none]",
    ),
    dictionary_option,
    encoder_options,
    click.option(
        "--center-on",
        type=INPUT,
        multiple=True,
        help="Pairs on which it centres each language: a table, or two files.",
    ),
    table_options,
    list_option("--columns", help="Columns of your own scores, such as model_score."),
    stopword_options,
    list_option(
        "-m",
        "--methods",
        help="From isdm, osdm, gsdm, pd0-pd2, opd0-opd2, clm, nearest, matching, untranslated, "
        "repeated, size and length, which is always included.  "
        "[default: isdm,osdm,opd0,opd1, and with --encoder clm,nearest]",
    ),
    click.option("--metric", metavar="NAME", help="Between word vectors.  [default: euclidean]"),
    click.option(
        "--sequence-edges/--no-sequence-edges",
        default=None,
        help="Join neighbouring words in dimensions 1 and 2.  [default: for opd1 alone]",
    ),
    click.option("--raw-positions", is_flag=True, help="Do not divide positions by the length."),
    click.option("--skip-long", is_flag=True, help="Give nan to sentences of over 1,000 words."),
    jobs_option,
)


def term(name: str) -> str:
    """A method's name in lower case, or a column's as it was typed."""
    return name.strip().lower() if is_method(name.strip().lower()) else name.strip()


def table_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments for `PairFile`."""
    named = {name: options[name] for name in ("source", "target", "encoding")}
    return named | {"header": not options["no_header"]}


def read_pairs(files: Sequence[str], options: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for batch in PairFile(files, **table_arguments(options)):
        yield from zip(batch.sources, batch.targets, strict=True)


def check_vectors(options: dict[str, Any]) -> None:
    """Either files of vectors or an encoder must be given, and no option of the other."""
    vectors, center_on = sides(options, "vectors"), options.get("center_on")
    if options["encoder"]:
        if any(vectors) or options["vector_limit"]:
            raise click.UsageError("give --encoder or files of vectors, not both")
        if options["align"] not in (None, "none") or options["dictionary"]:
            raise click.UsageError("an encoder needs no --align or --dictionary")
        if center_on and not options["normalize"]:
            raise click.UsageError("--center-on and --no-normalize contradict each other")
    elif not all(vectors):
        raise click.UsageError(f"{NO_VECTORS}, or --encoder")
    elif options["layer"] or options["device"] or center_on:
        names = "--layer, --device and --center-on" if center_on else "--layer and --device"
        raise click.UsageError(f"{names} go with --encoder")


def load_encoder(options: dict[str, Any]) -> Encoder:
    if options["jobs"] is not None:
        require("torch", "encoder").set_num_threads(thread_count(options["jobs"]))
    return Encoder(options["encoder"], **chosen(options, "layer", "normalize", "device"))


class Scoring:
    """What the `scoring_options` ask for, of a command that also reads `files`."""

    def __init__(self, options: dict[str, Any], files: Sequence[str | None]) -> None:
        check_vectors(options)
        if len(options["center_on"]) > 2:
            raise click.UsageError("--center-on takes one table, or two line-aligned files")
        files = [*files, *options["center_on"], options["dictionary"]]
        self._options, self.inputs = options, all_inputs(options, files)
        usual = ENCODER_METHODS if options["encoder"] else DEFAULT_METHODS
        self.methods = [name.lower() for name in options["methods"] or usual]
        self.reading = table_arguments(options)

    def arguments(self) -> dict[str, Any]:
        """Keyword arguments for `score_pairs`."""
        named = chosen(self._options, "metric", "sequence_edges", "raw_positions", "skip_long")
        return named | {"stopwords": load_stopwords(self._options), "n_jobs": self._options["jobs"]}

    def vectors(self) -> tuple[WordVectors, WordVectors]:
        """The source's and the target's, from their files or from the encoder."""
        options = self._options
        if not options["encoder"]:
            vectors = load_vectors(options)
            asked = options["align"] or options["dictionary"]
            return in_one_space(vectors, options) if asked else vectors
        encoder = load_encoder(options)
        if not options["center_on"]:
            return encoder, encoder
        sample = list(islice(read_pairs(options["center_on"], options), SAMPLE))
        return encoder.centered(s for s, _ in sample), encoder.centered(t for _, t in sample)
