// The improvement bound for an ensemble. Any rows that a later refinement of a tree corrects, some widest
// refinement of the present tree corrects too. So the largest of those must supply all missing votes.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

template <int Width>
class EnsembleBound {
 public:
  using Block = typename Prefixes<Width>::Block;
  using Lanes = typename Prefixes<Width>::Lanes;

  explicit EnsembleBound(const Prefixes<Width>& table) : table_(table) {}

  void reset(int most_cuts) { all_gains_.assign(most_cuts, 0); }

  // `rows` are dirty rows of one class that this tree gets wrong.
  void add(const WitnessTree<Width>& tree, const Rows<Width>& rows) {
    if (all_gains_.empty()) return;
    tree_gains_.assign(all_gains_.size(), 0);
    tree.walk({tree.root(), 0, rows}, [&](const auto& place) {
      if (place.rows.count() <= tree_gains_.back()) return false;
      const Rows<Width>& taken = tree[place.vertex].taken_rows;
      if (tree.is_leaf(place.vertex) || (place.rows.meets(taken) && !place.rows.within(taken)))
        add_widest_cuts(place.rows, tree.lowest(place.vertex));  // else the child's cuts take more
      return true;
    });
    for (int left = rows.count(); const int gain : tree_gains_) {  // a tree has one vote for each row
      keep(all_gains_, std::min(gain, left));
      left -= gain;
    }
  }

  // The fewest cuts that can gain these votes, or `most_cuts` + 1 if that many cannot.
  int cuts_to_gain(int votes) const {
    int cuts = 0;
    while (votes > 0 && cuts < std::ssize(all_gains_)) votes -= all_gains_[cuts++];
    return votes > 0 ? cuts + 1 : cuts;
  }

 private:
  void add_widest_cuts(const Rows<Width>& rows, const Block* lowest) {
    for (int block = 0; block < table_.blocks(); ++block) {
      Block sizes{};
      rows.each([&](int row) { sizes -= Block(table_.rank_blocks(row)[block] < lowest[block]); });
      if (Lanes::largest(sizes) <= tree_gains_.back()) continue;
      for (int lane = 0; lane < Lanes::kLanes; ++lane) keep(tree_gains_, sizes[lane]);
    }
  }

  static void keep(std::vector<int>& largest, int gain) {
    if (gain <= largest.back()) return;
    largest.pop_back();
    largest.insert(std::ranges::upper_bound(largest, gain, std::greater{}), gain);
  }

  const Prefixes<Width>& table_;
  std::vector<int> all_gains_, tree_gains_;  // the votes that cuts can gain, the largest first
};

}  // namespace mintree::witness
