#include "bindings/common.hpp"
#include "support/system.hpp"

namespace isorips::bindings {
namespace {

void require_memory(size_t size, size_t limit) { make_budget(limit).charge(size); }

void bind_all(py::module_& module) {
  module.def("cpu_has_x86_64_v3", cpu_has_x86_64_v3);
  module.def(
      "cpu_quota", [](const std::string& root) { return cpu_quota(root).value_or(0); },
      "root"_a = "");
  module.def("available_memory", available_memory, "ceiling"_a, "root"_a);
  module.def("require_memory", require_memory, "size"_a, "limit"_a);
  bind_batches(module);
  bind_matching(module);
  bind_rips(module);
  bind_tables(module);
  bind_text(module);
}

}  // namespace
}  // namespace isorips::bindings

// Each module holds both entry points, and Python calls the one that its file is named after.
PYBIND11_MODULE(_core_baseline, module) { isorips::bindings::bind_all(module); }
PYBIND11_MODULE(_core_x86_64_v3, module) { isorips::bindings::bind_all(module); }
