#include "rips/edges/matrix_space.hpp"

#include "geometry/matrix.hpp"

namespace isorips {
namespace {

using Grades = simd::Pack<int16_t>;
constexpr size_t kLanes = simd::kLanes<int16_t>;

// The places from `first` at which test(place) holds, as the bits of a word.
template <class Test>
Word where(size_t first, Test test) {
  Word found = 0;
  for (size_t j = 0; j < 64; j += 2 * kLanes) {
    found |= Word{simd::bits(test(first + j), test(first + j + kLanes))} << j;
  }
  return found;
}

}  // namespace

template <class T>
MatrixSpace<T>::MatrixSpace(const T* values, size_t n, double threshold, Budget& budget, Team& team)
    : values_(values),
      n_(n),
      stride_((n + 63) / 64 * 64),
      limit_(finite_at_most<T>(threshold)),
      grades_(budget) {
  std::vector<double> sample = sample_entries(values, n);
  std::erase_if(sample,
                [&](double length) { return !(std::abs(length) < kInf<T> && length <= limit_); });
  if (!sample.empty()) {
    std::ranges::sort(sample);
    const double least = sample.front(), middle = sample[sample.size() / 2];
    const double origin = std::max(least - (middle - least), least < 0 ? -kInf<double> : 0);
    const T scale = 1 / static_cast<T>(middle - origin);
    if (std::isnormal(scale) && std::isfinite(static_cast<T>(origin)))
      origin_ = origin, scale_ = scale;
  }
  grades_.resize(n * stride_);
  team.for_ranges(n, (1 << 17) / n + 1, [&](size_t begin, size_t end, int) {
    for (size_t u = begin; u < end; ++u) {
      Grade* out = &grades_[u * stride_];
      std::transform(row(u), row(u) + n, out, [&](T length) { return grade(length); });
      std::fill(out + n, out + stride_, kNoEdge);
      out[u] = kNoEdge;
    }
  });
}

// A float's leading bits: 2,048 steps an octave, from far below the median length to 16 times it.
template <class T>
auto MatrixSpace<T>::grade(T length) const -> Grade {
  constexpr int32_t kLowest = (std::bit_cast<int32_t>(16.0f) >> 12) - kNoEdge;
  const int32_t steps =
      std::bit_cast<int32_t>(static_cast<float>((length - origin_) * scale_)) >> 12;
  const int32_t beyond = length > limit_ ? kNoEdge : 0;
  return std::max(std::min(steps - kLowest, kNoEdge - 1), beyond);
}

// Whether w is in the link of uv.
template <class T>
bool MatrixSpace<T>::covers(Vertex w, Vertex u, Vertex v) const {
  const T length = row(u)[v];
  const bool before_u = enters_first(row(u)[w], w, length, v),
             before_v = enters_first(row(w)[v], w, length, u);
  return before_u & before_v;
}

// Narrows one vertex's edges down to a few that may be bare. The first edge left, to w, is kept,
// and rules out every later edge to a vertex that w joins sooner.
template <class T>
class MatrixSpace<T>::Sieve {
 public:
  Sieve(const MatrixSpace& space, Budget& budget, Monitor& monitor)
      : space_(space), row_(budget), left_(budget), pacer_(monitor) {}

  // Calls keep(v) for each edge uv that is not ruled out.
  template <class Keep>
  void run(Vertex u, Keep keep) {
    // While many are left they stay in a row, where vectors serve; then they move to a list.
    const size_t stride = space_.stride_;
    row_.resize(stride);
    Grade* row = row_.data();
    const Grade* own = space_.grades(u);
    size_t count = sift([&](size_t i) { return simd::load(own + i); });
    for (size_t before = SIZE_MAX; count > stride / kListBelow && count < before - before / 8;) {
      const Grade first = least_;
      const Vertex w = find(first);
      keep(w);
      row[w] = kNoEdge;
      const Grade* other = space_.grades(w);
      before = std::exchange(count, sift([&](size_t i) {
                               const Grades left = simd::load(row + i);
                               return simd::max(simd::load(other + i), simd::fill(first)) < left
                                          ? simd::fill(kNoEdge)
                                          : left;
                             }));
    }
    left_.resize(count);
    uint64_t* next = left_.data();
    for (size_t i = 0; i < stride; i += 64) {
      for_each_bit(where(i, [&](size_t j) { return simd::load(row + j) != kNoEdge; }), i,
                   [&](Vertex v) { *next++ = uint64_t(row[v]) << 32 | v; });
    }
    for (uint64_t first = count ? std::ranges::min(left_) : 0; !left_.empty();) {
      keep(static_cast<Vertex>(first));
      first = sift_list(u, first);
    }
  }

 private:
  static constexpr size_t kListBelow = 32;

  // Rewrites the row, and counts what is left in it.
  template <class Rewrite>
  size_t sift(Rewrite rewrite) {
    Grade* row = row_.data();
    Grades least = simd::fill(kNoEdge);
    size_t count = 0;
    for (size_t i = 0, end = row_.size(); i < end; i += 64) {
      count += std::popcount(where(i, [&](size_t j) {
        const Grades left = rewrite(j);
        simd::store(row + j, left);
        least = simd::min(least, left);
        return left != kNoEdge;
      }));
    }
    least_ = simd::least(least);
    pacer_.spend(row_.size());
    return count;
  }

  Vertex find(Grade grade) const {
    for (size_t i = 0;; i += 64) {
      const Word found = where(i, [&](size_t j) { return simd::load(&row_[j]) == grade; });
      if (found) return i + std::countr_zero(found);
    }
  }

  // Drops the first entry and those that it rules out, and returns the next first.
  uint64_t sift_list(Vertex u, uint64_t first) {
    const Vertex w = static_cast<Vertex>(first);
    const Grade* other = space_.grades(w);
    const Grade to_w = first >> 32;
    uint64_t next = UINT64_MAX, *kept = left_.begin();
    for (const uint64_t entry : left_) {
      const Vertex v = static_cast<Vertex>(entry);
      const Grade own = entry >> 32, joined = std::max(other[v], to_w);
      bool stays = (joined > own) & (v != w);
      if (joined == own) [[unlikely]]
        stays = !space_.covers(w, u, v);
      *kept = entry;
      kept += stays;
      next = std::min(next, entry | (uint64_t{stays} - 1));
    }
    pacer_.spend(8 * left_.size());
    left_.truncate(kept);
    return next;
  }

  const MatrixSpace& space_;
  Buffer<Grade> row_;
  Grade least_ = 0;
  Buffer<uint64_t> left_;  // grade, then vertex
  Pacer pacer_;
};

template <class T>
void MatrixSpace<T>::edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const {
  const T* lengths = row(vertex);
  const Grade* own = grades(vertex);
  const Grade below = grade(static_cast<T>(low)) - 1;
  const Grade above = grade(std::min(limit_, finite_at_most<T>(high))) + 1;
  const size_t first = out.size();
  for (size_t i = 0; i < stride_; i += 64) {
    const Word near = where(
        i, [&](size_t j) { return (simd::load(own + j) > below) & (simd::load(own + j) < above); });
    Edge* next = out.extend(std::popcount(near));
    for_each_bit(near, i, [&](Vertex other) {
      simd::prefetch(lengths + other);
      (next++)->v = other;
    });
  }
  Edge* kept = out.begin() + first;
  for (const Edge& found : std::span(kept, out.end())) {
    const double length = lengths[found.v];
    *kept = Edge::between(vertex, found.v, length);
    kept += (length >= low) & (length <= high);
  }
  out.truncate(kept);
}

template <class T>
bool MatrixSpace<T>::is_bare(Vertex u, Vertex v) const {
  const Grade *a = grades(u), *b = grades(v);
  const Grade own = a[v], above = own + 1;
  for (size_t i = 0; i < stride_; i += 64) {
    Word near =
        where(i, [&](size_t j) { return simd::max(simd::load(a + j), simd::load(b + j)) < above; });
    for (; near; near &= near - 1) {
      const Vertex w = i + std::countr_zero(near);
      if (std::max(a[w], b[w]) < own || covers(w, u, v)) return false;
    }
  }
  return true;
}

template <class T>
void MatrixSpace<T>::bare_edges(Team& team, Buffer<Edge>& out) const {
  PerMember<Sieve> sieves(team, *this, out.budget(), team.monitor());
  collect(team, n_, (1 << 16) / n_ + 1, out,
          [&](size_t begin, size_t end, int member, Buffer<Edge>& found) {
            Pacer pacer(team.monitor());
            for (Vertex u = begin; u < end; ++u) {
              sieves[member].run(u, [&](Vertex v) {
                pacer.spend(n_ / 4);
                if (u < v && is_bare(u, v)) found.push_back({row(u)[v], u, v});
              });
            }
          });
}

// Prim's algorithm.
template class MatrixSpace<float>;
template class MatrixSpace<double>;

}  // namespace isorips
