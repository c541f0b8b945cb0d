// Finds the last cut without branching: it must take every dirty row, and no row of another class.
// The lowest vertex that has all dirty rows, and the narrowest threshold, take the fewest other rows.
#pragma once

#include <bit>
#include <cstdint>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

// Makes the tree perfect, if one refinement can.
template <int Width>
bool add_last_cut(const Prefixes<Width>& table, WitnessTree<Width>& tree, const Rows<Width>& dirty) {
  using Block = typename Prefixes<Width>::Block;
  using Lanes = typename Prefixes<Width>::Lanes;
  const int witness = dirty.first();
  if (!dirty.within(table.class_of(witness))) return false;
  typename WitnessTree<Width>::Place top{tree.root(), 0, dirty};
  tree.descend(top);
  if (!tree.depth_allows_cut_above(top.vertex, top.depth)) return false;
  for (int block = 0; block < table.blocks(); ++block) {
    Block highest{};
    dirty.each([&](int row) { highest = Lanes::max(highest, table.rank_blocks(row)[block]); });
    std::uint32_t lanes = Lanes::mask(highest < tree.lowest(top.vertex)[block]);
    if (lanes == 0) continue;
    const Rows<Width> others = tree.place_of(top.vertex).rows - table.class_of(witness);
    for (; lanes; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes), direction = block * Lanes::kLanes + lane,
                rank = highest[lane];
      if (table.up_to(others, direction, rank).any()) continue;
      tree.insert(top.vertex, witness);
      tree.newest_cut().direction = direction;
      tree.newest_cut().rank = rank;
      return true;
    }
  }
  return false;
}

}  // namespace mintree::witness
