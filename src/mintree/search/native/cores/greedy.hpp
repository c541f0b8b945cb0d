// A perfect tree, grown top-down by entropy.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "common/random.hpp"
#include "common/stop.hpp"
#include "common/table.hpp"
#include "cores/row_order.hpp"

namespace mintree::cores {

using RowList = std::span<int>;

inline bool is_pure(const Table& table, RowList rows) {
  return std::ranges::all_of(rows, [&](int row) { return table.labels[row] == table.labels[rows[0]]; });
}

// Moves the rows that `cut` sends left to the front, and counts them.
inline int part(const Table& table, RowList rows, Node cut) {
  int left = 0;
  for (int& row : rows) {
    const bool goes_left = table.rank(row, cut.first) <= cut.second;
    std::swap(row, rows[left]);
    left += goes_left;
  }
  return left;
}

class Greedy {
 public:
  explicit Greedy(const Table& table)
      : table_(table),
        tops_(top_ranks(table)),
        weighted_log_(table.rows + 1),
        left_(table.classes),
        right_(table.classes) {
    for (int n = 1; n <= table.rows; ++n) weighted_log_[n] = n * std::log(n);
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
      const int left = part(table_, here, tree.back());
      waiting.insert(waiting.end(), {here.subspan(left), here.first(left)});
    }
  }

  // The cut of highest gain, after each column's gain is cut by a random share of up to `noise`.
  Node best_cut(RowList rows, double noise, Random& random, Stop& stop) {
    std::ranges::fill(right_, 0);
    for (const int row : rows) ++right_[table_.labels[row]];
    double purity = 0;
    for (const int count : right_) purity += weighted_log_[count];
    Node best;
    double best_gain = -std::numeric_limits<double>::infinity();
    for (int column = 0; column < table_.columns; ++column) {
      stop.tick(1 + rows.size() / 32);
      work_ += rows.size();
      if (!sort_by(column, rows)) continue;
      const auto [gain, rank] = sweep(purity);
      if (const double shaken = gain * (1 - noise * random.fraction()); shaken > best_gain) {
        best_gain = shaken;
        best = {column, rank};
      }
    }
    return best;
  }

  std::int64_t work() const { return work_; }  // in rows read

 private:
  using Entry = std::uint64_t;  // the rank above the class
  static int rank_of(Entry entry) { return static_cast<int>(entry >> 32); }
  static int class_of(Entry entry) { return static_cast<int>(entry & 0xFFFFFFFF); }

  // False if the column does not part the rows.
  bool sort_by(int column, RowList rows) {
    const auto entry = [&](int row) {
      return static_cast<Entry>(table_.rank(row, column)) << 32 | table_.labels[row];
    };
    sorted_.resize(rows.size());
    if (tops_[column] < 8 * std::ssize(rows)) {
      starts_.assign(tops_[column] + 2, 0);
      for (const int row : rows) ++starts_[table_.rank(row, column) + 1];
      std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
      for (const int row : rows) sorted_[starts_[table_.rank(row, column)]++] = entry(row);
    } else {
      std::ranges::transform(rows, sorted_.begin(), entry);
      std::ranges::sort(sorted_);
    }
    return rank_of(sorted_.front()) != rank_of(sorted_.back());
  }

  // The best gain and rank in `sorted_`. `purity` is the sum of n log n over the class counts.
  std::pair<double, int> sweep(double purity) {
    const int rows = sorted_.size();
    const double before = weighted_log_[rows] - purity;
    std::pair best{-std::numeric_limits<double>::infinity(), 0};
    for (int i = 0; i < rows; ++i) {
      const int label = class_of(sorted_[i]), left = left_[label]++, right = right_[label]--;
      purity +=
          weighted_log_[left + 1] - weighted_log_[left] + weighted_log_[right - 1] - weighted_log_[right];
      if (i + 1 == rows || rank_of(sorted_[i]) == rank_of(sorted_[i + 1])) continue;
      const double gain = before - (weighted_log_[i + 1] + weighted_log_[rows - i - 1] - purity);
      if (gain > best.first) best = {gain, rank_of(sorted_[i])};
    }
    std::swap(left_, right_);
    return best;
  }

  const Table& table_;
  std::vector<int> tops_;
  std::vector<double> weighted_log_;
  std::vector<int> left_, right_, starts_;
  std::vector<Entry> sorted_;
  std::int64_t work_ = 0;
};

}  // namespace mintree::cores
