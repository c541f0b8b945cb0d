// Dirty example priority (Staus 2024, section 3.1): branch on the dirty row with the fewest refinements.
// The thesis keeps stale counts to save time; with all columns in a few registers, fresh ones are cheap.
#pragma once

#include <cstdint>
#include <limits>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

// Counts the refinements of a row in `leaf`, and stops at `enough`.
template <int Width>
std::int64_t count_refinements(const Prefixes<Width>& table, const WitnessTree<Width>& tree, int row,
                               int leaf, int depth, std::int64_t enough) {
  std::int64_t count = 0;
  for (int vertex = leaf; vertex != kNone && count < enough && tree.depth_allows_cut_above(vertex, depth--);
       vertex = tree[vertex].parent) {
    for (int block = 0; block < table.blocks(); ++block)
      count +=
          Prefixes<Width>::Lanes::total_excess(tree.lowest(vertex)[block], table.rank_blocks(row)[block]);
  }
  return count;
}

template <int Width>
int row_with_fewest_refinements(const Prefixes<Width>& table, const WitnessTree<Width>& tree,
                                const Rows<Width>& dirty, Stop& stop) {
  int best = kNone;
  std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
  tree.walk({tree.root(), 0, dirty}, [&](const auto& place) {
    if (!tree.is_leaf(place.vertex)) return place.rows.any();
    place.rows.each([&](int row) {
      if constexpr (Width == kAnyWidth) stop.tick(1 + place.depth * table.blocks() / kStepsPerWork);
      const std::int64_t count = count_refinements(table, tree, row, place.vertex, place.depth, fewest);
      if (count < fewest) {
        fewest = count;
        best = row;
      }
    });
    return false;
  });
  return best;
}

}  // namespace mintree::witness
