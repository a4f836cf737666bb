// The kinds of input, as views of the caller's arrays, and the checks for input that is well formed
// but cannot be what its caller meant.
#pragma once

#include <cstdint>
#include <span>
#include <variant>

namespace isorips {

enum class Metric { kEuclidean, kSquaredEuclidean, kCosine, kManhattan, kPrecomputed };

// Rows of a table: `rows[0 .. size)`, or the first `size` when that is null.
template <class T>
struct Cloud {
  const T* table;
  const int64_t* rows;
  size_t size, dimension;

  const T* row(size_t i) const { return table + (rows ? rows[i] : i) * dimension; }
};

template <class T>
struct Matrix {
  const T* values;
  size_t size;
  bool condensed;
};

// The stored entries of a sparse matrix, in any order and perhaps repeated.
template <class T>
struct Entries {
  size_t size;
  std::span<const int32_t> rows, columns;
  std::span<const T> values;
};

template <class T>
using AnyInput = std::variant<Cloud<T>, Matrix<T>, Entries<T>>;

// Throws if the points form a square, symmetric array with a zero diagonal, all within rounding.
// An array of zeros passes, since it means the same as points and as distances.
template <class T>
void refuse_distances_as_points(const Cloud<T>& cloud);

// A vertex with inf on the diagonal is never born, and its edges vanish with it. That is how
// lengths such as 1 / weight come out, so this throws if such a vertex has a finite edge and either
// no vertex is born or `allow_some` is false.
template <class T>
void refuse_unborn_vertices(const AnyInput<T>& input, bool allow_some);

}  // namespace isorips
