"""`Embeddings`: how a table of word vectors is made, loaded, saved and pickled."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._inputs import as_reals
from isorips._io import FilePath, atomic_binary_writer, starts_with
from isorips._running import thread_count
from isorips._settings import whole_number
from isorips.text._embeddings.preparation import enough_of, prepared
from isorips.text._embeddings.reading import WordTable
from isorips.text._numeric import (
    MAGIC,
    ArrayFile,
    Stamp,
    Table,
    as_table,
    map_arrays,
    mapped,
    stamp,
    write_arrays,
)
from isorips.text._vector_files import (
    Contents,
    Request,
    format_for,
    of_fasttext,
    of_gensim,
    of_spacy,
    read_vectors,
    write_flat,
)
from isorips.text._vocabulary import (
    Frequencies,
    Subwords,
    Vocabulary,
    ranked_words,
)

_MAX_MAPS = 16  # files that a process keeps mapped for the pickles still to come


class Embeddings(WordTable):
    """Word vectors of one language: `vectors[i]` belongs to `words[i]`.

    With `normalize`, the vectors are scaled to unit length, centred on the mean of the 20,000
    most frequent words, and scaled again. They are copied, as float64 if given so and otherwise
    as float32. A repeated word keeps its first row, and a word whose vector is zero is unknown.

    The words may be in any order. `frequencies` is as for `load`.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        *,
        normalize: bool = True,
        frequencies: Frequencies | None = None,
    ) -> None:
        words = list(words)
        if not all(isinstance(word, str) for word in words):
            raise TypeError("every word must be a string")
        table = np.array(as_reals(vectors), order="C")
        contents, listed = Contents(list(map(str, words)), table), _listed(frequencies)
        self._hold(*prepared(contents, normalize, thread_count(None), None, listed), normalize)

    @classmethod
    def load(
        cls,
        path: FilePath,
        normalize: bool = True,
        *,
        limit: int | None = None,
        frequencies: Frequencies | None = None,
        encoding: str = "utf-8",
        errors: str | None = None,
        sentencepiece: FilePath | None = None,
        verify: bool = False,
        n_jobs: int | None = None,
    ) -> Embeddings:
        """Reads a file of word vectors, whose format is told from its content.

        Args:
            path: word2vec text or binary, GloVe, CSV or a fastText model, each perhaps gzipped;
                an .npz of `words` and `vectors`; a file from `save`; a spaCy folder;
                "spacy:NAME" for an installed spaCy package; or "hub:NAME" or a folder for the
                input table of a Hugging Face model, which may serve many languages.
            normalize: As for the constructor. A mapped file is never normalised twice.
            limit: Keep only so many of the most frequent words.
            frequencies: What tells the frequent words: a file or lines of text, a list of words
                with the most frequent first, or a mapping to counts. By default it is the order
                of the rows where that is by frequency, and otherwise wordfreq's list.
            encoding, errors: How words are decoded, as for `bytes.decode`. By default, a few
                words of invalid UTF-8 are kept with their bytes escaped.
            sentencepiece: The model of BPEmb vectors, if it is not beside them under its own name.
            verify: Read even a large mapped file through, to test its checksum.
            n_jobs: Threads. By default, every usable core.

        Raises:
            ValueError: The file is damaged, cut short, or past the limits.
        """
        limit, threads = _checked(limit), thread_count(n_jobs)
        listed, was_normalized = _listed(frequencies), False

        def read(rows: int | None) -> Contents:
            return read_vectors(Request(path, rows, encoding, errors, threads), sentencepiece)

        if starts_with(path, MAGIC):
            file = map_arrays(path, verify=verify)
            needs_all = listed is not None or (limit is not None and "order" in file.arrays)
            self = cls._open(file, None if needs_all else limit)
            if not needs_all and (self._normalized or not normalize):
                return self
            contents, was_normalized = self._contents(), self._normalized
        elif listed is not None:
            contents = read(None)
        else:
            is_pipe = os.fspath(path) == "-" or Path(path).is_fifo()
            contents = enough_of(read, limit, not is_pipe)
        try:
            parts = prepared(contents, normalize and not was_normalized, threads, limit, listed)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        return cls._assemble(*parts, normalize or was_normalized)

    @classmethod
    def from_gensim(
        cls, keyed_vectors: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of gensim's `KeyedVectors`, or of a model's, with fastText's subwords if any."""
        return cls._of(partial(of_gensim, keyed_vectors), normalize, limit)

    @classmethod
    def from_spacy(
        cls, vocab: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of the vectors of a spaCy `Vocab` or pipeline. Words that share a row still do."""
        return cls._of(partial(of_spacy, vocab), normalize, limit)

    @classmethod
    def from_fasttext(
        cls, model: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of the vectors and subwords of a model from the `fasttext` package."""
        return cls._of(partial(of_fasttext, model), normalize, limit)

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Writes the vectors as they are now. The file appears only once it is complete.

        `format` is word2vec's "text" or "binary", "npz", or "mapped", which keeps everything and
        opens at once. By default .vec, .txt, .w2v and .emb are text, .bin is binary, .npz is npz,
        and .isovec or any other name is mapped. A further .gz compresses text and binary.
        """
        with self._saving(path, format):
            pass

    @contextmanager
    def _saving(self, path: FilePath, format: str | None = None) -> Iterator[None]:
        """Writes at once, but the file takes its name only if the block ends well."""
        format = format_for(path, format)
        if format != "mapped" and self._subwords:
            warnings.warn(f"{path} gets no subwords: only an .isovec file holds them", stacklevel=4)
        with atomic_binary_writer(path) as file:
            if format == "mapped":
                write_arrays(file, *self._stored())
            else:
                write_flat(file, format, *self._flat())
            file.flush()
            yield

    @cached_property
    def words(self) -> list[str]:
        """The word of each row."""
        return self._vocabulary.spellings[: len(self)]

    def __repr__(self) -> str:
        return f"<Embeddings: {len(self):,} words, {self.vectors.shape[1]} dimensions>"

    def _mapped_file(self) -> ArrayFile | None:
        """The file that holds just these vectors. Once it is gone, only this map has them."""
        with suppress(OSError):
            if self._origin and self._origin[1] is self.vectors:
                file = self._origin[0]
                return file if stamp(os.stat(file.path)) == file.stamp else None
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        if origin := self._mapped_file():
            return _reopen, (origin.path, origin.stamp, origin.checksum, len(self))
        parts = np.asarray(self.vectors), self._vocabulary, self._subwords, self._normalized
        return type(self)._assemble, parts

    @classmethod
    def _of(
        cls, read: Callable[[int | None], Contents], normalize: bool, limit: int | None
    ) -> Embeddings:
        limit = _checked(limit)
        parts = prepared(enough_of(read, limit), normalize, thread_count(None), limit)
        return cls._assemble(*parts, normalize)

    @classmethod
    def _assemble(
        cls, vectors: Table, vocabulary: Vocabulary, subwords: Subwords | None, normalized: bool
    ) -> Embeddings:
        self = cls.__new__(cls)
        self._hold(vectors, vocabulary, subwords, normalized)
        return self

    def _hold(
        self, vectors: Table, vocabulary: Vocabulary, subwords: Subwords | None, normalized: bool
    ) -> None:
        self._hold_words(vectors, vocabulary, subwords)
        self._normalized = normalized
        self._origin: tuple[ArrayFile, Table] | None = None

    def _contents(self) -> Contents:
        """A copy that may be changed."""
        aliases, order = self._vocabulary.aliases(), self._vocabulary.order
        vectors, is_ranked = np.array(self.vectors), order is not None
        return Contents(self.words, vectors, aliases, self._subwords, is_ranked, order)

    def _stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        settings, arrays = self._vocabulary.stored()
        if self._subwords:
            more_settings, more_arrays = self._subwords.stored()
            settings, arrays = settings | more_settings, arrays | more_arrays
        return settings | {"normalized": bool(self._normalized)}, arrays | {"vectors": self.vectors}

    @classmethod
    def _open(cls, file: ArrayFile, limit: int | None) -> Embeddings:
        settings, arrays = file.settings, file.arrays
        try:
            vectors = arrays["vectors"][:limit]
            if vectors.ndim != 2 or vectors.dtype.kind != "f" or not vectors.size:
                raise ValueError("its vectors are no table")
            vocabulary = Vocabulary.restored(settings, arrays, len(vectors))
            width = vectors.shape[1]
            subwords = Subwords.restored(settings, arrays, width) if "parts" in arrays else None
            self = cls._assemble(vectors, vocabulary, subwords, settings["normalized"])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{file.path}: the file is damaged ({error})") from None
        self._origin = file, vectors
        return self

    def _flat(self) -> tuple[list[str], Table]:
        """The table for a format without aliases, in which each has a row of its own."""
        aliases = self._vocabulary.aliases()
        if not aliases or self._has_pieces:
            return self.words, as_table(self.vectors)
        return [*self.words, *aliases], self.vectors[[*range(len(self)), *aliases.values()]]

    def _mapped(self, matrix: Table, threads: int = 1) -> Embeddings:
        """The same words, with each vector multiplied by a matrix and scaled to unit length."""
        subwords = self._subwords.then(matrix) if self._subwords else None
        vectors = mapped(self.vectors, matrix, threads)
        return self._assemble(vectors, self._vocabulary, subwords, True)


def _reopen(path: str, then: Stamp, checksum: int, size: int) -> Embeddings:
    return _open_once(path, stamp(os.stat(path)), then, checksum, size)


@lru_cache(_MAX_MAPS)
def _open_once(path: str, now: Stamp, then: Stamp, checksum: int, size: int) -> Embeddings:
    # A copy on another machine has another stamp, and only its content can vouch for it.
    file = map_arrays(path, verify=now != then)
    if file.checksum != checksum:
        raise ValueError(f"{path} has changed since these embeddings were pickled")
    return Embeddings._open(file, size)


def _checked(limit: int | None) -> int | None:
    return None if limit is None else whole_number("limit", limit, 1)


def _listed(frequencies: Frequencies | None) -> list[str] | None:
    return None if frequencies is None else ranked_words(frequencies)
