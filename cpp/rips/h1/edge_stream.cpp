#include "rips/h1/edge_stream.hpp"

#include "support/groups.hpp"

namespace isorips {

EdgeStream::EdgeStream(const Space& space, EdgeQueue& queue, Workspace& workspace)
    : space_(space),
      queue_(queue),
      work_(workspace),
      ends_(work_.budget, 1, Edge::before(-kInf<double>)),
      horizons_(work_.budget, space.size(), 0),
      followed_(work_.budget, space.size() / 64 + 1, 0),
      scratch_(work_.budget) {}

Edge EdgeStream::choose_end(std::span<const Vertex> sample, const Edge& now,
                            const std::function<double(double)>& new_edges) {
  double reach = space_.reach(now.length);
  if (width_ > 0) reach = std::min(reach, now.length + 3 * width_);  // far enough, as a rule
  reach = std::max(reach, std::nextafter(now.length, kInf<double>));
  scratch_.clear();
  for (const Vertex vertex : sample) {
    space_.rough_edges_of(vertex, reach, scratch_);
    work_.team.monitor().poll();
  }
  const auto past = std::ranges::partition(scratch_, [&](const Edge& edge) { return now < edge; });
  degree_ = past.size() / (sample.size() + 0.0);
  const size_t wanted = sample.size() * new_edges(degree_);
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
void EdgeStream::fetch(Vertex vertex, const Edge& now, Vertex below, Neighbourhood& near,
                       Buffer<LinkedEdge>& out) const {
  const Edge from = past_ ? ends_[horizons_[vertex]] : now, to = ends_.back();
  if (!linked_ || !space_.neighbourhood(vertex, to.length, near)) {
    near.clear();
    space_.wanted_edges_of(vertex, from.length, to.length, {followed_.data(), below}, near.edges);
  }
  const auto is_new = [&](size_t i) {
    const Edge& edge = near.edges[i];
    const Vertex other = edge.other(vertex);
    return !(has_bit(followed_.data(), other) & (other < below)) & (from < edge) & !(to < edge) &
           (!past_ || ends_[horizons_[other]] < edge);
  };
  for_each_where(near.edges.size(), is_new,
                 [&](size_t i) { out.push_back(near.linked(i, space_)); });
}

void EdgeStream::start_band(std::span<const Vertex> vertices, const Edge& now, const Edge& end,
                            bool linked, Buffer<Edge>& missed) {
  linked_ = linked;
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
  queue_.start([&](Buffer<LinkedEdge>& band) {
    collect(work_.team, vertices.size(), (1 << 16) / space_.cost() + 1, band,
            [&](size_t begin, size_t last, int member, Buffer<LinkedEdge>& out) {
              for (const Vertex vertex : vertices.subspan(begin, last - begin)) {
                fetch(vertex, now, vertex, neighbourhoods_[member], out);
              }
            });
    if (!past_) return;
    LinkedEdge* kept = band.begin();
    Pacer pacer(work_.team.monitor());
    for (const LinkedEdge edge : band) {
      now < edge ? void(*kept++ = edge) : missed.push_back(edge);
      pacer.spend(4);
    }
    band.truncate(kept);
  });
  for (const Vertex vertex : vertices) horizons_[vertex] = ends_.size() - 1;
}

void EdgeStream::follow(Vertex vertex, const Edge& now, Buffer<Edge>& missed) {
  fetched_.clear();
  fetch(vertex, now, kNone, neighbourhoods_[0], fetched_);
  set_bit(followed_.data(), vertex);
  horizons_[vertex] = ends_.size() - 1;
  for (const LinkedEdge& edge : fetched_) now < edge ? queue_.add(edge) : missed.push_back(edge);
}

}  // namespace isorips
