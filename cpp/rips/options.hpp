// What a caller asks of the engine.
#pragma once

#include "geometry/inputs.hpp"
#include "geometry/lengths.hpp"

namespace isorips {

struct Options {
  size_t maxdim = 1;
  double threshold = kInf<double>;
  uint32_t prime = 2;
  bool sequence_edges = false;
  Metric metric = Metric::kEuclidean;
  bool metric_given = true;  // if not, a batch refuses points that look like a distance matrix
  unsigned route = 0;        // flags of routes.hpp
};

}  // namespace isorips
