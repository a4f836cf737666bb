"""`isorips retrieve`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from isorips._io import as_text, write_tsv
from isorips.cli._common import (
    INPUT,
    OUTPUT,
    encoding_option,
    jobs_option,
    open_output,
    protect_inputs,
)
from isorips.cli._scoring import check_vectors, encoder_options, load_encoder, weight_list
from isorips.cli._vectors import (
    all_inputs,
    chosen,
    load_stopwords,
    load_vectors,
    stopword_options,
    vector_options,
)
from isorips.cli.align import alignment_options, in_one_space
from isorips.text._vocabulary import WordVectors


@click.command(no_args_is_help=True)
@click.argument("queries", type=INPUT)
@click.argument("candidates", type=INPUT)
@vector_options
@alignment_options
@encoder_options
@click.option(
    "--source", metavar="COLUMN", help="QUERIES is a table; its column, by name or number."
)
@click.option("--target", metavar="COLUMN", help="The same, for CANDIDATES.")
@encoding_option("the sentences")
@stopword_options
@click.option("-k", type=click.IntRange(1), help="Candidates for each query.  [default: 1]")
@click.option("--method", type=click.Choice(["matching", "paper"], case_sensitive=False))
@click.option("--weights", metavar="LIST", callback=weight_list, help="As in opd0=1,opd1=1.")
@click.option("--mine", is_flag=True, help="Give only likely pairs, each sentence once.")
@click.option(
    "--threshold", type=float, help="The least score of a mined pair.  [default: from the data]"
)
@click.option(
    "--search",
    type=click.Choice(["exact", "faiss", "auto"]),
    metavar="[exact|faiss]",
    help="faiss is approximate, and quicker on large files.  [default: exact]",
)
@click.option("--skip-long", is_flag=True, help="Leave out sentences of over 1,000 words.")
@click.option("-o", "--output", type=OUTPUT, default="-", help="[default: standard output]")
@jobs_option
def retrieve(queries: str, candidates: str, **options: Any) -> None:
    """Find each query's translation among the candidates. Larger scores are closer.

    Both files hold one sentence a line, or are tables if their columns are named. The output is
    TSV, and gives each sentence's line in its file.

    \b
      isorips retrieve news.en news.de --source-vectors en.vec --target-vectors de.vec
    """
    from isorips.text._jobs import read_sentences
    from isorips.text._scoring import SentenceTooLong

    paths = {"query": queries, "candidate": candidates}
    _check(list(paths.values()), options)
    lines, texts = {}, {}
    for (side, path), column in zip(paths.items(), ("source", "target"), strict=True):
        lines[side], texts[side] = read_sentences(path, options[column], options["encoding"])
    with open_output(options["output"]) as file:
        write_tsv(file, [["query_line", "candidate_line", "score", "query", "candidate"]])
        try:
            for i, j, score in _found(texts["query"], texts["candidate"], options):
                line, text = (lines["candidate"][j], texts["candidate"][j]) if j >= 0 else ("", "")
                cells = [str(lines["query"][i]), str(line), f"{score:.6f}"]
                write_tsv(file, [cells + as_text([texts["query"][i], text])])
        except SentenceTooLong as error:
            place = f"{paths[error.side]}, line {lines[error.side][error.index]}"
            raise ValueError(error.at(place, ", or give --skip-long")) from None


def _check(files: list[str], options: dict[str, Any]) -> None:
    if options["mine"] and (options["k"] or options["weights"] or options["method"] == "paper"):
        raise click.UsageError("--mine takes no -k, --weights or --method paper")
    if options["threshold"] is not None and not options["mine"]:
        raise click.UsageError("--threshold goes with --mine")
    check_vectors(options)
    protect_inputs(options["output"], all_inputs(options, [*files, options["dictionary"]]))


def _found(
    queries: Sequence[str], candidates: Sequence[str], options: dict[str, Any]
) -> Iterator[tuple[int, int, float]]:
    """Each query, candidate and score. A query that has no candidate comes once, with -1."""
    from isorips import text

    shared = chosen(options, "search", "skip_long", "threshold")
    shared |= {"n_jobs": options["jobs"], "stopwords": load_stopwords(options)}
    shared["progress"] = sys.stderr.isatty()
    source: WordVectors
    target: WordVectors
    originals: tuple[WordVectors, WordVectors]
    if options["encoder"]:  # the search itself centres each side
        source = target = load_encoder(options)
        originals = source, target
    else:
        originals = loaded = load_vectors(options)
        source, target = in_one_space(loaded, options)
    if options["mine"]:
        mined = text.mine(queries, candidates, source, target, **shared)
        click.echo(
            f"Mined {len(mined):,} pairs, at a threshold of {mined.threshold:.3f}.", err=True
        )
        yield from zip(mined.sources, mined.targets, mined.scores, strict=True)
        return
    shared |= chosen(options, "method") | {"weights": options["weights"] or None}
    found = text.retrieve(
        queries, candidates, source, target, options["k"] or 1, originals=originals, **shared
    )
    for i, (indices, scores) in enumerate(zip(found.indices, found.scores, strict=True)):
        for rank, (j, score) in enumerate(zip(indices.tolist(), scores.tolist(), strict=True)):
            if j >= 0 or rank == 0:
                yield i, j, score
