// The matching of a whole graph: which simplex is paired with which, asked in any order.
#pragma once

#include "rips/homology/gradient.hpp"
#include "rips/homology/simplex_table.hpp"
#include "rips/links/screen.hpp"
#include "rips/links/sparse_walk.hpp"

namespace isorips {

template <class Graph>
class Matching final : public Gradient {
 public:
  Matching(uint32_t prime, Barcode& barcode, Budget& budget, Monitor& monitor)
      : field_(prime), barcode_(barcode), budget_(budget), monitor_(monitor) {}

  void reset(size_t n, std::span<const Edge> edges, size_t maxdim, Team& team) {
    edges_ = edges;
    graph_.reset(n, edges, team);
    walk_.reset(graph_, edges, maxdim);
    pivots_.make_room(edges.size(), team);
  }

  const Graph& graph() const { return graph_; }
  std::span<const Edge> edges() const { return edges_; }
  // Each edge's first pivot is set when the edge is walked or screened, before any question about
  // it.
  Vertex* pivots() { return pivots_.data(); }

  Vertex partner(Simplex simplex, Time time) {
    if constexpr (std::is_same_v<Graph, DenseGraph>) {
      if (pivots_[time] == kAnyPivot) pivots_[time] = graph_.midway(edges_[time]);
    }
    const Vertex pivot = pivots_[time];
    if (simplex.size() == 2) return pivot;
    const Edge& edge = edges_[time];
    for (const Vertex vertex : simplex) {
      if (vertex != edge.u && vertex != edge.v && vertex != pivot &&
          graph_.time(pivot, vertex) > time) {
        return walk_.partner(simplex, time, pivot);
      }
    }
    return pivot;
  }

  Vertex partner(Simplex simplex) override { return partner(simplex, entry_time(graph_, simplex)); }

  Edge edge(Vertex a, Vertex b) override {
    const Time time = graph_.time(a, b);
    return time == kNoTime ? kNever : edges_[time];
  }

  void edges_of(Vertex vertex, double length, Buffer<Edge>& out) override {
    graph_.for_each_neighbour(vertex, time_of(Edge::after(length)),
                              [&](Vertex, Time time) { out.push_back(edges_[time]); });
  }

  void extend(size_t dimension, std::span<const Seed> seeds, double length, Chain& out) override;

 private:
  Time time_of(const Edge& bound) const {
    return std::lower_bound(edges_.begin(), edges_.end(), bound) - edges_.begin();
  }

  Prime field_;
  Barcode& barcode_;
  Budget& budget_;
  Monitor& monitor_;
  std::span<const Edge> edges_;
  Graph graph_{budget_};
  std::conditional_t<std::is_same_v<Graph, SparseGraph>, SparseWalk,
                     LinkWalk<ProbeFrame<DenseGraph>>>
      walk_{budget_, monitor_};
  Buffer<Vertex> pivots_{budget_};
};

// A change to a simplex's value is passed on, in order of time, to each simplex that is matched
// with one of its cofaces.
template <class Graph>
void Matching<Graph>::extend(size_t dimension, std::span<const Seed> seeds, double length,
                             Chain& out) {
  const size_t size = dimension + 1;
  const Time end = time_of(Edge::before(length));
  struct Value {
    Scalar settled, pending;
  };
  Chain found(budget_);
  Buffer<Value> values(budget_);
  SimplexTable<uint32_t> numbers(size, budget_, monitor_);
  Buffer<uint64_t> queue(budget_);  // time, then number
  const auto change = [&](Simplex simplex, Time time, Scalar factor) {
    const uint32_t* number = numbers.find(simplex.data());
    if (!number) {
      number = numbers.insert(simplex.data(), found.size());
      found.add(simplex, 0);
      values.push_back({0, 0});
    }
    if (!values[*number].pending) {
      queue.push_back(uint64_t(time) << 32 | *number);
      std::ranges::push_heap(queue, std::greater{});
    }
    values[*number].pending = field_.add(values[*number].pending, factor);
  };
  for (const Seed& seed : seeds) {
    const Simplex cell = barcode_.history(dimension).birth_cell(seed.name);
    if (const Time time = entry_time(graph_, cell); time < end) change(cell, time, seed.factor);
  }

  std::vector<Vertex> simplex(size), coface(size + 1), face(size);
  Pacer pacer(monitor_);
  while (!queue.empty()) {
    std::ranges::pop_heap(queue, std::greater{});
    const Time time = queue.back() >> 32;
    const uint32_t number = queue.pop_back();
    const Scalar factor = std::exchange(values[number].pending, 0);
    if (!factor) continue;
    values[number].settled = field_.add(values[number].settled, factor);
    std::ranges::copy(found[number], simplex.begin());
    const Vertex first = graph_.least_joined(simplex);
    graph_.for_each_neighbour(first, end, [&](Vertex apex, Time latest) {
      pacer.spend(16 * size);
      for (const Vertex vertex : simplex) {
        if (vertex != first) latest = std::max(latest, graph_.time(vertex, apex));
      }
      if (latest >= end) return;
      latest = std::max(latest, time);
      const size_t added = write_coface(simplex, apex, coface.data());
      const size_t removed = std::ranges::find(coface, partner(coface, latest)) - coface.begin();
      if (removed > size || removed == added) return;
      write_face(coface, removed, face.data());
      change(face, latest, alternate(field_, added + removed + 1, factor));
    });
  }
  for (size_t number = 0; number < found.size(); ++number) {
    if (values[number].settled) out.add(found[number], values[number].settled);
  }
}

}  // namespace isorips
