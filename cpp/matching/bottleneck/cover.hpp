// Gives a mate within a radius to every point of one side that is further than that from the
// diagonal, or proves that this cannot be done.
//
// A point of the other side is available if it is free or its mate can do without it. Roots, the
// points still in need, first take what is available nearby. The rest move by push and relabel: a
// label is a lower bound on the swaps from a point to an available one, and a root displaces the
// mate of its lowest neighbour. No point of the other side ever loses its mate.
#pragma once

#include "matching/tree.hpp"

namespace isorips::matching {

// The two sides of a search, each with its tree.
struct Direction {
  Side *from, *to;
  const Tree *from_tree, *to_tree;
};

class Coverer {
 public:
  void reset(const Cost& length, Pacer& pacer) { length_ = &length, pacer_ = &pacer; }

  // The radius that every point needs to reach a neighbour or the diagonal, or `known` if more.
  double nearest_bound(const Direction& way, double known);

  // Extends the matching, whose pairs must lie within the radius. Returns the radius on success,
  // and otherwise a greater length, below which no radius is enough.
  double cover(const Direction& way, double radius);

 private:
  // Weighted points of one side. A weight of minus infinity leaves a point out.
  struct Subset {
    const Tree* tree;
    std::vector<double> points;
    Tree::Weights weights;
  };

  template <class Weight>
  void fill(Subset& subset, const Side& side, const Tree* tree, Weight weight);
  template <class Found>
  void drain(Subset& subset, const Point& centre, Found found);
  double nearest(int i, double limit, double enough);
  bool needs_mate(int i) const { return way_.from->diagonal[i] > radius_; }
  bool available(int j) const { return way_.to->mate[j] == kNone || !needs_mate(way_.to->mate[j]); }
  int link(int i, int j);
  void take_available();
  bool augment(int root);
  double relief();
  void relabel();
  void push();

  const Cost* length_;
  Pacer* pacer_;
  Direction way_;
  double radius_, beyond_;     // the second is the next double up, for strict limits
  Subset unvisited_, labels_;  // a label is stored negated, as a weight
  std::vector<double> floor_;  // no neighbour of a point has a lower label
  std::vector<int> roots_, queue_, predecessor_;
};

}  // namespace isorips::matching
