# Part of _tokens.pyx: lines with their dictionary entries replaced, without the GIL.
#
# An entry occurs where its key is a run of whole words of the line's key. The table also holds
# each key's opening words, which tell when to try one word more.

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL

cdef struct Entry:  # in the arena, before its key and its replacement
    uint32_t key_size
    uint16_t replacement_size  # 0 for what only opens a longer entry
    uint16_t opens


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    value = (value ^ (value >> 32)) * GOLDEN
    return value ^ (value >> 29)


cdef inline uint32_t hash_of(const char* key, size_t size, uint64_t state) noexcept nogil:
    while size > 8:
        state = mix(state ^ load(key))
        key += 8
        size -= 8
    return (mix(state ^ tail(key, size)) * GOLDEN) >> 32


cdef inline char* copy_wide(char* to, const char* source, size_t size) noexcept nogil:
    """Short copies have one fixed size, which costs neither a call nor a branch."""
    if size <= 48:
        memcpy(to, source, 48)
    else:
        memcpy(to, source, size)
    return to + size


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
        held = [
            unescaped(text) if isinstance(text, str) and may_hold_escapes(text) else text
            for text in lines
        ]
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
