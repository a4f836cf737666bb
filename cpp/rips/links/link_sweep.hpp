// Persistence in any dimension: walks the link of every edge, and reduces what is critical.
#pragma once

#include <memory>

#include "rips/homology/gradient.hpp"
#include "rips/workspace.hpp"

namespace isorips {

class LinkSweep {
 public:
  // Progress has a fixed total, since the edges are not counted until they are listed. Each phase
  // has about its share of the time on a large input.
  static constexpr size_t kSteps = 10000, kListing = 1500, kSorting = 2000, kBuilding = 1500;

  static std::unique_ptr<LinkSweep> make(bool dense, Workspace& workspace);
  virtual ~LinkSweep() = default;

  // `edges` are sorted, and maxdim is at least 1. Both outlive the gradient.
  virtual Gradient& run(size_t n, std::span<const Edge> edges, size_t maxdim) = 0;
};

}  // namespace isorips
