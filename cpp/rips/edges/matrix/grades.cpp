#include "rips/edges/matrix/grades.hpp"

#include "geometry/rounded_points.hpp"
#include "support/bit_rows.hpp"

namespace isorips {

GradeScale::GradeScale(std::span<const double> sample, double longest, bool shifted)
    : limit(longest) {
  sample = {std::ranges::upper_bound(sample, -kInf<double>),
            std::ranges::upper_bound(sample, limit)};
  if (sample.empty()) return;
  const double least = sample.front(), middle = sample[sample.size() / 2];
  const double start =
      shifted ? std::max(least - (middle - least), least < 0 ? -kInf<double> : 0) : 0;
  if (std::isnormal(1 / (middle - start)) && std::isfinite(start))
    origin = start, factor = 1 / (middle - start);
}

GradeMatrix::GradeMatrix(size_t n, GradeScale scale, Budget& budget)
    : n_(n), stride_((n + kTile - 1) / kTile * kTile), scale_(scale), grades_(budget) {
  grades_.resize(stride_ * stride_);
}

// Stores a tile that is filled above the diagonal, and its mirror image.
void GradeMatrix::store(Tile<Grade>& tile) {
  for (size_t i = 0; tile.columns < kTile && i < kTile; ++i)
    std::fill(tile.at[i] + tile.columns, tile.at[i] + kTile, kNoEdge);
  for (size_t i = 0; tile.row == tile.column && i < kTile; ++i) {
    for (size_t j = 0; j < i; ++j) tile.at[i][j] = tile.at[j][i];
    tile.at[i][i] = kNoEdge;
  }
  for (size_t i = 0; i < kTile; ++i)
    std::copy_n(tile.at[i], kTile, &grades_[(tile.row + i) * stride_ + tile.column]);
  if (tile.row == tile.column) return;
  for (size_t j = 0; j < kTile; j += 8) {
    for (size_t i = 0; i < kTile; i += 8) {
      simd::transpose_8_by_8(&tile.at[i][j], kTile,
                             &grades_[(tile.column + j) * stride_ + tile.row + i], stride_);
    }
  }
}

template <class T>
GradeMatrix GradeMatrix::of(const Lengths<T>& lengths, const T* rows,
                            std::span<const double> sample, double threshold, Budget& budget,
                            Team& team) {
  const size_t n = lengths.size();
  GradeMatrix matrix(n, GradeScale(sample, finite_at_most<T>(threshold), true), budget);
  const auto grade = [scale = matrix.scale_](T length) { return scale.grade(length); };
  if (rows) {
    team.for_ranges(n, (1 << 17) / n + 1, [&](size_t begin, size_t end, int) {
      for (size_t u = begin; u < end; ++u) {
        Grade* out = &matrix.grades_[u * matrix.stride_];
        std::transform(rows + u * n, rows + (u + 1) * n, out, grade);
        std::fill(out + n, out + matrix.stride_, kNoEdge);
        out[u] = kNoEdge;
      }
      team.monitor().add_steps((end - begin) * n * tile_steps(lengths.cost()) /
                               (2 * kTile * kTile));
    });
    return matrix;
  }
  team.for_ranges(TileGrid(n).count(), TileGrid::grain(lengths.cost()),
                  [&](size_t begin, size_t end, int) {
                    read_tiles(lengths, begin, end, team.monitor(), [&](const Tile<T>& tile) {
                      Tile<Grade> grades;
                      grades.move_to(tile);
                      for (size_t i = 0; i < tile.rows; ++i) {
                        const size_t first = tile.first_above(i);
                        std::transform(tile.at[i] + first, tile.at[i] + tile.columns,
                                       grades.at[i] + first, grade);
                      }
                      matrix.store(grades);
                    });
                    team.monitor().add_steps((end - begin) * tile_steps(lengths.cost()));
                  });
  return matrix;
}

template <class T>
GradeMatrix GradeMatrix::of_rounded(const Points<T>& points, std::span<const double> sample,
                                    double threshold, Budget& budget, Team& team) {
  const GradeScale scale(sample, finite_at_most<T>(threshold), false);
  const Finish<T> finish = points.finish();
  const RoundedPoints rounded(points, budget, team);
  // From a bound to a relative length, with a margin for the rounding of the true distances.
  const double unit = finish.root ? rounded.unit() : rounded.unit() * rounded.unit();
  const double factor = unit * finish.scale * scale.factor;
  const double margin = (points.dimension() / 4 + 32) * std::numeric_limits<T>::epsilon() + 2e-6;
  const float low_factor = factor * (1 - margin), high_factor = factor * (1 + margin);
  // Enough slack for all but the shortest edges, which get their exact grades.
  const double short_edge =
      std::sqrt(finish.invert(sample[sample.size() / 32])) / rounded.unit() / 1.5;
  const double spread = (finish.root ? 4 : 8) * rounded.mean_error() / short_edge + 2 * margin;
  const double slack = spread * (2 << (23 - GradeScale::kDropped)) + 2;
  const bool may_underflow =
      finish.invert(1 / scale.factor) < std::numeric_limits<T>::min() * 0x1p60;
  if (!(slack <= kMostSlack && factor > 1e-20 && factor < 1e20) || may_underflow) {
    return of<T>(points, nullptr, sample, threshold, budget, team);
  }

  GradeMatrix matrix(points.size(), scale, budget);
  matrix.slack_ = slack;
  const float limit = std::abs(scale.limit * scale.factor) < 1e38 ? scale.limit * scale.factor
                                                                  : scale.limit * kInf<double>;
  const auto fill = [&](Tile<float>& low, Tile<float>& high) {
    constexpr size_t kLanes = simd::kLanes<float>;
    const bool root = finish.root;
    rounded.fill(low, high);
    Tile<Grade> grades;
    grades.move_to(low);
    const int32_t most = matrix.slack_;
    for (size_t i = 0; i < low.rows; ++i) {
      const size_t first = low.first_above(i);
      Word doubts = 0;
      for (size_t j = first / kLanes * kLanes; j < low.columns; j += kLanes) {
        const auto a = simd::load(low.at[i] + j), b = simd::load(high.at[i] + j);
        const auto least = root ? a * low_factor : a * low_factor * a,
                   greatest = root ? b * high_factor : b * high_factor * b;
        const auto grade = simd::max(GradeScale::grade_of_relative(least), simd::Pack<int32_t>{});
        const auto absent = least > limit;
        const auto sure =
            (greatest < limit) & (GradeScale::grade_of_relative(greatest) - grade <= most);
        simd::store_narrow(grades.at[i] + j, absent ? simd::fill<int32_t>(kNoEdge) : grade);
        doubts |= Word{simd::bits(~(absent | sure))} << j;
      }
      if (first == kTile || !(doubts &= ~Word{0} << first & ~Word{0} >> (kTile - low.columns)))
        continue;
      Vertex doubtful[kTile];
      double lengths[kTile];
      size_t count = 0;
      for_each_bit(doubts, low.column, [&](Vertex other) { doubtful[count++] = other; });
      points.gather(low.row + i, {doubtful, count}, lengths);
      for (size_t k = 0; k < count; ++k)
        grades.at[i][doubtful[k] - low.column] = scale.grade(lengths[k]);
    }
    matrix.store(grades);
  };
  const TileGrid grid(points.size());
  team.for_ranges(grid.count(), TileGrid::grain(points.cost() / 8),
                  [&](size_t begin, size_t end, int) {
                    Tile<float> low, high;
                    grid.place(begin, end, low, [&](Tile<float>&) { fill(low, high); });
                    team.monitor().add_steps((end - begin) * tile_steps(points.cost()));
                  });
  return matrix;
}

#define ISORIPS_INSTANTIATE(T)                                                                    \
  template GradeMatrix GradeMatrix::of(const Lengths<T>&, const T*, std::span<const double>,      \
                                       double, Budget&, Team&);                                   \
  template GradeMatrix GradeMatrix::of_rounded(const Points<T>&, std::span<const double>, double, \
                                               Budget&, Team&);
ISORIPS_INSTANTIATE(float)
ISORIPS_INSTANTIATE(double)
#undef ISORIPS_INSTANTIATE

}  // namespace isorips
