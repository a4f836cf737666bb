"""Files: one opener, one decoder, one table reader, and the writers."""

from isorips._io._barcodes import BAR_WRITERS, in_ripser_order
from isorips._io._decoding import MAX_LINE, Where, decode, line_blocks, read_lines, utf8_blocks
from isorips._io._layouts import NOT_COORDINATES, PointFile
from isorips._io._numbers import NumberRule, is_missing, is_number, is_text
from isorips._io._parquet import (
    ParquetTable,
    arrow,
    as_strings,
    is_parquet,
    parquet_writer,
    table_reader,
)
from isorips._io._point_files import FORMATS, full_format, read_points
from isorips._io._rows import SEPARATORS, SPACES, Row, find_separator, split_line, split_rows
from isorips._io._streams import BLOCK, ByteSource, FilePath, open_bytes, starts_with
from isorips._io._tables import OPENING, TableReader, find_column, name_key
from isorips._io._word_tables import WordTable, warn_left_out
from isorips._io._writers import as_text, atomic_binary_writer, atomic_writer, from_text, write_tsv

__all__ = [
    "BAR_WRITERS",
    "BLOCK",
    "FORMATS",
    "MAX_LINE",
    "NOT_COORDINATES",
    "OPENING",
    "SEPARATORS",
    "SPACES",
    "ByteSource",
    "FilePath",
    "NumberRule",
    "ParquetTable",
    "PointFile",
    "Row",
    "TableReader",
    "Where",
    "WordTable",
    "arrow",
    "as_strings",
    "as_text",
    "atomic_binary_writer",
    "atomic_writer",
    "decode",
    "find_column",
    "find_separator",
    "from_text",
    "full_format",
    "in_ripser_order",
    "is_missing",
    "is_number",
    "is_parquet",
    "is_text",
    "line_blocks",
    "name_key",
    "open_bytes",
    "parquet_writer",
    "read_lines",
    "read_points",
    "split_line",
    "split_rows",
    "starts_with",
    "table_reader",
    "utf8_blocks",
    "warn_left_out",
    "write_tsv",
]
