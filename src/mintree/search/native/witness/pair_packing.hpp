// A pair bound that is cheap enough for every node. Two rows of different classes in one leaf need a new
// cut between them. Pairs of which no cut separates two need a new cut each; a greedy choice of such pairs
// is a solution of the dual of the pair bound's LP (Staus 2024, section 5.2).
#pragma once

#include <algorithm>
#include <vector>

#include "witness/close_pairs.hpp"
#include "witness/witness_tree.hpp"

namespace mintree::witness {

template <int Width>
class PairPacking {
 public:
  PairPacking(const Sides<Width>& sides, Stop& stop)
      : pairs_(close_pairs(sides, sides.all(), kPairs, stop)),
        conflicts_(pairs_.size()),
        pairs_of_(sides.rows()),
        paired_(sides.rows()) {
    for (int a = 0; a < std::ssize(pairs_); ++a) {
      stop.tick(1 + a * sides.blocks() / 64);
      for (const int row : {pairs_[a].first, pairs_[a].second}) {
        pairs_of_[row].add(a);
        paired_.add(row);
      }
      conflicts_[a].add(a);
      for (int b = 0; b < a; ++b) {
        if (!share_a_cut(sides, pairs_[a], pairs_[b])) continue;
        conflicts_[a].add(b);
        conflicts_[b].add(a);
      }
    }
  }

  bool exceeds(const WitnessTree<Width>& tree, const Rows<Width>& dirty, int cuts_left) const {
    Pairs left = pairs_within_leaves(tree, dirty);
    for (int pair; (pair = left.first()) != kNone; left -= conflicts_[pair])
      if (--cuts_left < 0) return true;
    return false;
  }

 private:
  static constexpr int kPairs = 512;
  using Pairs = Rows<kPairs / kWordBits>;

  static bool share_a_cut(const Sides<Width>& sides, const Pair& a, const Pair& b) {
    for (int block = 0; block < sides.blocks(); ++block) {
      const auto a1 = sides.keys(a.first)[block], a2 = sides.keys(a.second)[block];
      const auto b1 = sides.keys(b.first)[block], b2 = sides.keys(b.second)[block];
      if ((max(min(a1, a2), min(b1, b2)) < min(max(a1, a2), max(b1, b2))).bits()) return true;
    }
    return false;
  }

  Pairs pairs_within_leaves(const WitnessTree<Width>& tree, const Rows<Width>& dirty) const {
    Pairs within;
    tree.walk({tree.root(), 0, tree.rows() & paired_}, [&](const auto& place) {
      if (!place.rows.meets(dirty)) return false;
      if (!tree.is_leaf(place.vertex)) return true;
      Pairs seen;
      place.rows.each([&](int row) {
        within |= seen & pairs_of_[row];
        seen |= pairs_of_[row];
      });
      return false;
    });
    return within;
  }

  std::vector<Pair> pairs_;
  std::vector<Pairs> conflicts_, pairs_of_;
  Rows<Width> paired_;
};

}  // namespace mintree::witness
