// The distance between two diagrams: their infinite bars, and the matching in the caller's rows.
#pragma once

#include "matching/finite.hpp"

namespace isorips::matching {

// One thread's workspace. It allocates only when it meets a larger diagram than before.
class Matcher {
 public:
  Matcher(const Settings& settings, Monitor& monitor) : settings_(settings), pacer_(monitor) {}
  Matcher(const Matcher&) = delete;

  // The diagrams must be valid. Swapping them changes no bit of the distance.
  Distance compare(Diagram a, Diagram b, std::vector<Pair>* pairs = nullptr);

 private:
  void pair_infinite();
  void list_pairs(std::vector<Pair>& pairs);

  Settings settings_;
  Pacer pacer_;
  Input a_, b_;
  std::vector<Pair> infinite_pairs_;
  FiniteMatcher finite_{settings_, pacer_};
};

}  // namespace isorips::matching
