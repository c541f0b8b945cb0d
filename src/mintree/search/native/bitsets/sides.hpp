// The sides of a subset's cuts, and bounds on what each costs within one budget.
//
// The similarity bound (Demirović et al., MurTree): a tree for S also serves T, with at most the rows of T
// outside S as further errors. So S costs at least as much as T, less those rows. A least leaf breaks this.
#pragma once

#include <algorithm>
#include <variant>
#include <vector>

#include "bitsets/subset.hpp"

namespace mintree::bitsets {

// The search keeps a tree as its root. The rest can be asked for again.
struct Root {
  int cut = kLeaf;
  Budget budgets[2]{};  // by side
};
using Answer = AnswerWith<Root>;
using Range = AnswerWith<std::monostate>;  // without the tree

struct SideFacts {
  Cost weight, forced;  // the weight is the Weigher's
  int rows;
  bool is_hashed;
  Word hash;
};

class Sides {
 public:
  Cost weight = 0;        // of the whole subset
  std::vector<int> cuts;  // those that leave a full leaf on each side

  void reset(const Subset& subset) {
    const Packed& packed = *subset.packed;
    const Word* const set = subset.set.data();
    const Cost forced = subset.forced();
    weight = packed.weigher.weigh(packed.words, [&](int i) { return set[i]; });
    sides_.resize(2 * packed.cuts);
    cuts.clear();
    for (int cut = 0; cut < packed.cuts; ++cut) {
      const Word* const column = packed.column(cut);
      const auto word = [&](int i) { return set[i] & column[i]; };
      int rows = 0;
      for (int i = 0; i < packed.words; ++i) rows += std::popcount(word(i));
      SideFacts &left = sides_[2 * cut], &right = sides_[2 * cut + 1];
      left = {packed.weigher.weigh_counted(rows, packed.words, word), forced ? subset.forced(word) : 0, rows,
              false, 0};
      right = {weight - left.weight, forced - left.forced, subset.rows - rows, false, 0};
      if (subset.fills_leaves(cut, left.rows)) cuts.push_back(cut);
    }
  }

  const SideFacts& operator[](Literal literal) const { return sides_[literal]; }

  Key key(const Subset& subset, Literal literal, Budget budget) {
    SideFacts& side = sides_[literal];
    if (!side.is_hashed) side.hash = subset.hash(literal);
    side.is_hashed = true;
    return {side.hash, side.rows, budget};
  }

 private:
  std::vector<SideFacts> sides_;
};

struct Bounds {
  Budget budget;
  std::vector<Range> ranges;  // by literal

  // A tree has no cut, or one, or pays for two.
  void reset(const Data& data, const Subset& subset, const Sides& sides, Budget within) {
    budget = within;
    ranges.resize(2 * subset.packed->cuts);
    const Cost unit = subset.packed->unit * data.error_cost;
    const bool is_exact = subset.has_depth_two && subset.packed->unit == 1;
    for (Literal side = 0; side < 2 * subset.packed->cuts; ++side) {
      const Cost forced = sides[side].forced;
      if (!subset.has_depth_two) {
        ranges[side] = {forced, kEndless};
        continue;
      }
      const Cost leaf = subset.depth_two.errors(side, 0) * unit;
      const Cost cheapest =
          budget.size ? std::min(leaf, subset.depth_two.errors(side, 1) * unit + data.cut_cost) : leaf;
      ranges[side] = {budget.size > 1 ? std::min(cheapest, forced + 2 * data.cut_cost) : cheapest,
                      !is_exact                ? kEndless
                      : !data.min_leaf.binds() ? cheapest
                                               : leaf};
    }
  }

  void raise(Literal side, Cost low) { ranges[side].low = std::max(ranges[side].low, low); }

  void learn(Literal side, const Answer& answer) {
    raise(side, answer.low);
    ranges[side].cost = std::min(ranges[side].cost, answer.cost);
  }
};

}  // namespace mintree::bitsets
