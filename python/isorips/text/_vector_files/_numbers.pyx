# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Rows of a word and its numbers, read and written without the GIL. Unusual rows are declined."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from cython cimport floating
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy
from libcpp.string cimport string

import numpy as np

cdef extern from *:
    """
    #include <charconv>
    #include <cstdint>
    template <class T> static char* shortest(char* at, T value) {
      return std::to_chars(at, at + 32, value).ptr;
    }
    static inline uint64_t eight_bytes(const char* at) {
      uint64_t bytes;
      memcpy(&bytes, at, 8);
      return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(bytes) : bytes;
    }
    """
    uint64_t eight_bytes(const char* at) nogil
    int trailing_zeros "__builtin_ctzll"(uint64_t bits) nogil
    char* shortest(char* at, float value) nogil
    char* shortest_double "shortest"(char* at, double value) nogil

cdef enum:
    MAX_POWER = 22  # the largest power of ten that a double holds exactly
    SLACK = 8  # bytes past the end of a number that may be looked at

PADDING = bytes(<int> SLACK)

cdef double[MAX_POWER + 1] powers = [float(10**n) for n in list(range(MAX_POWER + 1))]
cdef uint64_t[9] shifts = [10**n for n in list(range(9))]
cdef double[2] signs = [1.0, -1.0]  # a table, since a branch on the sign is a coin toss


cdef inline bint is_digit(char c) noexcept nogil:
    return <unsigned char> (c - 48) < 10


cdef inline bint parts(char c, char separator) noexcept nogil:
    return c == separator or (c == c'\t' and separator == c' ')


cdef inline uint64_t value_of(uint64_t digits) noexcept nogil:
    """Eight digits, a byte each and the first lowest, joined in twos, then fours, then all."""
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFULL
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFULL


cdef inline const char* number(const char* at, char mark, float* out) noexcept nogil:
    """Reads one decimal, and returns its end or NULL. Digits past the 18th cannot matter."""
    cdef bint negative = at[0] == c'-', downward
    cdef uint64_t mantissa = 0, full = 100000000000000000ULL
    cdef uint64_t digits, others
    cdef int exponent = 0, written = 0, count = 8
    cdef double value
    at += negative
    if not is_digit(at[0]):
        return NULL
    while is_digit(at[0]):
        if mantissa >= full:
            return NULL
        mantissa = 10 * mantissa + (at[0] - 48)
        at += 1
    if at[0] == mark:
        at += 1
        # Eight digits a step, since a loop of uneven length would end in a wrong guess.
        while count == 8 and mantissa < 10000000000ULL and is_digit(at[0]):
            digits = eight_bytes(at) ^ 0x3030303030303030ULL
            others = ((digits + 0x7676767676767676ULL) | digits) & 0x8080808080808080ULL
            count = trailing_zeros(others) >> 3 if others else 8
            mantissa = mantissa * shifts[count] + value_of(digits << (64 - 8 * count))
            exponent -= count
            at += count
        while is_digit(at[0]):
            if mantissa < full:
                mantissa = 10 * mantissa + (at[0] - 48)
                exponent -= 1
            at += 1
    if at[0] == c'e' or at[0] == c'E':
        downward = at[1] == c'-'
        at += 1 + (downward or at[1] == c'+')
        if not is_digit(at[0]):
            return NULL
        while is_digit(at[0]) and written < 1000:
            written = 10 * written + (at[0] - 48)
            at += 1
        exponent += -written if downward else written
    if not -2 * MAX_POWER <= exponent <= MAX_POWER:
        return NULL
    value = <double> <long long> mantissa
    if exponent < -MAX_POWER:
        value /= powers[MAX_POWER]
        exponent += MAX_POWER
    value = value / powers[-exponent] if exponent <= 0 else value * powers[exponent]
    out[0] = <float> (value * signs[negative])
    return at if isfinite(out[0]) else NULL


cdef struct Style:
    char separator
    char mark
    bint numbered  # a row opens with its number
    bint quoted  # quotation marks around a word are never part of it


cdef inline const char* past_filler(const char* at, Style style) noexcept nogil:
    while (
        at[0] == c' ' or at[0] == c'\t' or at[0] == c'\r' or at[0] == style.separator
        or (at[0] == c'"' and style.quoted)
    ):
        at += 1
    return at


cdef inline const char* parse_row(
    const char* at, Style style, float* out, Py_ssize_t width, string& words
) noexcept nogil:
    """Returns the start of the next line, or NULL for a row that is in any way unusual."""
    cdef Py_ssize_t column
    if style.numbered:
        while is_digit(at[0]):
            at += 1
        if not parts(at[0], style.separator):
            return NULL
        at += 1
    cdef bint enclosed = at[0] == c'"' and style.quoted
    cdef const char* start = at + enclosed
    at = start
    while at[0] != c'\n' and (at[0] != c'"' if enclosed else not parts(at[0], style.separator)):
        at += 1
    cdef const char* end = at
    if end == start or (enclosed and at[0] != c'"'):
        return NULL
    if start[0] == c' ' or (end - 1)[0] == c' ':
        return NULL
    at += enclosed
    for column in range(width):
        if not parts(at[0], style.separator):
            return NULL
        at += 1
        while at[0] == c' ':
            at += 1
        at = number(at, style.mark, out + column)
        if at == NULL:
            return NULL
    at = past_filler(at, style)
    if at[0] != c'\n':
        return NULL
    words.append(start, end - start)
    words.push_back(c'\n')
    return at + 1


cdef Style style_of(bytes text, Py_ssize_t start, Py_ssize_t stop, dialect) except *:
    """Also checks the promise that lets the loops run without bounds."""
    if not (0 <= start <= stop <= len(text) - SLACK and text[stop - 1:stop] == b"\n"):
        raise ValueError("the text must be whole lines, and then PADDING")
    # Where commas do both jobs, a number with a fraction is quoted, and so declined.
    mark = dialect.mark if dialect.mark != dialect.separator else "0"
    return Style(ord(dialect.separator), ord(mark), dialect.numbered, dialect.quoted)


def count_rows(bytes text, Py_ssize_t start, Py_ssize_t stop, dialect, Py_ssize_t most):
    """(end, lines, rows) of the lines that hold up to `most` rows. An empty line is no row."""
    cdef Style style = style_of(text, start, stop, dialect)
    cdef const char* first = text
    cdef const char* at = first + start
    cdef Py_ssize_t lines = 0, rows = 0
    with nogil:
        while at < first + stop and rows < most:
            at = past_filler(at, style)
            rows += at[0] != c'\n'
            lines += 1
            at = <const char*> memchr(at, c'\n', first + stop - at) + 1
    return at - first, lines, rows


def parse_rows(bytes text, Py_ssize_t start, Py_ssize_t stop, dialect, float[:, ::1] out):
    """Fills `out` up to the first row that it declines.

    Returns where it stopped, the lines before that, and the words, each with a line feed.
    """
    cdef Style style = style_of(text, start, stop, dialect)
    cdef const char* first = text
    cdef const char* at = first + start
    cdef const char* following
    cdef Py_ssize_t lines = 0, row = 0
    cdef Py_ssize_t room = 0 if dialect.word_last else out.shape[0]
    cdef string words
    with nogil:
        while at < first + stop:
            following = past_filler(at, style) + 1
            if (following - 1)[0] != c'\n':
                if row == room:
                    break
                following = parse_row(at, style, &out[row, 0], out.shape[1], words)
                if following == NULL:
                    break
                row += 1
            at = following
            lines += 1
    return at - first, lines, <bytes> words


def parse_records(bytes data, float[:, ::1] out):
    """Fills `out` from the whole records of word2vec binary: a word, a space and its floats.

    Returns the bytes used, and the words, each with its space. A line feed may lead a record.
    """
    cdef const char* first = data
    cdef const char* stop = first + len(data)
    cdef const char* at = first
    cdef const char* space
    cdef Py_ssize_t row, size = 4 * out.shape[1]
    cdef string words
    with nogil:
        for row in range(out.shape[0]):
            space = <const char*> memchr(at, c' ', stop - at)
            if space == NULL or stop - space <= size:
                break
            at += at[0] == c'\n'
            words.append(at, space + 1 - at)
            memcpy(&out[row, 0], space + 1, size)
            at = space + 1 + size
    return at - first, <bytes> words


def format_rows(const uint8_t[::1] letters, const int64_t[::1] starts, const floating[:, ::1] rows):
    """Lines of a word and the fewest digits that give each of its numbers back."""
    cdef Py_ssize_t i, j, size
    cdef float back
    cdef char* end
    if starts.shape[0] <= rows.shape[0]:
        raise ValueError("each row must have a word")
    for i in range(rows.shape[0] + 1):
        if not (starts[i - 1] if i else -1) < starts[i] <= letters.shape[0]:
            raise ValueError("each word must lie within the letters")
    size = starts[rows.shape[0]] - starts[0] + 25 * rows.shape[0] * rows.shape[1] + 32 + SLACK
    cdef uint8_t[::1] text = np.empty(size, np.uint8)
    cdef char* at = <char*> &text[0]
    with nogil:
        for i in range(rows.shape[0]):
            size = starts[i + 1] - starts[i] - 1
            memcpy(at, &letters[starts[i]], size)
            at += size
            for j in range(rows.shape[1]):
                at[0] = c' '
                if floating is float:
                    end = shortest(at + 1, rows[i, j])
                    end[0] = 0
                    # Readers go by way of a double, and can so round twice. `number` reads as
                    # they do, except where nine digits need a power past MAX_POWER.
                    if (
                        0 < fabs(rows[i, j]) < 1e-13
                        or number(at + 1, c'.', &back) == NULL
                        or back != rows[i, j]
                    ):
                        end = shortest_double(at + 1, <double> rows[i, j])
                    at = end
                else:
                    at = shortest_double(at + 1, rows[i, j])
            at[0] = c'\n'
            at += 1
    return (<char*> &text[0])[:at - <char*> &text[0]]
