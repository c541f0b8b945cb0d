// Sums and maxima across the lanes of a vector of unsigned numbers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/simd.hpp"

namespace mintree::bins {

template <class Lane>
struct Lanes : Simd<Lane> {
  using Base = Simd<Lane>;
  using Vector = decltype(Base::all(0));
  using Base::kLanes;

  static Vector all(Lane value) { return Vector{} + value; }
  static Lane* scalars(Vector* vectors) { return reinterpret_cast<Lane*>(vectors); }
  static const Lane* scalars(const Vector* vectors) { return reinterpret_cast<const Lane*>(vectors); }
  static Vector ones_if(auto comparison) { return reinterpret_cast<Vector>(comparison); }

  static Vector indices() {
    Vector vector{};
    for (int lane = 0; lane < kLanes; ++lane) vector[lane] = lane;
    return vector;
  }

#ifdef __AVX2__
  // Each lane becomes the sum of itself and those before it.
  static Vector running_sum(Vector vector) {
    if constexpr (sizeof(Lane) <= 1) vector += from(_mm256_slli_si256(raw(vector), 1));
    if constexpr (sizeof(Lane) <= 2) vector += from(_mm256_slli_si256(raw(vector), 2));
    if constexpr (sizeof(Lane) <= 4) vector += from(_mm256_slli_si256(raw(vector), 4));
    vector += from(_mm256_slli_si256(raw(vector), 8));
    const __m256i ends = last_of_halves(vector);
    return vector + from(_mm256_permute2x128_si256(ends, ends, 0x08));
  }

  static Vector all_last(Vector vector) {
    return from(_mm256_permute4x64_epi64(last_of_halves(vector), 0xFF));
  }

  static Lane most(Vector vector) {
    vector = Base::max(vector, from(_mm256_permute4x64_epi64(raw(vector), 0x4E)));
    if constexpr (sizeof(Lane) == 2)
      return ~_mm_cvtsi128_si32(_mm_minpos_epu16(_mm256_castsi256_si128(raw(~vector))));
    vector = Base::max(vector, from(_mm256_srli_si256(raw(vector), 8)));
    if constexpr (sizeof(Lane) <= 4) vector = Base::max(vector, from(_mm256_srli_si256(raw(vector), 4)));
    if constexpr (sizeof(Lane) <= 2) vector = Base::max(vector, from(_mm256_srli_si256(raw(vector), 2)));
    if constexpr (sizeof(Lane) <= 1) vector = Base::max(vector, from(_mm256_srli_si256(raw(vector), 1)));
    return vector[0];
  }

 private:
  static __m256i raw(Vector vector) { return reinterpret_cast<__m256i>(vector); }
  static Vector from(__m256i bits) { return reinterpret_cast<Vector>(bits); }
  static __m256i last_of_halves(Vector vector) {
    constexpr auto kLastBytes = static_cast<Lane>(0x0F0E0D0C0B0A0908ULL >> (64 - 8 * sizeof(Lane)));
    return _mm256_shuffle_epi8(raw(vector), raw(all(kLastBytes)));
  }
#else
  static Vector running_sum(Vector vector) {
    Lane lanes[kLanes];
    Base::store(lanes, vector);
    for (int lane = 1; lane < kLanes; ++lane) lanes[lane] += lanes[lane - 1];
    return Base::load(lanes);
  }

  static Vector all_last(Vector vector) { return all(vector[kLanes - 1]); }

  static Lane most(Vector vector) {
    Lane lanes[kLanes];
    Base::store(lanes, vector);
    return std::ranges::max(lanes);
  }
#endif
};

}  // namespace mintree::bins
