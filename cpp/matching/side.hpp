// One side of a matching problem.
//
// Each point either has a mate on the other side or pays its own cost to the diagonal. The dual
// problem gives each point a value, with dual[i] + dual[j] <= cost(i, j) across the sides and
// dual[i] <= diagonal[i]. The sum of such values is a lower bound on any matching's cost, and a
// matching is optimal when it meets these bounds with equality. The two sides play the same role,
// so every solver is written for one `from` side and one `to` side, and then run both ways.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "matching/cost.hpp"
#include "matching/paced.hpp"

namespace isorips::matching {

inline constexpr int kNone = -1;
// Arrays are padded to whole blocks, on every instruction set alike.
inline constexpr size_t kBlock = 16;

struct Side {
  size_t size = 0, stride = 0, dims = 0;
  std::vector<double> coordinates;  // as Targets
  std::vector<double> offsets;      // from each point's place on the diagonal, as Targets
  std::vector<int> row;             // in the caller's array
  std::vector<double> diagonal;
  std::vector<double> dual;  // minus infinity in the padding, which is then never chosen
  std::vector<int> mate;

  // `dims` must be set first.
  void resize(size_t count, Pacer& pacer) {
    size = count;
    stride = round_up(count + kLanes, kBlock);
    if (mate.size() >= stride && offsets.size() >= dims * stride) return;
    for (auto* values : {&coordinates, &offsets}) grow(*values, dims * stride, pacer);
    for (auto* values : {&diagonal, &dual}) grow(*values, stride, pacer);
    for (auto* places : {&row, &mate}) grow(*places, stride, pacer);
  }

  void unmatch_all() {
    std::fill_n(mate.begin(), size, kNone);
    std::fill_n(dual.begin(), size, 0.0);
    std::fill(dual.begin() + size, dual.begin() + stride, -kInfinity);
  }

  void price_diagonal(const Cost& cost, Pacer& pacer) {
    cost.to_points({}, {offsets.data(), stride}, size, diagonal.data(), pacer);
  }

  Point point(size_t i) const {
    const double* x = &coordinates[i];
    if (dims == 2) return {x[0], x[stride], 0, 0};
    return {x[0], x[stride], x[2 * stride], x[3 * stride]};
  }
  const double* deaths() const { return &coordinates[stride]; }
  Targets targets(size_t first = 0) const { return {coordinates.data() + first, stride}; }

  // Whether a point has yet to find a mate or to be worth its way to the diagonal.
  bool unsettled(size_t i) const { return mate[i] == kNone && dual[i] < diagonal[i]; }
};

inline double cost_between(const Cost& cost, const Side& from, size_t i, const Side& to, size_t j) {
  double out[kLanes];
  cost.to_points(from.point(i), to.targets(j), 1, out);
  return out[0];
}

// What the sides' current matching costs.
template <class PairCost>
double total_cost(const Side& a, const Side& b, Pacer& pacer, PairCost pair_cost) {
  double total = 0;
  for_each_paced(a.size, pacer, [&](size_t i) {
    total += a.mate[i] == kNone ? a.diagonal[i] : pair_cost(i, a.mate[i]);
  });
  for (size_t j = 0; j < b.size; ++j) total += b.mate[j] == kNone ? b.diagonal[j] : 0;
  return total;
}

inline double total_cost(const Cost& cost, const Side& a, const Side& b, Pacer& pacer) {
  return total_cost(a, b, pacer,
                    [&](size_t i, size_t j) { return cost_between(cost, a, i, b, j); });
}

// The record of one search for a shortest augmenting path, and the step that ends it.
struct Path {
  struct Visit {
    int point;  // on the `to` side; its mate was then scanned
    double distance;
  };

  int root;
  double length;  // of the shortest complete path so far
  int last;       // the point of the `from` side at its end
  int target;     // where that point goes: a free point, or kNone for the diagonal

  // Moves the duals so that the path is tight, then shifts every mate along it.
  template <class Predecessor>
  void apply(Side& from, Side& to, const Visit* visits, size_t count,
             const Predecessor* predecessor) const {
    from.dual[root] += length;
    for (const Visit* visit = visits; visit != visits + count; ++visit) {
      const double step = length - visit->distance;
      to.dual[visit->point] -= step;
      from.dual[to.mate[visit->point]] += step;
    }
    if (target == kNone) from.dual[last] = from.diagonal[last];
    for (int i = last, j = target;; i = static_cast<int>(predecessor[j])) {
      if (j != kNone) to.mate[j] = i;
      std::swap(from.mate[i], j);
      if (i == root) return;
    }
  }
};

}  // namespace isorips::matching
