// The switches and counters of the core-guided search. solvers/cores/perfect.py describes each switch.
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
  kNodes,       // steps
  kOneCuts,     // questions about one cut
  kCoreStore,   // answers from the store
  kRecent,      // answers from a direction's recent ones
  kReach,       // directions closed by a prefix's core
  kPooling,     // directions closed with no question
  kInterior,    // times that its core closed all open directions
  kGroups,      // groups closed by one core
  kDeepest,     // stored cores taken
  kLikedRows,   // stored cores that added no row
  kClassBound,  // sets refuted
  kEvictions,   // sets that the stores forgot
  kDeferred,    // questions put off, as another thread had them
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
