#include "rips/representatives/shorten.hpp"

#include <set>
#include <unordered_set>

#include "rips/homology/simplex_table.hpp"

namespace isorips {

// If w is joined to every vertex around x, then moving x to w is a homotopy within the complex.
void contract(CellSum& cycle, double length, Gradient& gradient, Prime field, Monitor& monitor) {
  Pacer pacer(monitor);
  for (bool changed = true; std::exchange(changed, false);) {
    std::map<Vertex, std::vector<Cell>> stars;
    for (const auto& [cell, factor] : cycle) {
      for (const Vertex vertex : cell) stars[vertex].push_back(cell), pacer.spend(256);
    }
    std::unordered_set<Vertex> disturbed;  // their stars are out of date
    for (const auto& [x, star] : stars) {
      if (disturbed.contains(x)) continue;
      std::set<Vertex> around;
      for (const Cell& cell : star) around.insert(cell.begin(), cell.end());
      around.erase(x);
      const auto target = std::ranges::find_if(around, [&](Vertex w) {
        return std::ranges::all_of(around, [&](Vertex y) {
          pacer.spend(256);
          return y == w || gradient.edge(w, y).length <= length;
        });
      });
      if (target == around.end()) continue;
      for (const Cell& cell : star) {
        const Scalar factor = cycle.extract(cell).mapped();
        if (contains(cell, *target)) continue;
        const size_t from = std::ranges::find(cell, x) - cell.begin();
        Cell face(cell.size() - 1), moved(cell.size());
        write_face(cell, from, face.data());
        const size_t to = write_coface(face, *target, moved.data());
        cycle.add(std::move(moved), alternate(field, from + to, factor));
      }
      disturbed.insert(around.begin(), around.end());
      changed = true;
    }
  }
}

// No vertex of a cycle has just one edge, so a walk that never turns back must meet itself.
void write_walks(CellSum& cycle, Gradient& gradient, Prime field, Chain& out) {
  std::map<Vertex, std::set<Vertex>> joined;
  std::vector<Edge> edges;
  for (const auto& [cell, factor] : cycle) {
    joined[cell[0]].insert(cell[1]), joined[cell[1]].insert(cell[0]);
    edges.push_back(gradient.edge(cell[0], cell[1]));
  }
  std::sort(edges.begin(), edges.end());
  while (!cycle.empty()) {
    while (!cycle.contains(Cell{edges.back().u, edges.back().v})) edges.pop_back();
    std::vector<Vertex> walk{edges.back().u};
    std::unordered_map<Vertex, size_t> places{{walk[0], 0}};
    Vertex next = edges.back().v;
    while (places.emplace(next, walk.size()).second) {
      const Vertex previous = walk.back();
      walk.push_back(next);
      next = *std::ranges::find_if(joined[next], [&](Vertex w) { return w != previous; });
    }
    walk.push_back(next);
    Scalar factor = 0;
    for (size_t i = places[next]; i + 1 < walk.size(); ++i) {
      const Vertex a = walk[i], b = walk[i + 1];
      const Cell cell{std::min(a, b), std::max(a, b)};
      if (!factor) factor = alternate(field, a > b, cycle.at(cell));
      out.add(std::array{a, b}, factor);
      cycle.add(cell, alternate(field, a < b, factor));
      if (!cycle.contains(cell)) joined[a].erase(b), joined[b].erase(a);
    }
  }
}

std::span<const Edge> LoopSearch::edges_before(Vertex vertex, const Edge& edge) {
  auto [at, fresh] = known_.try_emplace(vertex, Known{0, Buffer<Edge>(budget_)});
  Known& known = at->second;
  if (fresh || known.length < edge.length) {
    known.length = edge.length + 0.03 * std::abs(edge.length);  // later loops tend to be near
    if (std::isnan(known.length)) known.length = edge.length;
    known.edges.clear();
    gradient_.edges_of(vertex, known.length, known.edges);
    std::sort(known.edges.begin(), known.edges.end());
    pacer_.spend(4096 + 64 * known.edges.size());
  }
  return {known.edges.begin(), std::lower_bound(known.edges.begin(), known.edges.end(), edge)};
}

// Breadth first from both ends, widening the smaller frontier.
std::vector<Vertex> LoopSearch::shortest(const Edge& edge, size_t limit) {
  std::unordered_map<Vertex, Vertex> parents[2] = {{{edge.u, kNone}}, {{edge.v, kNone}}};
  std::vector<Vertex> frontiers[2] = {{edge.u}, {edge.v}};
  for (size_t loop_edges = 2; loop_edges < limit; ++loop_edges) {
    const bool side = frontiers[1].size() < frontiers[0].size();
    if (frontiers[side].empty()) break;
    for (const Vertex vertex : std::exchange(frontiers[side], {})) {
      for (const Edge& step : edges_before(vertex, edge)) {
        const Vertex next = step.other(vertex);
        pacer_.spend(64);
        if (!parents[side].try_emplace(next, vertex).second) continue;
        frontiers[side].push_back(next);
        if (!parents[!side].contains(next)) continue;
        std::vector<Vertex> loop;
        for (Vertex at = next; at != kNone; at = parents[1][at]) loop.push_back(at);
        loop.push_back(edge.u);
        std::ranges::reverse(loop);
        for (Vertex at = parents[0][next]; at != kNone && at != edge.u; at = parents[0][at]) {
          loop.push_back(at);
        }
        if (next == edge.u) loop.pop_back();
        return loop;
      }
    }
  }
  return {};
}

}  // namespace isorips
