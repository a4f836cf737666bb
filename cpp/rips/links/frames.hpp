// A frame shows the graph as it stands just before one edge enters, as bit rows over an index of
// the vertices that may lie in that edge's link. After open(u, v, time) it offers:
//
//   rows()             the operations on its bit rows
//   row(i)             the neighbours of index i; valid until row() has been called twice more
//   times(i), span()   when each of the first span() indices joins i, if that is in the past
//   central(a, b)      an index that joined both a and b soonest, or nearly
//   index(v), vertex(i)
#pragma once

#include "rips/links/timed_graph.hpp"
#include "rips/routes.hpp"

namespace isorips {

// Keeps the whole bit matrix, and moves it through time. For visiting edges in order.
template <Width kWidth>
class SweepFrame {
 public:
  SweepFrame(Budget& budget, Monitor& monitor) : monitor_(&monitor), bits_(budget) {}

  void reset(const DenseGraph& graph, std::span<const Edge> edges) {
    graph_ = &graph;
    edges_ = edges;
    rows_ = BitRows<kWidth>(graph.size());
    now_ = kUnopened;
  }

  void open(Vertex, Vertex, Time time) {
    if (kWidth == Width::kVectors && sampled() && size_t(time) + 1 < edges_.size()) {
      prefetch(index(edges_[time + 1].u)), prefetch(index(edges_[time + 1].v));
    }
    if (time == now_ + 1) [[likely]]
      return flip(edges_[now_++]);
    seek(time);
  }

  const BitRows<kWidth>& rows() const { return rows_; }
  const Word* row(uint32_t i) const { return &bits_[i * rows_.words()]; }
  const Time* times(uint32_t i) const { return graph_->times(i); }
  size_t span() const { return graph_->size(); }
  uint32_t central(uint32_t a, uint32_t b) const {
    if constexpr (kWidth == Width::kOneWord) return soonest_common(times(a), times(b), span());
    return graph_->central(a, b);
  }
  size_t landmarks() const { return graph_->landmarks(); }
  // Whether central() sees only a sample of the indices.
  bool sampled() const { return graph_->landmarks() < span(); }
  // Small graphs keep their numbering.
  uint32_t index(Vertex v) const { return kWidth == Width::kOneWord ? v : graph_->index(v); }
  Vertex vertex(uint32_t i) const { return kWidth == Width::kOneWord ? i : graph_->vertex(i); }

 private:
  static constexpr Time kUnopened = -2;

  void prefetch(uint32_t i) const {
    if (now_ == kUnopened) return;
    for (size_t at = 0; at < landmarks(); at += 64) simd::prefetch(graph_->coarse_times(i) + at);
    for (size_t word = 0; word < rows_.words(); word += 8) simd::prefetch(row(i) + word);
  }

  [[gnu::noinline]] void seek(Time time) {
    if (now_ == kUnopened) bits_.assign(graph_->size() * rows_.words(), 0), now_ = 0;
    if (sampled() && Routes::read_again(span(), std::abs(time - now_))) {
      for (uint32_t i = 0; i < span(); ++i) {
        if (i % 64 == 0) monitor_->poll();
        write_earlier(times(i), span(), time, &bits_[i * rows_.words()]);
      }
    } else {
      const Edge* passed = edges_.data() + std::min(now_, time);
      for_each_polled(std::abs(time - now_), *monitor_, [&](size_t i) { flip(passed[i]); });
    }
    now_ = time;
  }

  [[gnu::always_inline]] void flip(const Edge& edge) {
    const size_t a = index(edge.u), b = index(edge.v);
    if constexpr (kWidth == Width::kOneWord) {
      bits_[a] ^= Word{1} << b, bits_[b] ^= Word{1} << a;
      return;
    }
    flip_bit(&bits_[a * rows_.words()], b);
    flip_bit(&bits_[b * rows_.words()], a);
  }

  Monitor* monitor_;
  const DenseGraph* graph_ = nullptr;
  std::span<const Edge> edges_;
  BitRows<kWidth> rows_;
  Buffer<Word> bits_;
  Time now_ = kUnopened;
};

// Bit rows made on demand from rows of times.
class RowMaker {
 public:
  RowMaker(Budget& budget, Monitor&) : bits_(budget) {}

  void open(Time time, size_t span) {
    now_ = time;
    span_ = span;
    rows_ = BitRows<Width::kWords>(span);
    bits_.resize(2 * rows_.words());
  }

  const BitRows<Width::kWords>& rows() const { return rows_; }
  size_t span() const { return span_; }

 protected:
  Time now() const { return now_; }
  const Word* make_row(const Time* times) {
    turn_ = !turn_;
    Word* row = bits_.data() + turn_ * rows_.words();
    write_earlier(times, span_, now_, row);
    return row;
  }

 private:
  Time now_ = 0;
  size_t span_ = 0;
  bool turn_ = false;
  BitRows<Width::kWords> rows_;
  Buffer<Word> bits_;
};

// For visiting edges in any order.
template <class Graph>
class ProbeFrame;

template <>
class ProbeFrame<DenseGraph> : public RowMaker {
 public:
  using RowMaker::RowMaker;

  void reset(const DenseGraph& graph, std::span<const Edge>) { graph_ = &graph; }
  void open(Vertex, Vertex, Time time) { RowMaker::open(time, graph_->size()); }

  const Word* row(uint32_t i) { return make_row(times(i)); }
  const Time* times(uint32_t i) const { return graph_->times(i); }
  uint32_t index(Vertex vertex) const { return graph_->index(vertex); }
  Vertex vertex(uint32_t i) const { return graph_->vertex(i); }

 private:
  const DenseGraph* graph_ = nullptr;
};

// Index 0 is the edge's owner, and the rest are its neighbours in order of time, so the link lies
// among the first few. Rows of times are filled when first read, and serve all the owner's edges.
template <>
class ProbeFrame<SparseGraph> : public RowMaker {
 public:
  ProbeFrame(Budget& budget, Monitor& monitor)
      : RowMaker(budget, monitor),
        index_(budget),
        vertex_(budget),
        filled_(budget),
        times_(budget) {}

  void reset(const SparseGraph& graph, std::span<const Edge>) {
    graph_ = &graph;
    index_.clear();
    vertex_.clear();
  }

  void open(Vertex u, Vertex v, Time time) {
    const Vertex owner = graph_->owner(u, v);
    if (vertex_.empty() || vertex_[0] != owner) centre_on(owner);
    RowMaker::open(time, index_[u ^ v ^ owner] + 1);
  }

  const Word* row(uint32_t i) { return make_row(times(i)); }
  // Valid until a row that was not yet read is asked for.
  const Time* times(uint32_t i) {
    // Most rows are read once, so the first fill stops at the present.
    if (filled_[i].until < now()) fill(i, filled_[i].until < 0 ? now() : kNoTime);
    return &times_[filled_[i].start];
  }
  // Both rows have been read.
  uint32_t central(uint32_t a, uint32_t b) { return soonest_common(times(a), times(b), span()); }
  uint32_t index(Vertex vertex) const { return index_[vertex]; }
  Vertex vertex(uint32_t i) const { return vertex_[i]; }

  // A central vertex of the link, if it sees all the others; or kNone. Most links are such cones,
  // and their times show it sooner than bit rows could be made.
  Vertex apex() {
    constexpr size_t kLanes = simd::kLanes<Time>;
    const uint32_t end = span() - 1;
    times(end);
    const Time *owner = times(0), *other = &times_[filled_[end].start];
    const auto now = simd::fill(this->now());
    // Each key is the leading bits of a time, and then the index.
    const int low = std::bit_width(end + kLanes);
    const int dropped = std::max<int>(std::bit_width(uint32_t(this->now())) + low - 30, 0);
    // A row costs more to fill than to test, so a past pivot is taken if it is nearly as central.
    const Time handicap = (this->now() >> dropped) / 8;
    auto least = simd::fill(kNoTime), places = simd::iota<Time>();
    for (size_t i = 0; i < end; i += kLanes, places += Time{kLanes}) {
      const auto joined = simd::min(simd::max(simd::load(owner + i), simd::load(other + i)), now);
      least = simd::min(
          least, ((joined >> dropped) + (simd::load(&unread_[i]) & handicap)) << low | places);
    }
    const uint32_t central = simd::least(least) & ((1u << low) - 1);
    if (central >= end || other[central] >= this->now()) return kNone;
    if (std::exchange(unread_[central], 0)) fill(central, kNoTime);
    const Time* sight = &times_[filled_[central].start];
    other = &times_[filled_[end].start];
    simd::Pack<Time> unseen{};
    places = simd::iota<Time>();
    for (size_t i = 0; i < end; i += kLanes, places += Time{kLanes}) {
      unseen |= (simd::load(other + i) < now) & (simd::load(sight + i) >= now) &
                (places != Time(central)) & (places < Time(end));
    }
    return simd::bits(unseen) ? kNone : vertex_[central];
  }

 private:
  struct Filled {
    size_t start = 0;
    Time until = -1;    // the row has every time before this
    uint32_t read = 0;  // entries of the vertex's list
  };

  void centre_on(Vertex owner) {
    if (index_.empty()) index_.assign(graph_->size(), 0);
    for (const Vertex vertex : vertex_) index_[vertex] = 0;
    vertex_.assign(1, owner);
    vertex_.append({graph_->neighbours(owner), graph_->degree(owner)});
    for (uint32_t i = 0; i < vertex_.size(); ++i) index_[vertex_[i]] = i;
    filled_.assign(vertex_.size(), {});
    times_.clear();
    unread_.assign(padded(vertex_.size()), -1);
  }

  [[gnu::noinline]] void fill(uint32_t i, Time until) {
    Filled& filled = filled_[i];
    if (filled.until < 0) {
      filled.start = times_.size();
      std::fill_n(times_.extend(padded(vertex_.size())), padded(vertex_.size()), kNoTime);
    }
    Time* row = &times_[filled.start];
    const Vertex vertex = vertex_[i];
    const size_t degree = graph_->degree(vertex);
    if (degree > Routes::kHubRatio * vertex_.size()) {
      for (size_t j = 1; j < vertex_.size(); ++j) {
        if (j != i) row[j] = graph_->time(vertex, vertex_[j]);
      }
      filled.until = kNoTime;
      return;
    }
    const Vertex* neighbours = graph_->neighbours(vertex);
    const Time* times = graph_->times(vertex);
    const uint32_t* index = index_.data();
    constexpr size_t kStep = 8;
    size_t k = filled.read;
    const auto read = [&](size_t end) __attribute__((always_inline)) {
      staged(
          k, end, [&](size_t j) { return index[neighbours[j]]; },
          [&](size_t j, uint32_t place) { row[place] = times[j]; });
      k = end;
    };
    while (k + kStep <= degree && times[k] < until) read(k + kStep);
    if (k + kStep > degree) {  // the last step overlaps the one before it
      k = degree - std::min(degree, kStep);
      read(degree);
    }
    // Non-neighbours of the owner have index 0, and were written here. The slot is free for that,
    // since the owner is never in its own edge's link.
    row[0] = kNoTime;
    filled.read = k;
    filled.until = k < degree ? times[k] : kNoTime;
  }

  const SparseGraph* graph_ = nullptr;
  Buffer<uint32_t> index_;
  Buffer<Vertex> vertex_;
  Buffer<Filled> filled_;
  Buffer<Time> times_;
  Buffer<Time> unread_{times_.budget()};  // all ones, or zero once the index has been a pivot
};

}  // namespace isorips
