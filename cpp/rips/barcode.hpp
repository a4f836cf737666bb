// What a run produces: its bars and, when representatives are wanted, the history behind them.
#pragma once

#include <deque>

#include "rips/edges/edge.hpp"
#include "rips/homology/spread.hpp"

namespace isorips {

// Classes of one dimension are numbered in order of birth. In dimension 0 a class is its vertex.
using ClassId = uint32_t;
using Simplex = std::span<const Vertex>;  // ascending vertices

inline constexpr Edge kNever = Edge::after(kInf<double>);

struct Bar {
  Edge birth, death;  // in dimension 0, both ends of `birth` are the vertex
  uint32_t dimension;
  ClassId name;

  double lifetime() const { return death.length - birth.length; }
};

// Every class of one dimension, those of no length included.
struct History {
  History(size_t of_dimension, Budget& budget)
      : dimension(of_dimension),
        birth_cells(budget),
        death_cells(budget),
        death_order(budget),
        relations(budget) {}

  Simplex birth_cell(ClassId name) const {
    return {&birth_cells[name * (dimension + 1)], dimension + 1};
  }
  Simplex death_cell(ClassId name) const {
    return {&death_cells[name * (dimension + 2)], dimension + 2};
  }

  size_t dimension;
  Buffer<Vertex> birth_cells, death_cells;  // one simplex for each class, end to end
  Buffer<uint32_t> death_order;             // kNone for a class that never dies
  Buffer<Spread::Arc> relations;  // when `to` died, it was a sum of multiples of each `from`
};

class Barcode {
 public:
  explicit Barcode(Budget& budget) : bars(budget) {}

  void add(uint32_t dimension, ClassId name, const Edge& birth, const Edge& death) {
    if (birth.length < death.length) bars.push_back({birth, death, dimension, name});
  }

  // Adds bars of the last dimension, whose others start at `first`, in their places.
  void merge_in(size_t first, std::span<Bar> more) {
    const auto sooner = [](const Bar& a, const Bar& b) { return a.death < b.death; };
    std::ranges::sort(more, sooner);
    bars.append(more);
    std::inplace_merge(bars.begin() + first, bars.end() - more.size(), bars.end(), sooner);
  }

  // Orders the bars that end together by birth, so that every route gives the same rows.
  void order_ties() {
    const auto earlier = [](const Bar& a, const Bar& b) { return a.birth < b.birth; };
    for (Bar *first = bars.begin(), *last = first; first != bars.end(); first = last) {
      while (++last != bars.end() && last->death.ends() == first->death.ends() &&
             last->dimension == first->dimension) {
      }
      if (last - first > 1 && !std::is_sorted(first, last, earlier))
        std::sort(first, last, earlier);
    }
  }

  History& history(size_t dimension) {
    while (histories.size() <= dimension) histories.emplace_back(histories.size(), bars.budget());
    return histories[dimension];
  }

  Buffer<Bar> bars;  // within a dimension, in order of death
  bool keeps_history = false;
  std::deque<History> histories;
};

}  // namespace isorips
