// Loops whose stores go to addresses that depend on loads.
//
// On a processor that does not speculate past stores, as some hypervisors enforce, every load waits
// until the addresses of all earlier stores are known. Such a loop then takes a whole chain of
// latencies for each item. These forms do the loads for many items before any of their stores.
#pragma once

#include "support/bit_rows.hpp"

namespace isorips {

// Calls use(i, look(i)) for i in [begin, end), in order. No use may change a later look.
template <class Look, class Use>
[[gnu::always_inline]] inline void staged(size_t begin, size_t end, Look&& look, Use&& use) {
  constexpr size_t kGroup = 8;
  for (; begin + kGroup <= end; begin += kGroup) {
    decltype(look(begin)) seen[kGroup];
#pragma GCC unroll 8
    for (size_t j = 0; j < kGroup; ++j) seen[j] = simd::computed_here(look(begin + j));
#pragma GCC unroll 8
    for (size_t j = 0; j < kGroup; ++j) use(begin + j, seen[j]);
  }
  for (; begin < end; ++begin) use(begin, look(begin));
}

// Calls visit(i) for each i below `count` at which test(i) holds, in order, with few branches.
template <class Test, class Visit>
[[gnu::always_inline]] inline void for_each_where(size_t count, Test&& test, Visit&& visit) {
  for (size_t first = 0; first < count; first += 64) {
    Word found = 0;
    for (size_t i = std::min(count, first + 64); i-- > first;) found = 2 * found + test(i);
    for (; found; found &= found - 1) visit(first + std::countr_zero(found));
  }
}

// Moves the items that pass a test to the front, in order, and returns their end.
template <class T, class Test>
[[gnu::always_inline]] inline T* keep_if(T* begin, T* end, Test&& test) {
  T* kept = begin;
  for_each_where(
      end - begin, [&](size_t i) -> bool { return test(begin[i]); },
      [&](size_t i) { *kept++ = begin[i]; });
  return kept;
}

}  // namespace isorips
