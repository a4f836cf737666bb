// The layout of items grouped by key in one array, as in a compressed sparse row matrix.
//
// After reset(), count() each item's key, call seal(), and ask place() for each item in turn.
// Once every item is placed, group k is [begin(k), end(k)), in the order of placing.
#pragma once

#include <numeric>

#include "support/buffer.hpp"

namespace isorips {

template <class Index>
class Groups {
 public:
  explicit Groups(Budget& budget) : starts_(budget) {}
  Groups(Budget& budget, size_t keys) : starts_(budget, keys + 2, 0) {}
  Groups(const Groups& other) : starts_(other.starts_.budget()) { starts_.append(other.starts_); }

  void reset(size_t keys, Team& team) { starts_.assign(keys + 2, 0, team); }
  void count(size_t key) { ++starts_[key + 2]; }
  void seal() { std::partial_sum(starts_.begin(), starts_.end(), starts_.begin()); }
  Index place(size_t key) { return starts_[key + 1]++; }

  size_t keys() const { return starts_.size() - 2; }
  Index begin(size_t key) const { return starts_[key]; }
  // While items are being placed, this is the next place in the group.
  Index end(size_t key) const { return starts_[key + 1]; }
  size_t size(size_t key) const { return end(key) - begin(key); }

 private:
  Buffer<Index> starts_;
};

}  // namespace isorips
