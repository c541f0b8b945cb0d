// Grows a perfect tree from the top, by the cuts that lower the entropy most.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "common/column_sorter.hpp"
#include "common/random.hpp"
#include "common/stop.hpp"
#include "common/table.hpp"

namespace mintree::cores {

using RowList = std::span<int>;

inline bool is_pure(const Table& table, RowList rows) {
  return std::ranges::all_of(rows, [&](int row) { return table.labels[row] == table.labels[rows[0]]; });
}

// Moves the rows that `cut` sends left to the front, and counts them.
inline int partition_rows(const Table& table, RowList rows, Node cut) {
  int left = 0;
  for (int& row : rows) {
    const bool goes_left = table.rank(row, cut.first) <= cut.second;
    std::swap(row, rows[left]);
    left += goes_left;  // without a branch, which would be mispredicted
  }
  return left;
}

class Greedy {
 public:
  explicit Greedy(const Table& table)
      : table_(table),
        tops_(top_ranks(table)),
        n_log_n_(table.rows + 1),
        left_(table.classes),
        right_(table.classes) {
    for (int n = 1; n <= table.rows; ++n) n_log_n_[n] = n * std::log(n);
  }

  // Appends a tree for `rows`, no two of which contradict each other. It does not recurse: it may be deep.
  void grow(RowList rows, double noise, Random& random, Stop& stop, Tree& tree) {
    for (std::vector<RowList> waiting{rows}; !waiting.empty();) {
      const RowList here = waiting.back();
      waiting.pop_back();
      if (is_pure(table_, here)) {
        tree.emplace_back(kLeaf, table_.labels[here[0]]);
        continue;
      }
      tree.push_back(best_cut(here, noise, random, stop));
      const int left = partition_rows(table_, here, tree.back());
      waiting.insert(waiting.end(), {here.subspan(left), here.first(left)});
    }
  }

  // The cut of highest gain, after each column's gain is lowered by a random share of up to `noise`.
  Node best_cut(RowList rows, double noise, Random& random, Stop& stop) {
    std::ranges::fill(right_, 0);
    for (const int row : rows) ++right_[table_.labels[row]];
    double purity = 0;
    for (const int count : right_) purity += n_log_n_[count];
    Node best;
    double best_gain = -std::numeric_limits<double>::infinity();
    for (int column = 0; column < table_.columns; ++column) {
      stop.tick(1 + rows.size() / 32);
      work_ += rows.size();
      const auto& sorted = sorter_.sort(
          rows, tops_[column], [&](int row) { return Entry{table_.labels[row], table_.rank(row, column)}; });
      if (sorted.front().rank == sorted.back().rank) continue;
      const auto [gain, rank] = sweep(sorted, purity);
      if (const double noisy = gain * (1 - noise * random.fraction()); noisy > best_gain) {
        best_gain = noisy;
        best = {column, rank};
      }
    }
    return best;
  }

  std::int64_t work() const { return work_; }  // in rows read

 private:
  using Entry = ColumnSorter::Entry;  // its item is the class

  // The best gain and its rank. `purity` is the sum of n log n over the class counts.
  std::pair<double, int> sweep(const std::vector<Entry>& sorted, double purity) {
    const int rows = sorted.size();
    const double before = n_log_n_[rows] - purity;
    std::pair best{-std::numeric_limits<double>::infinity(), 0};
    for (int i = 0; i < rows; ++i) {
      const int label = sorted[i].item, left = left_[label]++, right = right_[label]--;
      purity += n_log_n_[left + 1] - n_log_n_[left] + n_log_n_[right - 1] - n_log_n_[right];
      if (i + 1 == rows || sorted[i].rank == sorted[i + 1].rank) continue;
      const double gain = before - (n_log_n_[i + 1] + n_log_n_[rows - i - 1] - purity);
      if (gain > best.first) best = {gain, sorted[i].rank};
    }
    std::swap(left_, right_);
    return best;
  }

  const Table& table_;
  std::vector<int> tops_;
  std::vector<double> n_log_n_;
  std::vector<int> left_, right_;
  ColumnSorter sorter_;
  std::int64_t work_ = 0;
};

}  // namespace mintree::cores
