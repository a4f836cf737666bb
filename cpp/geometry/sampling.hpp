// Farthest-point sampling, and the distances from a sample to all points.
#pragma once

#include <optional>

#include "geometry/inputs.hpp"
#include "support/buffer.hpp"

namespace isorips {

// Starts at vertex 0, and keeps adding the vertex farthest from those taken, the lowest among
// equals. radii[i] is the greatest distance from any vertex to the nearest of the first i + 1.
// The input must be dense.
template <class T>
void farthest_points(const AnyInput<T>& input, Metric metric, std::span<int64_t> taken,
                     std::span<T> radii, Team& team, Budget& budget);

// Writes a row of distances to all points for each chosen point, or else for every point.
template <class T>
void write_distance_rows(const Cloud<T>& cloud, Metric metric,
                         std::optional<std::span<const int64_t>> chosen, T* out, Team& team,
                         Budget& budget);

}  // namespace isorips
