// A set of edges that is asked about one vertex at a time, so that it need never be listed whole.
#pragma once

#include "rips/edges/edge.hpp"

namespace isorips {

class Space {
 public:
  virtual ~Space() = default;

  virtual size_t size() const = 0;
  // Infinite if there is no such edge.
  virtual double length(Vertex a, Vertex b) const = 0;
  // Appends a vertex's edges with lengths in [low, high], in any order.
  virtual void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const = 0;
  // Vertices are read fastest in ascending order of this.
  virtual uint32_t place(Vertex vertex) const { return vertex; }
  // Rough machine operations for one such call.
  virtual size_t cost() const = 0;
  // How far beyond a length to look at once. Looking further would read far too many edges.
  virtual double reach(double) const { return kInf<double>; }

  // Appends the bare edges: those whose ends have no common neighbour when they enter. They are
  // the spanning forest and the births of H1.
  virtual void bare_edges(Team& team, Buffer<Edge>& out) const = 0;
};

// Whether the edge from w to one end of `edge` enters before it. Between two edges of one length
// with a common end, the one with the lower other end is first.
inline bool enters_first(double length, Vertex w, double edge_length, Vertex other_end) {
  return (length < edge_length) | ((length == edge_length) & (w < other_end));
}

// The largest finite T that is at most `length`.
template <class T>
T finite_at_most(double length) {
  const T rounded = static_cast<T>(std::min<double>(length, std::numeric_limits<T>::max()));
  return rounded > length ? std::nextafter(rounded, -kInf<T>) : rounded;
}

}  // namespace isorips
