#include "rips/persistence.hpp"

#include "rips/engine.hpp"
#include "rips/representatives/representatives.hpp"

namespace isorips {
namespace {

ChainColumns to_columns(ChainList& list) {
  return {std::move(list.bars), std::move(list.ends), std::move(list.chains.vertices),
          std::move(list.chains.factors)};
}

}  // namespace

template <class T>
Persistence<T> persistence(const AnyInput<T>& input, const Options& options,
                           std::optional<Wanted> wanted, Team& team, Budget& budget) {
  refuse_unborn_vertices(input, /*allow_some=*/true);
  Persistence<T> result;
  Buffer<Bar> bars(budget);
  {
    Engine<T> engine(options, team, budget);
    Workspace& work = engine.workspace();
    work.barcode.keeps_history = wanted.has_value();
    std::visit([&](const auto& own) { engine.run(own); }, input);
    if (wanted) {
      auto found = find_representatives(work, engine.gradient(), options.maxdim, wanted->cocycles,
                                        wanted->cycles);
      engine.restore_copies(found);
      for (Representatives& own : found) {
        result.representatives.push_back({std::move(own.birth_simplices),
                                          std::move(own.death_simplices), to_columns(own.cocycles),
                                          to_columns(own.cycles)});
      }
    }
    bars = std::move(work.barcode.bars);
  }
  std::vector<size_t> rows(options.maxdim + 1);
  for (const Bar& bar : bars) ++rows[bar.dimension];
  result.bars.reserve(rows.size());
  for (size_t& count : rows) result.bars.emplace_back(budget).resize(std::exchange(count, 0));
  for (const Bar& bar : bars) result.bars[bar.dimension].write(rows[bar.dimension]++, bar);
  return result;
}

template Persistence<float> persistence(const AnyInput<float>&, const Options&,
                                        std::optional<Wanted>, Team&, Budget&);
template Persistence<double> persistence(const AnyInput<double>&, const Options&,
                                         std::optional<Wanted>, Team&, Budget&);

}  // namespace isorips
