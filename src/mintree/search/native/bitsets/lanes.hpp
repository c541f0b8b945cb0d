// Aligned arrays of lanes, and widening loads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "common/simd.hpp"

namespace mintree::bitsets {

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

}  // namespace mintree::bitsets
