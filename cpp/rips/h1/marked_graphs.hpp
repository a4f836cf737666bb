// The graph as it grows, with a mark on each edge whose annotation may not be zero. Two
// interchangeable forms answer one question: which parts of a new edge's link touch a mark?
#pragma once

#include "rips/homology/flood.hpp"
#include "rips/homology/simplex_table.hpp"
#include "rips/routes.hpp"
#include "support/list_pool.hpp"

namespace isorips {

using Mark = uint32_t;  // 0 on a plain edge

// A vertex of the link of uv, and the marks on its edges to u and to v.
struct Apex {
  Vertex vertex;
  Mark to_u, to_v;
};

struct Neighbour {
  Vertex vertex;
  Mark mark;
};

// Neighbour lists, for large graphs of low degree.
class MarkedLists {
 public:
  MarkedLists(size_t n, Budget& budget, Team& team)
      : pool_(budget), lists_(budget), places_(budget, n, 0), pacer_(team.monitor()) {
    lists_.assign(n, {}, team);
  }

  void connect(Vertex u, Vertex v, Mark mark) {
    pool_.push_back(lists_[u], {v, mark});
    pool_.push_back(lists_[v], {u, mark});
  }

  // For an edge that comes soon, and one that comes later.
  void prefetch(const Edge& soon, const Edge& later) const {
    simd::prefetch(&lists_[later.u]);
    simd::prefetch(&lists_[later.v]);
    for (const Vertex end : {soon.u, soon.v}) {
      const auto entries = pool_[lists_[end]];
      for (size_t i = 0; i < 6; ++i)
        simd::prefetch(entries.data() + std::min(8 * i, entries.size()));
    }
  }

  // Lists the link's vertices that have a marked edge to u or v. Returns a plain one, or kNone.
  Vertex link(const Edge& edge, Buffer<Apex>& marked) {
    Vertex u = edge.u, v = edge.v;
    const bool swapped = lists_[u].size < lists_[v].size;
    if (swapped) std::swap(u, v);
    Vertex plain = kNone;
    const auto list = [&](Apex* next, Vertex w, Mark to_u, Mark to_v) {
      const bool touched = to_u | to_v;
      *next = swapped ? Apex{w, to_v, to_u} : Apex{w, to_u, to_v};
      plain = std::min(plain, w | -Vertex{touched});
      return next + touched;
    };
    Apex* next = marked.extend(lists_[v].size);
    if (lists_[u].size > Routes::kHubRatio * (lists_[v].size + 1)) {
      for (const Neighbour entry : pool_[lists_[v]]) {
        if (const Neighbour* to_u = find(u, entry.vertex))
          next = list(next, entry.vertex, to_u->mark, entry.mark);
      }
      marked.truncate(next);
      return plain;
    }
    pacer_.spend(4 * lists_[u].size);
    usage_.add(lists_[u].size + lists_[v].size);
    // places_[w] is where w last stood in a list. It is checked against v's list, so never cleared.
    const auto shorter = pool_[lists_[v]];
    uint32_t* places = places_.data();
    const uint32_t base = static_cast<uint32_t>(usage_.entries);
    for (uint32_t i = 0; i < shorter.size(); ++i) places[shorter[i].vertex] = base + i;
    for (const Neighbour to_u : pool_[lists_[u]]) {
      const uint32_t i = places[to_u.vertex] - base;
      if (i < shorter.size() && shorter[i].vertex == to_u.vertex)
        next = list(next, to_u.vertex, to_u.mark, shorter[i].mark);
    }
    marked.truncate(next);
    return plain;
  }

  const LinkUsage& usage() const { return usage_; }

 private:
  const Neighbour* find(Vertex a, Vertex b) {
    if (lists_[b].size < lists_[a].size) std::swap(a, b);
    pacer_.spend(lists_[a].size);
    const auto entries = pool_[lists_[a]];
    const auto entry = std::ranges::find(entries, b, &Neighbour::vertex);
    return entry == entries.end() ? nullptr : &*entry;
  }

  ListPool<Neighbour> pool_;
  Buffer<ListPool<Neighbour>::List> lists_;
  Buffer<uint32_t> places_;
  LinkUsage usage_;
  Pacer pacer_;
};

// Two bit matrices. A link may then hold thousands of marked vertices at little cost, since one
// vertex stands for each of their components.
class MarkedBits {
 public:
  MarkedBits(size_t n, Budget& budget, Team& team)
      : rows_(n),
        bits_(budget),
        sets_(budget, 2 * rows_.words(), 0),
        marked_words_(budget, n, 0),
        shift_(std::bit_width((rows_.words() - 1) / 64)),
        marks_(2, budget, team.monitor()),
        pacer_(team.monitor()) {
    bits_.assign(2 * n * rows_.words(), 0, team);
  }

  void connect(Vertex u, Vertex v, Mark mark) {
    set_bit(neighbours(u), v);
    set_bit(neighbours(v), u);
    if (!mark) return;
    set_bit(marked_row(u), v);
    set_bit(marked_row(v), u);
    marked_words_[u] |= Word{1} << (v / 64 >> shift_);
    marked_words_[v] |= Word{1} << (u / 64 >> shift_);
    marks_.insert(std::array{std::min(u, v), std::max(u, v)}.data(), mark);
  }

  void prefetch(const Edge& edge, const Edge&) {
    simd::prefetch(neighbours(edge.u) + edge.v / 64);
    simd::prefetch(neighbours(edge.v) + edge.u / 64);
  }

  void unmark(Vertex u, Vertex v) {
    for (const auto& [a, b] : {std::pair(u, v), std::pair(v, u)}) {
      clear_bit(marked_row(a), b);
      if (shift_ == 0 && !marked_row(a)[b / 64]) clear_bit(&marked_words_[a], b / 64);
    }
  }

  // Lists one vertex from each component of the link's vertices that have a marked edge to u or v.
  // Returns a plain vertex of the link, or kNone.
  Vertex link(const Edge& edge, Buffer<Apex>& marked) {
    Vertex u = edge.u, v = edge.v;
    if (!may_see_marks(u, v) && !may_see_marks(v, u)) return kNone;
    Word *set = sets_.data(), *rest = set + rows_.words();
    const Word *a = neighbours(u), *b = neighbours(v);
    pacer_.spend(4 * rows_.words());
    const auto touched = [](auto x, auto y, auto p, auto q) { return x & y & (p | q); };
    if (!rows_.assign(set, touched, a, b, marked_row(u), marked_row(v))) return kNone;
    const auto untouched = [](auto x, auto y, auto other) { return x & y & ~other; };
    const Vertex plain = rows_.assign(rest, untouched, a, b, set) ? rows_.first(rest) : kNone;
    const size_t read = flood(
        rows_, set, rest, [&](Vertex w) { return neighbours(w); },
        [&](Vertex w) { marked.push_back({w, mark_of(u, w), mark_of(v, w)}); });
    pacer_.spend(read * rows_.words());
    return plain;
  }

 private:
  Word* neighbours(Vertex vertex) { return &bits_[2 * size_t{vertex} * rows_.words()]; }
  Word* marked_row(Vertex vertex) { return neighbours(vertex) + rows_.words(); }

  // Whether v may be joined to the far end of a mark at u. Most vertices have only a few marks, so
  // this reads a few words where the link would read four rows.
  bool may_see_marks(Vertex u, Vertex v) {
    if (std::popcount(marked_words_[u]) > 8) return true;
    const Word *marked = marked_row(u), *seen = neighbours(v);
    Word common = 0;
    for_each_bit(marked_words_[u], 0, [&](size_t group) {
      size_t word = group << shift_;
      const size_t end = std::min((group + 1) << shift_, rows_.words());
      do common |= marked[word] & seen[word];
      while (++word < end);
    });
    return common;
  }

  Mark mark_of(Vertex a, Vertex b) {
    if (!has_bit(marked_row(a), b)) return 0;
    return *marks_.find(std::array{std::min(a, b), std::max(a, b)}.data());
  }

  BitRows<Width::kVectors> rows_;
  Buffer<Word> bits_, sets_;
  Buffer<Word> marked_words_;  // for each vertex, a bit for each 2^shift_ words that may hold marks
  int shift_;
  SimplexTable<Mark, 2> marks_;
  Pacer pacer_;
};

}  // namespace isorips
