// Diagrams whose points all share one birth, as in H0.
//
// Their points lie on a line, where every ground norm is the gap between deaths. Costs are convex,
// so some optimal matching has no crossing pairs, and an edit distance over the sorted deaths finds
// it. Both sides must be loaded in order of descending death.
#pragma once

#include "matching/side.hpp"
#include "support/monitor.hpp"

namespace isorips::matching {

// Whether two sides, in any order, are such diagrams.
bool on_one_line(const Side& a, const Side& b);

class LineSolver {
 public:
  // Returns the optimal cost. Mates may be left out unless wanted: they can take more sweeps.
  double solve(const Cost& cost, Side& a, Side& b, bool wants_mates, Pacer& pacer);

 private:
  // `count` points, from `first` in steps of 1 or -1.
  struct Run {
    ptrdiff_t first, step;
    size_t count;
  };

  void sweep(Run rows, Run columns, std::vector<double>& last_row);
  template <class Power>
  void sweep_with(size_t n, size_t m, double* last_row, Power power);
  void divide(size_t a_first, size_t n, size_t b_first, size_t m);

  const Cost* cost_;
  Side *a_, *b_;
  Pacer* pacer_;
  std::vector<double> a_death_, a_diagonal_, b_death_, b_diagonal_, waves_, ahead_, behind_;
};

}  // namespace isorips::matching
