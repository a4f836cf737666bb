#include "text/gsdm.hpp"

#include <numeric>
#include <random>

#include "text/rows.hpp"

namespace isorips::text {
namespace {

// A start costs about n^3, and there are as many as fit in this. More find lower misfits.
constexpr double kStartsWork = 1 << 17;
constexpr double kMaxStarts = 128;
// A descent ends after about this many operations, which only hundreds of points reach.
constexpr double kDescentWork = 1ull << 31;
// Nor does it outlast so many times n^3, which only rounding that cycles would reach.
constexpr double kDescentSweeps = 512;
// A gain below this share of the matrices' squared size is rounding, and could cycle.
constexpr double kRounding = 1e-12;

void sort_rows(std::vector<double>& matrix, size_t size) {
  for (auto row = matrix.begin(); row != matrix.end(); row += size) std::sort(row, row + size);
}

double squared_gap(const double* a, const double* b, size_t size) {
  double sum = 0;
  for (size_t k = 0; k < size; ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

}  // namespace

void Reorderer::Points::arrange() {
  const size_t n = order.size();
  matrix.resize(n * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) matrix[i * n + j] = given[order[i] * n + order[j]];
  }
}

void Reorderer::Points::exchange(size_t u, size_t v) {
  const size_t n = order.size();
  std::swap(order[u], order[v]);
  std::swap_ranges(&matrix[u * n], &matrix[u * n] + n, &matrix[v * n]);
  for (size_t i = 0; i < n; ++i) std::swap(matrix[i * n + u], matrix[i * n + v]);
}

// Orders the points by their sorted distances, and equals by their distances to those before them.
void Reorderer::sort_points(Points& points, const double* given, size_t n) {
  points.given = given;
  scratch_.assign(given, given + n * n);
  sort_rows(scratch_, n);
  Order& order = points.order;
  order.resize(n);
  std::iota(order.begin(), order.end(), 0);
  const auto profile = [&](size_t point) { return scratch_.data() + point * n; };
  const auto before = [&](size_t a, size_t b) {
    return std::lexicographical_compare(profile(a), profile(a + 1), profile(b), profile(b + 1));
  };
  std::sort(order.begin(), order.end(), before);
  for (auto place = order.begin(), end = place; place != order.end(); ++place) {
    if (place == end) end = std::upper_bound(place, order.end(), *place, before);
    const auto nearer = [&](size_t a, size_t b) {
      for (auto placed = order.begin(); placed != place; ++placed) {
        const double x = given[a * n + *placed], y = given[b * n + *placed];
        if (x != y) return x < y;
      }
      return false;
    };
    std::iter_swap(place, std::min_element(place, end, nearer));
  }
  points.arrange();
}

void Reorderer::enlarge(Pacer& pacer) {
  const size_t n = large_.order.size(), m = small_.order.size();
  enlarged_ = small_.matrix;
  if (m == n) return;
  enlarged_.resize(n * n);
  scratch_.resize(n * m);
  multiply(small_.matrix.data(), zoom_t_.data(), m, m, n, scratch_.data(), pacer);
  multiply(zoom_, scratch_.data(), n, m, n, enlarged_.data(), pacer);
}

// The first start pairs the points whose sorted distances are alike.
void Reorderer::match_profiles(Pacer& pacer) {
  const size_t n = large_.order.size();
  enlarge(pacer);
  sort_rows(enlarged_, n);
  sort_rows(large_.matrix, n);
  scratch_.resize(n * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      scratch_[i * n + j] = squared_gap(&enlarged_[i * n], &large_.matrix[j * n], n);
    }
    pacer.spend(n * n);
  }
  Order chosen(n);
  assignment_.assign(scratch_.data(), n, chosen.data(), pacer);
  for (int32_t& point : chosen) point = large_.order[point];
  large_.order = chosen;
}

// Exchanges points of X until tr(G X G X) - 2 <B, X> falls no further. `residual_` is
// R = G X G - B, and `weighted_` is X G; without a zoom, G is the identity.
//
// With d = e_u - e_v and w = X d - (d'X d / 2) d, an exchange takes d w' + w d' from X. It changes
// the objective by 2 (d'G d)(w'G w) + 2 (d'G w)^2 - 4 d'R w.
template <bool kZoomed>
bool Reorderer::improve(Points& points, Pacer& pacer) {
  const size_t n = points.order.size();
  const double* const x = points.matrix.data();
  double* const r = residual_.data();
  for (Numbers* row : {&w_, &gw_, &gd_}) row->resize(n);
  double *const w = w_.data(), *const gw = kZoomed ? gw_.data() : w, *const gd = gd_.data();
  bool improved = false;
  for (bool again = true; again && work_left_ > 0; improved |= again) {
    again = false;
    for (size_t u = 0; u < n && work_left_ > 0; ++u) {
      for (size_t v = u + 1; v < n; ++v) {
        const double half = (x[u * n + u] + x[v * n + v]) / 2 - x[u * n + v];
        for (size_t k = 0; k < n; ++k) w[k] = x[u * n + k] - x[v * n + k];
        w[u] -= half;
        w[v] += half;
        if constexpr (kZoomed) {
          for (size_t k = 0; k < n; ++k) gd[k] = gram_[u * n + k] - gram_[v * n + k];
          for (size_t k = 0; k < n; ++k) {
            gw[k] = weighted_[u * n + k] - weighted_[v * n + k] - half * gd[k];
          }
        }
        const double dgd = kZoomed ? gd[u] - gd[v] : 2, dgw = gw[u] - gw[v];
        const double change = sum_of(
            n, [&](size_t k) { return w[k] * (dgd * gw[k] - 2 * (r[u * n + k] - r[v * n + k])); });
        if (!(change + dgw * dgw < -tolerance_)) continue;
        again = true;
        if constexpr (kZoomed) {
          for (size_t i = 0; i < n; ++i) {
            add_scaled(r + i * n, gw, -gd[i], n);
            add_scaled(r + i * n, gd, -gw[i], n);
            add_scaled(&weighted_[i * n], gd, -w[i], n);
          }
          add_scaled(&weighted_[u * n], gw, -1, n);
          add_scaled(&weighted_[v * n], gw, 1, n);
          work_left_ -= n * n;
          pacer.spend(n * n);
        } else {
          add_scaled(r + u * n, w, -1, n);
          add_scaled(r + v * n, w, 1, n);
          for (size_t i = 0; i < n; ++i) {
            r[i * n + u] -= w[i];
            r[i * n + v] += w[i];
          }
        }
        points.exchange(u, v);
      }
      work_left_ -= (n - u) * n;
      pacer.spend((n - u) * n);
    }
  }
  return improved;
}

// Improves the sides in turn, and returns the misfit.
double Reorderer::descend(Pacer& pacer) {
  const size_t n = large_.order.size(), m = small_.order.size();
  large_.arrange();
  small_.arrange();
  work_left_ = std::min(kDescentWork, kDescentSweeps * n * n * n);
  for (bool first = true;; first = false) {
    enlarge(pacer);
    residual_ = large_.matrix;
    add_scaled(residual_.data(), enlarged_.data(), -1, n * n);
    const bool moved = improve<false>(large_, pacer);
    const double misfit = squared_gap(large_.matrix.data(), enlarged_.data(), n * n);
    if (m == n || !(moved || first) || work_left_ <= 0) return misfit;
    // G S G - A'L A is A'(A S A' - L) A.
    add_scaled(enlarged_.data(), large_.matrix.data(), -1, n * n);
    multiply(enlarged_.data(), zoom_, n, n, m, scratch_.data(), pacer);
    multiply(zoom_t_.data(), scratch_.data(), m, n, m, residual_.data(), pacer);
    multiply(small_.matrix.data(), gram_.data(), m, m, m, weighted_.data(), pacer);
    if (!improve<true>(small_, pacer)) return misfit;
  }
}

void Reorderer::solve(const double* large, size_t n, const double* small, size_t m,
                      const double* zoom, int32_t* large_order, int32_t* small_order,
                      Pacer& pacer) {
  sort_points(large_, large, n);
  sort_points(small_, small, m);
  if (m == n && large_.matrix < small_.matrix) {  // nor does it matter which side came first
    std::swap(large_, small_);
    std::swap(large_order, small_order);
  }
  zoom_ = zoom;
  if (m != n) {
    zoom_t_.resize(n * m);
    for (size_t k = 0; k < n * m; ++k) zoom_t_[k % m * n + k / m] = zoom[k];
    gram_.resize(m * m);
    weighted_.resize(m * m);
    multiply(zoom_t_.data(), zoom, m, n, m, gram_.data(), pacer);
  }
  tolerance_ = 0;
  for (const Points* side : {&large_, &small_}) {
    for (const double value : side->matrix) tolerance_ += kRounding * value * value;
  }

  match_profiles(pacer);
  std::minstd_rand random;
  const int starts = std::clamp(kStartsWork / n / n / n, 1.0, kMaxStarts);
  double best = matching::kInfinity;
  for (int start = 0; start < starts && best > tolerance_; ++start) {
    // Later starts shake the best orders so far, by turns a little and thoroughly.
    for (Points* side : {&large_, &small_}) {
      if (start == 0) break;
      Order& order = side->order = side->best;
      for (size_t k = start % 2 ? 1 + order.size() / 8 : order.size(); k > 0; --k) {
        const size_t u = random() % order.size(), v = random() % order.size();
        std::swap(order[u], order[v]);
      }
    }
    if (const double misfit = descend(pacer); start == 0 || misfit < best - tolerance_) {
      best = misfit;
      large_.best = large_.order;
      small_.best = small_.order;
    }
  }
  std::copy_n(large_.best.begin(), n, large_order);
  std::copy_n(small_.best.begin(), m, small_order);
}

}  // namespace isorips::text
