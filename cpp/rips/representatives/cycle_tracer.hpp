// Cycles that are born with their bar and become boundaries exactly when it dies.
//
// Start from the boundary of the death simplex. Its latest simplex is matched with a coface, or
// gave birth to a class that died sooner; either way an earlier boundary cancels it. What remains
// when the bar's own birth simplex is the latest is the cycle.
#pragma once

#include <memory>

#include "rips/homology/simplex_table.hpp"
#include "rips/representatives/shorten.hpp"
#include "rips/workspace.hpp"

namespace isorips {

class CycleTracer {
 public:
  // With `fills`, it also keeps a chain that each cycle bounds.
  CycleTracer(size_t dimension, Workspace& workspace, Gradient& gradient, bool fills = false);

  void trace(const Bar& bar, Chain& out);

 private:
  // A simplex, in the order of cancellation: by edge, and within it by `rank`.
  struct Placed {
    Edge edge;
    uint32_t rank;  // kNone if it is matched upward, 1 + its class if it is a birth, or else 0
    Vertex apex;    // its partner's extra vertex
    Cell cell;

    bool operator<(const Placed& other) const {
      if (edge != other.edge) return edge < other.edge;
      return std::tie(rank, cell) < std::tie(other.rank, other.cell);
    }
  };
  // Throughout, `cycle` is where it started plus the boundary of what was added to `filling`.
  struct Descent {
    ClassId goal;  // kNone: go on until nothing is left
    Edge floor;    // earlier simplices are never cancelled
    Sum<Placed> cycle;
    CellSum filling;
  };
  struct Traced {
    Chain cycle, filling;  // the birth simplex has coefficient 1
  };

  Edge latest(Simplex simplex);
  Descent start(ClassId goal);
  void add_cell(Descent& descent, Cell cell, Scalar factor);
  void add_boundary(Descent& descent, Simplex coface, Scalar factor);
  bool descend(Descent& root, uint32_t last_death);
  void remember(Descent& descent);

  CellSum mortal_cycle(ClassId name);
  CellSum immortal_cycle(ClassId name);
  void try_shortest_loop(const Bar& bar, CellSum& cycle);

  size_t dimension_;
  Workspace& work_;
  Gradient& gradient_;
  bool fills_;
  const History& history_ = work_.barcode.history(dimension_);
  Monitor& monitor_ = work_.team.monitor();
  Pacer pacer_{monitor_};
  Prime field_{work_.prime};
  SimplexTable<ClassId> names_{dimension_ + 1, work_.budget, monitor_};
  std::unordered_map<ClassId, Traced> traced_;
  LoopSearch loops_{gradient_, work_.budget, monitor_};
  std::unique_ptr<CycleTracer> below_;
};

}  // namespace isorips
