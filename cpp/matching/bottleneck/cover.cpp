#include "matching/bottleneck/cover.hpp"

namespace isorips::matching {
namespace {

// Pushes for each point between exact relabellings. Stale labels send roots astray.
constexpr double kPushes = 0.5;
// So few roots are quicker to settle one search at a time.
constexpr size_t kFewRoots = 2;

}  // namespace

template <class Weight>
void Coverer::fill(Subset& subset, const Side& side, const Tree* tree, Weight weight) {
  subset.tree = tree;
  refill(subset.points, side.stride, *pacer_, -kInfinity);
  for_each_paced(side.size, *pacer_, [&](size_t j) { subset.points[j] = weight(j); });
  tree->weigh(subset.weights, subset.points.data());
}

// Removes the points of weight 0 within the radius, and passes each to `found`.
template <class Found>
void Coverer::drain(Subset& subset, const Point& centre, Found found) {
  subset.tree->search(*length_, centre, subset.weights, beyond_, *pacer_,
                      [&](size_t first, const double*, const double* values) {
                        for (auto near = below_in_block(values, beyond_); near; near &= near - 1) {
                          const int j = first + std::countr_zero(near);
                          subset.points[j] = -kInfinity;
                          found(j);
                        }
                      });
}

// The distance from i to an unvisited point, or `limit` if less. It stops at any that is `enough`.
double Coverer::nearest(int i, double limit, double enough) {
  double distance = limit;
  way_.to_tree->search(*length_, way_.from->point(i), unvisited_.weights, limit, *pacer_,
                       [&](size_t, const double*, const double* values) {
                         distance = values[lowest_in_block(values)];
                         limit = distance <= enough ? -kInfinity : distance;
                       });
  return distance;
}

double Coverer::nearest_bound(const Direction& way, double known) {
  way_ = way;
  const Side& from = *way.from;
  fill(unvisited_, *way.to, way.to_tree, [](int) { return 0; });
  for (size_t i = 0; i < from.size; ++i) {
    if (from.diagonal[i] > known) known = std::max(known, nearest(i, from.diagonal[i], known));
  }
  return known;
}

// Gives j to i, and returns the point that had it.
int Coverer::link(int i, int j) {
  const int displaced = std::exchange(way_.to->mate[j], i);
  if (displaced != kNone) way_.from->mate[displaced] = kNone;
  way_.from->mate[i] = j;
  return displaced;
}

// Those far from the diagonal have the fewest choices, and go first.
void Coverer::take_available() {
  const Side& from = *way_.from;
  std::sort(roots_.begin(), roots_.end(), paced(*pacer_, [&](int x, int y) {
              return std::pair(from.diagonal[x], x) > std::pair(from.diagonal[y], y);
            }));
  fill(unvisited_, *way_.to, way_.to_tree, [&](int j) { return available(j) ? 0 : -kInfinity; });
  for (const int root : roots_) {
    double limit = beyond_;
    way_.to_tree->search(*length_, from.point(root), unvisited_.weights, limit, *pacer_,
                         [&](size_t first, const double*, const double* values) {
                           const int j = first + lowest_in_block(values);
                           unvisited_.points[j] = limit = -kInfinity;
                           link(root, j);
                         });
  }
  std::erase_if(roots_, [&](int root) { return from.mate[root] != kNone; });
}

// A breadth-first search for one augmenting path. If it fails, the points in the queue have too
// few neighbours, and those are exactly the visited ones.
bool Coverer::augment(int root) {
  const Side &from = *way_.from, &to = *way_.to;
  fill(unvisited_, to, way_.to_tree, [](int) { return 0; });
  predecessor_.resize(to.size);
  queue_.assign(1, root);
  int end = kNone;
  for (size_t next = 0; next < queue_.size() && end == kNone; ++next) {
    drain(unvisited_, from.point(queue_[next]), [&](int j) {
      predecessor_[j] = queue_[next];
      available(j) ? void(end = j) : queue_.push_back(to.mate[j]);
    });
  }
  for (int j = end; j != kNone;) {
    const int i = predecessor_[j], released = from.mate[i];
    link(i, j);
    if ((j = released) != kNone) way_.to->mate[j] = kNone;
  }
  return end != kNone;
}

// After a failed search: the first length that would free one of its points or add a neighbour.
double Coverer::relief() {
  double length = kInfinity;
  for (const int i : queue_) length = std::min(length, way_.from->diagonal[i]);
  for (const int i : queue_) length = nearest(i, length, radius_);
  return length;
}

// Exact labels, by a breadth-first search back from the available points.
void Coverer::relabel() {
  const Side &from = *way_.from, &to = *way_.to;
  fill(unvisited_, from, way_.from_tree, [&](int i) { return needs_mate(i) ? 0 : -kInfinity; });
  refill(floor_, from.size, *pacer_, kInfinity);
  queue_.clear();
  for (size_t j = 0; j < to.size; ++j) {
    if (available(j)) queue_.push_back(j);
  }
  const auto label = [&](int j) { return available(j) ? 0 : floor_[to.mate[j]] + 1; };
  for (size_t next = 0; next < queue_.size(); ++next) {
    const double level = label(queue_[next]);
    drain(unvisited_, to.point(queue_[next]), [&](int i) {
      floor_[i] = level;
      if (from.mate[i] != kNone) queue_.push_back(from.mate[i]);
    });
  }
  fill(labels_, to, way_.to_tree, [&](int j) { return -label(j); });
}

// Roots take turns, until the labels are stale or one of them is cut off. That one is left last.
void Coverer::push() {
  const auto within = [radius = radius_](Doubles lengths) {
    return lengths <= radius ? Doubles{} : simd::fill(kInfinity);
  };
  size_t next = 0;
  for (; next < roots_.size() && next <= kPushes * way_.to->size; ++next) {
    const int root = roots_[next];
    int j = kNone;
    double label = kInfinity, limit = kInfinity;
    const auto lower = [&](size_t first, const double*, const double* values) {
      const size_t k = lowest_in_block(values);
      j = first + k, label = values[k];
      limit = label <= floor_[root] ? -kInfinity : label;
    };
    way_.to_tree->search(*length_, way_.from->point(root), labels_.weights, limit, *pacer_, lower,
                         within);
    if (j == kNone) {
      std::swap(roots_[next], roots_.back());
      break;
    }
    floor_[root] = label;
    labels_.points[j] = -(label + 1);
    const int displaced = link(root, j);
    if (label > 0) roots_.push_back(displaced);
  }
  roots_.erase(roots_.begin(), roots_.begin() + next);
}

// Each turn of the loop settles a root or fails, and its pushes add no root, so the loop ends.
double Coverer::cover(const Direction& way, double radius) {
  way_ = way, radius_ = radius;
  beyond_ = std::bit_cast<double>(std::bit_cast<uint64_t>(radius) + 1);
  roots_.clear();
  for (size_t i = 0; i < way.from->size; ++i) {
    if (way.from->mate[i] == kNone && needs_mate(i)) roots_.push_back(i);
  }
  if (!roots_.empty()) take_available();
  std::reverse(roots_.begin(), roots_.end());
  while (!roots_.empty()) {
    if (!augment(roots_.back())) return relief();
    roots_.pop_back();
    if (roots_.size() <= kFewRoots) continue;
    relabel();
    const auto cut_off = [&](int root) { return floor_[root] == kInfinity; };
    const auto stranded = std::find_if(roots_.begin(), roots_.end(), cut_off);
    stranded == roots_.end() ? push() : std::swap(*stranded, roots_.back());
  }
  return radius;
}

}  // namespace isorips::matching
