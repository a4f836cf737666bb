// The search for triangles on whose boundary a cochain of cells is not zero. Such a triangle wraps
// the hole, or else shows that the cochain is wrong; before the first, the cochain is a cocycle.
#pragma once

#include "rips/long_classes/landmark_cocycle.hpp"

namespace isorips {

struct Triangle {
  Edge latest;
  Vertex apex = kNone;  // kNone if there is no triangle, and `latest` is only a bound
};

struct Wrapping {
  Triangle first;
  std::vector<Triangle> early;  // each is the first among those near it
  std::vector<bool> suspects;   // for each cell, whether it had to be searched
  bool complete = true;         // false if the search ran out of steps, and `first` may be late
  size_t steps = 0;
};

// Searches the edges before `until`. Once it has met a triangle shorter than `early`, which proves
// the cochain poor, it takes at most `most_steps` steps.
struct WrappingQuery {
  Edge until;
  double early;
  size_t most_steps;
};

Wrapping find_wrapping(const CompleteSpace& space, const Clusters& clusters, const Cells& cells,
                       LandmarkCocycle& cochain, const WrappingQuery& query, Workspace& workspace);

}  // namespace isorips
