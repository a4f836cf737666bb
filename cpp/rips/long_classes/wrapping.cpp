// Branch and bound. A wrapping triangle has its corners in three cells on which the cochain is not
// closed. Those cells are halved for as long as every gap between them is within the bound, and
// three leaves are compared as bit matrices.
#include "rips/long_classes/wrapping.hpp"

#include "rips/homology/simplex_table.hpp"

namespace isorips {
namespace {

using Node = Clusters::Node;

struct Triple {
  float gap;  // the widest of the three; it only orders the search
  uint32_t cells[3];
};

// The triples a < b < c of cells that may hold a wrapping triangle.
Buffer<Triple> open_triples(const Clusters& clusters, const Cells& cells, LandmarkCocycle& cochain,
                            double length, Workspace& work) {
  constexpr size_t kLanes = simd::kLanes<int32_t>;
  constexpr int32_t kApart = -1;
  const size_t m = cells.size(), stride = m + kLanes;
  const double widest = clusters.gap_of(length);
  const int32_t prime = work.prime;
  Buffer<int32_t> values(work.budget, m * stride, kApart);
  Buffer<float> gaps(work.budget, m * m, 0);
  Buffer<uint8_t> marked(work.budget, m, false);
  for (uint32_t a = 0; a < m; ++a) {
    work.team.monitor().poll();
    for (uint32_t b = a + 1; b < m; ++b) {
      const double gap = clusters.gap(cells[a].node, cells[b].node);
      if (gap > widest) continue;
      gaps[a * m + b] = gap;
      if ((values[a * stride + b] = cochain.value(a, b))) marked[a] = true;
    }
  }
  Buffer<Triple> triples(work.budget);
  collect(work.team, m, (1 << 20) / (m * m) + 1, triples,
          [&](size_t begin, size_t end, int, Buffer<Triple>& out) {
            for (uint32_t a = begin; a < end; ++a) {
              for (uint32_t b = a + 1; b < m; ++b) {
                const int32_t ab = values[a * stride + b];
                if (ab == kApart || !(marked[a] | marked[b])) continue;
                for (size_t first = b + 1; first < m; first += kLanes) {
                  const auto ac = simd::load(&values[a * stride + first]),
                             bc = simd::load(&values[b * stride + first]);
                  const auto sum = ab + bc - ac;
                  for_each_bit(simd::bits(((ac | bc) >= 0) & (sum != 0) & (sum != prime)), first,
                               [&](uint32_t c) {
                                 out.push_back(
                                     {std::max({gaps[a * m + b], gaps[a * m + c], gaps[b * m + c]}),
                                      {a, b, c}});
                               });
                }
              }
            }
          });
  return triples;
}

// Finds the first triangle with one corner in each of three cells. One for each thread.
class TriangleSearch {
 public:
  TriangleSearch(const CompleteSpace& space, const Clusters& clusters, Workspace& work)
      : space_(space),
        clusters_(clusters),
        blocks_(work.budget),
        bits_(work.budget),
        pairs_(2, work.budget, work.team.monitor()),
        pacer_(work.team.monitor()) {}

  // Side i joins the two cells other than cell i. No later search wants more of it than sides[i].
  Triangle run(const std::array<Cell, 3>& cells, const std::array<double, 3>& sides,
               const Edge& bound) {
    cells_ = cells, sides_ = sides, best_ = {bound};
    widest_ = clusters_.gap_of(bound.length);
    const std::array nodes{cells[0].node, cells[1].node, cells[2].node};
    if (near(nodes[0], nodes[1]) && near(nodes[0], nodes[2]) && near(nodes[1], nodes[2]))
      descend(nodes);
    return best_;
  }

  size_t take_steps() { return std::exchange(steps_, 0); }

 private:
  static constexpr size_t kFirst[3] = {1, 0, 0}, kSecond[3] = {2, 2, 1};  // the ends of each side
  static constexpr size_t kMostPairs = 1 << 17;  // bounds what is remembered to about 50 MB

  // What is known of the edges between two nodes.
  struct __attribute__((packed, aligned(4))) Pair {
    double none, some;  // no edge is shorter than `none`, and one is as short as `some`
    uint32_t block;     // of two leaves, once measured
  };
  // The edges between two leaves that are at most `length` long. Its rows of bits are in bits_.
  struct Block {
    double length;
    Word rows, columns;  // those with an edge
  };

  // Valid until the next call.
  Pair& pair(Node a, Node b) {
    const std::array ends{a, b};
    if (Pair* known = pairs_.find(ends.data())) return *known;
    const auto first = clusters_.members(a), second = clusters_.members(b);
    const Vertex u = first[first.size() / 2], v = second[second.size() / 2];
    ++known_pairs_;
    return *pairs_.insert(ends.data(),
                          {-kInf<double>, u == v ? -kInf<double> : space_.length(u, v), kNone});
  }

  // Whether an edge within the bound joins two nodes, the first of which comes first.
  bool near(Node a, Node b) { return clusters_.gap(a, b) <= widest_ && joined(a, b); }
  bool joined(Node a, Node b) {
    return clusters_.is_tight(best_.latest.length) || shortest(a, b) <= best_.latest.length;
  }

  // The length of such an edge; infinite if there is none.
  double shortest(Node a, Node b) {
    const double bound = best_.latest.length;
    spend(1);
    if (const Pair known = pair(a, b); known.some <= bound)
      return known.some;
    else if (known.none > bound)
      return kInf<double>;
    if (clusters_.is_leaf(std::min(a, b)))
      return measure(a, b, bound, lengths_[0]), pair(a, b).some;
    for (const Node half :
         halves(std::min(a, b), [&](Node node) { return clusters_.gap(node, std::max(a, b)); })) {
      if (!half) break;
      const double found = a < b ? shortest(half, b) : shortest(a, half);
      if (found <= bound) return pair(a, b).some = found;
    }
    pair(a, b).none = std::nextafter(bound, kInf<double>);
    return kInf<double>;
  }

  // The halves of a node whose gap is within the bound, the nearer first, and then zeros.
  template <class Gap>
  std::array<Node, 2> halves(Node node, Gap gap) const {
    const double left = gap(2 * node),
                 right = clusters_.members(2 * node + 1).empty() ? kInf<double> : gap(2 * node + 1);
    const Node nearer = 2 * node + (right < left);
    return {std::min(left, right) <= widest_ ? nearer : 0,
            std::max(left, right) <= widest_ ? nearer ^ 1 : 0};
  }

  void spend(size_t steps) { steps_ += steps, pacer_.spend(64 * steps); }

  void descend(std::array<Node, 3> nodes) {
    spend(1);
    const size_t i = std::ranges::min_element(nodes) - nodes.begin();  // the widest
    if (clusters_.is_leaf(nodes[i])) return compare_leaves(nodes);
    const Node first = nodes[kFirst[i]], second = nodes[kSecond[i]];
    const auto gap = [&](Node half) {
      return std::max(clusters_.gap(half, first), clusters_.gap(half, second));
    };
    for (const Node half : halves(nodes[i], gap)) {
      nodes[i] = half;
      const auto holds = [&](size_t side) {
        return side == i || joined(nodes[kFirst[side]], nodes[kSecond[side]]);
      };
      if (half && holds(0) && holds(1) && holds(2)) descend(nodes);
    }
  }

  void compare_leaves(const std::array<Node, 3>& leaves) {
    if (known_pairs_ > kMostPairs) blocks_.clear(), bits_.clear(), pairs_.clear(), known_pairs_ = 0;
    std::array members{cells_[0].members, cells_[1].members, cells_[2].members};
    uint32_t numbers[3];
    for (size_t side = 0; side < 3; ++side) {
      const Node a = leaves[kFirst[side]], b = leaves[kSecond[side]];
      numbers[side] = pair(a, b).block;
      if (numbers[side] == kNone || blocks_[numbers[side]].length < best_.latest.length)
        numbers[side] = measure(a, b, sides_[side], lengths_[side]);
      if (!(members[kFirst[side]] &= blocks_[numbers[side]].rows)) return;
      if (!(members[kSecond[side]] &= blocks_[numbers[side]].columns)) return;
    }
    const Word *bc = rows(numbers[0]), *ac = rows(numbers[1]), *ab = rows(numbers[2]);
    const auto for_each_pair = [&](auto visit) {
      for_each_bit(members[0], 0, [&](uint32_t a) {
        const Word seen = ac[a] & members[2];
        for_each_bit(seen ? ab[a] & members[1] : 0, 0,
                     [&](uint32_t b) { visit(a, b, seen & bc[b]); });
      });
    };
    Word any = 0;
    for_each_pair([&](uint32_t, uint32_t, Word common) { any |= common; });
    spend(std::popcount(members[0]) / 4 + 1);
    if (!any) return;

    for (size_t side = 0; side < 3; ++side)
      measure(leaves[kFirst[side]], leaves[kSecond[side]], sides_[side], lengths_[side]);
    const std::array vertices{clusters_.members(leaves[0]), clusters_.members(leaves[1]),
                              clusters_.members(leaves[2])};
    for_each_pair([&](uint32_t a, uint32_t b, Word common) {
      if (lengths_[2][a][b] > best_.latest.length) return;
      for_each_bit(common, 0, [&](uint32_t c) {
        if (std::max(lengths_[0][b][c], lengths_[1][a][c]) > best_.latest.length) return;
        const Vertex u = vertices[0][a], v = vertices[1][b], w = vertices[2][c];
        const Edge latest = std::max({Edge::between(v, w, lengths_[0][b][c]),
                                      Edge::between(u, w, lengths_[1][a][c]),
                                      Edge::between(u, v, lengths_[2][a][b])});
        if (latest < best_.latest) best_ = {latest, u ^ v ^ w ^ latest.u ^ latest.v};
      });
    });
    widest_ = clusters_.gap_of(best_.latest.length);
    sides_.fill(best_.latest.length);
  }

  Word* rows(uint32_t block) { return &bits_[block * clusters_.leaf_size()]; }

  // Writes the lengths between two leaves, and returns the number of their block.
  uint32_t measure(Node a, Node b, double bound, double (*lengths)[kTile]) {
    constexpr size_t kLanes = simd::kLanes<double>;
    const auto first = clusters_.members(a), second = clusters_.members(b);
    space_.lengths(first, second, lengths);
    Pair& known = pair(a, b);
    if (known.block == kNone)
      known.block = blocks_.size(), blocks_.extend(1), bits_.extend(clusters_.leaf_size());
    Block block{bound, 0, 0};
    auto least = simd::fill(kInf<double>);
    for (size_t i = 0; i < first.size(); ++i) {
      std::fill(lengths[i] + second.size(),
                lengths[i] + (second.size() + kLanes - 1) / kLanes * kLanes, kInf<double>);
      Word row = 0;
      for (size_t j = 0; j < second.size(); j += kLanes) {
        const auto pack = simd::load(lengths[i] + j);
        least = simd::min(least, pack);
        row |= Word{simd::bits(pack <= bound)} << j;
      }
      rows(known.block)[i] = row;
      block.rows |= Word{row != 0} << i;
      block.columns |= row;
    }
    blocks_[known.block] = block;
    if (a != b) known.none = known.some = simd::least(least);
    spend(first.size() * second.size() / 48);
    return known.block;
  }

  const CompleteSpace& space_;
  const Clusters& clusters_;
  std::array<Cell, 3> cells_{};
  std::array<double, 3> sides_{};
  Triangle best_{};
  double widest_ = 0;  // the gap of best_
  double lengths_[3][kTile][kTile] = {};
  Buffer<Block> blocks_;
  Buffer<Word> bits_;
  SimplexTable<Pair, 2> pairs_;
  size_t known_pairs_ = 0, steps_ = 0;
  Pacer pacer_;
};

}  // namespace

Wrapping find_wrapping(const CompleteSpace& space, const Clusters& clusters, const Cells& cells,
                       LandmarkCocycle& cochain, const WrappingQuery& query, Workspace& work) {
  Buffer<Triple> triples = open_triples(clusters, cells, cochain, query.until.length, work);
  // The likeliest triples go first, and tighten the bound for the rest.
  const size_t likely = std::min<size_t>(triples.size(), 4 * cells.size());
  std::ranges::nth_element(triples, triples.begin() + likely, {}, &Triple::gap);
  std::ranges::sort(triples.begin(), triples.begin() + likely, {}, &Triple::gap);

  Wrapping found{{query.until}, {}, std::vector<bool>(cells.size()), true, triples.size() / 4};
  for (const Triple& triple : triples) {
    for (const uint32_t cell : triple.cells) found.suspects[cell] = true;
  }
  std::vector<Triangle> by_cell(cells.size(), found.first);
  PerMember<TriangleSearch> searches(work.team, space, clusters, work);
  std::mutex mutex;
  work.team.for_ranges(triples.size(), 64, [&](size_t begin, size_t end, int member) {
    std::unique_lock lock(mutex);
    for (const Triple& triple : std::span(&triples[begin], end - begin)) {
      found.complete &= found.first.latest.length >= query.early || found.steps < query.most_steps;
      if (!found.complete) return;
      const auto bound = [&](size_t i) {
        return std::min(by_cell[triple.cells[i]].latest,
                        std::max(found.first.latest, Edge::before(query.early)));
      };
      const Edge a = bound(0), b = bound(1), c = bound(2), least = std::min({a, b, c});
      if (triple.gap > static_cast<float>(clusters.gap_of(least.length))) continue;
      lock.unlock();
      const Triangle triangle = searches[member].run(
          {cells[triple.cells[0]], cells[triple.cells[1]], cells[triple.cells[2]]},
          {std::min(b, c).length, std::min(a, c).length, std::min(a, b).length}, least);
      lock.lock();
      const size_t steps = searches[member].take_steps();
      found.steps += steps;
      work.team.monitor().add_steps(steps / 2);
      if (triangle.apex == kNone) continue;
      if (triangle.latest < found.first.latest) found.first = triangle;
      for (const uint32_t cell : triple.cells) {
        if (triangle.latest < by_cell[cell].latest) by_cell[cell] = triangle;
      }
    }
  });
  std::ranges::copy_if(by_cell, std::back_inserter(found.early), [&](const Triangle& t) {
    return t.apex != kNone && t.latest.length < query.early;
  });
  return found;
}

}  // namespace isorips
