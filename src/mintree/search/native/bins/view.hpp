// A set of rows, sorted by each column that can part them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "bins/answer.hpp"
#include "common/stop.hpp"

namespace mintree::bins {

// Rows, classes and columns are numbered anew in each view, so that its work does not grow with the table.
struct View {
  struct Item {
    int row, rank;
  };
  struct Row {
    int id, label, count;  // the id is the row's number in the table
    bool overruled;        // the rows equal to it outvote its class
    std::int64_t weight;
  };

  std::vector<Row> rows;
  std::vector<int> columns;  // their numbers in the table
  std::vector<Item> sorted;  // the rows again for each column, by rank
  std::vector<std::int64_t> class_weights;
  std::int64_t weight = 0, count = 0;
  std::int64_t floor = 0;  // the weight that equal rows force every tree to get wrong

  View(const Table& table, std::vector<Row> chosen, Stop& stop) : rows(std::move(chosen)) {
    tally(table.classes);
    sorted.reserve(rows.size() * table.columns);
    std::vector<Item> items(rows.size());
    for (int column = 0; column < table.columns && size() > 1; ++column) {
      stop.tick(size() / 64);
      for (int row = 0; row < size(); ++row) items[row] = {row, table.rank(rows[row].id, column)};
      const auto [lowest, highest] = std::ranges::minmax(items, {}, &Item::rank);
      if (lowest.rank == highest.rank) continue;
      columns.push_back(column);
      append_sorted(items, lowest.rank, highest.rank);
    }
  }

  // The rows of `parent` that `part` names.
  View(const View& parent, std::span<const Item> part, Stop& stop) {
    std::vector<int> renamed(parent.rows.size(), -1);
    rows.reserve(part.size());
    for (const Item item : part) {
      renamed[item.row] = size();
      rows.push_back(parent.rows[item.row]);
    }
    tally(parent.classes());
    sorted.resize(rows.size() * parent.columns.size() + 1);
    Item* next = sorted.data();
    for (int column = 0; column < parent.width(); ++column) {
      stop.tick(parent.size() / 512);
      Item* const first = next;
      for (const Item item : parent.by_rank(column)) {  // writing first and advancing after avoids a branch
        *next = {renamed[item.row], item.rank};
        next += renamed[item.row] >= 0;
      }
      if (first->rank == next[-1].rank) {
        next = first;
      } else {
        columns.push_back(parent.columns[column]);
      }
    }
  }

  int size() const { return static_cast<int>(rows.size()); }
  int width() const { return static_cast<int>(columns.size()); }
  int classes() const { return static_cast<int>(class_weights.size()); }
  std::span<const Item> by_rank(int column) const {
    return {sorted.data() + column * rows.size(), rows.size()};
  }

  // A cut is named by its column and its position, which is the number of rows on its left.
  Cut cut(int column, int at) const { return {columns[column], by_rank(column)[at - 1].rank}; }
  std::span<const Item> part(int column, int at, Side side) const {
    return side == kLeft ? by_rank(column).first(at) : by_rank(column).subspan(at);
  }

 private:
  void tally(int old_classes) {
    std::vector<int> renamed(old_classes, -1);
    for (Row& row : rows) {
      if (renamed[row.label] < 0) {
        renamed[row.label] = classes();
        class_weights.push_back(0);
      }
      row.label = renamed[row.label];
      class_weights[row.label] += row.weight;
      weight += row.weight;
      count += row.count;
      floor += row.overruled ? row.weight : 0;
    }
  }

  void append_sorted(std::vector<Item>& items, int lowest, int highest) {
    if ((highest - lowest) / 16 > size()) {
      std::ranges::sort(items, {}, &Item::rank);
      sorted.insert(sorted.end(), items.begin(), items.end());
      return;
    }
    std::vector<int> starts(highest - lowest + 2);
    for (const Item item : items) ++starts[item.rank - lowest + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const std::size_t first = sorted.size();
    sorted.resize(first + items.size());
    for (const Item item : items) sorted[first + starts[item.rank - lowest]++] = item;
  }
};

// A tree names no more classes than it has leaves. Gives the least weight of the others.
inline std::int64_t unnamed_weight(std::vector<std::int64_t> class_weights, int cuts) {
  if (std::ssize(class_weights) - 1 <= cuts) return 0;
  const auto unnamed = class_weights.end() - cuts - 1;
  std::nth_element(class_weights.begin(), unnamed, class_weights.end());
  return std::accumulate(class_weights.begin(), unnamed, std::int64_t{0});
}

}  // namespace mintree::bins
