"""A sentence's words as written."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from isorips.text._vocabulary._tokens import TokenLoop, is_unspaced
from isorips.text._vocabulary.sentences import Sentence, WordVectors
from isorips.text._vocabulary.vocabulary import fold


def rereadable(sentence: Any) -> Any:
    """The sentence itself, unless reading its tokens would use them up."""
    return list(sentence) if isinstance(sentence, Iterator) else sentence


def split_words(
    sentences: list[Sentence], first: int = 0, cutters: Sequence[WordVectors | None] = ()
) -> list[list[str]]:
    """Each sentence's words, in NFC. `first` numbers the sentences in errors.

    A run of a script without spaces is cut into the words that the first of `cutters` knows.
    What that leaves goes to the next, and what none knows stays together.
    """
    spellings: list[str] = []

    def number(token: str, given: bool) -> Sequence[int]:
        start = len(spellings)
        if cutters and not given and is_unspaced(token):
            spellings.extend(_cut(fold(token), cutters))
            return range(start, len(spellings))
        spellings.append(token)
        return (start,)

    numbers, offsets, _ = TokenLoop(number).encode(sentences, first)
    words = [spellings[i] for i in numbers.tolist()]
    return [words[start:stop] for start, stop in pairwise(offsets.tolist())]


def _cut(run: str, cutters: Sequence[WordVectors | None]) -> Iterator[str]:
    if not run or not cutters:
        yield from filter(None, [run])
        return
    end = 0
    for word in () if cutters[0] is None else cutters[0]._words_in(run):
        if word and (start := run.find(word, end)) >= 0:
            yield from _cut(run[end:start], cutters[1:])
            yield word
            end = start + len(word)
    yield from _cut(run[end:], cutters[1:])


def copied_words(source: Sequence[str], target: Sequence[str]) -> set[str]:
    """The target's words that stand in the source too, however each cut an unspaced script."""
    copied = set(source).intersection(target)
    if not (text := "".join(source)).isascii():
        copied.update(word for word in filter(is_unspaced, target) if word in text)
    return copied


def is_plain(word: str) -> bool:
    """Whether a word has no capital or digit, and so is no name or number."""
    return word == word.lower() and not any(map(str.isdigit, word))
