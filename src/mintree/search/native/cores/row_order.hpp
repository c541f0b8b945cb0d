// The order in which the search prefers rows. Rows near other classes are the ones that cores keep needing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "common/table.hpp"

namespace mintree::cores {

inline std::vector<int> top_ranks(const Table& table) {
  std::vector<int> tops(table.columns);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      tops[column] = std::max(tops[column], table.rank(row, column));
  return tops;
}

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

// By the mean distance to the nearest few rows of other classes. Large tables are compared with a sample.
inline std::vector<int> near_other_classes_first(const Table& table) {
  constexpr int kNeighbours = 5, kScale = 1 << 12;
  constexpr std::int64_t kMostComparisons = 30'000'000;
  const std::vector<int> tops = top_ranks(table);
  std::vector<std::int64_t> scaled(table.ranks.size());
  for (std::size_t i = 0; i < scaled.size(); ++i)
    scaled[i] = std::int64_t{kScale} * table.ranks[i] / std::max(1, tops[i % table.columns]);
  const std::int64_t step = 1 + std::int64_t{table.rows} * table.rows * table.columns / kMostComparisons;
  std::vector<std::int64_t> closeness(table.rows), distances;
  for (std::int64_t row = 0; row < table.rows; ++row) {
    distances.clear();
    for (std::int64_t other = 0; other < table.rows; other += step) {
      if (table.labels[row] == table.labels[other]) continue;
      std::int64_t distance = 0;
      for (int column = 0; column < table.columns; ++column)
        distance += std::abs(scaled[row * table.columns + column] - scaled[other * table.columns + column]);
      distances.push_back(distance);
    }
    const int nearest = std::min<int>(kNeighbours, distances.size());
    std::partial_sort(distances.begin(), distances.begin() + nearest, distances.end());
    closeness[row] = std::accumulate(distances.begin(), distances.begin() + nearest, std::int64_t{0}) /
                     std::max(1, nearest);
  }
  std::vector<int> order = in_given_order(table);
  std::ranges::sort(order, {}, [&](int row) { return std::pair{closeness[row], row}; });
  return order;
}

}  // namespace mintree::cores
