// The edges of chosen vertices, in order, a band of lengths at a time.
//
// Invariant: every edge of a vertex up to its horizon has been delivered or is queued, and no edge
// is delivered twice. A vertex is followed while its horizon is the end of the present band.
#pragma once

#include "rips/edges/space.hpp"
#include "rips/workspace.hpp"

namespace isorips {

class EdgeStream {
 public:
  EdgeStream(const Space& space, Workspace& workspace);

  // A band's end that gives each of these vertices some new edges after `now`, but not a flood.
  // It lies beyond `now`, and is infinite if they have no edge left.
  Edge choose_end(std::span<const Vertex> sample, const Edge& now);

  // Between bands: forgets what has been delivered. Without `past`, nothing is ever missed again.
  void restart(bool past) {
    std::ranges::fill(horizons_, 0);
    past_ = past;
  }
  // The mean number of past edges at the vertices of the last sample.
  double degree() const { return degree_; }

  // Starts a band that runs from just after `now` to `end`, following these distinct vertices.
  // Their edges up to `now` that were never delivered are added to `missed`.
  void start_band(std::span<const Vertex> vertices, const Edge& now, const Edge& end,
                  Buffer<Edge>& missed);

  bool follows(Vertex vertex) const { return horizons_[vertex] == ends_.size() - 1; }
  // Follows one more vertex, from `now` to the end of the band.
  void follow(Vertex vertex, const Edge& now, Buffer<Edge>& missed);

  // Takes the band's next edge; false at its end.
  bool next(Edge& edge) {
    if (run_.empty() && urgent_.empty() && !open_slice()) return false;
    if (!urgent_.empty() && (run_.empty() || urgent_[0] < run_[0])) {
      std::ranges::pop_heap(urgent_, later);
      edge = urgent_.pop_back();
    } else {
      edge = run_[0];
      run_ = run_.subspan(1);
    }
    return true;
  }

  // Edges that will come soon, for prefetching.
  std::span<const Edge> upcoming() const { return run_; }

 private:
  // A newcomer's edges wait, unsorted, for their slice of the band; only those of the open slice
  // need a heap. More slices mean a smaller heap, and less efficient sorts.
  static constexpr size_t kSlices = 32;
  static constexpr auto later = [](const Edge& a, const Edge& b) { return b < a; };

  size_t slice_of(const Edge& edge) const {
    const double place = (edge.length - origin_) * scale_;
    return place > 0 ? static_cast<size_t>(std::min(place, kSlices - 1.0)) : 0;
  }
  bool open_slice();

  void fetch(Vertex vertex, const Edge& now, Buffer<Edge>& out, Vertex below) const;

  const Space& space_;
  Workspace& work_;
  Buffer<Edge> ends_;          // of each band so far, after one that is before everything
  Buffer<uint32_t> horizons_;  // for each vertex, an index into ends_
  Buffer<Word> followed_;      // a bit for each vertex
  Buffer<Edge> band_, urgent_, scratch_, past_edges_;
  std::vector<Buffer<Edge>> waiting_;
  std::span<const Edge> run_, unopened_;  // what is left of the open slice, and of the band
  size_t opened_ = 0;
  bool past_ = true;
  double degree_ = 0;
  double origin_ = 0, scale_ = 0;  // from lengths to slices
  double width_ = 0;               // of the last band, if it was finite
};

}  // namespace isorips
