#include "rips/h1/marked_triangles.hpp"

namespace isorips {

MarkedTriangles::MarkedTriangles(const CompleteSpace& space, EdgeQueue& queue, Workspace& workspace)
    : MarksOnly(space, workspace.budget, workspace.team),
      queue_(queue),
      work_(workspace),
      rows_(space.size()) {
  bits_.resize(3 * rows_.words() * space.size());
}

// Returns about how many of the vertex's edges lie in the band.
size_t MarkedTriangles::write_rows(Vertex vertex, Buffer<Edge>& scratch) {
  const size_t used = (space_.size() + 63) / 64;
  for (Word* row : {past(vertex), within(vertex)}) std::fill(row + used, row + rows_.words(), 0);
  space_.neighbours(vertex, low_, end_.length, past(vertex), within(vertex), scratch);
  std::copy_n(past(vertex), rows_.words(), settled(vertex));
  return rows_.count(within(vertex)) - rows_.count(past(vertex));
}

void MarkedTriangles::need_rows(Vertex vertex) {
  if (has_rows(vertex)) return;
  slots_of_rows_[vertex] = with_rows_.size();
  with_rows_.push_back(vertex);
  usage_.links += write_rows(vertex, scratch_);
  pacer_.spend(space_.cost());
}

void MarkedTriangles::want_triangles(Vertex vertex, Vertex other) {
  const auto add = [](auto known, auto a, auto b) { return known | (a & b); };
  rows_.assign(settled(vertex), add, settled(vertex), within(vertex), within(other));
}

// Appends the edges of the band after `now`, from a vertex to the members of a row, but for those
// that queued(member) says the other end has seen to.
template <class Queued>
void MarkedTriangles::measure(Vertex vertex, const Word* row, const Edge& now, Queued queued,
                              Buffer<LinkedEdge>& out) {
  Vertex others[kTile];
  size_t count = 0;
  const auto flush = [&] {
    double lengths[1][kTile];
    space_.lengths({&vertex, 1}, {others, count}, lengths);
    const auto edge = [&](size_t j) { return Edge::between(vertex, others[j], lengths[0][j]); };
    for_each_where(
        count, [&](size_t j) { return (now < edge(j)) & !(end_ < edge(j)); },
        [&](size_t j) { out.push_back({edge(j)}); });
    count = 0;
  };
  rows_.for_each_sparse(row, [&](Vertex other) {
    if (queued(other)) return;
    others[count++] = other;
    if (count == kTile) flush();
  });
  if (count) flush();
}

void MarkedTriangles::start_band(std::span<const Vertex> vertices, std::span<const Edge> births,
                                 const Edge& now, const Edge& end) {
  low_ = now.length, end_ = end;
  for (const Vertex vertex : with_rows_) slots_of_rows_[vertex] = kNone;
  with_rows_.clear();
  with_rows_.append(vertices);
  for (size_t i = 0; i < vertices.size(); ++i) slots_of_rows_[vertices[i]] = i;

  Team& team = work_.team;
  const size_t grain = (1 << 15) / space_.cost() + 1;
  std::atomic<size_t> edges{0};
  team.for_ranges(vertices.size(), grain, [&](size_t begin, size_t last, int) {
    Buffer<Edge> scratch(work_.budget);
    size_t count = 0;
    for (const Vertex vertex : vertices.subspan(begin, last - begin))
      count += write_rows(vertex, scratch);
    edges += count;
  });
  team.for_ranges(vertices.size(), 8 * grain, [&](size_t begin, size_t last, int) {
    Pacer pacer(team.monitor());
    for (const Vertex vertex : vertices.subspan(begin, last - begin)) {
      for (const Neighbour mark : marks_at(vertex)) want_triangles(vertex, mark.vertex);
      pacer.spend(marks_at(vertex).size() * rows_.words());
    }
  });
  for (const Edge& birth : births) {
    want_triangles(birth.u, birth.v), want_triangles(birth.v, birth.u);
    set_bit(settled(birth.u), birth.v);
    pacer_.spend(2 * rows_.words());
  }
  queue_.start([&](Buffer<LinkedEdge>& band) {
    collect(
        team, vertices.size(), grain, band,
        [&](size_t begin, size_t last, int, Buffer<LinkedEdge>& out) {
          Buffer<Word> wanted(work_.budget, rows_.words(), 0);
          for (const Vertex u : vertices.subspan(begin, last - begin)) {
            rows_.assign(wanted.data(), [](auto a, auto b) { return a ^ b; }, settled(u), past(u));
            measure(
                u, wanted.data(), now, [&](Vertex v) { return v < u && is_settled(v, u); }, out);
          }
        });
  });
  usage_.links += edges / 2;
}

void MarkedTriangles::follow(const Edge& edge) {
  need_rows(edge.u), need_rows(edge.v);
  fresh_.clear();
  for (const Vertex u : {edge.u, edge.v}) {
    const auto fresh = [](auto a, auto b, auto known) { return a & b & ~known; };
    if (!rows_.assign(set_.data(), fresh, within(edge.u), within(edge.v), settled(u))) continue;
    measure(u, set_.data(), edge, [&](Vertex v) { return is_settled(v, u); }, fresh_);
    want_triangles(u, edge.other(u));
  }
  for (const LinkedEdge& later : fresh_) queue_.add(later);
  pacer_.spend(4 * rows_.words() + 256 * fresh_.size());
}

// Whether w is joined to one end of the edge before it. `earlier` is that end's past, or null.
bool MarkedTriangles::is_joined(const Edge& edge, Vertex end, Vertex w, const Word* earlier) const {
  return (earlier && has_bit(earlier, w)) || space_.joined_before(edge, end, {&w, 1});
}

Vertex MarkedTriangles::link(const Edge& edge, Buffer<Apex>& marked) {
  for (const Vertex end : {edge.u, edge.v}) {
    const Vertex other = edge.other(end);
    const auto marks = marks_at(end);
    if (marks.empty()) continue;
    const Word* seen = has_rows(other) ? within(other) : nullptr;
    const auto may_join = [&](size_t i) {
      return seen ? has_bit(seen, marks[i].vertex) : has_bit(within(marks[i].vertex), other);
    };
    for_each_where(marks.size(), may_join, [&](size_t i) {
      const auto [w, own] = marks[i];
      const Mark across = mark_of(other, w);
      usage_.entries += 1 + marks_at(other).size() / 32;
      if (across ? end == edge.v : !is_joined(edge, other, w, seen ? past(other) : nullptr)) return;
      marked.push_back(end == edge.u ? Apex{w, own, across} : Apex{w, 0, own});
    });
    usage_.entries += marks.size() / 8;
    pacer_.spend(64 * marks.size());
  }
  return kNone;
}

Vertex MarkedTriangles::other_apex(const Edge& edge, std::span<const Apex> known) {
  need_rows(edge.u), need_rows(edge.v);
  pacer_.spend(4 * rows_.words());
  Word* set = set_.data();
  const Word *past_u = past(edge.u), *past_v = past(edge.v);
  rows_.meet(set, within(edge.u), within(edge.v));
  for (const Apex& apex : known) clear_bit(set, apex.vertex);
  for (size_t i = 0; i < rows_.words(); ++i) {
    if (const Word sure = set[i] & past_u[i] & past_v[i]) return 64 * i + std::countr_zero(sure);
  }
  for (size_t i = 0; i < rows_.words(); ++i) {
    for (; set[i]; set[i] &= set[i] - 1) {
      const Vertex w = 64 * i + std::countr_zero(set[i]);
      if (is_joined(edge, edge.u, w, past_u) && is_joined(edge, edge.v, w, past_v)) return w;
    }
  }
  return kNone;
}

}  // namespace isorips
