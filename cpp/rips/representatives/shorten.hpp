// Ways to make a cycle small and readable.
#pragma once

#include <unordered_map>

#include "rips/homology/gradient.hpp"
#include "rips/representatives/cell_sum.hpp"

namespace isorips {

// Merges vertices of a cycle into their neighbours, where that keeps its class in the complex at
// `length`.
void contract(CellSum& cycle, double length, Gradient& gradient, Prime field, Monitor& monitor);

// Writes a 1-cycle as simple closed walks, one after another, each edge in walking order. The
// first starts with the cycle's latest edge. `cycle` is used up.
void write_walks(CellSum& cycle, Gradient& gradient, Prime field, Chain& out);

class LoopSearch {
 public:
  LoopSearch(Gradient& gradient, Budget& budget, Monitor& monitor)
      : gradient_(gradient), budget_(budget), pacer_(monitor) {}

  // The vertices of a loop of fewest edges whose latest edge is `edge`, from edge.u through edge.v.
  // Empty if every such loop has `limit` edges or more.
  std::vector<Vertex> shortest(const Edge& edge, size_t limit);

 private:
  struct Known {
    double length;
    Buffer<Edge> edges;  // sorted; all those up to that length
  };
  std::span<const Edge> edges_before(Vertex vertex, const Edge& edge);

  Gradient& gradient_;
  Budget& budget_;
  Pacer pacer_;
  std::unordered_map<Vertex, Known> known_;
};

}  // namespace isorips
