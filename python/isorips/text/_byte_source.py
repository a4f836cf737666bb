"""The bytes of a file or of standard input, gzipped or not, with a look ahead."""

from __future__ import annotations

import gzip
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedIOBase
from typing import Any

from isorips._files import FilePath

BLOCK = 1 << 20  # bytes read at a time: enough to repay a call, and still in cache when parsed


class ByteSource:
    def __init__(self, file: Any, stored_size: int, seekable: bool) -> None:
        self._file: BufferedIOBase = file
        self._ahead = b""
        self._seekable = seekable
        self.stored_size = stored_size
        """The file's size on disk, or 0 for a pipe."""

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self.unread(data)
        return data

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def read(self, size: int) -> bytes:
        """Fewer bytes only at the end."""
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        return data + self._file.read(size - len(data))

    def readinto(self, buffer: memoryview) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def skip(self, size: int) -> int:
        """Passes over bytes, and returns how many there were."""
        done = len(self.read(min(size, len(self._ahead))))
        if self._seekable:
            step = min(size - done, self.stored_size - self._file.tell())
            self._file.seek(step, os.SEEK_CUR)
            return done + step
        while data := self.read(min(size - done, BLOCK)):
            done += len(data)
        return done


@contextmanager
def open_source(path: FilePath) -> Iterator[ByteSource]:
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        status = None if path == "-" else os.fstat(file.fileno())
        size = status.st_size if status and stat.S_ISREG(status.st_mode) else 0
        source = ByteSource(file, size, size > 0)
        if source.peek(3) != b"\x1f\x8b\x08":
            yield source
            return
        reader, fault = _gzip_library()
        try:
            with reader(fileobj=source, mode="rb") as unzipped:
                yield ByteSource(unzipped, size, False)
        except (EOFError, gzip.BadGzipFile, fault) as error:
            raise ValueError(f"{path}: damaged gzip file ({error})") from None


def _gzip_library() -> tuple[Any, Any]:
    """ISA-L inflates several times faster than zlib, but is not built for every processor."""
    try:
        from isal import igzip, isal_zlib
    except ImportError:
        return gzip.GzipFile, zlib.error
    return igzip.IGzipFile, isal_zlib.error
