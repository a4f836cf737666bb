// Vectors of doubles, as the matching solvers use them.
#pragma once

#include <bit>
#include <limits>

#include "support/simd.hpp"

namespace isorips::matching {

using Doubles = simd::Pack<double>;
inline constexpr size_t kLanes = simd::kLanes<double>;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }

inline double greatest(Doubles pack) { return -simd::least(-pack); }

inline Doubles gather(const double* values, const int* places) {
  Doubles pack{};
  for (size_t lane = 0; lane < kLanes; ++lane) pack[lane] = values[places[lane]];
  return pack;
}

// Stores a whole vector, since loading one just after a narrower store stalls the processor.
inline void set_lane(double* values, size_t place, double value) {
  double* const pack = values + place / kLanes * kLanes;
  const auto chosen = simd::iota<int64_t>() == static_cast<int64_t>(place % kLanes);
  simd::store(pack, chosen ? simd::fill(value) : simd::load(pack));
}

template <class Function>
Doubles each_lane(Doubles pack, Function function) {
  for (size_t lane = 0; lane < kLanes; ++lane) pack[lane] = function(pack[lane]);
  return pack;
}

// Up to this whole exponent, squaring whole vectors beats a call to pow for each lane.
inline constexpr double kMaxSquaredExponent = 64;

inline Doubles raise(Doubles base, double exponent) {
  if (exponent == 0.5) return simd::sqrt(base);
  if (exponent > kMaxSquaredExponent || exponent != static_cast<int>(exponent)) {
    return each_lane(base, [=](double x) { return std::pow(x, exponent); });
  }
  Doubles result = simd::fill(1.0);
  for (int bits = static_cast<int>(exponent); bits != 0; bits >>= 1, base *= base) {
    if (bits & 1) result *= base;
  }
  return result;
}

}  // namespace isorips::matching
