#include "matching/finite.hpp"

#include "matching/thresholds.hpp"

namespace isorips::matching {
namespace {

// No optimal matching pays this much, and sums of it stay finite.
constexpr double kProhibitive = 1e200;
// Duals this many times the optimum would cost the result some of its digits.
constexpr double kMaxDualRatio = 64;
// The most that rounding in a projection may change a distance, relatively.
constexpr double kMaxLineError = 1e-12;

double largest_magnitude(const double* values, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; ++i) largest = simd::max(largest, std::abs(values[i]));
  return largest;
}

double largest_diagonal(const Side& a, const Side& b) {
  return std::max(largest_magnitude(a.diagonal.data(), a.size),
                  largest_magnitude(b.diagonal.data(), b.size));
}

double scale_for(double unit) { return 1 / std::max(unit, 1e-307); }

bool forces_general(Solver solver) {
  return solver == Solver::kDense || solver == Solver::kPaths || solver == Solver::kAuction;
}

}  // namespace

Distance FiniteMatcher::compare(Input& a, Input& b, bool wants_mates) {
  a_ = &a, b_ = &b, wants_mates_ = wants_mates;
  prepare();
  if (a.finite.size + b.finite.size == 0) return {0, 0};
  const double order = settings_.order;
  const auto in_units = [=](Bounds bounds, double scale) {
    return Distance{root(bounds.upper, order) / scale, root(bounds.lower, order) / scale};
  };
  if (order <= (is_large() ? kHighAuctionOrder : kHighOrder)) {
    const double scale = first_scale();
    const Bounds bounds = solve(scale, 0);
    // Otherwise costs, or the squares within them, may have underflowed.
    if (bounds.upper > (order < 2 ? 1e-100 : 1e-200)) return in_units(bounds, scale);
  }
  // In units of the bottleneck distance, the optimal cost lies between 1 and the number of points.
  const double longest = bottleneck();
  if (order > kMaxOrder || longest == 0 || longest == kInfinity) return {longest, longest};
  const Distance distance = in_units(solve(scale_for(longest), 1), scale_for(longest));
  return {std::max(distance.value, longest), std::max(distance.lower_bound, longest)};
}

void FiniteMatcher::prepare() {
  has_trees_ = false;
  for (Input* input : {a_, b_}) load(input->diagram, settings_.order_aware, input->finite, pacer_);
  on_line_ = !forces_general(settings_.solver) && on_one_line(a_->finite, b_->finite);
  if (!on_line_) return;
  for (Input* input : {a_, b_}) {
    const auto rows = std::span(input->finite.row).first(input->finite.size);
    std::reverse(rows.begin(), rows.end());  // H0 usually comes by ascending death
    const auto later = paced(
        pacer_, [diagram = input->diagram](int x, int y) { return diagram[x][1] > diagram[y][1]; });
    if (!std::is_sorted(rows.begin(), rows.end(), later))
      std::sort(rows.begin(), rows.end(), later);
    load(input->diagram, false, input->finite, pacer_);
  }
}

void FiniteMatcher::build_trees() {
  if (std::exchange(has_trees_, true)) return;
  for (Input* input : {a_, b_}) {
    if (input->finite.size > kBlock) {
      input->tree.arrange(input->finite, pacer_);
      load(input->diagram, settings_.order_aware, input->finite, pacer_);
    }
    input->tree.build(input->finite, pacer_);
  }
}

void FiniteMatcher::price(const Cost& cost) {
  for (Input* input : {a_, b_}) {
    input->finite.price_diagonal(cost, pacer_);
    input->finite.unmatch_all();
  }
}

// A scale at which no point's way to the diagonal overflows. It is 1 for ordinary data.
double FiniteMatcher::first_scale() {
  double widest = 0;
  for (const Side* side : {&a_->finite, &b_->finite}) {
    for (size_t k = 1; k < side->dims; ++k) {
      widest = std::max(widest, largest_magnitude(&side->offsets[k * side->stride], side->size));
    }
  }
  return widest > 1e-6 && widest < 1e6 ? 1 : std::ldexp(1.0, std::ilogb(scale_for(widest)));
}

double FiniteMatcher::bottleneck() {
  Side &a = a_->finite, &b = b_->finite;
  const Cost length = Cost::length(a.dims, settings_.ground);
  if (!on_line_ && a.size && b.size) build_trees();
  price(length);
  if (!a.size || !b.size) return largest_diagonal(a, b);
  if (on_line_) return line_bottleneck(a, b);
  return bottleneck_.solve(length, {&a, &b, &a_->tree, &b_->tree}, pacer_);
}

bool FiniteMatcher::is_large() const {
  const size_t costs = a_->finite.size * b_->finite.size;
  if (costs == 0 || on_line_ || settings_.solver == Solver::kDense) return false;
  return forces_general(settings_.solver) || costs > kMaxDenseCosts;
}

// The optimal cost is known to be at least `floor`.
Bounds FiniteMatcher::solve(double scale, double floor) {
  Side &a = a_->finite, &b = b_->finite;
  const Cost cost(a.dims, settings_.order, settings_.ground, scale);
  const bool large = is_large();
  if (large) build_trees();
  price(cost);
  for (Side* side : {&a, &b}) {
    for (size_t i = 0; i < side->size; ++i) {
      side->diagonal[i] = simd::min(side->diagonal[i], kProhibitive);
    }
  }
  if (large) return solve_large(cost, floor);
  const double total = !a.size || !b.size ? total_cost(cost, a, b, pacer_)
                       : on_line_         ? solve_on_line(cost, a, b, wants_mates_)
                                          : dense_.solve(cost, a, b, pacer_);
  return {total, total};
}

double FiniteMatcher::solve_on_line(const Cost& cost, Side& a, Side& b, bool wants_mates) {
  const bool large = settings_.solver == Solver::kAuto && std::min(a.size, b.size) > kMaxSwept;
  if (large || settings_.solver == Solver::kBand) {
    if (const auto total = band_.solve(cost, a, b, pacer_)) return *total;
  }
  return line_.solve(cost, a, b, wants_mates, pacer_);
}

// Returns nothing if there is no line, or if too much is left for augmenting paths to repair.
std::optional<Bounds> FiniteMatcher::solve_near_line(const Cost& cost, double ratio) {
  Side &a = a_->finite, &b = b_->finite;
  if (!projection_.take(a, b, settings_.ground, pacer_)) return std::nullopt;
  restart(cost);
  const Cost flat(2, cost.order(), kInfinity, cost.scale());
  const double projected = solve_on_line(flat, projection_.a(), projection_.b(), true);
  projection_.lift(flat, a, b, pacer_);
  const double size = a.size + b.size;
  const auto resolved = [&](double total) {
    const double typical_length = root(total / size, cost.order()) / cost.scale();
    return projection_.rounding() <= kMaxLineError * typical_length;
  };
  if (ratio > 1 && projection_.a().size + projection_.b().size == a.size + b.size) {
    const double lower = projected * std::pow(1 - 2 * kMaxLineError, cost.order());
    const double upper = total_cost(cost, a, b, pacer_);
    if (upper <= ratio * lower && resolved(lower)) return Bounds{upper, lower};
  }
  // What the projection left out is added to the duals of the side that it mostly comes from.
  const auto [wide, narrow] =
      projection_.a_is_wider() ? std::tie(forward_, backward_) : std::tie(backward_, forward_);
  const double budget = (ratio > 1 ? kRepairWorkWithRtol : kRepairWork) * size * std::sqrt(size);
  const auto slack = paths_.repair(cost, wide, narrow, kMaxLineError * projected / size, budget);
  if (!slack) return std::nullopt;
  const double total = total_cost(cost, a, b, pacer_);
  const bool precise = *slack <= kMaxLineError * total && projected <= kMaxDualRatio * total;
  if (total == 0 || (precise && resolved(total))) return Bounds{total, total};
  return std::nullopt;
}

void FiniteMatcher::restart(const Cost& cost) {
  a_->finite.unmatch_all();
  b_->finite.unmatch_all();
  forward_.reset(cost, a_->finite, b_->finite, b_->tree, pacer_);
  backward_.reset(cost, b_->finite, a_->finite, a_->tree, pacer_);
}

// Paths finish quickly from an auction's duals, unless many offers tie. So they get as much work as
// the auction has done, and after that the auction goes on until its gap is only rounding.
Bounds FiniteMatcher::solve_large(const Cost& cost, double floor) {
  const auto by_paths = [&](uint64_t budget) -> std::optional<Bounds> {
    if (!paths_.solve(cost, forward_, backward_, budget)) return std::nullopt;
    const double total = total_cost(cost, a_->finite, b_->finite, pacer_);
    return Bounds{total, total};
  };
  const double ratio = std::min(std::pow(1 + settings_.rtol, settings_.order), 1e30);
  if (settings_.solver == Solver::kAuto) {
    if (const auto bounds = solve_near_line(cost, ratio)) return *bounds;
  }
  restart(cost);
  if (settings_.solver == Solver::kPaths) return *by_paths(UINT64_MAX);
  auction_.start(cost, forward_, backward_, floor);
  std::optional<Bounds> bounds = auction_.run(ratio, ratio == 1);
  const auto work = [&] { return forward_.work() + backward_.work(); };
  if (!bounds && auction_.handed_over_early()) {
    const uint64_t budget = kClusterWork * work();
    restart(cost);
    if (const auto found = by_paths(budget)) return *found;
    bounds = auction_.run(ratio, true);
  }
  if (!bounds) bounds = by_paths(work());
  if (!bounds) bounds = auction_.run(ratio, false);
  if (!bounds) bounds = by_paths(UINT64_MAX);
  const bool exact = bounds->lower == bounds->upper && bounds->upper > 0;
  if (!exact || auction_.largest_dual() <= kMaxDualRatio * bounds->upper) return *bounds;
  // From zero duals, the paths alone keep every digit.
  restart(cost);
  return *by_paths(UINT64_MAX);
}

}  // namespace isorips::matching
