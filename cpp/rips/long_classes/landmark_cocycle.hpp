// The death of a cycle among the landmarks alone, and a cocycle that shows it alive until then.
#pragma once

#include "rips/homology/gradient.hpp"
#include "rips/long_classes/cells.hpp"
#include "rips/workspace.hpp"

namespace isorips {

using Loop = Buffer<Vertex>;  // a closed path; its last vertex is joined to its first

class LandmarkCocycle {
 public:
  LandmarkCocycle(const CompleteSpace& space, const Cells& cells, Workspace& workspace);

  // The loops run through landmarks, on edges before `from`. Returns the first edge from then on,
  // but at most `until`, with which the last loop is a sum of the others. If that is not `from`,
  // value() is then a cocycle until that edge, zero on the other loops and not on the last.
  Edge find_death(std::span<const Loop> loops, const Edge& from, const Edge& until);

  // On the pair of cells from a to b. Where their landmarks are not yet joined it is a guess: the
  // value of the path through the landmark that is nearest to both.
  Scalar value(uint32_t a, uint32_t b) { return value(a, b, 0); }
  // On a loop through any vertices, each taken to its cell.
  Scalar value(const Loop& loop);

 private:
  static constexpr Scalar kUnknown = UINT32_MAX;

  void rank_edges(const Edge& until);
  void set_values(const Chain& cocycles, std::span<const int64_t> ends,
                  std::span<const Scalar> factors, size_t death);
  Scalar value(uint32_t a, uint32_t b, int depth);

  const CompleteSpace& space_;
  const Cells& cells_;
  Workspace& work_;
  Prime field_{work_.prime};
  size_t stride_ = 0;
  Buffer<double> lengths_{work_.budget};  // between landmarks, in rows of stride_
  Buffer<Edge> edges_{work_.budget};      // between landmarks, in order
  Buffer<uint32_t> index_{work_.budget};  // a landmark's cell
  Buffer<float> ranks_{work_.budget};     // a square matrix of places in edges_
  Buffer<Scalar> values_{work_.budget};   // a square matrix, used above its diagonal
};

}  // namespace isorips
