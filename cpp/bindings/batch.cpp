// Many inputs at once: a list of arrays, or (table, rows or None, offsets), or for matrices
// (values, sizes, starts).
#include "bindings/inputs.hpp"

namespace isorips::bindings {
namespace {

template <class Input>
Items<Input> from_list(const py::list& arrays, Input (*convert)(const py::array&)) {
  std::vector<Input> inputs;
  for (const py::handle item : arrays) {
    try {
      require(py::isinstance<py::array>(item), "not an array");
      inputs.push_back(convert(py::reinterpret_borrow<py::array>(item)));
    } catch (const std::invalid_argument& error) {
      throw ItemError(inputs.size(), error.what());
    }
  }
  return {arrays.size(), [inputs = std::move(inputs)](size_t i) { return inputs[i]; }};
}

template <class T>
Items<Cloud<T>> as_clouds(const py::object& source) {
  if (py::isinstance<py::list>(source)) return from_list(source, &as_cloud<T>);
  const auto parts = source.cast<py::tuple>();
  const Cloud<T> table = as_cloud<T>(parts[0]);
  const bool gathered = !parts[1].is_none();
  const auto rows = gathered ? span_of<int64_t>(parts[1]) : std::span<const int64_t>{};
  const auto offsets = span_of<int64_t>(parts[2]);
  require(std::ranges::all_of(rows, [&](size_t row) { return row < table.size; }),
          "rows must lie from 0 up to the length of the table");
  require(!offsets.empty() && offsets[0] >= 0 && std::ranges::is_sorted(offsets) &&
              size_t(offsets.back()) <= (gathered ? rows.size() : table.size),
          "offsets must not decrease, and must lie from 0 to the number of rows");
  return {offsets.size() - 1, [=](size_t i) {
            const size_t size = offsets[i + 1] - offsets[i];
            if (gathered)
              return Cloud<T>{table.table, rows.data() + offsets[i], size, table.dimension};
            return Cloud<T>{table.table + offsets[i] * table.dimension, nullptr, size,
                            table.dimension};
          }};
}

template <class T>
Items<Matrix<T>> as_matrices(const py::object& source) {
  if (py::isinstance<py::list>(source)) return from_list(source, &as_matrix<T>);
  const auto parts = source.cast<py::tuple>();
  const auto flat = parts[0].cast<py::array>();
  const T* values = data_of<T>(flat);
  const auto sizes = span_of<int64_t>(parts[1]), starts = span_of<int64_t>(parts[2]);
  require(starts.size() == sizes.size() + 1, "there must be one start more than there are sizes");
  for (size_t i = 0; i < sizes.size(); ++i) {
    require(size_t(sizes[i]) <= kMaxVertices && starts[i] >= 0 &&
                starts[i] <= flat.size() - sizes[i] * sizes[i],
            "a matrix lies outside the values");
  }
  return {sizes.size(),
          [=](size_t i) { return Matrix<T>{values + starts[i], size_t(sizes[i]), false}; }};
}

// The array whose precision the whole batch has.
py::array leading_array(const py::sequence& source) {
  return source.size() ? source[0].cast<py::array>() : Array<double>(0);
}

// Whether these are plain 2-D arrays that the core can read as they are.
bool are_ready(const py::list& items) {
  if (items.empty() || !py::isinstance<py::array>(items[0])) return false;
  return with_precision(leading_array(items), [&]<class T>(T) {
    const py::type plain = py::type::of(Array<T>());
    for (const py::handle item : items) {
      if (!py::type::handle_of(item).is(plain)) return false;
      const auto array = py::reinterpret_borrow<py::array>(item);
      if (array.ndim() != 2 || !is_readable<T>(array)) return false;
    }
    return true;
  });
}

py::tuple batch_persistence(const py::sequence& source, const py::dict& settings) {
  Call call(settings);
  return with_precision(leading_array(source), [&]<class T>(T) -> py::tuple {
    const auto run = [&](const auto& items) {
      return call.run(
          [&](Team& team) { return run_batch<T>(items, call.options, team, call.budget); });
    };
    BatchBars<T> bars =
        call.precomputed() ? run(as_matrices<T>(source)) : run(as_clouds<T>(source));
    py::list offsets;
    for (Buffer<int64_t>& own : bars.offsets) offsets.append(to_array<int64_t>(own));
    return py::make_tuple(bars_to_python(bars.columns), offsets);
  });
}

py::tuple batch_matrices(const py::sequence& source, const py::dict& settings) {
  Call call(settings);
  return with_precision(leading_array(source), [&]<class T>(T) -> py::tuple {
    const auto clouds = as_clouds<T>(source);
    auto [values, sizes, starts] = call.run(
        [&](Team& team) { return distance_matrices(clouds, call.options, team, call.budget); });
    return py::make_tuple(to_array<T>(values), to_array<int64_t>(sizes), to_array<int64_t>(starts));
  });
}

void check_clouds(const py::sequence& source) {
  with_precision(leading_array(source), [&]<class T>(T) { as_clouds<T>(source); });
}

void translate_item_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ItemError& error) {
    const py::object type = py::module_::import("isorips._inputs").attr("ItemError");
    py::set_error(type, type(error.item, error.what()));
  }
}

}  // namespace

void bind_batches(py::module_& module) {
  py::register_local_exception_translator(translate_item_error);
  module.def("batch_persistence", batch_persistence, "source"_a, "settings"_a);
  module.def("distance_matrices", batch_matrices, "source"_a, "settings"_a);
  module.def("are_ready", are_ready, "items"_a);
  module.def("check_clouds", check_clouds, "source"_a);
}

}  // namespace isorips::bindings
