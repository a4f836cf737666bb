"""fastText's model files, with or without the signature that its first releases lacked.

A file holds the training settings, the dictionary, a matrix of one row for each word and then
one for each bucket of n-grams, and the output matrix, of which only the size is checked.
"""

import re
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._io import BLOCK, ByteSource
from isorips.text._numeric import average_rows, by_blocks
from isorips.text._vector_files.binary import MAX_WORD
from isorips.text._vector_files.contents import Contents, GrowingTable, Request, check_size
from isorips.text._vocabulary import Ngrams, PackedWords, Subwords

_SIGNATURE = struct.pack("<i", 793712314)
_LATEST = 12
_SETTINGS = "<i20x5i12x"  # dimensions, loss, model, buckets, shortest and longest n-gram
_SUPERVISED = 3
_ENTRY = re.compile(rb"([^\0]*)\0.{8}[\0\1]", re.DOTALL)  # a word, its count and its kind
_ENTRIES = re.compile(rb"(?:[^\0]*\0.{8}[\0\1])*", re.DOTALL)
_ENTRY_TAIL = 10
_END_OF_SENTENCE = b"</s>"  # the one word that has no n-grams, in files with the signature


def is_fasttext(opening: bytes) -> bool:
    if opening.startswith(_SIGNATURE):
        return True
    if len(opening) < struct.calcsize(_SETTINGS):
        return False
    width, loss, model, *_ = struct.unpack_from(_SETTINGS, opening)
    return width in range(1, 1 << 24) and loss in (1, 2, 3) and model in (1, 2, 3)


def read_fasttext(source: ByteSource, request: Request) -> Contents:
    path = request.path

    def damaged(problem: str) -> ValueError:
        return ValueError(f"{path}: damaged fastText model: {problem}")

    def take(layout: str) -> tuple[Any, ...]:
        data = source.read(struct.calcsize(layout))
        if len(data) < struct.calcsize(layout):
            raise damaged("the file is cut short")
        return struct.unpack(layout, data)

    def rows(count: int) -> NDArray[np.float32]:
        table = GrowingTable(width, min(count, source.stored_size // (2 * width)))
        for start in range(0, count, step := max(BLOCK // (4 * width), 1)):
            out = table.rows(start, min(start + step, count))
            out[:] = np.frombuffer(take(f"{out.nbytes}s")[0], "<f4").reshape(out.shape)
            if not np.isfinite(out).all():
                raise damaged("a value is not finite")
        return table.finish(count)

    version = take("<4xi")[0] if source.peek(4) == _SIGNATURE else None
    if version is not None and not 0 < version <= _LATEST:
        raise ValueError(f"{path}: fastText's format {version} is unknown; the latest is {_LATEST}")
    width, _, model, buckets, shortest, longest = take(_SETTINGS)
    entries, count, labels = take("<3i8x")
    pruned = take("<q")[0] if version else -1
    if min(width, count) < 1 or min(buckets, labels) < 0 or entries != count + labels:
        raise damaged("its sizes contradict each other")
    check_size(entries, 1, path)
    check_size(request.wanted(count) + buckets, width, path)
    spelled = _dictionary(source, entries)
    if len(spelled) < entries:
        raise damaged(f"entry {len(spelled) + 1} of the dictionary is broken or cut short")
    if pruned >= 0 or (version and take("?")[0]):
        raise ValueError(f"{path}: a quantised fastText model (.ftz) cannot be read; use its .bin")
    if take("<2q") != (count + buckets, width):
        raise damaged("its matrix does not fit its dictionary")
    spelled = spelled[: request.wanted(count)]
    vectors = rows(len(spelled))
    source.skip(4 * width * (count - len(spelled)))
    parts = rows(buckets)
    outputs, columns = take("<x2q" if version else "<2q")
    size = 4 * outputs * columns
    if columns != width or not 0 <= outputs <= entries or source.skip(size + 1) != size:
        raise damaged("its output matrix is cut short, or does not end the file")
    words = request.decode(b"\0".join(spelled), request.encoding, "row", 0, "\0").split("\0")
    request.check_words(words, allowed=1)
    if version == 11 and model == _SUPERVISED:
        longest = 0  # fastText ignores the setting in these
    try:
        subwords = ngram_subwords(shortest, longest, parts)
    except ValueError as error:
        raise damaged(str(error)) from None
    add_ngrams(spelled, vectors, subwords, request.threads, signed=version is not None)
    return Contents(words, vectors, subwords=subwords)


def ngram_subwords(shortest: int, longest: int, parts: NDArray[Any]) -> Subwords | None:
    """None for a model that was trained without n-grams."""
    if not len(parts) or longest < max(shortest, 1):
        return None
    return Subwords(Ngrams(shortest, longest, len(parts)), parts)


def add_ngrams(
    words: list[bytes],
    vectors: NDArray[np.float32],
    subwords: Subwords | None,
    threads: int,
    signed: bool = True,
) -> None:
    """Makes each word's own row its vector: the mean of that row and its n-grams' rows."""
    if subwords is None or not isinstance(ngrams := subwords.splitter, Ngrams):
        return
    bare = _END_OF_SENTENCE if signed else None
    alone = {row: vectors[row].copy() for row, word in enumerate(words) if word == bare}

    def add(rows: slice) -> None:
        parts = ngrams.split_packed(PackedWords.of(words[rows]))
        average_rows(subwords.table, *parts, vectors[rows], 1)

    by_blocks(add, vectors, threads)
    for row, vector in alone.items():
        vectors[row] = vector


def _dictionary(source: ByteSource, entries: int) -> list[bytes]:
    """As many of the words as are whole."""
    words: list[bytes] = []
    while len(words) < entries:
        data = source.read(2 * MAX_WORD)
        whole = _ENTRIES.match(data)
        found = _ENTRY.findall(data, 0, whole.end() if whole else 0)[: entries - len(words)]
        if not found:
            break
        words += found
        source.unread(data[sum(map(len, found)) + _ENTRY_TAIL * len(found) :])
    return words
