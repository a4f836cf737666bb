#include "geometry/rounded_points.hpp"

#include <numeric>

namespace isorips {
namespace {

using simd::Pack;

// Of rows that are padded with zeros to whole vectors.
template <class Term>
double add_up(size_t count, Term term) {
  Pack<double> even{}, odd{};
  for (size_t k = 0; k < count; k += 2 * simd::kLanes<double>)
    even += term(k), odd += term(k + simd::kLanes<double>);
  even += odd;
  double sum = 0;
  for (size_t lane = 0; lane < simd::kLanes<double>; ++lane) sum += even[lane];
  return sum;
}

}  // namespace

template <class T>
RoundedPoints::RoundedPoints(const Points<T>& points, Budget& budget, Team& team)
    : pairs_((points.dimension() + 1) / 2),
      panels_(budget),
      scales_(budget),
      squares_(budget),
      errors_(budget) {
  const size_t n = points.size(), dimension = points.dimension(), padded = (dimension + 7) / 8 * 8;
  const size_t room = (n + kTile - 1) / kTile * kTile;
  // Any centre is correct. The unit only keeps the squares of floats in range.
  const size_t step = n / 64 + 1, sampled = (n + step - 1) / step;
  Buffer<double> centre(budget, dimension, 0);
  for (size_t i = 0; i < n; i += step) {
    for (size_t k = 0; k < dimension; ++k) centre[k] += double{points[i][k]} / sampled;
  }
  double widest = 0;
  for (size_t k = 0; k < dimension; ++k)
    widest = std::max(widest, std::abs(points[0][k] - centre[k]));
  if (std::isnormal(widest)) unit_ = std::ldexp(1.0, std::ilogb(widest));

  panels_.make_room(room * pairs_, team);
  for (Buffer<float>* column : {&scales_, &squares_, &errors_}) column->assign(room, 0);
  team.for_ranges(room, kTile, [&](size_t begin, size_t end, int) {
    Buffer<double> centred(budget, padded, 0), rounded(budget, padded, 0);
    Buffer<int16_t> integers(budget, padded, 0);
    double *x = centred.data(), *q = rounded.data();
    for (size_t i = begin; i < end; ++i) {
      const T* point = points[std::min(i, n - 1)];
      const double per_unit = 1 / unit_;
      for (size_t k = 0; k < dimension; ++k) x[k] = (point[k] - centre[k]) * per_unit;
      Pack<double> largest{};
      const double norm = std::sqrt(add_up(padded, [&](size_t k) {
        const Pack<double> pack = simd::load(x + k);
        largest = simd::max(largest, simd::abs(pack));
        return pack * pack;
      }));
      // No coordinate overflows 16 bits, and no inner product 32. A point too far from the others
      // for a float is given no bounds.
      const bool fits = norm < 1e15;
      const double longest = 46000 - std::sqrt(dimension);
      const float scale =
          fits ? std::max({norm / longest, -simd::least(-largest) / 32000, 1e-19}) : 1;
      const double factor = fits ? 1 / double{scale} : 0, kRounder = 0x1.8p52;
      for (size_t k = 0; k < padded; ++k) q[k] = fits ? x[k] * factor + kRounder - kRounder : 0;
      for (size_t k = 0; k < padded; ++k) integers[k] = static_cast<int16_t>(q[k]);
      int32_t* out = &panels_[i / kPanel * kPanel * pairs_ + i % kPanel];
      for (size_t k = 0; k < pairs_; ++k)
        std::memcpy(out + k * kPanel, &integers[2 * k], sizeof *out);
      const double square =
          add_up(padded, [&](size_t k) { return simd::load(q + k) * simd::load(q + k); });
      const double error = std::sqrt(add_up(padded, [&](size_t k) {
        const Pack<double> difference = simd::load(x + k) - simd::load(q + k) * double{scale};
        return difference * difference;
      }));
      scales_[i] = scale;
      squares_[i] = square * scale * scale;
      errors_[i] = fits ? error + norm * 1e-6 + 1e-17 : kInf<float>;  // with room for all rounding
    }
  });
  mean_error_ = std::accumulate(errors_.begin(), errors_.begin() + n, 0.0) / n;
}

void RoundedPoints::fill(Tile<float>& low, Tile<float>& high) const {
  constexpr size_t kRows = 4, kLanes = simd::kLanes<int32_t>;
  constexpr float kRounding = 8 * std::numeric_limits<float>::epsilon();  // of the three terms
  for (size_t j = 0; j < low.columns; j += kPanel) {
    const int32_t* columns = &panels_[(low.column + j) * pairs_];
    for (size_t i = 0; i < (low.row == low.column ? j + kPanel : kTile); i += kRows) {
      const int32_t* rows = &panels_[(low.row + i) / kPanel * kPanel * pairs_ + i % kPanel];
      Pack<int32_t> sums[kRows][2] = {};
      for (size_t k = 0; k < pairs_ * kPanel; k += kPanel) {
        const Pack<int32_t> left = simd::load(columns + k),
                            right = simd::load(columns + k + kLanes);
#pragma GCC unroll 4
        for (size_t r = 0; r < kRows; ++r) {
          const Pack<int32_t> own = simd::fill(rows[k + r]);
          sums[r][0] = simd::in_register(sums[r][0] + simd::multiply_pairs(own, left));
          sums[r][1] = simd::in_register(sums[r][1] + simd::multiply_pairs(own, right));
        }
      }
#pragma GCC unroll 8
      for (size_t at = 0; at < 2 * kRows; ++at) {
        const size_t r = i + at / 2, c = j + at % 2 * kLanes, u = low.row + r, v = low.column + c;
        const Pack<float> products = __builtin_convertvector(sums[at / 2][at % 2], Pack<float>) *
                                     (2 * scales_[u]) * simd::load(&scales_[v]);
        const Pack<float> norms = simd::load(&squares_[v]) + squares_[u],
                          errors = simd::load(&errors_[v]) + errors_[u];
        const Pack<float> square = norms - products, margin = norms * kRounding;
        simd::store(low.at[r] + c,
                    simd::max(simd::sqrt(simd::max(square - margin, Pack<float>{})) - errors,
                              Pack<float>{}));
        simd::store(high.at[r] + c, simd::sqrt(square + margin) + errors);
      }
    }
  }
}

template RoundedPoints::RoundedPoints(const Points<float>&, Budget&, Team&);
template RoundedPoints::RoundedPoints(const Points<double>&, Budget&, Team&);

}  // namespace isorips
