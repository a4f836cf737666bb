// Shortest augmenting paths in linear memory: the exact solver for large problems.
//
// It keeps the invariant of the dense solver, but may start from any duals. A search follows only
// the listed offers of each point it reaches. The others wait in the queue as one entry, at the
// list's bound, and are fetched from the tree only if the search gets that far.
#pragma once

#include <optional>

#include "matching/wasserstein/offers.hpp"

namespace isorips::matching {

// A heap of the numbers below a limit, each at most once, whose keys can fall.
class Queue {
 public:
  struct Entry {
    double key;
    int id;
  };

  void reset(size_t limit, Pacer& pacer);
  void clear();
  bool empty() const { return heap_.empty(); }
  const Entry& top() const { return heap_.front(); }
  void offer(double key, int id);
  void pop();

 private:
  void rise(size_t hole, Entry entry);

  std::vector<Entry> heap_;
  std::vector<int> place_;
};

class PathSolver {
 public:
  // Returns false, with the matching unfinished, if a side takes more work than the budget.
  bool solve(const Cost& cost, Offers& forward, Offers& backward, uint64_t budget);

  // The same from duals that are feasible, or minus infinity where unknown. A pair counts as tight
  // within `tolerance`. Returns the slack that was so let pass, which bounds the error.
  std::optional<double> repair(const Cost& cost, Offers& forward, Offers& backward,
                               double tolerance, uint64_t budget);

 private:
  // How much of a list's offers this search has followed, and from what distance.
  struct Scan {
    int root = kNone;
    bool refreshed;
    int point;
    double base;
  };

  // `advance` is the share of the budget that is there from the start; the rest comes with
  // progress.
  bool settle(Offers& offers, uint64_t budget, double advance);
  void augment(int root);
  void reach(int i, double distance);
  void follow_list(const Scan& scan);
  void follow_rest(Scan& scan);
  void relax(int i, int j, double distance);

  Offers* offers_;
  Path path_;
  Queue queue_;
  std::vector<Scan> scans_;
  std::vector<double> distance_;  // minus infinity once a point is visited
  std::vector<int> predecessor_, touched_;
  std::vector<Path::Visit> visits_;
};

}  // namespace isorips::matching
