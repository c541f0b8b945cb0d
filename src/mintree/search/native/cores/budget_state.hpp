// One thread's stored answers for one budget, and the working memory of a step at that budget.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cores/budget.hpp"
#include "cores/core_store.hpp"
#include "cores/deepest.hpp"
#include "cores/recent.hpp"

namespace mintree::cores {

template <int Width>
struct BudgetState {
  using Ranks = std::vector<typename Directions<Width>::Rank>;
  // At two cuts. Each further cut makes room for 4 times as many.
  static constexpr std::int64_t kLeastCores = 8192;
  static constexpr int kMostGrowths = 7;
  struct Split {
    BudgetState *small, *large;
  };

  // A look-up reads the whole store before it fails, so small budgets, which are quick to solve again, get
  // small stores.
  [[gnu::cold]] BudgetState(Budget budget, const Directions<Width>& data, const FloorTests& tests,
                            StoreAccount& account)
      : budget(budget),
        cores(data, tests, kLeastCores << 2 * std::clamp(budget.size - 2, 0, kMostGrowths), account),
        recent(data, account.bytes_left),
        floor(data.stride()),
        box(floor),
        pure_end(box),
        fit_end(box),
        reach(box),
        pure_reach(box),
        small_reach(box),
        deepest(data.stride()) {
    account.bytes_left -= recent.bytes();
  }

  Budget budget;
  std::vector<Split> splits;  // by rising small side; added as steps reach them
  CoreStore<Width> cores;
  Recent<Width> recent;

  // The budget falls with each recursion, so only one step at a time uses these.
  Ranks floor;     // the cuts that led to its set, as the lowest rank that they leave in each direction
  Ranks box;       // the lowest ranks of its set
  Ranks pure_end;  // of the longest prefix that is of one class
  Ranks fit_end;   // of the longest that is known to fit the small side
  Ranks reach, pure_reach;  // a cut up to here leaves a core in the rest; the same just after the leaf split
  Ranks small_reach;        // likewise for the cores of the small side
  Deepest<Width> deepest;
  std::vector<std::int64_t> open_rests;  // each is the rows of a prefix << 32 | its direction
  std::vector<LemmaId> hints;
};

}  // namespace mintree::cores
