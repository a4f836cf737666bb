#include "geometry/points.hpp"

#include <bit>
#include <stdexcept>
#include <string>

#include "support/bit_rows.hpp"

namespace isorips {
namespace {

using simd::kLanes;
using simd::Pack;

constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;

// The largest magnitude in a row, by bit pattern, so that NaN counts as larger than anything.
template <class T>
T largest_magnitude(const T* row, size_t count) {
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  Bits largest = 0;
  for (size_t k = 0; k < count; ++k) {
    largest = std::max(largest, std::bit_cast<Bits>(row[k]) & std::numeric_limits<Bits>::max());
  }
  return std::bit_cast<T>(largest);
}

// The same for a wide row, while copying it.
template <class T>
T copy_and_measure(const T* row, size_t count, T* out) {
  Pack<T> largest{}, poison{};  // x - x is NaN just where x is not finite
  const auto take = [&](size_t k) {
    const Pack<T> pack = simd::load(row + k);
    simd::store(out + k, pack);
    largest = simd::max(largest, simd::abs(pack));
    poison = simd::either(poison, pack - pack);
  };
  for (size_t k = 0; k + kLanes<T> < count; k += kLanes<T>) take(k);
  take(count - kLanes<T>);
  return simd::bits(poison != 0) ? kInf<T> : -simd::least(-largest);
}

template <bool kSquares, class T>
void narrow_sums(const T* point, const T* columns, size_t dimension, size_t first, size_t last,
                 T* out) {
  for (size_t j = first / (2 * kLanes<T>)*(2 * kLanes<T>); j < last; j += 2 * kLanes<T>) {
    Pack<T> low{}, high{};
    for (size_t k = 0; k < dimension; ++k) {
      low += term<kSquares>(simd::load(columns + k * kTile + j) - point[k]);
      high += term<kSquares>(simd::load(columns + k * kTile + j + kLanes<T>) - point[k]);
    }
    simd::store(out + j, low);
    simd::store(out + j + kLanes<T>, high);
  }
}

// A register block: kRows points against four.
template <bool kSquares, size_t kRows, class T>
[[gnu::always_inline]] inline void wide_sums(const T* const (&a)[kRows], const T* const (&b)[4],
                                             size_t dimension, T (*out)[kTile], size_t column) {
  Pack<T> sums[kRows][4] = {};
  const auto add = [&](size_t k, auto keep) __attribute__((always_inline)) {
    Pack<T> left[kRows];
    for (size_t i = 0; i < kRows; ++i) left[i] = keep(simd::load(a[i] + k));
#pragma GCC unroll 4
    for (size_t j = 0; j < 4; ++j) {
      const Pack<T> right = simd::in_register(keep(simd::load(b[j] + k)));
#pragma GCC unroll 4
      for (size_t i = 0; i < kRows; ++i) {
        const Pack<T> difference = left[i] - right;
        sums[i][j] = kSquares ? simd::multiply_add(difference, difference, sums[i][j])
                              : sums[i][j] + simd::abs(difference);
      }
    }
  };
  size_t k = 0;
  for (; k + kLanes<T> <= dimension; k += kLanes<T>) add(k, [](Pack<T> pack) { return pack; });
  if (k < dimension) {  // the last vector overlaps the one before it
    const auto fresh = simd::iota<T>() >= static_cast<T>(kLanes<T> - (dimension - k));
    add(dimension - kLanes<T>, [&](Pack<T> pack) { return fresh ? pack : Pack<T>{}; });
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < kRows; ++i) {
    simd::sum_four<T>(sums[i][0], sums[i][1], sums[i][2], sums[i][3], out[i] + column);
  }
}

}  // namespace

template <class T>
void Points<T>::choose_rows(const Cloud<T>& cloud, bool distinct, Pacer& pacer) {
  rows_.resize(cloud.size), sources_.resize(cloud.size), copies_.resize(cloud.size);
  size_t count = 0;
  const size_t mask = std::bit_ceil(2 * cloud.size + 1) - 1;
  slots_.assign(distinct ? mask + 1 : 0, kNone);
  // Finding copies only saves work, so the search gives up early. Rows of a table go by number.
  constexpr size_t kProbes = 4;
  const auto find_copy = [&](const T* row, uint64_t hash) {
    for (size_t k = 0; !cloud.rows && k < dimension_; k += dimension_ / 8 + 1) {
      hash = std::rotl(hash * kGolden, 23) ^ std::bit_cast<uint64_t>(double{row[k]});
    }
    hash = (hash ^ hash >> 32) * kGolden >> 32;
    for (size_t probe = 0; probe < kProbes; ++probe) {
      uint32_t& slot = slots_[(hash + probe) & mask];
      if (slot == kNone) return std::exchange(slot, count);
      if (rows_[slot] == row ||
          (!cloud.rows && dimension_ > 0 && !std::memcmp(row, rows_[slot], dimension_ * sizeof(T))))
        return slot;
    }
    return kNone;
  };
  for (size_t i = 0; i < cloud.size; ++i) {
    const T* row = cloud.row(i);
    pacer.spend(64);
    if (const uint32_t first = distinct ? find_copy(row, cloud.rows ? cloud.rows[i] : 0) : kNone;
        first != kNone) {
      ++copies_[first];
      continue;
    }
    for (size_t k = 0; k < std::min<size_t>(dimension_, 256 / sizeof(T)); k += 64 / sizeof(T))
      simd::prefetch(row + k);
    rows_[count] = row, sources_[count] = i, copies_[count++] = 1;
  }
  rows_.resize(count), sources_.resize(count), copies_.resize(count);
}

// Wide rows are copied on the way if that is cheap: vectors that straddle cache lines load slowly.
template <class T>
T Points<T>::largest_coordinate(Pacer& pacer) {
  constexpr size_t kMostCopied = size_t{256} << 20;
  const bool copy = dimension_ > kNarrow && size() * dimension_ * sizeof(T) <= kMostCopied;
  T largest = 0;
  const auto check = [&](size_t i, T magnitude) {
    largest = std::max(largest, magnitude);
    if (std::isfinite(magnitude)) return;
    const T* bad =
        std::find_if(rows_[i], rows_[i] + dimension_, [](T x) { return !std::isfinite(x); });
    throw std::invalid_argument("coordinate " + std::to_string(bad - rows_[i]) + " of point " +
                                std::to_string(source(i)) +
                                (std::isnan(*bad) ? " is NaN" : " is infinite"));
  };
  if (copy) {
    rewrite_rows(pacer, [&](size_t i, const T* row, T* out) {
      check(i, copy_and_measure(row, dimension_, out));
    });
    return largest;
  }
  for (size_t i = 0; i < size(); ++i) {
    check(i, largest_magnitude(rows_[i], dimension_));
    pacer.spend(dimension_ + 1);
  }
  return largest;
}

// rewrite(i, row, out) may be given the same row as both.
template <class T>
template <class Rewrite>
void Points<T>::rewrite_rows(Pacer& pacer, Rewrite rewrite) {
  const size_t stride =
      dimension_ > kNarrow ? (dimension_ + kLanes<T> - 1) / kLanes<T> * kLanes<T> : dimension_;
  copy_.resize(size() * stride);
  for (size_t i = 0; i < size(); ++i) {
    rewrite(i, rows_[i], copy_.data() + i * stride);
    rows_[i] = copy_.data() + i * stride;
    pacer.spend(dimension_ + 1);
  }
}

template <class T>
void Points<T>::reset(const Cloud<T>& cloud, Metric metric, Monitor& monitor, bool distinct) {
  Pacer pacer(monitor);
  dimension_ = cloud.dimension;
  choose_rows(cloud, distinct, pacer);
  finish_ = {metric != Metric::kManhattan, metric == Metric::kEuclidean, 1};
  const T largest = largest_coordinate(pacer);
  const auto exponent_of = [](T x) {
    return std::max(std::ilogb(x), std::numeric_limits<T>::min_exponent);
  };

  if (metric == Metric::kCosine) {  // half the squared distance between unit vectors
    finish_.scale = 0.5;
    rewrite_rows(pacer, [&](size_t i, const T* row, T* out) {
      const T magnitude = largest_magnitude(row, dimension_);
      if (magnitude == 0) {
        throw std::invalid_argument("point " + std::to_string(source(i)) +
                                    " is zero, so it has no cosine distance");
      }
      const double unit = std::ldexp(1.0, -exponent_of(magnitude));
      double sums[8] = {};
      for (size_t k = 0; k < dimension_; ++k) sums[k % 8] += (row[k] * unit) * (row[k] * unit);
      double sum = 0;
      for (const double part : sums) sum += part;
      const double norm = std::sqrt(sum);
      for (size_t k = 0; k < dimension_; ++k) out[k] = static_cast<T>(row[k] * unit / norm);
    });
  } else if (largest > 0) {
    // Scaling by a power of two is exact. It keeps squares away from overflow and underflow.
    constexpr int kTop = std::numeric_limits<T>::max_exponent;
    const int exponent = exponent_of(largest);
    const int power = finish_.squares && !finish_.root ? 2 : 1;
    const double widest = std::log2(dimension_) / (finish_.root ? 2 : 1) + power * (exponent + 2);
    if (widest > kTop) {
      throw std::invalid_argument("the coordinates are so large that distances could overflow");
    }
    const int shift = exponent > kTop / 4    ? exponent - kTop / 4
                      : exponent < -kTop / 8 ? exponent
                                             : 0;
    if (finish_.root && shift != 0) {
      finish_.scale = std::ldexp(T{1}, shift);
      rewrite_rows(pacer, [&](size_t, const T* row, T* out) {
        for (size_t k = 0; k < dimension_; ++k) out[k] = row[k] / finish_.scale;
      });
    }
  }

  if (dimension_ > kNarrow) return;
  columns_.assign((size() + kTile - 1) / kTile * kTile * dimension_, 0);
  for (size_t i = 0; i < size(); ++i) {
    T* column = columns_.data() + i / kTile * kTile * dimension_ + i % kTile;
    for (size_t k = 0; k < dimension_; ++k) column[k * kTile] = rows_[i][k];
    pacer.spend(dimension_ + 1);
  }
}

template <class T>
void Points<T>::finish_row(size_t first, size_t last, T* row) const {
  const Finish<T> finish = finish_;
  for (size_t j = first / kLanes<T> * kLanes<T>; j < last; j += kLanes<T>) {
    simd::store(row + j, finish(simd::load(row + j)));
  }
}

template <class T>
template <bool kSquares>
void Points<T>::fill_sums(Tile<T>& tile, Pacer& pacer) const {
  const T* const* rows = &rows_[tile.row];
  if (dimension_ <= kNarrow) {
    for (size_t i = 0; i < tile.rows; ++i) {
      narrow_sums<kSquares>(rows[i], columns_.data() + tile.column * dimension_, dimension_,
                            tile.first_above(i), tile.columns, tile.at[i]);
    }
    return pacer.spend(kTile * kTile * cost());
  }
  // Four columns stay in the nearest cache while the rows pass. Lanes that no sum reaches are
  // cleared, since stale bits could be denormal, and slow.
  for (size_t i = 0; i < tile.rows; ++i) {
    for (const size_t j : {tile.first_above(i), tile.columns - 1}) {
      simd::store(tile.at[i] + std::min(j, kTile - 1) / kLanes<T> * kLanes<T>, Pack<T>{});
    }
  }
  // Each block also asks for a share of the next cloud, so that memory works while the sums do.
  const size_t share =
      size() > kTile ? 0 : std::min(upcoming_.size() / (size() * size() / 16 + 1), dimension_);
  size_t fetched = 0;
  for (size_t end = tile.columns, j = end; j > 0; end = j) {
    j = end - std::min<size_t>(end, 4);
    const auto column = [&](size_t k) {
      return rows_[tile.column + std::min(j + k, tile.columns - 1)];
    };
    const T* const to[4] = {column(0), column(1), column(2), column(3)};
    const size_t count = tile.row == tile.column ? end - 1 : tile.rows;
    for (size_t i = 0; i < count; i += 2) {
      const T* const from[2] = {rows[i], rows[std::min(i + 1, tile.rows - 1)]};
      wide_sums<kSquares>(from, to, dimension_, tile.at + i, j);
      for (const size_t stop = std::min(fetched + share, upcoming_.size()); fetched < stop;
           fetched += 64 / sizeof(T)) {
        simd::prefetch(&upcoming_[fetched]);
      }
    }
    pacer.spend(4 * count * cost());
  }
}

template <class T>
void Points<T>::fill(Tile<T>& tile, Pacer& pacer) const {
  finish_.squares ? fill_sums<true>(tile, pacer) : fill_sums<false>(tile, pacer);
  for (size_t i = 0; i < tile.rows; ++i) finish_row(tile.first_above(i), tile.columns, tile.at[i]);
}

template <class T>
template <bool kSquares>
void Points<T>::row_sums(size_t from, size_t column, T (&out)[kTile]) const {
  const size_t last = std::min(kTile, size() - column);
  if (dimension_ <= kNarrow) {
    return narrow_sums<kSquares>(rows_[from], columns_.data() + column * dimension_, dimension_, 0,
                                 last, out);
  }
  for (size_t j = 0; j < last; j += 4) {
    const auto point = [&](size_t k) { return rows_[column + std::min(j + k, last - 1)]; };
    wide_sums<kSquares, 1, T>({rows_[from]}, {point(0), point(1), point(2), point(3)}, dimension_,
                              &out, j);
  }
}

template <class T>
void Points<T>::distances(size_t from, size_t column, T (&out)[kTile]) const {
  finish_.squares ? row_sums<true>(from, column, out) : row_sums<false>(from, column, out);
  finish_row(0, std::min(kTile, size() - column), out);
}

template <class T>
void Points<T>::distances(std::span<const Vertex> from, std::span<const Vertex> to,
                          double (*out)[kTile]) const {
  T columns[kNarrow * kTile], row[kTile];
  const size_t padded = (to.size() + 2 * kLanes<T> - 1) / (2 * kLanes<T>)*(2 * kLanes<T>);
  for (size_t j = 0; j < padded; ++j) {
    const T* point = rows_[to[std::min(j, to.size() - 1)]];
    for (size_t k = 0; k < dimension_; ++k) columns[k * kTile + j] = point[k];
  }
  const Finish<T> finish = finish_;
  for (size_t i = 0; i < from.size(); ++i) {
    (finish.squares ? narrow_sums<true, T> : narrow_sums<false, T>)(rows_[from[i]], columns,
                                                                    dimension_, 0, to.size(), row);
    for (size_t j = 0; j < to.size(); j += kLanes<T>) {
      const Pack<T> lengths = finish(simd::load(row + j));
      for (size_t lane = 0; lane < kLanes<T>; ++lane) out[i][j + lane] = lengths[lane];
    }
  }
}

template <class T>
void Points<T>::gather(Vertex from, std::span<const Vertex> to, double* out) const {
  if (dimension_ <= kNarrow) {
    for (size_t j = 0; j < to.size(); ++j) out[j] = distance(from, to[j]);
    return;
  }
  T sums[kTile];
  for (size_t j = 0; j < to.size(); j += 4) {
    const auto point = [&](size_t k) { return rows_[to[std::min(j + k, to.size() - 1)]]; };
    const T* const points[4] = {point(0), point(1), point(2), point(3)};
    for (size_t k = 4; k < 8; ++k) {  // enough for the processor to go on by itself
      for (size_t line = 0; line < 4; ++line)
        simd::prefetch(point(k) + std::min(line * 64 / sizeof(T), dimension_ - 1));
    }
    if (finish_.squares) {
      wide_sums<true, 1, T>({rows_[from]}, points, dimension_, &sums, j);
    } else {
      wide_sums<false, 1, T>({rows_[from]}, points, dimension_, &sums, j);
    }
  }
  for (size_t j = 0; j < to.size(); ++j) out[j] = finish_(sums[j]);
}

template class Points<float>;
template class Points<double>;

}  // namespace isorips
