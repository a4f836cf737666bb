#include "rips/engine.hpp"

#include "rips/edges/list_space.hpp"
#include "rips/edges/matrix/matrix_space.hpp"
#include "rips/edges/sequence_space.hpp"
#include "rips/edges/tree/tree_space.hpp"
#include "rips/h0/spanning_forest.hpp"
#include "rips/h1/loop_sweep.hpp"
#include "rips/links/word_sweep.hpp"

namespace isorips {
namespace {

// Judged from a sample of the vertices.
bool mean_degree_exceeds(const Space& space, size_t degree, Budget& budget) {
  constexpr size_t kSample = 64;
  Buffer<Edge> edges(budget);
  for (size_t i = 0; i < kSample && edges.size() <= degree * kSample; ++i) {
    space.edges_of(i * space.size() / kSample, -kInf<double>, kInf<double>, edges);
  }
  return edges.size() > degree * kSample;
}

// Over all edges, the sum of the greater degree of their ends, divided by the sum of the lesser.
double degree_skew(size_t n, std::span<const Edge> edges, Buffer<uint32_t>& degrees,
                   Monitor& monitor) {
  degrees.assign(n, 0);
  for_each_polled(edges.size(), monitor,
                  [&](size_t i) { ++degrees[edges[i].u], ++degrees[edges[i].v]; });
  uint64_t greater = 0, lesser = 1;
  for_each_polled(edges.size(), monitor, [&](size_t i) {
    greater += std::max(degrees[edges[i].u], degrees[edges[i].v]);
    lesser += std::min(degrees[edges[i].u], degrees[edges[i].v]);
  });
  return double(greater) / lesser;
}

}  // namespace

template <class T>
Engine<T>::Engine(const Options& options, Team& team, Budget& budget)
    : options_(options), work_(options.prime, Routes(options.route), team, budget) {
  // A threshold is compared at the input's precision.
  if (std::abs(options.threshold) <= std::numeric_limits<T>::max()) {
    options_.threshold = static_cast<T>(options.threshold);
  }
}

template <class T>
void Engine<T>::start(size_t n, std::span<const double> births) {
  n_ = n;
  births_ = births;
  loops_ = options_.maxdim <= 1 && n > 1 && routes_.loops(n);
  if (options_.maxdim > 1 && n >= 4) work_.expect(LinkSweep::kSteps);
  gradient_ = nullptr;
  space_.reset();
  work_.barcode.bars.clear();
  work_.barcode.histories.clear();
  work_.components.reset(n, births, work_.barcode);
  work_.components.weigh(copies_.counts());
}

template <class T>
void Engine<T>::finish() {
  work_.components.finish(options_.threshold);
  work_.barcode.order_ties();
  if (!work_.barcode.keeps_history) copies_.restore(work_.barcode.bars);
}

template <class T>
void Engine<T>::restore_copies(std::span<Representatives> by_dimension) {
  copies_.restore(work_.barcode.bars);
  copies_.restore(by_dimension, Prime(work_.prime), team_.monitor());
}

template <class T>
void Engine<T>::run(const Cloud<T>& cloud) {
  points_.reset(cloud, options_.metric, team_.monitor(), /*distinct=*/!options_.sequence_edges);
  copies_.clear();
  if (points_.size() < cloud.size) {
    for (size_t i = 0; i < points_.size(); ++i)
      copies_.keep(points_.source(i), points_.copies()[i]);
    if (work_.barcode.keeps_history) copies_.match(cloud, team_);
  }
  start(points_.size(), {});
  edges_.clear();
  const bool thresholded = options_.threshold < kInf<double>;
  if (loops_ && options_.maxdim == 0) {
    components_of_points();
  } else if (n_ > 0 && cloud.dimension <= kNarrow && (loops_ || thresholded) &&
             routes_.tree(n_, cloud.dimension, thresholded)) {
    auto tree = make_tree_space(points_, options_.threshold, budget_, team_);
    const auto exceeds = [&](size_t degree) { return mean_degree_exceeds(*tree, degree, budget_); };
    if (loops_ && (!thresholded || routes_.loops_at_degree(exceeds))) {
      from_space(std::move(tree));
    } else {
      tree->list_edges(team_, edges_);
      from_edges();
    }
  } else {
    from_lengths(points_, nullptr);
  }
  finish();
}

template <class T>
void Engine<T>::run(const Matrix<T>& matrix) {
  matrix_.reset(matrix, team_);
  copies_.clear();
  if (options_.maxdim > 0 && !options_.sequence_edges) copies_.find(matrix_, team_);
  if (const size_t kept = copies_.sources().size()) {
    distinct_rows_.make_room(kept * kept, team_);
    copies_.write_square(matrix_, distinct_rows_.data(), team_);
    distinct_.reset({distinct_rows_.data(), kept, false}, team_);
  }
  const CheckedMatrix<T>& lengths = copies_.empty() ? matrix_ : distinct_;
  start(lengths.size(), lengths.births());
  edges_.clear();
  from_lengths(lengths, lengths.rows());
  finish();
}

template <class T>
void Engine<T>::run(const Entries<T>& entries) {
  copies_.clear();
  edges_.clear();
  list_edges(entries, options_.threshold, team_, sparse_births_, edges_);
  start(entries.size, sparse_births_);
  from_edges();
  finish();
}

template <class T>
void Engine<T>::components_of_points() {
  if (options_.sequence_edges) return from_edges();  // they join all the points at 0
  const size_t dimension = points_.dimension();
  if (dimension > kNarrow || !routes_.forest_by_tree(n_, dimension)) {
    return from_lengths(points_, nullptr);
  }
  work_.expect_more(n_ / 2);
  forest_from_tree(points_, options_.threshold, team_, edges_);
  merge_edges();
}

// `rows` is the same lengths as a square matrix, or null.
template <class T>
void Engine<T>::from_lengths(const Lengths<T>& lengths, const T* rows) {
  if (loops_ && options_.maxdim == 0) {
    work_.expect_more(TileGrid(n_).count());
    forest_from_tiles(lengths, options_.threshold, team_, edges_);
    return from_edges();
  }
  const std::vector<double> sample = loops_ ? lengths.sample() : std::vector<double>{};
  const double edges =
      std::ranges::upper_bound(sample, finite_at_most<double>(options_.threshold)) - sample.begin();
  if (!loops_ || routes_.edge_list(edges / sample.size())) {
    list_edges(lengths, options_.threshold, team_, edges_);
    return from_edges();
  }
  work_.expect_more(TileGrid(n_).count() * GradeMatrix::tile_steps(lengths.cost()) +
                    3 * Space::steps(n_, n_));
  const bool rounded =
      &lengths == &points_ && points_.finish().squares && routes_.rounded(n_, points_.dimension());
  from_space(std::make_unique<MatrixSpace>(
      lengths, rounded
                   ? GradeMatrix::of_rounded(points_, sample, options_.threshold, budget_, team_)
                   : GradeMatrix::of(lengths, rows, sample, options_.threshold, budget_, team_)));
}

template <class T>
void Engine<T>::from_edges() {
  if (options_.sequence_edges) add_sequence_edges(n_, births_, options_.threshold, edges_);
  if (loops_ && options_.maxdim == 1 &&
      routes_.loops_at_degree([&](size_t degree) { return 2 * edges_.size() > degree * n_; }) &&
      routes_.loops_at_skew(degree_skew(n_, edges_, degrees_, team_.monitor()))) {
    space_ = std::make_unique<ListSpace>(n_, edges_, budget_, team_);
    edges_.release();
    return sweep_space();
  }
  if (options_.maxdim == 0 || n_ < 4) return merge_edges();
  work_.expect(LinkSweep::kSteps);
  work_.advance(LinkSweep::kListing);
  work_.sorter.sort(edges_, team_);
  if (n_ > kTile) stop_at_cone(n_, edges_, degrees_, team_.monitor());
  work_.advance(LinkSweep::kSorting);
  if (options_.maxdim == 1 && options_.prime == 2 && !work_.barcode.keeps_history &&
      routes_.words(n_) && sweep_in_words(edges_, work_)) {
    return work_.advance(LinkSweep::kSteps - LinkSweep::kListing - LinkSweep::kSorting);
  }
  const bool dense = routes_.dense_links(n_, edges_.size());
  if (!link_sweeps_[dense]) link_sweeps_[dense] = LinkSweep::make(dense, work_);
  gradient_ = &link_sweeps_[dense]->run(n_, edges_, std::min(options_.maxdim, n_ / 2));
}

template <class T>
void Engine<T>::from_space(std::unique_ptr<CompleteSpace> space) {
  space_ = options_.sequence_edges
               ? with_sequence_edges(std::move(space), births_, budget_, team_.monitor())
               : std::move(space);
  sweep_space();
}

template <class T>
void Engine<T>::sweep_space() {
  loop_gradient_ = sweep_loops(*space_, work_);
  gradient_ = loop_gradient_.get();
}

template <class T>
void Engine<T>::merge_edges() {
  work_.sorter.sort(edges_, team_);
  Pacer pacer(team_.monitor());
  size_t components = n_;
  for (const Edge& edge : edges_) {
    if (work_.components.merge(edge) && --components == 1) break;
    pacer.spend(32);
  }
  work_.advance(1);
  work_.expect_more(0);
}

template class Engine<float>;
template class Engine<double>;

}  // namespace isorips
