// Sets of small integers as rows of bits.
#pragma once

#include <bit>

#include "support/simd.hpp"

namespace isorips {

// Not uint64_t, which is often size_t: a store to a row would then force sizes to be loaded again.
using Word = unsigned long long;
inline constexpr uint32_t kNone = UINT32_MAX;

inline bool has_bit(const Word* row, size_t i) { return row[i / 64] >> (i % 64) & 1; }
inline void set_bit(Word* row, size_t i) { row[i / 64] |= Word{1} << (i % 64); }
inline void clear_bit(Word* row, size_t i) { row[i / 64] &= ~(Word{1} << (i % 64)); }
inline void flip_bit(Word* row, size_t i) { row[i / 64] ^= Word{1} << (i % 64); }

template <class Visit>
void for_each_bit(Word word, size_t base, Visit&& visit) {
  for (; word; word &= word - 1) visit(static_cast<uint32_t>(base + std::countr_zero(word)));
}

// The first index at which the later of two padded rows is least.
template <class T>
uint32_t soonest_common(const T* a, const T* b, size_t span) {
  const auto joined = [&](size_t i) { return simd::max(simd::load(a + i), simd::load(b + i)); };
  auto soonest = joined(0);
#pragma GCC unroll 2
  for (size_t i = simd::kLanes<T>; i < span; i += simd::kLanes<T>)
    soonest = simd::min(soonest, joined(i));
  const T least = simd::least(soonest);
  for (size_t i = 0;; i += 64) {  // a word at a time, to spare the branch predictor
    Word found = 0;
    for (size_t j = 0; j < 64 && i + j < span; j += simd::kLanes<T>) {
      found |= Word{simd::bits(joined(i + j) == least)} << j;
    }
    if (found) return i + std::countr_zero(found);
  }
}

enum class Width { kOneWord, kWords, kVectors };

// Operations on rows of one width.
template <Width kWidth>
class BitRows {
 public:
  BitRows() = default;
  explicit BitRows(size_t bits) : words_((bits + 64 * kStep - 1) / (64 * kStep) * kStep) {}

  size_t words() const { return kWidth == Width::kOneWord ? 1 : words_; }

  // out = combine(rows...), and whether that has any bit. `out` may be one of the rows.
  template <class Combine, class... Rows>
  bool assign(Word* out, Combine combine, Rows... rows) const {
    Lane seen{};
    for (size_t i = 0, end = words(); i < end; i += kStep) {
      const Lane lane = combine(load(rows + i)...);
      store(out + i, lane);
      seen |= lane;
    }
    return simd::any(seen);
  }
  bool meet(Word* out, const Word* a, const Word* b) const {
    return assign(out, [](Lane x, Lane y) { return x & y; }, a, b);
  }
  // out = a, less b and less one member.
  bool minus(Word* out, const Word* a, const Word* b, uint32_t member) const {
    // In registers: a word stored just before a vector is loaded over it would stall the load.
    Lane shift = Lane{} + member;
    if constexpr (kStep > 1) shift -= simd::iota<Word>() * 64;
    const auto less = [&](Lane x, Lane y) {
      const Lane bit = shift < 64 ? (Lane{} + 1) << (shift & 63) : Lane{};
      shift -= 64 * kStep;
      return x & ~(y | bit);
    };
    return assign(out, less, a, b);
  }

  // Whether combine(rows...) has any bit.
  template <class Combine, class... Rows>
  bool any(Combine combine, Rows... rows) const {
    for (size_t i = 0; i < words(); i += kStep) {
      if (simd::any(combine(load(rows + i)...))) return true;
    }
    return false;
  }
  // The opposite, for where the whole rows must mostly be read.
  template <class Combine, class... Rows>
  bool none(Combine combine, Rows... rows) const {
    Lane seen{};
    for (size_t i = 0; i < words(); i += kStep) seen |= combine(load(rows + i)...);
    return !simd::any(seen);
  }
  bool overlap(const Word* a, const Word* b) const {
    return any([](Lane x, Lane y) { return x & y; }, a, b);
  }

  // The lowest member of combine(rows...), which has none below `from`; or kNone.
  template <class Combine, class... Rows>
  uint32_t find(uint32_t from, Combine combine, Rows... rows) const {
    for (size_t i = from / (64 * kStep) * kStep; i < words(); i += kStep) {
      const Lane lane = combine(load(rows + i)...);
      if (!simd::any(lane)) continue;
      if constexpr (kStep > 1) i += std::countr_zero(simd::bits(lane != 0));
      return 64 * i + std::countr_zero(combine(rows[i]...));
    }
    return kNone;
  }
  uint32_t first(const Word* row) const {
    return find(0, [](auto lane) { return lane; }, row);
  }

  size_t count(const Word* row) const {
    size_t members = 0;
    for (size_t i = 0; i < words(); ++i) members += std::popcount(row[i]);
    return members;
  }

  template <class Visit>
  void for_each(const Word* row, Visit&& visit) const {
    for (size_t i = 0; i < words(); ++i) for_each_bit(row[i], 64 * i, visit);
  }

  // The same, with fewer branches where most words are zero.
  template <class Visit>
  void for_each_sparse(const Word* row, Visit&& visit) const {
    for (size_t first = 0; first < words(); first += 64) {
      Word used = 0;
      for (size_t i = 0; i < 64 && first + i < words(); i += kStep)
        used |= Word{simd::bits(load(row + first + i) != 0)} << i;
      for_each_bit(used, first, [&](size_t i) { for_each_bit(row[i], 64 * i, visit); });
    }
  }

 private:
  template <bool kScalar, class = void>
  struct LaneOf {
    using type = Word;
  };
  template <class Unused>
  struct LaneOf<false, Unused> {
    using type = simd::Pack<Word>;
  };
  using Lane = typename LaneOf<kWidth != Width::kVectors>::type;
  static constexpr size_t kStep = sizeof(Lane) / sizeof(Word);

  static Lane load(const Word* row) {
    Lane lane;
    std::memcpy(&lane, row, sizeof lane);
    return lane;
  }

  static void store(Word* row, Lane lane) {
    if constexpr (kStep == 1) {
      *row = lane;
    } else {
      typedef Lane Unaligned __attribute__((aligned(alignof(Word))));
      *reinterpret_cast<Unaligned*>(row) = lane;
    }
  }

  size_t words_ = 0;
};

}  // namespace isorips
