"""Spellings as sets of hashed letter groups, whose overlap finds names, numbers and cognates."""

import re
import zlib
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

_BITS = 256  # as the core expects
_IGNORED = re.compile("[\u0300-\u036f]|(?<=\\d)[.,](?=\\d)")  # accents, and marks in numbers
_DIGIT = re.compile(r"\d")


def _plain(word: str) -> str:
    if word.isascii() and word.isalpha():
        return word
    word = _IGNORED.sub("", normalize("NFD", word))
    # A number is right or wrong, so all its groups depend on the whole of it.
    return f"{zlib.crc32(word.encode(errors='replace')):08x}" if _DIGIT.search(word) else word


def letter_groups(words: Iterable[str]) -> NDArray[np.uint64]:
    """A row of bits for each word: one for each three letters in a row, its two edges counted."""
    plain = list(map(_plain, words))
    lengths = np.fromiter(map(len, plain), np.int64, len(plain))
    text = np.frombuffer(f" {' '.join(plain)} ".encode("utf-32-le", "replace"), "<u4")
    hashed = np.zeros(len(text) - 2, np.uint32)
    for shift in range(3):
        hashed = (hashed + text[shift : len(hashed) + shift]) * np.uint32(0x9E3779B1)
        hashed ^= hashed >> np.uint32(15)
    owners = np.repeat(np.arange(len(plain)), lengths)
    bits = (hashed[np.arange(len(owners)) + owners] % _BITS).astype(np.uint64)
    groups = np.zeros((len(plain), _BITS // 64), np.uint64)
    np.bitwise_or.at(groups, (owners, (bits // 64).astype(np.intp)), np.uint64(1) << bits % 64)
    return groups
