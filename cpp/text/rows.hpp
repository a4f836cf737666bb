// Rows of small dense matrices. Each sum has a fixed order, so every instruction set rounds alike.
#pragma once

#include <algorithm>
#include <cstddef>

#include "support/monitor.hpp"

namespace isorips::text {

inline void add_scaled(double* __restrict sum, const double* __restrict row, double weight,
                       size_t size) {
  for (size_t j = 0; j < size; ++j) sum[j] += weight * row[j];
}

// The sum of term(k) for k below `size`, in four parts that a vector can hold.
template <class Term>
double sum_of(size_t size, Term term) {
  double parts[4] = {};
  size_t k = 0;
  for (; k + 4 <= size; k += 4) {
    for (size_t lane = 0; lane < 4; ++lane) parts[lane] += term(k + lane);
  }
  double rest = 0;
  for (; k < size; ++k) rest += term(k);
  return (parts[0] + parts[2]) + (parts[1] + parts[3]) + rest;
}

// out = a b, for a of n by k and b of k by m.
inline void multiply(const double* a, const double* b, size_t n, size_t k, size_t m, double* out,
                     Pacer& pacer) {
  std::fill_n(out, n * m, 0.0);
  for (size_t i = 0; i < n; ++i) {
    for (size_t l = 0; l < k; ++l) add_scaled(out + i * m, b + l * m, a[i * k + l], m);
    pacer.spend(k * m);
  }
}

}  // namespace isorips::text
