// Queues the edges of chosen vertices, a band of lengths at a time.
//
// Invariant: every edge of a vertex up to its horizon has been delivered or is queued, and no edge
// is delivered twice. A vertex is followed while its horizon is the end of the present band.
#pragma once

#include "rips/edges/neighbourhood.hpp"
#include "rips/h1/edge_queue.hpp"

namespace isorips {

class EdgeStream {
 public:
  EdgeStream(const Space& space, EdgeQueue& queue, Workspace& workspace);

  // A band's end that gives each of these vertices about new_edges(mean degree) after `now`.
  // It lies beyond `now`, and is infinite if they have no edge left.
  Edge choose_end(std::span<const Vertex> sample, const Edge& now,
                  const std::function<double(double)>& new_edges);

  // Between bands: forgets what has been delivered. Without `past`, nothing is ever missed again.
  void restart(bool past) {
    std::ranges::fill(horizons_, 0);
    past_ = past;
  }
  // The mean number of past edges at the vertices of the last sample.
  double degree() const { return degree_; }

  // Starts a band that runs from just after `now` to `end`, following these distinct vertices.
  // Their edges up to `now` that were never delivered are added to `missed`.
  // With `linked`, edges come with their apexes where the space can give them.
  void start_band(std::span<const Vertex> vertices, const Edge& now, const Edge& end, bool linked,
                  Buffer<Edge>& missed);

  bool follows(Vertex vertex) const { return horizons_[vertex] == ends_.size() - 1; }
  // Follows one more vertex, from `now` to the end of the band.
  void follow(Vertex vertex, const Edge& now, Buffer<Edge>& missed);

 private:
  void fetch(Vertex vertex, const Edge& now, Vertex below, Neighbourhood& near,
             Buffer<LinkedEdge>& out) const;

  const Space& space_;
  EdgeQueue& queue_;
  Workspace& work_;
  Buffer<Edge> ends_;          // of each band so far, after one that is before everything
  Buffer<uint32_t> horizons_;  // for each vertex, an index into ends_
  Buffer<Word> followed_;      // a bit for each vertex
  Buffer<Edge> scratch_;
  Buffer<LinkedEdge> fetched_{work_.budget};
  PerMember<Neighbourhood> neighbourhoods_{work_.team, work_.budget};
  bool past_ = true, linked_ = false;
  double degree_ = 0;
  double width_ = 0;  // of the last band, if it was finite
};

}  // namespace isorips
