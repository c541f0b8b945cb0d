// What the search asks about a set of rows, and what it learns.
#pragma once

#include <algorithm>
#include <compare>
#include <limits>

#include "errors/data.hpp"

namespace mintree::errors {

inline constexpr int kMany = std::numeric_limits<int>::max() / 4;  // errors; a few of these can be added

struct Budget {
  int size = 0, depth = 0;

  // Neither limit is left looser than the other implies, so equal budgets compare equal.
  static Budget of(int size, int depth) {
    depth = std::min(depth, size);
    return {depth < 31 ? std::min(size, (1 << depth) - 1) : size, depth};
  }

  auto operator<=>(const Budget&) const = default;
};

// The fewest errors lie in low..errors. The best tree is kept as its root: the rest can be asked for again.
struct Answer {
  int low = 0, errors = kMany;
  Cut cut{};
  Budget left{}, right{};

  // Whether there is nothing left to learn for a caller who wants fewer errors than `limit`.
  bool settles(int limit) const { return low >= std::min(errors, limit); }
};

}  // namespace mintree::errors
