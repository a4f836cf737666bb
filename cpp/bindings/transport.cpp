#include <algorithm>

#include "bindings/common.hpp"
#include "matching/reorder.hpp"
#include "matching/sinkhorn.hpp"

namespace isorips::bindings {
namespace {

using namespace matching;

// Entries of cost matrices in one piece of work: enough to repay a thread.
constexpr size_t kPieceCosts = 1 << 12;

bool all_within(const Array<double>& values, double low, double high) {
  return std::ranges::all_of(view(values), [=](double x) { return low <= x && x <= high; });
}

// Calls solve(solver, k, pacer) for each k below `count`.
template <class Solver, class Solve>
void solve_each(size_t count, size_t grain, int threads, Solve solve) {
  run_released(threads, py::none(), [&](Team& team) {
    std::vector<Solver> solvers(team.size());
    team.for_ranges(count, grain, [&](size_t begin, size_t end, int member) {
      Pacer pacer(team.monitor());
      for (size_t k = begin; k < end; ++k) solve(solvers[member], k, pacer);
    });
  });
}

// Matrix k is rows[k] by columns[k], and follows matrix k - 1. The plans lie in the same way.
Array<double> sinkhorn_plans(const Array<double>& costs, const Array<int64_t>& rows,
                             const Array<int64_t>& columns, double entropy, int threads) {
  const auto n = view(rows), m = view(columns);
  std::vector<int64_t> starts{0};
  for (size_t k = 0; k < n.size() && k < m.size(); ++k) {
    if (n[k] < 1 || m[k] < 1 || n[k] > (costs.size() - starts[k]) / m[k]) break;
    starts.push_back(starts[k] + n[k] * m[k]);
  }
  require(starts.size() == n.size() + 1 && starts.back() == costs.size(),
          "the shapes must be positive, and add up to the costs");
  require(entropy > 0 && all_within(costs, 0, kMaxSharpness * entropy),
          "a cost is negative, NaN, or too large for the entropy");
  Array<double> plans(costs.size());
  const double* const in = costs.data();
  double* const out = plans.mutable_data();
  const size_t grain = kPieceCosts * n.size() / (costs.size() + 1);
  solve_each<Sinkhorn>(n.size(), grain, threads, [&](Sinkhorn& solver, size_t k, Pacer& pacer) {
    solver.solve(in + starts[k], n[k], m[k], entropy, out + starts[k], pacer);
  });
  return plans;
}

py::tuple best_orders(const Array<double>& large, const Array<double>& small,
                      const Array<double>& zoom, int threads) {
  require(large.ndim() == 3 && small.ndim() == 3 && zoom.ndim() == 2,
          "expected two stacks of matrices, and one matrix");
  const py::ssize_t count = large.shape(0), n = zoom.shape(0), m = zoom.shape(1);
  require(1 <= m && m <= n && small.shape(0) == count && large.shape(1) == n &&
              large.shape(2) == n && small.shape(1) == m && small.shape(2) == m,
          "the shapes must be (k, n, n), (k, m, m) and (n, m), with 1 <= m <= n");
  constexpr double kLargest = 1e100;  // sums of squares must stay finite
  require(all_within(large, -kLargest, kLargest) && all_within(small, -kLargest, kLargest),
          "a distance is NaN, infinite or beyond 1e100");
  Array<int32_t> large_orders({count, n}), small_orders({count, m});
  const double *const a = large.data(), *const b = small.data(), *const z = zoom.data();
  int32_t *const p = large_orders.mutable_data(), *const q = small_orders.mutable_data();
  solve_each<Reorderer>(count, 1, threads, [&](Reorderer& solver, size_t k, Pacer& pacer) {
    solver.solve(a + k * n * n, n, b + k * m * m, m, z, p + k * n, q + k * m, pacer);
  });
  return py::make_tuple(large_orders, small_orders);
}

}  // namespace

void bind_transport(py::module_& module) {
  module.def("sinkhorn_plans", sinkhorn_plans);
  module.def("best_orders", best_orders);
}

}  // namespace isorips::bindings
