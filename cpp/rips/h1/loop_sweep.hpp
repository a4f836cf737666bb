// H1 alone, at the cost of the edges that its classes touch.
#pragma once

#include <memory>

#include "rips/edges/space.hpp"
#include "rips/homology/gradient.hpp"
#include "rips/workspace.hpp"

namespace isorips {

// Adds the bars of H0 that end, and those of H1. The space outlives the gradient.
std::unique_ptr<Gradient> sweep_loops(const Space& space, Workspace& workspace);

}  // namespace isorips
