// A Problem as the kernels search it: with small weights, and with the cost that equal rows force.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/loss.hpp"

namespace mintree {

struct Instance : Problem {
  // By row: its share of the cost of a leaf of just the rows equal to it. No cut parts equal rows, so every
  // tree costs at least the sum of these.
  std::vector<Cost> forced;

  explicit Instance(Problem problem) : Problem(std::move(problem)), forced(table.rows) {
    if (Loss::kCountsErrors) reduce_weights();
    find_forced_costs();
    for (int id = 0; id < table.rows; ++id) lightest_ = std::min(lightest_, weights[id] / counts[id]);
  }

  Loss leaf_of(const auto& rows) const {
    Loss leaf(*this, table.classes);
    for (const int id : rows) leaf.add(row(id));
    return leaf;
  }

  // The least weight of a leaf that meets `least`.
  std::int64_t weight_of(MinLeaf least) const {
    return std::max(least.weight, std::min<std::int64_t>(least.rows, table.rows) * lightest_);
  }

  // The most cuts that a tree below `cutoff` can pay for.
  int affordable_cuts(Cost cutoff) const {
    return cut_cost ? static_cast<int>(std::clamp<Cost>((cutoff - 1) / cut_cost, 0, kUnlimited)) : kUnlimited;
  }

 private:
  // Smaller weights fit narrower lanes.
  void reduce_weights() {
    std::int64_t divisor = 0;
    for (const std::int64_t weight : weights) divisor = divisor == 1 ? 1 : std::gcd(divisor, weight);
    if (divisor <= 1) return;
    for (std::int64_t& weight : weights) weight /= divisor;
    error_cost *= divisor;
    min_leaf.weight = (min_leaf.weight + divisor - 1) / divisor;
  }

  void find_forced_costs() {
    const auto bytes = [&](std::size_t row) {
      return std::string_view(reinterpret_cast<const char*>(table.ranks.data() + row * table.columns),
                              table.columns * sizeof(std::int32_t));
    };
    // A slot of the hash table holds the last of some equal rows, and `previous` links them.
    std::vector<int> slots(std::bit_ceil(2 * forced.size() + 1), -1), previous(table.rows), equal;
    for (int row = 0; row < table.rows; ++row) {
      std::size_t slot = std::hash<std::string_view>{}(bytes(row)) & (slots.size() - 1);
      while (slots[slot] >= 0 && bytes(slots[slot]) != bytes(row)) slot = (slot + 1) & (slots.size() - 1);
      previous[row] = std::exchange(slots[slot], row);
    }
    for (const int last : slots) {
      if (last < 0 || previous[last] < 0) continue;
      equal.clear();
      for (int row = last; row >= 0; row = previous[row]) equal.push_back(row);
      leaf_of(equal).share_cost(*this, equal, forced);
    }
  }

  std::int64_t lightest_ = kEndless;  // no training row weighs less
};

}  // namespace mintree
