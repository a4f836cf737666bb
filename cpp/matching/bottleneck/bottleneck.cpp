#include "matching/bottleneck/bottleneck.hpp"

namespace isorips::matching {
namespace {

// The first stride above the lower bound. It squares with each try.
constexpr double kFirstGrowth = 1.05;

// Halfway in the order of doubles, so that 64 halvings separate any two.
double midway(double low, double high) {
  return std::bit_cast<double>((std::bit_cast<uint64_t>(low) + std::bit_cast<uint64_t>(high)) / 2);
}

double longest_move(const Cost& length, const Side& a, const Side& b, Pacer& pacer) {
  double longest = 0;
  for (size_t i = 0; i < a.size; ++i, pacer.spend(32)) {
    const int j = a.mate[i];
    longest = std::max(longest, j == kNone ? a.diagonal[i] : cost_between(length, a, i, b, j));
  }
  for (size_t j = 0; j < b.size; ++j) {
    if (b.mate[j] == kNone) longest = std::max(longest, b.diagonal[j]);
  }
  return longest;
}

}  // namespace

// The points that need a mate are the longest bars of each side. If any matching covers them, so
// does matching the k longest of both sides in order, for some k.
double line_bottleneck(Side& a, Side& b) {
  const auto rest = [&](size_t k) {
    return std::max(k < a.size ? a.diagonal[k] : 0, k < b.size ? b.diagonal[k] : 0);
  };
  double longest = 0;
  size_t k = 0;
  for (; k < std::min(a.size, b.size); ++k) {
    const double gap = std::abs(a.deaths()[k] - b.deaths()[k]);
    if (std::max(longest, gap) >= rest(k)) break;
    longest = std::max(longest, gap);
    a.mate[k] = b.mate[k] = k;
  }
  return std::max(longest, rest(k));
}

double BottleneckSolver::solve(const Cost& length, const Direction& way, Pacer& pacer) {
  Side &a = *way.from, &b = *way.to;
  const Direction back{way.to, way.from, way.to_tree, way.from_tree};
  coverer_.reset(length, pacer);
  best_mates_.assign(a.size, kNone);
  double upper = longest_move(length, a, b, pacer);
  double lower = coverer_.nearest_bound(back, coverer_.nearest_bound(way, 0));
  for (double growth = 1; lower < upper; growth = std::max(growth * growth, kFirstGrowth)) {
    const double radius = lower == 0 ? 0 : std::min(lower * growth, midway(lower, upper));
    for (size_t i = 0; i < a.size; ++i, pacer.spend(32)) {
      const int j = a.mate[i];
      if (j != kNone && cost_between(length, a, i, b, j) > radius) a.mate[i] = b.mate[j] = kNone;
    }
    double needed = coverer_.cover(way, radius);
    if (needed == radius) needed = coverer_.cover(back, radius);
    if (needed == radius) {
      upper = longest_move(length, a, b, pacer);
      std::copy_n(a.mate.begin(), a.size, best_mates_.begin());
    } else {
      lower = needed;
    }
  }
  b.unmatch_all();
  for (size_t i = 0; i < a.size; ++i, pacer.spend(32)) {
    if ((a.mate[i] = best_mates_[i]) != kNone) b.mate[a.mate[i]] = i;
  }
  return upper;
}

}  // namespace isorips::matching
