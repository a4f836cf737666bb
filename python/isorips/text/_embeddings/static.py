"""A table of word vectors, and the way from sentences to its rows."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isorips._inputs import as_reals
from isorips._io import FilePath, atomic_binary_writer, starts_with
from isorips._running import thread_count
from isorips._settings import whole_number
from isorips.text._numeric import (
    MAGIC,
    ArrayFile,
    Stamp,
    Table,
    as_table,
    centre,
    map_arrays,
    mapped,
    stamp,
    survey,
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
    stopword_set,
)

_CENTRE_WORDS = 20_000  # the mean of more would depend on how many rare words a file has
_MAX_LOOPS = 4  # lists of stop words whose look-ups are remembered
_MAX_NEW_WORDS = 1 << 19  # a loop that has met more unknown words than this starts afresh
_MAX_MAPS = 16  # files that a process keeps mapped for the pickles still to come


class Embeddings(WordVectors):
    """Word vectors of one language: `vectors[i]` belongs to `words[i]`.

    With `normalize`, the vectors are scaled to unit length, centred on the mean of the 20,000
    most frequent words, and scaled again. They are copied, as float64 if given so and otherwise
    as float32. A repeated word keeps its first row, and a word whose vector is zero is unknown.
    """

    vectors: Table

    def __init__(self, words: Iterable[str], vectors: ArrayLike, *, normalize: bool = True) -> None:
        words = list(words)
        if not all(isinstance(word, str) for word in words):
            raise TypeError("every word must be a string")
        table = np.array(as_reals(vectors), order="C")
        self._adopt(Contents(list(map(str, words)), table), normalize)

    @classmethod
    def load(
        cls,
        path: FilePath,
        normalize: bool = True,
        *,
        limit: int | None = None,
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
            limit: Keep only so many rows from the top.
            encoding, errors: How words are decoded, as for `bytes.decode`. By default, a few
                words of invalid UTF-8 are kept with their bytes escaped.
            sentencepiece: The model of BPEmb vectors, if it is not beside them under its own name.
            verify: Read even a large mapped file through, to test its checksum.
            n_jobs: Threads. By default, every usable core.

        Raises:
            ValueError: The file is damaged, cut short, or past the limits.
        """
        limit, threads = _checked(limit), thread_count(n_jobs)
        if starts_with(path, MAGIC):
            self = cls._open(map_arrays(path, verify=verify), limit)
            if normalize and not self._normalized:
                contents = Contents(
                    self.words, np.array(self.vectors), self._vocabulary.aliases(), self._subwords
                )
                self._adopt(contents, True, threads)
            return self
        contents = read_vectors(Request(path, limit, encoding, errors, threads), sentencepiece)
        try:
            return cls._of(contents, normalize, threads)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def from_gensim(
        cls, keyed_vectors: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of gensim's `KeyedVectors`, or of a model's, with fastText's subwords if any."""
        return cls._of(of_gensim(keyed_vectors, _checked(limit)), normalize)

    @classmethod
    def from_spacy(
        cls, vocab: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of the vectors of a spaCy `Vocab` or pipeline. Words that share a row still do."""
        return cls._of(of_spacy(vocab, _checked(limit)), normalize)

    @classmethod
    def from_fasttext(
        cls, model: Any, normalize: bool = True, *, limit: int | None = None
    ) -> Embeddings:
        """A copy of the vectors and subwords of a model from the `fasttext` package."""
        return cls._of(of_fasttext(model, _checked(limit)), normalize)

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

    def known_words(self, sentence: str | Iterable[str], stopwords: Stopwords = None) -> list[str]:
        """The words that stand for a sentence when it is scored, in order.

        Each is an entry of `words`, or a word whose vector is built from subwords.
        """
        return self._read(sentence, stopwords)[0]

    def __len__(self) -> int:
        return len(self.vectors)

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
    def _of(cls, contents: Contents, normalize: bool, threads: int | None = None) -> Embeddings:
        self = cls.__new__(cls)
        self._adopt(contents, normalize, threads)
        return self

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
        self.vectors, self._vocabulary = vectors, vocabulary
        self._subwords, self._normalized = subwords, normalized
        self._origin: tuple[ArrayFile, Table] | None = None
        self._loops: dict[frozenset[str], tuple[TokenLoop, NewWords]] = {}

    def _adopt(self, contents: Contents, normalize: bool, threads: int | None = None) -> None:
        words, vectors, subwords = contents.words, contents.vectors, contents.subwords
        if vectors.dtype.kind not in "fiub" or vectors.ndim != 2 or vectors.size == 0:
            raise ValueError(
                "vectors must be a table of real numbers with at least one row and column, "
                f"not {vectors.dtype} of shape {vectors.shape}"
            )
        if len(words) != len(vectors):
            raise ValueError(f"there are {len(words)} words but {len(vectors)} vectors")
        words, vectors = _without_repeats(words, as_table(vectors))
        threads = thread_count(threads)
        lengths, mean = survey(vectors, threads)
        if np.isnan(lengths).any():
            raise ValueError(f"the vector of {words[np.isnan(lengths).argmax()]!r} is not finite")
        if normalize and np.count_nonzero(lengths) > _CENTRE_WORDS:
            mean = survey(vectors[: np.flatnonzero(lengths)[_CENTRE_WORDS]], threads)[1]
        filled = centre(vectors, mean, threads) if normalize else lengths > 0
        if normalize and subwords:
            subwords = replace(subwords, mean=mean)
        rows = np.array(list(contents.aliases.values()), np.int32)
        rows = np.concatenate([np.arange(len(words), dtype=np.int32), rows])
        rows[~filled[rows]] = UNKNOWN
        if subwords and isinstance(subwords.splitter, Pieces):
            rows[: len(words)] = UNKNOWN  # the piece "in" ends a word; the word is an alias
        vocabulary = Vocabulary([*words, *contents.aliases], rows, len(words))
        self._hold(vectors, vocabulary, subwords, normalize)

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

    @property
    def _has_pieces(self) -> bool:
        return self._subwords is not None and isinstance(self._subwords.splitter, Pieces)

    @property
    def _is_model(self) -> bool:
        return self._subwords is not None and isinstance(self._subwords.splitter, ModelPieces)

    def _mapped(self, matrix: Table, threads: int = 1) -> Embeddings:
        """The same words, with each vector multiplied by a matrix and scaled to unit length."""
        subwords = self._subwords.then(matrix) if self._subwords else None
        vectors = mapped(self.vectors, matrix, threads)
        return self._assemble(vectors, self._vocabulary, subwords, True)

    def _rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """The row of each whole word, as written or else without case; -1 if it has none."""
        return np.fromiter(map(self._vocabulary.find, words), np.int64)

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
        loop, new = self._token_loop(stopword_set(stopwords))
        found = Sentences(self.vectors, *loop.encode([sentence]))
        numbers = found.rows
        if self._subwords:
            found, former = new.complete(found, self._subwords)
            numbers = former[found.rows]
        spellings, size = self._vocabulary.spellings, len(self)
        words = [spellings[n] if n < size else new.words[n - size] for n in numbers.tolist()]
        return [word.lstrip(WORD_START) for word in words] if self._has_pieces else words, found

    def _spelled(
        self, batch: list[Any], stopwords: Stopwords
    ) -> tuple[Sentences, list[str], NDArray[np.int32]]:
        """Sentences whose `rows` number their distinct words, the unknown ones too. Also each
        such word's spelling without case, and its row of their table or UNKNOWN."""
        new, size = NewWords(len(self)), len(self)
        resolver = Resolver(
            self._vocabulary, stopword_set(stopwords), new.number, self._cut, self._is_model
        )
        numbers: dict[tuple[int, str], int] = {}

        def resolve(token: str, given: bool) -> list[int]:
            rows, known = resolver.resolve(token, given), self._vocabulary.spellings
            if len(rows) == 1 and rows[0] != UNKNOWN:
                return [numbers.setdefault((rows[0], fold(token)), len(numbers))]
            rows = [row for row in rows if row != UNKNOWN]
            parts = (known[row] if row < size else new.words[row - size] for row in rows)
            words = zip(rows, map(fold, parts), strict=True)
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


def _without_repeats(words: list[str], vectors: Table) -> tuple[list[str], Table]:
    """Moves rows up in place, since a large table may not fit in memory twice."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist()
    first: dict[str, int] = {}
    repeats = [row for row in suspects if first.setdefault(words[row], row) != row]
    if not repeats:
        return words, vectors
    warnings.warn(
        f"{len(repeats)} rows repeat an earlier word, such as {words[repeats[0]]!r}; "
        "the first is kept",
        stacklevel=4,
    )
    kept = np.delete(np.arange(len(words)), repeats)
    for start in range(repeats[0], len(kept), 1024):
        rows = kept[start : start + 1024]
        vectors[start : start + len(rows)] = vectors[rows]
    return [words[row] for row in kept.tolist()], vectors[: len(kept)]
