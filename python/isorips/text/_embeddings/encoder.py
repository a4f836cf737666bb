"""Contextual word vectors from a Hugging Face encoder."""

from __future__ import annotations

import copy
import operator
import os
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isorips._inputs import offsets_of
from isorips._io import FilePath
from isorips.text._embeddings.transformer import Transformer, commit_of, transformer
from isorips.text._numeric import centre, survey
from isorips.text._vocabulary import (
    Lookup,
    Sentence,
    Sentences,
    Stopwords,
    WordVectors,
    composed,
    is_listed,
    is_unspaced,
    loose,
    rereadable,
    split_words,
    stopword_set,
    unescaped,
)

SAMPLE = 1000  # sentences that `centered` reads
BATCH = 512  # sentences whose pieces' vectors are held at a time

# Most of an encoder's vector is a direction that all words share. Any text will show it.
_ANY_TEXT = (
    "The old bridge was closed for repairs after the storm.",
    "She asked whether we had ever seen such a bright comet.",
    "Prices rose by three percent in the last quarter of the year.",
    "Children often learn a second language faster than their parents do.",
    "In 1921 the council moved its offices to a smaller town near the coast.",
    "Please stir the soup slowly and add a little salt.",
    "Nobody expected the home team to win so easily.",
    "These birds nest on cliffs and feed mainly on fish.",
)


class _Words(NamedTuple):
    """A sentence's known words. Word i is the mean of `pieces[starts[i] : stops[i]]`."""

    spellings: list[str]
    starts: list[int]
    stops: list[int]
    pieces: list[int]
    unknown: int


class Encoder(WordVectors):
    """Word vectors that depend on their sentence, from a Hugging Face model by name or folder.

    A word's vector is the mean of its pieces' vectors. The model reads the whole sentence, and
    punctuation and stop words are dropped afterwards. A sentence longer than the model's limit is
    read in overlapping windows. Only safetensors weights are loaded, and no code of the model's.

    Args:
        model: A name on the hub, or a folder.
        layer: The layer that gives the vectors, counting from 1: `hidden_states[layer]` in
            transformers. By default the one at two thirds of the depth.
        normalize: Scale to unit length, centre, and scale again. See `centered`.
        revision: The branch, tag or commit on the hub. Pickles keep the commit that it named.
        device: Where PyTorch runs the model.
    """

    _fingerprint: str | None = None  # the pickles of version 0.2 have none

    def __init__(
        self,
        model: FilePath,
        *,
        layer: int | None = None,
        normalize: bool = True,
        revision: str | None = None,
        device: str = "cpu",
    ) -> None:
        self.model = os.path.abspath(model) if os.path.isdir(model) else os.fspath(model)
        # The model itself is no attribute, so a pickle holds only its name and the centre.
        layer = None if layer is None else operator.index(layer)
        self._key = (self.model, commit_of(self.model, revision), layer, device)
        self.layer, self._fingerprint = self._transformer.layer, self._transformer.fingerprint
        self._max_words: int | None = None
        self._center: NDArray[np.float64] | None = None
        if normalize:
            self._center = self._mean(_ANY_TEXT)

    def centered(self, sentences: Iterable[Sentence]) -> Encoder:
        """A copy that centres on the words of these sentences, of which it reads the first 1,000.

        Give each language its own, which removes what tells the languages apart. The centre is
        then fixed, so a sentence's vectors never depend on the rest of its batch.
        """
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(f"expected a list of sentences, not {type(sentences).__name__}")
        other = copy.copy(self)
        other._center = self._mean(islice(sentences, SAMPLE))
        return other

    def known_words(self, sentence: Sentence, stopwords: Stopwords = None) -> list[str]:
        """The words that stand for a sentence when it is scored, in order."""
        return self._split([sentence], 0, _folded(stopwords))[0].spellings

    def word_vectors(
        self, sentence: Sentence, stopwords: Stopwords = None
    ) -> NDArray[np.floating[Any]]:
        """A row for each of `known_words`."""
        return self._lookup(stopwords)([sentence], 0).table

    def __repr__(self) -> str:
        return f"<Encoder: {self.model}, layer {self.layer}>"

    @property
    def _transformer(self) -> Transformer:
        model = transformer(*self._key)
        if self._fingerprint not in (None, model.fingerprint):
            raise ValueError(f"{self.model} is not the model that this Encoder was made from")
        return model

    def _limited(self, max_words: int) -> Encoder:
        """A copy that gives zeros for a longer sentence, to a caller who would refuse it anyway."""
        other = copy.copy(self)
        other._max_words = max_words
        return other

    def _lookup(self, stopwords: Stopwords) -> Lookup:
        stop = _folded(stopwords)

        def lookup(batch: list[Sentence], first: int) -> Sentences:
            found = self._encode(self._split(batch, first, stop))
            if self._center is not None:
                centre(found.table, self._center)
            return found

        return lookup

    def _words_in(self, run: str) -> list[str]:
        return self.known_words(run)

    def _mean(self, sentences: Iterable[Sentence]) -> NDArray[np.float64]:
        table = self._encode(self._split(list(sentences), 0, frozenset())).table
        if len(table) < 2 and sentences is not _ANY_TEXT:
            raise ValueError("the sentences to centre on have fewer than two known words")
        return survey(table, 1)[1] if len(table) else np.zeros(table.shape[1])

    def _split(self, batch: list[Sentence], first: int, stop: frozenset[str]) -> list[_Words]:
        batch = list(map(rereadable, batch))
        words = split_words(batch, first)
        texts = [_text(sentence) if own else "" for sentence, own in zip(batch, words, strict=True)]
        model = self._transformer
        return [
            _locate(text, own, pieces, model.unknown, stop)
            for text, own, pieces in zip(texts, words, model.split(texts), strict=True)
        ]

    def _encode(self, sentences: list[_Words]) -> Sentences:
        model = self._transformer
        sizes = np.array([len(s.spellings) for s in sentences], np.int64)
        wanted = sizes <= (self._max_words or np.inf)
        bounds = offsets_of(sizes * wanted)
        table = np.zeros((max(bounds[-1], not wanted.all()), model.width), np.float32)
        chosen = sorted(np.flatnonzero(sizes * wanted), key=lambda i: len(sentences[i].pieces))
        for start in range(0, len(chosen), BATCH):
            group = chosen[start : start + BATCH]
            states = model.states([sentences[i].pieces for i in group])
            for i, state in zip(group, states, strict=True):
                spans = zip(sentences[i].starts, sentences[i].stops, strict=True)
                for row, (a, b) in enumerate(spans, bounds[i]):
                    table[row] = state[a] if b == a + 1 else state[a:b].sum(axis=0) / (b - a)
        rows = np.zeros(sizes.sum(), np.int64)
        rows[np.repeat(wanted, sizes)] = np.arange(bounds[-1])
        return Sentences(table, rows, offsets_of(sizes), sum(s.unknown for s in sentences))


def _folded(stopwords: Stopwords) -> frozenset[str]:
    return frozenset(map(loose, stopword_set(stopwords)))


def _text(sentence: Any) -> str:
    """The sentence as its words were split from it. A tokenizer takes no lone surrogate."""
    text = unescaped(sentence) if isinstance(sentence, str) else " ".join(sentence)
    return composed(text).encode(errors="replace").decode()


def _locate(
    text: str, words: list[str], pieces: Any, unknown: int | None, stop: frozenset[str]
) -> _Words:
    """Finds each word's pieces. In a script without spaces, the pieces are the words."""
    ids, offsets = pieces.ids, pieces.offsets
    spellings, starts, stops = [], [], []
    missed = end = first = 0
    for word in words:
        begin = max(text.find(word, end), end)
        end = begin + len(word)
        while first < len(ids) and offsets[first][1] <= begin:
            first += 1
        last = first
        while last < len(ids) and offsets[last][0] < end:
            last += 1
        cuts = [first, last]
        if is_unspaced(word):  # pieces that share a character, as bytes do, stay together
            inner = (
                i for i in range(first + 1, last) if offsets[i][0] >= offsets[i - 1][1] > begin
            )
            cuts = [first, *inner, last]
        for a, b in pairwise(cuts):
            spelling = word
            if len(cuts) > 2:
                spelling = text[max(offsets[a][0], begin) : min(offsets[b - 1][1], end)]
            if stop and is_listed(spelling, stop):
                continue
            if a == b or unknown in ids[a:b]:
                missed += 1
            else:
                spellings.append(spelling)
                starts.append(a)
                stops.append(b)
    return _Words(spellings, starts, stops, ids, missed)
