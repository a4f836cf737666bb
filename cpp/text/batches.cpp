#include "text/batches.hpp"

#include <stdexcept>

#include "matching/thresholds.hpp"
#include "text/gsdm.hpp"
#include "text/sinkhorn.hpp"

namespace isorips::text {
namespace {

// Entries of Sinkhorn's cost matrices in one piece of work: enough to repay a thread.
constexpr size_t kPieceCosts = 1 << 12;

bool all_within(std::span<const double> values, double low, double high) {
  return std::ranges::all_of(values, [=](double x) { return low <= x && x <= high; });
}

// Calls solve(solver, k, pacer) for each k below `count`.
template <class Solver, class Solve>
void solve_each(size_t count, size_t grain, Team& team, Solve solve) {
  std::vector<Solver> solvers(team.size());
  team.for_ranges(count, grain, [&](size_t begin, size_t end, int member) {
    Pacer pacer(team.monitor());
    for (size_t k = begin; k < end; ++k) solve(solvers[member], k, pacer);
  });
}

}  // namespace

void cheapest_assignments(const double* costs, size_t count, size_t n, int32_t* columns,
                          Team& team) {
  const size_t grain = matching::problems_per_piece(n, n);
  solve_each<matching::DenseSolver>(count, grain, team, [=](auto& solver, size_t k, Pacer& pacer) {
    solver.assign(costs + k * n * n, n, columns + k * n, pacer);
  });
}

void sinkhorn_plans(std::span<const double> costs, std::span<const int64_t> rows,
                    std::span<const int64_t> columns, double entropy, double* plans, Team& team) {
  const int64_t total = costs.size();
  std::vector<int64_t> starts{0};
  for (size_t k = 0; k < rows.size() && k < columns.size(); ++k) {
    if (rows[k] < 1 || columns[k] < 1 || rows[k] > (total - starts[k]) / columns[k]) break;
    starts.push_back(starts[k] + rows[k] * columns[k]);
  }
  if (starts.size() != rows.size() + 1 || starts.back() != total) {
    throw std::invalid_argument("the shapes must be positive, and add up to the costs");
  }
  if (!(entropy > 0) || !all_within(costs, 0, kMaxSharpness * entropy)) {
    throw std::invalid_argument("a cost is negative, NaN, or too large for the entropy");
  }
  const size_t grain = kPieceCosts * rows.size() / (total + 1);
  solve_each<Sinkhorn>(rows.size(), grain, team, [&](Sinkhorn& solver, size_t k, Pacer& pacer) {
    solver.solve(&costs[starts[k]], rows[k], columns[k], entropy, plans + starts[k], pacer);
  });
}

void best_orders(const double* large, size_t n, const double* small, size_t m, const double* zoom,
                 size_t count, int32_t* large_orders, int32_t* small_orders, Team& team) {
  constexpr double kLargest = 1e100;  // sums of squares must stay finite
  if (!all_within({large, count * n * n}, -kLargest, kLargest) ||
      !all_within({small, count * m * m}, -kLargest, kLargest)) {
    throw std::invalid_argument("a distance is NaN, infinite or beyond 1e100");
  }
  solve_each<Reorderer>(count, 1, team, [=](Reorderer& solver, size_t k, Pacer& pacer) {
    solver.solve(large + k * n * n, n, small + k * m * m, m, zoom, large_orders + k * n,
                 small_orders + k * m, pacer);
  });
}

}  // namespace isorips::text
