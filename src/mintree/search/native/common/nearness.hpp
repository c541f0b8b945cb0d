// Finds each row's nearest rows of other classes. Rows that are near them make a perfect tree large.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

#include "common/table.hpp"

namespace mintree {

struct Neighbour {
  int distance = std::numeric_limits<int>::max(), row = -1;

  auto operator<=>(const Neighbour&) const = default;
};
using Neighbours = std::array<Neighbour, 5>;  // the nearest first

// Large tables are compared with a sample.
inline std::vector<Neighbours> nearest_of_other_classes(const Table& table) {
  constexpr int kChunk = 16;  // bytes of a chunk take one instruction to compare
  constexpr std::int64_t kMostChunks = 60'000'000;
  const std::vector<int> tops = top_ranks(table);
  const std::int64_t chunks = (table.columns + kChunk - 1) / kChunk, stride = chunks * kChunk;
  std::vector<std::uint8_t> scaled(table.rows * stride);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      scaled[row * stride + column] = std::int64_t{255} * table.rank(row, column) / std::max(1, tops[column]);
  const std::int64_t step = 1 + chunks * table.rows * table.rows / kMostChunks;
  std::vector<Neighbours> nearest(table.rows);
  for (int row = 0; row < table.rows; ++row)
    for (int other = 0; other < table.rows; other += step) {
      if (table.labels[row] == table.labels[other]) continue;
      int sum = 0;
      for (std::int64_t at = 0; at < stride; ++at)
        sum += std::abs(scaled[row * stride + at] - scaled[other * stride + at]);
      if (Neighbour next{sum, other}; sum < nearest[row].back().distance)
        for (Neighbour& kept : nearest[row])
          if (next < kept) std::swap(next, kept);
    }
  return nearest;
}

inline std::vector<int> nearest_first(const std::vector<Neighbours>& nearest) {
  std::vector<std::int64_t> totals(nearest.size());
  std::vector<int> order;
  for (int row = 0; row < std::ssize(nearest); ++row) {
    for (const Neighbour other : nearest[row]) totals[row] += other.distance;
    order.push_back(row);
  }
  std::ranges::stable_sort(order, {}, [&](int row) { return totals[row]; });
  return order;
}

}  // namespace mintree
