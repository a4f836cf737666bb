// What a finished run can tell about its matching, so that representatives can be traced.
#pragma once

#include "rips/barcode.hpp"

namespace isorips {

// Simplices of one size, end to end, and a coefficient for each.
struct Chain {
  explicit Chain(Budget& budget) : vertices(budget), factors(budget) {}

  void add(Simplex simplex, Scalar factor) {
    vertices.append(simplex);
    factors.push_back(factor);
  }
  size_t size() const { return factors.size(); }
  Simplex operator[](size_t i) const {
    const size_t width = vertices.size() / size();
    return {&vertices[i * width], width};
  }

  Buffer<Vertex> vertices;
  Buffer<Scalar> factors;
};

// A cochain's value on one birth simplex.
struct Seed {
  ClassId name;
  Scalar factor;
};

class Gradient {
 public:
  virtual ~Gradient() = default;

  // kNever if there is no such edge.
  virtual Edge edge(Vertex a, Vertex b) = 0;
  // Appends a vertex's edges of at most that length.
  virtual void edges_of(Vertex vertex, double length, Buffer<Edge>& out) = 0;
  // The vertex whose addition or removal gives the simplex's partner, or kNone if it is critical.
  virtual Vertex partner(Simplex simplex) = 0;
  // The one cochain, on simplices shorter than `length`, that has the seeds' values, is zero on
  // the other critical simplices, and vanishes on the boundary of every matched coface.
  virtual void extend(size_t dimension, std::span<const Seed> seeds, double length, Chain& out) = 0;
};

}  // namespace isorips
