"""`isorips concepts`."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from isorips import concepts as library
from isorips._extras import require
from isorips._io import as_text, write_tsv
from isorips.cli._common import (
    INPUT,
    OUTPUT,
    Command,
    encoding_option,
    jobs_option,
    open_output,
    protect_inputs,
)
from isorips.cli._vectors import chosen, stacked
from isorips.concepts import Concepts, SpaceFolder
from isorips.text import Embeddings
from isorips.text._vector_files import format_for

_FILE = click.Path(exists=True, dir_okay=False)
_FOLDER = click.Path(exists=True, file_okay=False)


def _pairs_option(*names: str, text: str) -> Callable[[Command], Command]:
    def paired(_: object, __: object, given: Any) -> list[tuple[tuple[str, str], str]]:
        return [((first.lower(), second.lower()), path) for first, second, path in given]

    kind: dict[str, Any] = {"type": (str, str, _FILE), "multiple": True, "callback": paired}
    return click.option(*names, metavar="LANG LANG FILE", help=text, **kind)


def _corpus_option(text: str, required: bool = False) -> Callable[[Command], Command]:
    kind: dict[str, Any] = {"type": (str, _FILE), "multiple": True, "metavar": "LANG FILE"}
    return click.option("-c", "--corpus", required=required, help=text, **kind)


def _switch(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(f"--{name}/--no-{name}", default=None, help=text)


_encoding = encoding_option("the text")
_seed = click.option("--seed", type=int, help="Fixes the random choices; 0 by default.")
_folder = click.option(
    "-o", "--output", type=click.Path(file_okay=False), required=True, help="The folder to write."
)
_building = stacked(
    _pairs_option("-d", "--dictionary", text="A dictionary and its languages. Repeat it."),
    _pairs_option("--hold-out", text="A test dictionary, whose words enter no concept."),
    click.option(
        "--depth",
        type=click.IntRange(1),
        help="Steps from a root.  [default: 1 from frequent roots, 4 from random ones]",
    ),
    _seed,
    _encoding,
)
_expanding = stacked(
    _switch("centre", "Take out each language's mean."),
    _switch("refine", "Centre, smooth by spelling, and correlate the languages."),
    _switch("all-words", "Keep dictionary words that the corpora lack."),
)


@click.group()
def concepts() -> None:
    """One space of word vectors for many languages, from dictionaries and plain text."""


@concepts.command(no_args_is_help=True)
@_building
@_corpus_option("Text whose most frequent words become roots first.")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The JSON file to write.")
def build(output: str, **options: Any) -> None:
    """Builds concepts from dictionaries, and reports their sizes."""
    if output == "-":
        raise click.UsageError("--output must name a file")
    protect_inputs(output, _inputs(options))
    built = _build(options)
    built.save(output)
    _describe(built)


@concepts.command(no_args_is_help=True)
@click.argument("file", type=_FILE, metavar="CONCEPTS")
def sizes(file: str) -> None:
    """Lists how many concepts have each number of words."""
    rows = [(str(size), str(count)) for size, count in Concepts.load(file).sizes().items()]
    with open_output("-") as out:
        write_tsv(out, [("words", "concepts"), *rows])


@concepts.command(no_args_is_help=True)
@click.argument("file", type=_FILE, metavar="CONCEPTS")
@click.argument("language")
@click.argument("words", nargs=-1, required=True)
def lookup(file: str, language: str, words: Sequence[str]) -> None:
    """Lists the members of each word's concept. The status is 1 if a word has none."""
    loaded = Concepts.load(file)
    found = {word: loaded.lookup(word, language) for word in words}
    rows = [as_text([w, c.id, *member]) for w, c in found.items() if c for member in c.members]
    with open_output("-") as out:
        write_tsv(out, [("word", "concept", "language", "member"), *rows])
    if missing := [word for word, concept in found.items() if concept is None]:
        raise click.ClickException(f"in no concept: {', '.join(missing)}")


@concepts.command(no_args_is_help=True)
@click.argument("file", type=_FILE, metavar="CONCEPTS")
@click.argument("language")
@click.argument("corpus", nargs=-1, type=INPUT, required=True)
@click.option("-o", "--output", type=OUTPUT, default="-", help="Standard output by default.")
@_switch("tag", "Write other words as en:word; on by default.")
@click.option("--share", type=click.FloatRange(0, 1), help="The part to replace; all by default.")
@stacked(_seed, _encoding, jobs_option)
def rewrite(
    file: str, language: str, corpus: Sequence[str], output: str, jobs: int | None, **options: Any
) -> None:
    """Replaces dictionary words and phrases by their concepts' identifiers, line for line."""
    protect_inputs(output, [file, *corpus])
    sink = sys.stdout.buffer if output == "-" else output
    progress = sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty())
    given = chosen(options, *options)
    Concepts.load(file).rewrite_file(
        corpus, language, sink, n_jobs=jobs, progress=progress, **given
    )
    sys.stdout.flush()  # so that a failure is this command's


@concepts.command(no_args_is_help=True)
@_corpus_option("Plain or gzipped text and its language. Repeat it.", required=True)
@_building
@click.option("--concepts", "ready", type=_FILE, help="Built concepts, instead of dictionaries.")
@_folder
@click.option("--paper", is_flag=True, help="Start from the paper's recipe, not the defaults.")
@click.option("--monolingual", is_flag=True, help="Train each language alone, as a baseline.")
@click.option("--roots", type=click.Choice(["frequent", "random"]), help="Which come first.")
@click.option("--model", type=click.Choice(["word2vec", "fasttext"]))
@click.option("--skipgram/--cbow", default=None)
@click.option("--dimension", type=click.IntRange(1))
@click.option("--window", type=click.IntRange(1))
@click.option("--epochs", type=click.IntRange(1))
@click.option("--negative", type=click.IntRange(1), help="Negative samples.")
@click.option("--learning-rate", type=float)
@click.option("--sample", type=float, help="The frequency above which tokens are thinned.")
@click.option("--min-count", type=click.IntRange(1), help="Rarer words get no vector.")
@click.option("--share", type=float, help="The part of the occurrences to replace.")
@_switch("tag", "Keep apart what languages spell alike.")
@_expanding
@click.option("--save-tokens", type=OUTPUT, help="A file for the vectors before expansion.")
@jobs_option
def train(output: str, ready: str | None, paper: bool, monolingual: bool, **options: Any) -> None:
    """Goes from dictionaries and corpora to a folder with concepts.json and LANG.vec."""
    base = library.Recipe.paper() if paper else library.Recipe()
    recipe = base._changed(**chosen(options, *(field.name for field in fields(base))))
    tokens = options["save_tokens"]
    if ready and any(options[name] for name in ("dictionary", "depth", "roots")):
        raise click.UsageError("--concepts takes the place of --dictionary, --depth and --roots")
    if tokens and monolingual:
        raise click.UsageError("--save-tokens does not go with --monolingual")
    require("gensim", "gensim")
    if ready:
        built = Concepts.load(ready)
        built.check_held_out(options["hold_out"], encoding=options["encoding"])
    else:
        usual = {"depth": library.PAPER_DEPTH, "roots": "random"} if paper else {}
        built = _build(options | usual | chosen(options, "depth", "roots"))
    _describe(built)
    _prepare(output, built)
    if tokens:
        protect_inputs(tokens, [ready, *_inputs(options)])
        format_for(tokens, None)
        os.listdir(Path(tokens).parent)  # a missing folder must fail now, not after the training
    running = chosen(options, "seed", "encoding", "save_tokens")
    running |= {"n_jobs": options["jobs"], "progress": sys.stderr.isatty()}
    trainer = library.train_monolingual if monolingual else library.train
    _save(output, built, trainer(built, _corpora(options["corpus"]), recipe, **running))


@concepts.command(no_args_is_help=True)
@click.argument("file", type=_FILE, metavar="CONCEPTS")
@click.argument("vectors", type=_FILE)
@_folder
@_corpus_option("The text before rewriting, for the words' counts.")
@_expanding
@stacked(_encoding, jobs_option)
def expand(
    file: str, vectors: str, output: str, corpus: Any, jobs: int | None, **options: Any
) -> None:
    """Turns vectors trained on rewritten text into a folder with concepts.json and LANG.vec."""
    loaded = Concepts.load(file)
    _prepare(output, loaded)
    given, corpora = chosen(options, *options), _corpora(corpus) or None
    _save(output, loaded, library.expand(loaded, vectors, corpora=corpora, n_jobs=jobs, **given))


@concepts.command(no_args_is_help=True)
@click.argument("folders", nargs=-1, type=_FOLDER, required=True, metavar="FOLDER...")
@_pairs_option("-t", "--test", text="A held-out dictionary to translate.")
@_pairs_option("-s", "--similarity", text="Scored word pairs, and the two words' languages.")
@click.option("--monolingual", type=_FOLDER, help="The folder of `train --monolingual`.")
@_pairs_option("-d", "--dictionary", text="With --monolingual: the pairs that RCSLS fits.")
@click.option("-o", "--output", type=OUTPUT, default="-", help="Standard output by default.")
@stacked(_encoding, jobs_option)
def evaluate(folders: Sequence[str], monolingual: str | None, output: str, **options: Any) -> None:
    """Measures word translation and relatedness, on the words that all the folders have."""
    if not options["test"] and not options["similarity"]:
        raise click.UsageError("give --test or --similarity")
    if options["dictionary"] and not monolingual:
        raise click.UsageError("--dictionary is for RCSLS, which needs --monolingual")
    protect_inputs(output, _inputs(options))
    languages = {code for pair, _ in [*options["test"], *options["similarity"]] for code in pair}
    results = library.compare(
        {f: (SpaceFolder(f).concepts(), SpaceFolder(f).vectors(languages)) for f in folders},
        options["test"],
        options["similarity"],
        SpaceFolder(monolingual).vectors(languages) if monolingual else None,
        options["dictionary"],
        options["encoding"],
        options["jobs"],
    )
    rows = [
        [*as_text(r[:3]), *(f"{x:.4f}" for x in r[3:6]), str(r.asked), f"{r.coverage:.4f}"]
        for r in results
    ]
    header = "system", "test", "measure", "value", "low", "high", "count", "coverage"
    with open_output(output) as out:
        write_tsv(out, [header, *rows])


def _corpora(given: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for language, path in given:
        files.setdefault(language, []).append(path)
    return files


def _inputs(options: Mapping[str, Any]) -> list[str]:
    names = "dictionary", "hold_out", "corpus", "test", "similarity"
    return [item[-1] for name in names for item in options.get(name, ())]


def _build(options: Mapping[str, Any]) -> Concepts:
    if not options["dictionary"]:
        raise click.UsageError("give at least one --dictionary")
    return Concepts.from_lexicons(
        options["dictionary"],
        held_out=options["hold_out"],
        corpora=None if options.get("roots") == "random" else _corpora(options["corpus"]) or None,
        **chosen(options, "depth", "seed", "encoding"),
    )


def _describe(built: Concepts) -> None:
    counts = built.sizes()
    words = sum(size * count for size, count in counts.items())
    click.echo(
        f"{len(built):,} concepts of {words:,} words in {', '.join(built.languages)}; "
        f"{counts.get(1, 0):,} have one word, and the largest has {max(counts, default=0):,}",
        err=True,
    )


def _prepare(folder: str, built: Concepts) -> None:
    try:
        SpaceFolder(folder).prepare(built)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _save(folder: str, built: Concepts, space: Mapping[str, Embeddings]) -> None:
    SpaceFolder(folder).save(built, space)
    for language, vectors in space.items():
        click.echo(f"{SpaceFolder(folder).file(language)}: {len(vectors):,} words", err=True)
