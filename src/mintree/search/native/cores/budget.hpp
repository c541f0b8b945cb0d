// A limit on the size and depth of a tree, and the ways to split it between the sides of a root cut.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

namespace mintree::cores {

struct Budget {
  static constexpr int kAnySide = std::numeric_limits<int>::max();

  int size = 0, depth = 0;
  int most_side = kAnySide;  // cuts on either side of the root, for a scout

  auto operator<=>(const Budget&) const = default;

  static int full_size(int depth) { return depth < 31 ? (1 << depth) - 1 : std::numeric_limits<int>::max(); }

  // Budgets that allow the same trees get the same numbers, and so share their stores.
  static Budget of(int size, int depth) { return {std::min(size, full_size(depth)), std::min(size, depth)}; }

  // The smaller side of a root cut gets from `least_small()` to `most_small()` cuts, and the other the rest.
  // Fewer would only give the other side more cuts than it has room for.
  int least_small() const { return std::max(0, size - 1 - std::min(full_size(depth - 1), most_side)); }
  int most_small() const { return (size - 1) / 2; }
  Budget side(int cuts) const { return of(cuts, depth - 1); }

  // Only the trees with at most `cuts` on either side of the root.
  Budget with_sides(int cuts) const {
    Budget narrow = of(std::min<std::int64_t>(size, 2 * std::int64_t{cuts} + 1), depth);
    if (cuts < narrow.size - 1) narrow.most_side = cuts;
    return narrow;
  }
};

}  // namespace mintree::cores
