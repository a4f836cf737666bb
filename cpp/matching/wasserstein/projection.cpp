#include "matching/wasserstein/projection.hpp"

#include "matching/thresholds.hpp"

namespace isorips::matching {
namespace {

// A line is fitted to this many points of a side, by trying the lines through pairs of them.
constexpr size_t kSampled = 48, kNearest = kSampled / 3;
// A strip is this many times as wide as what holds a third of the sample, so that noise is inside.
constexpr double kStripMargin = 32;
// Prime to kSampled: it pairs the samples of two sides as if at random.
constexpr size_t kScramble = 19;

// A side is in its tree's order, so evenly spaced points are spread over it.
size_t sampled(const Side& side, size_t k) { return k * side.size / kSampled; }

// The lower quartile of the gaps between neighbours.
double short_gap(std::array<double, kNearest> places) {
  std::sort(places.begin(), places.end());
  for (size_t k = 0; k + 1 < kNearest; ++k) places[k] = places[k + 1] - places[k];
  std::sort(places.begin(), places.end() - 1);
  return places[kNearest / 4];
}

}  // namespace

bool Projection::Strip::normalize() {
  for (size_t k = 0; k < kMaxDims; ++k) {
    if (std::abs(direction[k]) > std::abs(direction[axis])) axis = k;
  }
  const double span = direction[axis];
  for (double& step : direction) step /= span;
  return std::ranges::all_of(direction, [](double step) { return std::isfinite(step); });
}

double Projection::Strip::offset(const Point& point) const {
  const double along = point[axis] - origin[axis];
  double widest = 0;
  for (size_t k = 0; k < kMaxDims; ++k) {
    widest = std::max(widest, std::abs(point[k] - origin[k] - along * direction[k]));
  }
  return widest;
}

// The width is infinite if there is no line.
Projection::Strip Projection::fit(const Side& side) {
  const auto sample = [&](size_t k) { return side.point(sampled(side, k)); };
  Strip best{{}, {}, 0, kInfinity, 0};
  for (size_t first = 0; first < kSampled * 3 / 4; first += 2) {
    Strip strip{sample(first), sample(first + kSampled / 4), 0, 0, 0};
    double size = 0;
    for (size_t k = 0; k < kMaxDims; ++k) {
      size = std::max({size, std::abs(strip.origin[k]), std::abs(strip.direction[k])});
      strip.direction[k] -= strip.origin[k];
    }
    if (!strip.normalize()) continue;
    std::array<std::pair<double, int>, kSampled> offsets;
    for (size_t k = 0; k < kSampled; ++k) offsets[k] = {strip.offset(sample(k)), k};
    std::partial_sort(offsets.begin(), offsets.begin() + kNearest, offsets.end());
    const double width = offsets[kNearest - 1].first;
    const double blur = 1e-15 * size;
    strip.width = kStripMargin * (width + blur);
    if (!(strip.width < best.width)) continue;
    std::array<double, kNearest> places;
    for (size_t k = 0; k < kNearest; ++k) places[k] = sample(offsets[k].second)[strip.axis];
    strip.spacing = short_gap(places);
    if (width <= kMaxLineWidth * strip.spacing + blur) best = strip;
  }
  return best;
}

// The function that keeps lengths along the strip: the gradient of the ground norm there.
void Projection::aim(const Strip& strip, double ground) {
  double sum = 0;
  for (const double step : strip.direction) sum += std::pow(std::abs(step), ground);
  along_axis_ = true;
  for (size_t k = 0; k < kMaxDims; ++k) {
    const double step = strip.direction[k];
    const bool counts = k == strip.axis || (ground < kInfinity && step != 0);
    const double slope = std::pow(std::abs(step), ground - 1) / std::pow(sum, 1 - 1 / ground);
    slope_[k] = !counts ? 0 : ground == kInfinity ? 1 : std::copysign(slope, step);
    if (slope_[k] != (k == strip.axis)) along_axis_ = false;
  }
  origin_ = along_axis_ ? Point{} : strip.origin;
}

void Projection::project(const Side& side, const Strip& strip, Side& line, Pacer& pacer) {
  values_.clear();
  values_.reserve(side.size);
  for_each_paced(side.size, pacer, [&](size_t i) {
    const Point point = side.point(i);
    double value = 0, mass = 0;
    for (size_t k = 0; k < kMaxDims; ++k) {
      const double term = slope_[k] * (point[k] - origin_[k]);
      value += term, mass += std::abs(term);
    }
    if (!(strip.offset(point) <= strip.width && mass < kInfinity)) return;
    if (!along_axis_) rounding_ = std::max(rounding_, 0x1p-52 * mass);
    values_.emplace_back(-value, i);
  });
  std::sort(values_.begin(), values_.end(), paced(pacer));
  line.dims = 2;
  line.resize(values_.size(), pacer);
  line.unmatch_all();
  for_each_paced(line.size, pacer, [&](size_t k) {
    line.coordinates[k] = 0;
    line.coordinates[line.stride + k] = -values_[k].first;
    line.row[k] = values_[k].second;
    line.diagonal[k] = side.diagonal[line.row[k]];
  });
}

// In the maximum and sum norms, one function keeps the length of every move that is near enough to
// a direction. That is nearly every move if one side lies far from the other.
bool Projection::aim_across(const Side& a, const Side& b, double ground) {
  Strip across{};
  for (size_t k = 0; k < kSampled; ++k) {
    const Point from = a.point(sampled(a, k)), to = b.point(sampled(b, k));
    for (size_t d = 0; d < kMaxDims; ++d) across.direction[d] += to[d] - from[d];
  }
  across.origin = a.point(0);
  if (!across.normalize()) return false;
  aim(across, ground);
  const Cost length = Cost::length(a.dims, ground);
  size_t shortened = 0;
  for (size_t k = 0; k < kSampled; ++k) {
    const size_t i = sampled(a, k), j = sampled(b, k * kScramble % kSampled);
    double gap = 0;
    for (size_t d = 0; d < kMaxDims; ++d) gap += slope_[d] * (b.point(j)[d] - a.point(i)[d]);
    shortened += !(std::abs(gap) >= (1 - 1e-13) * cost_between(length, a, i, b, j));
  }
  return shortened <= kSampled / 16;
}

bool Projection::take(const Side& a, const Side& b, double ground, Pacer& pacer) {
  Strip first = fit(a), second = fit(b);
  a_is_wider_ = first.width > second.width;
  const Strip &wide = a_is_wider_ ? first : second, &narrow = a_is_wider_ ? second : first;
  const double reach = wide.width + kMaxLineWidth * wide.spacing;
  if (reach < kInfinity && narrow.offset(wide.origin) <= reach) {
    aim(narrow, ground);
  } else if (aim_across(a, b, ground)) {
    first.width = second.width = kInfinity;
  } else {
    return false;
  }
  rounding_ = 0;
  project(a, first, a_, pacer);
  project(b, second, b_, pacer);
  return a_.size && b_.size;
}

// Costs are convex and pairs do not cross, so duals are feasible if they are so between neighbours:
// from each pair to the next, and from each unmatched point to the pairs on both sides of it. Those
// are bounds on the duals of `a_` and on their steps. A pass backwards narrows each to the range
// that the later pairs allow, and a pass forwards picks from it the nearest to an even split.
void Projection::set_duals(const Cost& cost, Pacer& pacer) {
  const auto between = [&](int i, int j) { return cost_between(cost, a_, i, b_, j); };
  const auto steps = [&](int i, int next) {
    const int j = a_.mate[i], next_j = a_.mate[next];
    return Range{between(next, next_j) - between(i, next_j), between(next, j) - between(i, j)};
  };
  const auto free = [](const Side& side, size_t i) {
    return i < side.size && side.mate[i] == kNone;
  };
  grow(ranges_, a_.size, pacer);
  for (int i = a_.size, next = kNone; i-- > 0;) {
    const int j = a_.mate[i];
    if (j == kNone) continue;
    const double paid = between(i, j);
    Range range{paid - b_.diagonal[j], a_.diagonal[i]};
    for (const int way : {-1, 1}) {
      for (int k = i + way; free(a_, k); k += way, pacer.spend(16)) {
        range.low = std::max(range.low, paid - between(k, j) + a_.diagonal[k]);
      }
      for (int k = j + way; free(b_, k); k += way, pacer.spend(16)) {
        range.high = std::min(range.high, between(i, k) - b_.diagonal[k]);
      }
    }
    if (next != kNone) {
      const Range step = steps(i, next);
      range.low = std::max(range.low, ranges_[next].low - step.high);
      range.high = std::min(range.high, ranges_[next].high - step.low);
    }
    ranges_[next = i] = range;
    pacer.spend(128);
  }
  for (Side* side : {&a_, &b_}) std::copy_n(side->diagonal.begin(), side->size, side->dual.begin());
  for (int i = 0, last = kNone; i < static_cast<int>(a_.size); ++i) {
    const int j = a_.mate[i];
    if (j == kNone) continue;
    const double paid = between(i, j);
    double dual = std::min(std::max(paid / 2, ranges_[i].low), ranges_[i].high);
    if (last != kNone) {
      const Range step = steps(last, i);
      dual = std::min(std::max(dual, a_.dual[last] + step.low), a_.dual[last] + step.high);
    }
    a_.dual[last = i] = dual;
    b_.dual[j] = paid - dual;
    pacer.spend(128);
  }
}

void Projection::lift(const Cost& cost, Side& a, Side& b, Pacer& pacer) {
  set_duals(cost, pacer);
  const auto lift_side = [&](const Side& line, const Side& other, Side& side) {
    std::fill_n(side.dual.begin(), side.size, -kInfinity);
    for_each_paced(line.size, pacer, [&](size_t k) {
      side.dual[line.row[k]] = line.dual[k];
      if (line.mate[k] != kNone) side.mate[line.row[k]] = other.row[line.mate[k]];
    });
  };
  lift_side(a_, b_, a);
  lift_side(b_, a_, b);
}

}  // namespace isorips::matching
