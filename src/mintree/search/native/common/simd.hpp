// Numbers side by side in a vector register, as wide as this build allows, through the vector types of GCC
// and Clang.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "common/rows.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace mintree {

#ifdef __AVX2__
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

template <class Lane>
struct Simd {
  typedef Lane Vector __attribute__((vector_size(kVectorBytes)));
  static constexpr int kLanes = kVectorBytes / sizeof(Lane);
  typedef std::int8_t Bytes __attribute__((vector_size(kLanes)));

  static Vector load(const Lane* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(Lane* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }
  static Vector all(int value) { return Vector{} + static_cast<Lane>(value); }
  static Vector min(Vector a, Vector b) { return a < b ? a : b; }
  static Vector max(Vector a, Vector b) { return a > b ? a : b; }

  // Widens bytes of 0 or -1 to lanes of all zeros or all ones.
  static Vector load_mask(const std::int8_t* from) {
    Bytes bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, Vector);
  }

  // Of unsigned lanes.
  static int least(Vector vector) {
    Lane lanes[kLanes];
    store(lanes, vector);
    Lane lowest = static_cast<Lane>(-1);
    for (const Lane lane : lanes) lowest = std::min(lowest, lane);
    return lowest;
  }

  // Bit i tells whether a comparison holds in lane i.
  static unsigned mask(auto comparison) {
#ifdef __AVX2__
    const auto bytes = reinterpret_cast<__m256i>(comparison);
    if constexpr (sizeof(Lane) == 1) return _mm256_movemask_epi8(bytes);
    if constexpr (sizeof(Lane) == 2) return _pext_u32(_mm256_movemask_epi8(bytes), 0x55555555);
    if constexpr (sizeof(Lane) == 4) return _mm256_movemask_ps(_mm256_castsi256_ps(bytes));
    return _mm256_movemask_pd(_mm256_castsi256_pd(bytes));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) bits |= (comparison[lane] & 1U) << lane;
    return bits;
#endif
  }
};

using Words = Simd<Word>;

}  // namespace mintree
