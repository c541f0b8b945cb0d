// The errors of two classes as one signed sum, which suits vector instructions.
//
// A set's margin is the weight of its class 1 less that of its class 0. As a leaf, it gets wrong
// (weight - |margin|) / 2. The gain of a tree is the sum of |margin| over its leaves.
#pragma once

#include "alternatives/histogram.hpp"
#include "common/simd.hpp"

namespace mintree::alternatives {

inline std::int64_t margin_of(const Data& data, int row) {
  return data.table.labels[row] != 0 ? data.weights[row] : -data.weights[row];
}

inline Cost cost_of(const Data& data, std::int64_t weight, std::int64_t gain) {
  assert(gain <= weight && (weight - gain) % 2 == 0);
  return ((weight - gain) >> 1) * data.error_cost;
}

// The least gain at which rows of this weight cost at most `most`, which is not negative.
inline std::int64_t gain_needed(const Data& data, std::int64_t weight, Cost most) {
  return std::max<std::int64_t>(weight - 2 * (most / data.error_cost), 0);
}

// The least cost of a side that may have one cut or none.
inline Cost side_cost(const Data& data, bool may_cut, std::int64_t weight, std::int64_t margin,
                      std::int64_t best_gain) {
  const Cost leaf = cost_of(data, weight, std::abs(margin));
  return may_cut ? std::min(leaf, data.cut_cost + cost_of(data, weight, best_gain)) : leaf;
}

template <class Vector>
Vector magnitude(Vector vector) {
  return vector < 0 ? -vector : vector;
}

// No lane may be negative.
template <class Lane>
int largest_lane(typename Simd<Lane>::Vector vector) {
#ifdef __AVX2__
  if constexpr (sizeof(Lane) == 2) {
    const auto flipped = __m256i(~vector);
    const __m128i half = _mm_min_epu16(_mm256_castsi256_si128(flipped), _mm256_extracti128_si256(flipped, 1));
    return ~_mm_cvtsi128_si32(_mm_minpos_epu16(half)) & 0xFFFF;
  }
#endif
  return Simd<Lane>::largest(vector);
}

}  // namespace mintree::alternatives
