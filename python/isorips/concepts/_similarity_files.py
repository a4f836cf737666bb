"""Files of word pairs with the scores that people gave them."""

import numpy as np

from isorips._io import FilePath, NumberRule, WordTable, is_missing, is_number, warn_left_out

_SCORE_NAMES = ("score", "sim", "rel", "mean", "human", "gold", "rating", "average")


def read_word_similarity(
    path: FilePath, *, encoding: str = "utf-8"
) -> list[tuple[str, str, float]]:
    """Reads a word-similarity set. A warning names any title or row that is left out.

    Parameters
    ----------
    path : path
        Two words and a score a line, separated by tabs, semicolons, commas, bars or spaces.
        A line that starts with "#" is a comment. With further columns, a header must name the
        score's.
    encoding : str
        Of the file.

    Returns
    -------
    list of (word, word, score)
    """
    table = WordTable(path, encoding, _is_row)
    for row in table.rows:
        if row[1][0].startswith("#") and _is_row(row[1]) and len(row[1]) == table.width:
            table.note(row, ", as a comment")
    table.rows = [row for row in table.rows if not row[1][0].startswith("#")]

    def is_header(cells: list[str]) -> bool:
        named = [cell for cell in cells if cell and not is_missing(cell)]
        return len(named) > 2 and table.width - len(cells) in (0, 1) and not _is_row(cells)

    line = table.start(is_header)
    full = [cells for _, cells in table.rows if len(cells) == table.width]
    if not full:
        raise ValueError(f"{path}: expected lines of two words and a score")
    columns, header = list(zip(*full, strict=True)), table.header
    numbers = [i for i, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(full)]
    words = [i for i, cells in enumerate(columns) if i not in numbers and any(cells)]
    named = [i for i in numbers if header and header[i].lower().startswith(_SCORE_NAMES)]
    scores = named[:1] or [i for i in numbers if i or not _counts_rows(columns[0])] or numbers
    if len(scores) != 1 or len(words) < 2 or (len(words) > 2 and not header):
        raise ValueError(
            f"{path}, line {line}: cannot tell which cells are the two words and the score; "
            "keep three columns, or name one 'score' in a header"
        )
    if header and not named:
        table.note((line, header), ", as a header")
    first, second, cells = zip(*table.columns(*words[:2], *scores), strict=True)
    values = NumberRule().read(cells, lambda i: f"{path}, line {table.rows[i][0]}: the score")
    for (line, _), a, b, sound in zip(table.rows, first, second, np.isfinite(values), strict=True):
        if not (a and b and sound):
            raise ValueError(f"{path}, line {line}: expected two words and a finite score")
    warn_left_out(path, table.notes)
    return list(zip(first, second, values.tolist(), strict=True))


def _is_row(cells: list[str]) -> bool:
    """Also one whose score is missing, which is then refused, and not taken for a title."""
    return len(cells) > 2 and (any(map(is_number, cells)) or (all(cells) and is_missing(cells[-1])))


def _counts_rows(cells: tuple[str, ...]) -> bool:
    return any(cells == tuple(map(str, range(first, first + len(cells)))) for first in (0, 1))
