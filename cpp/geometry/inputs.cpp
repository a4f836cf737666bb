#include "geometry/inputs.hpp"

#include <cmath>
#include <stdexcept>

#include "geometry/matrix.hpp"

namespace isorips {
namespace {

// Each returns the first unborn vertex with a finite edge, or SIZE_MAX, and counts those unborn.
template <class T>
size_t find_unborn(const Cloud<T>&, size_t&) {
  return SIZE_MAX;
}

template <class T>
size_t find_unborn(const Matrix<T>& matrix, size_t& unborn) {
  const size_t n = matrix.condensed ? 0 : matrix.size;
  size_t first = SIZE_MAX;
  for (size_t i = 0; i < n; ++i) {
    if (matrix.values[i * n + i] != kInf<T>) continue;
    ++unborn;
    for (size_t j = 0; j < n && first == SIZE_MAX; ++j) {
      if (std::min(matrix.values[i * n + j], matrix.values[j * n + i]) < kInf<T>) first = i;
    }
  }
  return first;
}

template <class T>
size_t find_unborn(const Entries<T>& entries, size_t& unborn) {
  const auto& [n, rows, columns, values] = entries;
  std::vector<bool> is_unborn;
  for (size_t k = 0; k < values.size(); ++k) {
    if (values[k] != kInf<T> || rows[k] != columns[k] || size_t(rows[k]) >= n) continue;
    is_unborn.resize(n);
    unborn += !is_unborn[rows[k]];
    is_unborn[rows[k]] = true;
  }
  for (size_t k = 0; unborn && k < values.size(); ++k) {
    for (const size_t end : {rows[k], columns[k]}) {
      if (end < n && is_unborn[end] && values[k] < kInf<T>) return end;
    }
  }
  return SIZE_MAX;
}

}  // namespace

template <class T>
void refuse_distances_as_points(const Cloud<T>& cloud) {
  const size_t n = cloud.size;
  if (n != cloud.dimension || cloud.rows) return;
  const Tolerance tolerance(sample_entries(cloud.table, n));
  bool any_length = false;
  for (size_t i = 0; i < n; ++i) {
    const T birth = cloud.row(i)[i];
    if (!std::isfinite(birth) || tolerance.conflict(birth, 0)) return;
    for (size_t j = 0; j < i; ++j) {
      if (tolerance.conflict(cloud.row(i)[j], cloud.row(j)[i])) return;
      any_length |= cloud.row(i)[j] != 0;
    }
  }
  if (!any_length) return;
  throw std::invalid_argument(
      "this array is square and symmetric with a zero diagonal, as a distance matrix is: pass "
      "metric='precomputed' if it holds distances, or metric='euclidean' if it holds points");
}

template <class T>
void refuse_unborn_vertices(const AnyInput<T>& input, bool allow_some) {
  std::visit(
      [=](const auto& own) {
        size_t unborn = 0;
        const size_t vertex = find_unborn(own, unborn);
        if (vertex == SIZE_MAX || (allow_some && unborn < own.size)) return;
        throw std::invalid_argument(
            "the matrix has inf on its diagonal, so vertex " + std::to_string(vertex) +
            " would never be born and its edges would be lost; the diagonal gives vertex births, "
            "so set it to 0");
      },
      input);
}

template void refuse_distances_as_points(const Cloud<float>&);
template void refuse_distances_as_points(const Cloud<double>&);
template void refuse_unborn_vertices(const AnyInput<float>&, bool);
template void refuse_unborn_vertices(const AnyInput<double>&, bool);

}  // namespace isorips
