#include "rips/h1/edge_stream.hpp"

#include "support/groups.hpp"

namespace isorips {

EdgeStream::EdgeStream(const Space& space, Workspace& workspace)
    : space_(space),
      work_(workspace),
      ends_(work_.budget, 1, Edge::before(-kInf<double>)),
      horizons_(work_.budget, space.size(), 0),
      followed_(work_.budget, space.size() / 64 + 1, 0),
      band_(work_.budget),
      urgent_(work_.budget),
      scratch_(work_.budget),
      past_edges_(work_.budget) {
  while (waiting_.size() < kSlices) waiting_.emplace_back(work_.budget);
}

Edge EdgeStream::choose_end(std::span<const Vertex> sample, const Edge& now) {
  // Longer bands read the space less often; shorter ones sooner drop vertices that have gone quiet.
  constexpr size_t kLeastNew = 8;
  const size_t past_per_new = past_ ? 3 : 16;
  double reach = space_.reach(now.length);
  if (width_ > 0) reach = std::min(reach, now.length + 3 * width_);  // far enough, as a rule
  reach = std::max(reach, std::nextafter(now.length, kInf<double>));
  scratch_.clear();
  size_t degrees = 0;
  for (const Vertex vertex : sample) {
    degrees += space_.degree(vertex, now.length, past_edges_);
    space_.edges_of(vertex, now.length, reach, scratch_);
    work_.team.monitor().poll();
  }
  const auto past = std::ranges::partition(scratch_, [&](const Edge& edge) { return now < edge; });
  const size_t wanted = degrees / past_per_new + kLeastNew * sample.size();
  degree_ = degrees / (sample.size() + 0.0);
  const std::span<Edge> future(scratch_.begin(), past.begin());
  const auto nth = [&](size_t n) {
    if (n >= future.size()) return Edge::after(reach);
    std::nth_element(future.begin(), future.begin() + n, future.end());
    return future[n];
  };
  // Edges of one length are read together, so a band takes them all unless they are very many.
  Edge end = Edge::after(nth(wanted).length);
  const size_t most = 12 * wanted;
  if (std::ranges::count_if(future, [&](const Edge& edge) { return edge < end; }) > ptrdiff_t(most))
    end = nth(most);
  // Where edges are running out, the next look goes all the way.
  const double width = end.length - now.length;
  width_ = width < kInf<double> && 4 * future.size() > wanted ? width : 0;
  return end;
}

// Appends the vertex's edges in this band or before it that neither end has yet delivered.
// Those to followed vertices lower than `below` are left to them.
void EdgeStream::fetch(Vertex vertex, const Edge& now, Buffer<Edge>& out, Vertex below) const {
  const Edge from = past_ ? ends_[horizons_[vertex]] : now, to = ends_.back();
  const size_t first = out.size();
  space_.wanted_edges_of(vertex, from.length, to.length, {followed_.data(), below}, out);
  Edge* kept = out.begin() + first;
  for (const Edge edge : std::span(kept, out.end())) {
    const Vertex other = edge.other(vertex);
    *kept = edge;
    kept += !(has_bit(followed_.data(), other) & (other < below)) & (from < edge) & !(to < edge) &
            (ends_[horizons_[other]] < edge);
  }
  out.truncate(kept);
}

void EdgeStream::start_band(std::span<const Vertex> vertices, const Edge& now, const Edge& end,
                            Buffer<Edge>& missed) {
  ends_.push_back(end);
  std::ranges::fill(followed_, 0);
  for (const Vertex vertex : vertices) set_bit(followed_.data(), vertex);
  // Grouped roughly by place, so that successive vertices read the same parts of the space.
  const int shift = std::bit_width(space_.size() / (vertices.size() / 8 + 1));
  Groups<uint32_t> by_place(work_.budget, (space_.size() >> shift) + 1);
  for (const Vertex vertex : vertices) by_place.count(space_.place(vertex) >> shift);
  by_place.seal();
  Buffer<Vertex> grouped(work_.budget, vertices.size(), 0);
  for (const Vertex vertex : vertices)
    grouped[by_place.place(space_.place(vertex) >> shift)] = vertex;
  vertices = grouped;
  band_.clear();
  collect(work_.team, vertices.size(), (1 << 16) / space_.cost() + 1, band_,
          [&](size_t begin, size_t last, int, Buffer<Edge>& out) {
            for (const Vertex vertex : vertices.subspan(begin, last - begin)) {
              fetch(vertex, now, out, vertex);
            }
          });
  for (const Vertex vertex : vertices) horizons_[vertex] = ends_.size() - 1;
  Edge* kept = band_.begin();
  Pacer pacer(work_.team.monitor());
  for (const Edge edge : band_) {
    now < edge ? void(*kept++ = edge) : missed.push_back(edge);
    pacer.spend(4);
  }
  band_.truncate(kept);
  work_.sorter.sort(band_, work_.team);
  unopened_ = band_;
  opened_ = 0;
  origin_ = band_.empty() ? 0 : band_[0].length;
  scale_ = band_.empty() ? 0 : kSlices / (band_.back().length - origin_);
}

bool EdgeStream::open_slice() {
  for (; run_.empty() && opened_ < kSlices; ++opened_) {
    const auto end = std::ranges::partition_point(
        unopened_, [&](const Edge& edge) { return slice_of(edge) <= opened_; });
    run_ = {unopened_.begin(), end};
    unopened_ = {end, unopened_.end()};
    if (waiting_[opened_].empty()) continue;
    waiting_[opened_].append(run_);
    work_.sorter.sort(waiting_[opened_], work_.team);
    run_ = waiting_[opened_];
    waiting_[opened_].clear();  // its edges stay in place until the next band
  }
  return !run_.empty();
}

void EdgeStream::follow(Vertex vertex, const Edge& now, Buffer<Edge>& missed) {
  scratch_.clear();
  fetch(vertex, now, scratch_, kNone);
  set_bit(followed_.data(), vertex);
  horizons_[vertex] = ends_.size() - 1;
  for (const Edge& edge : scratch_) {
    if (!(now < edge)) {
      missed.push_back(edge);
    } else if (const size_t slice = slice_of(edge); slice >= opened_) {
      waiting_[slice].push_back(edge);
    } else {
      urgent_.push_back(edge);
      std::ranges::push_heap(urgent_, later);
    }
  }
}

}  // namespace isorips
