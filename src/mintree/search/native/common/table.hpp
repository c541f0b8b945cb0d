// The input and the output of every kernel: a table of ranks, and a tree over them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace mintree {

struct Table {
  int rows = 0, columns = 0, classes = 0;
  std::vector<std::int32_t> ranks;  // row by row
  std::vector<std::int32_t> labels;

  int rank(int row, int column) const { return ranks[static_cast<std::size_t>(row) * columns + column]; }
};

// The highest rank of each column.
inline std::vector<int> top_ranks(const Table& table) {
  std::vector<int> tops(table.columns);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      tops[column] = std::max(tops[column], table.rank(row, column));
  return tops;
}

inline std::vector<int> all_rows(const Table& table) {
  std::vector<int> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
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

// In preorder. A cut is (column, rank), and sends ranks up to its own left; a leaf is (kLeaf, class).
using Node = std::pair<int, int>;
using Tree = std::vector<Node>;
inline constexpr int kLeaf = -1;

}  // namespace mintree
