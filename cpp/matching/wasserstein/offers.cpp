#include "matching/wasserstein/offers.hpp"

namespace isorips::matching {
namespace {

// The least values so far, kept sorted without a branch. Rank r is in lane r / kPacks of pack
// r % kPacks, so that moving every value up a rank takes only one shuffle.
class Lowest {
 public:
  explicit Lowest(double ceiling) { packs_.fill(simd::fill(ceiling)); }

  void insert(double value) {
    const Doubles entrant = simd::fill(value);
    Doubles before = entrant;
    for (size_t lane = 1; lane < kLanes; ++lane) before[lane] = packs_.back()[lane - 1];
    for (Doubles& pack : packs_) {
      before = std::exchange(pack, simd::min(pack, simd::max(before, entrant)));
    }
  }
  double last() const { return packs_.back()[kLanes - 1]; }

 private:
  static constexpr size_t kPacks = Offers::kListed / kLanes;
  std::array<Doubles, kPacks> packs_;
};

}  // namespace

void Offers::reset(const Cost& cost, Side& from, Side& to, const Tree& tree, Pacer& pacer) {
  cost_ = &cost, from_ = &from, to_ = &to, tree_ = &tree, pacer_ = &pacer, work_ = 0;
  List empty{{}, {}, -kInfinity};
  std::fill_n(empty.cost, kListed, kInfinity);
  refill(lists_, from.size, pacer, empty);
  grow(seen_, to.size, pacer);
  grow(twin_, from.size, pacer);
  grow(paused_duals_, to.size, pacer);
  for_each_paced(from.size, pacer, [&](size_t i) {
    twin_[i] = i > 0 && from.point(i) == from.point(i - 1) ? twin_[i - 1] : i;
  });
  pause();
}

void Offers::pause() { std::copy_n(to_->dual.begin(), to_->size, paused_duals_.begin()); }

void Offers::resume() {
  double rise = 0;
  for (size_t j = 0; j < to_->size; ++j) rise = simd::max(rise, to_->dual[j] - paused_duals_[j]);
  if (rise > 0) for_each_paced(lists_.size(), *pacer_, [&](size_t i) { lists_[i].bound -= rise; });
  tree_->weigh(weights_, to_->dual.data());
}

void Offers::refresh(int i) {
  List& offers = lists_[twin_[i]];
  const double* dual = to_->dual.data();
  // The old offers show how far to look. One that the diagonal beats is of no use now, but some
  // margin lets the list outlive a rise.
  Doubles old = simd::fill(-kInfinity);
  for (size_t k = 0; k < kListed; k += kLanes) {
    old = simd::max(old, simd::load(offers.cost + k) - gather(dual, offers.point + k));
  }
  double reach = greatest(old);
  reach += std::abs(reach) * 1e-15 + std::numeric_limits<double>::min();
  double limit = std::min(reach, 1.25 * from_->diagonal[i]);
  Lowest lowest(limit);
  Seen* const seen = seen_.data();
  size_t count = 0;
  search(i, limit, [&](size_t first, const double* costs, const double* values) {
    Lowest local = lowest;
    Seen* out = seen + count;
    for (uint32_t below = below_in_block(values, limit); below != 0; below &= below - 1) {
      const int k = std::countr_zero(below);
      local.insert(values[k]);
      *out++ = {values[k], costs[k], static_cast<int>(first + k)};
    }
    count = out - seen;
    lowest = local;
    limit = local.last();
  });
  // Fewer than a full list lie under the limit. Those at it fill the rest.
  size_t kept = 0, listed = 0;
  for (size_t k = 0; k < count; ++k) {
    const Seen offer = seen[k];
    seen[kept] = offer;
    kept += offer.value <= limit;
  }
  if (kept > kListed) std::partition(seen, seen + kept, [&](Seen x) { return x.value < limit; });
  for (; listed < std::min(kept, kListed); ++listed) {
    offers.cost[listed] = seen[listed].cost;
    offers.point[listed] = seen[listed].point;
  }
  for (; listed < kListed; ++listed) offers.cost[listed] = kInfinity;
  offers.bound = limit;
}

}  // namespace isorips::matching
