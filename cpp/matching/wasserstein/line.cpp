#include "matching/wasserstein/line.hpp"

namespace isorips::matching {

bool on_one_line(const Side& a, const Side& b) {
  const auto level = [birth = a.coordinates[0]](const Side& side) {
    const double* births = side.coordinates.data();
    return std::all_of(births, births + side.size, [=](double other) { return other == birth; });
  };
  return a.dims == 2 && a.size && b.size && level(a) && level(b);
}

// Cell (i, j) is the cost of the first i rows against the first j columns. The cells with equal
// i + j form a wave, which depends only on the two before it. The columns are stored backwards, so
// that they too run along a wave.
template <class Power>
void LineSolver::sweep_with(size_t n, size_t m, double* last_row, Power power) {
  const size_t stride = n + 1 + kLanes;
  refill(waves_, 3 * stride, *pacer_);
  double *older = waves_.data(), *old = older + stride, *wave = old + stride;
  const double *a_death = a_death_.data(), *a_diagonal = a_diagonal_.data();
  const double *b_death = b_death_.data(), *b_diagonal = b_diagonal_.data();
  const double scale = cost_->scale();
  for (size_t sum = 1; sum <= n + m; ++sum) {
    const size_t first = sum > m ? sum - m : 1, end = std::min(sum, n + 1);
    for (size_t i = first, back = m + first - sum; i < end; i += kLanes, back += kLanes) {
      const Doubles gap = simd::load(a_death + i - 1) - simd::load(b_death + back);
      const Doubles skip = simd::min(simd::load(old + i - 1) + simd::load(a_diagonal + i - 1),
                                     simd::load(old + i) + simd::load(b_diagonal + back));
      simd::store(wave + i, simd::min(simd::load(older + i - 1) + power(gap * scale), skip));
    }
    if (sum <= m) wave[0] = old[0] + b_diagonal[m - sum];
    if (sum <= n) wave[sum] = old[sum - 1] + a_diagonal[sum - 1];
    if (sum >= n) last_row[sum - n] = wave[n];
    older = std::exchange(old, std::exchange(wave, older));
    pacer_->spend(4 * (end - first) + 16);
  }
}

// last_row[j] is the cost of all the rows, of which there is at least one, against j columns.
void LineSolver::sweep(Run rows, Run columns, std::vector<double>& last_row) {
  const auto gather = [&](const double* values, Run run, std::vector<double>& out) {
    if (out.size() < run.count + kLanes) grow(out, run.count + kLanes, *pacer_);
    for (size_t k = 0; k < run.count; ++k) out[k] = values[run.first + run.step * ptrdiff_t(k)];
  };
  const size_t n = rows.count, m = columns.count;
  const Run backwards{columns.first + columns.step * (ptrdiff_t(m) - 1), -columns.step, m};
  gather(a_->deaths(), rows, a_death_);
  gather(a_->diagonal.data(), rows, a_diagonal_);
  gather(b_->deaths(), backwards, b_death_);
  gather(b_->diagonal.data(), backwards, b_diagonal_);
  last_row.resize(m + 1);
  const double order = cost_->order();
  if (order == 1) return sweep_with(n, m, last_row.data(), [](Doubles x) { return simd::abs(x); });
  if (order == 2) return sweep_with(n, m, last_row.data(), [](Doubles x) { return x * x; });
  sweep_with(n, m, last_row.data(), [=](Doubles x) { return raise(simd::abs(x), order); });
}

// Hirschberg's halving: find where the best path crosses the middle row, from both ends.
void LineSolver::divide(size_t a_first, size_t n, size_t b_first, size_t m) {
  if (m == 0) return;
  if (n == 1) {
    // Here one row's mate is chosen on sums of what is paid: differences would lose precision.
    behind_.assign(m + 1, 0);
    for (size_t j = m; j-- > 0;) behind_[j] = behind_[j + 1] + b_->diagonal[b_first + j];
    double best = a_->diagonal[a_first] + behind_[0], before = 0;
    for (size_t j = 0; j < m; before += b_->diagonal[b_first + j++]) {
      const double paid = cost_between(*cost_, *a_, a_first, *b_, b_first + j);
      pacer_->spend(16);
      if (before + paid + behind_[j + 1] >= best) continue;
      best = before + paid + behind_[j + 1];
      a_->mate[a_first] = b_first + j;
    }
    if (a_->mate[a_first] != kNone) b_->mate[a_->mate[a_first]] = a_first;
    return;
  }
  const size_t half = n / 2;
  const ptrdiff_t i = a_first, j = b_first;
  sweep({i, 1, half}, {j, 1, m}, ahead_);
  sweep({i + ptrdiff_t(n) - 1, -1, n - half}, {j + ptrdiff_t(m) - 1, -1, m}, behind_);
  for (size_t k = 0; k <= m; ++k) ahead_[k] += behind_[m - k];
  const size_t cut = std::min_element(ahead_.begin(), ahead_.end()) - ahead_.begin();
  divide(a_first, half, b_first, cut);
  divide(a_first + half, n - half, b_first + cut, m - cut);
}

double LineSolver::solve(const Cost& cost, Side& a, Side& b, bool wants_mates, Pacer& pacer) {
  cost_ = &cost, a_ = &a, b_ = &b, pacer_ = &pacer;
  if (wants_mates) divide(0, a.size, 0, b.size);
  sweep({0, 1, a.size}, {0, 1, b.size}, ahead_);
  return ahead_.back();
}

}  // namespace isorips::matching
