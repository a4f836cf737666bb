#include "rips/edges/matrix/matrix_clusters.hpp"

#include <numeric>

namespace isorips {

MatrixClusters::MatrixClusters(const GradeMatrix& grades, size_t leaf_size, Budget& budget,
                               Team& team)
    : Clusters(grades.size(), leaf_size, budget), grades_(grades), gaps_(budget) {
  tight_ = true;
  std::iota(order_.begin(), order_.end(), 0);
  for (Node first = 1; first < leaves_; first *= 2) {
    team.for_ranges(first, 1024 / width(first), [&](size_t begin, size_t end, int) {
      for (size_t node = first + begin; node < first + end; ++node) halve(node, budget);
    });
  }
  find_gaps(team);
}

// Across its widest axis, which classical scaling of a sample gives. The line between two far
// points would be mostly noise in many dimensions.
void MatrixClusters::halve(Node node, Budget& budget) {
  constexpr size_t kSample = 16, kPowerSteps = 4;
  const auto all = members(node);
  const size_t half = width(node) / 2, count = std::min(kSample, all.size());
  if (all.size() <= half) return;
  Vertex sample[kSample];
  for (size_t i = 0; i < count; ++i) sample[i] = all[i * all.size() / count];
  const auto square = [&](size_t i, Vertex vertex) {
    const float length = sample[i] == vertex ? 0 : GradeScale::relative(grades_[sample[i]][vertex]);
    return length * length;
  };
  float squares[kSample][kSample], axis[kSample];
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < count; ++j) squares[i][j] = square(i, sample[j]);
  }
  std::copy_n(squares[0], count, axis);
  for (size_t step = 0;; ++step) {
    const float mean = std::accumulate(axis, axis + count, 0.0f) / count;
    float largest = std::numeric_limits<float>::min(), next[kSample];
    for (size_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(axis[i] -= mean));
    for (size_t i = 0; i < count; ++i) axis[i] /= largest;
    if (step == kPowerSteps) break;
    for (size_t i = 0; i < count; ++i)
      next[i] = std::inner_product(axis, axis + count, squares[i], 0.0f);
    std::copy_n(next, count, axis);
  }

  struct Key {
    float coordinate;
    Vertex vertex;
  };
  Buffer<Key> keys(budget);
  for (const Vertex vertex : all) keys.push_back({0, vertex});
  for (size_t i = 0; i < count; ++i) {
    for (Key& key : keys) key.coordinate += axis[i] * square(i, key.vertex);
  }
  std::ranges::nth_element(keys, keys.begin() + half, {}, &Key::coordinate);
  std::ranges::transform(keys, &order_[start(node)], &Key::vertex);
}

// One pass over the matrix gives the leaves' gaps; a larger node's is the least of its halves'.
void MatrixClusters::find_gaps(Team& team) {
  const size_t nodes = 2 * leaves_, stride = grades_.stride();
  gaps_.assign(nodes * nodes, kNoEdge, team);
  team.for_ranges(leaves_, (1 << 18) / (stride * leaf_size_), [&](size_t begin, size_t end, int) {
    Buffer<Grade> least(gaps_.budget());
    for (Node leaf = leaves_ + begin; leaf < leaves_ + end && !members(leaf).empty(); ++leaf) {
      least.assign(stride, kNoEdge);
      for (const Vertex vertex : members(leaf)) {
        std::transform(least.begin(), least.end(), grades_[vertex], least.begin(),
                       simd::min<Grade>);
      }
      Grade* gaps = &gaps_[leaf * nodes];
      for (Node other = leaves_; other < nodes; ++other) {
        Grade gap = kNoEdge;
        for (const Vertex vertex : members(other)) gap = std::min(gap, least[vertex]);
        gaps[other] = gap;
      }
      gaps[leaf] = 0;
      for (Node other = leaves_; --other > 0;)
        gaps[other] = std::min(gaps[2 * other], gaps[2 * other + 1]);
    }
  });
  for (size_t node = leaves_; --node > 0;) {
    const Grade* left = &gaps_[2 * node * nodes];
    std::transform(left, left + nodes, left + nodes, &gaps_[node * nodes], simd::min<Grade>);
  }
}

}  // namespace isorips
