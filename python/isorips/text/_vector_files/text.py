"""Text files of vectors. One thread reads blocks of lines, and all parse them into place."""

import codecs
import sys
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isorips._io import ByteSource, decode, utf8_blocks
from isorips._threads import ordered_starmap
from isorips.text._vector_files._numbers import PADDING, count_rows, parse_rows
from isorips.text._vector_files.contents import Contents, GrowingTable, Request, check_size
from isorips.text._vector_files.layout import (
    FILLER,
    Dialect,
    Layout,
    Line,
    find_layout,
    without_quotes,
)
from isorips.text._vector_files.writers import split_words, unescape

MAX_LINE = 1 << 21  # bytes
_SAMPLE_LINES = 30
_SAMPLE_BYTES = 1 << 13  # past this, a few lines are enough
_FEW_LINES = 6


def read_text(source: ByteSource, request: Request) -> Contents:
    path, done = request.path, 0

    def where(line: int) -> str:
        return f"{path}, line {done + line}"

    errors, limit = request.errors or "strict", (MAX_LINE - 1, f"{MAX_LINE - 1:,} bytes")
    blocks = utf8_blocks(source, where, request.encoding, errors, limit=limit, padding=PADDING)
    opening = PADDING
    sample: list[Line] = []
    for block in blocks:
        opening = opening.removesuffix(PADDING) + block
        if _add_lines(sample, block, done) or len(opening) >= 2 * MAX_LINE:
            break
        done += block.count(b"\n")
    if not sample:
        raise ValueError(f"{path}: no word vectors in the file")
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and "\0" in sample[0][1]:
        decode(opening, lambda _: f"{path}, line 1", errors="strict")  # raises, naming the cause
    layout = find_layout(sample, path)
    width, dialect = layout.width, layout.dialect
    if layout.declared:
        check_size(request.wanted(layout.declared[1]), width, f"{path}, line {layout.declared[0]}")
    *above, body = opening.split(b"\n", layout.first - 1)
    names = above[layout.names - 1] + b"\n" if layout.names else None
    table = GrowingTable(width, _expected_rows(source, request, layout, body))
    done, rows, most = len(above), 0, request.limit or sys.maxsize

    def tasks() -> Iterator[tuple[Any, ...] | None]:
        nonlocal done, rows
        for text in chain([body] if body != PADDING else [], blocks):
            if names:  # tables that were joined repeat them
                text = (b"\n" + text).replace(b"\n" + names, b"\n\n")[1:]
            stop, lines, count = count_rows(text, 0, len(text) - len(PADDING), dialect, most - rows)
            count = min(count, stop // (2 * width) + 1)  # or else a row is too short
            check_size(rows + count, width, f"{path}, line {done + lines}")
            if rows + count > len(table):
                yield None  # the table is about to move, so no thread may still write into it
            yield text, stop, done, dialect, table.rows(rows, rows + count), request
            done, rows = done + lines, rows + count
            if rows == most:
                break

    words = list(chain.from_iterable(ordered_starmap(_parse, tasks(), request.threads)))
    if layout.declared and rows != request.wanted(layout.declared[1]):
        raise ValueError(
            f"{path}, line {layout.declared[0]}: the header says {layout.declared[1]} rows, "
            f"but the file has {'at least ' * (rows == most)}{rows}"
        )
    request.check_words(words, allowed=0)  # one broken word may be a spreadsheet's only umlaut
    if not (dialect.quoted or dialect.raw):
        words = without_quotes(words)
    vectors = table.finish(rows)
    return Contents(words, vectors[:, layout.order] if layout.order else vectors)


def _add_lines(sample: list[Line], block: bytes, done: int) -> bool:
    """Adds those that are not empty, up to enough to judge the layout by, and says if they are."""
    for number, data in enumerate(BytesIO(block.removesuffix(PADDING)), done + 1):
        if (line := data.decode(errors="replace").rstrip("\r\n")).strip(FILLER):
            sample.append((number, line))
            short = sum(len(text) for _, text in sample) < _SAMPLE_BYTES
            if len(sample) >= (_SAMPLE_LINES if short else _FEW_LINES):
                return True
    return False


def _expected_rows(source: ByteSource, request: Request, layout: Layout, text: bytes) -> int:
    """A guess. Rows that are never filled take no memory, and too few are added to."""
    if layout.declared:
        rows = min(layout.declared[1], source.stored_size // layout.width)
    else:
        step = max(len(text) // max(text.count(b"\n"), 1), 2 * layout.width)
        rows = source.stored_size * 9 // (8 * step)
    return request.wanted(rows)


def _parse(
    text: bytes, stop: int, done: int, dialect: Dialect, out: NDArray[np.float32], request: Request
) -> list[str]:
    """Fills `out` from a block that follows `done` lines, and returns its words."""
    words: list[str] = []
    start = 0
    while True:
        at, lines, spelled = parse_rows(text, start, stop, dialect, out[len(words) :])
        try:
            found = spelled.decode()
        except UnicodeDecodeError:  # the words alone do not show which line it is
            request.decode(text[start:at], "utf-8", "line", done, "\n")
            found = spelled.decode(errors=request.errors or "backslashreplace")
        words += split_words(found, "\n")
        if at == stop:
            return words
        end, done = text.index(b"\n", at), done + lines + 1
        line = request.decode(text[at:end], "utf-8", "line", done - 1, "\n").rstrip("\r")
        word, values = dialect.row(line, out.shape[1], f"{request.path}, line {done}")
        out[len(words)] = values
        words.append(unescape(word))
        start = end + 1
