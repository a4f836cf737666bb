// Orders of two point sets under which their distance matrices agree best.
//
// With L the larger matrix, S the smaller and A the enlargement, the misfit is |L - A S A'|^2, and
// each side's rows move together with its columns. That is a quadratic assignment, so the search is
// local: it exchanges two points of one side while that helps, from several starts. It begins by
// putting both sides in an order that their distances alone decide, and draws from a fixed seed.
// So its result does not depend on the order given.
#pragma once

#include <cstdint>
#include <vector>

#include "matching/wasserstein/dense.hpp"

namespace isorips::text {

class Reorderer {
 public:
  // `large` is n by n, `small` is m by m, and both are symmetric; `zoom` is n by m. The orders
  // name the point that takes each place.
  void solve(const double* large, size_t n, const double* small, size_t m, const double* zoom,
             int32_t* large_order, int32_t* small_order, Pacer& pacer);

 private:
  using Numbers = std::vector<double>;
  using Order = std::vector<int32_t>;

  struct Points {
    const double* given;
    Order order, best;
    Numbers matrix;  // in `order`

    void arrange();
    void exchange(size_t u, size_t v);
  };

  void sort_points(Points& points, const double* given, size_t size);
  void match_profiles(Pacer& pacer);
  double descend(Pacer& pacer);
  void enlarge(Pacer& pacer);
  template <bool kZoomed>
  bool improve(Points& points, Pacer& pacer);

  Points large_, small_;
  const double* zoom_ = nullptr;
  double tolerance_ = 0, work_left_ = 0;
  Numbers zoom_t_, gram_;  // A' and G = A'A
  Numbers enlarged_, residual_, weighted_, scratch_, w_, gw_, gd_;
  matching::DenseSolver assignment_;
};

}  // namespace isorips::text
