"""The bytes of a file or of standard input, gzipped or not, with a look ahead."""

import gzip
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedIOBase
from typing import Any

FilePath = str | os.PathLike[str]

BLOCK = 1 << 20  # bytes read at a time: enough to repay a call, and still in cache when parsed


class ByteSource:
    def __init__(self, file: Any, stored_size: int, seekable: bool) -> None:
        self._file: BufferedIOBase = file
        self._ahead = b""
        self.seekable = seekable
        """Whether `skip` is free. It is not in a pipe or in gzip."""
        self.stored_size = stored_size
        """The file's size on disk, or 0 for a pipe."""

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self.unread(data)
        return data

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def read(self, size: int = -1) -> bytes:
        """Fewer bytes only at the end. With no `size`, all that are left."""
        data = self._ahead[: size if size >= 0 else None]
        self._ahead = self._ahead[len(data) :]
        if self.stored_size or size < 0:
            return data + self._file.read(max(size - len(data), -1))
        # One `read` would wait on a stalled pipe without handling a signal that had come.
        pieces, missing = [data], size - len(data)
        while missing and (piece := self._file.read1(min(missing, BLOCK))):
            pieces.append(piece)
            missing -= len(piece)
        return b"".join(pieces)

    def readinto(self, buffer: memoryview) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def skip(self, size: int) -> int:
        """Passes over bytes, and returns how many there were."""
        done = len(self.read(min(size, len(self._ahead))))
        if self.seekable:
            step = min(size - done, self.stored_size - self._file.tell())
            self._file.seek(step, os.SEEK_CUR)
            return done + step
        while data := self.read(min(size - done, BLOCK)):
            done += len(data)
        return done


@contextmanager
def open_bytes(path: FilePath) -> Iterator[ByteSource]:
    """Opens a file, or standard input for "-". Gzip is told by its signature, not by the name."""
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


def starts_with(path: FilePath, signature: bytes) -> bool:
    """Whether a regular file opens with these bytes. A pipe is left unread."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(signature)) == signature


def _gzip_library() -> tuple[Any, Any]:
    """ISA-L inflates several times faster than zlib, but is not built for every processor."""
    try:
        from isal import igzip, isal_zlib
    except ImportError:
        return gzip.GzipFile, zlib.error
    return igzip.IGzipFile, isal_zlib.error
