#include "matching/wasserstein/paths.hpp"

namespace isorips::matching {

void Queue::reset(size_t limit, Pacer& pacer) {
  heap_.clear();
  refill(place_, limit, pacer, kNone);
}

void Queue::clear() {
  for (const Entry& entry : heap_) place_[entry.id] = kNone;
  heap_.clear();
}

void Queue::rise(size_t hole, Entry entry) {
  for (size_t parent; hole > 0 && entry.key < heap_[parent = (hole - 1) / 2].key; hole = parent) {
    heap_[hole] = heap_[parent];
    place_[heap_[hole].id] = hole;
  }
  heap_[hole] = entry;
  place_[entry.id] = hole;
}

void Queue::offer(double key, int id) {
  if (place_[id] != kNone) return rise(place_[id], {key, id});
  heap_.emplace_back();
  rise(heap_.size() - 1, {key, id});
}

// The hole sinks to a leaf without a branch on the keys, and the last entry rises from there.
void Queue::pop() {
  place_[heap_.front().id] = kNone;
  const size_t last = heap_.size() - 1;
  size_t hole = 0;
  for (size_t child; (child = 2 * hole + 1) < last; hole = child) {
    child += heap_[child + 1].key < heap_[child].key;
    heap_[hole] = heap_[child];
    place_[heap_[hole].id] = hole;
  }
  if (hole != last) rise(hole, heap_[last]);
  heap_.pop_back();
}

namespace {

// The share of a repair's budget that its first paths may spend. Later paths are longer, so a
// repair that starts out slowly is given up early. At 0.02, H0 with some bars of H1 was given up
// too.
constexpr double kAdvance = 0.1;

// What a matched point's pair costs beyond its duals.
double slack(const Cost& cost, const Offers& offers, int i) {
  const Side &from = offers.from(), &to = offers.to();
  const int j = from.mate[i];
  return j == kNone ? 0 : cost_between(cost, from, i, to, j) - to.dual[j] - from.dual[i];
}

// Gives a point its greatest feasible dual, and frees it if its pair is then not tight.
void tighten(const Cost& cost, Offers& offers, int i, double tolerance) {
  Side& from = offers.from();
  from.dual[i] = std::min(offers.best(i).value, from.diagonal[i]);
  if (slack(cost, offers, i) > tolerance)
    offers.to().mate[std::exchange(from.mate[i], kNone)] = kNone;
}

}  // namespace

bool PathSolver::solve(const Cost& cost, Offers& forward, Offers& backward, uint64_t budget) {
  forward.resume();
  for (size_t i = 0; i < forward.from().size; ++i) tighten(cost, forward, i, 0);
  forward.pause();
  return settle(forward, budget, 1) && settle(backward, budget, 1);
}

std::optional<double> PathSolver::repair(const Cost& cost, Offers& forward, Offers& backward,
                                         double tolerance, uint64_t budget) {
  Side &from = forward.from(), &to = forward.to();
  backward.resume();
  for (size_t j = 0; j < to.size; ++j) {
    if (to.dual[j] == -kInfinity) to.dual[j] = std::min(backward.best(j).value, 0.0);
  }
  backward.pause();
  forward.resume();
  double passed = 0;
  for_each_paced(from.size, forward.pacer(), [&](size_t i) {
    if (from.dual[i] == -kInfinity || slack(cost, forward, i) > tolerance) {
      tighten(cost, forward, i, tolerance);
    }
    passed += std::abs(slack(cost, forward, i));
  });
  forward.pause();
  if (settle(forward, budget, kAdvance) && settle(backward, budget, kAdvance)) return passed;
  return std::nullopt;
}

bool PathSolver::settle(Offers& offers, uint64_t budget, double advance) {
  offers_ = &offers;
  const Side &from = offers.from(), &to = offers.to();
  Pacer& pacer = offers.pacer();
  queue_.reset(to.size + from.size, pacer);
  refill(scans_, from.size, pacer);
  refill(distance_, to.stride, pacer, kInfinity);
  grow(predecessor_, to.size, pacer);
  offers.resume();
  // Neighbours are taken far apart in time, so that free points stay evenly spread.
  const size_t span = std::bit_ceil(from.size), step = static_cast<size_t>(0.618 * span) | 1;
  size_t k = 0;
  const auto allowed = [&] {
    const double done = static_cast<double>(k) / span;
    return budget * std::min(1.0, advance + done * done);
  };
  for (const uint64_t before = offers.work(); k < span && offers.work() - before <= allowed();
       ++k) {
    const size_t root = k * step & (span - 1);
    if (root < from.size && from.unsettled(root)) augment(root);
    pacer.spend(16);
  }
  offers.pause();
  return k == span;
}

void PathSolver::augment(int root) {
  Side &from = offers_->from(), &to = offers_->to();
  path_ = {root, kInfinity, root, kNone};
  reach(root, 0);
  while (!queue_.empty() && queue_.top().key < path_.length) {
    const auto [distance, id] = queue_.top();
    queue_.pop();
    offers_->spend(2);
    if (static_cast<size_t>(id) >= to.size) {
      follow_rest(scans_[id - to.size]);
    } else {
      visits_.push_back({id, distance});
      distance_[id] = -kInfinity;
      reach(to.mate[id], distance);
    }
  }
  path_.apply(from, to, visits_.data(), visits_.size(), predecessor_.data());
  for (const int j : touched_) distance_[j] = kInfinity;
  touched_.clear();
  visits_.clear();
  queue_.clear();
}

void PathSolver::reach(int i, double distance) {
  const Side& from = offers_->from();
  const double leave = distance + std::max(from.diagonal[i] - from.dual[i], 0.0);
  if (leave < path_.length) path_ = {path_.root, leave, i, kNone};
  // Equal points have equal offers, and the first of them to be reached is the nearest.
  Scan& scan = scans_[offers_->twin(i)];
  if (scan.root == path_.root) return;
  scan = {path_.root, false, i, distance - from.dual[i]};
  follow_list(scan);
}

void PathSolver::follow_list(const Scan& scan) {
  const Side& to = offers_->to();
  const Offers::List& list = offers_->list(scan.point);
  for (size_t k = 0; k < Offers::kListed; ++k) {
    const int j = list.point[k];
    const double distance = list.cost[k] - to.dual[j] + scan.base;
    if (distance < simd::min(distance_[j], path_.length)) relax(scan.point, j, distance);
  }
  const double rest = list.bound + scan.base;
  if (rest < path_.length) queue_.offer(rest, to.size + offers_->twin(scan.point));
}

// First with a fresh list, whose bound is higher, and failing that with every offer in range.
void PathSolver::follow_rest(Scan& scan) {
  if (!std::exchange(scan.refreshed, true)) {
    offers_->refresh(scan.point);
    return follow_list(scan);
  }
  double limit = path_.length - scan.base;
  offers_->search(scan.point, limit, [&](size_t first, const double*, const double* values) {
    uint32_t nearer = 0;
    for (size_t k = 0; k < kBlock; k += kLanes) {
      const Doubles known = simd::min(simd::load(&distance_[first + k]), simd::fill(path_.length));
      nearer |= simd::bits(simd::load(values + k) + scan.base < known) << k;
    }
    for (; nearer != 0; nearer &= nearer - 1) {
      const int k = std::countr_zero(nearer);
      if (values[k] + scan.base < path_.length) relax(scan.point, first + k, values[k] + scan.base);
    }
    limit = path_.length - scan.base;
  });
}

void PathSolver::relax(int i, int j, double distance) {
  if (offers_->to().mate[j] == kNone) {
    path_ = {path_.root, distance, i, j};
    return;
  }
  if (distance_[j] == kInfinity) touched_.push_back(j);
  distance_[j] = distance;
  predecessor_[j] = i;
  queue_.offer(distance, j);
}

}  // namespace isorips::matching
