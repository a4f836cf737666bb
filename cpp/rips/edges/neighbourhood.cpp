#include "rips/edges/neighbourhood.hpp"

#include "geometry/points.hpp"
#include "rips/homology/flood.hpp"

namespace isorips {

using simd::Pack;

void Neighbourhood::reset(Vertex centre, size_t dimension, bool squares, float least_sum) {
  centre_ = centre, dimension_ = dimension, squares_ = squares, least_sum_ = least_sum;
  clear();
}

void Neighbourhood::add_own_sums() {
  for (size_t first = 0; first < edges.size(); first += kLanes) {
    Pack<float> sums{};
    for (size_t k = 0; k < dimension_; ++k) {
      const Pack<float> x = simd::load(point(first) + k * kLanes);
      sums += squares_ ? term<true>(x) : term<false>(x);
    }
    const auto present = simd::iota<float>() < float(edges.size() - first);
    simd::store(point(first) + dimension_ * kLanes, present ? sums : simd::fill(kInf<float>));
  }
}

// kDimension is 0 unless it is known while compiling.
template <Width kWidth, size_t kDimension, bool kSquares>
void Neighbourhood::find_apexes(size_t i, const Space& space, LinkedEdge& edge) const {
  constexpr float kMargin = 2e-5;
  constexpr size_t kWords = kWidth == Width::kOneWord ? 1 : kMostEdges / 64;
  const size_t dimension = kDimension ? kDimension : dimension_, count = edges.size();
  const float own = point(i)[dimension * kLanes], low = own * (1 - kMargin),
              high = own * (1 + kMargin);
  if (!(own > least_sum_)) return;

  // Calls visit(first, sums from point j, sums from the centre) for each block.
  const auto for_each_block = [&](size_t j, auto visit) {
    const float *from = point(j), *block = blocks_.data();
    for (size_t first = 0; first < count; first += kLanes, block += (dimension + 1) * kLanes) {
      Pack<float> sums{};
      for (size_t k = 0; k < dimension; ++k)
        sums += term<kSquares>(simd::load(block + k * kLanes) - from[k * kLanes]);
      visit(first, sums, simd::load(block + dimension * kLanes));
    }
  };
  const auto put = [](Word* row, size_t first, auto comparison) {
    row[kWords == 1 ? 0 : first / 64] |= Word{simd::bits(comparison)} << first % 64;
  };

  const BitRows<kWidth> rows(count);
  Word link[kWords] = {}, rest[kWords] = {}, seen[kWords];
  auto soonest = simd::fill(INT32_MAX);  // leading bits of a sum, then a point's number
  for_each_block(i, [&](size_t first, Pack<float> sums, Pack<float> from_centre) {
    const Pack<float> joined = simd::max(sums, from_centre);
    put(link, first, joined < low), put(rest, first, joined <= high);
    const auto leading = reinterpret_cast<Pack<int32_t>>(joined) & -int32_t{kMostEdges};
    soonest = simd::min(soonest, leading | (simd::iota<int32_t>() + int32_t(first)));
  });
  const auto vertex = [&](size_t j) { return edges[j].other(centre_); };
  rows.minus(rest, rest, link, i);
  rows.for_each(rest, [&](uint32_t j) {
    if (edges[j] < edge &&
        Edge::between(vertex(i), vertex(j), space.length(vertex(i), vertex(j))) < edge)
      set_bit(link, j);
  });

  // The vertex that joined both ends first is central, and seldom leaves any of the link unseen.
  // Leaving out a doubtful edge of the link can only split a component, which does no harm.
  const auto row = [&](uint32_t j) {
    std::fill_n(seen, rows.words(), 0);
    for_each_block(
        j, [&](size_t first, Pack<float> sums, Pack<float>) { put(seen, first, sums < low); });
    return seen;
  };
  uint32_t pivot = simd::least(soonest) % kMostEdges;
  if (!has_bit(link, pivot) && (pivot = rows.first(link)) == kNone) return;
  edge.apexes[0] = vertex(pivot);
  size_t read = 0, others = 0;
  if (!rows.minus(rest, link, row(pivot), pivot) || !any_unreached(rows, link, rest, row, read))
    return;
  flood(rows, rest, link, row, [&](uint32_t j) { edge.apexes[1] = vertex(j), ++others; });
  if (others > 1) edge.apexes[0] = kNone;
}

LinkedEdge Neighbourhood::linked(size_t i, const Space& space) const {
  LinkedEdge edge{edges[i]};
  if (blocks_.empty()) return edge;
  if (!squares_) {
    find_apexes<Width::kWords, 0, false>(i, space, edge);
  } else if (edges.size() > 64 || dimension_ < 2 || dimension_ > 3) {
    find_apexes<Width::kWords, 0, true>(i, space, edge);
  } else if (dimension_ == 2) {
    find_apexes<Width::kOneWord, 2, true>(i, space, edge);
  } else {
    find_apexes<Width::kOneWord, 3, true>(i, space, edge);
  }
  return edge;
}

}  // namespace isorips
