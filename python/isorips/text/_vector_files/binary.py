"""word2vec's binary format, and NumPy's archives."""

import math
import os
import re
import sys
import tokenize
import zipfile
import zlib
from typing import IO

import numpy as np
from numpy.lib import format as npy

from isorips._io import BLOCK, ByteSource
from isorips.text._vector_files._numbers import parse_records
from isorips.text._vector_files.contents import (
    MAX_NUMBERS,
    Contents,
    GrowingTable,
    Request,
    check_size,
)
from isorips.text._vector_files.writers import split_words

MAX_WORD = 1 << 16  # bytes
_HEADER = re.compile(rb" *(\d{1,18}) +(\d{1,18}) *\r?\n")
_NUMBER_AT_END = re.compile(rb'[ \t,;|"][-+]?\.?\d[-+.,\deE]*[\s,;|"]*\Z')
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_INFLATION = 1032  # the most that deflate can expand its input
# What zipfile and NumPy raise for unknown methods, passwords, wild offsets and broken headers.
_DAMAGE = (
    *(KeyError, ValueError, EOFError, RuntimeError, OSError, SyntaxError, TypeError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)


def is_word2vec_binary(opening: bytes) -> bool:
    """Whether what follows the header is neither lines that end in numbers, nor any other text."""
    header = _HEADER.match(opening)
    if not header:
        return False
    body = opening[header.end() :]
    lines = [line for line in body.split(b"\n", 20)[:20] if line.strip()]
    numeric = sum(_NUMBER_AT_END.search(line[-40:]) is not None for line in lines)
    if 2 * numeric >= len(lines):
        return False
    values = body.partition(b" ")[2][: 4 * int(header[2])]
    try:
        return _CONTROL.search(values.decode().encode()) is not None or not numeric
    except UnicodeDecodeError:
        return True


def read_word2vec_binary(source: ByteSource, request: Request) -> Contents:
    path, header = request.path, _HEADER.match(source.peek(1024))
    assert header
    source.skip(header.end())
    declared, width = map(int, header.groups())
    wanted, size = request.wanted(declared), 4 * width + 1
    check_size(wanted, width, f"{path}, line 1")
    if not width:
        raise ValueError(f"{path}, line 1: the header says that the vectors have no dimensions")
    table = GrowingTable(width, min(wanted, 2 * source.stored_size // size))
    words: list[str] = []
    rest = b""
    while len(words) < wanted:
        block = source.read(min(BLOCK, (wanted - len(words)) * size))
        if not block or len(rest) > MAX_WORD + size:
            raise ValueError(
                f"{path}: the header says {declared} rows, but row {len(words) + 1} is cut short"
            )
        data = rest + block
        room = table.rows(len(words), min(len(words) + len(data) // size, wanted))
        used, spelled = parse_records(data, room)
        words += split_words(request.decode(spelled, request.encoding, "row", len(words), " "), " ")
        rest = data[used:]
    if wanted == declared and (rest + source.read(MAX_WORD)).strip(b"\r\n"):
        raise ValueError(f"{path}: the header says {declared} rows, but more data follows them")
    request.check_words(words, allowed=1)
    vectors = table.finish(wanted)
    return Contents(words, vectors if sys.byteorder == "little" else vectors.byteswap(True))


def read_npz(request: Request) -> Contents:
    path, limit = request.path, request.limit
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                assert archive.zip
                for info in map(archive.zip.getinfo, ["words.npy", "vectors.npy"]):
                    inflation = 1 if info.compress_type == zipfile.ZIP_STORED else _INFLATION
                    size = min(info.file_size, inflation * os.path.getsize(path))
                    with archive.zip.open(info) as member:
                        check_npy(member, size, info.filename)
                words, vectors = archive["words"], archive["vectors"]
        except _DAMAGE as error:
            raise ValueError(
                f"{path}: expected an archive of the plain arrays 'words' and 'vectors' ({error})"
            ) from None
    if words.dtype.kind != "U" or words.ndim != 1 or vectors.shape[:1] != words.shape:
        raise ValueError(f"{path}: 'words' must hold one string for each row of 'vectors'")
    if words.size and words.view(f"{words.dtype.byteorder}u4").max() > sys.maxunicode:
        raise ValueError(f"{path}: 'words' is not Unicode text")
    return Contents(words[:limit].tolist(), vectors if limit is None else vectors[:limit].copy())


def check_npy(file: IO[bytes], size: int, name: object) -> None:
    """NumPy allocates what a header declares, so that is first held to the limits and `size`."""
    old = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    check_size(shape[0] if shape else 1, math.prod(shape[1:]), name)
    declared = math.prod(shape) * dtype.itemsize
    if not dtype.hasobject and not 0 < declared <= min(size, 4 * MAX_NUMBERS):
        raise ValueError(f"{name} declares {declared:,} bytes, and has {size:,}")
