// The auction algorithm with epsilon scaling, in linear memory.
//
// No pair's duals exceed its cost by more than epsilon, and matched pairs are tight. An unsettled
// point takes its best offer and lowers that point's dual by at least epsilon, or else goes to the
// diagonal. One side bids until it is settled, then the other, which unsettles nobody on the first.
// Between rounds the duals are made feasible, and their sum certifies the error.
#pragma once

#include <optional>

#include "matching/wasserstein/offers.hpp"

namespace isorips::matching {

// The optimal cost lies between the two.
struct Bounds {
  double upper, lower;
};

class Auction {
 public:
  // Starts on unmatched sides, whose optimal cost is known to be at least `floor`.
  void start(const Cost& cost, Offers& forward, Offers& backward, double floor);

  // Returns once the matching costs at most `ratio` times a proven lower bound, or is optimal
  // within rounding. With `hand_over` it returns nothing as soon as the duals are a good start for
  // augmenting paths, and may be run again. It also returns nothing if it stalls.
  std::optional<Bounds> run(double ratio, bool hand_over);

  // Whether `run` handed over after one round, because most points pay far less than epsilon.
  bool handed_over_early() const { return early_; }

  // The largest magnitude that a dual had after any round.
  double largest_dual() const { return largest_dual_; }

 private:
  struct Survey {
    double cost;
    double gap;   // from the cost down to the sum of feasible duals
    double mass;  // the sum of the duals' magnitudes, which bounds their rounding
  };

  Survey survey();
  void release();
  bool bid(Offers& offers);
  double typical_cost();
  double increment(double cost, double value) const;

  const Cost* cost_;
  Offers *forward_, *backward_;
  int round_;
  bool early_;
  double epsilon_, largest_dual_;
  std::vector<double> best_, paid_;  // each point's best value and its cost, at the last survey
};

}  // namespace isorips::matching
