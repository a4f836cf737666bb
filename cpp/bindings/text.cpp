// Top-k, word matching, assignments, Sinkhorn and gsdm.
#include "bindings/common.hpp"
#include "text/batches.hpp"
#include "text/top_k.hpp"
#include "text/word_matching.hpp"

namespace isorips::bindings {
namespace {

text::TopK top_k_of(Array<uint64_t>& keys, py::ssize_t count, uint32_t first) {
  require(keys.ndim() == 2 && keys.shape(0) == count, "the keys do not fit the tile");
  return {keys.mutable_data(), static_cast<size_t>(keys.shape(1)), first};
}

void offer_tile(const Array<float>& tile, uint32_t first_row, uint32_t first_column,
                Array<uint64_t> of_rows, Array<uint64_t> of_columns) {
  require(tile.ndim() == 2, "a tile must be a matrix");
  const text::TopK rows = top_k_of(of_rows, tile.shape(0), first_column);
  const text::TopK columns = top_k_of(of_columns, tile.shape(1), first_row);
  const py::gil_scoped_release released;
  text::offer_tile(tile.data(), tile.shape(0), tile.shape(1), rows, columns);
}

py::tuple read_top_k(const Array<uint64_t>& keys) {
  require(keys.ndim() == 2, "the keys must be a matrix");
  Array<float> values({keys.shape(0), keys.shape(1)});
  Array<int32_t> indices({keys.shape(0), keys.shape(1)});
  text::read_top_k(keys.data(), keys.size(), values.mutable_data(), indices.mutable_data());
  return py::make_tuple(values, indices);
}

// Owns the arrays that a text::Corpus views.
struct CorpusArrays {
  explicit CorpusArrays(const py::dict& named) {
    Fields(named)
        .read<"table">(table)
        .read<"rows">(rows)
        .read<"hubness">(hubness)
        .read<"weights">(weights)
        .read<"spellings">(spellings)
        .read<"words">(words)
        .read<"offsets">(offsets)
        .refuse_others();
    require(table.ndim() == 2 && table.size() > 0 && offsets.size() > 0, "the corpus is empty");
    require(hubness.size() == rows.size() && weights.size() == rows.size() &&
                view(spellings).size() == view(rows).size() * text::kSpellingWords,
            "every word needs a hubness, a weight and a spelling");
  }

  text::Corpus corpus() const {
    return {view(table),   static_cast<size_t>(table.shape(1)),
            view(rows),    view(hubness),
            view(weights), view(spellings),
            view(words),   view(offsets)};
  }

  Array<float> table, hubness, weights;
  Array<int32_t> rows, words;
  Array<uint64_t> spellings;
  Array<int64_t> offsets;
};

text::Likeness likeness_of(const py::dict& constants) {
  text::Likeness likeness{};
  Fields(constants)
      .read<"spelling">(likeness.spelling)
      .read<"spelling_floor">(likeness.spelling_floor)
      .read<"distance">(likeness.distance)
      .refuse_others();
  return likeness;
}

Array<float> match_words(const py::dict& source, const py::dict& target,
                         const Array<int64_t>& queries, const Array<int32_t>& candidates,
                         const py::dict& constants, int threads) {
  const CorpusArrays source_arrays(source), target_arrays(target);
  const text::Corpus a = source_arrays.corpus(), b = target_arrays.corpus();
  require(a.dimension == b.dimension, "the word vectors must have one dimension");
  require(candidates.ndim() == 2 && candidates.shape(0) == queries.size(),
          "every query needs a row of candidates");
  const text::Likeness likeness = likeness_of(constants);
  Array<float> gains({candidates.shape(0), candidates.shape(1), py::ssize_t{2}});
  float* out = gains.mutable_data();
  run_released(threads, py::none(), [&](Team& team) {
    text::match_words(a, b, view(queries), candidates.data(), candidates.shape(1), likeness, out,
                      team);
  });
  return gains;
}

py::tuple pair_words(const py::dict& source, const py::dict& target, const py::dict& constants,
                     int threads) {
  const CorpusArrays source_arrays(source), target_arrays(target);
  const text::Corpus a = source_arrays.corpus(), b = target_arrays.corpus();
  require(a.dimension == b.dimension, "the word vectors must have one dimension");
  require(a.offsets.size() == b.offsets.size(), "every source needs a target");
  const text::Likeness likeness = likeness_of(constants);
  const auto allocate = [](const text::Corpus& corpus, text::Partners& partners) {
    Array<int32_t> mates(corpus.words.size());
    Array<float> gains(corpus.words.size()), best(corpus.words.size());
    partners = {mates.mutable_data(), gains.mutable_data(), best.mutable_data()};
    return py::make_tuple(mates, gains, best);
  };
  text::Partners of_source{}, of_target{};
  const py::tuple found = py::make_tuple(allocate(a, of_source), allocate(b, of_target));
  run_released(threads, py::none(),
               [&](Team& team) { text::pair_words(a, b, likeness, of_source, of_target, team); });
  return found;
}

Array<int32_t> assignment_costs(const Array<double>& costs, int threads) {
  require(costs.ndim() == 3 && costs.shape(1) == costs.shape(2), "costs must be (k, n, n)");
  const size_t count = costs.shape(0), n = costs.shape(1);
  Array<int32_t> columns({count, n});
  int32_t* out = columns.mutable_data();
  run_released(threads, py::none(),
               [&](Team& team) { text::cheapest_assignments(costs.data(), count, n, out, team); });
  return columns;
}

Array<double> sinkhorn_plans(const Array<double>& costs, const Array<int64_t>& rows,
                             const Array<int64_t>& columns, double entropy, int threads) {
  Array<double> plans(costs.size());
  double* out = plans.mutable_data();
  run_released(threads, py::none(), [&](Team& team) {
    text::sinkhorn_plans(view(costs), view(rows), view(columns), entropy, out, team);
  });
  return plans;
}

py::tuple best_orders(const Array<double>& large, const Array<double>& small,
                      const Array<double>& zoom, int threads) {
  require(large.ndim() == 3 && small.ndim() == 3 && zoom.ndim() == 2,
          "expected two stacks of matrices, and one matrix");
  const py::ssize_t count = large.shape(0), n = zoom.shape(0), m = zoom.shape(1);
  require(1 <= m && m <= n && small.shape(0) == count && large.shape(1) == n &&
              large.shape(2) == n && small.shape(1) == m && small.shape(2) == m,
          "the shapes must be (k, n, n), (k, m, m) and (n, m), with 1 <= m <= n");
  Array<int32_t> large_orders({count, n}), small_orders({count, m});
  int32_t *const p = large_orders.mutable_data(), *const q = small_orders.mutable_data();
  run_released(threads, py::none(), [&](Team& team) {
    text::best_orders(large.data(), n, small.data(), m, zoom.data(), count, p, q, team);
  });
  return py::make_tuple(large_orders, small_orders);
}

}  // namespace

void bind_text(py::module_& module) {
  module.def("offer_tile", offer_tile, "tile"_a, "first_row"_a, "first_column"_a,
             "of_rows"_a.noconvert(), "of_columns"_a.noconvert());
  module.def("read_top_k", read_top_k, "keys"_a);
  module.def("match_words", match_words, "source"_a, "target"_a, "queries"_a, "candidates"_a,
             "likeness"_a, "threads"_a);
  module.def("pair_words", pair_words, "source"_a, "target"_a, "likeness"_a, "threads"_a);
  module.def("assignment_costs", assignment_costs, "costs"_a, "threads"_a);
  module.def("sinkhorn_plans", sinkhorn_plans, "costs"_a, "rows"_a, "columns"_a, "entropy"_a,
             "threads"_a);
  module.def("best_orders", best_orders, "large"_a, "small"_a, "zoom"_a, "threads"_a);
}

}  // namespace isorips::bindings
