"""The way from sentences to the rows of a table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips.text._numeric import Table
from isorips.text._vocabulary import (
    UNKNOWN,
    WORD_START,
    Cut,
    Lookup,
    ModelPieces,
    NewWords,
    Pieces,
    Resolver,
    Sentences,
    Stopwords,
    Subwords,
    TokenLoop,
    Vocabulary,
    WordVectors,
    fold,
    loose,
    stopword_set,
)

_MAX_LOOPS = 4  # lists of stop words whose look-ups are remembered
_MAX_NEW_WORDS = 1 << 19  # a loop that has met more unknown words than this starts afresh


class WordTable(WordVectors):
    """A table of vectors, the words that mean its rows, and the parts that build other words."""

    vectors: Table

    def _hold_words(
        self, vectors: Table, vocabulary: Vocabulary, subwords: Subwords | None
    ) -> None:
        self.vectors, self._vocabulary, self._subwords = vectors, vocabulary, subwords
        self._loops: dict[frozenset[str], tuple[TokenLoop, NewWords]] = {}

    def known_words(self, sentence: str | Iterable[str], stopwords: Stopwords = None) -> list[str]:
        """The words that stand for a sentence when it is scored, in order.

        Each is an entry of `words`, or a word whose vector is built from subwords. Where words
        share rows, as spaCy's do, each is the sentence's own.
        """
        return self._read(sentence, stopwords)[0]

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def _has_pieces(self) -> bool:
        return self._subwords is not None and isinstance(self._subwords.splitter, Pieces)

    @property
    def _is_model(self) -> bool:
        return self._subwords is not None and isinstance(self._subwords.splitter, ModelPieces)

    def _frequent_rows(self, count: int | None = None) -> NDArray[np.int32]:
        """The rows of the most frequent words, in descending order of frequency."""
        if (order := self._vocabulary.order) is None:
            return np.arange(len(self) if count is None else min(count, len(self)), dtype=np.int32)
        return order[:count]

    def _frequent_words(self, count: int) -> list[str]:
        return [self._vocabulary.spellings[row] for row in self._frequent_rows(count).tolist()]

    def _rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """The row of each whole word, as written or else without case; -1 if it has none."""
        return np.fromiter(map(self._vocabulary.find, words), np.int64)

    def _own_rows(self, words: Sequence[str]) -> NDArray[np.int64]:
        """-1 also for a word that borrows another's row, as rare ones do in spaCy's md tables."""
        rows, spellings = self._rows(words), self._vocabulary.spellings
        if self._vocabulary.has_aliases and not self._subwords:
            for i in np.flatnonzero(rows >= 0).tolist():
                if loose(spellings[int(rows[i])]) != loose(words[i]):
                    rows[i] = UNKNOWN
        return rows

    def _lookup(self, stopwords: Stopwords) -> Lookup:
        key = stopword_set(stopwords)

        def lookup(batch: list[Any], first: int) -> Sentences:
            loop, new = self._token_loop(key)
            found = Sentences(self.vectors, *loop.encode(batch, first))
            return new.complete(found, self._subwords)[0] if self._subwords else found

        return lookup

    @property
    def _cut(self) -> Cut | None:
        splitter = self._subwords and self._subwords.splitter
        return splitter.cut if isinstance(splitter, Pieces | ModelPieces) else None

    def _words_in(self, run: str) -> list[str]:
        found = Resolver(self._vocabulary, frozenset(), None, self._cut).segments(run)
        return [word for word, row in found if row != UNKNOWN or self._is_model]

    def _read(
        self, sentence: str | Iterable[str], stopwords: Stopwords
    ) -> tuple[list[str], Sentences]:
        """One sentence's words, and their vectors."""
        if not self._subwords and self._vocabulary.has_aliases:
            return self._read_as_written(sentence, stopwords)
        loop, new = self._token_loop(stopword_set(stopwords))
        found = Sentences(self.vectors, *loop.encode([sentence]))
        numbers = found.rows
        if self._subwords:
            found, former = new.complete(found, self._subwords)
            numbers = former[found.rows]
        spellings, size = self._vocabulary.spellings, len(self)
        words = [spellings[n] if n < size else new.words[n - size] for n in numbers.tolist()]
        return [word.lstrip(WORD_START) for word in words] if self._has_pieces else words, found

    def _read_as_written(
        self, sentence: str | Iterable[str], stopwords: Stopwords
    ) -> tuple[list[str], Sentences]:
        resolver = Resolver(self._vocabulary, stopword_set(stopwords))
        met: list[tuple[str, int]] = []

        def resolve(token: str, given: bool) -> list[int]:
            start = len(met)
            met.extend(resolver.words(token, given))
            return [UNKNOWN if met[i][1] == UNKNOWN else i for i in range(start, len(met))]

        numbers, offsets, unknown = TokenLoop(resolve).encode([sentence])
        words = [met[i] for i in numbers.tolist()]
        rows = np.array([row for _, row in words], np.int32)
        return [word for word, _ in words], Sentences(self.vectors, rows, offsets, unknown)

    def _spelled(
        self, batch: list[Any], stopwords: Stopwords
    ) -> tuple[Sentences, list[str], NDArray[np.int32]]:
        """Sentences whose `rows` number their distinct words, the unknown ones too. Also each
        such word's spelling without case, and its row of their table or UNKNOWN."""
        new = NewWords(len(self))
        resolver = Resolver(
            self._vocabulary, stopword_set(stopwords), new.number, self._cut, self._is_model
        )
        numbers: dict[tuple[int, str], int] = {}

        def resolve(token: str, given: bool) -> list[int]:
            found = resolver.words(token, given)
            if len(found) == 1 and found[0][1] != UNKNOWN:
                found = [(token, found[0][1])]
            words = ((row, fold(word)) for word, row in found if row != UNKNOWN)
            return [numbers.setdefault(word, len(numbers)) for word in words]

        words, offsets, _ = TokenLoop(resolve).encode(batch)
        table, rows = self.vectors, np.array([row for row, _ in numbers], np.int32)
        if self._subwords:
            singly = Sentences(table, rows, np.arange(len(rows) + 1))
            built = new.complete(singly, self._subwords)[0]
            table, rows = built.table, np.full(len(rows), UNKNOWN, np.int32)
            rows[built.sizes > 0] = built.rows
        rows[rows >= len(table)] = UNKNOWN
        return Sentences(table, words, offsets), [word for _, word in numbers], rows

    def _token_loop(self, stopwords: frozenset[str]) -> tuple[TokenLoop, NewWords]:
        found = self._loops.get(stopwords)
        if found is None or len(found[1].words) > _MAX_NEW_WORDS:
            if len(self._loops) >= _MAX_LOOPS:
                self._loops = {}
            new, exact = NewWords(len(self)), self._vocabulary.exact
            build = new.number if self._subwords else None
            resolver = Resolver(self._vocabulary, stopwords, build, self._cut, self._is_model)
            direct = exact if isinstance(exact, dict) and not stopwords else None
            found = self._loops[stopwords] = TokenLoop(resolver.resolve, direct), new
        return found
