// Seeded draws that are the same everywhere, which the standard distributions do not promise.
#pragma once

#include <cstddef>
#include <random>

namespace mintree {

class Random {  // NOLINT(bugprone-random-generator-seed): runs must repeat
 public:
  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mintree
