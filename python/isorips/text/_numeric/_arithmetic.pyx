# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""The loops that normalise a table and build words from their parts, all without the GIL."""

from cython cimport floating
from libc.math cimport NAN, fabs, isfinite, sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

import numpy as np


cdef bint rise_within(const int64_t[::1] offsets, int64_t step, int64_t size) noexcept nogil:
    """Whether each offset is at least `step` past the last, and all lie from 0 to `size`."""
    cdef Py_ssize_t i
    cdef int64_t least = 0
    for i in range(offsets.shape[0]):
        if not least <= offsets[i] <= size:
            return False
        least = offsets[i] + step
    return True


cdef inline double length_of(const floating* row, Py_ssize_t width) noexcept nogil:
    """NaN if a number is not finite. Eight sums, which the compiler keeps in vector registers."""
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef double total = 0, largest = 0
    cdef Py_ssize_t i, j
    for i in range(width // 8):
        for j in range(8):
            sums[j] += <double> row[8 * i + j] * row[8 * i + j]
    for i in range(width - width % 8, width):
        total += <double> row[i] * row[i]
    for j in range(8):
        total += sums[j]
    if 1e-280 < total < 1e280:
        return sqrt(total)
    total = 0  # the squares left the range of a double, or the row is zero
    for i in range(width):
        if not isfinite(row[i]):
            return NAN
        largest = max(largest, fabs(row[i]))
    if largest < 1e-300:  # too short to be scaled
        return 0
    for i in range(width):
        total += (row[i] / largest) * (row[i] / largest)
    return largest * sqrt(total)


def survey(const floating[:, ::1] rows, double[::1] lengths):
    """Fills in each row's length, and returns the sum of the rows at unit length."""
    cdef Py_ssize_t i, j, width = rows.shape[1]
    cdef const floating* row
    cdef double scale
    result = np.zeros(width)
    cdef double[::1] view = result
    cdef double* total = &view[0]
    with nogil:
        for i in range(min(rows.shape[0], lengths.shape[0])):
            row = &rows[i, 0]
            lengths[i] = length_of(row, width)
            if lengths[i] > 0:
                scale = 1 / lengths[i]
                for j in range(width):
                    total[j] += row[j] * scale
    return result


def centre(floating[:, ::1] rows, const double[::1] mean, uint8_t[::1] filled):
    """Unit length, less the mean, and unit length again. `filled` is 0 for a row that is zero."""
    cdef Py_ssize_t i, j, width = rows.shape[1]
    cdef vector[double] scratch = vector[double](width)
    cdef double* centred = scratch.data()
    cdef floating* row
    cdef double length, scale
    if mean.shape[0] != width or filled.shape[0] != rows.shape[0]:
        raise ValueError("the mean does not fit the vectors")
    cdef const double* middle = &mean[0]
    with nogil:
        for i in range(rows.shape[0]):
            row = &rows[i, 0]
            length = length_of(row, width)
            if length > 0:
                scale = 1 / length
                for j in range(width):
                    centred[j] = row[j] * scale - middle[j]
                length = length_of(centred, width)
                scale = 1 / length if length > 0 else 0
                for j in range(width):
                    row[j] = <floating> (centred[j] * scale)
            filled[i] = length > 0


def average_rows(
    const floating[:, ::1] table,
    const int32_t[::1] rows,
    const int64_t[::1] offsets,
    floating[:, ::1] out,
    int counted,
):
    """Makes `out[i]` the mean of word i's rows and of the `counted` vectors that it holds now."""
    cdef Py_ssize_t i, j, k, width = out.shape[1]
    cdef const floating* part
    cdef floating* total
    cdef floating scale
    if (
        offsets.shape[0] != out.shape[0] + 1
        or table.shape[1] != width
        or not rise_within(offsets, 0, rows.shape[0])
        or (rows.shape[0] and np.asarray(rows).view(np.uint32).max() >= table.shape[0])
    ):
        raise ValueError("the subwords do not fit their vectors")
    with nogil:
        for i in range(out.shape[0]):
            total = &out[i, 0]
            for k in range(offsets[i], offsets[i + 1]):
                part = &table[rows[k], 0]
                for j in range(width):
                    total[j] += part[j]
            scale = <floating> (1.0 / max(offsets[i + 1] - offsets[i] + counted, 1))
            for j in range(width):
                total[j] *= scale


def hash_ngrams(
    const uint8_t[::1] letters, const int64_t[::1] starts, int least, int most, uint32_t buckets
):
    """The bucket of each n-gram of each "<word>", end to end, and each word's offset.

    The hash is fastText's: 32-bit FNV-1a over signed bytes. A bracket alone is no n-gram.
    """
    cdef Py_ssize_t i, start, end, size
    cdef int characters
    cdef uint32_t mixed
    cdef string word
    cdef vector[int32_t] found
    if buckets == 0 or not rise_within(starts, 1, letters.shape[0]):
        raise ValueError("n-grams need buckets, and words that lie within their letters")
    offsets = np.zeros(starts.shape[0], np.int64)
    cdef int64_t[::1] ends = offsets
    with nogil:
        for i in range(starts.shape[0] - 1):
            word.assign(1, c'<')
            word.append(<const char*> &letters[starts[i]], starts[i + 1] - starts[i] - 1)
            word.push_back(c'>')
            size = word.size()
            for start in range(size):
                if word[start] & 0xC0 == 0x80:
                    continue
                mixed, characters = 2166136261U, 0
                for end in range(start + 1, size + 1):
                    mixed = (mixed ^ <uint32_t> <int8_t> word[end - 1]) * 16777619U
                    if end < size and word[end] & 0xC0 == 0x80:
                        continue
                    characters += 1
                    if characters > most:
                        break
                    if characters >= least and (characters > 1 or 0 < start and end < size):
                        found.push_back(mixed % buckets)
            ends[i + 1] = found.size()
    if found.empty():
        return np.empty(0, np.int32), offsets
    return np.array(<int32_t[:found.size()]> found.data()), offsets
