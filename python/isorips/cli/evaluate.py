"""`isorips evaluate`."""

import sys
from collections.abc import Mapping
from typing import Any

import click

from isorips.cli._common import INPUT, OUTPUT, jobs_option, list_option, protect_inputs
from isorips.cli._scoring import Scoring, read_pairs, scoring_options, table_options, term
from isorips.cli._vectors import (
    chosen,
    load_stopwords,
    load_vectors,
    stopword_options,
    vector_options,
)
from isorips.cli.align import alignment_options, in_one_space, metric_option
from isorips.text import evaluation

_COUNT = click.IntRange(1)
_seed_option = click.option("--seed", type=click.IntRange(0), help="Of the sample.")


@click.group()
def evaluate() -> None:
    """Run the experiments of Meiron and Bobrowski's paper on your own files."""


def _table(
    rankings: Mapping[str, evaluation.Ranking], notes: Mapping[str, str] | None = None
) -> str:
    width = max(map(len, rankings))
    lines = [f"{'':{width}}    P@1  95% interval    P@5   P@10    MAP"]
    for name, ranking in rankings.items():
        low, high = (100 * end for end in ranking.interval(1))
        first, fifth, tenth = (100 * ranking.precision[k] for k in (1, 5, 10))
        lines.append(
            f"{name:{width}}  {first:5.1f}  {low:4.1f} to {high:<5.1f} {fifth:5.1f}  {tenth:5.1f}"
            f"  {ranking.map:.3f}{(notes or {}).get(name, '')}"
        )
    return "\n".join(lines)


@evaluate.command(no_args_is_help=True)
@click.argument("dictionary", type=INPUT)
@vector_options
@click.option("--sentences", type=_COUNT, help="[default: 1000]")
@click.option("--words", type=click.IntRange(2), help="A sentence.  [default: 20]")
@click.option("--repeats", type=_COUNT, help="[default: 10]")
@_seed_option
@jobs_option
def toy(dictionary: str, **options: Any) -> None:
    """Find word-for-word translations of random sentences by their distance matrices alone."""
    settings = chosen(options, "sentences", "words", "repeats", "seed")
    there, back = evaluation.toy_retrieval(
        dictionary, *load_vectors(options), **settings, n_jobs=options["jobs"]
    )
    click.echo(f"{there.queries:,} queries; {there.coverage:.1%} of the pairs have vectors.")
    click.echo(_table({"source to target": there, "target to source": back}))


@evaluate.command(no_args_is_help=True)
@click.argument("test", type=INPUT)
@vector_options
@alignment_options
@metric_option
@jobs_option
def words(test: str, **options: Any) -> None:
    """Translate the source words of the dictionary TEST."""
    vectors = load_vectors(options)
    pairs = evaluation.held_out_pairs(test, options["dictionary"], *vectors)
    vectors = in_one_space(vectors, options)
    found = evaluation.word_translation(
        pairs, *vectors, n_jobs=options["jobs"], **chosen(options, "metric")
    )
    click.echo(f"{found.queries:,} words, {found.coverage:.1%} of the dictionary's.")
    click.echo(_table({options["metric"] or "csls": found}))


@evaluate.command(no_args_is_help=True)
@click.argument("files", nargs=-1, type=INPUT, metavar="TABLE | SOURCES TARGETS")
@vector_options
@alignment_options
@table_options
@stopword_options
@click.option("--queries", type=_COUNT, help="[default: 2000]")
@click.option("--candidates", type=_COUNT, help="[default: 20000]")
@click.option("--min-words", type=_COUNT, help="Known, a sentence.  [default: 5]")
@list_option("-m", "--methods", help="To re-rank by, as in isdm,opd0+opd1.  [default: the paper's]")
@_seed_option
@jobs_option
def retrieval(files: tuple[str, ...], **options: Any) -> None:
    """Find translations in a sample of parallel text, by the paper's recipes and by default."""
    if len(files) not in (1, 2):
        raise click.UsageError("give one table or two line-aligned files")
    pairs, originals = list(read_pairs(files, options)), load_vectors(options)
    sizes = chosen(options, "queries", "candidates", "min_words", "seed")
    queries, candidates = evaluation.sample_pairs(pairs, *originals, **sizes)
    asked: dict[str, Any] = {"structures": map(str.lower, m)} if (m := options["methods"]) else {}
    rankings = evaluation.compare_retrieval(
        queries,
        candidates,
        *in_one_space(originals, options),
        originals=originals,
        stopwords=load_stopwords(options),
        skip_long=True,
        n_jobs=options["jobs"],
        **asked,
    )
    notes = {evaluation.CONTROL: "  the control"}
    for name, figures in evaluation.gains_over_length(rankings).items():
        gain, low, high = (100 * x for x in figures)
        verdict = "adds to" if low > 0 else "adds nothing to"
        notes[name] = f"  {verdict} length: {gain:+.1f} ({low:+.1f} to {high:+.1f})"
    click.echo(f"{len(queries):,} queries among {len(candidates):,} candidates.")
    click.echo(_table(rankings, notes))


@evaluate.command(no_args_is_help=True)
@click.argument("test", type=INPUT)
@click.option("--gold", required=True, metavar="COLUMN", help="Quality scores; higher is better.")
@click.option("--train", type=INPUT, multiple=True, help="A table to fix combinations on.")
@click.option(
    "--combine",
    multiple=True,
    metavar="SUM",
    help="Methods and columns, as in clm+opd0+model_score.  [default: all together]",
)
@click.option("--save-combination", type=OUTPUT, help="Save the last fitted combination.")
@scoring_options
def quality(test: str, **options: Any) -> None:
    """Correlate the methods with people's scores of translations, beside the length controls.

    \b
      isorips evaluate quality test.tsv --train dev.tsv --gold z_mean \\
          --source-vectors en.vec --target-vectors de.vec
    """
    saved, scoring = options["save_combination"], Scoring(options, [test, *options["train"]])
    protect_inputs(saved, scoring.inputs)
    if (options["combine"] or saved) and not options["train"]:
        raise click.UsageError("--combine and --save-combination need --train")
    if saved == "-":
        raise click.UsageError("--save-combination needs a file of its own")
    source_vectors, target_vectors = scoring.vectors()
    report = evaluation.evaluate_quality(
        test,
        source_vectors,
        target_vectors,
        scoring.methods,
        gold=options["gold"],
        train=options["train"],
        combinations=["+".join(map(term, text.split("+"))) for text in options["combine"]] or None,
        columns=options["columns"] or (),
        progress=sys.stderr.isatty(),
        **scoring.reading,
        **scoring.arguments(),
    )
    click.echo(report)
    if saved:
        if not report.combinations:
            raise ValueError("no combination was fitted, so none was saved")
        [*report.combinations.values()][-1].save(saved)
