// A wide tree of boxes over one side's points, for finding those of low cost less weight.
//
// The points are stored in the tree's own order, so node k of a level covers entries 16k to
// 16k + 15 of the level below, and a visit is a few vector operations. A node's weight is at least
// that of every point under it, so its box's cost less its weight bounds them all from below.
// Lowering a point's weight keeps that true, and searches tighten the nodes that they pass.
#pragma once

#include <functional>

#include "matching/side.hpp"

namespace isorips::matching {

// The place of a block's least value.
inline size_t lowest_in_block(const double* values) {
  Doubles lowest = simd::load(values);
  for (size_t k = kLanes; k < kBlock; k += kLanes)
    lowest = simd::min(lowest, simd::load(values + k));
  const double value = simd::least(lowest);
  uint32_t equal = 0;
  for (size_t k = 0; k < kBlock; k += kLanes) {
    equal |= simd::bits(simd::load(values + k) == value) << k;
  }
  return std::countr_zero(equal);
}

// One bit for each of a block's values that is under the limit.
inline uint32_t below_in_block(const double* values, double limit) {
  uint32_t below = 0;
  for (size_t k = 0; k < kBlock; k += kLanes)
    below |= simd::bits(simd::load(values + k) < limit) << k;
  return below;
}

class Tree {
 public:
  // A point of weight minus infinity is absent.
  struct Weights {
    const double* points;
    std::vector<double> nodes;
  };

  // Puts side.row in the tree's order. The side must be loaded again before `build`.
  void arrange(Side& side, Pacer& pacer);
  void build(const Side& side, Pacer& pacer);
  // Needed at first, and after any point's weight has risen.
  void weigh(Weights& weights, const double* points) const;

  // Calls visit(first, costs, values) on each block of points that has a value, which is a cost
  // less a weight, under `limit`, nearer blocks first. It may lower `limit`, and the weights.
  // `shape`, which must be monotone, maps the costs before the weights are taken off.
  template <class Visit, class Shape = std::identity>
  void search(const Cost& cost, const Point& from, Weights& weights, const double& limit,
              Pacer& pacer, Visit visit, Shape shape = {}) const {
    Search<Visit, Shape> search{*this, cost, from, weights, limit, pacer, visit, shape};
    pacer.spend(4 * kBlock);
    search.descend(levels_.size(), 0);
  }

 private:
  struct Level {
    size_t first, stride;  // in the nodes' weights; the boxes are at 2 * dims times `first`
  };
  struct Entry {
    Point point;
    int row;
  };

  template <class Visit, class Shape>
  struct Search {
    const Tree& tree;
    const Cost& cost;
    const Point& from;
    Weights& weights;
    const double& limit;
    Pacer& pacer;
    Visit& visit;
    Shape shape;

    void subtract(const double* costs, const double* weight, double* values) const {
      for (size_t k = 0; k < kBlock; k += kLanes) {
        simd::store(values + k, shape(simd::load(costs + k)) - simd::load(weight + k));
      }
    }

    // Both return the greatest weight in the block.
    double scan(size_t first) {
      double costs[kBlock], values[kBlock];
      cost.to_points(from, tree.side_->targets(first), kBlock, costs);
      subtract(costs, weights.points + first, values);
      if (below_in_block(values, limit)) visit(first, costs, values);
      return heaviest(weights.points + first);
    }

    double descend(size_t height, size_t first) {
      if (height == 0) return scan(first);
      const Level level = tree.levels_[height - 1];
      double* const weight = weights.nodes.data() + level.first + first;
      double bounds[kBlock];
      const double* boxes = tree.boxes_.data() + 2 * cost.dims() * level.first + first;
      cost.to_boxes(from, {boxes, level.stride}, kBlock, bounds);
      subtract(bounds, weight, bounds);
      pacer.spend(16 * kBlock);
      // The nearest child brings the limit down; the order of the rest matters little.
      const size_t nearest = lowest_in_block(bounds);
      const auto enter = [&](size_t k) {
        if (!(bounds[k] < limit)) return;
        const size_t child = (first + k) * kBlock;
        weight[k] = height == 1 ? scan(child) : descend(height - 1, child);
      };
      enter(nearest);
      uint32_t rest = below_in_block(bounds, limit) & ~(1u << nearest);
      for (; rest != 0; rest &= rest - 1) enter(std::countr_zero(rest));
      return heaviest(weight);
    }
  };

  static double heaviest(const double* block) {
    Doubles most = simd::load(block);
    for (size_t k = kLanes; k < kBlock; k += kLanes) most = simd::max(most, simd::load(block + k));
    return greatest(most);
  }
  static void divide(Entry* begin, size_t count, size_t dims, Pacer& pacer);

  const Side* side_ = nullptr;
  std::vector<Level> levels_;  // from the one just above the points
  std::vector<double> boxes_;
  std::vector<Entry> entries_;
};

}  // namespace isorips::matching
