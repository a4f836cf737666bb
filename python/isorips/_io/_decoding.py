"""From bytes to lines of text, in bounded memory."""

import codecs
import re
from collections.abc import Callable, Generator, Iterator
from io import BytesIO
from itertools import chain

from isorips._io._streams import BLOCK, ByteSource, FilePath, open_bytes

MAX_LINE = 1 << 20  # characters
_LIMIT = f"{MAX_LINE:,} characters"
_NAME_IT = "or name its encoding (as with --encoding; in Python, encoding=)"
_FIRST_BLOCK = 1 << 16  # bytes; blocks double from here, so that a look at the top is cheap
_CR_LINE = re.compile(rb"[^\r\n]*[\r\n]|[^\r\n]+")

Where = Callable[[int], str]
"""Names, for a message, the nth line or row of the bytes at hand, counting from 1."""


def decode(
    data: bytes, where: Where, encoding: str = "utf-8", errors: str | None = None, end: str = "\n"
) -> str:
    """Text, or a ValueError that names the line. `errors` is None if the user cannot set it."""
    try:
        return data.decode(encoding, errors or "strict")
    except UnicodeError as error:
        raise _undecodable(error, where, encoding, errors, end) from None


def _undecodable(
    error: UnicodeError, where: Where, encoding: str, errors: str | None, end: str = "\n"
) -> ValueError:
    before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    return ValueError(
        f"{where(before.count(end.encode()) + 1)}: not {encoding} text; save the file as UTF-8, "
        + ("name its encoding, or set errors to 'replace'" if errors else _NAME_IT)
    )


def utf8_blocks(
    source: ByteSource,
    where: Where,
    encoding: str = "utf-8",
    errors: str | None = None,
    *,
    limit: tuple[int, str] = (4 * MAX_LINE + 1, _LIMIT),
    padding: bytes = b"",
    from_top: bool = True,
) -> Iterator[bytes]:
    """Whole lines, each ended by a line feed, and then `padding`.

    `limit` is a line's most bytes, and that bound as users know it. Other encodings are turned
    into UTF-8, and UTF-8 itself is not checked. `where` counts from the end of the last block.
    A carriage return ends a line only in a file without line feeds, and U+2028 and its kind never
    do: each occurs inside real sentences, where a split would shift every later row.
    """
    decoder = None
    if codecs.lookup(encoding).name != "utf-8":
        decoder = codecs.getincrementaldecoder(encoding)(errors or "strict")
    rest, line_end, more, size = b"", b"" if from_top else b"\n", True, min(_FIRST_BLOCK, BLOCK)
    while more:
        data = source.read(size)
        more, size = len(data) == size, min(2 * size, BLOCK)
        if decoder:
            try:
                data = decoder.decode(data, final=not more).encode()
            except UnicodeError as error:
                raise _undecodable(error, where, encoding, errors) from None
        if not line_end:
            data, rest = (rest + data).removeprefix(codecs.BOM_UTF8), b""
            line_end = _line_end(data)
        if line_end == b"\r":
            data = data.replace(b"\r", b"\n")
        if not more and (data or rest) and not data.endswith(b"\n"):
            data += b"\n"
        cut = data.rfind(b"\n") + 1
        if len(rest) + (data.find(b"\n") if cut else len(data)) > limit[0]:
            raise ValueError(f"{where(1)}: longer than {limit[1]}")
        if cut:
            yield b"".join([rest, memoryview(data)[:cut], padding])
            rest = b""
        rest += data[cut:]


def _line_end(top: bytes) -> bytes:
    """What ends the lines of a file that opens so, or nothing if that cannot be told yet."""
    return b"\n" if b"\n" in top else b"\r" if b"\r" in top[:-1] else b""


def raw_lines(path: FilePath) -> Generator[bytes, None, None]:
    """The lines that `read_lines` counts, as they are stored, with their ends.

    The encoding must spell line ends as ASCII does.
    """
    rest, line_end, size = b"", b"", min(_FIRST_BLOCK, BLOCK)
    with open_bytes(path) as source:
        while data := source.read(size):
            rest, size = rest + data, min(2 * size, BLOCK)
            line_end = line_end or _line_end(rest)
            lines = _CR_LINE.findall(rest) if line_end == b"\r" else BytesIO(rest).readlines()
            rest = lines.pop()
            yield from lines
    if rest:
        yield rest


def line_blocks(
    path: FilePath, encoding: str = "utf-8", offset: int = 0, *, keep_cr: bool = False
) -> Iterator[list[str]]:
    """The lines of a file without their ends, many at a time.

    An `offset` is the byte after a line feed, from which lines are then read and counted.
    `keep_cr` leaves the CR of a CRLF, which is text where it stands inside a quoted cell.
    """
    done = 0

    def where(line: int) -> str:
        return f"{path}, line {done + line}"

    with open_bytes(path) as source:
        source.skip(offset)
        for block in utf8_blocks(source, where, encoding, from_top=not offset):
            lines = decode(block, where).split("\n")[:-1]
            if len(lines[0]) > MAX_LINE:  # any later line lies within one block
                raise ValueError(f"{where(1)}: longer than {_LIMIT}")
            done += len(lines)
            yield [line.rstrip("\r") for line in lines] if not keep_cr and b"\r" in block else lines


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of `line_blocks`, one by one."""
    return chain.from_iterable(line_blocks(path, encoding))
