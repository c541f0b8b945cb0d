// The switches and counters of the witness-tree search. solvers/witness/__init__.py describes each switch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace mintree::witness {

inline constexpr int kNone = -1;
inline constexpr int kAnyDepth = std::numeric_limits<int>::max();
inline constexpr int kStepsPerWork = 256;  // vector operations that take about one unit of work (see Stop)

struct Settings {
  bool dirty_priority, starting_pair, improvement_bound, threshold_constraints, dirty_constraints,
      subset_cache;
  std::size_t memory_bytes;

  std::size_t memory_for_masks() const { return memory_bytes / 8; }
  std::size_t memory_for_cache() const { return memory_bytes / 8; }
  std::size_t memory_for_branches() const { return memory_bytes / 2; }
};

struct Counters {
  std::int64_t nodes = 0, improvement_prunes = 0, threshold_prunes = 0, dirty_prunes = 0, cache_prunes = 0;
  std::int64_t priority_choices = 0;    // the nodes that branched on another row than the first dirty one
  std::int64_t starting_pair_cuts = 0;  // the cuts that separate the starting pair
};

}  // namespace mintree::witness
