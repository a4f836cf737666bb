"""Vectors for words that have no row, as the mean of the vectors of their parts."""

from __future__ import annotations

import operator
import re
import threading
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._extras import require
from isorips._inputs import offsets_of
from isorips.text._numeric import Table, average_rows, centre, hash_ngrams, mapped, typed
from isorips.text._vocabulary.model_pieces import ModelPieces
from isorips.text._vocabulary.packed_words import PackedWords, utf8
from isorips.text._vocabulary.sentences import Sentences
from isorips.text._vocabulary.vocabulary import UNKNOWN

Parts = tuple[NDArray[np.int32], NDArray[np.int64]]  # rows end to end, and each word's offset

WORD_START = "\u2581"  # what SentencePiece puts before the first piece of a word
MAX_NGRAM = 64  # characters
_LONGEST_WORD = 200  # characters; a longer token is no word, and its n-grams would be costly
_BLOCK = 1 << 14  # words built at a time
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Ngrams:
    """fastText's parts: the character n-grams of "<word>", hashed into buckets."""

    shortest: int
    longest: int
    buckets: int

    def __post_init__(self) -> None:
        if not (0 <= self.shortest <= self.longest <= MAX_NGRAM and 0 < self.buckets < 1 << 31):
            raise ValueError(f"n-grams must have at most {MAX_NGRAM} characters, not {self}")

    def split(self, words: list[str]) -> Parts:
        return self.split_packed(PackedWords.of(map(utf8, words)))

    def split_packed(self, words: PackedWords) -> Parts:
        return hash_ngrams(words.letters, words.starts, self.shortest, self.longest, self.buckets)


@dataclass(frozen=True)
class Pieces:
    """BPEmb's parts: those of a SentencePiece model, in lower case and with every digit 0."""

    model: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return Pieces, (self.model,)

    @cached_property
    def processor(self) -> Any:
        processor = require("sentencepiece", "bpemb").SentencePieceProcessor()
        try:
            processor.LoadFromSerializedProto(self.model)
        except (RuntimeError, OSError) as error:
            raise ValueError(f"not a SentencePiece model ({error})") from None
        return processor

    def split(self, words: list[str]) -> Parts:
        """A word with a letter that the model has never seen has no parts."""
        encode, unknown = self.processor.encode, self.processor.unk_id()
        found = (encode(utf8(_DIGIT.sub("0", word.lower()))) for word in words)
        parts = [() if unknown in ids else ids for ids in found]
        return np.fromiter(chain.from_iterable(parts), np.int32), offsets_of([*map(len, parts)])

    def cut(self, run: str) -> list[tuple[str, int]]:
        """In a script without spaces, each piece is a word."""
        pieces, unknown = self.processor.encode(run, out_type=str), self.processor.unk_id()
        found = zip(pieces, self.processor.piece_to_id(pieces), strict=True)
        return [
            (piece.lstrip(WORD_START), UNKNOWN if row == unknown else row)
            for piece, row in found
            if piece != WORD_START
        ]


@dataclass(frozen=True)
class Subwords:
    """The parts' vectors as they were trained, and what has been done to the words' since."""

    splitter: Ngrams | Pieces | ModelPieces
    table: Table
    mean: NDArray[np.float64] | None = None
    matrix: NDArray[np.float64] | None = None

    def then(self, matrix: Table) -> Subwords:
        matrix = np.array(matrix, np.float64)
        return replace(self, matrix=matrix if self.matrix is None else self.matrix @ matrix)

    def build(self, words: list[str], out: Table) -> None:
        """Writes the words' vectors, and zeros for a word without parts."""
        for start in range(0, len(words), _BLOCK):
            rows, offsets = self.splitter.split(words[start : start + _BLOCK])
            vectors = np.zeros((len(offsets) - 1, self.table.shape[1]), self.table.dtype)
            average_rows(self.table, rows, offsets, vectors, 0)
            if not np.isfinite(vectors).all():
                raise ValueError("the vectors of the subwords are damaged: one is not finite")
            if self.mean is not None:
                centre(vectors, self.mean)
            if self.matrix is not None:
                vectors = mapped(vectors, self.matrix)
            out[start : start + _BLOCK] = vectors

    def stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        arrays: dict[str, Any] = {"parts": self.table, "mean": self.mean, "matrix": self.matrix}
        settings = {}
        if isinstance(self.splitter, Pieces):
            arrays["model"] = np.frombuffer(self.splitter.model, np.uint8)
        elif isinstance(self.splitter, ModelPieces):
            arrays["tokenizer"] = np.frombuffer(self.splitter.definition, np.uint8)
        else:
            settings["ngrams"] = [self.splitter.shortest, self.splitter.longest]
        return settings, {name: array for name, array in arrays.items() if array is not None}

    @classmethod
    def restored(
        cls, settings: dict[str, Any], arrays: dict[str, NDArray[Any]], width: int
    ) -> Subwords:
        """`width` is that of the words' vectors, which a matrix may have changed."""
        parts = typed(arrays, "parts", "f4 f8", None, None if "matrix" in arrays else width)
        for name, shape in ("mean", parts.shape[1:]), ("matrix", (parts.shape[1], width)):
            if name in arrays and not (np.abs(typed(arrays, name, "f8", *shape)) < 1e30).all():
                raise ValueError(f"its {name} is not finite")
        splitter: Ngrams | Pieces | ModelPieces
        if "model" in arrays:
            splitter = Pieces(arrays["model"].tobytes())
        elif "tokenizer" in arrays:
            splitter = ModelPieces(arrays["tokenizer"].tobytes())
        else:
            shortest, longest = map(operator.index, settings["ngrams"])
            splitter = Ngrams(shortest, longest, len(parts))
        return cls(splitter, parts, arrays.get("mean"), arrays.get("matrix"))


class NewWords:
    """Numbers the unknown words that a token loop meets, from the end of a table onward."""

    def __init__(self, size: int) -> None:
        self.words: list[str] = []
        self._size = size
        self._numbers: dict[str, int] = {}
        self._lock = threading.Lock()

    def number(self, word: str) -> int:
        if not 0 < len(word) <= _LONGEST_WORD:
            return UNKNOWN
        with self._lock:
            if word not in self._numbers:
                self._numbers[word] = self._size + len(self.words)
                self.words.append(word)
            return self._numbers[word]

    def complete(self, found: Sentences, subwords: Subwords) -> tuple[Sentences, NDArray[np.intp]]:
        """The sentences on a table of just their words, and each of its rows' former number."""
        present = np.zeros(self._size + len(self.words), bool)
        present[found.rows] = True
        numbers = np.flatnonzero(present)
        known = int(np.searchsorted(numbers, self._size))
        table = np.empty((len(numbers), found.table.shape[1]), found.table.dtype)
        found.table.take(numbers[:known], axis=0, out=table[:known], mode="clip")
        subwords.build(
            [self.words[n - self._size] for n in numbers[known:].tolist()], table[known:]
        )
        places = np.empty(len(present), np.int32)
        places[numbers] = np.arange(len(numbers))
        rows = places[found.rows]
        zero = np.concatenate([np.zeros(known, bool), ~table[known:].any(axis=1)])
        lost = np.flatnonzero(zero[rows])
        offsets = found.offsets - np.searchsorted(lost, found.offsets)
        return Sentences(table, np.delete(rows, lost), offsets, found.unknown + len(lost)), numbers
