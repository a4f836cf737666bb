#include "rips/ripser.hpp"

#include <cfloat>

#include "rips/engine.hpp"
#include "rips/lower_star.hpp"
#include "rips/representatives/representatives.hpp"

namespace isorips::ripser {
namespace {

// The greatest length that is within `bound` once both are rounded.
double widened(double bound) {
  if (std::abs(bound) >= FLT_MAX) return std::copysign(kInf<double>, bound);
  const float rounded = static_cast<float>(bound);
  const double halfway = (double{rounded} + std::nextafter(rounded, FLT_MAX)) / 2;
  return static_cast<float>(halfway) == rounded ? halfway : std::nextafter(halfway, -kInf<double>);
}

// Drops the bars that rounding closes, moves those of H0 to `components`, and sorts the others by
// dimension and descending birth.
void arrange(Buffer<Bar>& bars, Buffer<Bar>& components) {
  double largest = 0;
  for (const Bar& bar : bars) {
    for (const double end : {bar.birth.length, bar.death.length}) {
      if (std::isfinite(end)) largest = std::max(largest, std::abs(end));
    }
  }
  if (largest != 0 && (largest < FLT_MIN || largest > FLT_MAX)) {
    throw std::invalid_argument(
        "these lengths are out of the range of float32, in which ripser reports them; rescale "
        "them, write inf for a missing edge, or use isorips.persistence, which keeps float64");
  }
  Bar* kept = bars.begin();
  for (const Bar bar : bars) {
    if (static_cast<float>(bar.birth.length) == static_cast<float>(bar.death.length)) continue;
    bar.dimension ? void(*kept++ = bar) : components.push_back(bar);
  }
  bars.truncate(kept);
  std::ranges::sort(bars, [](const Bar& a, const Bar& b) {
    return std::tie(a.dimension, b.birth, b.name) < std::tie(b.dimension, a.birth, a.name);
  });
}

Buffer<double> to_diagram(std::span<const Bar> bars, Budget& budget) {
  Buffer<double> diagram(budget);
  double* out = diagram.extend(2 * bars.size());
  for (const Bar& bar : bars) {
    *out++ = static_cast<float>(bar.birth.length);
    *out++ = static_cast<float>(bar.death.length);
  }
  return diagram;
}

// Reversing each simplex changes all signs or none, so the coefficients can stay.
void take_cocycles(ChainList& list, size_t dimension, Dimension& result) {
  const Chain& chains = list.chains;
  int64_t* out = result.cocycles.extend(chains.size() * (dimension + 2));
  for (size_t k = 0; k < chains.size(); ++k) {
    const Vertex* simplex = &chains.vertices[k * (dimension + 1)];
    out = std::reverse_copy(simplex, simplex + dimension + 1, out);
    *out++ = chains.factors[k];
  }
  result.ends = std::move(list.ends);
}

// With no threshold ripser.py stops at the enclosing radius, unless there are births.
template <class T>
size_t count_within(const Lengths<T>& lengths, double threshold, bool births, Team& team,
                    Budget& budget) {
  if (threshold == kInf<double> && !births) {
    threshold = widened(enclosing_radius(lengths, team, budget));
  }
  return count_pairs_within(lengths, static_cast<T>(threshold), team);
}

}  // namespace

template <class T>
Result run(const AnyInput<T>& input, Options options, bool with_cocycles, Team& team,
           Budget& budget) {
  // ripser.py keeps the edges of such a vertex, so even one would change the result.
  refuse_unborn_vertices(input, /*allow_some=*/false);
  options.threshold = widened(options.threshold);
  Result result;
  Buffer<Bar> components(budget), bars(budget);
  std::vector<Representatives> found;
  {
    Engine<T> engine(options, team, budget);
    Workspace& work = engine.workspace();
    work.barcode.keeps_history = with_cocycles;
    std::visit([&](const auto& own) { engine.run(own); }, input);
    arrange(work.barcode.bars, components);
    if (with_cocycles) {
      found = find_representatives(work, engine.gradient(), options.maxdim, SIZE_MAX, 0);
      if (options.maxdim > 0) add_death_edges(work, engine.gradient(), found[1].cocycles);
      engine.restore_copies(found);
    }
    bars = std::move(work.barcode.bars);
    if (std::holds_alternative<Matrix<T>>(input)) {
      const bool births =
          std::ranges::any_of(engine.matrix().births(), [](double birth) { return birth != 0; });
      result.edges = count_within(engine.matrix(), options.threshold, births, team, budget);
    }
  }
  result.dimensions.reserve(options.maxdim + 1);
  for (size_t dimension = 0; dimension <= options.maxdim; ++dimension) {
    const std::span<const Bar> own = std::ranges::equal_range(bars, dimension, {}, &Bar::dimension);
    result.dimensions.push_back({to_diagram(dimension ? own : components, budget),
                                 Buffer<int64_t>(budget), Buffer<int64_t>(budget)});
    if (with_cocycles)
      take_cocycles(found[dimension].cocycles, dimension, result.dimensions.back());
  }
  return result;
}

template <class T>
size_t count_edges(const Cloud<T>& cloud, const Options& options, Team& team, Budget& budget) {
  Points<T> points(budget);
  points.reset(cloud, options.metric, team.monitor());
  return count_within(points, widened(options.threshold), false, team, budget);
}

Buffer<double> lower_star_diagram(std::span<const double> pixels, size_t width, Team& team,
                                  Budget& budget) {
  Buffer<Bar> components(budget);
  {
    Workspace work(2, Routes(), team, budget);
    lower_star(pixels, width, work);
    arrange(work.barcode.bars, components);
  }
  return to_diagram(components, budget);
}

template Result run(const AnyInput<float>&, Options, bool, Team&, Budget&);
template Result run(const AnyInput<double>&, Options, bool, Team&, Budget&);
template size_t count_edges(const Cloud<float>&, const Options&, Team&, Budget&);
template size_t count_edges(const Cloud<double>&, const Options&, Team&, Budget&);

}  // namespace isorips::ripser
