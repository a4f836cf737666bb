#include "bindings/common.hpp"
#include "support/number_rows.hpp"

namespace isorips::bindings {
namespace {

// A row for each line, padded with NaN, or None if a line is declined.
py::object parse_table(const py::tuple& texts, char separator, const Array<bool>& skipped,
                       int threads) {
  const RowFormat format{separator, view(skipped)};
  std::vector<std::string_view> lines;
  for (const py::handle text : texts) lines.push_back(text.cast<std::string_view>());
  const size_t width = widest_row(lines, format);
  make_budget().charge(lines.size() * width * sizeof(double));
  Array<double> table({lines.size(), width});
  double* values = table.mutable_data();
  bool plain = false;
  run_released(threads, py::none(),
               [&](Team& team) { plain = parse_rows(lines, format, width, values, team); });
  return plain ? py::object(table) : py::none();
}

}  // namespace

void bind_tables(py::module_& module) {
  module.def("parse_table", &parse_table, py::arg("lines"), py::arg("separator"),
             py::arg("skipped"), py::arg("threads"));
}

}  // namespace isorips::bindings
