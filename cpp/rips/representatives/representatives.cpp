#include "rips/representatives/representatives.hpp"

#include "rips/homology/spread.hpp"
#include "rips/representatives/cycle_tracer.hpp"

namespace isorips {
namespace {

// Calls trace(bar, chain) for the longest bars, in the order of their rows.
template <class Trace>
void trace_longest(std::span<const Bar> bars, size_t count, ChainList& out, Monitor& monitor,
                   Trace trace) {
  if (count == 0) return;
  out.bars.resize(bars.size());
  std::iota(out.bars.begin(), out.bars.end(), 0);
  if (count < bars.size()) {
    std::ranges::nth_element(out.bars, out.bars.begin() + count, {}, [&](int64_t row) {
      return std::tuple(-bars[row].lifetime(), bars[row].birth.length, row);
    });
    out.bars.resize(count);
    std::ranges::sort(out.bars);
  }
  for (const int64_t row : out.bars) {
    trace(bars[row], out.chains);
    out.ends.push_back(out.chains.size());
    monitor.poll();
  }
}

void represent_components(std::span<const Bar> bars, Workspace& work, size_t cocycles,
                          size_t cycles, Representatives& out) {
  for (const Bar& bar : bars) {
    out.birth_simplices.push_back(bar.name);
    out.death_simplices.append(std::array{bar.death.u, bar.death.v});
  }
  Monitor& monitor = work.team.monitor();
  trace_longest(bars, cocycles, out.cocycles, monitor, [&](const Bar& bar, Chain& chain) {
    work.components.for_each_member(bar, [&](Vertex vertex) { chain.add({&vertex, 1}, 1); });
  });
  trace_longest(bars, cycles, out.cycles, monitor, [&](const Bar& bar, Chain& chain) {
    chain.add({&bar.name, 1}, 1);
    if (bar.death != kNever) chain.add(std::array{work.components.heir(bar.name)}, work.prime - 1);
  });
}

}  // namespace

// Just before a class dies, its coefficient in each simplex's annotation is a cocycle. On birth
// simplices that coefficient follows from the relations of the classes that died sooner.
void trace_cocycles(std::span<const Bar> bars, Workspace& work, Gradient& gradient, size_t count,
                    ChainList& out) {
  if (count == 0 || bars.empty()) return;
  Monitor& monitor = work.team.monitor();
  const History& history = work.barcode.history(bars[0].dimension);
  Spread relations(history.death_order.size(), history.relations, Prime(work.prime), work.budget,
                   monitor);
  Buffer<Seed> seeds(work.budget);
  trace_longest(bars, count, out, monitor, [&](const Bar& bar, Chain& chain) {
    seeds.clear();
    relations.add(bar.name, 1);
    relations.run([&](ClassId name, Scalar factor) {
      const bool counts =
          name == bar.name || history.death_order[name] < history.death_order[bar.name];
      if (counts) seeds.push_back({name, factor});
      return counts;
    });
    gradient.extend(bar.dimension, seeds, bar.death.length, chain);
  });
}

std::vector<Representatives> find_representatives(Workspace& work, Gradient* gradient,
                                                  size_t maxdim, size_t cocycles, size_t cycles) {
  std::vector<Buffer<Bar>> by_dimension;
  while (by_dimension.size() <= maxdim) by_dimension.emplace_back(work.budget);
  for (const Bar& bar : work.barcode.bars) by_dimension[bar.dimension].push_back(bar);

  std::vector<Representatives> result;
  for (size_t dimension = 0; dimension <= maxdim; ++dimension) {
    const std::span<const Bar> bars = by_dimension[dimension];
    Representatives& out = result.emplace_back(work.budget);
    if (dimension == 0) represent_components(bars, work, cocycles, cycles, out);
    if (dimension == 0 || bars.empty()) continue;
    const History& history = work.barcode.history(dimension);
    for (const Bar& bar : bars) {
      out.birth_simplices.append(history.birth_cell(bar.name));
      out.death_simplices.append(history.death_cell(bar.name));
    }
    trace_cocycles(bars, work, *gradient, cocycles, out.cocycles);
    if (cycles == 0) continue;
    CycleTracer tracer(dimension, work, *gradient);
    trace_longest(bars, cycles, out.cycles, work.team.monitor(),
                  [&](const Bar& bar, Chain& chain) { tracer.trace(bar, chain); });
  }
  return result;
}

void add_death_edges(Workspace& work, Gradient* gradient, ChainList& cocycles) {
  const Prime field(work.prime);
  Chain extended(work.budget);
  Buffer<Edge> around(work.budget);
  size_t row = 0, next = 0;
  for (const Bar& bar : work.barcode.bars) {
    if (bar.dimension != 1) continue;
    const Edge death = bar.death;
    around.clear();
    if (death != kNever) gradient->edges_of(death.u, death.length, around);
    std::ranges::sort(around, std::greater{}, &Edge::ends);
    const auto first = std::ranges::find_if(around, [&](const Edge& edge) {
      return edge < death && gradient->edge(edge.other(death.u), death.v) < death;
    });
    const Vertex apex = first == around.end() ? kNone : first->other(death.u);
    Scalar path = 0;
    for (; next < size_t(cocycles.ends[row]); ++next) {
      const Simplex ends = cocycles.chains[next];
      const Scalar factor = cocycles.chains.factors[next];
      extended.add(ends, factor);
      if (ends[0] != apex && ends[1] != apex) continue;
      const Vertex other = ends[0] ^ ends[1] ^ apex;
      if (other == death.u) path = field.add(path, alternate(field, apex < other, factor));
      if (other == death.v) path = field.add(path, alternate(field, apex > other, factor));
    }
    if (path) extended.add(std::array{death.u, death.v}, path);
    cocycles.ends[row++] = extended.size();
    work.team.monitor().poll();
  }
  cocycles.chains = std::move(extended);
}

}  // namespace isorips
