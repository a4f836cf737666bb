// The engine's results as ripser.py lays them out.
//
// ripser.py rounds every length to float32 first. Rounding keeps the order of the lengths, so
// rounding the bars instead gives the same diagrams, and no input has to be copied.
#pragma once

#include <optional>

#include "rips/options.hpp"
#include "support/buffer.hpp"

namespace isorips::ripser {

struct Dimension {
  Buffer<double>
      diagram;  // rows of birth and death: H0 by ascending death, others by descending birth
  Buffer<int64_t>
      cocycles;          // end to end: rows of a simplex's descending vertices and a coefficient
  Buffer<int64_t> ends;  // the row at which each cocycle ends
};

struct Result {
  std::vector<Dimension> dimensions;
  std::optional<size_t>
      edges;  // counted only for a dense matrix, which its caller may change later
};

template <class T>
Result run(const AnyInput<T>& input, Options options, bool with_cocycles, Team& team,
           Budget& budget);

// ripser.py's num_edges.
template <class T>
size_t count_edges(const Cloud<T>& cloud, const Options& options, Team& team, Budget& budget);

// The H0 diagram of an image's sublevel sets.
Buffer<double> lower_star_diagram(std::span<const double> pixels, size_t width, Team& team,
                                  Budget& budget);

}  // namespace isorips::ripser
