// The switches and counters of the core-guided search. docs/cores.md describes each.
#pragma once

#include <array>
#include <cstdint>

namespace mintree::cores {

struct Switches {
  bool core_store = true, recent = true, reach = true, pooling = true, interior = true, groups = true,
       deepest = true, liked_rows = true, class_bound = true;
  bool log_lemmas = false;
};

enum Counter {
  kNodes,
  kOneCuts,
  kCoreStore,
  kRecent,
  kReach,
  kPooling,
  kInterior,
  kGroups,
  kDeepest,
  kLikedRows,
  kClassBound,
  kEvictions,
  kDeferred,
  kCounterCount
};

inline constexpr std::array<const char*, kCounterCount> kCounterNames = {
    "nodes",  "one_cuts", "core_store", "recent",      "reach",     "pooling", "interior",
    "groups", "deepest",  "liked_rows", "class_bound", "evictions", "deferred"};

using Counters = std::array<std::int64_t, kCounterCount>;

inline void add_counters(Counters& total, const Counters& more) {
  for (int counter = 0; counter < kCounterCount; ++counter) total[counter] += more[counter];
}

}  // namespace mintree::cores
