// The split of a diagram into finite and infinite bars.
#pragma once

#include <compare>

#include "matching/distances.hpp"
#include "matching/side.hpp"

namespace isorips::matching {

// A bar with an infinite end. It can match only a bar of its own kind.
struct InfiniteBar {
  enum Kind { kNoDeath, kNoBirth, kNeither } kind;
  double end;  // the finite one, or 0
  int row;

  auto operator<=>(const InfiniteBar&) const = default;
};

// Sorts the infinite bars into `infinite`, and lists the rows that a solver must match. A point on
// the diagonal is left out unless `order_aware`, where it is as far from the diagonal as its
// positions are from their means.
void split(Diagram diagram, bool order_aware, Side& finite, std::vector<InfiniteBar>& infinite,
           Pacer& pacer);

// Reads the side's points from the diagram, in the order of side.row.
void load(Diagram diagram, bool order_aware, Side& side, Pacer& pacer);

}  // namespace isorips::matching
