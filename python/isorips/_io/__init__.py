"""Files: one opener, one decoder, one table reader, and the writers."""

from ._barcodes import BAR_WRITERS, in_ripser_order
from ._decoding import decode, line_blocks, raw_lines, read_lines, utf8_blocks
from ._layouts import NOT_COORDINATES, PointFile
from ._numbers import NumberRule, counts_up, is_missing, is_number, is_text
from ._parquet import ParquetTable, arrow, as_strings, is_parquet, table_reader, table_writer
from ._point_files import FORMATS, full_format, read_points
from ._rows import SPACES, Row, find_separator, split_line
from ._streams import BLOCK, ByteSource, FilePath, open_bytes, starts_with
from ._tables import TableReader, find_column
from ._word_tables import WordTable, warn_left_out
from ._writers import Drafts, as_text, atomic_binary_writer, atomic_writer, write_tsv
