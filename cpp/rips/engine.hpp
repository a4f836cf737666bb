// Vietoris-Rips persistence, from any kind of input, along the routes of routes.hpp.
#pragma once

#include "geometry/matrix.hpp"
#include "geometry/points.hpp"
#include "rips/copies.hpp"
#include "rips/edges/edge_list.hpp"
#include "rips/links/link_sweep.hpp"
#include "rips/options.hpp"

namespace isorips {

// One engine serves many inputs in turn, and small ones then allocate nothing.
template <class T>
class Engine {
 public:
  Engine(const Options& options, Team& team, Budget& budget);

  void run(const Cloud<T>& cloud);
  void run(const Matrix<T>& matrix);
  void run(const Entries<T>& entries);

  // A hint of the input that comes next.
  void expect(const Cloud<T>& cloud) { points_.expect(cloud); }
  void expect(const Matrix<T>&) {}

  Workspace& workspace() { return work_; }
  // Of the last run on a matrix.
  const CheckedMatrix<T>& matrix() const { return matrix_; }
  // Of the last run, while its input lives; null if that had no need to look beyond H0.
  Gradient* gradient() const { return gradient_; }
  // Repeated vertices are left out of a run. One that keeps its history goes on numbering just the
  // others, until this turns its bars and representatives into those of the whole input.
  void restore_copies(std::span<Representatives> by_dimension);

 private:
  void start(size_t n, std::span<const double> births);
  void components_of_points();
  void from_lengths(const Lengths<T>& lengths, const T* rows);
  void from_edges();
  void from_space(std::unique_ptr<CompleteSpace> space);
  void sweep_space();
  void merge_edges();
  void finish();

  Options options_;
  Workspace work_;
  Budget& budget_ = work_.budget;
  Team& team_ = work_.team;
  const Routes& routes_ = work_.routes;

  size_t n_ = 0;
  bool loops_ = false;
  std::span<const double> births_;  // empty if all are 0
  Gradient* gradient_ = nullptr;

  Points<T> points_{budget_};
  CheckedMatrix<T> matrix_{budget_};
  Copies copies_{budget_};
  Buffer<T> distinct_rows_{budget_};
  CheckedMatrix<T> distinct_{budget_};
  Buffer<Edge> edges_{budget_};
  Buffer<double> sparse_births_{budget_};
  Buffer<uint32_t> degrees_{budget_};
  std::unique_ptr<Space> space_;
  std::unique_ptr<Gradient> loop_gradient_;
  std::unique_ptr<LinkSweep> link_sweeps_[2];  // sparse, dense
};

}  // namespace isorips
