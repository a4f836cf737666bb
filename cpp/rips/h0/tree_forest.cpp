// Boruvka's algorithm: in each round, every component but the largest takes its first edge to
// another. A point's first such edge stays its first for as long as it leads outside, and the
// length of that edge never falls, so most points need no new search.
//
// The points of a leaf search the tree together, one in each lane. Rounding is monotone, so the gap
// to a box is at most the length to any point in it, bit for bit.
#include <numeric>

#include "geometry/box_tree.hpp"
#include "rips/edges/space.hpp"
#include "rips/h0/spanning_forest.hpp"
#include "support/bit_rows.hpp"

namespace isorips {
namespace {

using simd::kLanes;
using simd::Pack;

// Points go by their items in the tree, and a component by one of its points.
template <class T>
class Boruvka {
 public:
  Boruvka(const Points<T>& points, T limit, Budget& budget, Team& team)
      : n_(points.size()),
        dimension_(points.dimension()),
        finish_(points.finish()),
        limit_(limit),
        team_(team),
        tree_(points, budget, team),
        exits_(budget, n_, {-1, kNone}),
        limits_(budget, n_, limit),
        firsts_(budget, n_, kNone),
        parents_(budget, n_, 0),
        sizes_(budget, n_, 1),
        roots_(budget) {
    for (size_t level = 0, items = n_; level <= tree_.top(); ++level, items = groups(items)) {
      const size_t room = groups(items) * kFan;
      levels_.push_back({items, {budget, room, kNone}, {budget, room, kNone}});
      for_each_polled(items, team.monitor(), [&](size_t item) {
        levels_[level].lowest[item] =
            level ? std::ranges::min(std::span(&levels_[level - 1].lowest[item * kFan], kFan))
                  : tree_.vertex(item);
      });
    }
    std::iota(parents_.begin(), parents_.end(), 0);
    roots_.append(parents_);
  }

  void run(Buffer<Edge>& forest) {
    for (size_t before = SIZE_MAX; roots_.size() > 1 && roots_.size() < before;) {
      before = roots_.size();
      label();
      team_.for_ranges(groups(n_), 32, [&](size_t begin, size_t end, int) {
        Pacer pacer(team_.monitor());
        for (size_t leaf = begin; leaf < end; ++leaf) Search(*this, leaf, pacer).run();
        team_.monitor().add_steps(end - begin);
      });
      merge(forest);
    }
  }

 private:
  using Group = typename BoxTree<T>::Group;
  static constexpr size_t kFan = BoxTree<T>::kFan, kPacks = kFan / kLanes<T>;

  // For each item: the component of all its points, or kNone if they differ; and its lowest vertex.
  struct Level {
    size_t items;
    Buffer<uint32_t> components;
    Buffer<Vertex> lowest;
  };
  // A point's first edge out of its component. With no `to`, that edge is longer than `length`.
  struct Exit {
    T length;
    uint32_t to;
  };
  class Search;

  static size_t groups(size_t items) { return (items + kFan - 1) / kFan; }
  uint32_t component(size_t item) const { return levels_[0].components[item]; }
  bool leads_out(size_t item) const {
    return exits_[item].to != kNone && component(exits_[item].to) != component(item);
  }
  Edge edge(size_t item) const {
    return Edge::between(tree_.vertex(item), tree_.vertex(exits_[item].to), exits_[item].length);
  }
  uint32_t find(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  // Threads may overwrite each other here: any edge out of a component bounds its first.
  T limit_of(uint32_t root) const {
    T length;
    __atomic_load(&limits_[root], &length, __ATOMIC_RELAXED);
    return length;
  }
  void lower_limit(uint32_t root, T length) {
    if (length < limit_of(root)) __atomic_store(&limits_[root], &length, __ATOMIC_RELAXED);
  }

  template <class Visit>
  void for_items(size_t count, Visit visit) {
    team_.for_ranges(count, 1 << 14, [&](size_t begin, size_t end, int) {
      for (size_t item = begin; item < end; ++item) visit(item);
    });
  }

  void label() {
    for_items(n_, [&](size_t item) {
      uint32_t& own = levels_[0].components[item];
      own = own == kNone ? item : parents_[own];
    });
    for (size_t level = 1; level < levels_.size(); ++level) {
      for_items(levels_[level].items, [&](size_t item) {
        const uint32_t* below = &levels_[level - 1].components[item * kFan];
        const bool mixed = tree_.group(level - 1, item).present & others(below, below[0]);
        levels_[level].components[item] = mixed ? kNone : below[0];
      });
    }
    for_items(n_, [&](size_t item) {
      if (leads_out(item)) lower_limit(component(item), exits_[item].length);
    });
  }

  void merge(Buffer<Edge>& forest) {
    Monitor& monitor = team_.monitor();
    for_each_polled(n_, monitor, [&](size_t item) {
      const uint32_t own = component(item);
      if (exits_[item].length > limits_[own] || own == largest_ || !leads_out(item)) return;
      if (firsts_[own] == kNone || edge(item) < edge(firsts_[own])) firsts_[own] = item;
    });
    for_each_polled(roots_.size(), monitor, [&](size_t i) {
      const uint32_t item = std::exchange(firsts_[roots_[i]], kNone);
      if (item == kNone) return;
      uint32_t large = find(roots_[i]), small = find(component(exits_[item].to));
      if (large == small) return;
      if (sizes_[large] < sizes_[small]) std::swap(large, small);
      parents_[small] = large;
      sizes_[large] += sizes_[small];
      forest.push_back(edge(item));
    });
    for_each_polled(roots_.size(), monitor, [&](size_t i) {
      parents_[roots_[i]] = find(roots_[i]);
      limits_[roots_[i]] = limit_;
    });
    roots_.truncate(keep_if(roots_.begin(), roots_.end(),
                            [&](uint32_t root) { return parents_[root] == root; }));
    largest_ = std::ranges::max(roots_, {}, [&](uint32_t root) { return sizes_[root]; });
  }

  // Those of a group's components that are not `own`.
  static uint32_t others(const uint32_t* components, uint32_t own) {
    uint32_t same = 0;
    for (size_t i = 0; i < kFan; i += kLanes<uint32_t>) {
      same |= simd::bits(simd::load(components + i) == own) << i;
    }
    return ~same;
  }

  size_t n_, dimension_;
  Finish<T> finish_;
  T limit_;
  Team& team_;
  BoxTree<T> tree_;
  std::vector<Level> levels_;
  Buffer<Exit> exits_;
  // For each component: a length that its first edge does not exceed, and the point with that edge.
  Buffer<T> limits_;
  Buffer<uint32_t> firsts_;
  Buffer<uint32_t> parents_, sizes_, roots_;
  uint32_t largest_ = kNone;
};

// Renews the exits of one leaf's points, as far as they could be the first of their components.
template <class T>
class Boruvka<T>::Search {
 public:
  Search(Boruvka& all, size_t leaf, Pacer& pacer)
      : all_(all),
        pacer_(pacer),
        leaf_(leaf),
        points_(all.tree_.group(0, leaf)),
        components_(&all.levels_[0].components[leaf * kFan]),
        unit_(1 / all.finish_.scale) {}

  void run() {
    uint32_t lanes = 0;
    std::fill_n(most_.at, kFan, -1);
    for_each_bit(points_.present & others(components_, all_.largest_), 0, [&](uint32_t i) {
      const Exit exit = all_.exits_[leaf_ * kFan + i];
      const T limit = all_.limit_of(components_[i]);
      if (exit.length > limit || (exit.to == kNone && exit.length == limit)) return;
      if (all_.leads_out(leaf_ * kFan + i)) return;
      lanes |= 1u << i;
      found_[i] = {limit, kNone};
      most_.at[i] = most_sum(limit);
    });
    if (!lanes) return;
    scan(leaf_, lanes);
    for (size_t level = 1, own = leaf_; level < all_.levels_.size(); ++level, own /= kFan) {
      descend(level, own / kFan, lanes, ~(1u << own % kFan));
    }
    for_each_bit(lanes, 0, [&](uint32_t i) { all_.exits_[leaf_ * kFan + i] = found_[i]; });
  }

 private:
  // A sum of terms for each item of a group.
  struct Sums {
    Pack<T> pack(size_t p) const { return simd::load(at + p * kLanes<T>); }
    alignas(simd::kBytes) T at[kFan];
  };
  static constexpr T kMargin = 8 * std::numeric_limits<T>::epsilon();
  static constexpr T kTiny = std::numeric_limits<T>::min();

  // No greater sum gives this length or less.
  T most_sum(T length) const {
    const T unscaled = (length + kTiny) * unit_;
    return (all_.finish_.root ? unscaled * unscaled : unscaled) * (1 + kMargin) + kTiny;
  }

  // Adds up difference(at, k), where a coordinate's values start at k in a group, and a pack's at
  // `at`.
  template <class Difference>
  [[gnu::always_inline]] Sums add_terms(Difference difference) const {
    Pack<T> packs[kPacks] = {};
    const bool squares = all_.finish_.squares;
    for (size_t k = 0; k < all_.dimension_; ++k) {
      for (size_t p = 0; p < kPacks; ++p) {
        const Pack<T> gap = difference(k * kFan + p * kLanes<T>, k * kFan);
        packs[p] += squares ? term<true>(gap) : term<false>(gap);
      }
    }
    Sums sums;
    for (size_t p = 0; p < kPacks; ++p) simd::store(sums.at + p * kLanes<T>, packs[p]);
    return sums;
  }
  // From each item of a group to one item of another.
  [[gnu::always_inline]] Sums gaps(const Group& group, const Group& other, size_t i) const {
    return add_terms([&](size_t at, size_t k) {
      const Pack<T> above = simd::load(group.low + at) - other.high[k + i];
      return simd::max(simd::max(above, other.low[k + i] - simd::load(group.high + at)), Pack<T>{});
    });
  }

  template <class Test>
  static uint32_t where(Test test) {
    uint32_t items = 0;
    for (size_t p = 0; p < kPacks; ++p) items |= simd::bits(test(p)) << p * kLanes<T>;
    return items;
  }
  static uint32_t at_most(const Sums& sums, T bound) {
    return where([&](size_t p) { return sums.pack(p) <= bound; });
  }
  static T least(const Sums& sums, uint32_t items) {
    using Bits = decltype(Pack<T>{} < 0);
    Bits bit;
    for (size_t lane = 0; lane < kLanes<T>; ++lane) bit[lane] = 1 << lane;
    Pack<T> result = simd::fill(kInf<T>);
    for (size_t p = 0; p < kPacks; ++p, bit <<= kLanes<T>) {
      result = simd::min(result, (bit & int32_t(items)) == bit ? sums.pack(p) : result);
    }
    return simd::least(result);
  }
  T widest() const {
    Pack<T> result = most_.pack(0);
    for (size_t p = 1; p < kPacks; ++p) result = simd::max(result, most_.pack(p));
    return -simd::least(-result);
  }

  // Whether an edge from lane i could come before the one that it has.
  bool improves(size_t i, T length, Vertex to) const {
    const Exit& exit = found_[i];
    if (length != exit.length) return length < exit.length;
    return exit.to == kNone || to < all_.tree_.vertex(exit.to);
  }

  // Enters the chosen items of a group, nearest first, with the lanes that each could improve.
  void descend(size_t level, size_t number, uint32_t lanes, uint32_t chosen) {
    const Group group = all_.tree_.group(level, number);
    const uint32_t* components = &all_.levels_[level].components[number * kFan];
    const Vertex* lowest = &all_.levels_[level].lowest[number * kFan];
    const uint32_t own = components_[std::countr_zero(lanes)];
    if (!(lanes & others(components_, own))) chosen &= others(components, own);
    if (!(chosen &= group.present)) return;
    const Sums near = gaps(group, all_.tree_.group(1, leaf_ / kFan), leaf_ % kFan);
    while (chosen &= at_most(near, widest())) {
      const uint32_t nearest = chosen & at_most(near, least(near, chosen));
      uint32_t next = std::countr_zero(nearest);
      for_each_bit(nearest & (nearest - 1), 0,
                   [&](uint32_t j) { next = lowest[j] < lowest[next] ? j : next; });
      chosen &= ~(1u << next);
      pacer_.spend(64 * all_.dimension_ + 64);
      const Sums sums = gaps(points_, group, next);
      uint32_t inside = lanes & others(components_, components[next]) &
                        where([&](size_t p) { return sums.pack(p) <= most_.pack(p); });
      const uint32_t tied = inside & where([&](size_t p) {
                              return sums.pack(p) >= most_.pack(p) * (1 - 2 * kMargin) - 4 * kTiny;
                            });
      for_each_bit(tied, 0, [&](uint32_t i) {
        if (!improves(i, all_.finish_(sums.at[i]), lowest[next])) inside &= ~(1u << i);
      });
      if (!inside) continue;
      const size_t item = number * kFan + next;
      level > 1 ? descend(level - 1, item, inside, ~0u) : scan(item, inside);
    }
  }

  void scan(size_t leaf, uint32_t lanes) {
    const Group group = all_.tree_.group(0, leaf);
    const uint32_t* components = &all_.levels_[0].components[leaf * kFan];
    for_each_bit(lanes, 0, [&](uint32_t i) {
      const uint32_t outside = group.present & others(components, components_[i]);
      if (!outside) return;
      const Sums sums = add_terms(
          [&](size_t at, size_t k) { return simd::load(group.low + at) - points_.low[k + i]; });
      const T sum = least(sums, outside);
      if (sum > most_.at[i]) return;
      const T length = all_.finish_(sum), most = most_sum(length);
      for_each_bit(outside & at_most(sums, most), 0, [&](uint32_t j) {
        const uint32_t item = leaf * kFan + j;
        if (sums.at[j] != sum && all_.finish_(sums.at[j]) != length) return;
        if (improves(i, length, all_.tree_.vertex(item))) found_[i] = {length, item};
      });
      if (found_[i].length != length) return;
      most_.at[i] = most;
      if (length >= all_.limit_of(components_[i])) return;
      all_.lower_limit(components_[i], length);
      // The other lanes of this component have no more use for longer edges.
      const uint32_t behind = where([&](size_t p) { return most_.pack(p) > most; });
      for_each_bit(behind & ~others(components_, components_[i]), 0, [&](uint32_t j) {
        found_[j] = {length, kNone};
        most_.at[j] = most;
      });
    });
  }

  Boruvka& all_;
  Pacer& pacer_;
  size_t leaf_;
  Group points_;
  const uint32_t* components_;
  T unit_;
  Exit found_[kFan];
  Sums most_;  // for each lane, the most that a sum can be and matter; negative if it is idle
};

}  // namespace

template <class T>
void forest_from_tree(const Points<T>& points, double threshold, Team& team, Buffer<Edge>& forest) {
  forest.clear();
  if (threshold < 0) return;
  Boruvka<T>(points, finite_at_most<T>(threshold), forest.budget(), team).run(forest);
}

template void forest_from_tree(const Points<float>&, double, Team&, Buffer<Edge>&);
template void forest_from_tree(const Points<double>&, double, Team&, Buffer<Edge>&);

}  // namespace isorips
