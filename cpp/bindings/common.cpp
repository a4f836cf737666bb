#include "bindings/common.hpp"

namespace isorips::bindings {

py::array make_array(const py::dtype& type, size_t size, size_t columns, const void* data,
                     py::handle owner) {
  py::array::ShapeContainer shape = columns ? py::array::ShapeContainer{size / columns, columns}
                                            : py::array::ShapeContainer{size};
  if (owner) return {type, std::move(shape), data, owner};
  py::array array(type, std::move(shape));
  if (size) std::memcpy(array.mutable_data(), data, array.nbytes());
  return array;
}

Budget make_budget(size_t limit) {
  static py::gil_safe_call_once_and_store<py::object> stored;
  const auto find = []() -> py::object {
    return py::module_::import("isorips._running").attr("worker_memory");
  };
  return Budget(limit, stored.call_once_and_store_result(find).get_stored()().cast<size_t>());
}

void run_with_team(int threads, const py::object& progress,
                   const std::function<void(Team&)>& work) {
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

}  // namespace isorips::bindings
