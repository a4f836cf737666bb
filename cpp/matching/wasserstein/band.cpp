#include "matching/wasserstein/band.hpp"

namespace isorips::matching {
namespace {

// Each sample has this many times the points of the one before.
constexpr size_t kRefinement = 4;
// The first sample has at most this many points on its smaller side, and is solved in full.
constexpr size_t kCoarsest = 32;
// A band's first half-width, at least kRefinement. Narrower bands are quicker but need more passes.
constexpr int kWidth = 8;
// The most cells in a band, for each point. It keeps memory linear.
constexpr size_t kMostCells = 256;
// An improvement below this fraction is rounding.
constexpr double kLeastImprovement = 1e-15;

}  // namespace

// Each point inherits the status of the coarser one that stood for it.
void BandSolver::Sample::take(const Side& side, size_t step, Pacer& pacer) {
  size = round_up(side.size, step) / step;
  grow(death, size + kLanes, pacer);
  grow(diagonal, size, pacer);
  matched.resize(size);
  for (size_t k = size; k-- > 0;) {
    const size_t middle = std::min(k * step + step / 2, side.size - 1);
    death[k] = side.deaths()[middle];
    diagonal[k] = side.diagonal[middle];
    matched[k] = matched[k / kRefinement];
  }
}

void BandSolver::Sample::count_ranks() {
  rank.assign(size + 1, 0);
  for (size_t k = 0; k < size; ++k) rank[k + 1] = rank[k] + matched[k];
}

bool BandSolver::lay_band(int width, Pacer& pacer) {
  a_.count_ranks();
  b_.count_ranks();
  rows_.clear();
  rows_.reserve(a_.size + 1);
  size_t first = 0, last = 0, cells = 0;
  for (const int rank : a_.rank) {
    while (b_.rank[first] < rank - width) ++first;
    while (last < b_.size && b_.rank[last + 1] <= rank + width) ++last;
    rows_.push_back({first, last, cells});
    cells += last - first + 1;
    pacer.spend(16);
  }
  if (cells > kMostCells * (a_.size + b_.size)) return false;
  refill(moves_, cells, pacer);
  return true;
}

// Column j of a row is at place j + 1, so that the cell before the first can be infinite.
void BandSolver::fill_band(Pacer& pacer) {
  refill(above_, b_.size + 2, pacer, kInfinity);
  refill(here_, b_.size + 2, pacer, kInfinity);
  refill(costs_, b_.size + 1 + kLanes, pacer);
  above_[1] = 0;
  for (size_t j = 1; j <= rows_[0].last; ++j) {
    above_[j + 1] = above_[j] + b_.diagonal[j - 1];
    moves_[j] = kSkipColumn;
  }
  for (size_t i = 1; i <= a_.size; ++i, above_.swap(here_)) {
    const auto [first, last, offset] = rows_[i];
    for (size_t j = std::max<size_t>(first, 1); j <= last; j += kLanes) {
      const Doubles gap = simd::abs(simd::load(&b_.death[j - 1]) - a_.death[i - 1]);
      simd::store(&costs_[j], raise(gap * cost_->scale(), cost_->order()));
    }
    const double *above = above_.data(), *costs = costs_.data(), *diagonal = b_.diagonal.data();
    const double unmatched = a_.diagonal[i - 1];
    double* const here = here_.data();
    Move* move = &moves_[offset];
    double best = here[first] = kInfinity;
    for (size_t j = first; j <= last; ++j) {
      const double match = above[j] + costs[j], skip_row = above[j + 1] + unmatched;
      const double skip_column = j > 0 ? best + diagonal[j - 1] : kInfinity;
      const double from_above = simd::min(match, skip_row);
      *move++ = skip_column < from_above ? kSkipColumn : skip_row < match ? kSkipRow : kMatch;
      here[j + 1] = best = simd::min(skip_column, from_above);
    }
    pacer.spend(16 * (last - first + 1));
  }
}

double BandSolver::pair_cost(size_t i, size_t j) const {
  const double gap = std::abs(a_.death[i] - b_.death[j]) * cost_->scale();
  return raise(simd::fill(gap), cost_->order())[0];
}

// Marks the points that the best path matches, and returns its cost as a compensated sum.
double BandSolver::trace(Pacer& pacer) {
  double total = 0, lost = 0;
  for (size_t i = a_.size, j = b_.size; i + j > 0; pacer.spend(32)) {
    const Move move = moves_[rows_[i].offset + j - rows_[i].first];
    if (move != kSkipColumn) a_.matched[--i] = move == kMatch;
    if (move != kSkipRow) b_.matched[--j] = move == kMatch;
    const double paid = move == kMatch     ? pair_cost(i, j)
                        : move == kSkipRow ? a_.diagonal[i]
                                           : b_.diagonal[j];
    const double term = paid - lost, sum = total + term;
    lost = (sum - total) - term;
    total = sum;
  }
  return total;
}

std::optional<double> BandSolver::solve(const Cost& cost, Side& a, Side& b, Pacer& pacer) {
  cost_ = &cost;
  size_t step = 1;
  while (std::min(a.size, b.size) > kCoarsest * step) step *= kRefinement;
  a_.matched.clear();
  b_.matched.clear();
  double total = kInfinity;
  for (; step > 0; step /= kRefinement) {
    a_.take(a, step, pacer);
    b_.take(b, step, pacer);
    total = kInfinity;
    // The band widens until a pass changes nothing. At its widest it is the whole table.
    for (int width = kWidth;; width += width / 2) {
      if (!lay_band(width, pacer)) return std::nullopt;
      fill_band(pacer);
      const double before = std::exchange(total, trace(pacer));
      if (total >= before * (1 - kLeastImprovement)) break;
    }
  }
  for (size_t i = 0, j = 0; i < a.size; ++i) {
    if (!a_.matched[i]) continue;
    while (!b_.matched[j]) ++j;
    a.mate[i] = j;
    b.mate[j++] = i;
  }
  return total;
}

}  // namespace isorips::matching
