// The minimum spanning forest of the edges up to a threshold, in memory linear in the vertices.
// Edges are strictly ordered, so there is just one such forest, and H0 needs no other edge.
#pragma once

#include "geometry/points.hpp"
#include "rips/edges/edge.hpp"

namespace isorips {

// Each of these overwrites `forest`, in no fixed order.

// Reads every length once. Each tile is a step of progress.
template <class T>
void forest_from_tiles(const Lengths<T>& lengths, double threshold, Team& team,
                       Buffer<Edge>& forest);

// Searches a k-d tree of narrow points, in about n / 2 steps of progress.
template <class T>
void forest_from_tree(const Points<T>& points, double threshold, Team& team, Buffer<Edge>& forest);

}  // namespace isorips
