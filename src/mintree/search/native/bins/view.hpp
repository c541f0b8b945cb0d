// A set of rows, sorted by each column that can part them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "bins/query.hpp"
#include "bins/recent_sets.hpp"
#include "common/column_sorter.hpp"

namespace mintree::bins {

// A long run of one class holds few cuts worth a closer look, so columns are divided by mass: a row has 1,
// and a change of class has more.
inline constexpr int kChangeMass = 20;

// One side of a cut.
struct Step {
  Cut cut;
  Side side;
};

// Rows, classes and columns are numbered anew in each view, so that its work does not grow with the table.
struct View {
  struct Item {
    int row, rank;
  };

  std::vector<Row> rows;
  std::vector<int> columns;  // their numbers in the table
  std::vector<Item> sorted;  // the rows again for each column, by rank
  std::vector<Step> path;    // from the whole table to these rows
  int classes = 0;
  Loss leaf;
  std::int64_t count = 0;  // the training rows that it stands for
  Cost forced = 0;         // by equal rows

  // Of the whole table. A row of no weight changes nothing, unless it helps to fill a leaf.
  View(const Instance& instance, Stop& stop) : leaf(instance, 0) {
    const Table& table = instance.table;
    for (int id = 0; id < table.rows; ++id)
      if (instance.weights[id] || instance.min_leaf.rows > 1) rows.push_back(instance.row(id));
    tally(instance, table.classes);
    sorted.reserve(rows.size() * table.columns);
    const std::vector<int> tops = top_ranks(table);
    std::vector<int> numbers(rows.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    ColumnSorter sorter;
    for (int column = 0; column < table.columns && size() > 1; ++column) {
      stop.tick(size() / 64);
      const auto& entries = sorter.sort(numbers, tops[column], [&](int row) {
        return ColumnSorter::Entry{row, table.rank(rows[row].id, column)};
      });
      if (entries.front().rank == entries.back().rank) continue;
      columns.push_back(column);
      for (const auto [row, rank] : entries) sorted.push_back({row, rank});
    }
    if (columns.empty())  // `by_rank(0)` lists the rows even then
      for (const int row : numbers) sorted.push_back({row, 0});
  }

  // The rows of `parent` that `part` names.
  View(const Instance& instance, const View& parent, std::span<const Item> part, std::vector<Step> steps,
       Stop& stop)
      : path(std::move(steps)), leaf(instance, 0) {
    std::vector<int> renamed(parent.rows.size(), -1);
    rows.reserve(part.size());
    for (const Item item : part) {
      renamed[item.row] = size();
      rows.push_back(parent.rows[item.row]);
    }
    tally(instance, parent.classes);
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
  std::span<const Item> by_rank(int column) const {
    return {sorted.data() + column * rows.size(), rows.size()};
  }

  // A cut is named by its column and its position, which is the number of rows on its left.
  Cut cut(int column, int at) const { return {columns[column], by_rank(column)[at - 1].rank}; }
  std::span<const Item> part(int column, int at, Side side) const {
    return side == kLeft ? by_rank(column).first(at) : by_rank(column).subspan(at);
  }

  RowSet set_of(std::span<const Item> items, const Instance& instance) const {
    RowSet set{std::vector<Word>(words_for(instance.table.rows))};
    for (const Item item : items) {
      const unsigned id = rows[item.row].id;
      set.words[id / kWordBits] |= Word{1} << (id % kWordBits);
      set.most_cost += Loss::most_cost(instance, rows[item.row]);
    }
    return set;
  }

  // Whether all of these rows take all of these steps.
  bool obeys(std::span<const Item> items, std::span<const Step> steps, const Table& table) const {
    for (const Item item : items)
      for (const auto [cut, side] : steps)
        if ((table.rank(rows[item.row].id, cut.column) <= cut.rank) != (side == kLeft)) return false;
    return true;
  }

 private:
  void tally(const Instance& instance, int old_classes) {
    std::vector<int> renamed(old_classes, -1);
    for (Row& row : rows) {
      if (renamed[row.label] < 0) renamed[row.label] = classes++;
      row.label = renamed[row.label];
    }
    leaf.clear(classes);
    for (const Row& row : rows) {
      leaf.add(row);
      count += instance.counts[row.id];
      forced += instance.forced[row.id];
    }
  }
};

}  // namespace mintree::bins
