#include "text/top_k.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "text/floats.hpp"

namespace isorips::text {
namespace {

constexpr uint32_t kSign = 1u << 31;

uint64_t key_of(float value, uint32_t index) {
  const auto bits = std::bit_cast<uint32_t>(value + 0.0f);
  return uint64_t{bits & kSign ? ~bits : bits | kSign} << 32 | ~index;
}

float value_of(uint64_t key) {
  if (key == 0) return -std::numeric_limits<float>::infinity();
  const auto bits = static_cast<uint32_t>(key >> 32);
  return std::bit_cast<float>(bits & kSign ? bits ^ kSign : ~bits);
}

// What an entry must reach to be worth offering.
float floor_of(const uint64_t* keys, size_t k) {
  if (k == 0) return std::numeric_limits<float>::quiet_NaN();
  return std::max(value_of(keys[k - 1]), std::numeric_limits<float>::lowest());
}

// Returns the new floor. Each place takes the middle of itself, its neighbour and the new key,
// which needs no branch and no search.
float insert(uint64_t* keys, size_t k, uint64_t key) {
  for (size_t place = k - 1; place > 0; --place) {
    keys[place] = std::max(keys[place], std::min(keys[place - 1], key));
    if (place % 16 == 0 && keys[place - 1] > key) return floor_of(keys, k);
  }
  keys[0] = std::max(keys[0], key);
  return floor_of(keys, k);
}

// A value that at least k entries reach: the k-th greatest among the maxima of disjoint groups.
// Starting from it spares most of the insertions that an empty list would take.
float opening_floor(const float* values, size_t count, size_t k, std::vector<float>& maxima) {
  const size_t groups = (2 * k + kLanes - 1) / kLanes * kLanes;
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  if (count < 2 * groups) return kLowest;
  maxima.assign(groups, kLowest);
  for (size_t first = 0; first + groups <= count; first += groups) {
    for (size_t j = 0; j < groups; j += kLanes) {
      simd::store(&maxima[j], simd::max(simd::load(values + first + j), simd::load(&maxima[j])));
    }
  }
  std::nth_element(maxima.begin(), maxima.end() - k, maxima.end());
  return maxima[groups - k];
}

}  // namespace

void offer_tile(const float* tile, size_t rows, size_t columns, TopK of_rows, TopK of_columns) {
  std::vector<float> floors(columns), maxima;
  for (size_t j = 0; j < columns; ++j) {
    floors[j] = floor_of(of_columns.keys + j * of_columns.k, of_columns.k);
  }
  for (size_t i = 0; i < rows; ++i) {
    const float* const values = tile + i * columns;
    uint64_t* const keys = of_rows.keys + i * of_rows.k;
    float floor = floor_of(keys, of_rows.k);
    if (of_rows.k > 1 && keys[0] == 0) floor = opening_floor(values, columns, of_rows.k, maxima);
    const auto offer = [&](size_t j) {
      if (values[j] >= floor) {
        floor = std::max(floor, insert(keys, of_rows.k, key_of(values[j], of_rows.first + j)));
      }
      if (values[j] >= floors[j]) {
        floors[j] = insert(of_columns.keys + j * of_columns.k, of_columns.k,
                           key_of(values[j], of_columns.first + i));
      }
    };
    size_t j = 0;
    for (; j + 64 <= columns; j += 64) {
      uint64_t reached = 0;
      for (size_t lane = 0; lane < 64; lane += kLanes) {
        const Floats pack = simd::load(values + j + lane);
        const auto either = (pack >= floor) | (pack >= simd::load(&floors[j + lane]));
        reached |= uint64_t{simd::bits(either)} << lane;
      }
      for (; reached != 0; reached &= reached - 1) offer(j + std::countr_zero(reached));
    }
    for (; j < columns; ++j) offer(j);
  }
}

void read_top_k(const uint64_t* keys, size_t count, float* values, int32_t* indices) {
  for (size_t i = 0; i < count; ++i) {
    values[i] = value_of(keys[i]);
    indices[i] = static_cast<int32_t>(~keys[i]);
  }
}

}  // namespace isorips::text
