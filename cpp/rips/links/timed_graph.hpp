// Graphs that know when each edge enters. An edge's time is its place in the sorted edge list.
#pragma once

#include <optional>

#include "rips/homology/simplex_table.hpp"
#include "rips/routes.hpp"
#include "support/groups.hpp"

namespace isorips {

using Time = int32_t;
inline constexpr Time kNoTime = INT32_MAX;

// Rows of times are padded with kNoTime to a multiple of this.
inline constexpr size_t kTimePad = 32;
inline size_t padded(size_t count) { return (count + kTimePad - 1) / kTimePad * kTimePad; }

// Writes a bit for each of the first `span` times of a row: whether it is before `now`.
inline void write_earlier(const Time* times, size_t span, Time now, Word* bits) {
  for (size_t i = 0; i < span; i += 64) {
    const Word high = i + kTimePad < span ? simd::less_than(times + i + kTimePad, now) : 0;
    bits[i / 64] = high << kTimePad | simd::less_than(times + i, now);
  }
}

// The first member of a set at which the later of two rows is least. Times stop at `now`.
template <class Rows>
uint32_t soonest_among(const Rows& rows, const Word* set, const Time* a, const Time* b, Time now) {
  uint64_t best = UINT64_MAX;
  rows.for_each(set, [&](uint32_t i) {
    best = std::min(best, uint64_t(std::min(std::max(a[i], b[i]), now)) << 32 | i);
  });
  return static_cast<uint32_t>(best);
}

// An n-by-n matrix of times. Vertices are numbered again, the most central first, so that the
// lowest bit of a link is a vertex that sees much of it.
//
// Pivots are sought among the first indices, the landmarks. In a small graph all are. In a large
// one they are the most central vertices and an even sample, and the rest follow region by
// region, so that a small one lies in a few words of a bit row.
class DenseGraph {
 public:
  explicit DenseGraph(Budget& budget)
      : times_(budget), coarse_(budget), index_(budget), vertex_(budget) {}
  void reset(size_t n, std::span<const Edge> edges, Team& team);

  size_t size() const { return vertex_.size(); }
  size_t widest_link() const { return size(); }
  uint32_t index(Vertex vertex) const { return index_[vertex]; }
  Vertex vertex(uint32_t index) const { return vertex_[index]; }
  const Time* times(uint32_t index) const { return &times_[index * stride_]; }
  size_t landmarks() const { return landmarks_; }
  // The row's landmarks on a logarithmic scale, a byte each. Only above 64 vertices.
  const uint8_t* coarse_times(uint32_t index) const { return &coarse_[index * padded(landmarks_)]; }
  // A landmark that joined both indices soonest, or nearly.
  uint32_t central(uint32_t a, uint32_t b) const {
    return soonest_common(coarse_times(a), coarse_times(b), landmarks_);
  }
  // A vertex in the link of an edge that is not bare, near its middle.
  Vertex midway(const Edge& edge) const {
    const uint32_t a = index_[edge.u], b = index_[edge.v], landmark = central(a, b);
    const bool linked = std::max(times(a)[landmark], times(b)[landmark]) < times(a)[b];
    return vertex_[linked ? landmark : soonest_common(times(a), times(b), size())];
  }
  Time time(Vertex a, Vertex b) const { return times(index_[a])[index_[b]]; }

  Vertex least_joined(Simplex simplex) const { return simplex[0]; }  // all rows cost the same

  // Calls visit(neighbour, time) for the edges of a vertex that enter before `end`.
  template <class Visit>
  void for_each_neighbour(Vertex vertex, Time end, Visit&& visit) const {
    const Time* row = times(index_[vertex]);
    for (size_t i = 0; i < stride_; i += kTimePad) {
      for_each_bit(simd::less_than(row + i, end), i,
                   [&](uint32_t w) { visit(vertex_[w], row[w]); });
    }
  }

 private:
  size_t stride_ = 0, landmarks_ = 0;
  Buffer<Time> times_;
  Buffer<uint8_t> coarse_;
  Buffer<uint32_t> index_;
  Buffer<Vertex> vertex_;
};

// Each vertex's neighbours, in the order that their edges enter.
class SparseGraph {
 public:
  explicit SparseGraph(Budget& budget)
      : lists_(budget), neighbours_(budget), times_(budget), hubs_(budget) {}
  void reset(size_t n, std::span<const Edge> edges, Team& team);

  size_t size() const { return lists_.keys(); }
  size_t widest_link() const { return greatest_degree_ + 1; }
  size_t degree(Vertex vertex) const { return lists_.size(vertex); }
  const Vertex* neighbours(Vertex vertex) const {
    return neighbours_.data() + lists_.begin(vertex);
  }
  const Time* times(Vertex vertex) const { return times_.data() + lists_.begin(vertex); }

  // All vertices, in small clusters, so that successive ones share neighbours.
  Buffer<Vertex> nearby_order(Monitor& monitor) const;

  // Vertices are ranked by degree.
  bool outranks(Vertex a, Vertex b) const { return rank(a) > rank(b); }
  Vertex least_joined(Simplex simplex) const {
    return std::ranges::min(simplex, {}, [&](Vertex vertex) { return rank(vertex); });
  }
  // The end in whose neighbourhood an edge's link is found.
  Vertex owner(Vertex a, Vertex b) const { return outranks(b, a) ? a : b; }
  // A hub has many neighbours, and most of them have few.
  bool is_hub(Vertex vertex) const { return degree(vertex) > Routes::kHubDegree && hubs_[vertex]; }

  // The places, in a vertex's list, of the edges that it owns.
  void list_owned(Vertex vertex, Buffer<uint32_t>& places) const {
    places.resize(degree(vertex));
    uint32_t* kept = places.begin();
    const uint64_t own = rank(vertex);
    for_each_where(
        places.size(), [&](size_t i) { return own < rank(neighbours(vertex)[i]); },
        [&](size_t i) { *kept++ = i; });
    places.truncate(kept);
  }

  // The start of a vertex's lists. The processor follows longer ones by itself.
  void prefetch(Vertex vertex) const {
    for (size_t line = 0; line < 6; ++line) {
      const size_t i = std::min(16 * line, degree(vertex));
      simd::prefetch(neighbours(vertex) + i);
      simd::prefetch(times(vertex) + i);
    }
  }

  Time time(Vertex a, Vertex b) const {
    if (outranks(a, b)) std::swap(a, b);
    if (is_hub(a)) [[unlikely]]
      return hub_time(a, b);
    for (size_t i = 0; i < degree(a); i += simd::kLanes<Vertex>) {
      if (const uint32_t lanes = simd::bits(simd::load(neighbours(a) + i) == b)) {
        i += std::countr_zero(lanes);
        return i < degree(a) ? times(a)[i] : kNoTime;
      }
    }
    return kNoTime;
  }

  template <class Visit>
  void for_each_neighbour(Vertex vertex, Time end, Visit&& visit) const {
    for (size_t i = 0; i < degree(vertex) && times(vertex)[i] < end; ++i) {
      visit(neighbours(vertex)[i], times(vertex)[i]);
    }
  }

 private:
  uint64_t rank(Vertex vertex) const { return uint64_t{degree(vertex)} << 32 | vertex; }
  void find_hubs(Monitor& monitor);
  Time hub_time(Vertex hub, Vertex other) const;

  size_t greatest_degree_ = 0;
  Groups<uint32_t> lists_;
  Buffer<Vertex> neighbours_;
  Buffer<Time> times_;
  Buffer<uint8_t> hubs_;
  mutable std::optional<SimplexTable<Time, 2>> hub_times_;  // of the edges that hubs own
};

// When a simplex enters: with its latest edge.
template <class Graph>
Time entry_time(const Graph& graph, Simplex simplex) {
  Time latest = 0;
  for (size_t i = 1; i < simplex.size(); ++i) {
    for (size_t j = 0; j < i; ++j) latest = std::max(latest, graph.time(simplex[j], simplex[i]));
  }
  return latest;
}

}  // namespace isorips
