// A space in which successive vertices are joined at 0, or as soon after as both are born.
#pragma once

#include "rips/edges/complete_space.hpp"

namespace isorips {

// `births` is empty if all are 0, and outlives the space.
std::unique_ptr<CompleteSpace> with_sequence_edges(std::unique_ptr<CompleteSpace> space,
                                                   std::span<const double> births, Budget& budget,
                                                   Monitor& monitor);

}  // namespace isorips
