// Puts a table's rows in the order in which the search prefers them.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "common/nearness.hpp"

namespace mintree::cores {

inline std::int64_t count_ranks(const Table& table) {
  const std::vector<int> tops = top_ranks(table);
  return std::accumulate(tops.begin(), tops.end(), std::int64_t{2} * table.columns);
}

inline std::vector<int> in_given_order(const Table& table) {
  std::vector<int> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace mintree::cores
