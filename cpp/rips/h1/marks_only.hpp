// A third form of the graph in marked_graphs.hpp, for a few marks among many edges. It holds the
// marks alone, and asks the space about plain edges, so following a vertex needs none of its past.
#pragma once

#include "rips/edges/complete_space.hpp"
#include "rips/h1/marked_graphs.hpp"

namespace isorips {

class MarksOnly {
 public:
  MarksOnly(const CompleteSpace& space, Budget& budget, Team& team)
      : space_(space),
        pool_(budget),
        lists_(budget),
        slots_(budget, space.size(), 0),
        pacer_(team.monitor()) {
    lists_.assign(space.size(), {}, team);
  }

  void connect(Vertex u, Vertex v, Mark mark) {
    if (!mark) return;
    pool_.push_back(lists_[u], {v, mark});
    pool_.push_back(lists_[v], {u, mark});
  }

  void prefetch(const Edge& soon, const Edge& later) const {
    simd::prefetch(&lists_[later.u]), simd::prefetch(&lists_[later.v]);
    for (const Vertex end : {soon.u, soon.v}) simd::prefetch(pool_[lists_[end]].data());
  }

  void unmark(Vertex u, Vertex v) {
    for (const auto& [a, b] : {std::pair(u, v), std::pair(v, u)}) {
      const auto marks = pool_[lists_[a]];
      *std::ranges::find(marks, b, &Neighbour::vertex) = marks.back();
      --lists_[a].size;
    }
  }

  // Lists the link's vertices that have a marked edge to u or v. It knows no plain one.
  Vertex link(const Edge& edge, Buffer<Apex>& marked) {
    const auto at_u = pool_[lists_[edge.u]], at_v = pool_[lists_[edge.v]];
    for (const Neighbour to_v : at_v) slots_[to_v.vertex] = to_v.mark;
    for_each_joined(edge, edge.v, at_u, [&](Neighbour to_u) {
      marked.push_back({to_u.vertex, to_u.mark, std::exchange(slots_[to_u.vertex], 0)});
    });
    for_each_joined(edge, edge.u, at_v, [&](Neighbour to_v) {
      if (slots_[to_v.vertex]) marked.push_back({to_v.vertex, 0, to_v.mark});
    });
    for (const Neighbour to_v : at_v) slots_[to_v.vertex] = 0;
    usage_.add(at_u.size() + at_v.size());
    pacer_.spend(16 * (at_u.size() + at_v.size()));
    return kNone;
  }

  // A vertex of the link other than these, or kNone.
  Vertex other_apex(const Edge& edge, std::span<const Apex> known) {
    for (const Apex& apex : known) slots_[apex.vertex] = 1;
    const Vertex found = space_.apex(edge, slots_.data());
    for (const Apex& apex : known) slots_[apex.vertex] = 0;
    pacer_.spend(space_.cost());
    return found;
  }

  const LinkUsage& usage() const { return usage_; }

 private:
  template <class Visit>
  void for_each_joined(const Edge& edge, Vertex end, std::span<const Neighbour> marks,
                       Visit visit) {
    for (size_t first = 0; first < marks.size(); first += 64) {
      Vertex others[64];
      const size_t count = std::min<size_t>(64, marks.size() - first);
      for (size_t i = 0; i < count; ++i) others[i] = marks[first + i].vertex;
      for_each_bit(space_.joined_before(edge, end, {others, count}), first,
                   [&](uint32_t i) { visit(marks[i]); });
    }
  }

  const CompleteSpace& space_;
  ListPool<Neighbour> pool_;
  Buffer<ListPool<Neighbour>::List> lists_;
  Buffer<uint32_t> slots_;  // zero between calls
  LinkUsage usage_;
  Pacer pacer_;
};

}  // namespace isorips
