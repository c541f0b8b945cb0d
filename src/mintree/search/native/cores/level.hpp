// All that one thread knows about one budget.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cores/budget.hpp"
#include "cores/core_store.hpp"
#include "cores/deepest.hpp"
#include "cores/recent.hpp"
#include "cores/tree_store.hpp"

namespace mintree::cores {

template <int Width>
struct Level {
  using Ranks = std::vector<typename Directions<Width>::Rank>;
  static constexpr std::int64_t kLeastCores = 8192, kLeastTrees = 1024;
  struct Split {
    Level *small, *large;
  };

  // A look-up reads the whole store before it fails, so a store is only as large as its answers are dear.
  [[gnu::cold]] Level(Budget budget, const Directions<Width>& data, const FloorTests& tests,
                      StoreAccount& account)
      : budget(budget),
        cores(data, tests, kLeastCores << 2 * std::clamp(budget.size - 2, 0, 7), account),
        trees(data, kLeastTrees << std::clamp(budget.size - 2, 0, 8), account),
        recent(data, account.bytes_left),
        floor(data.stride()),
        box(floor),
        pure_end(box),
        pure_reach(box),
        fit_end(box),
        reach(box),
        small_reach(box),
        deepest(data.stride()) {
    account.bytes_left -= recent.bytes();
  }

  Budget budget;
  std::vector<Split> splits;  // by rising small side; added as steps reach them
  CoreStore<Width> cores;
  TreeStore<Width> trees;
  Recent<Width> recent;

  // Room for a Step. Budgets fall from a step to those below it, so a level has one step at a time.
  Ranks floor;  // the cuts that led to its set, as the lowest rank that they leave in each direction
  Ranks box, pure_end, pure_reach, fit_end, reach, small_reach;
  Deepest<Width> deepest;
  std::vector<std::int64_t> order;
  std::vector<LemmaId> hints;
};

}  // namespace mintree::cores
