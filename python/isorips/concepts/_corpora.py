"""Corpora as streams of rewritten text: a few blocks in memory, in order, on many threads."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from isorips._io import FilePath, line_blocks
from isorips.concepts._graph import language_code
from isorips.text._vocabulary import Rewriter

Corpus = FilePath | Sequence[FilePath]
Corpora = Mapping[str, Corpus]


def files_of(corpus: Corpus) -> list[FilePath]:
    return [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)


def files_by_language(corpora: Corpora) -> dict[str, list[FilePath]]:
    """Each language's files, which must bear being read again."""
    found: dict[str, list[FilePath]] = {}
    for language, corpus in corpora.items():
        found.setdefault(language_code(language), []).extend(files_of(corpus))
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
    blocks = (block for path in paths for block in line_blocks(path, encoding))
    first, seed = 0, seed % 2**64
    pending: deque[tuple[int, Future[memoryview]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            if threads == 1:
                yield len(block), rewriter.rewrite(block, share, seed, first)
            else:
                pending.append(
                    (len(block), pool.submit(rewriter.rewrite, block, share, seed, first))
                )
                if len(pending) > 2 * threads:
                    lines, result = pending.popleft()
                    yield lines, result.result()
            first += len(block)
        for lines, result in pending:
            yield lines, result.result()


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
