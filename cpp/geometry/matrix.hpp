// A caller's distance matrix, square or condensed: checked once, then read as lengths.
#pragma once

#include <span>
#include <string>

#include "geometry/inputs.hpp"
#include "geometry/lengths.hpp"
#include "support/buffer.hpp"

namespace isorips {

// A few hundred entries of a square matrix, from all over it and off its diagonal.
template <class T>
std::vector<double> sample_entries(const T* values, size_t n) {
  std::vector<double> sample;
  for (uint64_t k = 1; k <= std::min<size_t>(n * n, 512); ++k) {
    const size_t at = (k * 0x9E3779B97F4A7C15 >> 8) % (n * n);
    if (at / n != at % n) sample.push_back(values[at]);
  }
  return sample;
}

// Decides whether two entries for one pair differ by more than rounding.
class Tolerance {
 public:
  // `sample` holds some of the entries, and sets the scale below which all is rounding.
  explicit Tolerance(std::vector<double> sample);
  bool conflict(double a, double b) const;
  [[noreturn]] static void refuse(size_t i, size_t j, double a, double b);

 private:
  // Just over one unit in the fifth digit: matrices are often saved as text with five.
  static constexpr double kRelative = 1.25e-4;
  double scale_ = 0;
};

[[noreturn]] void refuse_nan(size_t i, size_t j);

template <class T>
class CheckedMatrix final : public Lengths<T> {
 public:
  explicit CheckedMatrix(Budget& budget) : births_(budget) {}

  void reset(const Matrix<T>& matrix, Team& team);
  // In place of reset(), for a symmetric matrix whose diagonal is to be ignored.
  void trust(const Matrix<T>& matrix) {
    matrix_ = matrix, layout_ = Layout::kSymmetric, raised_ = false;
    births_.assign(matrix.size, 0);
  }

  size_t size() const override { return matrix_.size; }
  size_t cost() const override { return 2; }
  // No length is less than the births of its ends.
  void fill(Tile<T>& tile, Pacer& pacer) const override;
  void gather(Vertex from, std::span<const Vertex> to, double* out) const override;

  std::span<const double> births() const { return births_; }
  // The caller's own rows, if off the diagonal they are just what fill() gives; otherwise null.
  const T* rows() const {
    return layout_ == Layout::kSymmetric && !raised_ ? matrix_.values : nullptr;
  }
  // Entries from one vertex to a tile's columns, before they are raised to the births.
  void distances(size_t from, size_t column, T (&out)[kTile]) const;

 private:
  enum class Layout { kCondensed, kSymmetric, kUpper, kLower, kUnion };

  T entry(size_t i, size_t j) const;
  void check_condensed(Team& team);
  void check_square(Team& team);
  void check_agreement(Team& team, bool both_filled) const;

  Matrix<T> matrix_{};
  Layout layout_ = Layout::kSymmetric;
  bool raised_ = false;  // some entry lies below a birth
  Buffer<double> births_;
};

}  // namespace isorips
