// The exact bottleneck distance, by a search over radii.
//
// A radius is enough if every point further than that from the diagonal can have a mate within
// it. One side is covered and then the other, which uncovers nobody in need on the first. A success
// lowers the upper bound to the longest move used. A failure leaves a set of points with too few
// neighbours, and raises the lower bound to the first length that would relieve it. Both bounds are
// always lengths that occur, so they meet exactly.
#pragma once

#include "matching/bottleneck/cover.hpp"

namespace isorips::matching {

// For points that share one birth, loaded by descending death, with their diagonals priced as
// lengths. Matches the sides in one pass, and returns the longest move.
double line_bottleneck(Side& a, Side& b);

class BottleneckSolver {
 public:
  // Matches two unmatched sides, whose diagonals are priced by `length`. Returns the longest move.
  double solve(const Cost& length, const Direction& way, Pacer& pacer);

 private:
  Coverer coverer_;
  std::vector<int> best_mates_;
};

}  // namespace isorips::matching
