#include "rips/edges/matrix/matrix_space.hpp"

#include "rips/edges/matrix/matrix_clusters.hpp"
#include "rips/edges/matrix/matrix_sieve.hpp"

namespace isorips {

double MatrixSpace::length(Vertex a, Vertex b) const {
  double length = kInf<double>;
  if (grades_[a][b] != kNoEdge) lengths_.gather(a, {&b, 1}, &length);
  return length;
}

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

// Each length is the greatest that its grade allows.
void MatrixSpace::rough_edges_of(Vertex vertex, double high, Buffer<Edge>& out) const {
  if (slack_ == 0) return edges_of(vertex, -kInf<double>, high, out);
  const Grade *own = grades_[vertex], above = grade(std::min(high, threshold())) - slack_;
  const GradeScale& scale = grades_.scale();
  for (size_t i = 0; i < stride_; i += 64) {
    for_each_bit(
        where(i, [&](size_t j) { return simd::load(own + j) < above; }), i, [&](Vertex other) {
          out.push_back(
              Edge::between(vertex, other, scale.relative(own[other] + slack_ + 1) / scale.factor));
        });
  }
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

void MatrixSpace::neighbours(Vertex vertex, double low, double high, Word* nearer, Word* within,
                             Buffer<Edge>&) const {
  const Grade* own = grades_.whole(vertex, stride_);
  const Grade below = grade(std::min(low, threshold())) - slack_,
              above = grade(std::min(high, threshold())) + 1;
  for (size_t i = 0; i < stride_; i += 64) {
    nearer[i / 64] = where(i, [&](size_t j) { return simd::load(own + j) < below; });
    within[i / 64] = where(i, [&](size_t j) { return simd::load(own + j) < above; });
  }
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
  const Grade *a = grades_[u], *b = grades_.whole(v, stride_), above = own + slack_ + 1;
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
  PerMember<MatrixSieve> sieves(team, *this, out.budget(), team.monitor());
  collect(team, size(), (1 << 16) / size() + 8, out,
          [&](size_t begin, size_t end, int member, Buffer<Edge>& found) {
            Pacer pacer(team.monitor());
            sieves[member].run(begin, end, [&](Vertex u, Vertex v) {
              pacer.spend(size() / 4);
              if (apex(u, v, grades_[u][v], NAN, nullptr) == kNone)
                found.push_back({length(u, v), v, u});
            });
            team.monitor().add_steps(steps(end - begin, cost()));
          });
}

}  // namespace isorips
