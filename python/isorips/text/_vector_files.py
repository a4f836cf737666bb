"""Readers of word vector files. Each returns the words and a table that the caller owns."""

from __future__ import annotations

import re
import zipfile
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._files import FilePath, line_blocks
from isorips.text._array_files import MAGIC
from isorips.text._contents import Contents
from isorips.text._numbers import parse_rows

_FIELD = re.compile(r"[^ \t]+")
_HEADER = re.compile(r"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]*", re.ASCII)
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.ASCII | re.I)
_LARGEST = float(np.finfo(np.float32).max)


def is_mapped(path: FilePath) -> bool:
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read_vectors(
    path: FilePath,
    limit: int | None,
    encoding: str,
    errors: str,
    sentencepiece: FilePath | None,
    threads: int,
) -> Contents:
    if Path(path).suffix.lower() == ".npz":
        return Contents(*_read_npz(path, limit))
    return Contents(*_read_text(path, limit, encoding))


def _read_npz(path: FilePath, limit: int | None) -> tuple[list[str], NDArray[Any]]:
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                words, vectors = archive["words"], archive["vectors"]
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(
                f"{path}: expected an archive of the plain arrays 'words' and 'vectors' ({error})"
            ) from None
    if words.dtype.kind != "U" or words.ndim != 1 or vectors.shape[:1] != words.shape:
        raise ValueError(f"{path}: 'words' must hold one string for each row of 'vectors'")
    return words[:limit].tolist(), vectors if limit is None else vectors[:limit].copy()


def _read_text(path: FilePath, limit: int | None, encoding: str) -> tuple[list[str], NDArray[Any]]:
    """word2vec text, or GloVe's form of it, which has no header."""
    blocks = line_blocks(path, encoding)
    opening = next(blocks, [])
    first = next((i for i, line in enumerate(opening) if _FIELD.search(line)), None)
    if first is None:
        raise ValueError(f"{path}: no word vectors in the file")
    header = _HEADER.fullmatch(opening[first])
    width = int(header[2]) if header else len(_trailing_numbers(opening[first]))
    if width == 0:
        raise ValueError(
            f"{path}, line {first + 1}: expected 'rows columns', or a word and its numbers"
        )
    done = first + bool(header)
    words: list[str] = []
    table = np.empty(0, np.float32)
    for block in chain([opening[done:]], blocks):
        numbers = [n for n, line in enumerate(block, done + 1) if _FIELD.search(line)]
        numbers = numbers[: None if limit is None else limit - len(words)]
        lines = [block[n - done - 1] for n in numbers]
        done += len(block)
        # The header is trusted with no more memory than the text at hand could fill.
        for number, line in zip(numbers, lines, strict=True):
            if len(line) < 2 * width:
                _unusual_row(line, width, f"{path}, line {number}")
        rows = np.empty((len(lines), width), np.float32)
        for i, word in enumerate(parse_rows(lines, rows)):
            if word is None:
                word, rows[i] = _unusual_row(lines[i], width, f"{path}, line {numbers[i]}")
            words.append(word)
        end = len(words) * width
        if end > len(table):
            table.resize(end + end // 8, refcheck=False)  # realloc moves pages, not their bytes
        table[end - rows.size : end] = rows.ravel()
        if len(words) == limit:
            break
    if header and len(words) not in (limit, int(header[1])):
        raise ValueError(
            f"{path}, line 1: the header says {header[1]} rows, but the file has {len(words)}"
        )
    table.resize((len(words), width), refcheck=False)
    return words, table


def _trailing_numbers(line: str) -> list[re.Match[str]]:
    """The fields that end a line and read as numbers. A field that opens it is the word."""
    fields = list(_FIELD.finditer(line))
    start = len(fields)
    while start and fields[start - 1].start() and _NUMBER.fullmatch(fields[start - 1][0]):
        start -= 1
    return fields[start:]


def _unusual_row(line: str, width: int, where: str) -> tuple[str, list[float]]:
    """A row that the fast path declined: its word holds spaces, or it is wrong."""
    fields = _trailing_numbers(line)
    if len(fields) > width:  # a word such as "route 66" is sure only when a tab ends it
        start = fields[-width].start()
        if line.find("\t") == start - 1:
            fields = fields[-width:]
    if len(fields) != width:
        raise ValueError(f"{where}: expected a word and {width} numbers, found {len(fields)}")
    values = [float(field[0]) for field in fields]
    if not all(abs(value) <= _LARGEST for value in values):
        raise ValueError(f"{where}: a value is not a finite 32-bit number")
    word = line[: fields[0].start() - 1]
    return word.strip(" \t") or word, values
