// One input: points, a dense matrix, or a sparse one as (size, rows, columns, values).
#include "bindings/inputs.hpp"
#include "geometry/sampling.hpp"
#include "rips/ripser.hpp"
#include "rips/routes.hpp"

namespace isorips::bindings {
namespace {

py::tuple chains_to_python(ChainColumns& chains, size_t dimension) {
  return py::make_tuple(to_array<int64_t>(chains.bars), to_array<int64_t>(chains.ends),
                        to_array<int32_t>(chains.simplices, dimension + 1),
                        to_array<int32_t>(chains.coefficients));
}

py::tuple one_persistence(const py::object& data, const py::dict& settings,
                          const py::object& representatives) {
  std::optional<Wanted> wanted;
  if (!representatives.is_none()) {
    Wanted& counts = wanted.emplace();
    Fields(representatives)
        .read<"cocycles">(counts.cocycles)
        .read<"cycles">(counts.cycles)
        .refuse_others();
  }
  Call call(settings);
  return with_precision(values_of(data), [&]<class T>(T) -> py::tuple {
    const AnyInput<T> input = as_input<T>(data, call);
    Persistence<T> result = call.run(
        [&](Team& team) { return persistence(input, call.options, wanted, team, call.budget); });
    py::list found;
    for (size_t dimension = 0; dimension < result.representatives.size(); ++dimension) {
      RepresentativeColumns& own = result.representatives[dimension];
      found.append(py::make_tuple(to_array<int32_t>(own.birth_simplices, dimension + 1),
                                  to_array<int32_t>(own.death_simplices, dimension + 2),
                                  chains_to_python(own.cocycles, dimension),
                                  chains_to_python(own.cycles, dimension)));
    }
    return py::make_tuple(bars_to_python(result.bars), found);
  });
}

void refuse_distances(const py::array& points) {
  with_precision(points, [&]<class T>(T) { refuse_distances_as_points(as_cloud<T>(points)); });
}

py::tuple sample_farthest(const py::array& data, size_t count, const py::dict& settings) {
  Call call(settings);
  return with_precision(data, [&]<class T>(T) -> py::tuple {
    const AnyInput<T> input = as_input<T>(data, call);
    require(count <= std::visit([](const auto& own) { return own.size; }, input),
            "the sample is larger than the input");
    Array<int64_t> taken(count);
    Array<T> radii(count);
    const std::span taken_out(taken.mutable_data(), count);
    const std::span radii_out(radii.mutable_data(), count);
    run_released(call.threads, call.progress, [&](Team& team) {
      farthest_points(input, call.options.metric, taken_out, radii_out, team, call.budget);
    });
    return py::make_tuple(taken, radii);
  });
}

py::array distance_rows(const py::array& points, const py::object& rows, const py::dict& settings) {
  Call call(settings);
  std::optional<std::span<const int64_t>> chosen;
  if (!rows.is_none()) chosen = span_of<int64_t>(rows);
  return with_precision(points, [&]<class T>(T) -> py::array {
    const Cloud<T> cloud = as_cloud<T>(points);
    const size_t n = cloud.size, count = chosen ? chosen->size() : n;
    require(!chosen || std::ranges::all_of(*chosen, [&](size_t row) { return row < n; }),
            "no such point");
    call.budget.charge(std::min(count * n, SIZE_MAX / 16) * sizeof(T));
    Array<T> result({count, n});
    T* out = result.mutable_data();
    run_released(call.threads, call.progress, [&](Team& team) {
      write_distance_rows(cloud, call.options.metric, chosen, out, team, call.budget);
    });
    return result;
  });
}

py::tuple run_ripser(const py::object& data, const py::dict& settings, bool with_cocycles) {
  Call call(settings);
  ripser::Result result = with_precision(values_of(data), [&]<class T>(T) {
    const AnyInput<T> input = as_input<T>(data, call);
    return call.run([&](Team& team) {
      return ripser::run(input, call.options, with_cocycles, team, call.budget);
    });
  });
  py::list diagrams, cocycles;
  for (size_t width = 2; ripser::Dimension& own : result.dimensions) {
    diagrams.append(to_array<double>(own.diagram, 2));
    py::list arrays;
    for (size_t start = 0; const size_t end : own.ends) {
      arrays.append(make_array(py::dtype::of<int64_t>(), (end - start) * width, width,
                               own.cocycles.data() + start * width));
      start = end;
    }
    cocycles.append(arrays);
    ++width;
  }
  return py::make_tuple(diagrams, cocycles, result.edges ? py::cast(*result.edges) : py::none());
}

size_t ripser_edge_count(const py::array& points, const py::dict& settings) {
  Call call(settings);
  return with_precision(points, [&]<class T>(T) {
    const Cloud<T> cloud = as_cloud<T>(points);
    return call.run(
        [&](Team& team) { return ripser::count_edges(cloud, call.options, team, call.budget); });
  });
}

py::array ripser_lower_star(const py::array& image, const py::dict& settings) {
  require(image.ndim() == 2 && size_t(image.size()) <= kMaxVertices,
          "an image must be a 2-D array of fewer than 2**31 pixels");
  const auto pixels = span_of<double>(image);
  const size_t width = image.shape(1);
  Call call(settings);
  Buffer<double> diagram = call.run(
      [&](Team& team) { return ripser::lower_star_diagram(pixels, width, team, call.budget); });
  return to_array<double>(diagram, 2);
}

}  // namespace

void bind_rips(py::module_& module) {
  add_enum<Metric>(module, "IntEnum", "Metric",
                   {{"EUCLIDEAN", Metric::kEuclidean},
                    {"SQUARED_EUCLIDEAN", Metric::kSquaredEuclidean},
                    {"COSINE", Metric::kCosine},
                    {"MANHATTAN", Metric::kManhattan},
                    {"PRECOMPUTED", Metric::kPrecomputed}});
  add_enum<Route>(module, "IntFlag", "Route",
                  {{"LINKS", kLinks},
                   {"LOOPS", kLoops},
                   {"DENSE", kDense},
                   {"SPARSE", kSparse},
                   {"TREE", kTree},
                   {"TILES", kTiles},
                   {"MARKS", kMarks},
                   {"SET_ASIDE", kSetAside},
                   {"FOLLOW", kFollow},
                   {"ROUNDED", kRounded},
                   {"EXACT", kExact},
                   {"TRIANGLES", kTriangles}});
  module.def("persistence", one_persistence, "data"_a, "settings"_a, "representatives"_a);
  module.def("refuse_distances", refuse_distances, "points"_a);
  module.def("farthest_points", sample_farthest, "data"_a, "count"_a, "settings"_a);
  module.def("distance_rows", distance_rows, "points"_a, "rows"_a, "settings"_a);
  module.def("ripser", run_ripser, "data"_a, "settings"_a, "cocycles"_a);
  module.def("ripser_edge_count", ripser_edge_count, "points"_a, "settings"_a);
  module.def("ripser_lower_star", ripser_lower_star, "image"_a, "settings"_a);
}

}  // namespace isorips::bindings
