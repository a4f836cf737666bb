#include "matching/wasserstein/auction.hpp"

#include "matching/thresholds.hpp"

namespace isorips::matching {
namespace {

// How far epsilon falls each round. Less means more rounds, and more means longer ones.
constexpr double kScaling = 8;
// The first epsilon, over a lower bound on the mean cost.
constexpr double kFirstEpsilon = 2;
// The bids for each point after which the first round raises epsilon, and a later one gives up.
constexpr int64_t kFirstBids = 6, kMostBids = 1000;
// A bid lowers a dual by at most this many epsilons, so that duals stay on the answer's scale.
constexpr double kMaxBid = 64;
// Augmenting paths can take over when epsilon is this fraction of a typical point's cost.
constexpr double kHandOver = 0.2;
// A bound on the relative rounding of a bid.
constexpr double kRounding = 1e-15;
// A relative gap that is no more than the rounding in any solver's duals.
constexpr double kNegligible = 1e-13;
constexpr int kMaxRounds = 48;

}  // namespace

// Epsilon starts from a lower bound, and rises until the first round ends. A start from an upper
// bound would drown the costs of nearly equal diagrams in large duals.
void Auction::start(const Cost& cost, Offers& forward, Offers& backward, double floor) {
  cost_ = &cost, forward_ = &forward, backward_ = &backward;
  round_ = 0, largest_dual_ = 0;
  for (auto* values : {&best_, &paid_}) refill(*values, forward.from().size, forward.pacer());
  survey();
  double nearest = 0;
  for (const double value : best_) nearest += value;
  floor = std::max(floor, nearest);
  if (floor == 0) floor = *std::min_element(paid_.begin(), paid_.end());
  epsilon_ = std::max(kFirstEpsilon * floor / best_.size(), std::numeric_limits<double>::min());
}

std::optional<Bounds> Auction::run(double ratio, bool hand_over) {
  if (round_ > 0) survey();
  const size_t size = best_.size();
  early_ = false;
  while (round_ < kMaxRounds) {
    release();
    if (!bid(*forward_) || !bid(*backward_)) break;
    ++round_;
    const auto [cost, gap, mass] = survey();
    const double lower = std::max(0.0, cost - gap - kRounding * mass);
    if (ratio > 1 && cost <= ratio * lower) return Bounds{cost, lower};
    if (cost == 0 || gap <= kNegligible * cost) return Bounds{cost, cost};
    const double typical = hand_over ? typical_cost() : kInfinity, order = cost_->order();
    early_ = round_ == 1 && order > kHighAuctionOrder &&
             root(typical / epsilon_, order) < kMaxClusterWidth;
    const bool fine = early_ || (hand_over && epsilon_ <= kHandOver * typical);
    // The gap shrinks about as fast as epsilon, so a last round need only go a little past it.
    const double needed = ratio > 1 ? std::min((ratio - 1) * lower / gap, 1.0) : 0;
    if (gap > 0) epsilon_ = std::min(epsilon_, kScaling * gap / size);
    epsilon_ *= std::max(1 / kScaling, 0.7 * needed);
    // Once rounding is all that is left of the gap, or of epsilon, more rounds gain nothing.
    if (fine || gap <= kRounding * mass || epsilon_ < kRounding * cost / size) break;
  }
  return std::nullopt;
}

// Epsilon, or more where rounding would swallow it.
double Auction::increment(double cost, double value) const {
  return std::max(epsilon_, kRounding * (cost + std::abs(value)));
}

Auction::Survey Auction::survey() {
  Side &from = forward_->from(), &to = forward_->to();
  Survey total{};
  const auto count = [&](double paid, double dual, double feasible) {
    total.cost += paid;
    total.gap += dual - feasible;
    total.mass += std::abs(feasible) + std::abs(paid - dual);
    largest_dual_ = std::max({largest_dual_, std::abs(feasible), std::abs(paid - dual)});
  };
  forward_->resume();
  for (size_t i = 0; i < from.size; ++i) {
    const int j = from.mate[i];
    paid_[i] = j == kNone ? from.diagonal[i] : cost_between(*cost_, from, i, to, j);
    from.dual[i] = j == kNone ? paid_[i] : paid_[i] - to.dual[j];
    best_[i] = std::min({forward_->best(i).value, from.diagonal[i], from.dual[i]});
    count(paid_[i], from.dual[i], best_[i]);
  }
  forward_->pause();
  for (size_t j = 0; j < to.size; ++j) {
    if (to.mate[j] == kNone) count(to.diagonal[j], to.diagonal[j], to.dual[j]);
  }
  return total;
}

// Keeps the mates that are good enough for the new epsilon, and frees the rest.
void Auction::release() {
  Side &from = forward_->from(), &to = forward_->to();
  for (size_t i = 0; i < from.size; ++i, forward_->pacer().spend(16)) {
    const double allowed = best_[i] + increment(0, best_[i]);
    if (from.dual[i] <= std::min(allowed, from.diagonal[i])) continue;
    from.dual[i] = best_[i];
    const int j = std::exchange(from.mate[i], kNone);
    if (j != kNone) to.mate[j] = kNone;
  }
}

// Settles one side, and returns whether that kept within the budget.
bool Auction::bid(Offers& offers) {
  Side &from = offers.from(), &to = offers.to();
  const int64_t budget = (round_ == 0 ? kFirstBids : kMostBids) * (from.size + to.size);
  int64_t left = budget;
  offers.resume();
  for (int first = 0; first < static_cast<int>(from.size); ++first) {
    for (int i = first; i != kNone && from.unsettled(i);) {
      if (--left < 0) {
        if (round_ > 0) break;
        epsilon_ *= kScaling;
        left = budget;
      }
      offers.spend(1);
      const Offers::Choice choice = offers.best(i);
      const double least = choice.value + increment(choice.cost, choice.value);
      if (choice.point == kNone || least >= from.diagonal[i]) {
        from.dual[i] = from.diagonal[i];
        break;
      }
      const double next = std::min(choice.next, choice.value + kMaxBid * epsilon_);
      from.dual[i] = std::min(std::max(next, least), from.diagonal[i]);
      to.dual[choice.point] = std::min(choice.cost - from.dual[i], to.dual[choice.point]);
      from.mate[i] = choice.point;
      std::swap(i, to.mate[choice.point]);
      if (i != kNone) from.mate[i] = kNone;
    }
  }
  offers.pause();
  return left >= 0;
}

// The median of what the points pay, leaving out zeros. It uses up the survey's costs.
double Auction::typical_cost() {
  const auto end = std::remove(paid_.begin(), paid_.end(), 0.0);
  if (end == paid_.begin()) return kInfinity;
  const auto median = paid_.begin() + (end - paid_.begin()) / 2;
  std::nth_element(paid_.begin(), median, end, paced(forward_->pacer()));
  return *median;
}

}  // namespace isorips::matching
