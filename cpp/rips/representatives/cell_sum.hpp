// Chains under construction: maps from simplices to coefficients, charged to a budget.
#pragma once

#include <map>

#include "rips/barcode.hpp"

namespace isorips {

template <class T>
struct Charged {
  using value_type = T;
  static constexpr size_t kOverhead = 48;  // the allocator's own, and a key's vertices

  explicit Charged(Budget& to) : budget(&to) {}
  template <class Other>
  Charged(const Charged<Other>& other) : budget(other.budget) {}

  T* allocate(size_t count) {
    budget->charge(count * sizeof(T) + kOverhead);
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T* at, size_t count) {
    std::allocator<T>().deallocate(at, count);
    budget->refund(count * sizeof(T) + kOverhead);
  }
  bool operator==(const Charged&) const = default;

  Budget* budget;
};

using Cell = std::vector<Vertex>;  // ascending vertices

// No coefficient in it is zero.
template <class Key>
class Sum : public std::map<Key, Scalar, std::less<>, Charged<std::pair<const Key, Scalar>>> {
 public:
  Sum(Prime field, Budget& budget)
      : Sum::map(typename Sum::allocator_type(budget)), field_(field) {}

  void add(Key key, Scalar factor) {
    const auto at = this->try_emplace(std::move(key), 0).first;
    at->second = field_.add(at->second, factor);
    if (!at->second) this->erase(at);
  }

 private:
  Prime field_;
};

using CellSum = Sum<Cell>;

}  // namespace isorips
