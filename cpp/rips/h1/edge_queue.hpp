// The edges of one band of lengths, in order. More may be added while it is read.
#pragma once

#include "rips/workspace.hpp"

namespace isorips {

class EdgeQueue {
 public:
  explicit EdgeQueue(Workspace& workspace) : work_(workspace) {
    while (waiting_.size() < kSlices) waiting_.emplace_back(work_.budget);
  }

  // Starts a band with the distinct edges that fill(edges) appends, in any order.
  template <class Fill>
  void start(Fill fill) {
    band_.clear();
    fill(band_);
    sorter_.sort(band_, work_.team);
    unopened_ = band_;
    opened_ = 0;
    origin_ = band_.empty() ? 0 : band_[0].length;
    scale_ = band_.empty() ? 0 : kSlices / (band_.back().length - origin_);
  }

  // The edge is new, and comes after all that have been taken.
  void add(const LinkedEdge& edge) {
    if (const size_t slice = slice_of(edge); slice >= opened_)
      return waiting_[slice].push_back(edge);
    urgent_.push_back(edge);
    std::ranges::push_heap(urgent_, later);
  }

  // Takes the band's next edge; false at its end.
  bool next(LinkedEdge& edge) {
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
  std::span<const LinkedEdge> upcoming() const { return run_; }

 private:
  // Added edges wait, unsorted, for their slice of the band; only those of the open slice need a
  // heap. More slices mean a smaller heap, and less efficient sorts.
  static constexpr size_t kSlices = 32;
  static constexpr auto later = [](const LinkedEdge& a, const LinkedEdge& b) { return b < a; };

  size_t slice_of(const LinkedEdge& edge) const {
    const double place = (edge.length - origin_) * scale_;
    return place > 0 ? static_cast<size_t>(std::min(place, kSlices - 1.0)) : 0;
  }

  [[gnu::noinline]] bool open_slice() {
    for (; run_.empty() && opened_ < kSlices; ++opened_) {
      const auto end = std::ranges::partition_point(
          unopened_, [&](const LinkedEdge& edge) { return slice_of(edge) <= opened_; });
      run_ = {unopened_.begin(), end};
      unopened_ = {end, unopened_.end()};
      if (waiting_[opened_].empty()) continue;
      waiting_[opened_].append(run_);
      sorter_.sort(waiting_[opened_], work_.team);
      run_ = waiting_[opened_];
      waiting_[opened_].clear();  // its edges stay in place until the next band
    }
    return !run_.empty();
  }

  Workspace& work_;
  Sorter<LinkedEdge> sorter_{work_.budget};
  Buffer<LinkedEdge> band_{work_.budget}, urgent_{work_.budget};
  std::vector<Buffer<LinkedEdge>> waiting_;
  std::span<const LinkedEdge> run_, unopened_;  // what is left of the open slice, and of the band
  size_t opened_ = 0;
  double origin_ = 0, scale_ = 0;  // from lengths to slices
};

}  // namespace isorips
