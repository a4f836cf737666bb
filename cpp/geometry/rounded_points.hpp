// Wide points rounded to 16-bit integers, whose inner products are exact and several times cheaper
// than distances. They give proven bounds on the Euclidean distances of the points themselves.
//
// With x = s q + e for each centred point, the triangle inequality puts |x - y| within |e_x| +
// |e_y| of |s_x q_x - s_y q_y|, whose square is two norms less twice an inner product.
#pragma once

#include "geometry/points.hpp"

namespace isorips {

class RoundedPoints {
 public:
  template <class T>
  RoundedPoints(const Points<T>& points, Budget& budget, Team& team);

  // Bounds and errors are multiples of this.
  double unit() const { return unit_; }
  float mean_error() const { return mean_error_; }

  // Fills both tiles, at the position of `low`.
  void fill(Tile<float>& low, Tile<float>& high) const;

 private:
  size_t pairs_;  // of coordinates, each in one 32-bit word
  double unit_ = 1;
  float mean_error_ = 0;
  Buffer<int32_t> panels_;
  Buffer<float> scales_, squares_, errors_;  // s, |s q|^2 and |e|
};

}  // namespace isorips
