// A source of the lengths between all pairs of n vertices, read a square tile at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "support/team.hpp"

namespace isorips {

using Vertex = uint32_t;
inline constexpr size_t kMaxVertices = INT32_MAX;
inline constexpr size_t kTile = 64;
template <class T>
inline constexpr T kInf = std::numeric_limits<T>::infinity();

// The largest finite T that is at most `length`.
template <class T>
T finite_at_most(double length) {
  const T rounded = static_cast<T>(std::min<double>(length, std::numeric_limits<T>::max()));
  return rounded > length ? std::nextafter(rounded, -kInf<T>) : rounded;
}

template <class T>
struct Tile {
  size_t row, rows, column, columns;
  alignas(64) T at[kTile][kTile];

  // The first entry of tile row i that lies above the matrix's diagonal.
  size_t first_above(size_t i) const { return row == column ? i + 1 : 0; }

  template <class Other>
  void move_to(const Tile<Other>& other) {
    row = other.row, rows = other.rows, column = other.column, columns = other.columns;
  }
};

// What does not depend on the precision.
class AnyLengths {
 public:
  virtual ~AnyLengths() = default;
  virtual size_t size() const = 0;
  // From one vertex to up to kTile others. That to itself is arbitrary.
  virtual void gather(Vertex from, std::span<const Vertex> to, double* out) const = 0;

  // A few hundred lengths, from all over, in ascending order.
  std::vector<double> sample() const {
    std::vector<double> found;
    uint64_t random = 0;
    const auto draw = [&](size_t count) {
      return ((random = random * 6364136223846793005 + 1442695040888963407) >> 32) * count >> 32;
    };
    for (size_t count = size() > 1 ? std::min<size_t>(size(), 96) : 0; count > 0; --count) {
      Vertex from = draw(size()), to[4];
      for (Vertex& other : to) other = (from + 1 + draw(size() - 1)) % size();
      found.resize(found.size() + 4);
      gather(from, to, &found[found.size() - 4]);
    }
    std::ranges::sort(found);
    return found;
  }
};

template <class T>
class Lengths : public AnyLengths {
 public:
  // Rough machine operations for one length.
  virtual size_t cost() const = 0;
  // Fills the tile's entries above the diagonal. The others may be overwritten.
  virtual void fill(Tile<T>& tile, Pacer& pacer) const = 0;
};

// The tiles on and above the diagonal, numbered column by column.
class TileGrid {
 public:
  explicit TileGrid(size_t n) : n_(n) {}

  size_t count() const {
    const size_t side = (n_ + kTile - 1) / kTile;
    return side * (side + 1) / 2;
  }
  // Tiles in a piece of work that repays a thread.
  static size_t grain(size_t cost) { return std::max<size_t>(96 / (cost + 2), 1); }

  // Calls visit(tile) for the tiles in [begin, end), with only their positions set.
  template <class T, class Visit>
  void place(size_t begin, size_t end, Tile<T>& tile, Visit&& visit) const {
    size_t column = static_cast<size_t>(__builtin_sqrt(2.0 * begin)) + 1;
    while (column * (column + 1) / 2 > begin) --column;
    for (size_t row = begin - column * (column + 1) / 2; begin < end; ++begin) {
      tile.row = row * kTile;
      tile.column = column * kTile;
      tile.rows = std::min(kTile, n_ - tile.row);
      tile.columns = std::min(kTile, n_ - tile.column);
      visit(tile);
      if (row++ == column) row = 0, ++column;
    }
  }

 private:
  size_t n_;
};

// Calls visit(tile) for the filled tiles in [begin, end).
template <class T, class Visit>
void read_tiles(const Lengths<T>& lengths, size_t begin, size_t end, Monitor& monitor,
                Visit&& visit) {
  Pacer pacer(monitor);
  Tile<T> scratch;
  TileGrid(lengths.size()).place(begin, end, scratch, [&](Tile<T>& tile) {
    lengths.fill(tile, pacer);
    visit(tile);
  });
}

// Writes the symmetric n-by-n matrix, with a zero diagonal.
template <class T>
void write_square(const Lengths<T>& lengths, T* out, Team& team) {
  const size_t n = lengths.size();
  const auto write = [&](const Tile<T>& tile) {
    for (size_t i = 0; i < tile.rows; ++i) {
      const size_t first = tile.first_above(i);
      std::copy(tile.at[i] + first, tile.at[i] + tile.columns,
                out + (tile.row + i) * n + tile.column + first);
    }
    for (size_t j = 0; j < tile.columns; ++j) {
      T* mirror = out + (tile.column + j) * n + tile.row;
      const size_t rows = tile.row == tile.column ? j : tile.rows;
      for (size_t i = 0; i < rows; ++i) mirror[i] = tile.at[i][j];
      if (tile.row == tile.column) mirror[j] = 0;
    }
  };
  team.for_ranges(TileGrid(n).count(), TileGrid::grain(lengths.cost()),
                  [&](size_t begin, size_t end, int) {
                    read_tiles(lengths, begin, end, team.monitor(), write);
                  });
}

}  // namespace isorips
