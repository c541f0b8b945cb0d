// What the driver gives a kernel: the instance, the switches, the threads and the incumbent.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

#include "driver/incumbent.hpp"
#include "driver/team.hpp"

namespace mintree {

// Each is a switch, a counter, or both. solvers/cores/errors.py describes the switches. They count:
enum Technique {
  kNodes,            // sets of rows that were searched
  kDepthTwo,         // calls of the solver for two levels
  kNeighbourBound,   // ranges of cuts ruled out
  kTolerance,        // sides left with a loose bound
  kSimilarityBound,  // questions settled, or in bitsets cuts closed
  kCousinBound,      // cuts closed, or in squares columns skipped
  kErrorCache,       // questions settled, or in bitsets cuts whose bounds it raised
  kRowBits,          // grids that counted their rows by bits
  kForecast,         // cuts that a forecast chose
  kBins              // bins whose rows were read. As a switch, it lets tests force the number of bins
};
inline constexpr std::array kTechniques{
    "nodes",        "depth_two",   "neighbour_bound", "tolerance", "similarity_bound",
    "cousin_bound", "error_cache", "row_bits",        "forecast",  "bins"};

struct alignas(64) Counters : std::array<std::int64_t, kTechniques.size()> {};  // of one thread

// All are 1 by default, but for `bins`: any other value than 0 forces that many bins on each column.
struct Switches : std::array<int, kTechniques.size()> {
  static Switches of(const std::map<std::string, int>& given) {
    Switches switches{};
    switches.fill(1);
    switches[kBins] = 0;
    for (const auto& [name, value] : given) {
      const auto* const known = std::find(kTechniques.begin() + kDepthTwo, kTechniques.end(), name);
      if (known == kTechniques.end()) throw std::invalid_argument("the kernels have no switch " + name);
      switches[known - kTechniques.begin()] = std::max(0, value);
    }
    return switches;
  }
};

struct Context {
  const Instance instance;
  const Switches switches;
  std::vector<Counters> counters;  // by thread
  Team team{};
  Incumbent* incumbent = nullptr;  // during a question

  // Every thread calls this after each cut that it tries. It throws when the search is over.
  void checkpoint(int thread) {
    team.check(thread);
    if (thread == 0) incumbent->report();
  }
};

}  // namespace mintree
