// The distance between the finite bars of two diagrams: the unit of cost, and the choice of solver.
#pragma once

#include "matching/bottleneck/bottleneck.hpp"
#include "matching/diagram.hpp"
#include "matching/wasserstein/auction.hpp"
#include "matching/wasserstein/band.hpp"
#include "matching/wasserstein/dense.hpp"
#include "matching/wasserstein/line.hpp"
#include "matching/wasserstein/paths.hpp"
#include "matching/wasserstein/projection.hpp"

namespace isorips::matching {

struct Input {
  Diagram diagram;
  Side finite;
  std::vector<InfiniteBar> infinite;
  Tree tree;
};

class FiniteMatcher {
 public:
  FiniteMatcher(const Settings& settings, Pacer& pacer) : settings_(settings), pacer_(pacer) {}

  // The inputs must be split. Their sides are left loaded and, if wanted, matched.
  Distance compare(Input& a, Input& b, bool wants_mates);

 private:
  void prepare();
  void build_trees();
  void price(const Cost& cost);
  bool is_large() const;
  double first_scale();
  double bottleneck();
  Bounds solve(double scale, double floor);
  double solve_on_line(const Cost& cost, Side& a, Side& b, bool wants_mates);
  std::optional<Bounds> solve_near_line(const Cost& cost, double ratio);
  Bounds solve_large(const Cost& cost, double floor);
  void restart(const Cost& cost);

  const Settings& settings_;
  Pacer& pacer_;
  Input *a_, *b_;
  bool wants_mates_, on_line_, has_trees_;
  DenseSolver dense_;
  LineSolver line_;
  BandSolver band_;
  Projection projection_;
  Offers forward_, backward_;
  Auction auction_;
  PathSolver paths_;
  BottleneckSolver bottleneck_;
};

}  // namespace isorips::matching
