// Lists of edges, made from each kind of input.
#pragma once

#include "geometry/inputs.hpp"
#include "rips/edges/space.hpp"

namespace isorips {

// The length at which some vertex is joined to all others. From then on the complex is a cone.
template <class T>
T enclosing_radius(const Lengths<T>& lengths, Team& team, Budget& budget);

template <class T>
size_t count_pairs_within(const Lengths<T>& lengths, T bound, Team& team);

// Each of these appends the edges up to the threshold, in no fixed order. Edges beyond the
// enclosing radius may be left out.
template <class T>
void list_edges(const Lengths<T>& lengths, double threshold, Team& team, Buffer<Edge>& out);
// This one also checks the entries, and reads the births from the diagonal.
template <class T>
void list_edges(const Entries<T>& entries, double threshold, Team& team, Buffer<double>& births,
                Buffer<Edge>& out);

// Joins successive vertices at 0, or as soon after as both are born.
void add_sequence_edges(size_t n, std::span<const double> births, double threshold,
                        Buffer<Edge>& edges);

// Drops the sorted edges that enter after the complex has become a cone. `scratch` is overwritten.
void stop_at_cone(size_t n, Buffer<Edge>& edges, Buffer<uint32_t>& scratch, Monitor& monitor);

inline double sequence_length(double length, std::span<const double> births, Vertex first) {
  const double born = births.empty() ? 0 : std::max(births[first], births[first + 1]);
  return std::max(std::min(length, 0.0), born);
}

}  // namespace isorips
