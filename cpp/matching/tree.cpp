#include "matching/tree.hpp"

namespace isorips::matching {

// Halves along the widest axis, at a boundary between whole subtrees. Equal points end up together.
void Tree::divide(Entry* begin, size_t count, size_t dims, Pacer& pacer) {
  if (count <= kBlock) {
    std::sort(begin, begin + count,
              [](const Entry& x, const Entry& y) { return x.point < y.point; });
    return;
  }
  Point low = begin->point, high = low;
  for_each_paced(count, pacer, [&](size_t i) {
    for (size_t k = 0; k < kMaxDims; ++k) {
      low[k] = std::min(low[k], begin[i].point[k]);
      high[k] = std::max(high[k], begin[i].point[k]);
    }
  });
  size_t axis = 0;
  for (size_t k = 1; k < dims; ++k) {
    if (high[k] - low[k] > high[axis] - low[axis]) axis = k;
  }
  size_t subtree = kBlock;
  while (subtree * kBlock < count) subtree *= kBlock;
  const size_t left = round_up(count, subtree) / subtree / 2 * subtree;
  const auto before = [axis](const Entry& x, const Entry& y) {
    return x.point[axis] != y.point[axis] ? x.point[axis] < y.point[axis] : x.point < y.point;
  };
  std::nth_element(begin, begin + left, begin + count, paced(pacer, before));
  divide(begin, left, dims, pacer);
  divide(begin + left, count - left, dims, pacer);
}

void Tree::arrange(Side& side, Pacer& pacer) {
  grow(entries_, side.size, pacer);
  for_each_paced(side.size, pacer, [&](size_t i) { entries_[i] = {side.point(i), side.row[i]}; });
  divide(entries_.data(), side.size, side.dims, pacer);
  for_each_paced(side.size, pacer, [&](size_t i) { side.row[i] = entries_[i].row; });
}

void Tree::build(const Side& side, Pacer& pacer) {
  side_ = &side;
  levels_.clear();
  boxes_.clear();
  const size_t dims = side.dims;
  for (size_t count = side.size, first = 0; count > kBlock;) {
    const size_t nodes = round_up(count, kBlock) / kBlock, stride = round_up(nodes, kBlock);
    boxes_.resize(2 * dims * (first + stride));
    const bool on_points = levels_.empty();
    const Targets below =
        on_points ? side.targets()
                  : Targets{&boxes_[2 * dims * levels_.back().first], levels_.back().stride};
    double* const boxes = &boxes_[2 * dims * first];
    for (size_t k = 0; k < dims; ++k) {
      const double* low = below.data + k * below.stride;
      const double* high = on_points ? low : low + dims * below.stride;
      for (size_t node = 0; node < nodes; ++node, pacer.spend(64)) {
        const size_t begin = node * kBlock, end = std::min(begin + kBlock, count);
        boxes[k * stride + node] = *std::min_element(low + begin, low + end);
        boxes[(dims + k) * stride + node] = *std::max_element(high + begin, high + end);
      }
    }
    levels_.push_back({first, stride});
    first += stride;
    count = nodes;
  }
}

void Tree::weigh(Weights& weights, const double* points) const {
  weights.points = points;
  weights.nodes.assign(boxes_.size() / (2 * side_->dims), -kInfinity);
  const double* below = points;
  size_t count = side_->size;
  for (const Level& level : levels_) {
    count = round_up(count, kBlock) / kBlock;
    double* const nodes = &weights.nodes[level.first];
    for (size_t node = 0; node < count; ++node) nodes[node] = heaviest(below + node * kBlock);
    below = nodes;
  }
}

}  // namespace isorips::matching
