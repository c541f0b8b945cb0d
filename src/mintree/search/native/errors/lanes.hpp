// Counters side by side in a vector register, through the vector types of GCC and Clang.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace mintree::errors {

#ifdef __AVX2__
inline constexpr std::size_t kVectorBytes = 32;
#else
inline constexpr std::size_t kVectorBytes = 16;
#endif

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

template <class Lane>
struct Lanes {
  static constexpr std::size_t kCount = kVectorBytes / sizeof(Lane);
  typedef Lane Vector __attribute__((vector_size(kVectorBytes)));
  typedef std::int8_t Bytes __attribute__((vector_size(kCount)));

  static Vector all(int value) { return Vector{} + static_cast<Lane>(value); }
  static Vector min(Vector a, Vector b) { return a < b ? a : b; }
  static Vector max(Vector a, Vector b) { return a > b ? a : b; }
  static void store(Lane* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }

  static Vector load(const Lane* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }

  // Widens bytes of 0 or -1 to lanes of all zeros or all ones.
  static Vector load_mask(const std::int8_t* from) {
    Bytes bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, Vector);
  }

  static int least(Vector vector) {
    Lane lanes[kCount];
    store(lanes, vector);
    Lane lowest = static_cast<Lane>(-1);
    for (const Lane lane : lanes) lowest = std::min(lowest, lane);
    return lowest;
  }
};

}  // namespace mintree::errors
