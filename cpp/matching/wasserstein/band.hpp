// The recurrence of line.hpp within a narrow band, from coarse samples of the points to all of
// them.
//
// A matching on a line is fixed by which points are matched. If it is not optimal, some alternating
// cycle improves it, and a cycle passes the diagonal once, so it changes the status of at most two
// points. The improved path through the table thus keeps the counts of matched rows and matched
// columns behind it within two of each other. A matching that is the best in such a band around
// itself is therefore optimal.
#pragma once

#include <optional>

#include "matching/side.hpp"
#include "support/monitor.hpp"

namespace isorips::matching {

class BandSolver {
 public:
  // Sets the mates and returns the optimal cost, or returns nothing if a band grows too large.
  std::optional<double> solve(const Cost& cost, Side& a, Side& b, Pacer& pacer);

 private:
  // Every so many points of a side.
  struct Sample {
    size_t size;
    std::vector<double> death, diagonal;
    std::vector<char> matched;
    std::vector<int> rank;  // how many of the points before each place are matched

    void take(const Side& side, size_t step, Pacer& pacer);
    void count_ranks();
  };
  // Columns `first` to `last` of a row of the table, whose moves are stored from `offset`.
  struct Row {
    size_t first, last, offset;
  };
  enum Move : char { kMatch, kSkipRow, kSkipColumn };

  bool lay_band(int width, Pacer& pacer);
  void fill_band(Pacer& pacer);
  double trace(Pacer& pacer);
  double pair_cost(size_t i, size_t j) const;

  const Cost* cost_;
  Sample a_, b_;
  std::vector<Row> rows_;
  std::vector<Move> moves_;
  std::vector<double> above_, here_, costs_;
};

}  // namespace isorips::matching
