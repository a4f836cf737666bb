# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""The loop over tokens: sentences in, one flat array of integers out.

A token is a run of letters and digits with their combining marks, in which single connectors
(hyphen, apostrophe, full stop) may stand. What a token means is the caller's business: its
function is asked once for each distinct token, and the answer is kept in a hash table keyed
by code points. So a token that was seen before creates no Python object.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr
from libcpp.vector cimport vector

from unicodedata import category, name, normalize

import numpy as np

from isorips.text._vocabulary.escapes import unescaped

ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    UNSEEN, BREAK, CONNECTOR, COMMA, MARK, LETTER, DIGIT, UNSPACED

cdef enum:
    # The memo starts afresh at this many integers (32 MB), so endless new tokens cost no memory.
    MEMO_LIMIT = 1 << 23
    FIRST_SLOTS = 1 << 12
    MAX_MARKS = 256  # in a row; Unicode's normal forms sort them in quadratic time

CONNECTORS = "-\u2010\u2011'\u2019._\u00b7\u05f3\u05f4"
UNSPACED_SCRIPTS = (
    "CJK ", "IDEOGRAPHIC ", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA",
    "THAI ", "LAO ", "KHMER ", "MYANMAR ",
)

cdef uint8_t[0x110000] classes  # filled as characters are met


cdef int classify(uint32_t code) except -1 with gil:
    character = chr(code)
    kind = category(character)
    if character in CONNECTORS:
        classes[code] = CONNECTOR
    elif character == ",":
        classes[code] = COMMA
    elif kind[0] == "M" or (kind == "Cf" and character != "\u200b"):
        classes[code] = MARK  # with the joiners and the soft hyphen, but not the zero-width space
    elif kind == "Nd":
        classes[code] = DIGIT
    elif kind[0] in "LN":
        classes[code] = UNSPACED if name(character, "").startswith(UNSPACED_SCRIPTS) else LETTER
    else:
        classes[code] = BREAK
    return classes[code]


cdef inline int class_of(uint32_t code) except -1 nogil:
    return classes[code] or classify(code)


def is_unspaced(str token):
    """Whether a token is in a script that is written without spaces between words."""
    return len(token) > 0 and class_of(ord(token[0])) == UNSPACED


cpdef composed(text):
    """A text in NFC, without the combining marks that follow MAX_MARKS others."""
    cdef Py_ssize_t run = 0
    cdef Py_UCS4 code
    if type(text) is str and PyUnicode_KIND(text) == 1:  # Latin-1 has nothing to compose
        return text
    if len(text) <= MAX_MARKS:
        return normalize("NFC", text)
    cdef str plain = str(text)
    cdef Py_ssize_t at = 0, start = 0
    pieces = []
    for code in plain:
        run = run + 1 if class_of(code) == MARK else 0
        if run > MAX_MARKS:
            pieces.append(plain[start:at])
            start = at + 1
        at += 1
    return normalize("NFC", "".join([*pieces, plain[start:]]))


cdef inline bint may_hold_escapes(text) except -1:
    cdef size_t size = PyUnicode_GET_LENGTH(text) * PyUnicode_KIND(text)
    return memchr(PyUnicode_DATA(text), c"&", size) != NULL and "&" in text


cdef inline Py_ssize_t token_end(
    const Char* text, Py_ssize_t at, Py_ssize_t size
) except -1 nogil:
    cdef int kind, following, last = class_of(text[at])
    cdef bint unspaced = last == UNSPACED
    at += 1
    while at < size:
        kind = class_of(text[at])
        if kind >= LETTER:
            if (kind == UNSPACED) != unspaced:
                break
            last = kind
        elif kind != MARK:
            if kind == BREAK or unspaced or at + 1 == size:
                break
            following = class_of(text[at + 1])
            if following != LETTER and following != DIGIT:
                break
            if kind == COMMA and not (last == DIGIT and following == DIGIT):
                break
        at += 1
    return at


cdef bint is_missing(sentence) except -1:
    """None, NaN, or pandas' NA, as the empty cells of a data frame are."""
    if isinstance(sentence, float):
        return sentence != sentence
    return sentence is None or (type(sentence) is not list and type(sentence).__name__ == "NAType")


cdef struct Slot:
    uint32_t hash
    uint32_t entry  # an index into the memo; 0 for a free slot


cdef class _Output:
    cdef vector[int32_t] ids
    cdef int64_t unknown


cdef class TokenLoop:
    """Turns sentences into the integers that `resolve(token, given)` returns for their tokens.

    `given` is true for a token of a sentence that came already split. A negative integer
    stands for an unknown word, which is counted and left out. A token in `direct` has its one
    integer there, which spares the call.
    """

    cdef object resolve
    cdef dict direct
    cdef uint64_t seed
    cdef vector[Slot] slots
    cdef size_t used
    cdef vector[int32_t] memo  # entries of: 2 * length + given, code points, count, integers

    def __cinit__(self, resolve, dict direct=None):
        self.resolve = resolve
        self.direct = direct or {}
        self.seed = hash("differs in each process") & 0xFFFFFFFFFFFFFFFF
        self.forget()

    def encode(self, list sentences, Py_ssize_t first=0):
        """Returns (integers, offsets, unknown words). `first` numbers the sentences in errors."""
        cdef _Output out = _Output()
        cdef Py_ssize_t i, count = len(sentences)
        offsets = np.zeros(count + 1, np.int64)
        cdef int64_t[::1] ends = offsets
        for i, sentence in enumerate(sentences[:count]):
            if isinstance(sentence, str):
                self.read(sentence, False, out)
            elif not is_missing(sentence):
                for token in sentence if hasattr(sentence, "__iter__") else (sentence,):
                    if not isinstance(token, str):
                        raise TypeError(
                            f"sentence {first + i} must be a string or a list of strings, "
                            f"but holds {type(token).__name__}"
                        )
                    self.read(token, True, out)
            ends[i + 1] = out.ids.size()
        if out.ids.empty():
            return np.empty(0, np.int32), offsets, out.unknown
        return np.array(<int32_t[:out.ids.size()]> out.ids.data()), offsets, out.unknown

    cdef int read(self, object text, bint given, _Output out) except -1:
        if may_hold_escapes(text):
            plain = unescaped(text)
            # A given "&apos;s" stays, since vectors trained on such tokens list it so.
            if not (given and any(map(str.isalnum, plain))):
                text = plain
        if PyUnicode_KIND(text) != 1:
            text = composed(text)
        cdef void* data = PyUnicode_DATA(text)
        if PyUnicode_KIND(text) == 1:
            return scan(self, text, <uint8_t*> data, given, out)
        if PyUnicode_KIND(text) == 2:
            return scan(self, text, <uint16_t*> data, given, out)
        return scan(self, text, <uint32_t*> data, given, out)

    cdef int forget(self) except -1:
        self.slots.assign(FIRST_SLOTS, Slot(0, 0))
        self.memo.assign(1, 0)
        self.used = 0
        return 0

    cdef void place(self, Slot slot) noexcept:
        cdef size_t mask = self.slots.size() - 1, at = slot.hash & mask
        while self.slots[at].entry:
            at = (at + 1) & mask
        self.slots[at] = slot

    cdef Py_ssize_t learn(self, object token, bint given, uint32_t hashed) except -1:
        """Adds a token to the memo, and returns where its count stands."""
        # Python code runs here and no later, so another thread never sees half an entry.
        known = self.direct.get(token)
        cdef vector[int32_t] ids = self.resolve(token, given) if known is None else (known,)
        cdef str key = str(token)
        cdef vector[Slot] old
        cdef Py_UCS4 code
        if self.memo.size() > MEMO_LIMIT:
            self.forget()
        if 2 * self.used >= self.slots.size():
            old.assign(2 * self.slots.size(), Slot(0, 0))
            old.swap(self.slots)
            for slot in old:
                if slot.entry:
                    self.place(slot)
        cdef size_t entry = self.memo.size()
        self.memo.push_back(2 * len(key) + given)
        for code in key:
            self.memo.push_back(<int32_t> code)
        self.memo.push_back(ids.size())
        self.memo.insert(self.memo.end(), ids.begin(), ids.end())
        self.place(Slot(hashed, entry))
        self.used += 1
        return entry + 1 + len(key)


cdef inline Py_ssize_t recall(
    TokenLoop loop, const Char* token, Py_ssize_t size, bint given, uint32_t hashed
) noexcept:
    """Where the count of a remembered token stands in the memo, or 0."""
    cdef size_t mask = loop.slots.size() - 1, at = hashed & mask
    cdef const int32_t* entry
    cdef Py_ssize_t i
    while loop.slots[at].entry:
        entry = &loop.memo[loop.slots[at].entry]
        if loop.slots[at].hash == hashed and entry[0] == 2 * size + given:
            for i in range(size):
                if entry[1 + i] != <int32_t> token[i]:
                    break
            else:
                return loop.slots[at].entry + 1 + size
        at = (at + 1) & mask
    return 0


cdef int scan(TokenLoop loop, object text, const Char* data, bint given, _Output out) except -1:
    cdef Py_ssize_t i, found, stop, start = 0, size = PyUnicode_GET_LENGTH(text)
    cdef uint64_t mixed
    cdef const int32_t* answer
    while start < size:
        if class_of(data[start]) < LETTER:
            start += 1
            continue
        if given:  # it holds a letter or digit, so it is a word just as it stands
            start, stop = 0, size
        else:
            stop = token_end(data, start, size)
        mixed = loop.seed
        for i in range(start, stop):
            mixed = (mixed ^ data[i]) * 0x9E3779B97F4A7C15ULL
        found = recall(loop, data + start, stop - start, given, mixed >> 32)
        if not found:
            found = loop.learn(text[start:stop], given, mixed >> 32)
        answer = &loop.memo[found]
        if answer[0] == 1 and answer[1] >= 0:  # as for nearly every token
            out.ids.push_back(answer[1])
        else:
            for i in range(1, 1 + answer[0]):
                if answer[i] < 0:
                    out.unknown += 1
                else:
                    out.ids.push_back(answer[i])
        start = stop + (data[stop] == 0x20)  # a NUL follows the last character
    return 0


include "keys.pxi"
include "phrases.pxi"
