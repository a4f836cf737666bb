// The edges of any source of lengths. Searches read a matrix of 16-bit grades, since reading rows
// is bound by memory. A length is asked for only if its edge is wanted, or its grade cannot decide.
#pragma once

#include "rips/edges/complete_space.hpp"
#include "rips/edges/matrix/grades.hpp"

namespace isorips {

class MatrixSpace final : public CompleteSpace {
 public:
  // `lengths` outlive the space.
  MatrixSpace(const AnyLengths& lengths, GradeMatrix grades)
      : lengths_(lengths), grades_(std::move(grades)) {}

  size_t size() const override { return grades_.size(); }
  size_t cost() const override { return size(); }
  double length(Vertex a, Vertex b) const override;
  void rough_edges_of(Vertex vertex, double high, Buffer<Edge>& out) const override;
  void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const override {
    wanted_edges_of(vertex, low, high, {}, out);
  }
  void wanted_edges_of(Vertex vertex, double low, double high, Unwanted unwanted,
                       Buffer<Edge>& out) const override;
  void bare_edges(Team& team, Buffer<Edge>& out) const override;

  bool is_matrix() const override { return true; }
  double threshold() const override { return grades_.scale().limit; }
  void lengths(std::span<const Vertex> rows, std::span<const Vertex> columns,
               double (*out)[kTile]) const override;
  void neighbours(Vertex vertex, double low, double high, Word* nearer, Word* within,
                  Buffer<Edge>& scratch) const override;
  Word joined_before(const Edge& edge, Vertex end, std::span<const Vertex> others) const override;
  Vertex apex(const Edge& edge, const uint32_t* excluded) const override {
    return apex(edge.u, edge.v, grade(edge.length), edge.length, excluded);
  }
  std::unique_ptr<Clusters> clusters(size_t leaf_size, Budget& budget, Team& team) const override;

  const GradeMatrix& grades() const { return grades_; }
  // Whether w is in the link of uv, whose grade is `own`, where the grades leave a doubt. `length`
  // is that of uv, or NaN until it has been needed.
  bool covers(Vertex w, Vertex u, Vertex v, Grade own, double& length) const;

 private:
  Grade grade(double length) const { return grades_.scale().grade(length); }
  Vertex apex(Vertex u, Vertex v, Grade own, double length, const uint32_t* excluded) const;

  const AnyLengths& lengths_;
  GradeMatrix grades_;
  size_t stride_ = grades_.stride();
  Grade slack_ = grades_.slack();
};

}  // namespace isorips
