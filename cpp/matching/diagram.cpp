#include "matching/diagram.hpp"

#include <stdexcept>

namespace isorips::matching {
namespace {

// Indices are ints, with room for the padding.
constexpr size_t kMaxPoints = 1 << 30;

const char* fault(const double* point, size_t dims) {
  if (std::isnan(point[0]) || std::isnan(point[1])) return "holds NaN";
  if (point[1] < point[0]) return "dies before it is born";
  for (size_t k = 2; k < dims; ++k) {
    if (!(std::abs(point[k]) <= 1e290)) return "has a position that is NaN or beyond 1e290";
  }
  return nullptr;
}

template <class Name>
void check(Diagram diagram, Name name) {
  if (diagram.size > kMaxPoints) throw std::invalid_argument(name() + " has over 2^30 points");
  for (size_t row = 0; row < diagram.size; ++row) {
    if (const char* what = fault(diagram[row], diagram.dims)) {
      throw std::invalid_argument("row " + std::to_string(row) + " of " + name() + " " + what);
    }
  }
}

}  // namespace

void validate(Diagram diagram, const char* name) {
  check(diagram, [&] { return std::string(name); });
}

void validate(Diagrams diagrams, const char* name) {
  const auto offsets = diagrams.offsets;
  if (offsets.empty() || offsets.front() < 0 || !std::is_sorted(offsets.begin(), offsets.end()) ||
      static_cast<size_t>(offsets.back()) > diagrams.points.size) {
    throw std::invalid_argument(std::string("the offsets of ") + name +
                                " must not decrease, and must lie within its points");
  }
  for (size_t k = 0; k < diagrams.size(); ++k) {
    check(diagrams[k], [&] { return std::string(name) + "[" + std::to_string(k) + "]"; });
  }
}

void split(Diagram diagram, bool order_aware, Side& finite, std::vector<InfiniteBar>& infinite,
           Pacer& pacer) {
  finite.dims = diagram.dims;
  finite.resize(diagram.size, pacer);
  infinite.clear();
  size_t count = 0;
  for_each_paced(diagram.size, pacer, [&](int row) {
    const double birth = diagram[row][0], death = diagram[row][1];
    if (birth > -kInfinity && death < kInfinity) {
      if (birth < death || order_aware) finite.row[count++] = row;
    } else if (birth < death) {
      infinite.push_back(birth > -kInfinity  ? InfiniteBar{InfiniteBar::kNoDeath, birth, row}
                         : death < kInfinity ? InfiniteBar{InfiniteBar::kNoBirth, death, row}
                                             : InfiniteBar{InfiniteBar::kNeither, 0, row});
    }
  });
  finite.resize(count, pacer);
  if (infinite.size() > 1) std::sort(infinite.begin(), infinite.end(), paced(pacer));
}

void load(Diagram diagram, bool order_aware, Side& side, Pacer& pacer) {
  const size_t size = side.size, stride = side.stride;
  double* const x = side.coordinates.data();
  double* const offset = side.offsets.data();
  for_each_paced(size, pacer, [&](size_t i) {
    const double* point = diagram[side.row[i]];
    x[i] = point[0];
    x[stride + i] = point[1];
    const double life = point[1] - point[0];
    offset[i] = offset[stride + i] = life < kInfinity ? life / 2 : point[1] / 2 - point[0] / 2;
  });
  for (size_t k = 2; k < diagram.dims; ++k) {
    double* const position = x + k * stride;
    double mean = 0;
    for_each_paced(size, pacer, [&](size_t i) {
      position[i] = diagram[side.row[i]][k];
      mean += position[i] - position[0];
    });
    mean /= size;
    for_each_paced(size, pacer, [&](size_t i) {
      offset[k * stride + i] = order_aware ? position[i] - position[0] - mean : 0;
    });
  }
}

}  // namespace isorips::matching
