// Entropic transport between two uniform distributions, by Sinkhorn's scaling.
//
// The best plan is diag(u) K diag(v), with K = exp(-cost / entropy). Each round rescales the rows
// to their weight and then the columns to theirs, until the rows no longer need it.
#pragma once

#include <cstddef>
#include <vector>

#include "support/monitor.hpp"

namespace isorips::text {

// Costs may be this many times the entropy; beyond it the scales could overflow.
inline constexpr double kMaxSharpness = 200;

class Sinkhorn {
 public:
  // Writes the n-by-m plan, of total mass 1.
  void solve(const double* costs, size_t n, size_t m, double entropy, double* plan, Pacer& pacer);

 private:
  std::vector<double> transposed_, u_, v_, row_sums_, column_sums_;
};

}  // namespace isorips::text
