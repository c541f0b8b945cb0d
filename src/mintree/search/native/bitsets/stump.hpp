// The cheapest single cut, with exact weights and the least leaf.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "bitsets/subset.hpp"

namespace mintree::bitsets {

class Stumps {
 public:
  // Its cost is endless if no cut leaves two full leaves.
  Answer best(const Data& data, Subset& subset, Stop& stop) {
    const Packed& packed = *subset.packed;
    Answer best;
    if (!packed.cuts) return best;
    find_runs(subset);
    subset.bound_stumps(fewest_);
    const auto try_cut = [&](int cut) {
      if (data.cut_cost + fewest_[cut] * packed.unit * data.error_cost >= best.cost) return;
      const auto [errors, rows] = count(packed.column(cut));
      const Cost cost = data.cut_cost + errors * data.error_cost;
      if (cost < best.cost && subset.fills_leaves(cut, rows))
        best.cost = cost, best.tree.cut = packed.origins[cut];
      stop.tick(static_cast<int>(runs_.size() >> 8));
    };
    try_cut(static_cast<int>(std::ranges::min_element(fewest_) - fewest_.begin()));
    for (int cut = 0; cut < packed.cuts; ++cut) try_cut(cut);
    return best;
  }

 private:
  // Rows of one word, class and weight.
  struct Run {
    Word bits;
    Cost weight;
    int index;
    bool ends_class;
  };

  void find_runs(const Subset& subset) {
    const Packed& packed = *subset.packed;
    runs_.clear();
    int label = -1;
    for (int i = 0; i < packed.words; ++i)
      each_bit(subset.set[i], i, [&](int row) {
        const bool is_same_class = std::exchange(label, packed.labels[row]) == packed.labels[row];
        if (is_same_class) runs_.back().ends_class = false;
        if (!is_same_class || runs_.back().index != i || runs_.back().weight != packed.weights[row])
          runs_.push_back({0, packed.weights[row], i, true});
        runs_.back().bits |= Word{1} << (row % kWordBits);
        runs_.back().ends_class = true;
      });
  }

  // The weight that a cut gets wrong, and the rows that it sends left.
  std::pair<Cost, int> count(const Word* column) const {
    Cost total = 0, most[2] = {}, left = 0, all = 0;
    int rows = 0;
    for (const Run& run : runs_) {
      const int goes_left = std::popcount(column[run.index] & run.bits);
      rows += goes_left, left += goes_left * run.weight, all += std::popcount(run.bits) * run.weight;
      if (!run.ends_class) continue;
      most[0] = std::max(most[0], left), most[1] = std::max(most[1], all - left);
      total += all;
      left = all = 0;
    }
    return {total - most[0] - most[1], rows};
  }

  std::vector<Run> runs_;
  std::vector<int> fewest_;
};

}  // namespace mintree::bitsets
