#include "rips/links/vertex_order.hpp"

#include <array>
#include <bit>

#include "support/bit_rows.hpp"

namespace isorips {
namespace {

// The graph need not come from points, so a vertex's coordinates are the times at which it joins
// the vertices of a sample. Their square roots are nearer to lengths.
class Coordinates {
 public:
  Coordinates(size_t n, std::span<const Edge> edges, Budget& budget, Monitor& monitor)
      : points_(budget), keyed_(budget), pacer_(monitor) {
    Point never;
    never.fill(simd::fill(1.0f));
    points_.assign(n, never);
    Buffer<uint8_t> axes(budget, n, kAxes);
    for (size_t axis = 0; axis < kAxes; ++axis) axes[axis * n / kAxes] = axis;
    const auto set = [&](Vertex vertex, size_t axis, size_t time) {
      points_[vertex][axis / kLanes][axis % kLanes] = std::sqrt(float(time) / (edges.size() + 1));
    };
    for (size_t axis = 0; axis < kAxes; ++axis) set(axis * n / kAxes, axis, 0);
    for_each_polled(edges.size(), monitor, [&](size_t time) {
      const Edge& edge = edges[time];
      if (axes[edge.u] < kAxes) set(edge.v, axes[edge.u], time);
      if (axes[edge.v] < kAxes) set(edge.u, axes[edge.v], time);
    });
  }

  // Splits vertices across their principal axis, and then each part again.
  void bisect(std::span<Vertex> part) {
    if (part.size() <= 2) return;
    pacer_.spend(8 * kAxes * part.size());
    Point mean{};
    for (const Vertex vertex : part) add(mean, points_[vertex], 1.0f / part.size());
    const auto centred = [&](Vertex vertex) {
      Point point = points_[vertex];
      add(point, mean, -1);
      return point;
    };
    Point axis = centred(std::ranges::max(
        part, {}, [&](Vertex vertex) { return dot(centred(vertex), centred(vertex)); }));
    Point better{};  // by one step of the power method
    for (const Vertex vertex : part) add(better, centred(vertex), dot(centred(vertex), axis));
    keyed_.clear();
    for (const Vertex vertex : part) keyed_.push_back({dot(centred(vertex), better), vertex});
    const size_t half = std::bit_floor(part.size() - 1);
    std::ranges::nth_element(keyed_, keyed_.begin() + half);
    std::ranges::transform(keyed_, part.begin(), &Keyed::vertex);
    bisect(part.first(half));
    bisect(part.subspan(half));
  }

 private:
  static constexpr size_t kAxes = 64, kLanes = simd::kLanes<float>;
  using Point = std::array<simd::Pack<float>, kAxes / kLanes>;
  struct Keyed {
    float key;
    Vertex vertex;
    auto operator<=>(const Keyed&) const = default;
  };

  static void add(Point& sum, const Point& point, float factor) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += point[i] * factor;
  }
  static float dot(const Point& a, const Point& b) {
    simd::Pack<float> lanes{};
    for (size_t i = 0; i < a.size(); ++i) lanes += a[i] * b[i];
    float sum = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) sum += lanes[lane];
    return sum;
  }

  Buffer<Point> points_;
  Buffer<Keyed> keyed_;
  Pacer pacer_;
};

}  // namespace

void order_vertices(std::span<Vertex> order, size_t landmarks, std::span<const Edge> edges,
                    Budget& budget, Monitor& monitor) {
  const size_t n = order.size();
  Buffer<uint64_t> centrality(budget, n, 0);
  for_each_polled(edges.size(), monitor, [&](size_t time) {
    centrality[edges[time].u] += edges.size() - time;
    centrality[edges[time].v] += edges.size() - time;
  });
  std::ranges::sort(order, {}, [&](Vertex v) { return std::pair(~centrality[v], v); });
  if (landmarks == n) return;

  Coordinates coordinates(n, edges, budget, monitor);
  const size_t central = landmarks / 4, sampled = landmarks - central;
  const std::span<Vertex> rest = order.subspan(central);
  coordinates.bisect(rest);
  for (size_t i = 0; i < sampled; ++i) std::swap(rest[i], rest[i * rest.size() / sampled]);
  coordinates.bisect(order.first(central));
  coordinates.bisect(rest.first(sampled));
  coordinates.bisect(rest.subspan(sampled));
}

}  // namespace isorips
