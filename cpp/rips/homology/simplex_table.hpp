// A hash table from simplices of one size to small values. Keys are the vertices themselves, so no
// count of vertices or dimension overflows an index.
#pragma once

#include "rips/barcode.hpp"

namespace isorips {

// kVertices fixes the size when it is known while compiling.
template <class Value, size_t kVertices = 0>
class SimplexTable {
  static_assert(sizeof(Value) % sizeof(Vertex) == 0 && alignof(Value) <= alignof(Vertex));

 public:
  SimplexTable(size_t size, Budget& budget, Monitor& monitor)
      : vertices_(size), slots_(budget), pacer_(monitor) {
    clear();
  }

  // Frees a large table. Only clear() may follow.
  void release() {
    if (slots_.size() > kFillPiece) slots_.release();
  }

  void clear() {
    // Room for as many as last time: successive inputs tend to be alike.
    resize(std::bit_ceil(std::clamp<size_t>(2 * count_, kLeastSlots, 16 * kLeastSlots)));
    count_ = 0;
  }

  // The pointers are valid until the next insertion.
  Value* find(const Vertex* simplex) {
    Vertex* slot = locate(simplex);
    return *slot == kNone ? nullptr : value_in(slot);
  }
  Value* insert(const Vertex* simplex, Value value) {
    if (2 * ++count_ > mask_) grow();
    Vertex* slot = locate(simplex);
    for (size_t i = 0; i < vertices(); ++i) slot[i] = simplex[i];
    return new (slot + vertices()) Value(value);
  }

 private:
  static constexpr size_t kLeastSlots = 64;

  size_t vertices() const { return kVertices ? kVertices : vertices_; }
  size_t stride() const { return vertices() + sizeof(Value) / sizeof(Vertex); }
  Value* value_in(Vertex* slot) {
    return std::launder(reinterpret_cast<Value*>(slot + vertices()));
  }

  Vertex* locate(const Vertex* simplex) {
    uint64_t hash = 0;
    for (size_t i = 0; i < vertices(); ++i) {
      hash = (std::rotl(hash, 26) + simplex[i]) * 0x9E3779B97F4A7C15;
    }
    for (size_t at = hash >> shift_;; at = (at + 1) & mask_) {
      Vertex* slot = &slots_[at * stride()];
      Vertex difference = 0;
      for (size_t i = 0; i < vertices(); ++i) difference |= slot[i] ^ simplex[i];
      if (!difference || *slot == kNone) return slot;
    }
  }

  void resize(size_t slots) {
    mask_ = slots - 1;
    shift_ = std::countl_zero(uint64_t{mask_});
    slots_.clear();
    slots_.resize(slots * stride());
    for (size_t at = 0; at < slots_.size(); at += kFillPiece) {
      const size_t count = std::min(kFillPiece, slots_.size() - at);
      std::fill_n(&slots_[at], count, kNone);
      pacer_.spend(count);
    }
  }

  void grow() {
    const Buffer<Vertex> old = std::move(slots_);
    resize(2 * (mask_ + 1));
    for (const Vertex* slot = old.begin(); slot != old.end(); slot += stride()) {
      if (*slot != kNone) std::memcpy(locate(slot), slot, stride() * sizeof(Vertex));
      pacer_.spend(16);
    }
  }

  static constexpr size_t kFillPiece = 1 << 18;
  size_t vertices_, count_ = 0, mask_ = 0;
  int shift_ = 0;
  Buffer<Vertex> slots_;
  Pacer pacer_;
};

// Writes `simplex` without its vertex at `place`.
inline void write_face(Simplex simplex, size_t place, Vertex* out) {
  for (size_t i = 0; i + 1 < simplex.size(); ++i) out[i] = simplex[i + (i >= place)];
}

// Writes `simplex` with one more vertex, and returns that vertex's place.
inline size_t write_coface(Simplex simplex, Vertex vertex, Vertex* out) {
  size_t place = 0;
  for (size_t i = 0; i < simplex.size(); ++i) {
    place += simplex[i] < vertex;
    out[i + (simplex[i] > vertex)] = simplex[i];
  }
  out[place] = vertex;
  return place;
}

inline bool contains(Simplex simplex, Vertex vertex) {
  return std::ranges::find(simplex, vertex) != simplex.end();
}

}  // namespace isorips
