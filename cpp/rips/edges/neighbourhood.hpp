// The points near one point. They hold the whole link of each of its edges, so the links'
// components can be found here, on any thread, before the sweep has reached those edges.
//
// Coordinates are floats, relative to the centre. The error of a sum is then a small share of the
// edge's own, and the space's lengths decide whatever falls within that margin.
#pragma once

#include "rips/edges/space.hpp"

namespace isorips {

class Neighbourhood {
 public:
  static constexpr size_t kMostEdges = 1024;

  explicit Neighbourhood(Budget& budget) : edges(budget), blocks_(budget) {}

  void clear() { edges.clear(), blocks_.clear(); }
  // A distance rises with the sum of the coordinates' squares, or else of their magnitudes. Sums
  // below `least_sum` are not to be trusted.
  void reset(Vertex centre, size_t dimension, bool squares, float least_sum);
  // Edge i leads to the point with coordinate(i, k). This may come to nothing.
  template <class Coordinate>
  void place(Coordinate coordinate) {
    if (edges.size() > kMostEdges) return;
    blocks_.assign((edges.size() + kLanes - 1) / kLanes * block_size(), 0);
    for (size_t i = 0; i < edges.size(); ++i) {
      for (size_t k = 0; k < dimension_; ++k) point(i)[k * kLanes] = coordinate(i, k);
    }
    add_own_sums();
  }

  // Edge i, with its apexes if they could be found.
  LinkedEdge linked(size_t i, const Space& space) const;

  Buffer<Edge> edges;

 private:
  static constexpr size_t kLanes = simd::kLanes<float>;

  // A block holds each coordinate of kLanes points in turn, and then their sums.
  size_t block_size() const { return (dimension_ + 1) * kLanes; }
  const float* point(size_t i) const { return &blocks_[i / kLanes * block_size() + i % kLanes]; }
  float* point(size_t i) { return &blocks_[i / kLanes * block_size() + i % kLanes]; }
  void add_own_sums();
  template <Width kWidth, size_t kDimension, bool kSquares>
  void find_apexes(size_t i, const Space& space, LinkedEdge& edge) const;

  Vertex centre_ = 0;
  size_t dimension_ = 0;
  bool squares_ = true;
  float least_sum_ = 0;
  Buffer<float> blocks_;
};

}  // namespace isorips
