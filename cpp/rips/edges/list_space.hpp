// The edges of a list, held by vertex.
#pragma once

#include "rips/edges/space.hpp"
#include "support/groups.hpp"

namespace isorips {

class ListSpace final : public Space {
 public:
  ListSpace(size_t n, std::span<const Edge> edges, Budget& budget, Team& team);

  size_t size() const override { return lists_.keys(); }
  size_t cost() const override { return 4 * others_.size() / (size() + 1) + 32; }
  double length(Vertex a, Vertex b) const override;
  void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const override;
  void bare_edges(Team& team, Buffer<Edge>& out) const override;

 private:
  size_t degree(Vertex vertex) const { return lists_.size(vertex); }

  Groups<size_t> lists_;
  Buffer<Vertex> others_;
  Buffer<double> lengths_;
};

}  // namespace isorips
