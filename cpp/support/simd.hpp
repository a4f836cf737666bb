// Vectors of the widest width that this module is built for, on the compiler's vector extensions.
// But for the products of rounded points, only this file differs between instruction sets.
#pragma once

#if defined(ISORIPS_ANY_INSTRUCTION_SET)
#error "The bindings are compiled once for all instruction sets, so they cannot include simd.hpp"
#endif

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace isorips::simd {

#if defined(__AVX2__)
inline constexpr size_t kBytes = 32;
#else
inline constexpr size_t kBytes = 16;
#endif

template <class T>
struct PackOf {
  typedef T type __attribute__((vector_size(kBytes)));
};
template <class T>
using Pack = typename PackOf<T>::type;
template <class T>
inline constexpr size_t kLanes = kBytes / sizeof(T);

template <class T>
Pack<T> load(const T* from) {
  Pack<T> pack;
  std::memcpy(&pack, from, kBytes);
  return pack;
}

template <class T>
void store(T* to, Pack<T> pack) {
  std::memcpy(to, &pack, kBytes);
}

// Every lane fits in 16 bits.
inline void store_narrow(int16_t* to, Pack<int32_t> pack) {
#if defined(__AVX2__)
  const auto all = reinterpret_cast<__m256i>(pack);
  const __m128i narrow =
      _mm_packs_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
#else
  typedef int16_t Narrow __attribute__((vector_size(kBytes / 2)));
  const Narrow narrow = __builtin_convertvector(pack, Narrow);
#endif
  std::memcpy(to, &narrow, sizeof narrow);
}

template <class T>
Pack<T> fill(T value) {
  return value - Pack<T>{};
}

// 0, 1, 2, ...
template <class T>
Pack<T> iota() {
  Pack<T> pack;
  for (size_t lane = 0; lane < kLanes<T>; ++lane) pack[lane] = lane;
  return pack;
}

template <class P>
P min(P a, P b) {
  return a < b ? a : b;
}

template <class P>
P max(P a, P b) {
  return a > b ? a : b;
}

// The empty statement keeps GCC from dropping, as pure, a function that only prefetches.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Stops the compiler from loading a value again for each use.
template <class P>
P in_register(P pack) {
#if defined(__SSE2__)
  asm("" : "+x"(pack));
#endif
  return pack;
}

// Stops the compiler from putting off the work on an integer until it is used.
template <class Integer>
Integer computed_here(Integer value) {
  asm volatile("" : "+r"(value));
  return value;
}

// a * b + c, rounded once where the instruction exists.
template <class P>
P multiply_add(P a, P b, P c) {
#if defined(__AVX2__) && defined(__FMA__)
  if constexpr (std::is_same_v<P, Pack<float>>) return _mm256_fmadd_ps(a, b, c);
  if constexpr (std::is_same_v<P, Pack<double>>) return _mm256_fmadd_pd(a, b, c);
#endif
  return a * b + c;
}

// Each lane holds two 16-bit integers, and gets the sum of their products with the other pack's.
inline Pack<int32_t> multiply_pairs(Pack<int32_t> a, Pack<int32_t> b) {
#if defined(__AVX2__)
  return reinterpret_cast<Pack<int32_t>>(
      _mm256_madd_epi16(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
#elif defined(__SSE2__)
  return reinterpret_cast<Pack<int32_t>>(
      _mm_madd_epi16(reinterpret_cast<__m128i>(a), reinterpret_cast<__m128i>(b)));
#else
  return (a >> 16) * (b >> 16) + (a << 16 >> 16) * (b << 16 >> 16);
#endif
}

inline void transpose_8_by_8(const int16_t* from, size_t from_stride, int16_t* to,
                             size_t to_stride) {
  typedef int16_t Row __attribute__((vector_size(16)));
  Row rows[8], next[8];
  for (size_t i = 0; i < 8; ++i) std::memcpy(&rows[i], from + i * from_stride, sizeof(Row));
  for (size_t round = 0; round < 3; ++round) {
    for (size_t i = 0; i < 4; ++i) {
      next[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      next[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
    for (size_t i = 0; i < 8; ++i) rows[i] = next[i];
  }
  for (size_t i = 0; i < 8; ++i) std::memcpy(to + i * to_stride, &rows[i], sizeof(Row));
}

// One bit for each lane of a comparison's result.
template <class P>
uint32_t bits(P comparison) {
  constexpr size_t width = sizeof(comparison[0]);
#if defined(__AVX2__)
  if constexpr (width == 4) return _mm256_movemask_ps(reinterpret_cast<__m256>(comparison));
  if constexpr (width == 8) return _mm256_movemask_pd(reinterpret_cast<__m256d>(comparison));
  if constexpr (width == 1) return _mm256_movemask_epi8(reinterpret_cast<__m256i>(comparison));
#elif defined(__SSE2__)
  if constexpr (width == 4) return _mm_movemask_ps(reinterpret_cast<__m128>(comparison));
  if constexpr (width == 8) return _mm_movemask_pd(reinterpret_cast<__m128d>(comparison));
  if constexpr (width == 1) return _mm_movemask_epi8(reinterpret_cast<__m128i>(comparison));
#endif
  uint32_t result = 0;
  for (size_t lane = 0; lane < kBytes / width; ++lane) result |= (comparison[lane] & 1u) << lane;
  return result;
}

// The same for two comparisons of 16-bit lanes, one after the other.
inline uint32_t bits(Pack<int16_t> first, Pack<int16_t> second) {
#if defined(__AVX2__)
  const __m256i bytes =
      _mm256_packs_epi16(reinterpret_cast<__m256i>(first), reinterpret_cast<__m256i>(second));
  return _mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xD8));
#elif defined(__SSE2__)
  return _mm_movemask_epi8(
      _mm_packs_epi16(reinterpret_cast<__m128i>(first), reinterpret_cast<__m128i>(second)));
#else
  return bits(first) | bits(second) << kLanes<int16_t>;
#endif
}

// One bit for each of 32 values: whether it is less than `bound`.
inline uint32_t less_than(const int32_t* values, int32_t bound) {
#if defined(__AVX2__)
  const auto less = [&](int i) { return reinterpret_cast<__m256i>(load(values + 8 * i) < bound); };
  const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(less(0), less(1)),
                                           _mm256_packs_epi32(less(2), less(3)));
  return _mm256_movemask_epi8(
      _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
#else
  uint32_t result = 0;
  for (size_t i = 0; i < 32; i += kLanes<int32_t>) result |= bits(load(values + i) < bound) << i;
  return result;
#endif
}

// The first `count` values, then `padding`.
template <class T>
Pack<T> load_some(const T* from, size_t count, T padding) {
  if (count >= kLanes<T>) return load(from);
  Pack<T> pack = fill(padding);
  for (size_t lane = 0; lane < count; ++lane) pack[lane] = from[lane];
  return pack;
}

template <class P>
P abs(P pack) {
  using Mask = decltype(pack < pack);
  return reinterpret_cast<P>(reinterpret_cast<Mask>(pack) & ~reinterpret_cast<Mask>(-P{}));
}

// Bitwise or.
template <class P>
P either(P a, P b) {
  using Mask = decltype(a < b);
  return reinterpret_cast<P>(reinterpret_cast<Mask>(a) | reinterpret_cast<Mask>(b));
}

template <class P>
P sqrt(P pack) {
  for (size_t lane = 0; lane < kBytes / sizeof(pack[0]); ++lane) pack[lane] = std::sqrt(pack[lane]);
  return pack;
}

// Whether any bit is set.
inline bool any(unsigned long long word) { return word != 0; }
inline bool any(Pack<unsigned long long> pack) {
#if defined(__AVX2__)
  return !_mm256_testz_si256(reinterpret_cast<__m256i>(pack), reinterpret_cast<__m256i>(pack));
#else
  return (pack[0] | pack[1]) != 0;
#endif
}

// The least lane.
template <class P>
auto least(P pack) {
  if constexpr (kBytes / sizeof(pack[0]) == 8) {
    pack = min(pack, __builtin_shufflevector(pack, pack, 4, 5, 6, 7, 0, 1, 2, 3));
    pack = min(pack, __builtin_shufflevector(pack, pack, 2, 3, 0, 1, 6, 7, 4, 5));
  } else if constexpr (kBytes / sizeof(pack[0]) == 4) {
    pack = min(pack, __builtin_shufflevector(pack, pack, 2, 3, 0, 1));
  } else {
    static_assert(kBytes / sizeof(pack[0]) == 2);
  }
  return pack[0] < pack[1] ? pack[0] : pack[1];
}

inline int16_t least(Pack<int16_t> pack) {
  int16_t lanes[kLanes<int16_t>];
  store(lanes, pack);
  int16_t result = INT16_MAX;
  for (const int16_t lane : lanes) result = result < lane ? result : lane;
  return result;
}

inline uint8_t least(Pack<uint8_t> pack) {
#if defined(__AVX2__)
  const auto both = reinterpret_cast<__m256i>(pack);
  const __m128i half =
      _mm_min_epu8(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
  return _mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8))));
#else
  uint8_t result = pack[0];
  for (size_t lane = 1; lane < kBytes; ++lane) result = result < pack[lane] ? result : pack[lane];
  return result;
#endif
}

// Writes the sums of the lanes of four packs. Each sum is taken in the same order.
template <class T>
void sum_four(Pack<T> a, Pack<T> b, Pack<T> c, Pack<T> d, T* sums) {
#if defined(__AVX2__)
  if constexpr (std::is_same_v<T, float>) {
    const __m256 all = _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, d));
    _mm_storeu_ps(sums, _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1));
  } else {
    const __m256d ab = _mm256_hadd_pd(a, b), cd = _mm256_hadd_pd(c, d);
    store(sums, _mm256_permute2f128_pd(ab, cd, 0x20) + _mm256_permute2f128_pd(ab, cd, 0x31));
  }
#else
  for (const Pack<T>& pack : {a, b, c, d}) {
    T sum = pack[0];
    for (size_t lane = 1; lane < kLanes<T>; ++lane) sum += pack[lane];
    *sums++ = sum;
  }
#endif
}

}  // namespace isorips::simd
