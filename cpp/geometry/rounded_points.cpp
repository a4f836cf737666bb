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

// The points of a tile are in panels: for each kPanel points, their first pairs of coordinates,
// then their second, and so on.
constexpr size_t kPanel = 16;

size_t place_in_panels(size_t point, size_t pairs) {
  return point / kPanel * kPanel * pairs + point % kPanel;
}

#if defined(__AVX2__)
// Four times as quick, where the processor has it. The sums are integers, and so the same.
[[gnu::target("avx512f,avx512vnni")]] void multiply_tiles_by_vnni(const int32_t* first,
                                                                  const int32_t* second,
                                                                  size_t pairs,
                                                                  int32_t (*out)[kTile]) {
  for (size_t i = 0; i < kTile; i += 4) {
    const int32_t* rows = first + place_in_panels(i, pairs);
    __m512i sums[16] = {};
    for (size_t k = 0; k < pairs * kPanel; k += kPanel) {
#pragma GCC unroll 16
      for (size_t at = 0; at < 16; ++at) {
        const __m512i columns = _mm512_loadu_si512(second + at % 4 * kPanel * pairs + k);
        sums[at] = _mm512_dpwssd_epi32(sums[at], _mm512_set1_epi32(rows[k + at / 4]), columns);
        asm("" : "+v"(sums[at]));  // or GCC copies it at each step
      }
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < 16; ++at)
      _mm512_storeu_si512(out[i + at / 4] + at % 4 * kPanel, sums[at]);
  }
}
#endif

// The inner products of two tiles of points.
void multiply_tiles(const int32_t* first, const int32_t* second, size_t pairs,
                    int32_t (*out)[kTile]) {
#if defined(__AVX2__)
  if (__builtin_cpu_supports("avx512vnni"))
    return multiply_tiles_by_vnni(first, second, pairs, out);
#endif
  constexpr size_t kRows = 4, kLanes = simd::kLanes<int32_t>;
  for (size_t j = 0; j < kTile; j += 2 * kLanes) {
    const int32_t* columns = second + place_in_panels(j, pairs);
    for (size_t i = 0; i < kTile; i += kRows) {
      const int32_t* rows = first + place_in_panels(i, pairs);
      Pack<int32_t> sums[kRows][2] = {};
      for (size_t k = 0; k < pairs * kPanel; k += kPanel) {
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
      for (size_t at = 0; at < 2 * kRows; ++at)
        simd::store(out[i + at / 2] + j + at % 2 * kLanes, sums[at / 2][at % 2]);
    }
  }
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
      int32_t* out = &panels_[place_in_panels(i, pairs_)];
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
  constexpr float kRounding = 8 * std::numeric_limits<float>::epsilon();  // of the three terms
  alignas(64) int32_t sums[kTile][kTile];
  multiply_tiles(&panels_[low.row * pairs_], &panels_[low.column * pairs_], pairs_, sums);
  for (size_t i = 0; i < low.rows; ++i) {
    const float scale = 2 * scales_[low.row + i], own = squares_[low.row + i],
                error = errors_[low.row + i];
    for (size_t j = 0, v = low.column; j < kTile;
         j += simd::kLanes<float>, v += simd::kLanes<float>) {
      const Pack<float> products = __builtin_convertvector(simd::load(sums[i] + j), Pack<float>) *
                                   scale * simd::load(&scales_[v]);
      const Pack<float> norms = simd::load(&squares_[v]) + own,
                        errors = simd::load(&errors_[v]) + error;
      const Pack<float> square = norms - products, margin = norms * kRounding;
      simd::store(
          low.at[i] + j,
          simd::max(simd::sqrt(simd::max(square - margin, Pack<float>{})) - errors, Pack<float>{}));
      simd::store(high.at[i] + j, simd::sqrt(square + margin) + errors);
    }
  }
}

template RoundedPoints::RoundedPoints(const Points<float>&, Budget&, Team&);
template RoundedPoints::RoundedPoints(const Points<double>&, Budget&, Team&);

}  // namespace isorips
