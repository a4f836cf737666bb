"""Files: one opener, one decoder, one table reader, and the writers."""

from isorips._io._decoding import MAX_LINE, Where, decode, line_blocks, read_lines, utf8_blocks
from isorips._io._streams import BLOCK, ByteSource, FilePath, open_bytes, starts_with
from isorips._io._writers import as_text, atomic_binary_writer, atomic_writer, from_text, write_tsv

__all__ = [
    "BLOCK",
    "MAX_LINE",
    "ByteSource",
    "FilePath",
    "Where",
    "as_text",
    "atomic_binary_writer",
    "atomic_writer",
    "decode",
    "from_text",
    "line_blocks",
    "open_bytes",
    "read_lines",
    "starts_with",
    "utf8_blocks",
    "write_tsv",
]
