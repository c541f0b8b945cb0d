// Vector operations that mix lanes (running sums, maxima and widening), and aligned memory for vectors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "common/simd.hpp"

namespace mintree {

// For unsigned lanes of 16 bits or more.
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

// Memory that starts on a cache line. It only grows, and growing loses its contents.
class Buffer {
 public:
  void reserve(std::size_t bytes) {
    if (bytes <= bytes_) return;
    lines_.reset();
    bytes_ = 0;
    lines_.reset(new Line[bytes / sizeof(Line) + 1]);
    bytes_ = bytes;
  }

  std::size_t bytes() const { return bytes_; }

  template <class Lane>
  Lane* as() const {
    return reinterpret_cast<Lane*>(lines_.get());
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::unique_ptr<Line[]> lines_;
  std::size_t bytes_ = 0;
};

// A vector of `Lane`s, from as many signed numbers that are no wider.
template <class Lane, class Narrow>
typename Simd<Lane>::Vector widen(const Narrow* from) {
  using Vector = typename Simd<Lane>::Vector;
#ifdef __AVX2__  // GCC would widen in halves
  const auto* const raw = reinterpret_cast<const __m128i*>(from);
  if constexpr (sizeof(Narrow) == 1 && sizeof(Lane) == 2)
    return reinterpret_cast<Vector>(_mm256_cvtepi8_epi16(_mm_loadu_si128(raw)));
  if constexpr (sizeof(Narrow) == 1 && sizeof(Lane) == 4)
    return reinterpret_cast<Vector>(_mm256_cvtepi8_epi32(_mm_loadl_epi64(raw)));
  if constexpr (sizeof(Narrow) == 2 && sizeof(Lane) == 4)
    return reinterpret_cast<Vector>(_mm256_cvtepi16_epi32(_mm_loadu_si128(raw)));
#endif
  typedef Narrow Packed __attribute__((vector_size(Simd<Lane>::kLanes * sizeof(Narrow))));
  Packed packed;
  std::memcpy(&packed, from, sizeof packed);
  return __builtin_convertvector(packed, Vector);
}

}  // namespace mintree
