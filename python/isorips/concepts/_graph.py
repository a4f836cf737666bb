"""The graph of dictionary pairs, and its division into concepts by breadth-first search.

A search passes only through words that no concept has yet, and claims each as it meets it. So
every word's edges are read at most once, and the whole division takes time linear in the pairs.
"""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import category

from isorips.text._vocabulary import Rewriter, composed, fold

Node = tuple[str, str]  # a language and a key

_LANGUAGE = re.compile(r"[a-z0-9][a-z0-9_-]{0,34}")
LITERAL = "="  # opens the key of an entry that running text cannot match


def language_code(language: str) -> str:
    """A language's name in lower case. It goes into tokens and file names, so it is plain."""
    if not isinstance(language, str) or not _LANGUAGE.fullmatch(language.lower()):
        raise ValueError(
            f"a language is a short name of letters and digits, such as 'en', not {language!r}"
        )
    return language.lower()


def spelling(entry: str) -> str:
    """An entry as it is shown and stored: in lower case, with single spaces."""
    return " ".join(composed(entry.lower()).split())


def keys_of(entries: Iterable[str]) -> list[str]:
    """What identifies each entry, whatever its case and the punctuation around it.

    Text is read without its symbols, so "C++" and "C#" would be taken for "C". Such entries
    are kept apart, and never matched.
    """
    entries = list(map(spelling, entries))
    return [
        key if entry.isalnum() or (key and not _has_symbol(entry)) else LITERAL + fold(entry)
        for entry, key in zip(entries, Rewriter(fold).keys(entries), strict=True)
    ]


def _has_symbol(entry: str) -> bool:
    return any(
        end in "#%@" or category(end) in ("Sm", "Sc", "So") for end in entry[:1] + entry[-1:]
    )


class Graph:
    """Words by language and key, each with its first spelling and its translations."""

    def __init__(self) -> None:
        self.numbers: dict[Node, int] = {}
        self.spellings: list[str] = []
        self._neighbours: list[list[int]] = []

    def add(self, languages: Sequence[str], pairs: list[tuple[str, str]], held: set[Node]) -> None:
        """Links the two words of each pair, unless either is held out."""
        sources, targets = (
            [(language, key) for key in keys_of(pair[side] for pair in pairs)]
            for side, language in enumerate(languages)
        )
        for source, target, pair in zip(sources, targets, pairs, strict=True):
            if source not in held and target not in held:
                first, second = self._number(source, pair[0]), self._number(target, pair[1])
                self._neighbours[first].append(second)
                self._neighbours[second].append(first)

    def _number(self, node: Node, entry: str) -> int:
        number = self.numbers.setdefault(node, len(self.numbers))
        if number == len(self.spellings):
            stray = node[1].isalnum() and fold(entry) != node[1]  # punctuation, as in "(word),"
            self.spellings.append(node[1] if stray else spelling(entry))
            self._neighbours.append([])
        return number

    def roots(self, seed: int, counts: Mapping[str, Mapping[str, int]] | None) -> list[int]:
        """All words in a random order, or by falling count, whatever the order of the pairs."""
        nodes = sorted(self.numbers)
        draw = random.Random(seed).random  # the one method whose results Python keeps the same
        nodes.sort(key=lambda _: draw())
        if counts is not None:
            nodes.sort(key=lambda node: -counts.get(node[0], {}).get(node[1], 0))
        return [self.numbers[node] for node in nodes]

    def divide(self, roots: Iterable[int], depth: int) -> Iterator[list[int]]:
        """For each root that is still free, the free words within `depth` steps of it."""
        taken = bytearray(len(self.numbers))
        for root in roots:
            if taken[root]:
                continue
            taken[root] = True
            members, searched = [root], 0
            for _ in range(depth):
                frontier, searched = members[searched:], len(members)
                if not frontier:
                    break
                for word in frontier:
                    for neighbour in self._neighbours[word]:
                        if not taken[neighbour]:
                            taken[neighbour] = True
                            members.append(neighbour)
            yield members
