#include <tuple>

#include "bindings/common.hpp"
#include "matching/batch.hpp"

namespace isorips::bindings {
namespace {

using namespace matching;

// Order, ground, rtol, whether order-aware, and the solver's number.
using Options = std::tuple<double, double, double, bool, int>;
// Points and offsets.
using Flat = std::pair<Array<double>, Array<int64_t>>;

Settings settings_of(const Options& options) {
  const auto [order, ground, rtol, order_aware, solver] = options;
  require(order >= 1, "order must be at least 1");
  require(ground >= 1, "ground must be at least 1");
  require(rtol >= 0 && rtol < kInfinity, "rtol must be finite and not negative");
  return {order, ground, rtol, order_aware, static_cast<Solver>(solver)};
}

Diagram points_of(const Array<double>& points, const Array<double>& other) {
  require(points.ndim() == 2 && other.ndim() == 2 && points.shape(1) == other.shape(1) &&
              (points.shape(1) == 2 || points.shape(1) == kMaxDims),
          "the diagrams must both have 2 columns, or both 4");
  return {points.data(), static_cast<size_t>(points.shape(0)),
          static_cast<size_t>(points.shape(1))};
}

Diagrams diagrams_of(const Flat& flat, const Flat& other, const char* name) {
  const Diagrams diagrams{points_of(flat.first, other.first), view(flat.second)};
  validate(diagrams, name);
  return diagrams;
}

Distance compare(const Array<double>& a, const Array<double>& b, const Options& options,
                 std::vector<Pair>* pairs) {
  const Settings settings = settings_of(options);
  const Diagram first = points_of(a, b), second = points_of(b, a);
  validate(first, "the first diagram");
  validate(second, "the second diagram");
  Distance distance;
  run_released(1, py::none(), [&](Team& team) {
    distance = Matcher(settings, team.monitor()).compare(first, second, pairs);
  });
  return distance;
}

double diagram_distance(const Array<double>& a, const Array<double>& b, const Options& options) {
  return compare(a, b, options, nullptr).value;
}

py::tuple diagram_matching(const Array<double>& a, const Array<double>& b, const Options& options) {
  std::vector<Pair> pairs;
  const Distance distance = compare(a, b, options, &pairs);
  Array<int64_t> rows({pairs.size(), size_t{2}});
  Array<double> lengths(pairs.size());
  for (size_t k = 0; k < pairs.size(); ++k) {
    rows.mutable_at(k, 0) = pairs[k].a;
    rows.mutable_at(k, 1) = pairs[k].b;
    lengths.mutable_at(k) = pairs[k].length;
  }
  return py::make_tuple(distance.value, distance.lower_bound, rows, lengths);
}

Array<double> paired(const Flat& a, const Flat& b, const Options& options, int threads,
                     const py::object& progress) {
  const Settings settings = settings_of(options);
  const Diagrams first = diagrams_of(a, b, "A"), second = diagrams_of(b, a, "B");
  if (first.size() != second.size()) {
    throw py::value_error("A has " + std::to_string(first.size()) + " diagrams, but B has " +
                          std::to_string(second.size()));
  }
  Array<double> result(first.size());
  double* out = result.mutable_data();
  run_released(threads, progress,
               [&](Team& team) { paired_distances(first, second, settings, out, team); });
  return result;
}

Array<double> pairwise(const Flat& a, const py::object& other, const Options& options, int threads,
                       const py::object& progress) {
  const Settings settings = settings_of(options);
  const bool mutual = other.is_none();
  const Flat b = mutual ? a : other.cast<Flat>();
  const Diagrams first = diagrams_of(a, b, "A"), second = diagrams_of(b, a, "B");
  Array<double> result({first.size(), second.size()});
  double* out = result.mutable_data();
  run_released(threads, progress, [&](Team& team) {
    mutual ? mutual_distances(first, settings, out, team)
           : cross_distances(first, second, settings, out, team);
  });
  return result;
}

Array<int32_t> assignment_costs(const Array<double>& costs, int threads) {
  require(costs.ndim() == 3 && costs.shape(1) == costs.shape(2), "costs must be (k, n, n)");
  const size_t count = costs.shape(0), n = costs.shape(1);
  Array<int32_t> columns({count, n});
  int32_t* out = columns.mutable_data();
  run_released(threads, py::none(),
               [&](Team& team) { assign_all(costs.data(), count, n, out, team); });
  return columns;
}

}  // namespace

void bind_matching(py::module_& module) {
  module.def("diagram_distance", diagram_distance);
  module.def("diagram_matching", diagram_matching);
  module.def("paired_distances", paired);
  module.def("pairwise_distances", pairwise);
  module.def("assignment_costs", assignment_costs, py::arg("costs"), py::arg("threads"));
}

}  // namespace isorips::bindings
