#include "geometry/matrix.hpp"

#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "support/simd.hpp"

namespace isorips {
namespace {

size_t condensed_start(size_t n, size_t i) { return i * (2 * n - i - 1) / 2; }

// Calls visit(tile) for every tile, filled with the mirror image of its counterpart in the lower
// triangle.
template <class T, class Visit>
void for_each_mirror(const Matrix<T>& matrix, Team& team, Visit visit) {
  const size_t n = matrix.size;
  const TileGrid grid(n);
  team.for_ranges(grid.count(), TileGrid::grain(1), [&](size_t begin, size_t end, int) {
    Tile<T> scratch;
    grid.place(begin, end, scratch, [&](Tile<T>& tile) {
      for (size_t j = 0; j < tile.columns; ++j) {
        const T* lower = matrix.values + (tile.column + j) * n + tile.row;
        for (size_t i = 0; i < tile.rows; ++i) tile.at[i][j] = lower[i];
      }
      visit(tile);
    });
  });
}

void lower_to(std::atomic<size_t>& least, size_t value) {
  for (size_t seen = least; value < seen && !least.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace

Tolerance::Tolerance(std::vector<double> sample) {
  std::erase_if(sample, [](double x) { return !std::isfinite(x) || x == 0; });
  if (sample.empty()) return;
  for (double& x : sample) x = std::abs(x);
  const auto quartile = sample.begin() + sample.size() / 4;
  std::nth_element(sample.begin(), quartile, sample.end());
  scale_ = *quartile;
}

bool Tolerance::conflict(double a, double b) const {
  if (a == b || a == kInf<double> || b == kInf<double>) return false;
  return std::isinf(a) || std::isinf(b) ||
         std::abs(a - b) > kRelative * std::max({std::abs(a), std::abs(b), scale_});
}

void Tolerance::refuse(size_t i, size_t j, double a, double b) {
  char text[200];
  std::snprintf(text, sizeof text,
                "the matrix is not symmetric: it gives the pair (%zu, %zu) both %.9g and %.9g", i,
                j, a, b);
  throw std::invalid_argument(text);
}

void refuse_nan(size_t i, size_t j) {
  throw std::invalid_argument("the matrix has NaN at (" + std::to_string(i) + ", " +
                              std::to_string(j) + ")");
}

template <class T>
void CheckedMatrix<T>::reset(const Matrix<T>& matrix, Team& team) {
  matrix_ = matrix;
  births_.assign(matrix.size, 0);
  matrix.condensed ? check_condensed(team) : check_square(team);
}

template <class T>
void CheckedMatrix<T>::check_condensed(Team& team) {
  layout_ = Layout::kCondensed;
  raised_ = true;  // as cheap to do as to find out
  const size_t n = size();
  std::atomic<size_t> first_nan{SIZE_MAX};
  team.for_ranges(n ? condensed_start(n, n - 1) : 0, 1 << 18, [&](size_t begin, size_t end, int) {
    int any_nan = 0;
    for (size_t at = begin; at < end; ++at) any_nan |= std::isnan(matrix_.values[at]);
    while (any_nan && !std::isnan(matrix_.values[begin])) ++begin;
    if (any_nan) lower_to(first_nan, begin);
  });
  if (first_nan == SIZE_MAX) return;
  size_t i = 0;
  while (condensed_start(n, i + 1) <= first_nan) ++i;
  refuse_nan(i, i + 1 + first_nan - condensed_start(n, i));
}

template <class T>
void CheckedMatrix<T>::check_square(Team& team) {
  const size_t n = size();
  for (size_t i = 0; i < n; ++i) {
    births_[i] = matrix_.values[i * n + i];
    if (std::isnan(births_[i])) refuse_nan(i, i);
  }
  enum : unsigned { kUnequal = 1, kUpperFilled = 2, kLowerFilled = 4, kBelowBirth = 8 };
  std::atomic<unsigned> found{0};
  for_each_mirror(matrix_, team, [&](const Tile<T>& mirror) {
    T births[kTile];
    std::copy_n(&births_[mirror.column], mirror.columns, births);
    decltype(simd::Pack<T>{} < 0) unequal{}, upper_filled{}, lower_filled{}, below{};
    for (size_t i = 0; i < mirror.rows; ++i) {
      const T* row = matrix_.values + (mirror.row + i) * n + mirror.column;
      const auto birth = simd::fill<T>(births_[mirror.row + i]);
      for (size_t j = mirror.first_above(i); j < mirror.columns; j += simd::kLanes<T>) {
        const size_t left = mirror.columns - j;
        const auto upper = simd::load_some<T>(row + j, left, 0);
        const auto lower = simd::load_some<T>(mirror.at[i] + j, left, 0);
        const auto other_birth = simd::load_some<T>(births + j, left, -kInf<T>);
        unequal |= upper != lower;
        upper_filled |= upper != 0;
        lower_filled |= lower != 0;
        below |= (upper < simd::max(birth, other_birth)) & (other_birth > -kInf<T>);
      }
    }
    found |=
        (simd::bits(unequal) ? kUnequal : 0u) | (simd::bits(upper_filled) ? kUpperFilled : 0u) |
        (simd::bits(lower_filled) ? kLowerFilled : 0u) | (simd::bits(below) ? kBelowBirth : 0u);
  });
  layout_ = !(found & kUnequal)       ? Layout::kSymmetric
            : !(found & kLowerFilled) ? Layout::kUpper
            : !(found & kUpperFilled) ? Layout::kLower
                                      : Layout::kUnion;
  raised_ = layout_ != Layout::kSymmetric || (found & kBelowBirth) ||
            std::count(births_.begin(), births_.end(), -kInf<double>) > 0;
  if (found & kUnequal) check_agreement(team, layout_ == Layout::kUnion);
}

// Refuses the first NaN or, if both triangles are filled, the first pair on which they disagree.
template <class T>
void CheckedMatrix<T>::check_agreement(Team& team, bool both_filled) const {
  const size_t n = size();
  const T* values = matrix_.values;
  const Tolerance tolerance(sample_entries(values, n));
  std::atomic<size_t> first_bad{SIZE_MAX};
  for_each_mirror(matrix_, team, [&](const Tile<T>& mirror) {
    for (size_t i = 0; i < mirror.rows; ++i) {
      const size_t start = (mirror.row + i) * n + mirror.column;
      for (size_t j = mirror.first_above(i); j < mirror.columns; ++j) {
        const T upper = values[start + j], lower = mirror.at[i][j];
        if (upper == lower) continue;
        if (std::isunordered(upper, lower) || (both_filled && tolerance.conflict(upper, lower))) {
          return lower_to(first_bad, start + j);
        }
      }
    }
  });
  if (first_bad == SIZE_MAX) return;
  const size_t i = first_bad / n, j = first_bad % n;
  if (std::isnan(values[i * n + j])) refuse_nan(i, j);
  if (std::isnan(values[j * n + i])) refuse_nan(j, i);
  Tolerance::refuse(i, j, values[i * n + j], values[j * n + i]);
}

template <class T>
T CheckedMatrix<T>::entry(size_t i, size_t j) const {
  if (i > j) std::swap(i, j);
  const size_t n = size();
  if (layout_ == Layout::kCondensed) return matrix_.values[condensed_start(n, i) + j - i - 1];
  const T upper = matrix_.values[i * n + j];
  const bool absent = layout_ == Layout::kLower || (layout_ == Layout::kUnion && upper == kInf<T>);
  return absent ? matrix_.values[j * n + i] : upper;
}

template <class T>
void CheckedMatrix<T>::distances(size_t from, size_t column, T (&out)[kTile]) const {
  const size_t count = std::min(kTile, size() - column);
  if (layout_ == Layout::kSymmetric) {
    std::copy_n(matrix_.values + from * size() + column, count, out);
  } else {
    for (size_t j = 0; j < count; ++j) out[j] = column + j == from ? 0 : entry(from, column + j);
  }
}

template <class T>
void CheckedMatrix<T>::fill(Tile<T>& tile, Pacer& pacer) const {
  const size_t n = size();
  for (size_t i = 0; i < tile.rows; ++i) {
    const size_t u = tile.row + i, first = tile.first_above(i), v = tile.column + first;
    T* out = tile.at[i];
    if (layout_ == Layout::kLower || layout_ == Layout::kUnion) {
      for (size_t j = first; j < tile.columns; ++j) out[j] = entry(u, tile.column + j);
    } else {
      const size_t at =
          layout_ == Layout::kCondensed ? condensed_start(n, u) + v - u - 1 : u * n + v;
      std::copy_n(matrix_.values + at, tile.columns - first, out + first);
    }
    if (!raised_) continue;
    const double birth = births_[u];
    const double* births = &births_[tile.column];
    for (size_t j = first; j < tile.columns; ++j) {
      out[j] = std::max(out[j], static_cast<T>(std::max(birth, births[j])));
    }
  }
  pacer.spend(kTile * kTile);
}

template <class T>
void CheckedMatrix<T>::gather(Vertex from, std::span<const Vertex> to, double* out) const {
  if (const T* square = rows()) {
    for (size_t j = 0; j < to.size(); ++j) out[j] = square[from * size() + to[j]];
    return;
  }
  for (size_t j = 0; j < to.size(); ++j) {
    const double length = to[j] == from ? 0 : entry(from, to[j]);
    out[j] = std::max({length, births_[from], births_[to[j]]});
  }
}

template class CheckedMatrix<float>;
template class CheckedMatrix<double>;

}  // namespace isorips
