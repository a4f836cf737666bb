"""One side of a search, as numbered words with their vectors, counts and spellings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import offsets_of
from isorips.text._embeddings import Embeddings
from isorips.text._numeric import Vectors, unit
from isorips.text._scoring import MAX_WORDS, SentenceTooLong
from isorips.text._vocabulary import Sentence, SentenceReader, Stopwords, WordVectors

# A few sentences say little about a language. So its most frequent words are counted as if in
# so much more text, by Zipf's law.
_PRIOR_WORDS, _PRIOR_TOKENS = 2000, 1000


class Corpus:
    """The sentences that have a known word. The i-th is `words[offsets[i] : offsets[i + 1]]`."""

    sentences: list[Sentence]
    """All of them, as given."""
    numbers: NDArray[np.intp]
    """Where each of those kept stands in `sentences`."""
    spellings: list[str]
    rows: NDArray[np.int32]
    """Each word's row of `table`, or -1 if it is unknown."""
    counts: NDArray[np.float64]

    def __init__(
        self,
        sentences: Iterable[Sentence],
        embeddings: WordVectors | None,
        stopwords: Stopwords,
        skip_long: bool,
        side: str,
    ) -> None:
        reader = SentenceReader(sentences, embeddings, stopwords, side)
        self.sentences = reader.rest()
        if isinstance(embeddings, Embeddings) and not reader.reads_vectors:
            batch = [*self.sentences, embeddings._frequent_words(_PRIOR_WORDS)]
            found, self.spellings, self.rows = embeddings._spelled(batch, stopwords)
        else:
            found = reader.encode([*self.sentences, None])
            self.spellings = [""] * len(found.table)
            self.rows = np.arange(len(found.table), dtype=np.int32)
        offsets, sizes = found.offsets[:-1], found.sizes[:-1]
        words, prior = np.split(found.rows.astype(np.int32, copy=False), offsets[-1:])

        if (sizes > MAX_WORDS).any() and not skip_long:
            index = int((sizes > MAX_WORDS).argmax())
            raise SentenceTooLong(side, index, int(sizes[index]))
        unknown = np.diff(np.searchsorted(np.flatnonzero((self.rows < 0)[words]), offsets))
        kept = (unknown < sizes) & (sizes <= MAX_WORDS)
        self.numbers = np.flatnonzero(kept)
        self.words = words if kept.all() else words[np.repeat(kept, sizes)]
        self.offsets = offsets_of(sizes[kept])

        zipf = 1 / (np.arange(len(prior)) + 2.7)
        self.counts = np.zeros(len(self.rows))
        np.add.at(self.counts, self.words, 1)
        np.add.at(self.counts, prior, zipf * _PRIOR_TOKENS / max(zipf.sum(), 1))
        used, self.rows[self.rows >= 0] = np.unique(self.rows[self.rows >= 0], return_inverse=True)
        table = found.table[used]
        peak = max(float(table.max(initial=0)), -float(table.min(initial=0)))
        if peak and not 1e-15 < peak < 1e15:  # cosines ignore scale, and float32 must hold the sums
            table /= peak
        self.table: Vectors = table.astype(np.float32, copy=False)

    def __len__(self) -> int:
        return len(self.numbers)

    def by_row(self, values: NDArray[Any]) -> Vectors:
        """For each row of the table, the sum of its words' values."""
        known = self.rows >= 0
        return np.bincount(self.rows[known], values[known], len(self.table)).astype(np.float32)

    def words_of(self, sentences: NDArray[Any]) -> NDArray[np.intp]:
        """The distinct words of some sentences."""
        chosen, present = np.zeros(len(self), bool), np.zeros(len(self.rows), bool)
        chosen[sentences] = True
        present[self.words[np.repeat(chosen, np.diff(self.offsets))]] = True
        return np.flatnonzero(present)


class Pooled:
    """Each sentence's weighted sum of rows at unit length, made a block at a time."""

    def __init__(self, corpus: Corpus, weights: Vectors | None = None) -> None:
        self._corpus, self._columns = corpus, np.maximum(corpus.rows, 0)
        self._values = np.where(corpus.rows < 0, 0, 1 if weights is None else weights).astype("f4")

    def __len__(self) -> int:
        return len(self._corpus)

    def __getitem__(self, sentences: slice) -> Vectors:
        from scipy.sparse import csr_array

        table, offsets = self._corpus.table, self._corpus.offsets
        offsets = offsets[sentences.start : sentences.stop + 1]
        words = self._corpus.words[offsets[0] : offsets[-1]]
        entries = self._values[words], self._columns[words], offsets - offsets[0]
        return unit(csr_array(entries, shape=(len(offsets) - 1, len(table))) @ table)
