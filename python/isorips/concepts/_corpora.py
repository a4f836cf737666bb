"""Corpora as streams of rewritten text: a few blocks in memory, in order, on many threads."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from isorips._inputs import as_list
from isorips._io import FilePath, line_blocks
from isorips._threads import ordered_starmap
from isorips.concepts._graph import language_code
from isorips.text._vocabulary import Rewriter

Corpus = FilePath | Sequence[FilePath]
Corpora = Mapping[str, Corpus]


def files_by_language(corpora: Corpora) -> dict[str, list[FilePath]]:
    """Each language's files, which must bear being read again."""
    found: dict[str, list[FilePath]] = {}
    for language, corpus in corpora.items():
        found.setdefault(language_code(language), []).extend(as_list(corpus))
    if not found or not all(found.values()):
        raise ValueError("give at least one language, and a text file for each")
    for path in (path for paths in found.values() for path in paths):
        if path == "-" or (os.stat(path) and not os.path.isfile(path)):
            raise ValueError(f"{path}: a corpus is read several times, so it must be a file")
    return found


def check_share(share: float) -> float:
    if not 0 <= share <= 1:
        raise ValueError(f"share must be between 0 and 1, not {share}")
    return share


def rewritten(
    rewriter: Rewriter,
    paths: Iterable[FilePath],
    *,
    share: float,
    seed: int = 0,
    encoding: str,
    threads: int = 1,
) -> Iterator[tuple[int, memoryview]]:
    """Blocks of rewritten UTF-8, each with its number of lines."""

    def numbered() -> Iterator[tuple[list[str], int]]:
        first = 0
        for block in (block for path in paths for block in line_blocks(path, encoding)):
            yield block, first
            first += len(block)

    def rewrite(block: list[str], first: int) -> tuple[int, memoryview]:
        return len(block), rewriter.rewrite(block, share, seed % 2**64, first)

    return ordered_starmap(rewrite, numbered(), threads)


@dataclass(frozen=True)
class Census:
    """One language's files, how often each key occurs in them, and their number of lines."""

    paths: Sequence[FilePath]
    counts: Counter[str]
    lines: int


def count_words(rewriter: Rewriter, paths: Sequence[FilePath], encoding: str) -> Census:
    counts: Counter[str] = Counter()
    total = 0
    for lines, text in rewritten(rewriter, paths, share=0, encoding=encoding):
        counts.update(str(text, "utf-8").split())
        total += lines
    if not counts:
        raise ValueError(f"{', '.join(map(str, paths))}: the corpus has no words")
    return Census(paths, counts, total)
