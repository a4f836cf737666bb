// What every binding needs: arrays in and out, and a call that runs without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <span>

#include "support/team.hpp"

namespace isorips::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

inline void require(bool condition, const char* message) {
  if (!condition) throw py::value_error(message);
}

// Runs work(team) with the GIL released. Signals are handled meanwhile, and `progress`, unless it
// is None, is called with (done, total) now and then and at the end.
template <class Work>
void run_released(int threads, const py::object& progress, Work&& work) {
  Monitor monitor([&progress](uint64_t done, uint64_t total) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(done, total);
  });
  {
    const py::gil_scoped_release released;
    Team team(monitor, threads);
    work(team);
  }
  if (!progress.is_none()) monitor.report();
}

void bind_rips(py::module_& module);
void bind_batches(py::module_& module);
void bind_matching(py::module_& module);
void bind_ripser(py::module_& module);
void bind_search(py::module_& module);
void bind_tables(py::module_& module);
void bind_transport(py::module_& module);

}  // namespace isorips::bindings
