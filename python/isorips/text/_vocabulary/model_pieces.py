"""The pieces into which a Hugging Face model's tokenizer cuts words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._extras import require
from isorips._inputs import offsets_of
from isorips.text._vocabulary.vocabulary import UNKNOWN


@dataclass(frozen=True)
class ModelPieces:
    """`definition` is the content of the model's tokenizer.json."""

    definition: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelPieces, (self.definition,)

    @cached_property
    def tokenizer(self) -> Any:
        library = require("tokenizers", "hub")
        try:
            tokenizer = library.Tokenizer.from_buffer(self.definition)
        except Exception as error:  # the library raises nothing narrower
            raise ValueError(f"not a tokenizer ({error})") from None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.post_processor = None
        return tokenizer

    @cached_property
    def _special(self) -> frozenset[int]:
        """The unknown piece, and the model's other marks."""
        added = self.tokenizer.get_added_tokens_decoder()
        unknown = self.tokenizer.token_to_id(getattr(self.tokenizer.model, "unk_token", "") or "")
        return frozenset([unknown, *(piece for piece, token in added.items() if token.special)])

    @cached_property
    def _spaces(self) -> frozenset[int]:
        """The piece that is only the space before a word, in SentencePiece and byte-level BPE."""
        return frozenset(map(self.tokenizer.token_to_id, "\u2581\u0120"))

    def split(self, words: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """A piece of n letters is listed 2 sqrt(n) times, so that a stem outweighs an ending.

        A word with a letter that the model has never seen has no parts.
        """
        pieces: list[int] = []
        spans: list[tuple[int, int]] = []
        counts = []
        for word in words:
            found = self._encode(word)
            ids = found.ids
            first = int(bool(ids) and ids[0] in self._spaces)
            stop = len(ids) if self._special.isdisjoint(ids) else first
            pieces += ids[first:stop]
            spans += found.offsets[first:stop]
            counts.append(stop - first)
        edges = np.array(spans, np.int64).reshape(-1, 2).clip(1)  # less the space before the word
        times = np.rint(2 * np.sqrt(np.maximum(edges[:, 1] - edges[:, 0], 1))).astype(np.int64)
        return np.array(pieces, np.int32).repeat(times), offsets_of(times)[offsets_of(counts)]

    def whole_words(self) -> Iterator[tuple[str, int]]:
        """The pieces that are a word by themselves, with their numbers.

        Tokenizers number the frequent pieces first, but for their alphabet, which is left out.
        """
        for piece in range(self.tokenizer.get_vocab_size(with_added_tokens=False)):
            word = self.tokenizer.decode([piece]).strip()
            if len(word) > 1 and word[0].isalnum() and self._encode(word).ids == [piece]:
                yield word, piece

    def cut(self, run: str) -> list[tuple[str, int]]:
        """A run of a script without spaces, cut where the model's pieces start. Each is built."""
        starts = {max(start - 1, 0) for start, _ in self._encode(run).offsets}
        edges = pairwise(sorted({0, len(run), *starts}))
        return [(run[start:end], UNKNOWN) for start, end in edges]

    def _encode(self, word: str) -> Any:
        """As within a sentence: some tokenizers mark a word's start by the space before it."""
        text = word if word.isascii() else word.encode(errors="replace").decode()
        try:
            return self.tokenizer.encode(f" {text}", add_special_tokens=False)
        except Exception:  # an unknown letter, in a tokenizer that has no piece to stand for one
            return self.tokenizer.encode("", add_special_tokens=False)
