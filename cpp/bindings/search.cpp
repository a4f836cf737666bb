#include <tuple>

#include "bindings/common.hpp"
#include "search/leaders.hpp"
#include "search/word_matching.hpp"

namespace isorips::bindings {
namespace {

using namespace search;

// The fields of a Corpus, in order.
using CorpusArrays = std::tuple<Array<float>, Array<int32_t>, Array<float>, Array<float>,
                                Array<uint64_t>, Array<int32_t>, Array<int64_t>>;

Leaders leaders_of(Array<uint64_t>& keys, py::ssize_t count, uint32_t first) {
  require(keys.ndim() == 2 && keys.shape(0) == count, "the keys do not fit the tile");
  return {keys.mutable_data(), static_cast<size_t>(keys.shape(1)), first};
}

void offer(const Array<float>& tile, uint32_t first_row, uint32_t first_column,
           Array<uint64_t> of_rows, Array<uint64_t> of_columns) {
  require(tile.ndim() == 2, "a tile must be a matrix");
  const Leaders rows = leaders_of(of_rows, tile.shape(0), first_column);
  const Leaders columns = leaders_of(of_columns, tile.shape(1), first_row);
  const py::gil_scoped_release released;
  offer_tile(tile.data(), tile.shape(0), tile.shape(1), rows, columns);
}

std::pair<Array<float>, Array<int32_t>> read(const Array<uint64_t>& keys) {
  require(keys.ndim() == 2, "the keys must be a matrix");
  Array<float> values({keys.shape(0), keys.shape(1)});
  Array<int32_t> indices({keys.shape(0), keys.shape(1)});
  read_leaders(keys.data(), keys.size(), values.mutable_data(), indices.mutable_data());
  return {values, indices};
}

Corpus corpus_of(const CorpusArrays& arrays) {
  const auto& [table, rows, hubness, weights, spellings, words, offsets] = arrays;
  require(table.ndim() == 2 && table.size() > 0 && offsets.size() > 0, "the corpus is empty");
  require(hubness.size() == rows.size() && weights.size() == rows.size() &&
              view(spellings).size() == view(rows).size() * kSpellingWords,
          "every word needs a hubness, a weight and a spelling");
  return {view(table),   static_cast<size_t>(table.shape(1)),
          view(rows),    view(hubness),
          view(weights), view(spellings),
          view(words),   view(offsets)};
}

Array<float> match(const CorpusArrays& source, const CorpusArrays& target,
                   const Array<int64_t>& queries, const Array<int32_t>& candidates,
                   std::tuple<float, float, float> likeness, int threads) {
  const Corpus a = corpus_of(source), b = corpus_of(target);
  require(a.dimension == b.dimension, "the word vectors must have one dimension");
  require(candidates.ndim() == 2 && candidates.shape(0) == queries.size(),
          "every query needs a row of candidates");
  Array<float> gains({candidates.shape(0), candidates.shape(1), py::ssize_t{2}});
  float* out = gains.mutable_data();
  run_released(threads, py::none(), [&](Team& team) {
    const auto [spelling, floor, distance] = likeness;
    match_words(a, b, view(queries), candidates.data(), candidates.shape(1),
                {spelling, floor, distance}, out, team);
  });
  return gains;
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("offer_tile", offer, py::arg(), py::arg(), py::arg(), py::arg().noconvert(),
             py::arg().noconvert());
  module.def("read_leaders", read);
  module.def("match_words", match);
}

}  // namespace isorips::bindings
