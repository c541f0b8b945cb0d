// The few vector operations that the search needs, as wide as this build allows.
#pragma once

#include <cstdint>
#include <cstring>

#include "common/rows.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace mintree::cores {

#ifdef __AVX2__
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

template <class Lane>
struct Simd {
  typedef Lane Vector __attribute__((vector_size(kVectorBytes)));
  static constexpr int kLanes = kVectorBytes / sizeof(Lane);

  static Vector load(const Lane* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(Lane* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }
  static Vector min(Vector a, Vector b) { return a < b ? a : b; }
  static Vector max(Vector a, Vector b) { return a > b ? a : b; }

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

}  // namespace mintree::cores
