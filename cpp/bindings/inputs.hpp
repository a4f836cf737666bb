// Arrays and settings as the engine takes them. Shapes are checked here, so that no call can read
// out of bounds; the messages that users see come from the Python layer.
#pragma once

#include <cmath>

#include "bindings/common.hpp"
#include "rips/batch.hpp"

namespace isorips::bindings {

struct Settings {
  explicit Settings(const py::dict& named) {
    Fields(named)
        .read<"maxdim">(options.maxdim)
        .read<"threshold">(options.threshold)
        .read<"coeff">(options.prime)
        .read<"sequence_edges">(options.sequence_edges)
        .read<"metric">(options.metric)
        .read<"metric_given">(options.metric_given)
        .read<"route">(options.route)
        .read<"threads">(threads)
        .read<"memory_limit">(memory_limit)
        .read<"progress">(progress)
        .refuse_others();
    require(options.prime >= 2 && options.prime <= UINT16_MAX, "the field needs a small prime");
  }

  bool precomputed() const { return options.metric == Metric::kPrecomputed; }

  Options options;
  int threads = 1;
  size_t memory_limit = 0;
  py::object progress = py::none();
};

// One call into the engine: its settings, and a budget that outlives its results.
struct Call : Settings {
  using Settings::Settings;

  // Returns work(team), which runs without the GIL.
  template <class Work>
  auto run(Work work) {
    std::optional<std::invoke_result_t<Work, Team&>> result;
    run_released(threads, progress, [&](Team& team) { result.emplace(work(team)); });
    return std::move(*result);
  }

  Budget budget = make_budget(memory_limit);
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

// The array whose precision an input has. A sparse matrix is (size, rows, columns, values).
inline py::array values_of(const py::object& input) {
  if (py::isinstance<py::tuple>(input)) return input.cast<py::tuple>()[3].cast<py::array>();
  return input.cast<py::array>();
}

template <class T>
std::span<const T> span_of(const py::object& array) {
  require(py::isinstance<py::array>(array), "not an array");
  const auto typed = py::reinterpret_borrow<py::array>(array);
  return {data_of<T>(typed), size_t(typed.size())};
}

template <class T>
AnyInput<T> as_input(const py::object& input, const Settings& settings) {
  if (py::isinstance<py::array>(input)) {
    if (settings.precomputed()) return as_matrix<T>(input);
    return as_cloud<T>(input);
  }
  const auto parts = input.cast<py::tuple>();
  const Entries<T> entries{parts[0].cast<size_t>(), span_of<int32_t>(parts[1]),
                           span_of<int32_t>(parts[2]), span_of<T>(parts[3])};
  require(entries.size <= kMaxVertices && entries.rows.size() == entries.values.size() &&
              entries.columns.size() == entries.values.size(),
          "not the entries of a sparse matrix");
  return entries;
}

// Lists, by dimension, of the diagrams, birth edges and death edges.
template <class T>
py::tuple bars_to_python(std::vector<BarColumns<T>>& columns) {
  py::list diagrams, birth_edges, death_edges;
  for (BarColumns<T>& own : columns) {
    diagrams.append(to_array<T>(own.values, 2));
    birth_edges.append(to_array<int32_t>(own.birth_edges, 2));
    death_edges.append(to_array<int32_t>(own.death_edges, 2));
  }
  return py::make_tuple(diagrams, birth_edges, death_edges);
}

}  // namespace isorips::bindings
