// The ways to share a budget between the two sides of a root cut.
#pragma once

#include <algorithm>
#include <limits>

#include "common/problem.hpp"

namespace mintree::bins {

inline constexpr int kUnlimited = std::numeric_limits<int>::max();

// The most cuts that a tree below the bar can pay for.
inline int affordable(const Problem& problem, Cost bar) {
  if (!problem.cut_cost) return kUnlimited;
  return static_cast<int>(std::clamp<Cost>((bar - 1) / problem.cut_cost, 0, kUnlimited));
}

// Share `first` is the most even, and `last` the least. Each also stands for its mirror image.
class Shares {
 public:
  int first = 0, last = 0;

  // A limit that no tree below the bar can reach is not shared but dropped, so that more questions are equal.
  Shares(const Problem& problem, Budget budget, int rows, Cost bar) : budget_(budget) {
    const int most = std::min(rows - 1, affordable(problem, bar));
    is_free_ = budget.size >= most || !budget.limits_size();
    const bool is_priced_out = problem.cut_cost && budget.depth >= most;
    free_ = Budget::of(kUnlimited, is_priced_out ? kUnlimited : std::min(budget.depth, most) - 1);
    if (is_free_) return;
    first = budget.size / 2;
    last = Budget::of(budget.size - 1, budget.depth - 1).size;
  }

  // The sides have no limit but the price of their cuts.
  bool are_unlimited() const { return is_free_ && free_.depth == kUnlimited; }

  Budget small(int share) const { return side(budget_.size - 1 - share); }
  Budget large(int share) const { return side(share); }

 private:
  Budget side(int cuts) const { return is_free_ ? free_ : Budget::of(cuts, budget_.depth - 1); }

  Budget budget_, free_;
  bool is_free_;
};

}  // namespace mintree::bins
