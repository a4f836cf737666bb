"""Vectors that come through their makers' libraries: gensim, spaCy, fastText, SentencePiece."""

import importlib.util
import os
from pathlib import Path
from typing import Any

import numpy as np

from isorips._extras import require
from isorips._io import FilePath
from isorips._running import thread_count
from isorips.text._numeric import as_table
from isorips.text._vector_files.binary import check_npy
from isorips.text._vector_files.contents import Contents
from isorips.text._vector_files.fasttext import add_ngrams, ngram_subwords
from isorips.text._vocabulary import WORD_START, Pieces, Subwords, frequency_order

SPACY_PREFIX = "spacy:"
_MAX_MODEL = 1 << 28  # bytes of a SentencePiece model


def of_gensim(keyed: Any, limit: int | None) -> Contents:
    keyed = getattr(keyed, "wv", keyed)
    if not hasattr(keyed, "index_to_key"):
        raise TypeError(f"expected gensim's KeyedVectors or a model, not {type(keyed).__name__}")
    keys = keyed.index_to_key[:limit]
    rows = [row for row, key in enumerate(keys) if key is not None]  # None is a slot to spare
    subwords = None
    if getattr(keyed, "vectors_ngrams", None) is not None:
        parts = np.array(keyed.vectors_ngrams, np.float32, order="C")
        subwords = ngram_subwords(keyed.min_n, keyed.max_n, parts)
    return Contents([str(keys[row]) for row in rows], np.asarray(keyed.vectors)[rows], {}, subwords)


def of_fasttext(model: Any, limit: int | None) -> Contents:
    if not hasattr(model, "get_input_matrix"):
        raise TypeError(f"expected a model of the fasttext package, not {type(model).__name__}")
    words = model.get_words(on_unicode_error="surrogateescape")
    settings, matrix = model.f.getArgs(), model.get_input_matrix()
    subwords = ngram_subwords(settings.minn, settings.maxn, matrix[len(words) :])
    spelled = [word.encode(errors="surrogateescape") for word in words[:limit]]
    vectors = matrix[: len(spelled)].copy()
    add_ngrams(spelled, vectors, subwords, thread_count(None))
    words = [word.decode(errors="backslashreplace") for word in spelled]
    return Contents(words, vectors, subwords=subwords)


def of_spacy(vocab: Any, limit: int | None) -> Contents:
    """A row's word is its most frequent key, and the others are aliases. Rows follow their words.

    The English pipelines keep their rows in no order, and the md one its keys too.
    """
    vocab = getattr(vocab, "vocab", vocab)
    if not hasattr(getattr(vocab, "vectors", None), "key2row"):
        raise TypeError(f"expected a spaCy Vocab or pipeline, not {type(vocab).__name__}")
    if vocab.vectors.mode != "default":
        raise ValueError(f"spaCy's {vocab.vectors.mode} vectors have no words, and cannot be read")
    keys, data = vocab.vectors.key2row, vocab.vectors.data
    if not keys:
        raise ValueError("this spaCy vocabulary has no vectors; the md and lg pipelines have")
    try:
        spellings = [vocab.strings[key] for key in keys]
    except KeyError:
        raise ValueError("this spaCy vocabulary has a vector whose word it does not know") from None
    rows = np.fromiter(keys.values(), np.intp, len(keys))
    if rows.min() < 0 or rows.max() >= len(data):
        raise ValueError("this spaCy vocabulary has a word whose vector it does not hold")
    table = require("thinc.api", "spacy").to_numpy(data)  # it may be on a GPU
    if (order := frequency_order(spellings, table, rows=rows)) is not None:
        spellings, rows = [spellings[i] for i in order.tolist()], rows[order]
    main = np.sort(np.unique(rows, return_index=True)[1])[:limit]
    kept = np.full(len(table), -1)
    kept[rows[main]] = np.arange(len(main))
    places = kept[rows]
    places[main] = -1
    aliases = {spellings[i]: int(places[i]) for i in np.flatnonzero(places >= 0).tolist()}
    words = [spellings[i] for i in main.tolist()]
    return Contents(words, table[rows[main]], aliases, is_ranked=True)


def read_spacy(path: FilePath, limit: int | None) -> Contents:
    """The vocabulary of a pipeline, by folder or package name. None of its code is run."""
    folder = Path(path)
    if not folder.is_dir():
        name = os.fspath(path).removeprefix(SPACY_PREFIX)
        package = importlib.util.find_spec(name) if name.isidentifier() else None
        if not package or not package.submodule_search_locations:
            raise ValueError(f"no spaCy package named {name!r} is installed")
        folder = Path(next(iter(package.submodule_search_locations)))
    found = [key for inner in ("", "vocab/", "*/vocab/") for key in folder.glob(inner + "key2row")]
    if len(found) != 1:
        raise ValueError(
            f"{path}: expected a file of vectors, or the folder of one spaCy pipeline or of a "
            "Hugging Face model"
        )
    vocab, table = require("spacy.vocab", "spacy").Vocab(), found[0].with_name("vectors")
    try:
        with table.open("rb") as file:
            check_npy(file, table.stat().st_size, "its table of vectors")
        return of_spacy(vocab.from_disk(table.parent, exclude=["lookups"]), limit)
    except MemoryError:
        raise
    except Exception as error:  # each of spaCy's serialisers has errors of its own
        raise ValueError(f"{path}: not a readable spaCy vocabulary ({error})") from error


def with_pieces(contents: Contents, model: FilePath, limit: int | None) -> Contents:
    """BPEmb: the rows stay the pieces, and each piece that is a whole word has it as an alias."""
    if os.path.getsize(model) > _MAX_MODEL:
        raise ValueError(f"{model}: a SentencePiece model has at most {_MAX_MODEL:,} bytes")
    splitter = Pieces(Path(model).read_bytes())
    try:
        pieces = splitter.processor.id_to_piece(list(range(splitter.processor.get_piece_size())))
    except ValueError as error:
        raise ValueError(f"{model}: {error}") from None
    rows = {piece: row for row, piece in reversed(list(enumerate(contents.words)))}
    if missing := [piece for piece in pieces if piece not in rows]:
        raise ValueError(f"{model} is not the model of these vectors, which lack {missing[0]!r}")
    table = as_table(contents.vectors[[rows[piece] for piece in pieces]])
    if not np.isfinite(table).all():
        raise ValueError(f"the vector of a piece of {model} is not finite")
    pieces = pieces[:limit]
    whole = {p[1:]: row for row, p in enumerate(pieces) if p[0] == WORD_START and len(p) > 1}
    parts, offsets = splitter.split(list(whole))
    aliases = {
        word: row
        for (word, row), start, stop in zip(whole.items(), offsets, offsets[1:], strict=False)
        if stop == start + 1 and parts[start] == row
    }
    return Contents(pieces, table[:limit].copy(), aliases, Subwords(splitter, table))
