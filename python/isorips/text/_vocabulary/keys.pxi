# Part of _tokens.pyx: the same tokens, spelled as a key, without the GIL.
#
# The key of a text is its words, folded, in UTF-8, with "_" between neighbours, "/" where
# punctuation separates them, and nothing between the letters of an unspaced script.

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.string cimport memcpy

cdef enum:
    NEIGHBOUR = 95  # "_"
    SEPARATED = 47  # "/"
    SLACK = 64  # bytes past the end of a buffer that a wide copy may touch
    FOLDED_LIMIT = 1 << 16  # tokens remembered from the slow way of folding

cdef struct Spelling:  # of one character, folded
    char[6] utf8
    uint8_t size
    uint8_t notes

cdef enum:
    KNOWN = 1
    SPLITS = 2  # it may part a compound
    CONTEXTUAL = 4  # its folding depends on its neighbours, or is too long for a Spelling

# Filled as characters are met. Each Spelling is one machine word, so no thread sees half of one.
cdef uint64_t[0x10000] spellings

cdef struct Word:
    uint32_t start
    uint32_t stop
    uint32_t hash

cdef struct Text:
    const void* data
    Py_ssize_t size
    int kind


cdef inline uint64_t load(const char* at) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, at, 8)
    return value


cdef inline uint64_t tail(const char* at, size_t size) noexcept nogil:
    """Up to 8 bytes, padded with zeros, whatever the byte order."""
    cdef const char* masks = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"
    return load(at) & load(masks + 8 - size)


cdef inline bint same(const char* a, const char* b, size_t size) noexcept nogil:
    while size > 8:
        if load(a) != load(b):
            return False
        a += 8
        b += 8
        size -= 8
    return tail(a, size) == tail(b, size)


cdef inline bint is_digit(char byte) noexcept nogil:
    return c'0' <= byte <= c'9'


cdef inline bint is_blank(uint32_t code) noexcept nogil:
    return code in (0x20, 0xA0, 0x202F, 0x3000) or 0x2000 <= code <= 0x200B


cdef Text view(str text) except *:
    if text is None:
        raise TypeError("expected a string, not None")
    return Text(PyUnicode_DATA(text), len(text), PyUnicode_KIND(text))


@cython.final
cdef class _Line:
    """One thread's scratch: the key of a line, and where its words lie in it."""

    cdef vector[char] key
    cdef vector[Word] words
    cdef size_t size
    cdef object fold
    cdef dict folded

    def __cinit__(self, fold, dict folded):
        self.fold, self.folded = fold, folded

    cdef int spell(self, Text text) except -1 nogil:
        self.size = 0
        self.words.clear()
        self.make_room(text.size)
        if text.kind == 1:
            return spell(self, <const uint8_t*> text.data, text.size)
        if text.kind == 2:
            return spell(self, <const uint16_t*> text.data, text.size)
        return spell(self, <const uint32_t*> text.data, text.size)

    cdef int make_room(self, size_t characters) except -1 nogil:
        cdef size_t needed = self.size + sizeof(Spelling) * characters + SLACK
        if self.key.size() < needed:
            self.key.resize(2 * needed)
        return 0

    cdef int learn(self, uint32_t code) except -1 with gil:
        folded = self.fold(chr(code))
        cdef bytes utf8 = folded.encode()
        cdef Spelling spelling
        spelling.size = min(len(utf8), 6)
        memcpy(spelling.utf8, <const char*> utf8, spelling.size)
        spelling.notes = KNOWN
        if class_of(code) < LETTER:
            spelling.notes |= CONTEXTUAL if class_of(code) == MARK else SPLITS
        elif len(utf8) > 6 or not folded.isalnum() or "\u1100" <= folded <= "\u11ff":  # jamo
            spelling.notes |= CONTEXTUAL
        spellings[code] = load(<const char*> &spelling)
        return 0

    cdef int fold_slowly(self, Text text, size_t remaining) except -1 with gil:
        token = PyUnicode_FromKindAndData(text.kind, text.data, text.size)
        cdef bytes utf8 = self.folded.get(token)
        if utf8 is None:
            if len(self.folded) > FOLDED_LIMIT:
                self.folded.clear()
            utf8 = self.folded[token] = self.fold(token).encode()
        self.make_room(len(utf8) + remaining)
        memcpy(&self.key[self.size], <const char*> utf8, len(utf8))
        self.size += len(utf8)
        return 0

    cdef int split(self, size_t start) except -1 nogil:
        """Parts the last token into words. Decimals stay whole, as does the "n't" of "don't"."""
        cdef char* key = self.key.data()
        cdef size_t at, stop = self.size
        for at in range(start, stop):
            if key[at] == c'.' and start < at < stop - 1:
                if is_digit(key[at - 1]) and is_digit(key[at + 1]):
                    continue
            elif key[at] == c"'":
                if start < at == stop - 2 and same(key + at - 1, b"n't     ", 3):
                    continue
            elif key[at] not in b"-._ ":
                continue
            key[at] = NEIGHBOUR
            if at > start:
                self.words.push_back(Word(start, at, 0))
            start = at + 1
        if stop > start:
            self.words.push_back(Word(start, stop, 0))
        return 0


cdef inline int add_token(
    _Line line, const Char* text, Py_ssize_t size, size_t remaining
) except -1 nogil:
    cdef size_t start = line.size
    cdef char* key = line.key.data()
    cdef char* to = key + start
    cdef int notes = 0
    cdef Py_ssize_t i
    cdef uint32_t code
    cdef const Spelling* spelling
    for i in range(size):
        code = text[i]
        if code > 0xFFFF:
            notes |= CONTEXTUAL
            break
        if not spellings[code]:
            line.learn(code)
        spelling = <const Spelling*> &spellings[code]
        notes |= spelling.notes
        memcpy(to, spelling, sizeof(Spelling))
        to += spelling.size
    if notes & CONTEXTUAL:
        line.fold_slowly(Text(text, size, sizeof(Char)), remaining)
    else:
        line.size = to - key
    if notes == KNOWN:
        line.words.push_back(Word(start, line.size, 0))
        return 0
    return line.split(start)


cdef int spell(_Line line, const Char* text, Py_ssize_t size) except -1 nogil:
    cdef Py_ssize_t stop, end, start = 0
    cdef char separator = NEIGHBOUR
    cdef bint unspaced = False
    cdef int kind
    while start < size:
        kind = class_of(text[start])
        if kind < LETTER:
            if not is_blank(text[start]):
                separator = SEPARATED
            start += 1
            continue
        stop = token_end(text, start, size)
        # In a script without spaces, a space is a boundary that someone drew on purpose.
        line.key[line.size] = SEPARATED if unspaced and kind == UNSPACED else separator
        line.size += 1
        separator, unspaced = NEIGHBOUR, kind == UNSPACED
        while start < stop:
            end = stop
            if unspaced:  # each letter, with its marks, is a word until entries are matched
                end = start + 1
                while end < stop and class_of(text[end]) == MARK:
                    end += 1
            add_token(line, text + start, end - start, size - end)
            start = end
    return 0
