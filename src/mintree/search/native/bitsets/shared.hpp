// What all searches of one table have in common, on whichever thread they run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bitsets/cache.hpp"
#include "bitsets/data.hpp"

namespace mintree::bitsets {

inline constexpr int kUnlimited = (1 << 30) - 1;

struct Counters {
  std::int64_t nodes = 0, depth_two = 0, similarity_bound = 0, cousin_bound = 0, error_cache = 0;
};

struct Shared {
  static constexpr int kShallow = 6;

  Data data;
  std::size_t bytes;  // beside the data
  int threads;
  bool depth_two, similarity_bound, cousin_bound, error_cache;
  Cache cache;
  Claims claims;

  Shared(const Problem& problem, const Settings& settings)
      : data(problem, settings.memory_bytes),
        bytes(settings.memory_bytes - data.bytes()),
        threads(settings.threads),
        depth_two(settings.get("depth_two")),
        similarity_bound(settings.get("similarity_bound") && !problem.min_leaf.binds()),
        cousin_bound(settings.get("cousin_bound") && similarity_bound),
        error_cache(settings.get("error_cache")),
        cache(bytes / 2, threads > 1) {}

  // Whether the price of cuts does more to keep a search small than the limit on depth.
  bool is_bounded_by_price(Budget budget) const { return data.cut_cost && budget.depth > kShallow; }
};

}  // namespace mintree::bitsets
