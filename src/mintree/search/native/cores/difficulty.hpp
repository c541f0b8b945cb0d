// Guesses whether a set of rows is well beyond a budget. A wrong guess costs time, but never an answer.
//
// The cuts that a set needs grow with its close pairs: rows of different classes that lie near each other.
// The table's own pairs and the size of its best known tree give the scale.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "common/nearness.hpp"
#include "common/rows.hpp"

namespace mintree::cores {

template <int Width>
class Difficulty {
  using Set = Rows<Width>;

 public:
  std::atomic<int> best_size = 0;  // while it is 0, no set is thought to be beyond any budget

  // `position` gives the number that each row of `nearest` has in a Set.
  Difficulty(const std::vector<Neighbours>& nearest, const std::vector<int>& position) {
    if (Width == kAnyWidth) return;  // the partners would take memory for rows x rows
    std::vector<std::pair<Neighbour, int>> pairs;
    for (int row = 0; row < std::ssize(nearest); ++row)
      for (const Neighbour other : nearest[row])
        if (other.row >= 0) pairs.emplace_back(other, row);
    std::ranges::sort(pairs);
    pairs.resize(std::min<std::size_t>(pairs.size(), kPairsPerRow * std::ssize(nearest)));
    partners_.resize(nearest.size());
    for (const auto& [other, row] : pairs) {
      if (!partners_[position[row]].has(position[other.row])) ++all_pairs_;
      partners_[position[row]].add(position[other.row]);
      partners_[position[other.row]].add(position[row]);
    }
  }

  // The close pairs of `s` that have a row in `part`, which lies within `s`.
  int pairs_lost(Set s, const Set& part) const {
    int pairs = 0;
    part.each([&](int row) {
      s.remove(row);
      pairs += s.count_common(partners_[row]);
    });
    return pairs;
  }

  // The close pairs that `s` can lose, and still be cheap to refute for `cuts`.
  double spare_pairs(const Set& s, int cuts) const {
    const int size = best_size.load(std::memory_order_relaxed);
    if (size == 0 || partners_.empty()) return 0;
    const double share = std::pow(cuts / (kCheapCuts * std::pow(size, kSizeExponent)), kCutsExponent);
    return share < 1 ? pairs_lost(s, s) - share * all_pairs_ : 0;
  }

 private:
  // Fitted on tables of 130 to 180 rows whose trees have 15 to 38 cuts. The whole table is cheap to refute
  // for kCheapCuts * size ^ kSizeExponent cuts, and fewer cuts need far fewer pairs.
  static constexpr double kPairsPerRow = 3.5, kCheapCuts = 1.2, kSizeExponent = 0.75, kCutsExponent = 1.7;

  std::vector<Set> partners_;  // by row
  int all_pairs_ = 0;
};

}  // namespace mintree::cores
