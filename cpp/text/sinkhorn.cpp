#include "text/sinkhorn.hpp"

#include <cmath>

#include "text/rows.hpp"

namespace isorips::text {
namespace {

// The mass that may be left in the wrong rows.
constexpr double kTolerance = 1e-9;
// Only a plan that has all but fallen into separate blocks takes so long. Its misplaced mass
// shrinks as one over the rounds, so more would buy little.
constexpr int kMaxRounds = 10000;

// The sum of the rows of a matrix, each with its weight.
void combine(const double* matrix, const std::vector<double>& weights, std::vector<double>& sum) {
  std::fill(sum.begin(), sum.end(), 0.0);
  for (size_t i = 0; i < weights.size(); ++i) {
    add_scaled(sum.data(), matrix + i * sum.size(), weights[i], sum.size());
  }
}

}  // namespace

void Sinkhorn::solve(const double* costs, size_t n, size_t m, double entropy, double* plan,
                     Pacer& pacer) {
  transposed_.resize(n * m);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < m; ++j) {
      plan[i * m + j] = transposed_[j * n + i] = std::exp(-costs[i * m + j] / entropy);
    }
  }
  u_.assign(n, 0.0);
  v_.assign(m, 1.0);
  row_sums_.resize(n);
  column_sums_.resize(m);
  const double row_mass = 1.0 / n, column_mass = 1.0 / m;
  for (int round = 0; round < kMaxRounds; ++round) {
    combine(transposed_.data(), v_, row_sums_);
    double misplaced = 0;
    for (size_t i = 0; i < n; ++i) misplaced += std::abs(u_[i] * row_sums_[i] - row_mass);
    if (misplaced < kTolerance) break;
    for (size_t i = 0; i < n; ++i) u_[i] = row_mass / row_sums_[i];
    combine(plan, u_, column_sums_);
    for (size_t j = 0; j < m; ++j) v_[j] = column_mass / column_sums_[j];
    pacer.spend(n * m);
  }
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < m; ++j) plan[i * m + j] *= u_[i] * v_[j];
  }
}

}  // namespace isorips::text
