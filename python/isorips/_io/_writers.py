"""Files that are written whole or not at all, and tables in which users' text stays text."""

import gzip
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedWriter, FileIO, TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from isorips._io._rows import OLD_FEED
from isorips._io._streams import FilePath

_FORMULA = re.compile(r"'*(?![-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\Z)[-=+@\t\r]", re.ASCII)
_FIRST_MARKS = frozenset("'-=+@\t\r")
_CSV_MARKS = re.compile('[,;"\t\r\n]|^ ')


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


class Drafts:
    """Files that take their names together, once every one of them is complete and closed."""

    def __init__(self) -> None:
        self._finals: dict[Path, Path] = {}

    def __enter__(self) -> "Drafts":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self._rename()
        finally:
            for draft in self._finals:
                draft.unlink(missing_ok=True)

    def _rename(self) -> None:
        try:
            for draft, final in self._finals.items():
                draft.replace(final)
        except (KeyboardInterrupt, SystemExit):  # it must not leave a new file beside an old one
            self._finals = {draft: final for draft, final in self._finals.items() if draft.exists()}
            self._rename()
            raise

    @contextmanager
    def text(self, path: FilePath) -> Iterator[TextIO]:
        """`binary` for UTF-8 text."""
        with self.binary(path) as raw, TextIOWrapper(raw, "utf-8", newline="") as file:
            yield file

    @contextmanager
    def binary(self, path: FilePath) -> Iterator[BinaryIO]:
        """A file that is gzipped if it is named .gz."""
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device cannot be replaced
            with BufferedWriter(_Sink(path, path)) as stream:
                yield stream
            return
        final = Path(path).resolve()
        draft = final.with_name(f".isorips-{os.urandom(6).hex()}.part")
        self._finals[draft] = final
        try:
            draft.touch(exist_ok=False)
        except OSError as error:
            del self._finals[draft]
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        if final.exists():
            shutil.copymode(final, draft)
        with BufferedWriter(_Sink(draft, path)) as raw:
            zipped = Path(path).suffix.lower() == ".gz"
            with gzip.GzipFile(final.name, "wb", 6, raw) if zipped else raw as sink:
                yield cast("BinaryIO", sink)


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[TextIO]:
    """`atomic_binary_writer` for UTF-8 text."""
    with Drafts() as drafts, drafts.text(path) as file:
        yield file


@contextmanager
def atomic_binary_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A file, gzipped if named .gz, that takes its name only once it is complete."""
    with Drafts() as drafts, drafts.binary(path) as file:
        yield file


def as_text(cells: Iterable[str]) -> list[str]:
    """Users' cells, with an apostrophe before any that a spreadsheet would run as a formula.

    A cell that already looks so guarded gets one too, so that `from_text` can always take it off.
    """
    return [
        f"'{cell}" if cell[:1] in _FIRST_MARKS and _FORMULA.match(cell) else cell for cell in cells
    ]


def from_text(cells: list[str]) -> list[str]:
    """Undoes `as_text`. Any other apostrophe stays."""
    for cell in cells:
        if cell and cell[0] == "'":  # few rows have one, and the rest need no copy
            return [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
    return cells


def write_tsv(file: TextIO, rows: Iterable[Sequence[str]]) -> None:
    """Quotes the cells that hold a tab, a line break or a quotation mark, as spreadsheets do.

    A file named .csv gets CSV. A spreadsheet would split its TSV at the commas within sentences,
    and run whatever followed one as a formula.
    """
    commas = str(getattr(file, "name", "")).lower().endswith((".csv", ".csv.gz"))
    for row in rows:
        if commas:
            line = ",".join(_quoted(cell) if _CSV_MARKS.search(cell) else cell for cell in row)
        elif _needs_quotes(line := "\t".join(row), len(row) - 1):
            # Only quoting every cell tells such a row from two with bare marks, or from 0.2's.
            every = ("\n" in line and line.count("\t") >= len(row)) or OLD_FEED in line
            line = "\t".join(_quoted(c) if every or _needs_quotes(c) else c for c in row)
        file.write(line + "\n" if line else '""\n')


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _needs_quotes(text: str, tabs: int = 0) -> bool:
    return '"' in text or "\n" in text or "\r" in text or text.count("\t") > tabs
