// A form of the graph in marked_graphs.hpp that holds the marks alone. An edge brings the
// components of its link with it, or else the space is asked, so following a vertex needs none of
// its past.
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
    hints_[u] |= hint(v), hints_[v] |= hint(u);
  }

  void prefetch(const Edge& soon, const Edge& later) const {
    for (const Vertex end : {later.u, later.v})
      simd::prefetch(&lists_[end]), simd::prefetch(&hints_[end]);
    for (const Vertex end : {soon.u, soon.v}) simd::prefetch(marks_at(end).data());
  }

  // Forgets the marks of these vertices for which keep(mark) is false.
  template <class Keep>
  void keep_marks(std::span<const Vertex> vertices, Keep keep) {
    for (const Vertex vertex : vertices) {
      const auto marks = pool_[lists_[vertex]];
      Neighbour* end = keep_if(marks.data(), marks.data() + marks.size(),
                               [&](Neighbour entry) { return keep(entry.mark); });
      Word hints = 0;
      for (const Neighbour entry : std::span(marks.data(), end)) hints |= hint(entry.vertex);
      lists_[vertex].size = end - marks.data(), hints_[vertex] = hints;
      pacer_.spend(16 * marks.size());
    }
  }

  // Lists the known apexes that have a marked edge to u or v. Returns a plain one, or kNone.
  Vertex known_link(const LinkedEdge& edge, Buffer<Apex>& marked) const {
    Vertex plain = kNone;
    for (const Vertex w : edge.apexes) {
      if (w == kNone) break;
      const Apex apex{w, mark_of(edge.u, w), mark_of(edge.v, w)};
      apex.to_u | apex.to_v ? marked.push_back(apex) : void(plain = w);
    }
    return plain;
  }

  // Lists the link's vertices that have a marked edge to u or v. It knows no plain one.
  Vertex link(const Edge& edge, Buffer<Apex>& marked) {
    const auto for_each_joined = [&](Vertex end, std::span<const Neighbour> marks, auto visit) {
      for (size_t first = 0; first < marks.size(); first += 64) {
        Vertex others[64];
        const size_t count = std::min<size_t>(64, marks.size() - first);
        for (size_t i = 0; i < count; ++i) others[i] = marks[first + i].vertex;
        for_each_bit(space_.joined_before(edge, end, {others, count}), first,
                     [&](uint32_t i) { visit(marks[i].vertex, marks[i].mark); });
      }
    };
    const auto at_u = marks_at(edge.u), at_v = marks_at(edge.v);
    for (const Neighbour to_v : at_v) slots_[to_v.vertex] = to_v.mark;
    for_each_joined(edge.v, at_u, [&](Vertex w, Mark to_u) {
      marked.push_back({w, to_u, std::exchange(slots_[w], 0)});
    });
    for_each_joined(edge.u, at_v, [&](Vertex w, Mark to_v) {
      if (slots_[w]) marked.push_back({w, 0, to_v});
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

 protected:
  std::span<const Neighbour> marks_at(Vertex vertex) const { return pool_[lists_[vertex]]; }

  static Word hint(Vertex vertex) { return Word{1} << (vertex * 0x9E3779B1u >> 26); }
  Mark mark_of(Vertex end, Vertex other) const {
    if (!(hints_[end] & hint(other))) return 0;
    // Whole entries, in a form that the compiler turns into vectors.
    constexpr auto bits = [](Neighbour entry) { return std::bit_cast<uint64_t>(entry); };
    uint64_t found = 0;
    for (const Neighbour& entry : marks_at(end)) {
      found |= (bits(entry) & bits({kNone, 0})) == bits({other, 0}) ? bits(entry) : 0;
    }
    return std::bit_cast<Neighbour>(found).mark;
  }

  const CompleteSpace& space_;
  ListPool<Neighbour> pool_;
  Buffer<ListPool<Neighbour>::List> lists_;
  Buffer<Word> hints_{lists_.budget(), space_.size(),
                      0};   // for each vertex, a Bloom filter of its list
  Buffer<uint32_t> slots_;  // zero between calls
  LinkUsage usage_;
  Pacer pacer_;
};

}  // namespace isorips
