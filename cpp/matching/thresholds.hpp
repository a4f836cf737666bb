// Every threshold at which matching changes solver. All solvers give the same distance up to
// rounding, so these trade only time and memory. bench/test_solvers.py times each solver on both
// sides of them. A constant that tunes one solver's own steps stands beside that solver.
#pragma once

#include <cstddef>

namespace isorips::matching {

// Up to this many pairs of points, the dense solver's whole rows of costs beat the auction's tree.
inline constexpr size_t kMaxDenseCosts = 1 << 17;

// Beyond this many costs, the dense solver computes a row again rather than storing it. That is as
// quick as fetching it, and memory stays linear.
inline constexpr size_t kMaxStoredCosts = 1 << 17;

// On a line, up to this many points on the smaller side, one sweep of the whole table is quicker
// than several passes over a band. For two samples of one distribution the sweep takes 0.7 times
// the band's instructions at 300 points a side, 1.9 times at 1,200 and 14 times at 10,000.
inline constexpr size_t kMaxSwept = 600;

// Large diagrams start from their projections on a line if a third of a sample of each lies this
// near it, relative to their spacing along it. That leaves out clouds, and also rows of clusters.
inline constexpr double kMaxLineWidth = 0.25;

// Paths may spend this many steps times n^1.5 on repairing that start, before the auction takes
// over. It is about what the auction itself needs for n points near a line.
inline constexpr double kRepairWork = 16;
// The same where an error is allowed, and the auction needs few rounds.
inline constexpr double kRepairWorkWithRtol = 1;

// Beyond this order most costs would underflow, so the bottleneck distance is found first and
// taken as their unit.
inline constexpr double kHighOrder = 16;

// The same for the auction, which needs a good first epsilon as soon as costs vary widely.
inline constexpr double kHighAuctionOrder = 2;

// At such orders, tight clusters take the auction many rounds. Paths start afresh if, after one
// round, a typical move is this short beside one that costs epsilon. They get kClusterWork times
// that round's work: clusters needed 1 to 5 times, and the auction goes on for what needs more.
inline constexpr double kMaxClusterWidth = 0.05;
inline constexpr size_t kClusterWork = 6;

// Beyond this order, the distance is the bottleneck distance to the last digits.
inline constexpr double kMaxOrder = 1e15;

// Problems in one piece of a team's work: enough to repay a thread, few enough to share evenly.
inline size_t problems_per_piece(double rows, double columns) {
  return (1 << 15) / ((rows + 8) * (columns + 8));
}

}  // namespace isorips::matching
