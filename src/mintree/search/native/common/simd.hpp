// Vector instructions on as many numbers (lanes) as the build allows, by the vector types of GCC and Clang.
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

  static Vector load(const Lane* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(Lane* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }
  static Vector all(int value) { return Vector{} + static_cast<Lane>(value); }
  static Vector min(Vector a, Vector b) { return a < b ? a : b; }
  static Vector max(Vector a, Vector b) { return a > b ? a : b; }

  // Exchanges lanes 0 and 1, 2 and 3, and so on.
  static Vector swap_pairs(Vector vector) {
    constexpr int kBits = 8 * sizeof(Lane);
    constexpr Word kEven = ~Word{0} / ((Word{1} << kBits) + 1);
    const auto words = reinterpret_cast<typename Simd<Word>::Vector>(vector);
    return reinterpret_cast<Vector>((words & kEven) << kBits | (words >> kBits & kEven));
  }

  // Of unsigned lanes.
  static int largest(Vector vector) {
#ifdef __AVX2__
    if constexpr (sizeof(Lane) == 1) {  // the processor finds minima of 16-bit lanes only
      const auto flipped = __m256i(~vector);
      const __m128i half =
          _mm_min_epu8(_mm256_castsi256_si128(flipped), _mm256_extracti128_si256(flipped, 1));
      return 255 - (_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8)))) & 255);
    }
#endif
    Lane highest = 0;
    for (int lane = 0; lane < kLanes; ++lane) highest = std::max(highest, Lane{vector[lane]});
    return highest;
  }

  // The sum of a - b over the unsigned lanes in which a is larger.
  static std::int64_t total_excess(Vector a, Vector b) {
    const Vector gaps = max(a, b) - b;
#ifdef __AVX2__
    if constexpr (sizeof(Lane) == 1) {
      const __m256i sums = _mm256_sad_epu8(__m256i(gaps), _mm256_setzero_si256());
      const __m128i half = _mm256_castsi256_si128(sums) + _mm256_extracti128_si256(sums, 1);
      return half[0] + half[1];
    }
#endif
    std::int64_t total = 0;
    for (int lane = 0; lane < kLanes; ++lane) total += gaps[lane];
    return total;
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
