// Narrows a vertex's edges to lower vertices down to a few that may be bare. The first edge left,
// to w, is kept, and w is a witness: it rules out every later edge to a vertex that it joins
// sooner.
// Lower vertices make the better witnesses, since they win ties.
#pragma once

#include "rips/edges/matrix/matrix_space.hpp"

namespace isorips {

class MatrixSieve {
 public:
  MatrixSieve(const MatrixSpace& space, Budget& budget, Monitor& monitor)
      : space_(space), row_(budget, stride_, 0), left_(budget), pacer_(monitor) {}

  // Calls keep(u, v) for the edges that are not ruled out, with u in [begin, end).
  template <class Keep>
  void run(Vertex begin, Vertex end, Keep keep) {
    // Each witness's row is a wait for memory, so several vertices take turns.
    constexpr size_t kTurns = 8;
    for (List lists[kTurns]; begin < end;) {
      size_t count = 0;
      left_.clear();
      for (; count < kTurns && begin < end; ++begin) {
        lists[count] = sift_rows(begin, keep);
        count += lists[count].size > 0;
      }
      while (count > 0) {
        List* kept = lists;
        for (List& list : std::span(lists, count)) {
          keep(list.u, static_cast<Vertex>(list.first));
          sift_list(list);
          if (list.size > 0) *kept++ = list;
        }
        count = kept - lists;
      }
    }
  }

 private:
  using Entry = uint64_t;  // grade, then vertex

  struct List {
    Vertex u;
    uint32_t witnesses;
    size_t start, size;  // in left_
    Entry first;
  };

  // While many edges are left they stay in a row, where vectors serve.
  template <class Keep>
  List sift_rows(Vertex u, Keep keep) {
    constexpr size_t kListBelow = 32;
    const Grade slack = grades_.slack();
    const Grade* own = grades_.whole(u, stride_);
    Grade* row = row_.data();
    const size_t width = (u + 63) / 64 * 64;
    // The nearest vertex is the best witness, even if it is a higher one.
    Grades nearest = simd::fill(kNoEdge);
    for (size_t i = 0; i < stride_; i += kGradeLanes)
      nearest = simd::min(nearest, simd::load(own + i));
    std::fill(std::copy_n(own, u, row), row + width, kNoEdge);
    Grade first = simd::least(nearest);
    size_t count = SIZE_MAX;
    for (bool slow = false; first != kNoEdge && !slow && count > width / kListBelow;) {
      const Vertex w = find(count == SIZE_MAX ? own : row, first);
      if (w < u) keep(u, w), row[w] = kNoEdge;
      const Grade* other = grades_.whole(w, width);
      const size_t before = std::exchange(count, 0);
      Grades least = simd::fill(kNoEdge);
      for (size_t i = 0; i < width; i += 64) {
        count += std::popcount(where(i, [&](size_t j) {
          Grades left = simd::load(row + j);
          const Grades covered = simd::max(simd::load(other + j), simd::fill(first)) < left - slack;
          left = covered ? simd::fill(kNoEdge) : left;
          simd::store(row + j, left);
          least = simd::min(least, left);
          return left != kNoEdge;
        }));
      }
      first = simd::least(least);
      slow = count >= before - before / 8;
      pacer_.spend(stride_);
    }
    List list{u, 0, left_.size(), first == kNoEdge ? 0 : count, UINT64_MAX};
    Entry* next = left_.extend(list.size);
    for (size_t i = 0; list.size && i < width; i += 64) {
      for_each_bit(
          where(i, [&](size_t j) { return simd::load(row + j) != kNoEdge; }), i,
          [&](Vertex v) { list.first = std::min(list.first, *next++ = Entry(row[v]) << 32 | v); });
    }
    prefetch(list);
    return list;
  }

  static Vertex find(const Grade* row, Grade grade) {
    for (size_t i = 0;; i += 64) {
      const Word found = where(i, [&](size_t j) { return simd::load(row + j) == grade; });
      if (found) return i + std::countr_zero(found);
    }
  }

  // Drops the first entry and those that it rules out.
  void sift_list(List& list) {
    // Lengths that had to be rounded are costly, and settle doubts only once those seem to be ties.
    constexpr size_t kMostWithDoubts = 24;
    const bool settles = ++list.witnesses > kMostWithDoubts || grades_.slack() == 0;
    const Vertex w = static_cast<Vertex>(list.first);
    const Grade* other = grades_[w];
    const Grade to_w = list.first >> 32, slack = grades_.slack();
    Entry* const entries = &left_[list.start];
    Entry* kept = keep_if(entries, entries + list.size, [&](Entry entry) {
      const Vertex v = static_cast<Vertex>(entry);
      const Grade own = entry >> 32, joined = std::max(other[v], to_w);
      if (settles && v != w && std::abs(joined - own) <= slack) [[unlikely]] {
        double length = NAN;
        return !space_.covers(w, list.u, v, own, length);
      }
      return bool((joined + slack >= own) & (v != w));
    });
    Entry next = UINT64_MAX;
    for (const Entry entry : std::span(entries, kept)) next = std::min(next, entry);
    pacer_.spend(8 * list.size);
    list.size = kept - entries, list.first = next;
    prefetch(list);
  }

  void prefetch(const List& list) {
    for (size_t i = 0; i < std::min<size_t>(list.size, 32); ++i) {
      simd::prefetch(grades_[static_cast<Vertex>(list.first)] +
                     static_cast<Vertex>(left_[list.start + i]));
    }
  }

  const MatrixSpace& space_;
  const GradeMatrix& grades_ = space_.grades();
  size_t stride_ = grades_.stride();
  Buffer<Grade> row_;
  Buffer<Entry> left_;
  Pacer pacer_;
};

}  // namespace isorips
