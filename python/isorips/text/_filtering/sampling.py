"""Pairs from the caller's iterables: a batch at a time, or a fair sample of them all."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from isorips.text._scoring import BATCH
from isorips.text._vocabulary import SentenceReader, split_words

Texts = Iterable[str | None]
Batch = tuple[list[str], list[str]]

LONGEST = 2000  # characters of a sentence in a sample
_SAMPLE = 10_000  # pairs from which the languages are learnt


def batches(sources: Texts, targets: Texts) -> Iterator[Batch]:
    for side, given in ("source", sources), ("target", targets):
        if not isinstance(given, Iterator):
            SentenceReader(given, None, None, side)  # it refuses one string, a path or a table
    left, right, done = iter(sources), iter(targets), 0
    while True:
        first, second = list(islice(left, BATCH)), list(islice(right, BATCH))
        if len(first) != len(second):
            fewer = "sources" if len(first) < len(second) else "targets"
            count = done + min(len(first), len(second))
            raise ValueError(f"the {fewer} end after {count:,} sentences, before the other side")
        if not first:
            return
        yield _texts(first, done), _texts(second, done)
        done += len(first)


def _texts(sentences: list[str | None], first: int) -> list[str]:
    """A missing sentence is empty, and the tokens of a list are joined."""
    return [
        text if isinstance(text, str) else " ".join(split_words([text], first + i)[0])
        for i, text in enumerate(sentences)
    ]


def sample(stream: Iterable[Batch], seed: int, size: int = _SAMPLE) -> Batch:
    """Distinct pairs in their order, without those that teach nothing: copies, and those with a
    side that is blank or has more than LONGEST characters."""
    random, cutoff = np.random.default_rng(seed), 1.0
    held: dict[tuple[str, str], float] = {}
    for sources, targets in stream:
        keys = random.random(len(sources))
        for i in np.flatnonzero(keys < cutoff).tolist():
            a, b = sources[i].strip(), targets[i].strip()
            if 0 < len(a) <= LONGEST and 0 < len(b) <= LONGEST and a.casefold() != b.casefold():
                held.setdefault((a, b), keys[i])
        if len(held) > size:
            cutoff = float(np.partition(list(held.values()), size)[size])
            held = {pair: key for pair, key in held.items() if key < cutoff}
    return [a for a, _ in held], [b for _, b in held]
