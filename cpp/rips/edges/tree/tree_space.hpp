// The edges between points of low dimension, found through a tree of boxes. Nothing is quadratic.
#pragma once

#include <memory>

#include "geometry/points.hpp"
#include "rips/edges/complete_space.hpp"

namespace isorips {

class NarrowSpace : public CompleteSpace {
 public:
  // Appends every edge, in any order.
  virtual void list_edges(Team& team, Buffer<Edge>& out) const = 0;
};

// `points` are narrow, not empty, and outlive the space.
template <class T>
std::unique_ptr<NarrowSpace> make_tree_space(const Points<T>& points, double threshold,
                                             Budget& budget, Team& team);

}  // namespace isorips
