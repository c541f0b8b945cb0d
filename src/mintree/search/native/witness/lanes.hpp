// Small unsigned keys side by side in a vector register, so that one instruction serves many columns.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/simd.hpp"

namespace mintree::witness {

template <class Key>
struct Lanes {
  static constexpr int kCount = Simd<Key>::kLanes;
  using Vector = typename Simd<Key>::Vector;

  Vector keys{};

  friend Lanes min(Lanes a, Lanes b) { return {Simd<Key>::min(a.keys, b.keys)}; }
  friend Lanes max(Lanes a, Lanes b) { return {Simd<Key>::max(a.keys, b.keys)}; }

  // A comparison sets every bit of the lanes where it holds.
  friend Lanes operator<(Lanes a, Lanes b) { return {Vector(a.keys < b.keys)}; }
  friend Lanes operator==(Lanes a, Key b) { return {Vector(a.keys == b)}; }
  friend Lanes operator&(Lanes a, Lanes b) { return {a.keys & b.keys}; }
  Lanes below(Key limit) const { return {keys & Vector(keys < limit)}; }  // the other lanes become 0
  void count(Lanes comparison) { keys -= comparison.keys; }

  // Of a comparison: one bit for each lane where it holds.
  std::uint32_t bits() const { return Simd<Key>::mask(keys); }

  int largest() const {
#ifdef __AVX2__
    if constexpr (sizeof(Key) == 1) {  // the processor finds minima of 16-bit lanes only
      const auto flipped = __m256i(~keys);
      const __m128i half =
          _mm_min_epu8(_mm256_castsi256_si128(flipped), _mm256_extracti128_si256(flipped, 1));
      return 255 - (_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8)))) & 255);
    }
#endif
    Key most = 0;
    for (int lane = 0; lane < kCount; ++lane) most = std::max(most, Key{keys[lane]});
    return most;
  }

  // By how much the lanes that exceed `other`'s do so, in total.
  std::int64_t excess_over(Lanes other) const {
    const Vector gaps = max(*this, other).keys - other.keys;
#ifdef __AVX2__
    if constexpr (sizeof(Key) == 1) {
      const __m256i sums = _mm256_sad_epu8(__m256i(gaps), _mm256_setzero_si256());
      const __m128i half = _mm256_castsi256_si128(sums) + _mm256_extracti128_si256(sums, 1);
      return half[0] + half[1];
    }
#endif
    std::int64_t total = 0;
    for (int lane = 0; lane < kCount; ++lane) total += gaps[lane];
    return total;
  }
};

}  // namespace mintree::witness
