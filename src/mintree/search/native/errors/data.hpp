// The weighted table, and views of its subsets that keep each column sorted.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "common/rows.hpp"
#include "common/simd.hpp"
#include "common/table.hpp"

namespace mintree::errors {

using Set = Rows<kAnyWidth>;

struct Cut {
  int column = kLeaf, rank = 0;
};

struct Data {
  Table table;
  std::vector<int> weights;
  std::vector<int> overruled;        // a row's weight if the rows equal to it outvote its class, else 0
  std::vector<int> ordered, binary;  // the columns with over two values, and with two
  std::size_t binary_stride = 0;
  std::vector<std::int8_t> binary_left;  // rows x binary columns: all ones where the row goes left
  std::vector<Set> binary_sets;          // the same, by column
  std::vector<Set> weight_bits;          // the rows whose weight has each bit; none if all weights are 1

  Data(Table rows, std::vector<int> row_weights, std::vector<int> overruled_weights)
      : table(std::move(rows)), weights(std::move(row_weights)), overruled(std::move(overruled_weights)) {
    std::vector<int> highest(table.columns);
    for (int row = 0; row < table.rows; ++row)
      for (int column = 0; column < table.columns; ++column)
        highest[column] = std::max(highest[column], table.rank(row, column));
    for (int column = 0; column < table.columns; ++column)
      if (highest[column]) (highest[column] > 1 ? ordered : binary).push_back(column);
    index_binary_columns();
    index_weights();
  }

  bool goes_left(int row, Cut cut) const { return table.rank(row, cut.column) <= cut.rank; }

  // The weight of the rows that `words` holds and `set` lacks.
  int weight_outside(const Word* words, const Set& set) const {
    int total = 0;
    if (weight_bits.empty())
      for (int i = 0; i < set.width(); ++i) total += std::popcount(words[i] & ~set.word(i));
    for (std::size_t bit = 0; bit < weight_bits.size(); ++bit)
      for (int i = 0; i < set.width(); ++i)
        total += std::popcount(words[i] & ~set.word(i) & weight_bits[bit].word(i)) << bit;
    return total;
  }

 private:
  void index_binary_columns() {
    binary_stride = round_up(binary.size(), kVectorBytes);
    binary_left.resize(binary_stride * table.rows);
    binary_sets.assign(binary.size(), Set(table.rows));
    for (int row = 0; row < table.rows; ++row)
      for (std::size_t i = 0; i < binary.size(); ++i)
        if (goes_left(row, {binary[i], 0})) {
          binary_left[row * binary_stride + i] = -1;
          binary_sets[i].add(row);
        }
  }

  void index_weights() {
    const unsigned heaviest = *std::max_element(weights.begin(), weights.end());
    if (heaviest > 1) weight_bits.assign(std::bit_width(heaviest), Set(table.rows));
    for (std::size_t bit = 0; bit < weight_bits.size(); ++bit)
      for (int row = 0; row < table.rows; ++row)
        if (weights[row] >> bit & 1) weight_bits[bit].add(row);
  }
};

struct View {
  struct Item {
    int row, rank;
  };

  std::vector<int> rows;
  std::vector<Item> sorted;  // the rows again for each ordered column, by rank
  std::vector<int> classes;  // those that have a row here
  std::vector<int> counts;   // the weight of each class of the table
  int weight = 0;
  int floor = 0;  // the errors that equal rows force on every tree

  View() = default;

  explicit View(const Data& data) : rows(data.table.rows) {
    std::iota(rows.begin(), rows.end(), 0);
    sorted.reserve(rows.size() * data.ordered.size());
    for (const int column : data.ordered) {
      for (const int row : rows) sorted.push_back({row, data.table.rank(row, column)});
      std::sort(sorted.end() - size(), sorted.end(), [](Item a, Item b) { return a.rank < b.rank; });
    }
    tally(data);
  }

  // The rows of `parent` that `set` holds. Writing first and advancing after avoids a branch per row.
  View(const Data& data, const View& parent, const Set& set) : rows(parent.rows.size()) {
    std::size_t kept = 0;
    for (const int row : parent.rows) {
      rows[kept] = row;
      kept += set.has(row);
    }
    rows.resize(kept);
    sorted.resize(kept * data.ordered.size() + 1);
    Item* next = sorted.data();
    for (const Item item : parent.sorted) {
      *next = item;
      next += set.has(item.row);
    }
    sorted.pop_back();
    tally(data);
  }

  int size() const { return static_cast<int>(rows.size()); }
  std::span<const Item> by_rank(std::size_t ordered) const {
    return {sorted.data() + ordered * rows.size(), rows.size()};
  }
  int majority() const { return std::max_element(counts.begin(), counts.end()) - counts.begin(); }
  int leaf_errors() const { return weight - counts[majority()]; }

  // The rows that `cut` sends left, and the others.
  std::pair<Set, Set> part(const Data& data, Cut cut) const {
    Set left(data.table.rows), right(data.table.rows);
    for (const unsigned row : rows) {
      const Word goes_left = data.goes_left(row, cut);
      left.word(row / kWordBits) |= goes_left << (row % kWordBits);
      right.word(row / kWordBits) |= (goes_left ^ 1) << (row % kWordBits);
    }
    return {std::move(left), std::move(right)};
  }

 private:
  void tally(const Data& data) {
    counts.resize(data.table.classes);
    for (const int row : rows) {
      counts[data.table.labels[row]] += data.weights[row];
      weight += data.weights[row];
      floor += data.overruled[row];
    }
    for (int label = 0; label < data.table.classes; ++label)
      if (counts[label]) classes.push_back(label);
  }
};

}  // namespace mintree::errors
