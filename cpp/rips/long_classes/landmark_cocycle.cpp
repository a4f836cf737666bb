#include "rips/long_classes/landmark_cocycle.hpp"

#include "geometry/matrix.hpp"
#include "rips/edges/matrix/matrix_space.hpp"
#include "rips/h1/loop_sweep.hpp"
#include "rips/representatives/representatives.hpp"

namespace isorips {

LandmarkCocycle::LandmarkCocycle(const CompleteSpace& space, const Cells& cells,
                                 Workspace& workspace)
    : space_(space), cells_(cells), work_(workspace) {
  index_.resize(space.size());
}

// Ranks have no ties, so the landmarks' bars tell edges apart just as the whole order does.
void LandmarkCocycle::rank_edges(const Edge& until) {
  const size_t m = cells_.size();
  Buffer<Vertex> landmarks(work_.budget);
  for (uint32_t i = 0; i < m; ++i)
    landmarks.push_back(cells_[i].landmark), index_[landmarks[i]] = i;
  stride_ = (m + simd::kLanes<double> - 1) / simd::kLanes<double> * simd::kLanes<double>;
  lengths_.assign(m * stride_, kInf<double>, work_.team);
  edges_.clear();
  collect(work_.team, TileGrid(m).count(), 16, edges_,
          [&](size_t begin, size_t end, int, Buffer<Edge>& out) {
            Tile<double> scratch;
            TileGrid(m).place(begin, end, scratch, [&](Tile<double>& tile) {
              space_.lengths({&landmarks[tile.row], tile.rows},
                             {&landmarks[tile.column], tile.columns}, tile.at);
              Edge* next = out.extend(tile.rows * tile.columns);
              for (size_t i = 0; i < tile.rows; ++i) {
                for (size_t j = tile.first_above(i); j < tile.columns; ++j) {
                  const size_t a = tile.row + i, b = tile.column + j;
                  lengths_[a * stride_ + b] = lengths_[b * stride_ + a] = tile.at[i][j];
                  *next = Edge::between(landmarks[a], landmarks[b], tile.at[i][j]);
                  next += *next < until && next->length < kInf<double>;
                }
              }
              out.truncate(next);
            });
          });
  work_.sorter.sort(edges_, work_.team);
  ranks_.assign(m * m, kInf<float>, work_.team);
  for_each_polled(edges_.size(), work_.team.monitor(), [&](size_t rank) {
    const size_t a = index_[edges_[rank].u], b = index_[edges_[rank].v];
    ranks_[a * m + b] = ranks_[b * m + a] = rank;
  });
}

Edge LandmarkCocycle::find_death(std::span<const Loop> loops, const Edge& from, const Edge& until) {
  rank_edges(until);
  const size_t m = cells_.size();
  Workspace inner(work_.prime, Routes(kDense), work_.team, work_.budget);
  inner.reports = false;
  inner.barcode.keeps_history = true;
  inner.components.reset(m, {}, inner.barcode);
  CheckedMatrix<float> matrix(work_.budget);
  matrix.trust({ranks_.data(), m, false});
  const std::array middle{0.0, edges_.size() / 4 + 1.0};
  const MatrixSpace ranked(matrix, GradeMatrix::of(matrix, matrix.rows(), middle, kInf<double>,
                                                   work_.budget, work_.team));
  const auto gradient = sweep_loops(ranked, inner);

  // Only the classes that outlive `from` can tell the loops apart. The last to die comes first.
  const double now = std::lower_bound(edges_.begin(), edges_.end(), from) - edges_.begin();
  Buffer<Bar> bars(work_.budget);
  for (const Bar& bar : inner.barcode.bars) {
    if (bar.dimension == 1 && bar.birth.length < now && bar.death.length >= now)
      bars.push_back(bar);
  }
  std::ranges::reverse(bars);
  ChainList cocycles(work_.budget);
  trace_cocycles(bars, inner, *gradient, bars.size(), cocycles);

  // Gaussian elimination. A row is a combination's values on the loops, then its factors.
  const size_t width = loops.size() + bars.size();
  Buffer<Scalar> rows(work_.budget, loops.size() * width, 0), row(work_.budget),
      factors(work_.budget);
  values_.assign(m * m, 0, work_.team);
  const auto write = [&](size_t bar, Scalar keep) {
    for (int64_t at = bar ? cocycles.ends[bar - 1] : 0; at < cocycles.ends[bar]; ++at) {
      values_[cocycles.chains[at][0] * m + cocycles.chains[at][1]] =
          keep * cocycles.chains.factors[at];
    }
  };
  for (size_t bar = 0; bar < bars.size(); ++bar) {
    work_.team.monitor().poll();
    row.assign(width, 0);
    row[loops.size() + bar] = 1;
    write(bar, 1);
    for (size_t i = 0; i < loops.size(); ++i) row[i] = value(loops[i]);
    write(bar, 0);
    for (size_t i = 0; i < loops.size(); ++i) {
      if (!row[i]) continue;
      if (i + 1 == loops.size()) {
        const size_t death = std::min<double>(bars[bar].death.length, edges_.size());
        set_values(cocycles.chains, cocycles.ends, std::span(row).subspan(loops.size()), death);
        return death < edges_.size() ? edges_[death] : until;
      }
      Scalar* pivot = &rows[i * width];
      if (!pivot[i]) {
        std::ranges::copy(row, pivot);
        break;
      }
      const Scalar factor = field_.negate(field_.multiply(row[i], field_.invert(pivot[i])));
      for (size_t j = i; j < width; ++j) row[j] = field_.add_multiple(row[j], pivot[j], factor);
    }
  }
  return from;
}

void LandmarkCocycle::set_values(const Chain& cocycles, std::span<const int64_t> ends,
                                 std::span<const Scalar> factors, size_t death) {
  const size_t m = cells_.size();
  for (size_t bar = 0; bar < factors.size(); ++bar) {
    for (int64_t at = bar ? ends[bar - 1] : 0; factors[bar] && at < ends[bar]; ++at) {
      Scalar& sum = values_[cocycles[at][0] * m + cocycles[at][1]];
      sum = field_.add_multiple(sum, cocycles.factors[at], factors[bar]);
    }
  }
  const float bound = death;
  for (size_t at = 0; at < m * m; ++at) values_[at] = ranks_[at] < bound ? values_[at] : kUnknown;
}

Scalar LandmarkCocycle::value(uint32_t a, uint32_t b, int depth) {
  constexpr int kDeepest = 64;  // any guess is safe, so the stack need not grow with the input
  if (a >= b) return a == b ? 0 : field_.negate(value(b, a, depth));
  Scalar& known = values_[a * cells_.size() + b];
  if (known != kUnknown) return known;
  const double *to_a = &lengths_[a * stride_], *to_b = &lengths_[b * stride_];
  const uint32_t via = soonest_common(to_a, to_b, stride_);
  if (!(std::max(to_a[via], to_b[via]) < to_a[b]) || depth == kDeepest) return known = 0;
  return known = field_.add(value(a, via, depth + 1), value(via, b, depth + 1));
}

Scalar LandmarkCocycle::value(const Loop& loop) {
  Scalar sum = 0;
  uint32_t last = cells_.cell_of(loop.back());
  for (const Vertex vertex : loop) {
    const uint32_t next = cells_.cell_of(vertex);
    sum = field_.add(sum, value(std::exchange(last, next), next));
  }
  return sum;
}

}  // namespace isorips
