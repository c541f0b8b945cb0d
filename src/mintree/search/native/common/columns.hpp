// Holds the table for greedy growth and local search, and finds the best cut of one column for some of its
// rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/column_sorter.hpp"
#include "common/problem.hpp"
#include "squares/loss.hpp"

namespace mintree {

using RowList = std::vector<int>;

struct Split {
  double gain = -1;  // negative if there is no cut
  int column = kLeaf, rank = 0;
};

class Columns {
 public:
  using Entries = std::vector<ColumnSorter::Entry>;

  Problem problem;         // its ranks are in the order that `rank` reads
  std::int64_t steps = 0;  // counts work: one step reads one row once

  // A layout `by_row` suits small sets of rows, which then stay in the cache for all columns.
  explicit Columns(Problem given, bool by_row = false)
      : problem(std::move(given)),
        tops_(top_ranks(problem.table)),
        row_step_(by_row ? count() : 1),
        column_step_(by_row ? 1 : problem.table.rows),
        by_class_(problem.table.classes) {
    if (by_row) return;
    const Table table = problem.table;
    for (int row = 0; row < table.rows; ++row)
      for (int column = 0; column < count(); ++column)
        problem.table.ranks[at(row, column)] = table.rank(row, column);
  }

  int count() const { return problem.table.columns; }
  int rank(int row, int column) const { return problem.table.ranks[at(row, column)]; }
  int label(int row) const { return problem.table.labels[row]; }

  std::pair<RowList, RowList> partition(const RowList& rows, int column, int threshold) {
    steps += kStepsToAllocate + 2 * rows.size();
    const auto goes_left = [&](int row) { return rank(row, column) <= threshold; };
    RowList left(std::ranges::count_if(rows, goes_left)), right(rows.size() - left.size());
    std::ranges::partition_copy(rows, left.begin(), right.begin(), goes_left);
    return {std::move(left), std::move(right)};
  }

  bool fills_a_leaf(const RowList& rows) const {
    Amount held;
    for (auto row = rows.begin(); row != rows.end() && !problem.min_leaf.is_met_by(held); ++row)
      held = held + problem.amount(*row);
    return problem.min_leaf.is_met_by(held);
  }

  // The best class for these rows, and the weight of the others; or their squared error.
  std::pair<int, Cost> leaf(const RowList& rows) {
    Cost total = 0, most = -1;
    int best = 0;
    steps += 2 * rows.size();
    if (problem.has_squares()) {
      SquaredLoss sums(problem, problem.table.classes);
      for (const int row : rows) sums.add(problem.row(row));
      return {0, sums.cost()};
    }
    for (const int row : rows) by_class_[label(row)] = 0;
    for (const int row : rows) {
      total += problem.weights[row];
      const Cost held = by_class_[label(row)] += problem.weights[row];
      if (held > most || (held == most && label(row) < best)) best = label(row), most = held;
    }
    return {best, total - most};
  }

  // Valid until the next call.
  const Entries& sorted(const RowList& rows, int column, auto item_of) {
    steps += kStepsToSort + 2 * rows.size();
    return sorter_.sort(rows, tops_[column],
                        [&](int row) { return ColumnSorter::Entry{item_of(row), rank(row, column)}; });
  }

  // `criterion` is open for these rows; see common/greedy.hpp.
  Split best_split(const RowList& rows, int column, auto& criterion) {
    const Entries& entries = sorted(rows, column, [&](int row) { return criterion.item(row); });
    const int size = static_cast<int>(entries.size());
    if (entries.front().rank == entries.back().rank) return {};
    steps += 3 * size;
    criterion.start(entries);
    Split best;
    for (int i = 0; i < size; ++i) {
      criterion.move_left(entries[i].item);
      if (i + 1 == size || entries[i].rank == entries[i + 1].rank) continue;
      if (const double gain = criterion.gain(i + 1); gain > best.gain) best = {gain, column, entries[i].rank};
    }
    return best;
  }

 private:
  static constexpr int kStepsToAllocate = 150, kStepsToSort = 30;  // however few the rows

  std::size_t at(int row, int column) const { return row * row_step_ + column * column_step_; }

  std::vector<int> tops_;
  std::size_t row_step_, column_step_;
  std::vector<Cost> by_class_;
  ColumnSorter sorter_;
};

}  // namespace mintree
