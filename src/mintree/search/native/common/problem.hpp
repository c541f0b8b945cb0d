// The input of the kernels that minimise a cost: a weighted table, its prices, and limits on the tree.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "common/table.hpp"

namespace mintree {

using Cost = std::int64_t;
inline constexpr Cost kEndless = Cost{1} << 60;   // above every tree's cost; a few of these can be added
inline constexpr int kUnlimited = (1 << 30) - 1;  // as a size or a depth

// The most cuts and levels that a tree may have.
struct Budget {
  int size = 0, depth = 0;

  // Neither limit is left looser than the other implies, so budgets for the same trees compare equal.
  static Budget of(int size, int depth) {
    depth = std::min(depth, size);
    return {depth < 31 ? std::min(size, (1 << depth) - 1) : size, depth};
  }

  bool limits_size() const { return depth >= 31 || size < (1 << depth) - 1; }
  bool holds(Budget other) const { return other.size <= size && other.depth <= depth; }
  auto operator<=>(const Budget&) const = default;
};

// How much some rows amount to: the training rows that they stand for, and their weight.
struct Amount {
  std::int64_t rows = 0, weight = 0;

  Amount operator+(Amount other) const { return {rows + other.rows, weight + other.weight}; }
  Amount operator-(Amount other) const { return {rows - other.rows, weight - other.weight}; }
  auto operator<=>(const Amount&) const = default;
};

// The least that a leaf must hold. By default that is any one row.
struct MinLeaf {
  std::int64_t rows = 1, weight = 0;

  bool binds() const { return rows > 1 || weight > 0; }
  bool is_met_by(Amount held) const { return held.rows >= rows && held.weight >= weight; }
  bool fits_twice_in(Amount held) const { return is_met_by({held.rows / 2, held.weight / 2}); }

  // What a leaf must hold now, if it may still gain this much.
  MinLeaf lowered_by(Amount gain) const {
    return {std::max<std::int64_t>(1, rows - gain.rows), std::max<std::int64_t>(0, weight - gain.weight)};
  }
  auto operator<=>(const MinLeaf&) const = default;
};

// A row as a loss sees it.
struct Row {
  int id;  // its number in the table
  int label;
  std::int64_t weight;
};

// What a row adds to a leaf's sums under squared error (see squares/loss.hpp), and the most that it can cost.
struct Moments {
  double sum, square;
  Cost most_cost;
};

// A tree costs `error_cost` for each unit of weight that it gets wrong, and `cut_cost` for each cut.
struct Problem {
  Table table;
  std::vector<std::int64_t> weights;
  std::vector<std::int32_t> counts;  // the training rows that each row stands for
  MinLeaf min_leaf{};
  Cost error_cost = 1, cut_cost = 0;  // the first is positive
  // NOLINTNEXTLINE(readability-redundant-member-init): GCC warns of initialisers that leave it out
  std::vector<Moments> moments{};  // by row; under squared error they stand in for `error_cost`
  double class_target = 0;         // if that is the Brier score of two classes, whose targets are 0 and this

  bool has_squares() const { return !moments.empty(); }  // as its loss, in place of errors
  Row row(int id) const { return {id, table.labels[id], weights[id]}; }
  Amount amount(int row) const { return {counts[row], weights[row]}; }
};

}  // namespace mintree
