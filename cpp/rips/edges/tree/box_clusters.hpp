// The clusters of a k-d tree. A gap is the sum of terms between two bounding boxes.
#pragma once

#include "geometry/box_tree.hpp"
#include "rips/edges/clusters.hpp"

namespace isorips {

template <class T, bool kSquares>
class BoxClusters final : public Clusters {
 public:
  BoxClusters(const Points<T>& points, const BoxTree<T>& tree, size_t leaf_size, Budget& budget,
              Team& team)
      : Clusters(points.size(), leaf_size, budget),
        finish_(points.finish()),
        stride_((points.dimension() + kLanes - 1) / kLanes * kLanes),
        boxes_(budget, 4 * leaves_ * stride_, 0) {
    for (size_t item = 0; item < points.size(); ++item) order_[item] = tree.vertex(item);
    const size_t dimension = points.dimension();
    const auto widen = [&](Node node, const T* low, const T* high) {
      for (size_t k = 0; k < dimension; ++k) {
        lowest(node)[k] = std::min(lowest(node)[k], low[k]);
        highest(node)[k] = std::max(highest(node)[k], high[k]);
      }
    };
    for (Node node = 2 * leaves_; --node > 0;) {
      if (node % 1024 == 0) team.monitor().poll();
      std::fill_n(lowest(node), dimension, kInf<T>);
      std::fill_n(highest(node), dimension, -kInf<T>);
      if (!is_leaf(node)) {
        for (const Node half : {2 * node, 2 * node + 1}) widen(node, lowest(half), highest(half));
        continue;
      }
      for (const Vertex vertex : members(node)) widen(node, points[vertex], points[vertex]);
    }
  }

  double gap(Node a, Node b) const override {
    const T *first = &boxes_[2 * a * stride_], *second = &boxes_[2 * b * stride_];
    simd::Pack<T> sums{};
    for (size_t k = 0; k < stride_; k += kLanes) {
      const auto apart = simd::max(simd::load(first + k) - simd::load(second + stride_ + k),
                                   simd::load(second + k) - simd::load(first + stride_ + k));
      sums += term<kSquares>(simd::max(apart, simd::Pack<T>{}));
    }
    T sum = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) sum += sums[lane];
    return sum;
  }

 private:
  static constexpr size_t kLanes = simd::kLanes<T>;

  double to_gap(double length) const override { return finish_.most_sum(length); }
  T* lowest(Node node) { return &boxes_[2 * node * stride_]; }
  T* highest(Node node) { return lowest(node) + stride_; }

  Finish<T> finish_;
  size_t stride_;
  Buffer<T> boxes_;
};

}  // namespace isorips
