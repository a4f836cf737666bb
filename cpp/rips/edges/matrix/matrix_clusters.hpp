// Clusters of the vertices of a matrix of grades. No coordinates are needed.
#pragma once

#include "rips/edges/clusters.hpp"
#include "rips/edges/matrix/grades.hpp"

namespace isorips {

class MatrixClusters final : public Clusters {
 public:
  MatrixClusters(const GradeMatrix& grades, size_t leaf_size, Budget& budget, Team& team);

  double gap(Node a, Node b) const override { return gaps_[a * 2 * leaves_ + b]; }

 private:
  double to_gap(double length) const override { return grades_.scale().grade(length); }
  void halve(Node node, Budget& budget);
  void find_gaps(Team& team);

  const GradeMatrix& grades_;
  Buffer<Grade> gaps_;  // the least grade between each two nodes
};

}  // namespace isorips
