// The deaths of H1 classes that live long, found without following their edges.
//
// A class is a loop: its birth edge, closed by older edges. It dies when that loop becomes a sum of
// the older classes' loops. Two bounds on that edge are tightened until they meet:
//
// - Among a few landmarks that hold the loops, it dies no sooner. That also gives a cocycle on the
//   landmarks, which is zero on the older loops and not on this one.
// - Each vertex takes the place of its cell's landmark, which makes that cocycle a cochain on all
//   edges. Until a triangle wraps it, it is a cocycle, so the class lives.
//
// The corners of the wrapping triangles become landmarks. One at least is new, since no triangle of
// landmarks wraps, so this ends. The bounds are proofs, however the landmarks were chosen.
#pragma once

#include <optional>

#include "rips/long_classes/wrapping.hpp"
#include "support/groups.hpp"

namespace isorips {

class DeathSearch {
 public:
  // The bare edges are the spanning forest and the births.
  DeathSearch(const CompleteSpace& space, std::span<const Edge> forest,
              std::span<const Edge> births, Workspace& workspace);

  // The death of the class born at `birth`, which lives until `now` at least. Every older class has
  // died before `now`, or has had its death found here. The steps taken are subtracted from
  // `credit`. If that runs out there is no result, and the next call for this class goes on.
  std::optional<Edge> find_death(const Edge& birth, const Edge& now, double& credit);

 private:
  struct Known {
    Loop loop;
    Edge death;
  };

  void start(const Edge& birth, const Edge& now);
  void tighten();
  void refine(const Loop& loop, const std::vector<bool>& suspects);
  bool is_open() const { return lower_ < upper_ && lower_ < last_; }
  Loop shortest_loop(const Edge& birth);
  Loop cut_corners(const Loop& loop, const Edge& until);
  Edge edge(Vertex a, Vertex b) const;

  const CompleteSpace& space_;
  Workspace& work_;
  std::unique_ptr<Clusters> clusters_;
  Cells cells_;
  LandmarkCocycle cocycle_;
  Groups<size_t> by_vertex_;
  Buffer<Edge> bare_;        // each at both its ends
  Buffer<Vertex> previous_;  // kNone between searches
  std::vector<Known> known_;
  Buffer<Vertex> first_landmarks_{work_.budget};
  Edge last_ = Edge::after(space_.threshold());

  // The class in hand lives while edges come before lower_, and is dead once upper_ has entered.
  // Its loops are cut short as if it lived until hoped_, which is checked, not known.
  Edge birth_ = kNever, lower_{}, hoped_{}, upper_{};
  size_t steps_ = 0;  // of the latest round
  Loop loop_{work_.budget};
  std::vector<size_t> older_;  // the places in known_ of the loops that the landmarks hold
  Buffer<Vertex> corners_{work_.budget};
};

}  // namespace isorips
