"""Reading lines in bounded memory, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BufferedIOBase, BufferedWriter, FileIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

FilePath = str | os.PathLike[str]

MAX_LINE = 1 << 20  # characters
_BLOCK = 1 << 18  # bytes; less than MAX_LINE, so only a line that spans blocks can pass the limit


def _open(path: FilePath) -> AbstractContextManager[BinaryIO | BufferedIOBase]:
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if Path(path).suffix.lower() == ".gz" else open(path, "rb")


def line_blocks(path: FilePath, encoding: str = "utf-8", offset: int = 0) -> Iterator[list[str]]:
    """The lines of a file without their ends, many at a time. "-" is standard input.

    A carriage return ends a line only in a file without line feeds, and U+2028 and its kind
    never do: each occurs inside real sentences, where a split would shift every later row.
    An `offset` is the byte after a line feed, from which lines are then read and counted.
    """
    decoder = codecs.getincrementaldecoder(encoding)()
    done, rest, end, more = 0, "", "\n" if offset else "", True
    with _open(path) as file:
        if offset:
            file.seek(offset)
        while more:
            try:
                data = file.read(_BLOCK)
                more = bool(data)
                text = rest + decoder.decode(data, final=not more)
            except UnicodeDecodeError as error:
                line = done + error.object[: error.start].count(b"\n") + 1
                raise ValueError(
                    f"{path}, line {line}: not {encoding} text; "
                    "save the file as UTF-8, or name its encoding"
                ) from None
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise ValueError(f"{path}: damaged gzip file ({error})") from None
            if not end:
                text = text.removeprefix("\ufeff")
                end = "\n" if "\n" in text else "\r" if "\r" in text[:-1] else ""
            lines = text.split(end or "\n")
            if len(lines[0]) > MAX_LINE:
                raise ValueError(f"{path}, line {done + 1}: longer than {MAX_LINE:,} characters")
            rest = lines.pop() if more or not lines[-1] else ""
            done += len(lines)
            if lines:
                yield [line.rstrip("\r") for line in lines] if "\r" in text else lines


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of `line_blocks`, one by one."""
    return chain.from_iterable(line_blocks(path, encoding))


class _Sink(FileIO):
    """A file whose errors, such as a full disk, carry the name that its user knows."""

    def __init__(self, path: FilePath, shown: FilePath) -> None:
        super().__init__(path, "w")
        self.name = os.fspath(shown)

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.name) from None


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[TextIO]:
    """`atomic_binary_writer` for UTF-8 text."""
    with atomic_binary_writer(path) as raw, TextIOWrapper(raw, "utf-8", newline="") as file:
        yield file


@contextmanager
def atomic_binary_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A file, gzipped if named .gz, that takes its name only once it is complete."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device cannot be replaced
        with BufferedWriter(_Sink(path, path)) as stream:
            yield stream
        return
    final = Path(path).resolve()
    draft = final.with_name(f".isorips-{os.urandom(6).hex()}.part")
    try:
        try:
            draft.touch(exist_ok=False)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        if final.exists():
            shutil.copymode(final, draft)
        with BufferedWriter(_Sink(draft, path)) as raw:
            zipped = Path(path).suffix.lower() == ".gz"
            with gzip.GzipFile(final.name, "wb", 6, raw) if zipped else raw as sink:
                yield cast("BinaryIO", sink)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
