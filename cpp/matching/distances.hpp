// Distances between persistence diagrams: all that callers outside cpp/matching need.
#pragma once

#include <span>

#include "support/team.hpp"

namespace isorips::matching {

// kLine and kBand apply only to diagrams on one line, and are otherwise kAuto.
enum class Solver { kAuto, kDense, kPaths, kAuction, kLine, kBand };

struct Settings {
  double order;  // infinite for the bottleneck distance
  double ground, rtol;
  bool order_aware;
  Solver solver;
};

// The true distance lies between the two.
struct Distance {
  double value, lower_bound;
};

// Rows of the two diagrams, or -1 for the diagonal, and their ground distance.
struct Pair {
  int a, b;
  double length;
};

// Rows of (birth, death), or of (birth, death, pos1, pos2).
struct Diagram {
  const double* values;
  size_t size, dims;

  const double* operator[](size_t row) const { return values + row * dims; }
};

// Diagram k is rows offsets[k] to offsets[k + 1] of `points`.
struct Diagrams {
  Diagram points;
  std::span<const int64_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  Diagram operator[](size_t k) const {
    return {points[offsets[k]], static_cast<size_t>(offsets[k + 1] - offsets[k]), points.dims};
  }
};

// These throw std::invalid_argument, which names the row at fault.
void validate(Diagram diagram, const char* name);
void validate(Diagrams diagrams, const char* name);

// Swapping the diagrams changes no bit of the distance. `pairs` may be null.
Distance distance(Diagram a, Diagram b, const Settings& settings, std::vector<Pair>* pairs,
                  Monitor& monitor);

// The rest share many pairs among a team. Each is solved by one thread from a clean start.

// out[k] is the distance from a[k] to b[k].
void paired_distances(Diagrams a, Diagrams b, const Settings& settings, double* out, Team& team);

// out[i * b.size() + j] is the distance from a[i] to b[j].
void cross_distances(Diagrams a, Diagrams b, const Settings& settings, double* out, Team& team);

// The same within one collection, with each pair solved once.
void mutual_distances(Diagrams a, const Settings& settings, double* out, Team& team);

}  // namespace isorips::matching
