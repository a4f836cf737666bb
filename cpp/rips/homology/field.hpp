// Coefficient fields. A vector over the classes is stored in blocks of kPerBlock coefficients.
#pragma once

#include <bit>
#include <cstdint>

namespace isorips {

using Scalar = uint32_t;

struct Binary {
  using Block = uint64_t;
  static constexpr uint32_t kPerBlock = 64;

  explicit Binary(uint32_t) {}
  static Scalar add(Scalar a, Scalar b) { return a ^ b; }
  static Scalar multiply(Scalar, Scalar) { return 1; }  // of two that are not zero
  static Scalar negate(Scalar a) { return a; }
  static Scalar invert(Scalar) { return 1; }

  static Block add_multiple(Block sum, Block block, Scalar) { return sum ^ block; }
  static Block unit(uint32_t place) { return Block{1} << place; }
  // One bit for each place that is not zero.
  static uint64_t support(Block block) { return block; }
  static Scalar at(Block, uint32_t) { return 1; }  // of a place in the support
  static Block without(Block block, uint64_t places) { return block & ~places; }
};

// Z/p for a prime below 2^16, so that a product and a sum fit 32 bits.
class Prime {
 public:
  using Block = uint32_t;
  static constexpr uint32_t kPerBlock = 1;

  explicit Prime(uint32_t p) : p_(p), reciprocal_((uint64_t{1} << 32) / p) {}
  Scalar add(Scalar a, Scalar b) const { return wrap(a + b); }
  Scalar multiply(Scalar a, Scalar b) const { return reduce(a * b); }
  Scalar negate(Scalar a) const { return a ? p_ - a : 0; }
  Scalar invert(Scalar a) const {
    if (a == 1 || a == p_ - 1) return a;
    Scalar inverse = 1;  // a^(p - 2)
    for (uint32_t power = p_ - 2; power; power >>= 1, a = multiply(a, a)) {
      if (power & 1) inverse = multiply(inverse, a);
    }
    return inverse;
  }

  Block add_multiple(Block sum, Block block, Scalar factor) const {
    return reduce(sum + block * factor);
  }
  static Block unit(uint32_t) { return 1; }
  static uint64_t support(Block block) { return block != 0; }
  static Scalar at(Block block, uint32_t) { return block; }
  static Block without(Block block, uint64_t places) { return places ? 0 : block; }

 private:
  Scalar wrap(uint32_t x) const { return x >= p_ ? x - p_ : x; }
  Scalar reduce(uint32_t x) const { return wrap(x - uint32_t(x * reciprocal_ >> 32) * p_); }

  uint32_t p_;
  uint64_t reciprocal_;
};

// (-1)^i times a.
template <class Field>
Scalar alternate(const Field& field, size_t i, Scalar a = 1) {
  return i % 2 ? field.negate(a) : a;
}

}  // namespace isorips
