// The budgets to solve before a given one, and the ways to share one between the two sides of a root cut.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "driver/instance.hpp"

namespace mintree {

// Up to this depth, a limit on the depth keeps a search smaller than a price per cut does.
inline constexpr int kShallowDepth = 6;

inline bool is_bounded_by_price(const Problem& problem, Budget budget) {
  return problem.cut_cost && budget.depth > kShallowDepth;
}

// Each takes a fraction of the next one's time, and its tree wins a tie.
inline std::vector<Budget> smaller_budgets(const Problem& problem, Budget goal) {
  std::vector<Budget> found;
  const auto add = [&](Budget budget) {
    if (goal.holds(budget) && budget != goal && (found.empty() || found.back() != budget))
      found.push_back(budget);
  };
  for (int size = 1; size <= 3; ++size) add(Budget::of(size, 2));
  // Where the depth hardly binds, each further level would repeat the same search.
  if (is_bounded_by_price(problem, goal) || goal.depth >= problem.table.rows - 1) return found;
  for (int depth = 3; depth < goal.depth; ++depth)
    add(Budget::of(goal.size == goal.depth ? depth : goal.size, depth));
  return found;
}

// A share is numbered by the cuts of its larger side, and also stands for its mirror image. Searches begin
// with the most even one, which is the quickest, and whose trees bound the others.
class Shares {
 public:
  int first = 0, last = 0;

  // A limit that no tree below the cutoff can reach is dropped, so that the cache sees more equal budgets.
  Shares(const Instance& instance, Budget budget, int rows, Cost cutoff) : budget_(budget) {
    const int most = std::min(rows - 1, instance.affordable_cuts(cutoff));
    const auto [size, depth] = budget;
    if (size < most && budget.limits_size()) {
      first = size / 2;
      last = Budget::of(size - 1, depth - 1).size;
      return;
    }
    const bool drops_depth = depth >= most && depth > 2 && (depth == size || depth > kShallowDepth);
    each_ = Budget::of(kUnlimited, drops_depth ? kUnlimited : depth - 1);
  }

  bool are_unlimited() const { return each_ && each_->depth == kUnlimited; }
  Budget small(int share) const { return side(budget_.size - 1 - share); }
  Budget large(int share) const { return side(share); }

 private:
  Budget side(int cuts) const { return each_.value_or(Budget::of(cuts, budget_.depth - 1)); }

  Budget budget_;
  std::optional<Budget> each_;  // of both sides, if the size need not be shared
};

}  // namespace mintree
