// A binary tree of compact sets of vertices, with a lower bound on the lengths between any two.
//
// Vertices stand in one order, and each node is an aligned block of it. Nodes are numbered as in a
// heap: 1 is the root, and node i has the children 2i and 2i + 1. Nodes past the end are empty.
#pragma once

#include <bit>

#include "rips/edges/edge.hpp"

namespace isorips {

class Clusters {
 public:
  using Node = uint32_t;

  // `leaf_size` is a power of two, at most kTile.
  Clusters(size_t n, size_t leaf_size, Budget& budget)
      : order_(budget),
        leaves_(std::bit_ceil((n + leaf_size - 1) / leaf_size)),
        leaf_size_(leaf_size) {
    order_.resize(n);
  }
  virtual ~Clusters() = default;

  size_t leaf_size() const { return leaf_size_; }
  bool is_leaf(Node node) const { return node >= leaves_; }
  // How many places a node spans, empty ones included, and the first of them.
  size_t width(Node node) const { return leaves_ * leaf_size_ >> (std::bit_width(node) - 1); }
  size_t start(Node node) const { return (node - std::bit_floor(node)) * width(node); }
  std::span<const Vertex> members(Node node) const {
    const size_t first = std::min(start(node), order_.size());
    return {order_.data() + first, std::min(width(node), order_.size() - first)};
  }

  // If an edge of at most some length joins two nodes, then gap(a, b) <= gap_of(length).
  virtual double gap(Node a, Node b) const = 0;
  double gap_of(double length) const { return to_gap(std::max(length, shortcuts_)); }
  // Whether the converse nearly holds too. That is only a hint.
  bool is_tight(double length) const { return tight_ && length >= shortcuts_; }

  // Edges up to this length may since have been made shorter.
  void allow_shortcuts(double length) { shortcuts_ = length; }

 protected:
  virtual double to_gap(double length) const = 0;

  bool tight_ = false;
  double shortcuts_ = -kInf<double>;
  Buffer<Vertex> order_;
  size_t leaves_, leaf_size_;
};

}  // namespace isorips
