// Orders rows by their distance to other classes. The nearest are the ones that make a perfect tree large.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <vector>

#include "common/table.hpp"

namespace mintree {

// By the distance to the nearest few rows of other classes. Large tables are compared with a sample.
inline std::vector<int> near_other_classes_first(const Table& table) {
  constexpr int kNeighbours = 5, kChunk = 16;  // bytes of a chunk take one instruction to compare
  constexpr std::int64_t kMostChunks = 60'000'000, kFar = std::numeric_limits<int>::max();
  const std::vector<int> tops = top_ranks(table);
  const std::int64_t chunks = (table.columns + kChunk - 1) / kChunk, stride = chunks * kChunk;
  std::vector<std::uint8_t> scaled(table.rows * stride);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      scaled[row * stride + column] = std::int64_t{255} * table.rank(row, column) / std::max(1, tops[column]);
  const std::int64_t step = 1 + chunks * table.rows * table.rows / kMostChunks;
  std::vector<std::int64_t> totals;
  for (int row = 0; row < table.rows; ++row) {
    std::array<std::int64_t, kNeighbours> nearest;
    nearest.fill(kFar);
    for (std::int64_t other = 0; other < table.rows; other += step) {
      if (table.labels[row] == table.labels[other]) continue;
      int sum = 0;
      for (std::int64_t at = 0; at < stride; ++at)
        sum += std::abs(scaled[row * stride + at] - scaled[other * stride + at]);
      if (std::int64_t distance = sum; distance < nearest.back())
        for (std::int64_t& kept : nearest)
          if (distance < kept) std::swap(distance, kept);
    }
    totals.push_back(std::accumulate(nearest.begin(), nearest.end(), std::int64_t{0}));
  }
  std::vector<int> order = all_rows(table);
  std::ranges::stable_sort(order, {}, [&](int row) { return totals[row]; });
  return order;
}

}  // namespace mintree
