#include "rips/edges/matrix_space.hpp"

#include "rips/edges/matrix_clusters.hpp"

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

double MatrixSpace::length(Vertex a, Vertex b) const {
  double length = kInf<double>;
  if (grades_[a][b] != kNoEdge) lengths_.gather(a, {&b, 1}, &length);
  return length;
}

// Whether w is in the link of uv, whose grade is `own`, where the grades leave a doubt. `length` is
// that of uv, or NaN until it has been needed.
bool MatrixSpace::covers(Vertex w, Vertex u, Vertex v, Grade own, double& length) const {
  for (const auto& [end, other] : {std::pair(u, v), std::pair(v, u)}) {
    if (grades_[w][end] + slack_ < own) continue;
    double found[2] = {0, length};
    lengths_.gather(
        end, std::span<const Vertex>(std::array{w, other}).first(1 + std::isnan(length)), found);
    length = found[1];
    if (!enters_first(found[0], w, length, other)) return false;
  }
  return true;
}

// Narrows one vertex's edges down to a few that may be bare. The first edge left, to w, is kept,
// and rules out every later edge to a vertex that w joins sooner.
class MatrixSpace::Sieve {
 public:
  Sieve(const MatrixSpace& space, Budget& budget, Monitor& monitor)
      : space_(space), row_(budget), left_(budget), pacer_(monitor) {}

  // Calls keep(v) for each edge uv that is not ruled out.
  template <class Keep>
  void run(Vertex u, Keep keep) {
    // While many are left they stay in a row, where vectors serve; then they move to a list.
    const size_t stride = space_.stride_;
    const Grade slack = space_.slack_;
    row_.resize(stride);
    Grade* row = row_.data();
    const Grade* own = space_.grades_[u];
    size_t count = sift([&](size_t i) { return simd::load(own + i); });
    for (size_t before = SIZE_MAX; count > stride / kListBelow && count < before - before / 8;) {
      const Grade first = least_;
      const Vertex w = find(first);
      keep(w);
      row[w] = kNoEdge;
      const Grade* other = space_.grades_[w];
      before =
          std::exchange(count, sift([&](size_t i) {
                          const Grades left = simd::load(row + i);
                          return simd::max(simd::load(other + i), simd::fill(first)) < left - slack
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
    const Grade* other = space_.grades_[w];
    const Grade to_w = first >> 32, slack = space_.slack_;
    uint64_t next = UINT64_MAX, *kept = left_.begin();
    for (const uint64_t entry : left_) {
      const Vertex v = static_cast<Vertex>(entry);
      const Grade own = entry >> 32, joined = std::max(other[v], to_w);
      bool stays = (joined > own) & (v != w);
      if (static_cast<uint32_t>(joined - own + slack) <= 2u * slack) [[unlikely]] {
        double length = NAN;
        stays = !space_.covers(w, u, v, own, length);
      }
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

size_t MatrixSpace::degree(Vertex vertex, double length, Buffer<Edge>&) const {
  const Grade *own = grades_[vertex], above = grade(std::min(length, threshold())) + 1;
  size_t count = 0;
  for (size_t i = 0; i < stride_; i += 64)
    count += std::popcount(where(i, [&](size_t j) { return simd::load(own + j) < above; }));
  return count;
}

void MatrixSpace::wanted_edges_of(Vertex vertex, double low, double high, Unwanted unwanted,
                                  Buffer<Edge>& out) const {
  const Grade* own = grades_[vertex];
  const Grade below = grade(low) - slack_ - 1, above = grade(std::min(high, threshold())) + 1;
  Vertex others[2 * kTile];
  size_t count = 0;
  const auto flush = [&](size_t taken) {
    double lengths[kTile];
    count -= taken;
    lengths_.gather(vertex, {others + count, taken}, lengths);
    Edge* next = out.extend(taken);
    for (size_t j = 0; j < taken; ++j) {
      *next = Edge::between(vertex, others[count + j], lengths[j]);
      next += (lengths[j] >= low) & (lengths[j] <= high);
    }
    out.truncate(next);
  };
  for (size_t i = 0; i < stride_; i += 64) {
    Word near = where(
        i, [&](size_t j) { return (simd::load(own + j) > below) & (simd::load(own + j) < above); });
    if (unwanted.flags && i < unwanted.below)
      near &=
          ~(unwanted.flags[i / 64] & ~Word{0} >> (64 - std::min<size_t>(unwanted.below - i, 64)));
    for_each_bit(near, i, [&](Vertex other) { others[count++] = other; });
    if (count >= kTile) flush(kTile);
  }
  flush(count);
}

void MatrixSpace::lengths(std::span<const Vertex> rows, std::span<const Vertex> columns,
                          double (*out)[kTile]) const {
  for (size_t i = 0; i < rows.size(); ++i) lengths_.gather(rows[i], columns, out[i]);
}

Word MatrixSpace::joined_before(const Edge& edge, Vertex end,
                                std::span<const Vertex> others) const {
  const Grade *row = grades_[end], own = grade(edge.length);
  Word joined = 0;
  for (size_t i = 0; i < others.size(); ++i) {
    const Vertex w = others[i];
    bool before = row[w] <= own;
    if (before & (row[w] + slack_ >= own)) [[unlikely]]
      before = enters_first(length(end, w), w, edge.length, edge.other(end));
    joined |= Word{before} << i;
  }
  return joined;
}

std::unique_ptr<Clusters> MatrixSpace::clusters(size_t leaf_size, Budget& budget,
                                                Team& team) const {
  return std::make_unique<MatrixClusters>(grades_, leaf_size, budget, team);
}

Vertex MatrixSpace::apex(Vertex u, Vertex v, Grade own, double length,
                         const uint32_t* excluded) const {
  const Grade *a = grades_[u], *b = grades_[v], above = own + slack_ + 1;
  for (size_t i = 0; i < stride_; i += 64) {
    Word near =
        where(i, [&](size_t j) { return simd::max(simd::load(a + j), simd::load(b + j)) < above; });
    for (; near; near &= near - 1) {
      const Vertex w = i + std::countr_zero(near);
      if (excluded && excluded[w]) continue;
      if (std::max(a[w], b[w]) + slack_ < own || covers(w, u, v, own, length)) return w;
    }
  }
  return kNone;
}

void MatrixSpace::bare_edges(Team& team, Buffer<Edge>& out) const {
  PerMember<Sieve> sieves(team, *this, out.budget(), team.monitor());
  collect(team, size(), (1 << 16) / size() + 1, out,
          [&](size_t begin, size_t end, int member, Buffer<Edge>& found) {
            Pacer pacer(team.monitor());
            for (Vertex u = begin; u < end; ++u) {
              sieves[member].run(u, [&](Vertex v) {
                pacer.spend(size() / 4);
                if (u < v && apex(u, v, grades_[u][v], NAN, nullptr) == kNone)
                  found.push_back({length(u, v), u, v});
              });
            }
            team.monitor().add_steps(steps(end - begin, cost()));
          });
}

}  // namespace isorips
