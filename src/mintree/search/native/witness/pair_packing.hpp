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
  PairPacking(const Prefixes<Width>& table, Stop& stop)
      : pairs_(close_pairs(table, table.all(), kPairs, stop)),
        conflicts_(pairs_.size()),
        pairs_of_(table.rows()),
        paired_(table.rows()) {
    for (int a = 0; a < std::ssize(pairs_); ++a) {
      stop.tick(1 + a * table.blocks() / 64);
      for (const int row : {pairs_[a].first, pairs_[a].second}) {
        pairs_of_[row].add(a);
        paired_.add(row);
      }
      conflicts_[a].add(a);
      for (int b = 0; b < a; ++b) {
        if (!share_a_cut(table, pairs_[a], pairs_[b])) continue;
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
  static constexpr int kPairs = 512;  // a set of them fills a cache line
  using Lanes = typename Prefixes<Width>::Lanes;
  using Pairs = Rows<kPairs / kWordBits>;

  static bool share_a_cut(const Prefixes<Width>& table, const Pair& a, const Pair& b) {
    for (int block = 0; block < table.blocks(); ++block) {
      const auto a1 = table.rank_blocks(a.first)[block], a2 = table.rank_blocks(a.second)[block];
      const auto b1 = table.rank_blocks(b.first)[block], b2 = table.rank_blocks(b.second)[block];
      if (Lanes::mask(Lanes::max(Lanes::min(a1, a2), Lanes::min(b1, b2)) <
                      Lanes::min(Lanes::max(a1, a2), Lanes::max(b1, b2))))
        return true;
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
