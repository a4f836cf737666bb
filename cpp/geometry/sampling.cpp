#include "geometry/sampling.hpp"

#include "geometry/matrix.hpp"
#include "geometry/points.hpp"

namespace isorips {
namespace {

template <class T, class Source>
void take_farthest(const Source& source, std::span<int64_t> taken, std::span<T> radii, Team& team,
                   Budget& budget) {
  const size_t n = source.size(), tiles = (n + kTile - 1) / kTile;
  Buffer<T> gaps(budget, tiles * kTile, -kInf<T>), widest(budget, tiles, 0);
  std::fill_n(gaps.begin(), n, kInf<T>);
  team.monitor().set_total(taken.size());
  for (size_t step = 0, next = 0; step < taken.size(); ++step) {
    taken[step] = next;
    gaps[next] = -kInf<T>;
    team.for_ranges(tiles, 256 / source.cost() + 1, [&](size_t begin, size_t end, int) {
      T row[kTile] = {};
      for (size_t tile = begin; tile < end; ++tile) {
        source.distances(next, tile * kTile, row);
        T* gap = &gaps[tile * kTile];
        auto most = simd::fill(-kInf<T>);
        for (size_t j = 0; j < kTile; j += simd::kLanes<T>) {
          const auto nearest = simd::min(simd::load(row + j), simd::load(gap + j));
          simd::store(gap + j, nearest);
          most = simd::max(most, nearest);
        }
        widest[tile] = -simd::least(-most);
      }
    });
    const T* gap = &gaps[(std::ranges::max_element(widest) - widest.begin()) * kTile];
    next = std::max_element(gap, gap + kTile) - gaps.begin();
    radii[step] = step + 1 < n ? gaps[next] : 0;
    team.monitor().advance(1);
    team.monitor().poll();
  }
}

}  // namespace

template <class T>
void farthest_points(const AnyInput<T>& input, Metric metric, std::span<int64_t> taken,
                     std::span<T> radii, Team& team, Budget& budget) {
  if (const auto* matrix = std::get_if<Matrix<T>>(&input)) {
    CheckedMatrix<T> checked(budget);
    checked.reset(*matrix, team);
    return take_farthest(checked, taken, radii, team, budget);
  }
  Points<T> points(budget);
  points.reset(std::get<Cloud<T>>(input), metric, team.monitor());
  take_farthest(points, taken, radii, team, budget);
}

template <class T>
void write_distance_rows(const Cloud<T>& cloud, Metric metric,
                         std::optional<std::span<const int64_t>> chosen, T* out, Team& team,
                         Budget& budget) {
  Points<T> points(budget);
  points.reset(cloud, metric, team.monitor());
  if (!chosen) return write_square(points, out, team);
  const size_t n = cloud.size, grain = (size_t{1} << 18) / (n * points.cost() + 1);
  team.for_ranges(chosen->size(), grain, [&](size_t begin, size_t end, int) {
    T part[kTile] = {};
    for (size_t column = 0; column < n; column += kTile) {
      for (size_t i = begin; i < end; ++i) {
        points.distances((*chosen)[i], column, part);
        std::copy_n(part, std::min(kTile, n - column), out + i * n + column);
      }
    }
  });
}

#define ISORIPS_INSTANTIATE(T)                                                                \
  template void farthest_points(const AnyInput<T>&, Metric, std::span<int64_t>, std::span<T>, \
                                Team&, Budget&);                                              \
  template void write_distance_rows(const Cloud<T>&, Metric,                                  \
                                    std::optional<std::span<const int64_t>>, T*, Team&, Budget&);
ISORIPS_INSTANTIATE(float)
ISORIPS_INSTANTIATE(double)

}  // namespace isorips
