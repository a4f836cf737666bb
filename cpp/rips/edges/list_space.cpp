#include "rips/edges/list_space.hpp"

namespace isorips {
namespace {

constexpr size_t kFront = 8;

}  // namespace

ListSpace::ListSpace(size_t n, std::span<const Edge> edges, Budget& budget, Team& team)
    : lists_(budget), others_(budget), lengths_(budget) {
  Pacer pacer(team.monitor());
  lists_.reset(n, team);
  for (const Edge& edge : edges) lists_.count(edge.u), lists_.count(edge.v), pacer.spend(4);
  lists_.seal();
  others_.make_room(2 * edges.size(), team);
  lengths_.make_room(2 * edges.size(), team);
  for (const Edge& edge : edges) {
    for (const Vertex end : {edge.u, edge.v}) {
      const size_t at = lists_.place(end);
      others_[at] = edge.other(end);
      lengths_[at] = edge.length;
    }
    pacer.spend(32);
  }

  // A few short edges go to the front of each list: they are the likeliest to cover another.
  team.for_ranges(n, (1 << 17) / cost() + 1, [&](size_t begin, size_t end, int) {
    for (size_t vertex = begin; vertex < end; ++vertex) {
      const size_t part = degree(vertex) / kFront, start = lists_.begin(vertex);
      for (size_t k = 0; part >= 2 && k < kFront; ++k) {
        const double* first = &lengths_[start + std::max(k * part, k)];
        const size_t at = std::min_element(first, first + part) - lengths_.data();
        std::swap(lengths_[start + k], lengths_[at]);
        std::swap(others_[start + k], others_[at]);
      }
    }
  });
}

double ListSpace::length(Vertex a, Vertex b) const {
  if (degree(b) < degree(a)) std::swap(a, b);
  for (size_t at = lists_.begin(a); at < lists_.end(a); ++at) {
    if (others_[at] == b) return lengths_[at];
  }
  return kInf<double>;
}

void ListSpace::edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const {
  Edge* next = out.extend(degree(vertex));
  const double* lengths = lengths_.data() + lists_.begin(vertex);
  const Vertex* others = others_.data() + lists_.begin(vertex);
  for_each_where(
      degree(vertex), [&](size_t i) { return (lengths[i] >= low) & (lengths[i] <= high); },
      [&](size_t i) { *next++ = Edge::between(vertex, others[i], lengths[i]); });
  out.truncate(next);
}

// The end with more edges lays them out by vertex; the other end's list is searched against them.
void ListSpace::bare_edges(Team& team, Buffer<Edge>& out) const {
  PerMember<Buffer<double>> rows(team, out.budget());
  const auto search = [&](size_t begin, size_t end, int member, Buffer<Edge>& found) {
    Buffer<double>& to_u = rows[member];
    if (to_u.empty()) to_u.assign(size(), kInf<double>);
    Pacer pacer(team.monitor());
    for (Vertex u = begin; u < end; ++u) {
      const auto other = [&](size_t at) { return others_[at]; };
      staged(lists_.begin(u), lists_.end(u), other,
             [&](size_t at, Vertex v) { to_u[v] = lengths_[at]; });
      for (size_t at = lists_.begin(u); at < lists_.end(u); ++at) {
        const Vertex v = others_[at];
        if (std::pair(degree(v), v) > std::pair(degree(u), u)) continue;
        const double length = lengths_[at];
        const auto joined = [&](size_t i) { return std::max(to_u[others_[i]], lengths_[i]); };
        const auto covers = [&](size_t i) {
          const Vertex w = others_[i];
          return joined(i) <= length && enters_first(to_u[w], w, length, v) &&
                 enters_first(lengths_[i], w, length, u);
        };
        size_t next = lists_.begin(v);
        double soonest = kInf<double>;  // in blocks, since each single test is a coin toss
        for (; next + kFront <= lists_.end(v); next += kFront) {
          for (size_t i = 0; i < kFront; ++i) soonest = std::min(soonest, joined(next + i));
          if (soonest <= length) break;
        }
        if (soonest >= length) {
          while (next < lists_.end(v) && !covers(next)) ++next;
        }
        if (next == lists_.end(v)) found.push_back(Edge::between(u, v, length));
        pacer.spend(4 * (next - lists_.begin(v)) + 32);
      }
      staged(lists_.begin(u), lists_.end(u), other,
             [&](size_t, Vertex v) { to_u[v] = kInf<double>; });
    }
    team.monitor().add_steps(steps(end - begin, cost()));
  };
  collect(team, size(), (1 << 15) / cost() + 1, out, search);
}

}  // namespace isorips
