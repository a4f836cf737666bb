#include "rips/edges/edge_list.hpp"

#include <stdexcept>

#include "geometry/matrix.hpp"
#include "support/groups.hpp"

namespace isorips {
namespace {

// Raises longest[v] to the length of each of the tile's edges at v. It is padded to whole tiles.
template <class T>
void widen(const Tile<T>& tile, T* longest) {
  constexpr size_t kLanes = simd::kLanes<T>;
  const auto nothing = simd::fill(-kInf<T>);
  T* columns = longest + tile.column;
  for (size_t i = 0; i < tile.rows; ++i) {
    const size_t first = tile.first_above(i);
    auto row = nothing;
    for (size_t j = first / kLanes * kLanes; j < tile.columns; j += kLanes) {
      const auto places = simd::iota<T>() + T(j);
      const auto above = (places >= T(first)) & (places < T(tile.columns));
      const auto lengths = above ? simd::load(tile.at[i] + j) : nothing;
      row = simd::max(row, lengths);
      simd::store(columns + j, simd::max(simd::load(columns + j), lengths));
    }
    longest[tile.row + i] = std::max(longest[tile.row + i], -simd::least(-row));
  }
}

// The columns above the diagonal in which a row of the tile is at most `limit`.
template <class T>
Word within(const Tile<T>& tile, size_t i, T limit) {
  constexpr size_t kLanes = simd::kLanes<T>;
  const size_t first = tile.first_above(i);
  if (first >= tile.columns) return 0;
  Word near = 0;
  for (size_t j = first / kLanes * kLanes; j < tile.columns; j += kLanes) {
    near |= Word{simd::bits(simd::load(tile.at[i] + j) <= limit)} << j;
  }
  return near & ~Word{0} << first & ~Word{0} >> (kTile - tile.columns);
}

template <class T>
void list_tile(const Tile<T>& tile, T limit, Buffer<Edge>& out) {
  Edge* next = out.extend(tile.rows * tile.columns);
  for (uint32_t i = 0; i < tile.rows; ++i) {
    const Vertex u = tile.row + i, column = tile.column;
    for_each_bit(within(tile, i, limit), 0,
                 [&](uint32_t j) { *next++ = {tile.at[i][j], u, column + j}; });
  }
  out.truncate(next);
}

}  // namespace

template <class T>
T enclosing_radius(const Lengths<T>& lengths, Team& team, Budget& budget) {
  const size_t n = lengths.size();
  PerMember<Buffer<T>> longest(team, budget);
  team.for_ranges(TileGrid(n).count(), TileGrid::grain(lengths.cost()),
                  [&](size_t begin, size_t end, int member) {
                    if (longest[member].empty()) longest[member].assign(n + kTile, -kInf<T>);
                    read_tiles(lengths, begin, end, team.monitor(),
                               [&](const Tile<T>& tile) { widen(tile, longest[member].data()); });
                  });
  T radius = kInf<T>;
  for (size_t v = 0; v < n; ++v) {
    T own = -kInf<T>;
    for (size_t member = 0; member < longest.size(); ++member) {
      if (!longest[member].empty()) own = std::max(own, longest[member][v]);
    }
    radius = std::min(radius, own);
  }
  return radius;
}

template <class T>
size_t count_pairs_within(const Lengths<T>& lengths, T bound, Team& team) {
  std::atomic<size_t> total{0};
  team.for_ranges(TileGrid(lengths.size()).count(), TileGrid::grain(lengths.cost()),
                  [&](size_t begin, size_t end, int) {
                    size_t count = 0;
                    read_tiles(lengths, begin, end, team.monitor(), [&](const Tile<T>& tile) {
                      for (size_t i = 0; i < tile.rows; ++i)
                        count += std::popcount(within(tile, i, bound));
                    });
                    total += count;
                  });
  return total;
}

template <class T>
void list_edges(const Lengths<T>& lengths, double threshold, Team& team, Buffer<Edge>& out) {
  const size_t n = lengths.size();
  T limit = finite_at_most<T>(threshold);
  if (n <= kTile) {
    return read_tiles(lengths, 0, n > 0, team.monitor(), [&](const Tile<T>& tile) {
      T longest[kTile];
      std::fill_n(longest, kTile, -kInf<T>);
      widen(tile, longest);
      list_tile(tile, std::min(limit, *std::min_element(longest, longest + n)), out);
    });
  }
  if (threshold == kInf<double>) {
    // Room for a part of the pairs, first, so that a hopeless job is refused at once.
    out.reserve(n * n / 8);
    // A second pass pays only if a length costs less than sorting it.
    if (lengths.cost() <= 16)
      limit = std::min(limit, enclosing_radius(lengths, team, out.budget()));
  }
  const auto list = [&](size_t begin, size_t end, int, Buffer<Edge>& found) {
    read_tiles(lengths, begin, end, team.monitor(),
               [&](const Tile<T>& tile) { list_tile(tile, limit, found); });
  };
  collect(team, TileGrid(n).count(), TileGrid::grain(lengths.cost()), out, list);
}

template <class T>
void list_edges(const Entries<T>& entries, double threshold, Team& team, Buffer<double>& births,
                Buffer<Edge>& out) {
  const size_t n = entries.size, count = entries.values.size();
  Budget& budget = out.budget();
  Monitor& monitor = team.monitor();
  std::vector<double> sample;
  for (size_t i = 0; i < count; i += count / 256 + 1) sample.push_back(entries.values[i]);
  const Tolerance tolerance(std::move(sample));

  // Entries are grouped by their lower vertex; those stored above the diagonal take precedence.
  struct Entry {
    T value;
    Vertex other : 31, below : 1;
  };
  Groups<size_t> by_vertex(budget);
  by_vertex.reset(n, team);
  for_each_polled(count, monitor, [&](size_t i) {
    const size_t row = entries.rows[i], column = entries.columns[i];
    if (row >= n || column >= n) throw std::invalid_argument("a sparse index is out of range");
    if (std::isnan(entries.values[i])) refuse_nan(row, column);
    by_vertex.count(std::min(row, column));
  });
  by_vertex.seal();
  Buffer<Entry> grouped(budget);
  grouped.make_room(count, team);
  for_each_polled(count, monitor, [&](size_t i) {
    const Vertex row = entries.rows[i], column = entries.columns[i];
    grouped[by_vertex.place(std::min(row, column))] = {entries.values[i], std::max(row, column),
                                                       row > column};
  });

  births.assign(n, 0, team);
  Buffer<size_t> places(budget);  // where each vertex was last met, plus one
  places.assign(n, 0, team);
  Pacer pacer(monitor);
  out.reserve(out.size() + count / 2);
  const size_t first_edge = out.size();
  for (Vertex u = 0; u < n; ++u) {
    const size_t start = by_vertex.begin(u);
    size_t end = start;
    for (size_t at = start; at < by_vertex.end(u); ++at) {
      const Entry entry = grouped[at];
      if (size_t& place = places[entry.other]; place <= start) {
        grouped[end] = entry;
        place = ++end;
      } else if (Entry& kept = grouped[place - 1]; tolerance.conflict(kept.value, entry.value)) {
        Tolerance::refuse(u, entry.other, kept.value, entry.value);
      } else if (entry.value < kInf<T> && (kept.value == kInf<T> || kept.below > entry.below)) {
        kept = entry;
      }
    }
    for (const Entry entry : std::span(grouped.data() + start, end - start)) {
      if (entry.other == u) {
        births[u] = entry.value;
      } else if (entry.value <= threshold) {
        out.push_back({entry.value, u, entry.other});
      }
    }
    pacer.spend(16 * (by_vertex.size(u) + 1));
  }
  const double limit = finite_at_most<double>(threshold);
  Edge* kept = out.begin() + first_edge;
  for_each_polled(out.size() - first_edge, monitor, [&](size_t i) {
    Edge edge = out[first_edge + i];
    edge.length = std::max({edge.length, births[edge.u], births[edge.v]});
    *kept = edge;
    kept += edge.length <= limit;
  });
  out.truncate(kept);
}

void add_sequence_edges(size_t n, std::span<const double> births, double threshold,
                        Buffer<Edge>& edges) {
  // An edge that is already as early as its sequence edge would be stands for it.
  const auto is_later = [&](const Edge& edge) {
    return edge.v == edge.u + 1 && edge.length > sequence_length(edge.length, births, edge.u);
  };
  edges.truncate(std::remove_if(edges.begin(), edges.end(), is_later));
  Buffer<uint8_t> joined(edges.budget(), n, false);
  for (const Edge& edge : edges) joined[edge.u] |= edge.v == edge.u + 1;
  const double limit = finite_at_most<double>(threshold);
  for (Vertex u = 0; u + 1 < n; ++u) {
    const double length = sequence_length(0, births, u);
    if (!joined[u] && length <= limit) edges.push_back({length, u, u + 1});
  }
}

void stop_at_cone(size_t n, Buffer<Edge>& edges, Buffer<uint32_t>& scratch, Monitor& monitor) {
  scratch.assign(n, 0);
  size_t count = edges.size();
  for_each_polled(edges.size(), monitor, [&](size_t i) {
    if (std::max(++scratch[edges[i].u], ++scratch[edges[i].v]) + 1 == n)
      count = std::min(count, i + 1);
  });
  edges.resize(count);
}

template size_t count_pairs_within(const Lengths<float>&, float, Team&);
template size_t count_pairs_within(const Lengths<double>&, double, Team&);
template float enclosing_radius(const Lengths<float>&, Team&, Budget&);
template double enclosing_radius(const Lengths<double>&, Team&, Budget&);
template void list_edges(const Lengths<float>&, double, Team&, Buffer<Edge>&);
template void list_edges(const Lengths<double>&, double, Team&, Buffer<Edge>&);
template void list_edges(const Entries<float>&, double, Team&, Buffer<double>&, Buffer<Edge>&);
template void list_edges(const Entries<double>&, double, Team&, Buffer<double>&, Buffer<Edge>&);

}  // namespace isorips
