# Part of _tokens.pyx: the same tokens, with dictionary entries replaced, and without the GIL.
#
# A line is first spelled as its key: its words, folded, in UTF-8, with "_" between neighbours,
# "/" where punctuation parts them, and nothing between the letters of an unspaced script. An
# entry's key is made the same way, so an entry occurs where its key is a run of whole words of
# the line's. The table also holds each key's opening words, which tell when to try one more.

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.string cimport memcpy

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef enum:
    NEIGHBOUR = 95  # "_"
    PARTED = 47  # "/"
    SLACK = 64  # bytes past the end of a buffer that a wide copy may touch
    FOLDED_LIMIT = 1 << 16  # tokens remembered from the slow way of folding

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL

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

cdef struct Entry:  # in the arena, before its key and its replacement
    uint32_t key_size
    uint16_t replacement_size  # 0 for what only opens a longer entry
    uint16_t opens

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


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    value = (value ^ (value >> 32)) * GOLDEN
    return value ^ (value >> 29)


cdef inline uint32_t hash_of(const char* key, size_t size, uint64_t state) noexcept nogil:
    while size > 8:
        state = mix(state ^ load(key))
        key += 8
        size -= 8
    return (mix(state ^ tail(key, size)) * GOLDEN) >> 32


cdef inline bint same(const char* a, const char* b, size_t size) noexcept nogil:
    while size > 8:
        if load(a) != load(b):
            return False
        a += 8
        b += 8
        size -= 8
    return tail(a, size) == tail(b, size)


cdef inline char* copy_wide(char* to, const char* source, size_t size) noexcept nogil:
    """Short copies have one fixed size, which costs neither a call nor a branch."""
    if size <= 48:
        memcpy(to, source, 48)
    else:
        memcpy(to, source, size)
    return to + size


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
                separator = PARTED
            start += 1
            continue
        stop = token_end(text, start, size)
        # In a script without spaces, a space is a boundary that someone drew on purpose.
        line.key[line.size] = PARTED if unspaced and kind == UNSPACED else separator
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


@cython.final
cdef class Rewriter:
    """Writes lines as their words, with the longest entry at each point replaced.

    `entries` are (text, replacement) pairs, and `prefix` goes before whatever is not replaced.
    `fold` removes case, and is the same function in every Rewriter. Threads may share one.
    """

    cdef object fold
    cdef dict folded
    cdef uint64_t seed
    cdef vector[Slot] slots
    cdef vector[char] arena
    cdef vector[char] prefix
    cdef size_t prefix_size, widest

    def __cinit__(self, fold, entries=(), str prefix=""):
        self.fold, self.folded = fold, {}
        self.seed = hash("differs in each process") & 0xFFFFFFFFFFFFFFFF
        self.prefix = prefix.encode() + bytes(SLACK)
        self.widest = self.prefix_size = self.prefix.size() - SLACK
        cdef _Line line = _Line(fold, self.folded)
        cdef size_t count = 0, slots = 16, i
        entries = list(entries)
        for text, _ in entries:
            line.spell(view(text))
            count += line.words.size()
        while slots < 2 * count:
            slots *= 2
        self.slots.assign(slots, Slot(0, 0))
        self.arena.assign(8 + SLACK, 0)
        for text, replacement in entries:
            line.spell(view(text))
            for i in range(line.words.size()):
                self.add(
                    &line.key[line.words[0].start],
                    line.words[i].stop - line.words[0].start,
                    replacement.encode() if i + 1 == line.words.size() else b"",
                )

    cdef int add(self, const char* key, size_t size, bytes replacement) except -1:
        cdef uint32_t hashed = hash_of(key, size, self.seed)
        cdef Slot* slot = self.find(key, size, hashed)
        cdef size_t at = self.arena.size() - SLACK
        cdef Entry entry = Entry(size, len(replacement), not replacement)
        if slot.entry:
            if not replacement:
                (<Entry*> &self.arena[slot.entry]).opens = True
                return 0
            entry.opens = (<Entry*> &self.arena[slot.entry]).opens
        if at + size > 0xFFFF0000U or len(replacement) > 0xFFFF:
            raise ValueError("the dictionary is too large")
        self.arena.resize(at + (sizeof(Entry) + size + len(replacement) + 3) // 4 * 4 + SLACK)
        memcpy(&self.arena[at], &entry, sizeof(Entry))
        memcpy(&self.arena[at + sizeof(Entry)], key, size)
        memcpy(&self.arena[at + sizeof(Entry) + size], <const char*> replacement, len(replacement))
        slot[0] = Slot(hashed, at)
        self.widest = max(self.widest, entry.replacement_size)
        return 0

    cdef inline Slot* find(self, const char* key, size_t size, uint32_t hashed) noexcept nogil:
        """The slot of a key, or the free one where it would go."""
        cdef size_t mask = self.slots.size() - 1, at = hashed & mask
        cdef const Entry* entry
        while self.slots[at].entry:
            if self.slots[at].hash == hashed:
                entry = <Entry*> &self.arena[self.slots[at].entry]
                if entry.key_size == size and same(<const char*> (entry + 1), key, size):
                    break
            at = (at + 1) & mask
        return &self.slots[at]

    def keys(self, list texts):
        """The key of each text: what `rewrite` writes for that entry when it is not replaced."""
        cdef _Line line = _Line(self.fold, self.folded)
        keys = []
        for text in texts:
            line.spell(view(text))
            if line.words.empty():
                keys.append("")
            else:
                keys.append(line.key.data()[line.words[0].start : line.words.back().stop].decode())
        return keys

    def rewrite(self, list lines, double share=1.0, uint64_t seed=0, uint64_t first=0):
        """The lines as UTF-8, each ended by a line feed, with single spaces between words.

        Which `share` of the matches is replaced depends on the seed and on each line's number,
        counted from `first`, and so not on how lines are dealt to threads.
        """
        held = tuple(lines)
        cdef vector[Text] texts
        cdef size_t i = 0, size = 0, room = SLACK, needed = 0
        for text in held:
            texts.push_back(view(text))
            room += 8 * texts.back().size + 1
        cdef _Line line = _Line(self.fold, self.folded)
        cdef uint64_t chance = <uint64_t> (share * 2.0 ** 32)
        out = np.empty(room, np.uint8)
        cdef uint8_t[::1] to = out
        with nogil:
            for i in range(texts.size()):
                line.spell(texts[i])
                needed = size + line.size + line.words.size() * (self.widest + 1) + 1 + SLACK
                if needed > room:
                    with gil:
                        room = 2 * needed
                        to = out = np.concatenate([out[:size], np.empty(room - size, np.uint8)])
                size += self.write(line, <char*> &to[size], chance, mix(mix(seed) + first + i))
        return out[:size].data

    cdef size_t write(self, _Line line, char* out, uint64_t chance, uint64_t dice) noexcept nogil:
        cdef const char* key = line.key.data()
        cdef Word* words = line.words.data()
        cdef size_t i, j, last, size, count = line.words.size(), mask = self.slots.size() - 1
        cdef const Entry* entry
        cdef const Entry* match
        cdef uint32_t found
        cdef bint loose = False  # the last thing written was no entry
        cdef char* to = out
        for i in range(count):
            words[i].hash = hash_of(key + words[i].start, words[i].stop - words[i].start, self.seed)
            prefetch(&self.slots[words[i].hash & mask])
        for i in range(count):
            prefetch(&self.arena[self.slots[words[i].hash & mask].entry])
        i = 0
        while i < count:
            match = NULL
            last = j = i
            size = words[i].stop - words[i].start
            found = self.find(key + words[i].start, size, words[i].hash).entry
            while found:
                entry = <Entry*> &self.arena[found]
                if entry.replacement_size:
                    match, last = entry, j
                j += 1
                if not entry.opens or j == count:
                    break
                size = words[j].stop - words[i].start
                found = self.find(
                    key + words[i].start, size, hash_of(key + words[i].start, size, self.seed)
                ).entry
            size = words[last].stop - words[i].start
            if match and (mix(mix(dice + i) * GOLDEN) * GOLDEN) >> 32 < chance:
                to = copy_wide(to, <const char*> (match + 1) + size, match.replacement_size)
            elif loose and not match and words[i].start == words[i - 1].stop:
                to = copy_wide(to - 1, key + words[i].start, size)  # an unspaced run goes on
            else:
                to = copy_wide(to, self.prefix.data(), self.prefix_size)
                to = copy_wide(to, key + words[i].start, size)
            to[0] = c' '
            to += 1
            loose, i = not match, last + 1
        if count:
            to -= 1
        to[0] = c'\n'
        return to + 1 - out
