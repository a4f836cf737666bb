"""Writers of the formats that other programs read."""

import re
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

import numpy as np

from isorips._io import FilePath
from isorips._running import thread_count
from isorips.text._numeric import Table, by_blocks
from isorips.text._vector_files import _numbers
from isorips.text._vocabulary import PackedWords

FORMATS = ("text", "binary", "npz", "mapped")
_BY_SUFFIX = {".bin": "binary", ".npz": "npz"} | dict.fromkeys(
    (".vec", ".txt", ".w2v", ".emb"), "text"
)
_AT_ONCE = 1 << 23  # numbers whose text is held at a time

# word2vec's formats cannot hold these. Such a word is written as ESCAPE and percent-encoded.
ESCAPE = "\u241b"
_ODD = re.compile(f"[\0-\x20\ud800-\udfff]|\\A{ESCAPE}|\\A\\Z")


def format_for(path: FilePath, format: str | None) -> str:
    """The format that was asked for, or else the one that the file's name suggests."""
    name = Path(path).name.lower()
    suffix, zipped = Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")
    if format is None and suffix in (".csv", ".tsv", ".xlsx", ".npy", ".json", ".kv", ".zip"):
        raise ValueError(f"{path}: vectors are saved as .isovec, .vec, .txt, .bin or .npz")
    if format is None:
        format = _BY_SUFFIX.get(suffix, "text" if zipped and suffix != ".isovec" else "mapped")
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if zipped and format not in ("text", "binary"):
        raise ValueError(f"{path}: only word2vec text and binary can be gzipped")
    return format


def escape(word: str) -> str:
    return ESCAPE + quote(word, "", errors="surrogatepass") if _ODD.search(word) else word


def unescape(word: str) -> str:
    """The word that `escape` wrote so. Any other stays as it is."""
    try:
        plain = unquote(word[1:], errors="surrogatepass") if word.startswith(ESCAPE) else word
    except UnicodeDecodeError:
        return word
    return plain if escape(plain) == word else word


def split_words(text: str, end: str) -> list[str]:
    """The words of a text in which `end` follows each, as they were before `escape`."""
    words = text.split(end)[:-1]
    return list(map(unescape, words)) if ESCAPE in text else words


def write_flat(file: BinaryIO, format: str, words: list[str], vectors: Table) -> None:
    """Any format but the mapped one."""
    if format == "npz":
        if any(word.endswith("\0") for word in words):
            raise ValueError("an .npz cannot hold a word that ends in NUL")
        return np.savez(file, words=words, vectors=vectors)
    file.write(b"%d %d\n" % vectors.shape)
    step = max(_AT_ONCE // vectors.shape[1], 1)
    for start in range(0, len(words), step):
        rows = slice(start, start + step)
        file.writelines(_records(list(map(escape, words[rows])), vectors[rows], format))


def _records(words: list[str], vectors: Table, format: str) -> list[bytes]:
    if format == "binary":
        with np.errstate(over="ignore"):
            numbers = vectors.astype("<f4", copy=False)
        if not np.isfinite(numbers).all():
            raise ValueError("a value is too large for the 32-bit numbers of word2vec binary")
        pairs = zip(words, numbers, strict=True)
        return [b"".join(b"%b %b\n" % (word.encode(), row.data) for word, row in pairs)]
    packed = PackedWords.of(map(str.encode, words))

    def lines(rows: slice) -> bytes:
        return _numbers.format_rows(packed.letters, packed.starts[rows.start :], vectors[rows])

    return by_blocks(lines, vectors, thread_count(None))
