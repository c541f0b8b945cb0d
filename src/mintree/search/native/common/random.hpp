// Seeded random numbers that are the same on every platform, which the standard distributions do not promise.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>

namespace mintree {

class Random {  // NOLINT(bugprone-random-generator-seed): runs must repeat
 public:
  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  // Simulated annealing's rule: a move that worsens the tree is taken with probability exp(-increase /
  // temperature).
  bool accepts(double increase, double temperature) {
    return increase <= -temperature * std::log(1 - fraction());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mintree
