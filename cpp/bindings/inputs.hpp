// Arrays and settings as the engine takes them. Shapes are checked here, so that no call can read
// out of bounds; the messages that users see come from the Python layer.
#pragma once

#include "bindings/common.hpp"
#include "rips/batch.hpp"

namespace isorips::bindings {

// The fields of isorips._settings.Settings.
struct Settings {
  explicit Settings(const py::tuple& packed)
      : threads(packed[6].cast<int>()),
        memory_limit(packed[7].cast<size_t>()),
        progress(packed[8]) {
    const int metric = packed[4].cast<int>();
    precomputed = metric < 0;
    options = {.maxdim = packed[0].cast<size_t>(),
               .threshold = packed[1].cast<double>(),
               .prime = packed[2].cast<uint16_t>(),
               .sequence_edges = packed[3].cast<bool>(),
               .metric = static_cast<Metric>(std::max(metric, 0)),
               .route = packed[5].cast<unsigned>()};
    require(options.prime >= 2, "the field needs a prime");
  }

  Options options;
  bool precomputed;
  int threads;
  size_t memory_limit;
  py::object progress;
};

template <class Work>
auto with_precision(const py::array& array, Work&& work) {
  return array.itemsize() == 4 ? work(float{}) : work(double{});
}

template <class T>
bool is_readable(const py::array& array) {
  return py::isinstance<Array<T>>(array) &&
         (reinterpret_cast<uintptr_t>(array.data()) % alignof(T) == 0 || array.size() == 0);
}

template <class T>
const T* data_of(const py::array& array) {
  require(is_readable<T>(array),
          "arrays must be contiguous, aligned, and of one floating-point type");
  return static_cast<const T*>(array.data());
}

template <class T>
Cloud<T> as_cloud(const py::array& array) {
  require(array.ndim() == 2, "points must be a 2-D array");
  require(size_t(array.shape(0)) <= kMaxVertices, "too many points");
  return {data_of<T>(array), nullptr, size_t(array.shape(0)), size_t(array.shape(1))};
}

template <class T>
Matrix<T> as_matrix(const py::array& array) {
  if (array.ndim() == 1) {
    const size_t n = std::llround((1 + std::sqrt(1 + 8.0 * array.size())) / 2);
    require(n * (n - 1) / 2 == size_t(array.size()),
            "a condensed matrix of n points must have n * (n - 1) / 2 entries");
    return {data_of<T>(array), n, true};
  }
  require(array.ndim() == 2 && array.shape(0) == array.shape(1), "a matrix must be square");
  return {data_of<T>(array), size_t(array.shape(0)), false};
}

// Hands a buffer to NumPy without a copy, as rows of `columns` values, or flat.
template <class To, class From>
py::array to_array(Buffer<From>& buffer, size_t columns = 0) {
  static_assert(sizeof(To) == sizeof(From));
  std::vector<size_t> shape{buffer.size()};
  if (columns) shape = {buffer.size() / columns, columns};
  if (buffer.empty()) return Array<To>(shape);
  const auto* data = reinterpret_cast<const To*>(buffer.data());
  return Array<To>(shape, data, py::capsule(buffer.disown(), [](void* at) { std::free(at); }));
}

}  // namespace isorips::bindings
