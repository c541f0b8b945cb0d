// Puts a table's rows in the order in which the search prefers them.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "common/nearness.hpp"

namespace mintree::cores {

inline std::int64_t count_ranks(const Table& table) {
  const std::vector<int> tops = top_ranks(table);
  return std::accumulate(tops.begin(), tops.end(), std::int64_t{2} * table.columns);
}

inline Table take(const Table& table, std::span<const int> rows) {
  Table part{.rows = static_cast<int>(rows.size()),
             .columns = table.columns,
             .classes = table.classes,
             .ranks = {},
             .labels = {}};
  for (const int row : rows) {
    const auto ranks = table.ranks.begin() + static_cast<std::ptrdiff_t>(row) * table.columns;
    part.ranks.insert(part.ranks.end(), ranks, ranks + table.columns);
    part.labels.push_back(table.labels[row]);
  }
  return part;
}

inline std::vector<int> in_given_order(const Table& table) {
  std::vector<int> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace mintree::cores
