// Loops, allocations and sorts that poll for Ctrl-C. On millions of points, each takes long enough
// to need it.
#pragma once

#include <functional>
#include <vector>

#include "support/monitor.hpp"

namespace isorips::matching {

// Grows a vector to at least `size`. The time goes into touching fresh pages.
template <class T>
[[gnu::noinline]] void grow(std::vector<T>& values, size_t size, Pacer& pacer,
                            const T& value = {}) {
  constexpr size_t kPiece = 1 << 14;
  values.reserve(size);
  while (values.size() < size) {
    const size_t count = std::min(size - values.size(), kPiece);
    values.insert(values.end(), count, value);
    pacer.spend(count * sizeof(T));
  }
}

template <class T>
void refill(std::vector<T>& values, size_t size, Pacer& pacer, const T& value = {}) {
  values.clear();
  grow(values, size, pacer, value);
}

// Calls visit(i) for each i below `count`, for steps as short as a miss of the cache.
template <class Visit>
void for_each_paced(size_t count, Pacer& pacer, Visit visit) {
  constexpr size_t kPiece = 1 << 12;
  for (size_t i = 0; i < count;) {
    const size_t end = std::min(i + kPiece, count);
    pacer.spend(16 * (end - i));
    for (; i < end; ++i) visit(i);
  }
}

// A comparison for the standard sorts.
template <class Less = std::less<>>
auto paced(Pacer& pacer, Less less = {}) {
  return [&pacer, less](const auto& x, const auto& y) {
    pacer.spend(4);
    return less(x, y);
  };
}

}  // namespace isorips::matching
