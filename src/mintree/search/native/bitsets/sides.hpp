// The sides of a place's cuts, and bounds on what each costs within one budget.
//
// The similarity bound (Demirović et al., MurTree): a tree for S also serves T, with at most the rows of T
// outside S as further errors. So S costs at least as much as T, less those rows. A least leaf breaks this.
#pragma once

#include <algorithm>
#include <vector>

#include "bitsets/place.hpp"

namespace mintree::bitsets {

struct Side {
  Cost weight, floor;  // the weight is the Scale's
  int rows;
  bool is_hashed;
  Word hash;
};

class Sides {
 public:
  Cost weight = 0;        // of the whole place
  std::vector<int> cuts;  // those that leave a full leaf on each side

  void reset(const Place& place) {
    const Frame& frame = *place.frame;
    const Word* const set = place.set.data();
    const Cost floor = place.floor();
    weight = frame.scale.weigh(frame.words, [&](int i) { return set[i]; });
    sides_.resize(2 * frame.cuts);
    cuts.clear();
    for (int cut = 0; cut < frame.cuts; ++cut) {
      const Word* const column = frame.column(cut);
      const auto word = [&](int i) { return set[i] & column[i]; };
      int rows = 0;
      for (int i = 0; i < frame.words; ++i) rows += std::popcount(word(i));
      Side &left = sides_[2 * cut], &right = sides_[2 * cut + 1];
      left = {frame.scale.weigh_counted(rows, frame.words, word), floor ? place.floor(word) : 0, rows, false,
              0};
      right = {weight - left.weight, floor - left.floor, place.rows - rows, false, 0};
      if (place.fills_leaves(cut, left.rows)) cuts.push_back(cut);
    }
  }

  const Side& operator[](Literal literal) const { return sides_[literal]; }

  Key key(const Place& place, Literal literal, Budget budget) {
    Side& side = sides_[literal];
    if (!side.is_hashed) side.hash = place.hash(literal);
    side.is_hashed = true;
    return {side.hash, side.rows, budget};
  }

 private:
  std::vector<Side> sides_;
};

struct Bounds {
  Budget budget;
  std::vector<Range> ranges;  // by literal

  // A tree has no cut, or one, or pays for two.
  void reset(const Data& data, const Place& place, const Sides& sides, Budget within) {
    budget = within;
    ranges.resize(2 * place.frame->cuts);
    const Cost unit = place.frame->unit * data.error_cost;
    const bool is_exact = place.is_surveyed && place.frame->unit == 1;
    for (Literal side = 0; side < 2 * place.frame->cuts; ++side) {
      const Cost floor = sides[side].floor;
      if (!place.is_surveyed) {
        ranges[side] = {floor, kEndless};
        continue;
      }
      const Cost leaf = place.survey.errors(side, 0) * unit;
      const Cost cheapest =
          budget.size ? std::min(leaf, place.survey.errors(side, 1) * unit + data.cut_cost) : leaf;
      ranges[side] = {budget.size > 1 ? std::min(cheapest, floor + 2 * data.cut_cost) : cheapest,
                      !is_exact                ? kEndless
                      : !data.min_leaf.binds() ? cheapest
                                               : leaf};
    }
  }

  void raise(Literal side, Cost low) { ranges[side].low = std::max(ranges[side].low, low); }

  void learn(Literal side, Range range) {
    raise(side, range.low);
    ranges[side].cost = std::min(ranges[side].cost, range.cost);
  }
};

}  // namespace mintree::bitsets
