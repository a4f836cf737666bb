"""From vectors of tokens to vectors of words, one table a language."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from isorips._io import FilePath
from isorips._running import thread_count
from isorips.concepts._concepts import Concepts
from isorips.concepts._corpora import Census, Corpora
from isorips.concepts._refinement import (
    Language,
    attracted,
    centred,
    concept_centres,
    concept_sums,
    correlated,
    smoothed,
    tied,
)
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import Vectors, unit


def expand(
    concepts: Concepts,
    vectors: FilePath | Embeddings | Any,
    *,
    corpora: Corpora | None = None,
    centre: bool = False,
    refine: bool = False,
    all_words: bool = True,
    encoding: str = "utf-8",
    n_jobs: int | None = None,
) -> dict[str, Embeddings]:
    """Gives each word its concept's vector, unless training gave it one of its own.

    Args:
        concepts: Those that rewrote the text.
        vectors: Trained on that text: a file, `Embeddings`, or gensim's model or `KeyedVectors`.
        corpora: The text before rewriting, by language. It puts the words in order of frequency
            and tells the language of untagged ones, which otherwise go to every language.
        centre: Scale to unit length and take out each language's mean.
        refine: Run the steps that `train` ends with. It needs `corpora`, and text rewritten
            with tags and a share below 1.
        all_words: Keep dictionary words that `corpora` lack or, with `refine`, that have no
            vector of their own.
        encoding: That of the corpora.
        n_jobs: Threads. By default, every usable core.
    """
    if corpora is None and (refine or not all_words):
        raise ValueError(
            f"{'refining' if refine else 'leaving out unseen words'} needs the corpora"
        )
    if isinstance(vectors, str | os.PathLike):
        vectors = Embeddings.load(vectors, normalize=False)
    elif not isinstance(vectors, Embeddings):
        vectors = Embeddings.from_gensim(vectors, normalize=False)
    censuses = None if corpora is None else concepts._census(corpora, encoding)
    steps = centre, refine, all_words
    return expand_tokens(concepts, vectors, censuses, *steps, thread_count(n_jobs))


@dataclass(frozen=True)
class _Word:
    spelling: str
    count: int
    concept: int  # its number, or -1
    row: int  # in the table of tokens, or -1
    own: bool  # the row is this word's alone


def expand_tokens(
    concepts: Concepts,
    tokens: Embeddings,
    censuses: Mapping[str, Census] | None,
    centre: bool,
    refine: bool,
    all_words: bool,
    threads: int,
    min_count: int = 1,
) -> dict[str, Embeddings]:
    rows = {token: row for row, token in enumerate(tokens.words)}
    numbers = {concept.id: number for number, concept in enumerate(concepts)}
    _check_fit(rows, numbers, concepts.languages)
    table, words = np.asarray(tokens.vectors, np.float32), {}
    for language in concepts.languages:
        seen = {} if censuses else _tokens_of(language, rows, numbers)
        if censuses and language in censuses:
            seen = censuses[language].counts
        found = _words_of(concepts, language, seen, rows, numbers)
        words[language] = [
            w for w in found if w.count >= min_count or (all_words and w.concept >= 0)
        ]
    if refine:
        tables = _refined(words, table, len(concepts), all_words, threads)
    else:
        tables = {}
        for language, listed in words.items():
            if listed := [word for word in listed if word.row >= 0]:
                vectors = table[[word.row for word in listed]]
                tables[language] = listed, centred(vectors) if centre else vectors
    return {
        language: Embeddings([word.spelling for word in listed], vectors, normalize=False)
        for language, (listed, vectors) in tables.items()
    }


def _check_fit(rows: dict[str, int], numbers: dict[str, int], languages: list[str]) -> None:
    """Identifiers come from their members, so vectors of other concepts give themselves away."""
    foreign = [t for t in rows if len(t) == 36 and t.count("-") == 4 and t not in numbers]
    if foreign:
        raise ValueError(
            f"the vectors have {len(foreign):,} identifiers of other concepts, such as "
            f"{foreign[0]}; expand with the concepts that rewrote the text"
        )
    if not any(token in numbers or token.partition(":")[0] in languages for token in rows):
        raise ValueError("the vectors have no concept's identifier; train them on rewritten text")


def _tokens_of(language: str, rows: dict[str, int], numbers: dict[str, int]) -> dict[str, int]:
    """A language's keys among the tokens, with counts that only keep the trainer's order."""
    found = {}
    for token, row in rows.items():
        tag, _, key = token.rpartition(":")
        if tag in (language, "") and token not in numbers and token != "</s>":
            found[key] = len(rows) - row
    return found


def _words_of(
    concepts: Concepts,
    language: str,
    counts: Mapping[str, int],
    rows: dict[str, int],
    numbers: dict[str, int],
) -> list[_Word]:
    entries, words = concepts._entries[language], []
    for key in {**counts, **entries}:
        own = rows.get(f"{language}:{key}", -1)
        if key in entries:
            spelling, concept = entries[key]
            row = own if own >= 0 else rows.get(concept.id, -1)
            words.append(_Word(spelling, counts.get(key, 0), numbers[concept.id], row, own >= 0))
        elif (row := own if own >= 0 else rows.get(key, -1)) >= 0:
            words.append(_Word(key, counts[key], -1, row, own >= 0))
    return sorted(words, key=lambda word: (-word.count, word.row))


def _refined(
    words: dict[str, list[_Word]], table: Vectors, total: int, all_words: bool, threads: int
) -> dict[str, tuple[list[_Word], Vectors]]:
    trained = {code: [w for w in listed if w.own and w.count] for code, listed in words.items()}
    trained = {code: listed for code, listed in trained.items() if listed}
    if not any(word.concept >= 0 for listed in trained.values() for word in listed):
        raise ValueError(
            "no dictionary word has a vector of its own, which refining needs; "
            "rewrite with tags and a share below 1"
        )
    sides = []
    for listed in trained.values():
        counts = np.array([word.count for word in listed], np.float64)
        vectors = centred(table[[word.row for word in listed]])
        vectors = centred(smoothed([word.spelling for word in listed], vectors, counts))
        sides.append(
            Language(vectors, counts, np.array([word.concept for word in listed], np.int64))
        )
    earlier = sides
    if len(sides) > 1 and (mapped := correlated(sides)):
        earlier, sides = _moved(sides, mapped), _moved(sides, attracted(mapped, threads))
    centres = concept_centres(earlier, sides, total)
    sides = _moved(sides, [tied(side, centres) for side in sides])
    means = unit(np.sum([concept_sums(side, total) for side in sides], axis=0))
    own, filled, tables = dict(zip(trained, sides, strict=True)), np.asarray(means.any(axis=1)), {}
    for language, listed in words.items():
        rest = [w for w in listed if not (w.own and w.count) and w.concept >= 0]
        rest = [word for word in rest if all_words and filled[word.concept]]
        vectors = means[[word.concept for word in rest]]
        if language in own:
            tables[language] = trained[language] + rest, np.vstack([own[language].vectors, vectors])
        elif rest:
            tables[language] = rest, vectors
    return tables


def _moved(sides: list[Language], tables: list[Vectors]) -> list[Language]:
    return [replace(side, vectors=table) for side, table in zip(sides, tables, strict=True)]
