// The matching behind a loop sweep. It records nothing unless the barcode keeps its history.
#pragma once

#include <optional>

#include "rips/edges/space.hpp"
#include "rips/h1/marked_graphs.hpp"
#include "rips/homology/gradient.hpp"
#include "rips/homology/spread.hpp"
#include "rips/workspace.hpp"

namespace isorips {

class LoopGradient final : public Gradient {
 public:
  LoopGradient(const Space& space, Workspace& workspace) : space_(space), work_(workspace) {}

  // Every mark is recorded once, in order, by one of these two.
  void record_birth(const Edge& edge) {
    if (!work_.barcode.keeps_history) return;
    birth_marks_.push_back(marked_.size());
    marked_.push_back(edge);
  }
  void record_mark(const Edge& edge, Vertex pivot, Mark to_u, Mark to_v) {
    if (!work_.barcode.keeps_history) return;
    const Mark mark = marked_.size();
    if (to_u) arcs_.push_back({to_u, mark, alternate(field_, pivot < edge.u)});
    if (to_v) arcs_.push_back({to_v, mark, alternate(field_, pivot > edge.v)});
    marked_.push_back(edge);
  }

  // An edge that kills is matched with the pivot that the sweep used. For any other edge, every
  // vertex of its link gives the same class.
  void record_pivot(const Edge& edge, Vertex pivot) {
    const std::array ends{edge.u, edge.v};
    if (work_.barcode.keeps_history && !pivots_.find(ends.data()))
      pivots_.insert(ends.data(), pivot);
  }

  Edge edge(Vertex a, Vertex b) override {
    const double length = space_.length(a, b);
    return length < kInf<double> ? Edge::between(a, b, length) : kNever;
  }

  void edges_of(Vertex vertex, double length, Buffer<Edge>& out) override {
    space_.edges_of(vertex, -kInf<double>, length, out);
  }

  Vertex partner(Simplex simplex) override {
    if (const Vertex* pivot = pivots_.find(simplex.data())) return *pivot;
    const Edge own = edge(simplex[0], simplex[1]);
    around_.clear();
    edges_of(own.u, own.length, around_);
    pacer_.spend(space_.cost() + 32 * around_.size());
    Edge soonest = own;
    Vertex pivot = kNone;
    for (const Edge& first : around_) {
      if (!(first < soonest)) continue;
      const Edge joined = std::max(first, edge(first.other(own.u), own.v));
      if (joined < soonest) soonest = joined, pivot = first.other(own.u);
    }
    return *pivots_.insert(simplex.data(), pivot);
  }

  void extend(size_t, std::span<const Seed> seeds, double length, Chain& out) override {
    if (!spread_) spread_.emplace(marked_.size(), arcs_, field_, work_.budget, monitor_);
    for (const Seed& seed : seeds) spread_->add(birth_marks_[seed.name], seed.factor);
    spread_->run([&](Mark mark, Scalar factor) {
      if (marked_[mark].length >= length) return false;
      out.add(std::array{marked_[mark].u, marked_[mark].v}, factor);
      return true;
    });
  }

 private:
  const Space& space_;
  Workspace& work_;
  Monitor& monitor_ = work_.team.monitor();
  Pacer pacer_{monitor_};
  Prime field_{work_.prime};
  Buffer<Edge> marked_{work_.budget, 1, kNever}, around_{work_.budget};
  Buffer<Mark> birth_marks_{work_.budget};
  Buffer<Spread::Arc> arcs_{work_.budget};
  std::optional<Spread> spread_;
  SimplexTable<Vertex, 2> pivots_{2, work_.budget, monitor_};
};

}  // namespace isorips
