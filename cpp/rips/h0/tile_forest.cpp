// An edge whose ends are joined by earlier edges is in no minimum spanning forest. So each tile is
// sifted through the forest of the tiles before it, and Kruskal's algorithm renews that forest
// whenever a few edges for each vertex have passed. That is seldom, once the forest is near its
// end.
#include <numeric>

#include "rips/edges/space.hpp"
#include "rips/h0/spanning_forest.hpp"
#include "rips/routes.hpp"
#include "support/bit_rows.hpp"

namespace isorips {
namespace {

constexpr Edge kLast = Edge::after(kInf<double>);

// A union-find that is never compressed, so that it can tell what was joined before any edge.
class MergeHistory {
 public:
  explicit MergeHistory(Budget& budget) : links_(budget), sizes_(budget) {}

  // Keeps those of the sorted edges that join two components.
  void replay(size_t n, Buffer<Edge>& edges, Monitor& monitor) {
    links_.assign(n, {kLast, kNone});
    sizes_.assign(n, 1);
    Edge* kept = edges.begin();
    for_each_polled(edges.size(), monitor, [&](size_t i) {
      Vertex large = root(edges[i].u, kLast), small = root(edges[i].v, kLast);
      if (large == small) return;
      if (sizes_[large] < sizes_[small]) std::swap(large, small);
      sizes_[large] += sizes_[small];
      links_[small] = {* kept++ = edges[i], large};
    });
    edges.truncate(kept);
  }

  bool joined_before(const Edge& edge) const { return root(edge.u, edge) == root(edge.v, edge); }
  Vertex largest_root() const { return std::ranges::max_element(sizes_) - sizes_.begin(); }
  Vertex parent(Vertex v) const { return links_[v].parent; }  // kNone at a root
  double joined_at(Vertex v) const { return links_[v].edge.length; }

 private:
  struct Link {
    Edge edge;
    Vertex parent;
  };

  Vertex root(Vertex v, const Edge& before) const {
    while (links_[v].edge < before) v = links_[v].parent;
    return v;
  }

  Buffer<Link> links_;
  Buffer<uint32_t> sizes_;
};

// Bounds, which vectors can test, on the length at which two vertices are joined. Both are joined
// to the largest root by the later of their `to_root`. A branch is a child of that root, or another
// root; two vertices under one branch are joined by the later of their `to_branch`.
template <class T>
class Sieve {
 public:
  explicit Sieve(Budget& budget)
      : history_(budget), to_root_(budget), to_branch_(budget), branches_(budget) {}

  void renew(size_t n, T limit, Buffer<Edge>& sorted, Monitor& monitor) {
    history_.replay(n, sorted, monitor);
    to_root_.assign(n + kTile, 0), to_branch_.assign(n + kTile, 0), branches_.assign(n + kTile, 0);
    const Vertex root = history_.largest_root();
    for_each_polled(n, monitor, [&](Vertex v) {
      Vertex branch = v;
      to_branch_[v] = -kInf<T>;
      for (Vertex up; (up = history_.parent(branch)) != kNone && up != root; branch = up) {
        to_branch_[v] = history_.joined_at(branch);
      }
      branches_[v] = branch;
      to_root_[v] = v == root ? -kInf<T> : std::min<T>(history_.joined_at(branch), limit);
    });
  }

  // Appends the tile's edges that the forest does not rule out.
  void sift(const Tile<T>& tile, Buffer<Edge>& out) const {
    const size_t start = out.size();
    for (size_t i = 0; i < tile.rows && tile.first_above(i) < tile.columns; ++i) {
      const Vertex u = tile.row + i;
      const size_t first = tile.first_above(i);
      const auto to_root = simd::fill(to_root_[u]), to_branch = simd::fill(to_branch_[u]);
      Word near = 0;
      for (size_t j = first / kLanes * kLanes; j < tile.columns; j += kLanes) {
        const size_t v = tile.column + j;
        const auto bound = simd::load(&branches_[v]) == branches_[u]
                               ? simd::max(simd::load(&to_branch_[v]), to_branch)
                               : simd::max(simd::load(&to_root_[v]), to_root);
        near |= Word{simd::bits(simd::load(tile.at[i] + j) <= bound)} << j;
      }
      near &= ~Word{0} << first & ~Word{0} >> (kTile - tile.columns);
      for_each_bit(near, 0, [&](uint32_t j) {
        const Edge edge{tile.at[i][j], u, Vertex(tile.column + j)};
        if (!history_.joined_before(edge)) out.push_back(edge);
      });
    }
    if (out.size() - start > 4 * kTile) thin(tile, start, out);
  }

 private:
  static constexpr size_t kLanes = simd::kLanes<T>;

  // Cuts the tile's edges in `out` down to their own forest, by Boruvka's algorithm.
  static void thin(const Tile<T>& tile, size_t start, Buffer<Edge>& out) {
    uint8_t labels[2 * kTile];
    std::iota(labels, labels + 2 * kTile, 0);
    const auto label = [&](Vertex v) { return labels[v % kTile + (v >= tile.column) * kTile]; };
    Edge forest[2 * kTile], firsts[2 * kTile], *end = forest;
    while (out.size() > start) {
      std::fill_n(firsts, 2 * kTile, kLast);
      for (const Edge& edge : std::span(out).subspan(start)) {
        for (const Vertex v : {edge.u, edge.v}) {
          if (edge < firsts[label(v)]) firsts[label(v)] = edge;
        }
      }
      for (const Edge& edge : firsts) {
        if (edge == kLast || label(edge.u) == label(edge.v)) continue;
        const uint8_t lost = label(edge.u), kept = label(edge.v);
        for (uint8_t& own : labels) own = own == lost ? kept : own;
        *end++ = edge;
      }
      const auto crosses = [&](const Edge& edge) { return label(edge.u) != label(edge.v); };
      out.truncate(keep_if(out.begin() + start, out.end(), crosses));
    }
    out.append({forest, end});
  }

  MergeHistory history_;
  Buffer<T> to_root_, to_branch_;  // padded by a tile
  Buffer<std::conditional_t<sizeof(T) == 4, int32_t, int64_t>> branches_;
};

// Tiles are numbered along diagonals that wrap around, so that every vertex gains edges at the same
// pace. The first `TileGrid::count()` numbers give each tile once.
template <class T>
void place_on_diagonals(size_t n, size_t number, Tile<T>& tile) {
  const size_t side = (n + kTile - 1) / kTile;
  const size_t a = number % side, b = (a + number / side) % side;
  tile.row = std::min(a, b) * kTile, tile.column = std::max(a, b) * kTile;
  tile.rows = std::min(kTile, n - tile.row), tile.columns = std::min(kTile, n - tile.column);
}

// Prim's algorithm, on the whole matrix.
template <class T>
void grow_forest(const Lengths<T>& lengths, T limit, Team& team, Buffer<Edge>& forest) {
  struct Outsider {
    Edge first;  // of its edges to the vertices that have joined
    Vertex vertex;
  };
  const size_t n = lengths.size();
  Buffer<T> square(forest.budget());
  square.resize(n * n);
  write_square(lengths, square.data(), team);
  Buffer<Outsider> outside(forest.budget());
  for (Vertex v = 1; v < n; ++v) outside.push_back({Edge::after(limit), v});
  for (Vertex joined = 0; !outside.empty();) {
    Outsider* next = outside.begin();
    Edge least = kLast;
    for (Outsider& own : outside) {
      if (const T length = square[joined * n + own.vertex]; length <= own.first.length) {
        own.first = std::min(own.first, Edge::between(joined, own.vertex, length));
      }
      if (own.first.length <= least.length && own.first < least) least = own.first, next = &own;
    }
    if (least.u != kNone) forest.push_back(least);
    joined = next->vertex;
    *next = outside.pop_back();
  }
}

}  // namespace

template <class T>
void forest_from_tiles(const Lengths<T>& lengths, double threshold, Team& team,
                       Buffer<Edge>& forest) {
  const size_t n = lengths.size(), tiles = TileGrid(n).count();
  const T limit = finite_at_most<T>(threshold);
  forest.clear();
  if (n <= Routes::kMostForPrim) return grow_forest(lengths, limit, team, forest);
  const size_t members = std::min<size_t>(team.size(), tiles / TileGrid::grain(lengths.cost()) + 1);
  EdgeSorter sorter(forest.budget());
  Sieve<T> sieve(forest.budget());
  for (std::atomic<size_t> next{0};;) {
    sorter.sort(forest, team);
    sieve.renew(n, limit, forest, team.monitor());
    if (next >= tiles) return;
    std::atomic<size_t> passed{0};
    collect(team, members, 1, forest, [&](size_t, size_t, int, Buffer<Edge>& found) {
      Pacer pacer(team.monitor());
      Tile<T> tile;
      for (size_t number; passed < 2 * n && (number = next++) < tiles;) {
        place_on_diagonals(n, number, tile);
        lengths.fill(tile, pacer);
        const size_t before = found.size();
        sieve.sift(tile, found);
        passed += found.size() - before;
        team.monitor().add_steps(1);
      }
    });
  }
}

template void forest_from_tiles(const Lengths<float>&, double, Team&, Buffer<Edge>&);
template void forest_from_tiles(const Lengths<double>&, double, Team&, Buffer<Edge>&);

}  // namespace isorips
