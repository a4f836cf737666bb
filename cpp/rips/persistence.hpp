// The persistence of one input, laid out as the caller's arrays will hold it.
#pragma once

#include <optional>

#include "rips/options.hpp"
#include "support/buffer.hpp"

namespace isorips {

// The bars of one dimension: two values a row.
template <class T>
struct BarColumns {
  explicit BarColumns(Budget& budget) : values(budget), birth_edges(budget), death_edges(budget) {}

  void resize(size_t rows) {
    values.resize(2 * rows), birth_edges.resize(2 * rows), death_edges.resize(2 * rows);
  }
  void write(size_t row, const auto& bar) {
    const size_t at = 2 * row;
    values[at] = static_cast<T>(bar.birth.length);
    values[at + 1] = static_cast<T>(bar.death.length);
    birth_edges[at] = bar.birth.u, birth_edges[at + 1] = bar.birth.v;
    death_edges[at] = bar.death.u, death_edges[at + 1] = bar.death.v;  // kNone becomes -1
  }

  Buffer<T> values;
  Buffer<int32_t> birth_edges, death_edges;
};

// Chains for some of the bars of one dimension, end to end.
struct ChainColumns {
  Buffer<int64_t> bars, ends;  // for each chain: its bar's row, and where its simplices end
  Buffer<Vertex> simplices;
  Buffer<uint32_t> coefficients;
};

struct RepresentativeColumns {
  Buffer<Vertex> birth_simplices, death_simplices;
  ChainColumns cocycles, cycles;
};

// In each dimension, how many of the longest bars get a cocycle, and how many a cycle.
struct Wanted {
  size_t cocycles = 0, cycles = 0;
};

// Both are indexed by dimension. There are no representatives unless they were wanted.
template <class T>
struct Persistence {
  std::vector<BarColumns<T>> bars;
  std::vector<RepresentativeColumns> representatives;
};

template <class T>
Persistence<T> persistence(const AnyInput<T>& input, const Options& options,
                           std::optional<Wanted> wanted, Team& team, Budget& budget);

}  // namespace isorips
