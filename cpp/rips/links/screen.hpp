// Proves the links of most edges connected, many at a time and in any order.
//
// Such an edge neither kills in H1 nor gives birth in H2, so it need not be walked while H2 is
// zero. For the edges of a stretch of time, take the graphs before and after the stretch. A set of
// centres, connected and joined to both u and v in the earlier graph, lies in the link of uv. If
// there it also sees every common neighbour that u and v have in the later graph, the link is
// connected. Edges are taken cluster by cluster, so their rows stay in the cache and one set of
// centres serves many.
#pragma once

#include "rips/links/timed_graph.hpp"

namespace isorips {

// In place of the pivot of an edge whose link is known to be connected.
inline constexpr Vertex kCleared = kNone - 1;

class Screen {
 public:
  Screen(Team& team, Budget& budget) : team_(team), budget_(budget) {}

  void reset(const DenseGraph& graph, std::span<const Edge> edges);
  // Unless `time` is in the last stretch or too early to gain, screens a stretch that starts there:
  // each of its edges gets kCleared or kNone in `pivots`.
  void reach(Time time, Vertex* pivots);
  Time end() const { return end_; }

 private:
  class Centres;

  void grow(Time time);
  const Word* before(size_t i) const { return &before_[i * rows_.words()]; }
  const Word* after(size_t i) const { return &after_[i * rows_.words()]; }

  Team& team_;
  Budget& budget_;
  const DenseGraph* graph_ = nullptr;
  std::span<const Edge> edges_;
  BitRows<Width::kVectors> rows_;
  Buffer<Word> before_{budget_}, after_{budget_};
  Time end_ = 0;  // of the stretch
};

}  // namespace isorips
