// Distances between diagrams.
#include <cmath>

#include "bindings/common.hpp"
#include "matching/distances.hpp"

namespace isorips::bindings {
namespace {

using matching::Diagram, matching::Diagrams, matching::Distance, matching::Pair, matching::Solver;

// Points and offsets.
using Flat = std::pair<Array<double>, Array<int64_t>>;

matching::Settings settings_of(const py::dict& named) {
  matching::Settings settings{};
  Fields(named)
      .read<"order">(settings.order)
      .read<"ground">(settings.ground)
      .read<"rtol">(settings.rtol)
      .read<"order_aware">(settings.order_aware)
      .read<"solver">(settings.solver)
      .refuse_others();
  require(settings.order >= 1, "order must be at least 1");
  require(settings.ground >= 1, "ground must be at least 1");
  require(settings.rtol >= 0 && std::isfinite(settings.rtol),
          "rtol must be finite and not negative");
  return settings;
}

Diagram points_of(const Array<double>& points, const Array<double>& other) {
  require(points.ndim() == 2 && other.ndim() == 2 && points.shape(1) == other.shape(1) &&
              (points.shape(1) == 2 || points.shape(1) == 4),
          "the diagrams must both have 2 columns, or both 4");
  return {points.data(), static_cast<size_t>(points.shape(0)),
          static_cast<size_t>(points.shape(1))};
}

Diagrams diagrams_of(const Flat& flat, const Flat& other, const char* name) {
  const Diagrams diagrams{points_of(flat.first, other.first), view(flat.second)};
  validate(diagrams, name);
  return diagrams;
}

Distance compare(const Array<double>& a, const Array<double>& b, const py::dict& options,
                 std::vector<Pair>* pairs) {
  const auto settings = settings_of(options);
  const Diagram first = points_of(a, b), second = points_of(b, a);
  validate(first, "the first diagram");
  validate(second, "the second diagram");
  Distance distance;
  run_released(1, py::none(), [&](Team& team) {
    distance = matching::distance(first, second, settings, pairs, team.monitor());
  });
  return distance;
}

double diagram_distance(const Array<double>& a, const Array<double>& b, const py::dict& options) {
  return compare(a, b, options, nullptr).value;
}

py::tuple diagram_matching(const Array<double>& a, const Array<double>& b,
                           const py::dict& options) {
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

Array<double> paired(const Flat& a, const Flat& b, const py::dict& options, int threads,
                     const py::object& progress) {
  const auto settings = settings_of(options);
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

Array<double> pairwise(const Flat& a, const py::object& other, const py::dict& options, int threads,
                       const py::object& progress) {
  const auto settings = settings_of(options);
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

}  // namespace

void bind_matching(py::module_& module) {
  add_enum<Solver>(module, "IntEnum", "Solver",
                   {{"AUTO", Solver::kAuto},
                    {"DENSE", Solver::kDense},
                    {"PATHS", Solver::kPaths},
                    {"AUCTION", Solver::kAuction},
                    {"LINE", Solver::kLine},
                    {"BAND", Solver::kBand}});
  module.def("diagram_distance", diagram_distance, "a"_a, "b"_a, "options"_a);
  module.def("diagram_matching", diagram_matching, "a"_a, "b"_a, "options"_a);
  module.def("paired_distances", paired, "a"_a, "b"_a, "options"_a, "threads"_a, "progress"_a);
  module.def("pairwise_distances", pairwise, "a"_a, "b"_a, "options"_a, "threads"_a, "progress"_a);
}

}  // namespace isorips::bindings
