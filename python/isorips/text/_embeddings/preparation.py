"""From what a reader found to a checked, ranked and normalised table."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import Table, as_table, centre, survey
from isorips.text._vector_files import Contents
from isorips.text._vocabulary import (
    UNKNOWN,
    Order,
    Pieces,
    Subwords,
    Vocabulary,
    frequency_order,
    is_alphabetical,
    seems_ranked,
)

_CENTRE_WORDS = 20_000  # the mean of more would depend on how many rare words a file has


def enough_of(
    read: Callable[[int | None], Contents], limit: int | None, rereadable: bool = True
) -> Contents:
    """The first `limit` rows if they are the most frequent, and otherwise every row."""
    contents = read(limit)
    words = contents.words
    if limit is None or len(words) < limit or contents.is_ranked or seems_ranked(words):
        return contents
    if rereadable:
        return read(None)
    if is_alphabetical(words):
        raise ValueError(
            "the words are in alphabetical order, so a limit needs a file and not a pipe"
        )
    return contents


def prepared(
    contents: Contents,
    normalize: bool,
    threads: int,
    limit: int | None = None,
    listed: list[str] | None = None,
) -> tuple[Table, Vocabulary, Subwords | None]:
    """Works on the contents' own table. `listed` is the user's words by descending frequency."""
    words, vectors, subwords = contents.words, contents.vectors, contents.subwords
    if vectors.dtype.kind not in "fiub" or vectors.ndim != 2 or vectors.size == 0:
        raise ValueError(
            "vectors must be a table of real numbers with at least one row and column, "
            f"not {vectors.dtype} of shape {vectors.shape}"
        )
    if len(words) != len(vectors):
        raise ValueError(f"there are {len(words)} words but {len(vectors)} vectors")
    if subwords and listed is not None:
        raise ValueError("vectors with subwords have their own order, and take no `frequencies`")
    words, vectors = _without_repeats(words, as_table(vectors))
    lengths, mean = survey(vectors, threads)
    if np.isnan(lengths).any():
        raise ValueError(f"the vector of {words[np.isnan(lengths).argmax()]!r} is not finite")

    order, aliases = contents.order, contents.aliases
    if listed is not None or not contents.is_ranked:
        order = frequency_order(words, vectors, listed)
    if limit is not None and limit < len(words):
        kept = np.arange(limit, dtype=np.int32) if order is None else order[:limit]
        words, aliases = _kept_words(words, aliases, kept)
        vectors, order = vectors[kept], None
        lengths, mean = survey(vectors, threads)

    filled = lengths > 0
    if normalize:
        if np.count_nonzero(filled) > _CENTRE_WORDS:
            frequent = np.flatnonzero(filled) if order is None else order[filled[order]]
            mean = _mean_of(vectors, frequent[:_CENTRE_WORDS], threads)
        filled = centre(vectors, mean, threads)
        subwords = subwords and replace(subwords, mean=mean)
    rows = np.array(list(aliases.values()), np.int32)
    rows = np.concatenate([np.arange(len(words), dtype=np.int32), rows])
    rows[~filled[rows]] = UNKNOWN
    if subwords and isinstance(subwords.splitter, Pieces):
        rows[: len(words)] = UNKNOWN  # the piece "in" ends a word; the word is an alias
    return vectors, Vocabulary([*words, *aliases], rows, len(words), order), subwords


def _mean_of(vectors: Table, rows: NDArray[Any], threads: int) -> NDArray[np.float64]:
    """The top of a table in order is not copied."""
    is_top = rows.max() == len(rows) - 1
    return survey(vectors[: len(rows)] if is_top else vectors[rows], threads)[1]


def _kept_words(
    words: list[str], aliases: dict[str, int], kept: Order
) -> tuple[list[str], dict[str, int]]:
    places = {row: place for place, row in enumerate(kept.tolist())}
    aliases = {alias: places[row] for alias, row in aliases.items() if row in places}
    return [words[row] for row in places], aliases


def _without_repeats(words: list[str], vectors: Table) -> tuple[list[str], Table]:
    """Moves rows up in place, since a large table may not fit in memory twice."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist()
    first: dict[str, int] = {}
    repeats = [row for row in suspects if first.setdefault(words[row], row) != row]
    if not repeats:
        return words, vectors
    warnings.warn(
        f"{len(repeats)} rows repeat an earlier word, such as {words[repeats[0]]!r}; "
        "the first is kept",
        stacklevel=5,
    )
    kept = np.delete(np.arange(len(words)), repeats)
    for start in range(repeats[0], len(kept), 1024):
        rows = kept[start : start + 1024]
        vectors[start : start + len(rows)] = vectors[rows]
    return [words[row] for row in kept.tolist()], vectors[: len(kept)]
