// The table by columns, and the best cut of one column for some of its rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "common/problem.hpp"

namespace mintree::local {

using Rows = std::vector<int>;

struct Split {
  double gain = -1;  // negative if there is no cut
  int column = kLeaf, rank = 0;
};

enum class Criterion { kGini, kErrors };

class Columns {
 public:
  struct Entry {
    int rank, row;
  };

  const Problem problem;

  explicit Columns(Problem given)
      : problem(std::move(given)), ranks_(problem.table.ranks.size()), by_class_(problem.table.classes) {
    for (int row = 0; row < problem.table.rows; ++row)
      for (int column = 0; column < count(); ++column)
        ranks_[at(row, column)] = problem.table.rank(row, column);
  }

  int count() const { return problem.table.columns; }
  int rank(int row, int column) const { return ranks_[at(row, column)]; }
  int label(int row) const { return problem.table.labels[row]; }

  std::pair<Rows, Rows> part(const Rows& rows, int column, int threshold) const {
    std::pair<Rows, Rows> sides;
    for (const int row : rows) (rank(row, column) <= threshold ? sides.first : sides.second).push_back(row);
    return sides;
  }

  bool fill_a_leaf(const Rows& rows) const {
    Amount held;
    for (auto row = rows.begin(); row != rows.end() && !problem.min_leaf.is_met_by(held); ++row)
      held = held + problem.amount(*row);
    return problem.min_leaf.is_met_by(held);
  }

  // The best class for these rows, and the weight of the others.
  std::pair<int, Cost> leaf(const Rows& rows) {
    Cost total = 0, most = -1;
    int best = 0;
    for (const int row : rows) by_class_[label(row)] = 0;
    for (const int row : rows) {
      total += problem.weights[row];
      const Cost held = by_class_[label(row)] += problem.weights[row];
      if (held > most || (held == most && label(row) < best)) best = label(row), most = held;
    }
    return {best, total - most};
  }

  // Valid until the next call.
  const std::vector<Entry>& sorted(const Rows& rows, int column) {
    entries_.resize(rows.size());
    unsigned bits = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      entries_[i] = {rank(rows[i], column), rows[i]};
      bits |= entries_[i].rank;
    }
    if (rows.size() < 48) {
      std::ranges::sort(entries_, {}, &Entry::rank);
    } else {
      for (int shift = 0; shift < static_cast<int>(std::bit_width(bits)); shift += 8) sort_by_byte(shift);
    }
    return entries_;
  }

  Split best_split(const Rows& rows, int column, Criterion criterion) {
    const std::vector<Entry>& entries = sorted(rows, column);
    const int size = static_cast<int>(entries.size());
    if (entries.front().rank == entries.back().rank) return {};
    right_.resize(size);
    sweep(size - 1, -1, criterion, [&](int i, double purity) { right_[i] = purity; });
    Split best;
    sweep(0, 1, criterion, [&](int i, double purity) {
      if (i + 1 == size || right_[i + 1] < 0) return;
      const double gain = std::max(0.0, purity + right_[i + 1] - right_[0]);
      if (purity >= 0 && gain > best.gain) best = {gain, column, entries[i].rank};
    });
    return best;
  }

 private:
  std::size_t at(int row, int column) const {
    return static_cast<std::size_t>(column) * problem.table.rows + row;
  }

  void sort_by_byte(int shift) {
    std::array<int, 257> starts{};
    for (const Entry entry : entries_) ++starts[(entry.rank >> shift & 255) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    spare_.resize(entries_.size());
    for (const Entry entry : entries_) spare_[starts[entry.rank >> shift & 255]++] = entry;
    entries_.swap(spare_);
  }

  // At the last row of each value, reports the purity of the rows so far: negative if they fill no leaf.
  void sweep(int first, int step, Criterion criterion, auto report) {
    for (const Entry entry : entries_) by_class_[label(entry.row)] = 0;
    double weight = 0, squares = 0, most = 0;
    const int end = step > 0 ? static_cast<int>(entries_.size()) : -1;
    Amount held;
    for (int i = first; i != end; i += step) {
      const int row = entries_[i].row;
      const auto added = static_cast<double>(problem.weights[row]);
      const auto now = static_cast<double>(by_class_[label(row)] += problem.weights[row]);
      weight += added, squares += added * (2 * now - added), most = std::max(most, now);
      held = held + problem.amount(row);
      if (i + step != end && entries_[i + step].rank == entries_[i].rank) continue;
      const double gini = squares / std::max(weight, 1.0);
      report(i, !problem.min_leaf.is_met_by(held) ? -1
                : criterion == Criterion::kGini   ? gini
                                                  : most + 1e-6 * gini);
    }
  }

  std::vector<int> ranks_;
  std::vector<Cost> by_class_;
  std::vector<Entry> entries_, spare_;
  std::vector<double> right_;
};

}  // namespace mintree::local
