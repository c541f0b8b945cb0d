// What the search learns about a set of rows and a budget.
#pragma once

#include <algorithm>

#include "common/problem.hpp"

namespace mintree::bitsets {

// The least cost lies in low..cost.
struct Range {
  Cost low = 0, cost = kEndless;

  // Whether there is nothing left to learn for a caller who wants a cost below `limit`.
  bool settles(Cost limit) const { return low >= std::min(cost, limit); }
};

// The best tree is kept as its root: the rest can be asked for again.
struct Root {
  int cut = kLeaf;
  Budget left{}, right{};
};

struct Answer : Range {
  Root root;
};

}  // namespace mintree::bitsets
