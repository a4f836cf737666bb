"""Stop words from a list, a file or the name of a language."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.resources import files

from isorips._io import FilePath, read_lines
from isorips.text._vocabulary.languages import CODES

Stopwords = Iterable[str] | FilePath | None

_WITH_REGION = re.compile(r"([a-z]{2})[-_](?:[a-z]{2}|hans|hant)")


def stopword_set(stopwords: Stopwords) -> frozenset[str]:
    """The words meant. A string is a language if one has that name, and else a file."""
    if not isinstance(stopwords, str | os.PathLike):
        return frozenset(word.strip() for word in (() if stopwords is None else stopwords))
    if not isinstance(stopwords, str):
        return read_stopwords(stopwords)
    if words := _of_language(stopwords.strip().lower()):
        return words
    if stopwords == "-" or (os.path.exists(stopwords) and not os.path.isdir(stopwords)):
        return read_stopwords(stopwords)
    import stopwordsiso

    raise ValueError(
        "stop words must be a list of words, a file or a language, and "
        f"{stopwords!r} is neither a file nor one of {', '.join(sorted(stopwordsiso.langs()))}"
    )


@lru_cache
def _of_language(name: str) -> frozenset[str]:
    """Our list of function words, or else that of stopwords-iso, or else no words."""
    name = regional[1] if (regional := _WITH_REGION.fullmatch(name)) else name
    code = CODES.get(name) or name
    if code not in CODES.values():
        return frozenset()
    code = "no" if code in ("nb", "nn") else code  # one list has both forms of Norwegian
    own = files("isorips.text._vocabulary") / "function_words" / f"{code}.txt"
    if own.is_file():
        return frozenset(own.read_text("utf-8").split())
    import stopwordsiso

    return stopword_set(stopwordsiso.stopwords(code))


def stopword_pair(stopwords: Sequence[Stopwords] | None) -> list[frozenset[str] | None]:
    """Each side's stop words, or None where it has none."""
    if stopwords is None:
        return [None, None]
    if isinstance(stopwords, str) or len(stopwords) != 2:
        raise TypeError("stopwords must be a pair: (source words, target words)")
    return [None if side is None else stopword_set(side) for side in stopwords]


def read_stopwords(path: FilePath) -> frozenset[str]:
    """Words delimited by line ends, spaces, commas or semicolons. "#" and "|" start comments."""
    lines = (line.partition("#")[0].partition("|")[0] for line in read_lines(path))
    separators = str.maketrans(',;"', "   ")
    return frozenset(word for line in lines for word in line.translate(separators).split())
