// Points and the distances between them.
//
// A distance is a sum over coordinate differences, so an offset loses nothing and equal points are
// exactly 0 apart. The order of that sum depends on the dimension alone: a pair has one distance,
// bit for bit, whichever route, tile or thread asks for it.
#pragma once

#include "geometry/inputs.hpp"
#include "geometry/lengths.hpp"
#include "support/buffer.hpp"
#include "support/simd.hpp"

namespace isorips {

// Up to this dimension a vector holds one coordinate of several points; above it, several
// coordinates of one point.
inline constexpr size_t kNarrow = 16;

// One coordinate's share of the sum.
template <bool kSquares, class P>
P term(P difference) {
  return kSquares ? difference * difference : simd::abs(difference);
}

// The monotone function from a sum of terms to a distance.
template <class T>
struct Finish {
  bool squares, root;
  T scale;

  T operator()(T sum) const { return (root ? std::sqrt(sum) : sum) * scale; }
  simd::Pack<T> operator()(simd::Pack<T> sums) const {
    return (root ? simd::sqrt(sums) : sums) * scale;
  }
  // About the sum that gives a distance.
  double invert(double distance) const {
    const double unscaled = std::max(distance, 0.0) / scale;
    return root ? unscaled * unscaled : unscaled;
  }
  // Bounds on that sum, however it was rounded.
  T most_sum(double distance) const {
    return finite_at_most<T>(invert(distance) * (1 + kMargin) + kTiny);
  }
  T least_sum(double distance) const {
    return finite_at_most<T>(invert(distance) * (1 - kMargin) - kTiny);
  }

  static constexpr T kMargin = 256 * std::numeric_limits<T>::epsilon();
  static constexpr T kTiny = 256 * std::numeric_limits<T>::min();
};

template <class T>
class Points final : public Lengths<T> {
 public:
  explicit Points(Budget& budget)
      : rows_(budget),
        sources_(budget),
        copies_(budget),
        slots_(budget),
        copy_(budget),
        columns_(budget) {}

  // Checks the coordinates. With `distinct`, later copies of a point may be left out.
  void reset(const Cloud<T>& cloud, Metric metric, Monitor& monitor, bool distinct = false);
  // A hint of the cloud that comes next. Rows gathered from a table are mostly in cache already.
  void expect(const Cloud<T>& cloud) {
    upcoming_ = {cloud.table, cloud.rows || cloud.size > kTile ? 0 : cloud.size * cloud.dimension};
  }
  // A point's place in the cloud, and how many of the cloud's points each stands for.
  Vertex source(size_t i) const { return sources_[i]; }
  std::span<const uint32_t> copies() const { return copies_; }

  size_t size() const override { return rows_.size(); }
  size_t cost() const override { return dimension_ / simd::kLanes<T> + 1; }
  void fill(Tile<T>& tile, Pacer& pacer) const override;
  void gather(Vertex from, std::span<const Vertex> to, double* out) const override;

  size_t dimension() const { return dimension_; }
  const T* operator[](size_t i) const { return rows_[i]; }
  const Finish<T>& finish() const { return finish_; }
  // Of narrow points only.
  T distance(size_t a, size_t b) const {
    T sum = 0;
    for (size_t k = 0; k < dimension_; ++k) {
      const T difference = rows_[a][k] - rows_[b][k];
      sum += finish_.squares ? difference * difference : std::abs(difference);
    }
    return finish_(sum);
  }
  // Of narrow points only, between up to kTile points and up to kTile others.
  void distances(std::span<const Vertex> from, std::span<const Vertex> to,
                 double (*out)[kTile]) const;
  // Distances from one point to the points of a tile's columns, starting at `column`.
  void distances(size_t from, size_t column, T (&out)[kTile]) const;

 private:
  void choose_rows(const Cloud<T>& cloud, bool distinct, Pacer& pacer);
  T largest_coordinate(Pacer& pacer);
  template <class Rewrite>
  void rewrite_rows(Pacer& pacer, Rewrite rewrite);
  template <bool kSquares>
  void fill_sums(Tile<T>& tile, Pacer& pacer) const;
  template <bool kSquares>
  void row_sums(size_t from, size_t column, T (&out)[kTile]) const;
  void finish_row(size_t first, size_t last, T* row) const;

  size_t dimension_ = 0;
  Finish<T> finish_{};
  std::span<const T> upcoming_;
  Buffer<const T*> rows_;
  Buffer<Vertex> sources_;
  Buffer<uint32_t> copies_, slots_;
  Buffer<T> copy_;     // aligned rows, made if that pays or if they must be changed
  Buffer<T> columns_;  // narrow points, a tile's worth of each coordinate in turn
};

}  // namespace isorips
