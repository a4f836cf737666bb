"""A sentence's words as written, and the two methods that need nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from isorips.text._vocabulary._tokens import TokenLoop
from isorips.text._vocabulary.sentences import Sentence
from isorips.text._vocabulary.vocabulary import fold


def rereadable(sentence: Any) -> Any:
    """The sentence itself, unless reading its tokens would use them up."""
    return list(sentence) if isinstance(sentence, Iterator) else sentence


def split_words(sentences: list[Sentence], first: int = 0) -> list[list[str]]:
    """Each sentence's words, in NFC. `first` numbers the sentences in errors."""
    spellings: list[str] = []

    def number(token: str, _: bool) -> tuple[int]:
        spellings.append(token)
        return (len(spellings) - 1,)

    numbers, offsets, _ = TokenLoop(number).encode(sentences, first)
    words = [spellings[i] for i in numbers.tolist()]
    return [words[start:stop] for start, stop in pairwise(offsets.tolist())]


def is_plain(word: str) -> bool:
    """Whether a word has no capital or digit, and so is no name or number."""
    return word == word.lower() and not any(map(str.isdigit, word))


def _untranslated(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """Words copied from the source, other than names and numbers."""
    copied = set(filter(is_plain, set(source) & set(target)))
    return [word for word in target if word in copied]


def _repeated(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """Two words in a row that the target has had before, less as many as the source repeats."""

    def repeats(words: Sequence[str]) -> list[str]:
        first: dict[tuple[str, str], int] = {}
        pairs = enumerate(pairwise(map(fold, words)))
        return [" ".join(words[i : i + 2]) for i, pair in pairs if first.setdefault(pair, i) != i]

    return repeats(target)[len(repeats(source)) :]


# Each gives the faults that it finds. Its distance is their number over the target's words.
FAULTS: dict[str, Callable[[Sequence[str], Sequence[str]], list[str]]] = {
    "untranslated": _untranslated,
    "repeated": _repeated,
}
