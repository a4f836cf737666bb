// A space in which any pair's length can be had at once: points or a matrix, not a list of edges.
#pragma once

#include <memory>

#include "rips/edges/clusters.hpp"
#include "rips/edges/space.hpp"

namespace isorips {

class CompleteSpace : public Space {
 public:
  const CompleteSpace* complete() const final { return this; }

  // Whether reading any of a vertex's edges costs a whole row.
  virtual bool is_matrix() const { return false; }
  // No edge is longer than this.
  virtual double threshold() const = 0;
  // Writes the lengths between up to kTile vertices and up to kTile others, whatever the threshold.
  // That from a vertex to itself is arbitrary.
  virtual void lengths(std::span<const Vertex> rows, std::span<const Vertex> columns,
                       double (*out)[kTile]) const = 0;
  double length_beyond_threshold(Vertex a, Vertex b) const {
    double length[1][kTile];
    lengths({&a, 1}, {&b, 1}, length);
    return length[0][0];
  }
  // Writes two rows of size() bits: some of the vertices that are nearer than `low`, and all that
  // are joined within `high`, perhaps with a few that are joined later.
  virtual void neighbours(Vertex vertex, double low, double high, Word* nearer, Word* within,
                          Buffer<Edge>& scratch) const {
    for (Word* row : {nearer, within}) std::fill_n(row, (size() + 63) / 64, 0);
    scratch.clear();
    edges_of(vertex, -kInf<double>, high, scratch);
    for (const Edge& edge : scratch) {
      set_bit(within, edge.other(vertex));
      if (edge.length < low) set_bit(nearer, edge.other(vertex));
    }
  }
  // Which of up to 64 vertices are joined to one end of an edge before that edge enters.
  virtual Word joined_before(const Edge& edge, Vertex end,
                             std::span<const Vertex> others) const = 0;
  // A vertex of the edge's link whose entry in `excluded`, if that is not null, is 0; or kNone.
  virtual Vertex apex(const Edge& edge, const uint32_t* excluded) const = 0;

  virtual std::unique_ptr<Clusters> clusters(size_t leaf_size, Budget& budget,
                                             Team& team) const = 0;
};

}  // namespace isorips
