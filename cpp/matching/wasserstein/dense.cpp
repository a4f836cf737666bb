#include "matching/wasserstein/dense.hpp"

#include <stdexcept>

#include "matching/thresholds.hpp"

namespace isorips::matching {
namespace {

// Sums of costs must stay finite, or a row could be left with no path.
void check_costs(const double* costs, size_t count) {
  constexpr double kLargest = 1e290;
  size_t ordinary = 0;
  for (size_t k = 0; k < count; ++k) ordinary += std::abs(costs[k]) <= kLargest;
  if (ordinary != count) throw std::invalid_argument("a cost is NaN, infinite or beyond 1e290");
}

}  // namespace

void DenseSolver::reserve(size_t stride, Pacer& pacer) {
  if (row_.size() >= stride) return;
  for (auto* values : {&row_, &distance_, &open_}) grow(*values, stride, pacer);
  grow(predecessor_, stride, pacer);
  grow(visits_, stride, pacer);
}

// Each point of `to` takes its least cost as its dual, and the point that offers it if still free.
template <class Rows>
void DenseSolver::start(Side& from, Side& to, Rows rows) {
  from.unmatch_all();
  to.unmatch_all();
  relax<true>(rows(0), 0, 0, to);
  for (size_t i = 1; i < from.size; ++i) relax<false>(rows(i), 0, i, to);
  for (size_t j = 0; j < to.size; ++j) {
    to.dual[j] = std::min(distance_[j], to.diagonal[j]);
    const int i = predecessor_[j];
    if (distance_[j] < to.diagonal[j] && from.mate[i] == kNone) {
      from.mate[i] = j;
      to.mate[j] = i;
    }
  }
}

// Offers every unvisited point the path through i, and returns the least distance among them.
template <bool kFirst>
double DenseSolver::relax(const double* costs, double base, int i, const Side& to) {
  double* const distance = distance_.data();
  double* const open = open_.data();
  int64_t* const predecessor = predecessor_.data();
  const double* const duals = kFirst ? to.dual.data() : open;
  const auto source = simd::fill<int64_t>(i);
  Doubles lowest = simd::fill(kInfinity);
  for (size_t j = 0, size = to.size; j < size; j += kLanes) {
    const Doubles dual = simd::load(duals + j);
    Doubles offer = simd::load(costs + j) - dual + base;
    if constexpr (kFirst) {
      simd::store(open + j, dual);
      simd::store(predecessor + j, source);
    } else {
      const Doubles known = simd::load(distance + j);
      simd::store(predecessor + j, offer < known ? source : simd::load(predecessor + j));
      offer = simd::min(offer, known);
    }
    simd::store(distance + j, offer);
    lowest = simd::min(lowest, offer);
  }
  return simd::least(lowest);
}

// A point at this distance: a free one if there is any, since that ends the search.
int DenseSolver::nearest(double distance, const Side& to) const {
  int found = kNone;
  for (size_t first = 0; first < to.size; first += 64) {
    uint64_t equal = 0;
    for (size_t j = first, end = std::min(to.size, first + 64); j < end; j += kLanes) {
      equal |= uint64_t{simd::bits(simd::load(&distance_[j]) == distance)} << (j - first);
    }
    for (; equal != 0; equal &= equal - 1) {
      found = first + std::countr_zero(equal);
      if (to.mate[found] == kNone) return found;
    }
  }
  return found;
}

template <class Rows>
void DenseSolver::settle(Side& from, Side& to, Rows rows, Pacer& pacer) {
  for (int root = from.size; root-- > 0;) {
    if (!from.unsettled(root)) continue;
    Path path{root, from.diagonal[root] - from.dual[root], root, kNone};
    size_t visited = 0;
    for (double distance = relax<true>(rows(root), -from.dual[root], root, to);
         distance < path.length;) {
      const int j = nearest(distance, to), i = to.mate[j];
      if (i == kNone) {
        path = {root, distance, static_cast<int>(predecessor_[j]), j};
        break;
      }
      visits_[visited++] = {j, distance};
      set_lane(distance_.data(), j, kInfinity);
      set_lane(open_.data(), j, -kInfinity);
      const double leave = distance + std::max(from.diagonal[i] - from.dual[i], 0.0);
      if (leave < path.length) path = {root, leave, i, kNone};
      pacer.spend(to.size);
      distance = relax<false>(rows(i), distance - from.dual[i], i, to);
    }
    path.apply(from, to, visits_.data(), visited, predecessor_.data());
    pacer.spend(to.size);
  }
}

double DenseSolver::solve(const Cost& cost, Side& a, Side& b, Pacer& pacer) {
  reserve(std::max(a.stride, b.stride), pacer);
  const auto computed = [&](const Side& from, const Side& to) {
    return [&](size_t i) {
      cost.to_points(from.point(i), to.targets(), to.size, row_.data(), pacer);
      return row_.data();
    };
  };
  const size_t width = round_up(b.size, kLanes);
  if (a.size * b.size > kMaxStoredCosts) {
    start(a, b, computed(a, b));
    settle(a, b, computed(a, b), pacer);
    settle(b, a, computed(b, a), pacer);
    return total_cost(cost, a, b, pacer);
  }
  if (matrix_.size() < a.size * width) matrix_.resize(a.size * width);
  const auto stored = [data = matrix_.data(), width](size_t i) { return data + i * width; };
  for (size_t i = 0; i < a.size; ++i) cost.to_points(a.point(i), b.targets(), b.size, stored(i));
  start(a, b, stored);
  settle(a, b, stored, pacer);
  settle(b, a, computed(b, a), pacer);
  return total_cost(a, b, pacer, [&](size_t i, size_t j) { return stored(i)[j]; });
}

void DenseSolver::assign(const double* costs, size_t n, int32_t* columns, Pacer& pacer) {
  if (n == 0) return;
  check_costs(costs, n * n);
  for (Side* side : {&rows_, &columns_}) {
    side->resize(n, pacer);
    std::fill_n(side->diagonal.begin(), n, kInfinity);
  }
  reserve(rows_.stride, pacer);
  // A row is read in whole vectors, so the last ones are copied rather than read past the end.
  const auto rows = [&](size_t i) {
    if (i * n + round_up(n, kLanes) <= n * n) return costs + i * n;
    std::copy_n(costs + i * n, n, row_.begin());
    return std::as_const(row_).data();
  };
  start(rows_, columns_, rows);
  settle(rows_, columns_, rows, pacer);
  std::copy_n(rows_.mate.begin(), n, columns);
}

void DenseSolver::assign_some(const double* costs, size_t rows, size_t columns, size_t stride,
                              double unmatched, int32_t* mates, Pacer& pacer) {
  check_costs(costs, rows * stride);
  rows_.resize(rows, pacer), columns_.resize(columns, pacer);
  std::fill_n(rows_.diagonal.begin(), rows, unmatched);
  rows_.unmatch_all(), columns_.unmatch_all();
  reserve(columns_.stride, pacer);
  settle(rows_, columns_, [=](size_t i) { return costs + i * stride; }, pacer);
  std::copy_n(rows_.mate.begin(), rows, mates);
}

}  // namespace isorips::matching
