// Vectors of floats, the precision of word vectors.
#pragma once

#include "support/simd.hpp"

namespace isorips::text {

using Floats = simd::Pack<float>;
inline constexpr size_t kLanes = simd::kLanes<float>;

}  // namespace isorips::text
