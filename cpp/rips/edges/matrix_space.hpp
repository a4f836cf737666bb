// The edges of a symmetric matrix. Its diagonal is ignored.
//
// Reading rows is bound by memory, so searches read a copy of 16-bit grades. A grade never falls
// as the length rises; where two grades are equal, the lengths themselves decide.
#pragma once

#include "rips/edges/space.hpp"

namespace isorips {

template <class T>
class MatrixSpace final : public Space {
 public:
  MatrixSpace(const T* values, size_t n, double threshold, Budget& budget, Team& team);

  size_t size() const override { return n_; }
  size_t cost() const override { return n_; }
  double length(Vertex a, Vertex b) const override {
    return row(a)[b] <= limit_ ? row(a)[b] : kInf<double>;
  }
  void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const override;
  void bare_edges(Team& team, Buffer<Edge>& out) const override;

 private:
  using Grade = int16_t;
  static constexpr Grade kNoEdge = INT16_MAX;
  class Sieve;

  const T* row(size_t vertex) const { return values_ + vertex * n_; }
  const Grade* grades(size_t vertex) const { return &grades_[vertex * stride_]; }
  Grade grade(T length) const;
  bool covers(Vertex w, Vertex u, Vertex v) const;
  bool is_bare(Vertex u, Vertex v) const;

  const T* values_;
  size_t n_, stride_;
  T limit_, origin_ = 0, scale_ = 1;
  Buffer<Grade> grades_;
};

}  // namespace isorips
