#include "bindings/common.hpp"
#include "support/simd.hpp"

PYBIND11_MODULE(ISORIPS_MODULE, module) {
  module.def("cpu_has_x86_64_v3", &isorips::simd::cpu_has_x86_64_v3);
  isorips::bindings::bind_rips(module);
  isorips::bindings::bind_batches(module);
  isorips::bindings::bind_matching(module);
  isorips::bindings::bind_ripser(module);
  isorips::bindings::bind_search(module);
  isorips::bindings::bind_tables(module);
  isorips::bindings::bind_transport(module);
}
