"""The settings of a scoring job, as one object that can be pickled and sent to each partition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from isorips.text._embeddings import Embeddings
from isorips.text._jobs.pair_files import PairBatch
from isorips.text._scoring import Explanation, Scores, SentenceTooLong, explain, score_pairs
from isorips.text._vocabulary import WordVectors

_SKIP = ", or give --skip-long (in Python, skip_long=True)"


@dataclass(frozen=True)
class Scorer:
    """Scores a batch of rows. It keeps nothing from one batch to the next."""

    source_vectors: WordVectors
    target_vectors: WordVectors
    methods: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments of `score_pairs`."""

    def __call__(self, batch: PairBatch) -> Scores:
        try:
            return score_pairs(
                batch.sources, batch.targets, *self._settings, columns=batch.numbers, **self.options
            )
        except SentenceTooLong as error:
            raise ValueError(error.at(batch.place(error.index), _SKIP)) from None

    def check(self, columns: Sequence[str]) -> Scores:
        """Scores a pair of any words, so that a wrong option is refused before any work."""
        sides = self.source_vectors, self.target_vectors
        a, b = ([s.words[:9] if isinstance(s, Embeddings) else list("abc")] for s in sides)
        own = {name: [0.0] for name in columns}
        return score_pairs(a, b, *self._settings, columns=own, **self.options)

    def explain(self, batch: PairBatch, row: int) -> Explanation:
        options = {k: v for k, v in self.options.items() if k not in ("skip_long", "n_jobs")}
        columns = {name: float(column[row]) for name, column in batch.numbers.items()}
        try:
            return explain(
                batch.sources[row], batch.targets[row], *self._settings, columns=columns, **options
            )
        except SentenceTooLong as error:
            raise ValueError(error.at(batch.place(row), "")) from None

    @property
    def _settings(self) -> tuple[WordVectors, WordVectors, Sequence[str]]:
        return self.source_vectors, self.target_vectors, self.methods
