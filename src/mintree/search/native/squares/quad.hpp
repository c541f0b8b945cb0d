// Four doubles in one vector: either the sums of one bin, or one sum of four bins.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace mintree::squares {

inline constexpr int kLanes = 4;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
typedef double Quad __attribute__((vector_size(kLanes * sizeof(double))));
typedef std::int64_t Mask __attribute__((vector_size(kLanes * sizeof(double))));

// Each sum that is kept of a set of rows is a plane. With over two classes, each has a plane from kAxes on.
inline constexpr int kWeight = 0, kSum = 1, kSquare = 2, kCount = 3, kAxes = 4;

inline Quad all(double value) { return Quad{value, value, value, value}; }
inline Quad min(Quad a, Quad b) { return a < b ? a : b; }
inline Quad max(Quad a, Quad b) { return a > b ? a : b; }

inline double least(Quad quad) {
  quad = min(quad, __builtin_shufflevector(quad, quad, 2, 3, 0, 1));
  return min(quad, __builtin_shufflevector(quad, quad, 1, 0, 3, 2))[0];
}

// Each lane gets the value of the one before it.
inline Quad shifted(Quad previous, Quad quad) {
  return __builtin_shufflevector(__builtin_shufflevector(previous, quad, 2, 3, 4, 5), quad, 1, 4, 3, 6);
}

inline std::array<Quad, kLanes> transposed(Quad a, Quad b, Quad c, Quad d) {
  const Quad ab_even = __builtin_shufflevector(a, b, 0, 4, 2, 6),
             ab_odd = __builtin_shufflevector(a, b, 1, 5, 3, 7);
  const Quad cd_even = __builtin_shufflevector(c, d, 0, 4, 2, 6),
             cd_odd = __builtin_shufflevector(c, d, 1, 5, 3, 7);
  return {__builtin_shufflevector(ab_even, cd_even, 0, 1, 4, 5),
          __builtin_shufflevector(ab_odd, cd_odd, 0, 1, 4, 5),
          __builtin_shufflevector(ab_even, cd_even, 2, 3, 6, 7),
          __builtin_shufflevector(ab_odd, cd_odd, 2, 3, 6, 7)};
}

inline Quad root(Quad quad) {
#ifdef __AVX2__
  return _mm256_sqrt_pd(quad);
#else
  return Quad{std::sqrt(quad[0]), std::sqrt(quad[1]), std::sqrt(quad[2]), std::sqrt(quad[3])};
#endif
}

// Bit i tells whether lane i is below the limit.
inline unsigned lanes_below(Quad quad, double limit) {
  const Mask mask = quad < all(limit);
#ifdef __AVX2__
  return _mm256_movemask_pd(reinterpret_cast<__m256d>(mask));
#else
  return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

}  // namespace mintree::squares
