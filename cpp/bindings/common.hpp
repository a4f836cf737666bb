// What every binding needs: arrays in and out, structs and enums by name, and a call that runs
// without the GIL.
//
// The bindings are compiled once, for the baseline, and linked into the module of each instruction
// set. So they hold no hot loop, and include no header whose types depend on the vector width.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <optional>
#include <span>

#include "support/buffer.hpp"

namespace isorips::bindings {

namespace py = pybind11;
using namespace py::literals;

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

// A new array of `size` values: flat, or as rows of `columns`. It holds a copy of `data`, unless
// that has an `owner`.
py::array make_array(const py::dtype& type, size_t size, size_t columns, const void* data,
                     py::handle owner = {});

// Hands a buffer to NumPy. A small one is quicker to copy than to give away.
template <class To, class From>
py::array to_array(Buffer<From>& buffer, size_t columns = 0) {
  static_assert(sizeof(To) == sizeof(From));
  const size_t size = buffer.size();
  const From* data = buffer.data();
  py::object owner;
  if (size > 512) owner = py::capsule(buffer.disown(), [](void* at) { std::free(at); });
  return make_array(py::dtype::of<To>(), size, columns, data, owner);
}

// A string literal as a template argument.
template <size_t kSize>
struct Name {
  constexpr Name(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize];
};

// Fills a struct from a dict. Keyword arguments would cost a small call several times as much.
class Fields {
 public:
  explicit Fields(const py::dict& dict) : dict_(dict) {}

  // An absent key leaves the field as it is.
  template <Name kName, class T>
  Fields& read(T& field) {
    static PyObject* const key = PyUnicode_InternFromString(kName.text);
    const py::handle value = PyDict_GetItem(dict_.ptr(), key);
    if (!value) return *this;
    ++found_;
    if constexpr (std::is_enum_v<T>) {
      field = static_cast<T>(value.cast<int>());
    } else {
      field = value.cast<T>();
    }
    return *this;
  }

  void refuse_others() const { require(found_ == dict_.size(), "an option has an unknown name"); }

 private:
  const py::dict& dict_;
  size_t found_ = 0;
};

// Adds a class of Python's `enum` module; `kind` is "IntEnum" or "IntFlag". Its members are plain
// integers, so they serve the module of any instruction set.
template <class Enum>
void add_enum(py::module_& module, const char* kind, const char* name,
              std::initializer_list<std::pair<const char*, Enum>> members) {
  py::dict values;
  for (const auto& [label, value] : members) values[label] = static_cast<int>(value);
  module.attr(name) =
      py::module_::import("enum").attr(kind)(name, values, "module"_a = module.attr("__name__"));
}

// A budget that also heeds the limit of the Dask worker, if any, that runs this call.
Budget make_budget(size_t limit = 0);

// Runs work(team) with the GIL released. Signals are handled meanwhile, and `progress`, unless it
// is None, is called with (done, total) now and then and at the end.
void run_with_team(int threads, const py::object& progress, const std::function<void(Team&)>& work);

template <class Work>
void run_released(int threads, const py::object& progress, const Work& work) {
  run_with_team(threads, progress, std::cref(work));
}

void bind_batches(py::module_& module);
void bind_matching(py::module_& module);
void bind_rips(py::module_& module);
void bind_tables(py::module_& module);
void bind_text(py::module_& module);

}  // namespace isorips::bindings
