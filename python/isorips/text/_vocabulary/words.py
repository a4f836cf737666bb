"""A sentence's words as written."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from isorips.text._vocabulary._tokens import TokenLoop
from isorips.text._vocabulary.sentences import Sentence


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
