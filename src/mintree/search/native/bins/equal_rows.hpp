// Rows that no cut can part. Every tree gets all but one class of them wrong.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bins/view.hpp"

namespace mintree::bins {

class EqualRows {
 public:
  // Only rows that are equal to one of another class get a group.
  explicit EqualRows(const Problem& problem) : problem_(problem) {
    const Table& table = problem.table;
    std::vector<int> firsts(table.rows),
        slots(std::bit_ceil(2 * static_cast<std::size_t>(table.rows) + 1), -1);
    std::vector<char> is_mixed(table.rows);
    const auto bytes = [&](std::size_t row) {
      return std::string_view(reinterpret_cast<const char*>(table.ranks.data() + row * table.columns),
                              table.columns * sizeof(std::int32_t));
    };
    for (int row = 0; row < table.rows; ++row) {
      std::size_t slot = std::hash<std::string_view>{}(bytes(row)) & (slots.size() - 1);
      while (slots[slot] >= 0 && bytes(slots[slot]) != bytes(row)) slot = (slot + 1) & (slots.size() - 1);
      if (slots[slot] < 0) slots[slot] = row;
      firsts[row] = slots[slot];
      if (table.labels[row] != table.labels[firsts[row]]) is_mixed[firsts[row]] = true;
    }
    for (int& first : firsts) first = is_mixed[first] ? first : -1;
    groups_ = std::move(firsts);
  }

  // The vote among equal rows is held anew, since a question may leave some of them out.
  std::vector<View::Row> describe(const std::vector<int>& rows) const {
    const auto& labels = problem_.table.labels;
    std::map<std::pair<int, int>, std::int64_t> votes;
    std::unordered_map<int, std::pair<std::int64_t, int>> winners;
    for (const int row : rows) {
      if (groups_[row] < 0) continue;
      auto& winner = winners[groups_[row]];
      winner = std::max(winner, {votes[{groups_[row], labels[row]}] += problem_.weights[row], labels[row]});
    }
    std::vector<View::Row> described;
    described.reserve(rows.size());
    for (const int row : rows) {
      const bool overruled = groups_[row] >= 0 && winners[groups_[row]].second != labels[row];
      described.push_back({row, labels[row], problem_.counts[row], overruled, problem_.weights[row]});
    }
    return described;
  }

 private:
  const Problem& problem_;
  std::vector<int> groups_;  // for each row, the first that is equal to it; or -1
};

}  // namespace mintree::bins
