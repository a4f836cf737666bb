// Boxes are compared by sums of terms, with a margin for rounding; they only ever rule edges out.
// Whatever passes is decided on the same lengths that every other route would see.
#include "rips/edges/tree/tree_space.hpp"

#include "rips/edges/neighbourhood.hpp"
#include "rips/edges/tree/box_clusters.hpp"

namespace isorips {
namespace {

using simd::kLanes;
using simd::Pack;

template <class T, bool kSquares>
class TreeSpace final : public NarrowSpace {
  using Group = typename BoxTree<T>::Group;
  static constexpr size_t kFan = BoxTree<T>::kFan;

 public:
  TreeSpace(const Points<T>& points, double threshold, Budget& budget, Team& team)
      : points_(points), tree_(points, budget, team), limit_(finite_at_most<T>(threshold)) {}

  size_t size() const override { return points_.size(); }
  uint32_t place(Vertex vertex) const override { return tree_.item(vertex); }
  size_t cost() const override { return 256 * points_.dimension() + 256; }
  double length(Vertex a, Vertex b) const override {
    const T distance = points_.distance(a, b);
    return distance <= limit_ ? distance : kInf<double>;
  }
  double reach(double length) const override {
    // About four times the volume, if the points fill their space.
    const double growth = 1 + 1.8 / std::clamp<size_t>(points_.dimension(), 2, 6);
    length *= kSquares && !points_.finish().root ? growth * growth : growth;
    return length < limit_ ? length : kInf<double>;
  }

  void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const override {
    find_edges(vertex, 0, low, high, out);
  }

  void list_edges(Team& team, Buffer<Edge>& out) const override {
    collect(team, size(), 64, out, [&](size_t begin, size_t end, int, Buffer<Edge>& found) {
      for (size_t item = begin; item < end; ++item)
        find_edges(tree_.vertex(item), item, -kInf<double>, kInf<double>, found);
    });
  }

  bool neighbourhood(Vertex vertex, double high, Neighbourhood& out) const override {
    // In units that keep the floats in range. A length that underflows has no small error.
    const double most = points_.finish().most_sum(std::min<double>(high, limit_));
    const double scale = 1 / (kSquares ? std::sqrt(most) : most);
    out.reset(vertex, points_.dimension(), kSquares, std::max(kTiny * 0x1p30 / most, 1e-25));
    edges_of(vertex, -kInf<double>, high, out.edges);
    const T* centre = points_[vertex];
    out.place([&](size_t i, size_t k) {
      return (points_[out.edges[i].other(vertex)][k] - centre[k]) * scale;
    });
    return true;
  }

  void bare_edges(Team& team, Buffer<Edge>& out) const override {
    collect(team, size(), 128, out, [&](size_t begin, size_t end, int, Buffer<Edge>& found) {
      Pacer pacer(team.monitor());
      Sieve sieve{0, points_.finish().most_sum(limit_), pacer, 0, {}};
      for (size_t item = begin; item < end; ++item) {
        const Vertex u = tree_.vertex(item);
        const auto consider = [&](Vertex v) {
          const Edge edge = Edge::between(u, v, points_.distance(u, v));
          if (edge.length <= limit_ && apex(edge, nullptr) == kNone) found.push_back(edge);
          pacer.spend(cost());
        };
        sieve.centre = u, sieve.count = 0;
        sift(tree_.top(), 0, sieve, consider);
      }
      team.monitor().add_steps(steps(end - begin, cost()));
    });
  }

  double threshold() const override { return limit_; }
  void lengths(std::span<const Vertex> rows, std::span<const Vertex> columns,
               double (*out)[kTile]) const override {
    points_.distances(rows, columns, out);
  }

  Word joined_before(const Edge& edge, Vertex end, std::span<const Vertex> others) const override {
    Word joined = 0;
    for (size_t i = 0; i < others.size(); ++i) {
      joined |= Word{enters_first(points_.distance(end, others[i]), others[i], edge.length,
                                  edge.other(end))}
                << i;
    }
    return joined;
  }

  Vertex apex(const Edge& edge, const uint32_t* excluded) const override {
    const T most = points_.finish().most_sum(edge.length);
    Vertex found = kNone;
    search(tree_.top(), 0, [&](const Group& group, size_t level, size_t first) {
      if (found != kNone) return 0u;
      const Sums to_u = nearest(group, points_[edge.u]), to_v = nearest(group, points_[edge.v]);
      const uint32_t near = at_most(to_u, most) & at_most(to_v, most) & group.present;
      if (level > 0) return near;
      for_each_bit(near, 0, [&](uint32_t i) {
        const Vertex w = tree_.vertex(first + i);
        if (w != edge.u && w != edge.v && !(excluded && excluded[w]) &&
            enters_first(points_.finish()(to_u[i]), w, edge.length, edge.v) &&
            enters_first(points_.finish()(to_v[i]), w, edge.length, edge.u))
          found = w;
      });
      return 0u;
    });
    return found;
  }

  std::unique_ptr<Clusters> clusters(size_t leaf_size, Budget& budget, Team& team) const override {
    return std::make_unique<BoxClusters<T, kSquares>>(points_, tree_, leaf_size, budget, team);
  }

 private:
  static constexpr size_t kPacks = kFan / kLanes<T>;
  static constexpr T kMargin = Finish<T>::kMargin, kTiny = Finish<T>::kTiny;

  // A sum of terms for each item of a group.
  struct Sums {
    Pack<T> packs[kPacks];
    T operator[](size_t i) const {
      T sum;
      std::memcpy(&sum, reinterpret_cast<const char*>(packs) + i * sizeof(T), sizeof(T));
      return sum;
    }
  };

  // The search for one vertex's bare edges. Each vertex that it meets becomes a witness, which
  // rules out the boxes that lie beyond it and wholly on its side.
  struct Sieve {
    static constexpr size_t kMostWitnesses = 64;
    Vertex centre;
    T most;
    Pacer& pacer;
    size_t count;
    struct {
      const T* point;
      T sum;
    } witnesses[kMostWitnesses];
  };

  // Adds up difference(k, low, high) over the coordinates.
  template <class Difference>
  Sums add_terms(const Group& group, Difference difference) const {
    Sums sums{};
    for (size_t k = 0; k < points_.dimension(); ++k) {
      for (size_t p = 0; p < kPacks; ++p) {
        const size_t at = k * kFan + p * kLanes<T>;
        sums.packs[p] +=
            term<kSquares>(difference(k, simd::load(group.low + at), simd::load(group.high + at)));
      }
    }
    return sums;
  }
  Sums nearest(const Group& group, const T* point) const {
    if (group.low == group.high) {
      return add_terms(group, [&](size_t k, Pack<T> low, Pack<T>) { return low - point[k]; });
    }
    return add_terms(group, [&](size_t k, Pack<T> low, Pack<T> high) {
      return simd::max(simd::max(low - point[k], point[k] - high), Pack<T>{});
    });
  }
  Sums farthest(const Group& group, const T* point) const {
    return add_terms(group, [&](size_t k, Pack<T> low, Pack<T> high) {
      return simd::max(point[k] - low, high - point[k]);
    });
  }

  template <class Test>
  static uint32_t where(Test test) {
    uint32_t items = 0;
    for (size_t p = 0; p < kPacks; ++p) items |= simd::bits(test(p)) << p * kLanes<T>;
    return items;
  }
  static uint32_t at_most(const Sums& sums, T bound) {
    return where([&](size_t p) { return sums.packs[p] <= bound; });
  }
  static uint32_t below(const Sums& sums, T bound) {
    return where([&](size_t p) { return sums.packs[p] < bound; });
  }

  // Those of a vertex to the points from one item on.
  void find_edges(Vertex vertex, size_t from_item, double low, double high,
                  Buffer<Edge>& out) const {
    high = std::min<double>(high, limit_);
    const T least = points_.finish().least_sum(low), most = points_.finish().most_sum(high);
    const T shortest = -finite_at_most<T>(-low), longest = finite_at_most<T>(high);
    const T* centre = points_[vertex];
    const Finish<T> finish = points_.finish();
    const size_t own_item = tree_.item(vertex);
    search(tree_.top(), 0, [&](const Group& group, size_t level, size_t first) {
      const size_t from = from_item >> std::countr_zero(kFan) * level;
      const uint32_t present =
          from > first ? group.present >> (from - first) << (from - first) : group.present;
      Sums sums = nearest(group, centre);
      if (level > 0) {
        const uint32_t inside = least > 0 ? below(farthest(group, centre), least) : 0;
        return at_most(sums, most) & ~inside & present;
      }
      for (Pack<T>& pack : sums.packs) pack = finish(pack);
      const uint32_t itself = own_item - first < kFan ? 1 << (own_item - first) : 0;
      const uint32_t found = at_most(sums, longest) & ~below(sums, shortest) & present & ~itself;
      Edge* next = out.extend(std::popcount(found));
      for_each_bit(found, 0, [&](uint32_t i) {
        *next++ = Edge::between(vertex, tree_.vertex(first + i), sums[i]);
      });
      return 0u;
    });
  }

  // Depth first. choose(group, level, first item) returns the items to enter.
  template <class Choose>
  void search(size_t level, size_t number, const Choose& choose) const {
    const uint32_t chosen = choose(tree_.group(level, number), level, number * kFan);
    for_each_bit(chosen, number * kFan, [&](uint32_t item) { search(level - 1, item, choose); });
  }

  // The items whose every point is farther from the centre than the witness is, and nearer to the
  // witness than to the centre. The corner that leans most toward the centre decides the latter.
  uint32_t ruled_out(const Group& group, const T* centre, const T* witness, T witness_sum,
                     const Sums& near, const Sums& far) const {
    Sums lead{};
    for (size_t k = 0; k < points_.dimension(); ++k) {
      const T* corner = (witness[k] > centre[k] ? group.low : group.high) + k * kFan;
      for (size_t p = 0; p < kPacks; ++p) {
        const Pack<T> x = simd::load(corner + p * kLanes<T>);
        lead.packs[p] += term<kSquares>(x - centre[k]) - term<kSquares>(x - witness[k]);
      }
    }
    const T beyond = witness_sum * (1 + kMargin) + kTiny;
    return where([&](size_t p) {
      return (lead.packs[p] > far.packs[p] * kMargin + kTiny) & (near.packs[p] > beyond);
    });
  }

  // Nearest first. Calls consider(v) for each higher vertex that no witness rules out.
  template <class Consider>
  void sift(size_t level, size_t number, Sieve& sieve, const Consider& consider) const {
    const Group group = tree_.group(level, number);
    const T* centre = points_[sieve.centre];
    const Sums near = nearest(group, centre), far = level ? farthest(group, centre) : near;
    uint32_t left = at_most(near, sieve.most) & group.present;
    sieve.pacer.spend(16 * points_.dimension() * (sieve.count + 1));
    for (size_t heard = 0;;) {
      for (; left && heard < sieve.count; ++heard) {
        const auto& witness = sieve.witnesses[heard];
        left &= ~ruled_out(group, centre, witness.point, witness.sum, near, far);
      }
      if (!left) return;
      uint32_t next = std::countr_zero(left);
      for_each_bit(left, 0, [&](uint32_t i) { next = near[i] < near[next] ? i : next; });
      left &= ~(1u << next);
      if (level > 0) {
        sift(level - 1, number * kFan + next, sieve, consider);
      } else if (const Vertex v = tree_.vertex(number * kFan + next); v != sieve.centre) {
        if (v > sieve.centre) consider(v);
        // A copy of the centre rules nothing out, and a copy of a witness nothing new.
        const auto is_copy = [&](const auto& known) {
          return known.sum == near[next] &&
                 std::equal(known.point, known.point + points_.dimension(), points_[v]);
        };
        if (sieve.count < Sieve::kMostWitnesses && near[next] > 0 &&
            std::none_of(sieve.witnesses, sieve.witnesses + sieve.count, is_copy)) {
          sieve.witnesses[sieve.count++] = {points_[v], near[next]};
        }
      }
    }
  }

  const Points<T>& points_;
  BoxTree<T> tree_;
  T limit_;
};

}  // namespace

template <class T>
std::unique_ptr<NarrowSpace> make_tree_space(const Points<T>& points, double threshold,
                                             Budget& budget, Team& team) {
  if (points.finish().squares) {
    return std::make_unique<TreeSpace<T, true>>(points, threshold, budget, team);
  }
  return std::make_unique<TreeSpace<T, false>>(points, threshold, budget, team);
}

template std::unique_ptr<NarrowSpace> make_tree_space(const Points<float>&, double, Budget&, Team&);
template std::unique_ptr<NarrowSpace> make_tree_space(const Points<double>&, double, Budget&,
                                                      Team&);

}  // namespace isorips
