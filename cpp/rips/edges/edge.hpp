// Edges, and the strict order in which they enter: by length, then by their ends.
#pragma once

#include <span>

#include "geometry/lengths.hpp"
#include "support/buffer.hpp"
#include "support/staged.hpp"

namespace isorips {

struct Edge {
  double length;
  Vertex u, v;  // u < v

  static Edge between(Vertex a, Vertex b, double length) {
    const Vertex lower = a < b ? a : b;
    return {length, lower, a ^ b ^ lower};
  }
  // Bounds that come before, and after, every edge of a length.
  static constexpr Edge before(double length) { return {length, 0, 0}; }
  static constexpr Edge after(double length) { return {length, kNone, kNone}; }

  uint64_t ends() const { return uint64_t{u} << 32 | v; }
  Vertex other(Vertex end) const { return u ^ v ^ end; }

  friend bool operator<(const Edge& a, const Edge& b) {
    if (a.length == b.length) [[unlikely]]
      return a.ends() < b.ends();
    return a.length < b.length;
  }
  friend bool operator==(const Edge&, const Edge&) = default;
};

// An edge, with a vertex from each component of its link. The first is kNone if they are not known.
struct LinkedEdge : Edge {
  Vertex apexes[2] = {kNone, kNone};
};

// Sorts edges. It keeps its scratch, so that many small sorts allocate nothing.
template <class Item>
class Sorter {
 public:
  explicit Sorter(Budget& budget) : spare_(budget) {}
  void sort(Buffer<Item>& edges, Team& team);

 private:
  Buffer<Item> spare_;
};
using EdgeSorter = Sorter<Edge>;

}  // namespace isorips
