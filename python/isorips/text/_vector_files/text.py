"""Text files of vectors. One thread reads blocks of lines, and all parse them into place."""

from __future__ import annotations

import codecs
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from isorips._io import BLOCK, ByteSource
from isorips.text._numbers import PADDING, count_rows, parse_rows
from isorips.text._vector_files.contents import Contents, GrowingTable, Request, check_size
from isorips.text._vector_files.layout import FILLER, Dialect, Layout, Line, find_layout
from isorips.text._vector_files.writers import split_words, unescape

MAX_LINE = 1 << 21  # bytes
_SAMPLE_LINES = 30
_SAMPLE_BYTES = 1 << 13  # past this, a few lines are enough
_FEW_LINES = 6


class _Fault(Exception):
    """Something wrong with the bytes, so many lines past the blocks that were handed out."""

    def __init__(self, lines: int, too_long: bool) -> None:
        self.lines, self.too_long = lines, too_long

    def error(self, request: Request, done: int) -> ValueError:
        place = f"line {done + self.lines + 1}"
        if self.too_long:
            return ValueError(f"{request.path}, {place}: longer than {MAX_LINE - 1:,} bytes")
        return request.undecodable(place)


def read_text(source: ByteSource, request: Request) -> Contents:
    blocks = _blocks(source, request)
    opening, layout = _opening(blocks, request)
    path, width, dialect = request.path, layout.width, layout.dialect
    if layout.declared:
        check_size(request.wanted(layout.declared[1]), width, f"{path}, line {layout.declared[0]}")
    *above, body = opening.split(b"\n", layout.first - 1)
    names = above[layout.names - 1] + b"\n" if layout.names else None
    table = GrowingTable(width, _expected_rows(source, request, layout, body))
    words: list[str] = []
    pending: deque[Future[list[str]]] = deque()
    done, rows, most = len(above), 0, request.limit or sys.maxsize

    def settle(keep: int = 0) -> None:
        while len(pending) > keep:
            words.extend(pending[0].result())  # a failed block stays first, and is raised again
            pending.popleft()

    with ThreadPoolExecutor(request.threads) as pool:
        try:
            for text in chain([body] if body != PADDING else [], blocks):
                if names:  # tables that were joined repeat them
                    text = (b"\n" + text).replace(b"\n" + names, b"\n\n")[1:]
                stop, lines, count = count_rows(
                    text, 0, len(text) - len(PADDING), dialect, most - rows
                )
                count = min(count, stop // (2 * width) + 1)  # or else a row is too short
                check_size(rows + count, width, f"{path}, line {done + lines}")
                settle(0 if rows + count > len(table) else 2 * request.threads)
                task = text, stop, done, dialect, table.rows(rows, rows + count), request
                if request.threads == 1:
                    words += _parse(*task)
                else:
                    pending.append(pool.submit(_parse, *task))
                done, rows = done + lines, rows + count
                if rows == most:
                    break
        except _Fault as fault:
            raise fault.error(request, done) from None
        finally:
            settle()  # an earlier line's error comes first
    if layout.declared and rows != request.wanted(layout.declared[1]):
        raise ValueError(
            f"{path}, line {layout.declared[0]}: the header says {layout.declared[1]} rows, "
            f"but the file has {'at least ' * (rows == most)}{rows}"
        )
    vectors = table.finish(rows)
    return Contents(words, vectors[:, layout.order] if layout.order else vectors)


def _blocks(source: ByteSource, request: Request) -> Iterator[bytes]:
    """Whole lines in UTF-8, each ended by a line feed, and then PADDING."""
    decoder = None
    if codecs.lookup(request.encoding).name != "utf-8":
        decoder = codecs.getincrementaldecoder(request.encoding)(request.errors)
    rest, line_end, more, size = b"", b"", True, min(BLOCK, 1 << 16)
    while more:
        data = source.read(size)
        more, size = len(data) == size, min(2 * size, BLOCK)
        if decoder:
            try:
                data = decoder.decode(data, final=not more).encode()
            except UnicodeError as error:
                before = (
                    error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                )
                raise _Fault(before.count(b"\n"), too_long=False) from None
        if not line_end:
            data, rest = (rest + data).removeprefix(codecs.BOM_UTF8), b""
            line_end = b"\n" if b"\n" in data else b"\r" if b"\r" in data[:-1] else b""
        if line_end == b"\r":
            data = data.replace(b"\r", b"\n")
        if not more and not data.endswith(b"\n"):
            data += b"\n"
        cut = data.rfind(b"\n") + 1
        if len(rest) + (data.find(b"\n") if cut else len(data)) >= MAX_LINE:
            raise _Fault(0, too_long=True)
        if cut:
            yield b"".join([rest, memoryview(data)[:cut], PADDING])
            rest = b""
        rest += data[cut:]


def _opening(blocks: Iterator[bytes], request: Request) -> tuple[bytes, Layout]:
    """The first blocks as one, and what their lines say of the file."""
    text, start, number, size = PADDING, 0, 0, 0
    sample: list[Line] = []
    while len(sample) < (_SAMPLE_LINES if size < _SAMPLE_BYTES else _FEW_LINES):
        end = text.find(b"\n", start)
        if end < 0:
            try:
                block = next(blocks, None) if len(text) < 2 * MAX_LINE else None
            except _Fault as fault:
                raise fault.error(request, number) from None
            if block is None:
                break
            text = text.removesuffix(PADDING) + block
            continue
        line, start, number = text[start:end].decode(errors="replace"), end + 1, number + 1
        if line.strip(FILLER):
            sample.append((number, line.rstrip("\r")))
            size += len(line)
    if not sample:
        raise ValueError(f"{request.path}: no word vectors in the file")
    if sample[0][1].startswith("\ufffd\ufffd") and "\0" in sample[0][1]:  # as UTF-16 opens
        raise request.undecodable("line 1")
    return text, find_layout(sample, request.path)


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
    at, first = 0, done
    try:
        while True:
            at, lines, spelled = parse_rows(text, at, stop, dialect, out[len(words) :])
            words += split_words(spelled.decode("utf-8", request.errors), "\n")
            if at == stop:
                return words
            end, done = text.index(b"\n", at), done + lines + 1
            line = text[at:end].decode("utf-8", request.errors).rstrip("\r")
            word, values = dialect.row(line, out.shape[1], f"{request.path}, line {done}")
            out[len(words)] = values
            words.append(unescape(word))
            at = end + 1
    except UnicodeDecodeError:
        raise request.undecodable(f"line {first + _readable_lines(text) + 1}") from None


def _readable_lines(text: bytes) -> int:
    try:
        return text.decode().count("\n")
    except UnicodeDecodeError as error:
        return text.count(b"\n", 0, error.start)
