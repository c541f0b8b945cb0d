// Stores the table by columns, and finds the best cut of one column for some of its rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/column_sorter.hpp"
#include "common/problem.hpp"
#include "squares/loss.hpp"

namespace mintree::local {

using RowList = std::vector<int>;

struct Split {
  double gain = -1;  // negative if there is no cut
  int column = kLeaf, rank = 0;
};

enum class Criterion { kGini, kErrors };

class Columns {
 public:
  using Entry = ColumnSorter::Entry;  // its item is the row

  const Problem problem;
  std::int64_t steps = 0;  // counts work: one step reads one row once

  explicit Columns(Problem given)
      : problem(std::move(given)),
        tops_(top_ranks(problem.table)),
        ranks_(problem.table.ranks.size()),
        by_class_(problem.table.classes) {
    for (int row = 0; row < problem.table.rows; ++row)
      for (int column = 0; column < count(); ++column)
        ranks_[at(row, column)] = problem.table.rank(row, column);
  }

  bool has_squares() const { return !problem.moments.empty(); }  // as its loss, in place of errors
  int count() const { return problem.table.columns; }
  int rank(int row, int column) const { return ranks_[at(row, column)]; }
  int label(int row) const { return problem.table.labels[row]; }

  std::pair<RowList, RowList> partition(const RowList& rows, int column, int threshold) {
    steps += kStepsToAllocate + 2 * rows.size();
    std::pair<RowList, RowList> sides;
    for (const int row : rows) (rank(row, column) <= threshold ? sides.first : sides.second).push_back(row);
    return sides;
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
    if (has_squares()) {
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
  const std::vector<Entry>& sorted(const RowList& rows, int column) {
    steps += kStepsToSort + 2 * rows.size();
    return sorter_.sort(rows, tops_[column], [&](int row) { return Entry{row, rank(row, column)}; });
  }

  Split best_split(const RowList& rows, int column, Criterion criterion) {
    const std::vector<Entry>& entries = sorted(rows, column);
    const int size = static_cast<int>(entries.size());
    if (entries.front().rank == entries.back().rank) return {};
    steps += 3 * size;
    right_.resize(size);
    sweep(entries, size - 1, -1, criterion, [&](int i, double purity) { right_[i] = purity; });
    Split best;
    sweep(entries, 0, 1, criterion, [&](int i, double purity) {
      if (i + 1 == size || right_[i + 1] < 0) return;
      const double gain = std::max(0.0, purity + right_[i + 1] - right_[0]);
      if (purity >= 0 && gain > best.gain) best = {gain, column, entries[i].rank};
    });
    return best;
  }

 private:
  static constexpr int kStepsToAllocate = 150, kStepsToSort = 30;  // however few the rows
  static constexpr double kTieBreak = 1e-6;  // the Gini impurity decides between cuts with equal errors

  std::size_t at(int row, int column) const {
    return static_cast<std::size_t>(column) * problem.table.rows + row;
  }

  // At the last row of each value, reports the purity of the rows so far: negative if they fill no leaf.
  void sweep(const std::vector<Entry>& entries, int first, int step, Criterion criterion, auto report) {
    for (const Entry entry : entries) by_class_[label(entry.item)] = 0;
    double weight = 0, squares = 0, most = 0;
    const int end = step > 0 ? static_cast<int>(entries.size()) : -1;
    Amount held;
    SquaredLoss sums(problem, has_squares() ? problem.table.classes : 0);
    for (int i = first; i != end; i += step) {
      const int row = entries[i].item;
      const auto added = static_cast<double>(problem.weights[row]);
      const auto now = static_cast<double>(by_class_[label(row)] += problem.weights[row]);
      weight += added, squares += added * (2 * now - added), most = std::max(most, now);
      held = held + problem.amount(row);
      if (has_squares()) sums.add(problem.row(row));
      if (i + step != end && entries[i + step].rank == entries[i].rank) continue;
      const double gini = squares / std::max(weight, 1.0);
      report(i, !problem.min_leaf.is_met_by(held) ? -1
                : has_squares()                   ? sums.explained()
                : criterion == Criterion::kGini   ? gini
                                                  : most + kTieBreak * gini);
    }
  }

  std::vector<int> tops_, ranks_;
  std::vector<Cost> by_class_;
  ColumnSorter sorter_;
  std::vector<double> right_;
};

}  // namespace mintree::local
