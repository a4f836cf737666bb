// The edges between points of low dimension, found through a tree of boxes. Nothing is quadratic.
#pragma once

#include <memory>

#include "geometry/points.hpp"
#include "rips/edges/complete_space.hpp"

namespace isorips {

// `points` are narrow, not empty, and outlive the space.
template <class T>
std::unique_ptr<CompleteSpace> make_tree_space(const Points<T>& points, double threshold,
                                               Budget& budget, Team& team);

}  // namespace isorips
