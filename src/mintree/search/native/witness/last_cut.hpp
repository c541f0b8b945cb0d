// With one cut left there is no need to branch: it must take every dirty row, and no row of another class.
// The lowest vertex that has all dirty rows, and the narrowest threshold, take the fewest other rows.
#pragma once

#include <bit>
#include <cstdint>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

// Makes the tree perfect, if one refinement can.
template <int Width>
bool add_last_cut(const Sides<Width>& sides, WitnessTree<Width>& tree, const Rows<Width>& dirty) {
  using Block = typename Sides<Width>::Block;
  const int witness = dirty.first();
  if (!dirty.within(sides.class_of(witness))) return false;
  typename WitnessTree<Width>::Place top{tree.root(), 0, dirty};
  tree.sink(top);
  if (!tree.depth_allows_cut_above(top.vertex, top.depth)) return false;
  for (int block = 0; block < sides.blocks(); ++block) {
    Block highest;
    dirty.each([&](int row) { highest = max(highest, sides.keys(row)[block]); });
    std::uint32_t lanes = (highest < tree.lowest(top.vertex)[block]).bits();
    if (lanes == 0) continue;
    const Rows<Width> others = tree.place_of(top.vertex).rows - sides.class_of(witness);
    for (; lanes; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes), side = block * Block::kCount + lane, key = highest.keys[lane];
      if (sides.up_to(others, side, key).any()) continue;
      tree.insert(top.vertex, witness);
      tree.newest_cut().side = side;
      tree.newest_cut().key = key;
      return true;
    }
  }
  return false;
}

}  // namespace mintree::witness
