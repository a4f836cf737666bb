// The matching of the simplices that enter with one edge.
//
// Those simplices are the edge joined to the cliques of its link. Choose a pivot in the link, and
// pair each clique that the pivot sees with that clique plus the pivot. What is left hangs on the
// vertices that the pivot does not see: remove those one by one, and treat each one's link among
// the rest in the same way. A simplex whose link is then empty is critical.
//
// Read backward, this adds one cone after another, so the matching is acyclic. Any rule for the
// pivots is correct, provided that walk() and partner() follow the same one.
#pragma once

#include "rips/homology/flood.hpp"
#include "rips/links/frames.hpp"

namespace isorips {

// The critical simplices of some edges. Each is its time, its size, and its ascending vertices.
using CriticalList = Buffer<Vertex>;

// How much of an edge's critical simplices is wanted.
enum class Reach {
  kBirths,   // for maxdim 2: as kShallow, but none if the link is connected
  kShallow,  // those up to dimension maxdim
  kDeep,     // and enough of the next dimension to span their boundaries
};

template <class Frame>
class LinkWalk {
 public:
  LinkWalk(Budget& budget, Monitor& monitor)
      : frame_(budget, monitor), sets_(budget), path_(budget), hidden_(budget), pacer_(monitor) {}

  template <class Graph>
  void reset(const Graph& graph, std::span<const Edge> edges, size_t maxdim) {
    frame_.reset(graph, edges);
    edges_ = edges;
    maxdim_ = maxdim;
    path_.resize(maxdim + 1);
    sets_.resize(2 * (maxdim + 1) * BitRows<Width::kVectors>(graph.widest_link()).words());
  }

  // Appends the edge's critical simplices, and returns its first pivot.
  [[gnu::always_inline]] Vertex walk(Vertex u, Vertex v, Time time, Reach reach,
                                     CriticalList& out) {
    const bool deep = reach == Reach::kDeep;
    if constexpr (requires { frame_.apex(); }) {
      frame_.open(u, v, time);
      pacer_.spend(frame_.span() + 64);
      if (const Vertex apex = frame_.apex(); apex != kNone) return apex;
    }
    if (!open(u, v, time)) {
      emit(0, out);
      return kNone;
    }
    const auto& rows = frame_.rows();
    if (maxdim_ == 1) {
      const Vertex pivot = frame_.vertex(rows.first(link(0)));
      if (deep) emit_bridges(0, out);
      return pivot;
    }
    uint32_t pivot = first_pivot();
    bool branches = branch(0, pivot);
    // Only a link in several parts kills in H1 or gives birth in H2.
    if (branches && reach == Reach::kBirths) branches = in_parts();
    if constexpr (kWide) {
      if (branches && frame_.sampled() &&
          BitRows<Width::kWords>(frame_.landmarks()).count(link(0)) <= kFewLandmarks) {
        pivot = later_pivot(0, frame_.index(u_), frame_.index(v_));
        branches = branch(0, pivot);
      }
    }
    if (branches) descend(deep, out);
    return frame_.vertex(pivot);
  }

  // The vertex whose addition or removal gives a simplex's partner, or kNone if it is critical.
  // `pivot` is what walk() returned for its edge.
  Vertex partner(Simplex simplex, Time time, Vertex pivot) {
    open(edges_[time].u, edges_[time].v, time);
    const auto& rows = frame_.rows();
    for (uint32_t depth = 0, apex = frame_.index(pivot);; ++depth) {
      branch(depth, apex);
      uint32_t next = kNone;  // branches are taken from the highest index down
      for (const Vertex vertex : simplex) {
        const uint32_t i = frame_.index(vertex);
        if (has_bit(unseen(depth), i) && (next == kNone || i > next)) next = i;
      }
      if (next == kNone) return frame_.vertex(apex);
      rows.for_each(unseen(depth), [&](uint32_t i) {
        if (i >= next) clear_bit(link(depth), i);
      });
      if (!rows.meet(link(depth + 1), link(depth), frame_.row(next))) return kNone;
      if (depth + 2 == maxdim_) return frame_.vertex(rows.first(link(depth + 1)));
      apex = later_pivot(depth + 1, apex, next);
    }
  }

 private:
  // On 64 vertices only descend() can run long.
  static constexpr bool kSmall = std::is_same_v<Frame, SweepFrame<Width::kOneWord>>;
  static constexpr bool kWide = std::is_same_v<Frame, SweepFrame<Width::kVectors>>;
  // A link with so few landmarks may hold no good one, so all its vertices are tried as the pivot.
  static constexpr size_t kFewLandmarks = 4;

  // At depth d the simplex is the edge and the `vertex` of steps 1 to d, of dimension d + 1.
  struct Step {
    uint32_t vertex, pivot;
    size_t word;  // unseen(d) has no member in this word or above it
  };

  Word* link(size_t depth) { return &sets_[2 * depth * frame_.rows().words()]; }
  Word* unseen(size_t depth) { return link(depth) + frame_.rows().words(); }

  // Whether the edge's link has any vertex.
  [[gnu::always_inline]] bool open(Vertex u, Vertex v, Time time) {
    u_ = u, v_ = v, time_ = time;
    frame_.open(u, v, time);
    if constexpr (!kSmall) pacer_.spend(frame_.span() + 64);
    const Word* row = frame_.row(frame_.index(u));
    return frame_.rows().meet(link(0), row, frame_.row(frame_.index(v)));
  }

  // The vertex that joined both ends first is central, so it leaves few branches.
  uint32_t first_pivot() {
    const uint32_t central = frame_.central(frame_.index(u_), frame_.index(v_));
    return has_bit(link(0), central) ? central : frame_.rows().first(link(0));
  }

  // The same rule below the edge: between the last pivot and the vertex that it did not see.
  uint32_t later_pivot(size_t depth, uint32_t last_pivot, uint32_t vertex) {
    const Time *a = frame_.times(last_pivot), *b = frame_.times(vertex);
    pacer_.spend(frame_.span());
    return soonest_among(frame_.rows(), link(depth), a, b, time_);
  }

  // Finds the vertices of a link that its pivot does not see; false if there are none.
  bool branch(size_t depth, uint32_t pivot) {
    path_[depth].pivot = pivot;
    path_[depth].word = frame_.rows().words();
    return frame_.rows().minus(unseen(depth), link(depth), frame_.row(pivot), pivot);
  }

  // Whether the edge's link is disconnected, once it has branched.
  bool in_parts() {
    const auto& rows = frame_.rows();
    rows.assign(link(1), [](auto lane) { return lane; }, unseen(0));
    size_t read = 0;
    const bool parts =
        any_unreached(rows, link(0), link(1), [&](uint32_t i) { return frame_.row(i); }, read);
    if constexpr (!kSmall) pacer_.spend(read * (rows.words() + 8));
    return parts;
  }

  // Whether the witness sees all that is left of a link around `next`. Then no simplex is critical
  // there. Successive branches lie close together, so one witness serves many, and each reads only
  // the few words in which the link is hidden from it.
  bool witnessed(size_t depth, uint32_t next) {
    const Word *row = frame_.row(next), *left = link(depth);
    const auto holds = [&] {
      if (witness_ == kNone || !has_bit(left, witness_) || !has_bit(row, witness_)) return false;
      Word seen = 0;
      for (const Hidden& part : hidden_) seen |= part.bits & row[part.word] & left[part.word];
      return !seen;
    };
    if (holds()) return ++credit_, true;
    if (credit_ < 0) return false;
    witness_ = frame_.central(path_[depth].pivot, next);
    const Word* sight = frame_.row(witness_);
    hidden_.resize(frame_.rows().words());
    Hidden* end = hidden_.begin();
    for_each_where(
        hidden_.size(), [&](size_t word) { return (left[word] & ~sight[word]) != 0; },
        [&](size_t word) {
          const Word own = word == witness_ / 64 ? Word{1} << witness_ % 64 : 0;
          *end++ = {word, ~(sight[word] | own)};
        });
    hidden_.truncate(end);
    if (holds()) return true;
    credit_ -= 2;
    return false;
  }

  [[gnu::noinline]] void descend(bool deep, CriticalList& out) {
    const auto& rows = frame_.rows();
    witness_ = kNone, credit_ = 2;
    for (size_t depth = 0;;) {
      Step& step = path_[depth];
      Word* left = unseen(depth);
      while (step.word > 0 && !left[step.word - 1]) --step.word;
      if (step.word == 0) {
        if (depth-- == 0) return;
        continue;
      }
      const uint32_t next = 64 * (step.word - 1) + std::bit_width(left[step.word - 1]) - 1;
      clear_bit(left, next);
      clear_bit(link(depth), next);
      path_[depth + 1].vertex = next;
      pacer_.spend(4 * rows.words() + 32);
      const bool last = depth + 2 == maxdim_;
      if constexpr (kWide) {
        if (last && deep && frame_.sampled() && witnessed(depth, next)) continue;
      }
      const Word* row = frame_.row(next);
      if (last && !deep ? !rows.overlap(link(depth), row)
                        : !rows.meet(link(depth + 1), link(depth), row)) {
        emit(depth + 1, out);
      } else if (!last) {
        ++depth;
        witness_ = kNone;
        branch(depth, later_pivot(depth, step.pivot, next));
      } else if (deep) {
        emit_bridges(depth + 1, out);
      }
    }
  }

  // At dimension maxdim the pivot is the link's lowest vertex. Two adjacent vertices of the link
  // give cofaces whose boundaries differ by older ones, so each other component needs one coface.
  [[gnu::always_inline]] void emit_bridges(size_t depth, CriticalList& out) {
    bool first = true;
    const size_t read = flood(
        frame_.rows(), link(depth), unseen(depth), [&](uint32_t i) { return frame_.row(i); },
        [&](uint32_t i) {
          if (std::exchange(first, false)) return;
          path_[depth + 1].vertex = i;
          emit(depth + 1, out);
        });
    if constexpr (!kSmall) pacer_.spend(read * (frame_.rows().words() + 8));
  }

  [[gnu::noinline]] void emit(size_t depth, CriticalList& out) {
    Vertex* record = out.extend(depth + 4);
    record[0] = time_;
    record[1] = depth + 2;
    Vertex* simplex = record + 2;
    simplex[0] = std::min(u_, v_);
    simplex[1] = std::max(u_, v_);
    for (size_t step = 1; step <= depth; ++step) {
      const Vertex vertex = frame_.vertex(path_[step].vertex);
      size_t place = step + 1;
      for (; place > 0 && simplex[place - 1] > vertex; --place) simplex[place] = simplex[place - 1];
      simplex[place] = vertex;
    }
  }

  Frame frame_;
  std::span<const Edge> edges_;
  size_t maxdim_ = 0;
  Vertex u_ = 0, v_ = 0;
  Time time_ = 0;
  Buffer<Word> sets_;
  Buffer<Step> path_;
  struct Hidden {
    size_t word;
    Word bits;
  };
  Buffer<Hidden> hidden_;
  uint32_t witness_ = kNone;
  int credit_ = 0;  // witnesses that fail are soon given up
  Pacer pacer_;
};

}  // namespace isorips
