// Shortest augmenting paths over whole rows of costs: the exact solver for small problems.
//
// The duals stay feasible and every matched pair stays tight, so the matching is optimal once no
// point is unsettled. Each path raises the duals' sum by its length and moves no dual further than
// that. No dual can therefore outgrow the optimum, and rounding stays small beside the answer,
// however long the bars are.
#pragma once

#include "matching/side.hpp"
#include "support/monitor.hpp"

namespace isorips::matching {

class DenseSolver {
 public:
  // Matches two sides, and returns the cost.
  double solve(const Cost& cost, Side& a, Side& b, Pacer& pacer);

  // Gives each row of an n-by-n matrix of finite costs its column.
  void assign(const double* costs, size_t n, int32_t* columns, Pacer& pacer);

  // Gives each row a column, or kNone at the cost `unmatched`; columns may stay free at no cost.
  // Rows are `stride` apart, a whole number of vectors, and no cost is negative.
  void assign_some(const double* costs, size_t rows, size_t columns, size_t stride,
                   double unmatched, int32_t* mates, Pacer& pacer);

 private:
  void reserve(size_t stride, Pacer& pacer);
  template <class Rows>
  void start(Side& from, Side& to, Rows rows);
  template <class Rows>
  void settle(Side& from, Side& to, Rows rows, Pacer& pacer);
  template <bool kFirst>
  double relax(const double* costs, double base, int i, const Side& to);
  int nearest(double distance, const Side& to) const;

  std::vector<double> matrix_, row_;
  std::vector<double> distance_;  // infinite once a point is visited
  std::vector<double> open_;      // the duals, but minus infinity once a point is visited
  std::vector<int64_t> predecessor_;
  std::vector<Path::Visit> visits_;
  Side rows_, columns_;
};

}  // namespace isorips::matching
