// Proves that most edges change nothing up to H2, many at a time, so that they need not be walked.
//
// For the edges of a stretch of time, take the graphs before and after the stretch. Throughout it,
// the link of uv holds the common neighbours of u and v in the earlier graph, from which a few
// centres are chosen, and lies among those in the later graph, which are its candidates.
//
// - If the centres are connected and see every candidate, the link is connected. The edge neither
//   kills in H1 nor gives birth in H2, which is enough while H2 is zero.
// - If each candidate that the first centre does not see has a centre, joined to the first, that
//   sees it and all the candidates next to it, the link collapses onto a cone. With the first
//   centre as its pivot, the edge has no critical simplex.
//
// A group of vertices is treated as one, whose neighbours are those that all its members had
// before, and those that any has after. One proof then clears all the edges between two groups.
// Where none is found, a group is split.
#pragma once

#include "rips/links/timed_graph.hpp"

namespace isorips {

// In place of the pivot of an edge for which any vertex of the link will do.
inline constexpr Vertex kAnyPivot = kNone - 1;

class Screen {
 public:
  Screen(Team& team, Budget& budget) : team_(team), budget_(budget) {}

  void reset(const DenseGraph& graph, std::span<const Edge> edges, Vertex* pivots);
  // Screens a stretch that starts at `time`, unless that is in the last one or too early to gain.
  // The edges that it clears get their pivots. `deep` tells whether H2 has a live class.
  void reach(Time time, bool deep);

  Time end() const { return end_; }
  // The first edge in [time, limit) that must be walked, or `limit`.
  Time next(Time time, Time limit, bool deep) const {
    if (time >= end_ || (deep && !deep_)) return time;
    const uint8_t *from = &left_[time - begin_], *to = from + (std::min(limit, end_) - time);
    const auto* found = static_cast<const uint8_t*>(std::memchr(from, true, to - from));
    return time + ((found ? found : to) - from);
  }

 private:
  class Centres;
  class Strip;

  // The 4^level indices from `first` on.
  struct Group {
    uint32_t first, level;

    static Group around(uint32_t index, uint32_t level) {
      return {index >> 2 * level << 2 * level, level};
    }
    uint32_t size() const { return 1 << 2 * level; }
    Word mask() const { return ~Word{0} >> (64 - size()) << first % 64; }  // within its word
    // To the least group that holds these members of the word.
    void shrink(Word members) {
      const uint32_t low = std::countr_zero(members), high = std::bit_width(members) - 1;
      *this = around(first / 64 * 64 + low, (std::bit_width(low ^ high) + 1) / 2);
    }
  };
  static constexpr uint32_t kTop = 3;  // the level of a whole word

  void grow(Time time);
  void merge_rows(uint32_t first);
  size_t place(Group group) const {
    return (starts_[group.level] + (group.first >> 2 * group.level)) * rows_.words();
  }
  // Here a vertex is its own neighbour.
  const Word* before(Group group) const { return &before_[place(group)]; }
  const Word* after(Group group) const { return &after_[place(group)]; }

  Team& team_;
  Budget& budget_;
  const DenseGraph* graph_ = nullptr;
  std::span<const Edge> edges_;
  Vertex* pivots_ = nullptr;
  BitRows<Width::kVectors> rows_;
  size_t starts_[kTop + 2] = {};  // the first row of each level
  Buffer<Word> before_{budget_}, after_{budget_};
  Buffer<uint8_t> left_{budget_};  // for each edge of the stretch, whether it was not cleared
  Time begin_ = 0, end_ = 0;
  bool deep_ = false;
};

}  // namespace isorips
