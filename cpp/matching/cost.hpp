// The cost of moving a point: (scale * ground distance) ^ order, for a run of targets at once.
// The scale applies to differences, so a large offset loses nothing. A cost may overflow to
// infinity, and is never NaN.
#pragma once

#include <array>

#include "matching/lanes.hpp"
#include "support/monitor.hpp"

namespace isorips::matching {

inline constexpr size_t kMaxDims = 4;
using Point = std::array<double, kMaxDims>;

// Coordinate k of target j is at data[k * stride + j]. Boxes have their low corners in the first
// `dims` coordinates and their high corners in the next.
struct Targets {
  const double* data;
  size_t stride;
};

// Turns a sum of costs back into a length.
inline double root(double total, double order) {
  return order == 1 ? total : order == 2 ? std::sqrt(total) : std::pow(total, 1 / order);
}

class Cost {
 public:
  Cost(size_t dims, double order, double ground, double scale);
  // The ground distance itself, safe from overflow and underflow.
  static Cost length(size_t dims, double ground) { return {dims, 1, ground, 0}; }

  size_t dims() const { return dims_; }
  double order() const { return order_; }
  double scale() const { return scale_; }

  // These read and write whole vectors: `count` is rounded up to a multiple of kLanes.
  void to_points(const Point& from, Targets points, size_t count, double* out) const {
    points_(*this, from, points, count, out);
  }
  void to_points(const Point& from, Targets points, size_t count, double* out, Pacer& pacer) const {
    constexpr size_t kPiece = 1 << 14;
    for (size_t first = 0; first < count; first += kPiece) {
      const size_t piece = std::min(count - first, kPiece);
      to_points(from, {points.data + first, points.stride}, piece, out + first);
      pacer.spend(4 * piece);
    }
  }
  void to_boxes(const Point& from, Targets boxes, size_t count, double* out) const {
    boxes_(*this, from, boxes, count, out);
  }

 private:
  friend struct Kernels;
  using Kernel = void (*)(const Cost&, const Point&, Targets, size_t, double*);

  size_t dims_;
  double order_, ground_, scale_;
  Kernel points_, boxes_;
};

}  // namespace isorips::matching
