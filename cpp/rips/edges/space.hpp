// A set of edges that is asked about one vertex at a time, so that it need never be listed whole.
#pragma once

#include "rips/edges/edge.hpp"

namespace isorips {

class CompleteSpace;
class Neighbourhood;

// The vertices below one whose bits are set in a row, if there is a row.
struct Unwanted {
  const Word* flags = nullptr;
  Vertex below = 0;
};

class Space {
 public:
  virtual ~Space() = default;

  // Itself, if it is one.
  virtual const CompleteSpace* complete() const { return nullptr; }

  virtual size_t size() const = 0;
  // Infinite if there is no such edge.
  virtual double length(Vertex a, Vertex b) const = 0;
  // Appends a vertex's edges with lengths in [low, high], in any order.
  virtual void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const = 0;
  // The same, but it may leave out some edges, where their lengths would be costly.
  virtual void wanted_edges_of(Vertex vertex, double low, double high, Unwanted,
                               Buffer<Edge>& out) const {
    edges_of(vertex, low, high, out);
  }
  // Writes a vertex's edges up to a length, and their coordinates. False if it has none to give.
  virtual bool neighbourhood(Vertex, double, Neighbourhood&) const { return false; }
  // About a vertex's edges up to a length, for planning: their lengths may be a little too great.
  virtual void rough_edges_of(Vertex vertex, double high, Buffer<Edge>& out) const {
    edges_of(vertex, -kInf<double>, high, out);
  }
  // Vertices are read fastest in ascending order of this.
  virtual uint32_t place(Vertex vertex) const { return vertex; }
  // Rough machine operations for one such call.
  virtual size_t cost() const = 0;
  // About the steps of the H1 sweep that take as long as so many such calls.
  static uint64_t steps(size_t calls, size_t cost) { return calls * (cost / 64 + 1); }
  // How far beyond a length to look at once. Looking further would read far too many edges.
  virtual double reach(double) const { return kInf<double>; }

  // Appends the bare edges: those whose ends have no common neighbour when they enter. They are
  // the spanning forest and the births of H1. It adds steps(size(), cost()) to the progress.
  virtual void bare_edges(Team& team, Buffer<Edge>& out) const = 0;
};

// Whether the edge from w to one end of `edge` enters before it. Between two edges of one length
// with a common end, the one with the lower other end is first.
inline bool enters_first(double length, Vertex w, double edge_length, Vertex other_end) {
  return (length < edge_length) | ((length == edge_length) & (w < other_end));
}

}  // namespace isorips
