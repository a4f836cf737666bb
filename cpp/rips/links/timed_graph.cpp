#include "rips/links/timed_graph.hpp"

#include <numeric>

#include "rips/links/vertex_order.hpp"

namespace isorips {

void DenseGraph::reset(size_t n, std::span<const Edge> edges, Team& team) {
  vertex_.resize(n);
  std::iota(vertex_.begin(), vertex_.end(), 0);
  landmarks_ = Routes::landmarks(n);
  if (n > 64) order_vertices(vertex_, landmarks_, edges, times_.budget(), team.monitor());
  index_.resize(n);
  for (uint32_t i = 0; i < n; ++i) index_[vertex_[i]] = i;

  stride_ = padded(n);
  times_.assign(n * stride_, kNoTime, team);
  // Threads that scatter into a small matrix only fight over its cache lines.
  const size_t grain = n < 2048 ? size_t{1} << 21 : size_t{1} << 15;
  team.for_ranges(edges.size(), grain, [&](size_t begin, size_t end, int) {
    for (size_t time = begin; time < end; ++time) {
      const size_t a = index_[edges[time].u], b = index_[edges[time].v];
      times_[a * stride_ + b] = times_[b * stride_ + a] = time;
    }
  });
  if (n <= 64) return;

  // A float's leading bits count 16 steps an octave; the last edge is near the top of a byte.
  const auto steps = [](Time time) {
    return std::bit_cast<int32_t>(static_cast<float>(time)) >> 19;
  };
  const int32_t lowest = steps(edges.size()) - 254;
  const size_t width = padded(landmarks_);
  coarse_.resize(n * width);
  team.for_ranges(n, 512, [&](size_t begin, size_t end, int) {
    for (size_t i = begin; i < end; ++i) {
      std::transform(times(i), times(i) + width, &coarse_[i * width],
                     [=](Time time) { return std::clamp(steps(time) - lowest, 0, 255); });
    }
  });
}

void SparseGraph::reset(size_t n, std::span<const Edge> edges, Team& team) {
  lists_.reset(n, team);
  for_each_polled(edges.size(), team.monitor(), [&](size_t time) {
    lists_.count(edges[time].u);
    lists_.count(edges[time].v);
  });
  lists_.seal();
  neighbours_.make_room(2 * edges.size() + kTimePad, team);  // time() reads whole vectors
  times_.make_room(2 * edges.size(), team);
  // The scatter waits on memory, so it pays to read the edges twice: once for each array.
  Groups<uint32_t> twin = lists_;
  team.for_ranges(2, edges.size() < (1 << 16) ? 2 : 1, [&](size_t begin, size_t end, int) {
    const auto scatter = [&](Groups<uint32_t>& lists, auto* out, auto entry) {
      for_each_polled(edges.size(), team.monitor(), [&](size_t time) {
        const Edge& later = edges[std::min(time + 16, edges.size() - 1)];
        simd::prefetch(out + lists.end(later.u)), simd::prefetch(out + lists.end(later.v));
        const Edge edge = edges[time];
        out[lists.place(edge.u)] = entry(edge.v, time);
        out[lists.place(edge.v)] = entry(edge.u, time);
      });
    };
    if (begin == 0) scatter(lists_, neighbours_.data(), [](Vertex other, Time) { return other; });
    if (end == 2) scatter(twin, times_.data(), [](Vertex, Time time) { return time; });
  });
  greatest_degree_ = 0;
  for (Vertex v = 0; v < n; ++v) greatest_degree_ = std::max(greatest_degree_, degree(v));
  std::fill_n(neighbours_.end() - kTimePad, kTimePad, kNone);
  if (greatest_degree_ > Routes::kHubDegree) find_hubs(team.monitor());
}

void SparseGraph::find_hubs(Monitor& monitor) {
  hubs_.assign(size(), false);
  hub_times_.emplace(2, hubs_.budget(), monitor);
  Pacer pacer(monitor);
  for (Vertex vertex = 0; vertex < size(); ++vertex) {
    pacer.spend(4);
    const size_t own = degree(vertex);
    if (own <= Routes::kHubDegree) continue;
    size_t entries = 0;
    for_each_polled(own, monitor,
                    [&](size_t i) { entries += std::min(degree(neighbours(vertex)[i]), own); });
    pacer.spend(8 * own);
    hubs_[vertex] = Routes::hub(own, entries);
    if (!hubs_[vertex]) continue;
    for_each_polled(own, monitor, [&](size_t i) {
      const Vertex ends[] = {vertex, neighbours(vertex)[i]};
      if (outranks(ends[1], vertex)) hub_times_->insert(ends, times(vertex)[i]);
    });
  }
}

Time SparseGraph::hub_time(Vertex hub, Vertex other) const {
  const Vertex ends[] = {hub, other};
  const Time* time = hub_times_->find(ends);
  return time ? *time : kNoTime;
}

Buffer<Vertex> SparseGraph::nearby_order(Monitor& monitor) const {
  constexpr size_t kNearest = 16, kCluster = 128;  // a cluster's lists should fit the cache
  Buffer<Vertex> order(times_.budget());
  Buffer<uint8_t> seen(times_.budget(), size(), false);
  const auto reach = [&](Vertex vertex) {
    if (!std::exchange(seen[vertex], true)) order.push_back(vertex);
  };
  Pacer pacer(monitor);
  for (Vertex root = 0; root < size(); ++root) {
    // Its nearest neighbours that are left, and then theirs.
    const size_t first = order.size();
    reach(root);
    for (size_t next = first; next < order.size() && order.size() < first + kCluster; ++next) {
      std::for_each_n(neighbours(order[next]), std::min(degree(order[next]), kNearest), reach);
    }
    pacer.spend(16 * (order.size() - first + 1));
  }
  return order;
}

}  // namespace isorips
