// Vertices that repeat earlier ones, and so are left out of a run.
//
// A copy's edges each come after the same edge of its original. So sending copies to their
// originals is a simplicial retraction at every step of the filtration, and a homotopy equivalence
// at every length. The bars keep their edges, cycles stay as they are, and cocycles are pulled back
// along it.
#pragma once

#include "geometry/matrix.hpp"
#include "rips/representatives/representatives.hpp"
#include "support/groups.hpp"

namespace isorips {

class Copies {
 public:
  explicit Copies(Budget& budget) : sources_(budget), counts_(budget), originals_(budget) {}

  void clear() { sources_.clear(), counts_.clear(), originals_.clear(); }
  bool empty() const { return sources_.empty(); }
  // For each vertex that is kept: its place in the input, and how many it stands for.
  std::span<const Vertex> sources() const { return sources_; }
  std::span<const uint32_t> counts() const { return counts_; }

  void keep(Vertex source, uint32_t count) { sources_.push_back(source), counts_.push_back(count); }
  // Finds what each point repeats, as restoring cocycles needs.
  template <class T>
  void match(const Cloud<T>& cloud, Team& team);
  // Keeps the distinct rows of a matrix with a zero diagonal, if that leaves out enough of it.
  template <class T>
  void find(const CheckedMatrix<T>& matrix, Team& team);
  // Writes the square matrix of the vertices that are kept.
  template <class T>
  void write_square(const CheckedMatrix<T>& matrix, T* out, Team& team) const;

  // These two turn the run's vertices into the input's.
  void restore(std::span<Bar> bars) const;
  void restore(std::span<Representatives> by_dimension, Prime field, Monitor& monitor) const;

 private:
  void rename(std::span<Vertex> vertices) const;

  Buffer<Vertex> sources_;
  Buffer<uint32_t> counts_;
  Buffer<Vertex> originals_;  // for each vertex of the input, the first that equals it
};

}  // namespace isorips
