// Persistence in any dimension: walks the link of every edge, and reduces what is critical.
#pragma once

#include <memory>

#include "rips/homology/gradient.hpp"
#include "rips/workspace.hpp"

namespace isorips {

class LinkSweep {
 public:
  static std::unique_ptr<LinkSweep> make(bool dense, Workspace& workspace);
  virtual ~LinkSweep() = default;

  // `edges` are sorted, and maxdim is at least 1. Both outlive the gradient.
  virtual Gradient& run(size_t n, std::span<const Edge> edges, size_t maxdim) = 0;
};

}  // namespace isorips
