// A partition of the vertices into cells, each with one landmark. A cell is a node of the tree of
// clusters, or part of a leaf. Cells are numbered in the tree's order.
#pragma once

#include "rips/edges/complete_space.hpp"
#include "rips/workspace.hpp"

namespace isorips {

struct Cell {
  Clusters::Node node;
  Vertex landmark;
  Word members;  // of a leaf, by place; all ones for any other node
};

class Cells {
 public:
  Cells(const CompleteSpace& space, const Clusters& clusters, Workspace& workspace);

  // Splits the tree until these vertices are landmarks.
  void reset(std::span<const Vertex> landmarks);

  size_t size() const { return cells_.size(); }
  const Cell& operator[](size_t i) const { return cells_[i]; }
  uint32_t cell_of(Vertex vertex) const;

  // Appends landmarks that would add up to `count` cells, by splitting some of the present ones.
  // The widest parts are split first, and none of this radius or less.
  void refine(std::span<const uint32_t> chosen, size_t count, double radius, Buffer<Vertex>& out);

 private:
  using Node = Clusters::Node;
  struct Ball {
    Vertex centre = kNone;
    double radius = 0;
  };

  void split(Node node, std::span<const uint32_t> wanted);
  void share_leaf(Node leaf, std::span<const uint32_t> wanted);
  const Ball& ball(Node node);

  const CompleteSpace& space_;
  const Clusters& clusters_;
  Workspace& work_;
  Pacer pacer_{work_.team.monitor()};
  Buffer<Cell> cells_{work_.budget};
  Buffer<uint32_t> places_{work_.budget}, wanted_{work_.budget};  // in the tree's order
  Buffer<Ball> balls_{work_.budget};                              // by node, once asked for
};

}  // namespace isorips
