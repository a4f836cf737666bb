"""Training with gensim on the rewritten corpora, read afresh in each epoch."""

from __future__ import annotations

import heapq
import math
import operator
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from isorips._extras import require
from isorips._io import FilePath
from isorips._running import Progress, ProgressCallback, reporting, thread_count
from isorips._settings import whole_number
from isorips.concepts._concepts import Concepts, is_replaced
from isorips.concepts._corpora import Census, Corpora, check_share, rewritten
from isorips.concepts._expansion import expand_tokens
from isorips.text._embeddings import Embeddings

_SENTENCE = 10_000  # tokens; gensim drops what lies beyond
_SAMPLE, _SAMPLE_COUNT = 1e-4, 300  # by default, words are thinned from the larger of these
_BUCKETS = 2_000_000  # fastText's own table of subwords, for all but small vocabularies


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults were chosen on held-out words; `paper()` gives the paper's."""

    model: str = "word2vec"
    """Or "fasttext", which builds words, but never identifiers, from runs of letters."""
    skipgram: bool = True
    """False for CBOW."""
    dimension: int = 128
    window: int = 5
    epochs: int = 5
    negative: int = 5
    learning_rate: float = 0.05
    sample: float | None = None
    """The frequency above which tokens are thinned. None suits it to the corpus's size."""
    min_count: int = 5
    share: float = 0.5
    """The part of a dictionary word's occurrences that is replaced, drawn anew in each epoch."""
    tag: bool = True
    """False lets languages share the vector of a spelling that is in no concept."""
    centre: bool = True
    refine: bool = True
    all_words: bool = False
    """With `centre` and `refine`, as for `expand`."""

    def __post_init__(self) -> None:
        if self.model not in ("word2vec", "fasttext"):
            raise ValueError(f"model must be 'word2vec' or 'fasttext', not {self.model!r}")
        for name in ("dimension", "window", "epochs", "negative", "min_count"):
            whole_number(name, getattr(self, name), 1)
        if not 0 < self.learning_rate <= 1:
            raise ValueError(f"learning_rate must be in (0, 1], not {self.learning_rate}")
        if self.sample is not None and not 0 <= self.sample < 1:
            raise ValueError(f"sample must be in [0, 1), not {self.sample}")
        if (check_share(self.share) == 1 or not self.tag) and self.refine:
            raise ValueError("refining needs tags and a share below 1; turn it off")

    @classmethod
    def paper(cls) -> Recipe:
        """Every occurrence replaced, a window of 10, and otherwise gensim's defaults."""
        return cls(
            skipgram=False,
            dimension=100,
            window=10,
            learning_rate=0.025,
            sample=1e-3,
            share=1.0,
            tag=False,
            centre=False,
            refine=False,
            all_words=True,
        )

    def _changed(self, **settings: Any) -> Recipe:
        """A copy, in which settings that refining cannot follow also turn that off."""
        if settings.get("share") == 1 or False in (settings.get("tag"), settings.get("centre")):
            settings.setdefault("refine", False)
        return replace(self, **settings)


def train(
    concepts: Concepts,
    corpora: Corpora,
    recipe: Recipe | None = None,
    *,
    seed: int = 0,
    save_tokens: FilePath | None = None,
    encoding: str = "utf-8",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> dict[str, Embeddings]:
    """Vectors for each language, all in one space. `corpora` maps languages to text files.

    With `n_jobs=1` the seed fixes the result; gensim's threads race by design. `save_tokens`
    names a file for the vectors as trained, which `expand` reads.
    """
    require("gensim", "gensim")
    threads, censuses = thread_count(n_jobs), concepts._census(corpora, encoding)
    stream = _Stream(concepts, censuses, recipe or Recipe(), seed, encoding)
    return _trained(stream, threads, progress, save_tokens)


def train_monolingual(
    concepts: Concepts,
    corpora: Corpora,
    recipe: Recipe | None = None,
    *,
    seed: int = 0,
    encoding: str = "utf-8",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> dict[str, Embeddings]:
    """The baseline: each language trained alone, with nothing replaced and nothing refined.

    The concepts only supply the phrases, so that the words are the same as those of `train`.
    """
    recipe = replace(recipe or Recipe(), share=0, tag=True, refine=False, all_words=False)
    require("gensim", "gensim")
    threads = thread_count(n_jobs)
    spaces: dict[str, Embeddings] = {}
    for language, census in concepts._census(corpora, encoding).items():
        stream = _Stream(concepts, {language: census}, recipe, seed, encoding)
        spaces |= _trained(stream, threads, progress)
    return spaces


def _trained(
    stream: _Stream, threads: int, progress: Progress, save_tokens: FilePath | None = None
) -> dict[str, Embeddings]:
    concepts, censuses, recipe = stream.concepts, stream.censuses, stream.recipe
    frequencies = _frequencies(concepts, censuses, recipe)
    total = sum(census.counts.total() for census in censuses.values())
    model = _model(recipe, frequencies, total, operator.index(stream.seed) % 2**32, threads)
    if recipe.model == "fasttext":
        _spell_only_words(model.wv, {concept.id for concept in concepts})
    with reporting(progress, "words") as report:
        stream.report, stream.total = report, total * recipe.epochs
        try:
            model.train(stream, total_words=total, epochs=recipe.epochs)
        finally:
            stream.stopped = True
    if stream.error:
        raise stream.error
    if not np.isfinite(model.wv.vectors).all():
        raise ValueError("training diverged; lower the learning rate")
    tokens = Embeddings(model.wv.index_to_key, model.wv.vectors, normalize=False)
    del model  # its other tables are as large again
    if save_tokens is not None:
        tokens.save(save_tokens)
    steps = recipe.centre, recipe.refine, recipe.all_words
    return expand_tokens(concepts, tokens, censuses, *steps, threads, recipe.min_count)


def _frequencies(
    concepts: Concepts, censuses: Mapping[str, Census], recipe: Recipe
) -> dict[str, int]:
    """How often each token is expected in an epoch. A word is kept or not by its full count."""
    expected: dict[str, float] = {}
    full: Counter[str] = Counter()
    for language, census in censuses.items():
        if max(census.counts.values()) < recipe.min_count:
            raise ValueError(
                f"no word of the {language} corpus occurs {recipe.min_count} times; "
                "give more text, or lower the minimum count"
            )
        entries, prefix = concepts._entries[language], f"{language}:" if recipe.tag else ""
        for key, count in census.counts.items():
            parts = [(prefix + key, 1.0)]
            if key in entries and is_replaced(entries[key][1], recipe.share):
                parts = [(entries[key][1].id, recipe.share), (prefix + key, 1 - recipe.share)]
            for token, share in parts:
                if share:
                    expected[token] = expected.get(token, 0) + share * count
                    full[token] += count
    return {t: math.ceil(count) for t, count in expected.items() if full[t] >= recipe.min_count}


def _model(recipe: Recipe, frequencies: dict[str, int], total: int, seed: int, threads: int) -> Any:
    models = require("gensim.models", "gensim")
    suited = min(max(_SAMPLE, _SAMPLE_COUNT / total), 0.5)
    settings = {
        "sg": int(recipe.skipgram),
        "vector_size": recipe.dimension,
        "window": recipe.window,
        "negative": recipe.negative,
        "alpha": recipe.learning_rate,
        "sample": suited if recipe.sample is None else recipe.sample,
        "min_count": 1,
        "seed": seed,
        "workers": threads,
    }
    if recipe.model == "fasttext":
        model = models.FastText(bucket=min(_BUCKETS, 20 * len(frequencies)), **settings)
    else:
        model = models.Word2Vec(**settings)
    model.build_vocab_from_freq(frequencies)
    return model


def _spell_only_words(keyed: Any, identifiers: set[str]) -> None:
    """Leaves identifiers without subwords, and words without those of their tags."""
    hashes = require("gensim.models.fasttext", "gensim").ft_ngram_hashes
    for row, token in enumerate(keyed.index_to_key):
        word = token.rpartition(":")[2]
        runs = [] if token in identifiers else hashes(word, keyed.min_n, keyed.max_n, keyed.bucket)
        keyed.buckets_word[row] = np.array(runs, np.uint32)


@dataclass
class _Stream:
    """All languages' lines, mixed so that each is equally far through its corpus at any time."""

    concepts: Concepts
    censuses: Mapping[str, Census]
    recipe: Recipe
    seed: int
    encoding: str
    report: ProgressCallback | None = None
    total: int = 0
    epoch: int = 0
    done: int = 0
    stopped: bool = False
    error: BaseException | None = None

    def __iter__(self) -> Iterator[list[str]]:
        self.epoch += 1
        try:
            for _, line in heapq.merge(*map(self._lines, self.censuses)):
                if self.stopped:
                    return
                tokens = line.split()
                for start in range(0, len(tokens), _SENTENCE):
                    yield tokens[start : start + _SENTENCE]
                self.done += len(tokens)
        except GeneratorExit:
            raise
        except BaseException as error:  # gensim would wait for ever on the thread that raised it
            self.error, self.stopped = error, True
        else:
            self._report()

    def _lines(self, language: str) -> Iterator[tuple[float, str]]:
        census, number = self.censuses[language], 0
        for _, text in rewritten(
            self.concepts._rewriter(language, self.recipe.tag, self.recipe.share),
            census.paths,
            share=self.recipe.share,
            seed=self.seed * self.recipe.epochs + self.epoch,
            encoding=self.encoding,
        ):
            for line in str(text, "utf-8").split("\n")[:-1]:
                yield (number + 0.5) / census.lines, line
                number += 1
            self._report()

    def _report(self) -> None:
        if self.report:
            self.report(self.done, self.total)
