// Lengths in 16 bits. A grade never falls as the length rises, so of two edges whose grades are far
// enough apart the order is known; otherwise the lengths themselves decide.
#pragma once

#include <bit>

#include "geometry/points.hpp"
#include "support/bit_rows.hpp"

namespace isorips {

using Grade = int16_t;
inline constexpr Grade kNoEdge = INT16_MAX;
inline constexpr Grade kMostSlack = 32;

using Grades = simd::Pack<Grade>;
inline constexpr size_t kGradeLanes = simd::kLanes<Grade>;

// The 64 places from `first`, as the bits of a word. test(place) compares the grades from there on.
template <class Test>
Word where(size_t first, Test test) {
  Word found = 0;
  for (size_t j = 0; j < 64; j += 2 * kGradeLanes) {
    found |= Word{simd::bits(test(first + j), test(first + j + kGradeLanes))} << j;
  }
  return found;
}

// A float's leading bits: 2,048 steps an octave, from far below the median length to 16 times it.
struct GradeScale {
  // `sample` holds some of the lengths, in ascending order. None above `limit` is an edge. With
  // `shifted`, the scale starts just below them, and so is finer where they are all alike.
  GradeScale(std::span<const double> sample, double limit, bool shifted);

  Grade grade(double length) const {
    const int32_t beyond = length > limit ? kNoEdge : 0;
    return std::max(grade_of_relative(static_cast<float>((length - origin) * factor)), beyond);
  }

  // A relative length is (length - origin) * factor.
  static int32_t grade_of_relative(float relative) {
    const int32_t steps = std::bit_cast<int32_t>(relative) >> kDropped;
    return std::min(steps - kLowest, kNoEdge - 1 - kMostSlack);
  }
  static simd::Pack<int32_t> grade_of_relative(simd::Pack<float> relative) {
    const auto steps = reinterpret_cast<simd::Pack<int32_t>>(relative) >> kDropped;
    return simd::min(steps - kLowest, simd::fill(kNoEdge - 1 - kMostSlack));
  }
  static float relative(Grade grade) { return std::bit_cast<float>((grade + kLowest) << kDropped); }

  static constexpr int kDropped = 12;
  static constexpr int32_t kLowest = (std::bit_cast<int32_t>(16.0f) >> kDropped) - kNoEdge;

  double limit, origin = 0, factor = 1;
};

// The grades of all pairs, each of which may be too low by slack() at most, unless it is kNoEdge.
// Rows are padded to whole words; there and on the diagonal is kNoEdge.
class GradeMatrix {
 public:
  // `sample` is from lengths.sample(). `rows` is the same lengths as a square matrix, or null.
  template <class T>
  static GradeMatrix of(const Lengths<T>& lengths, const T* rows, std::span<const double> sample,
                        double threshold, Budget& budget, Team& team);
  // From bounds on the distances, where those are tight enough.
  template <class T>
  static GradeMatrix of_rounded(const Points<T>& points, std::span<const double> sample,
                                double threshold, Budget& budget, Team& team);

  // What either of those adds to the progress for each tile, given the cost of a length.
  static uint64_t tile_steps(size_t cost) { return 64 + 2 * cost; }

  size_t size() const { return n_; }
  size_t stride() const { return stride_; }
  Grade slack() const { return slack_; }
  const GradeScale& scale() const { return scale_; }
  const Grade* operator[](size_t vertex) const { return &grades_[vertex * stride_]; }
  // A row that is about to be read up to `width`. It is asked for at once, since the processor
  // would not see the pattern until much of a short row had gone by.
  const Grade* whole(size_t vertex, size_t width) const {
    const Grade* row = (*this)[vertex];
    for (size_t i = 0; i < std::min<size_t>(width, 1024); i += 32) simd::prefetch(row + i);
    return row;
  }

 private:
  GradeMatrix(size_t n, GradeScale scale, Budget& budget);
  void store(Tile<Grade>& tile);

  size_t n_, stride_;
  Grade slack_ = 0;
  GradeScale scale_;
  Buffer<Grade> grades_;
};

}  // namespace isorips
