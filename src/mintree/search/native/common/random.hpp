// Seeded random numbers that are the same on every platform, which the standard distributions do not promise.
#pragma once

#include <cstdint>
#include <random>

namespace mintree {

class Random {  // NOLINT(bugprone-random-generator-seed): runs must repeat
 public:
  int below(std::uint64_t bound) { return static_cast<int>((engine_() >> 32) * bound >> 32); }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  // Knuth's generator from MMIX. Only its high bits are good, and only they are used.
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

}  // namespace mintree
