// The table, laid out for the search.
//
// A refinement cuts off either the low or the high end of a column. To treat both alike, each column has two
// sides: on side 2c a row's key is its rank in column c, and on side 2c + 1 its rank from the top. Every
// refinement then cuts off "the rows with a key up to k" on some side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <numeric>
#include <type_traits>
#include <vector>

#include "common/rows.hpp"
#include "common/stop.hpp"
#include "common/table.hpp"
#include "witness/lanes.hpp"
#include "witness/settings.hpp"

namespace mintree::witness {

template <int Width>
class Sides {
 public:
  // A mask for every cut grows with the square of the rows, so large tables walk a sorted order instead.
  static constexpr bool kHasMasks = Width != kAnyWidth;
  // A key holds any rank, and any count of dirty rows.
  using Key = std::conditional_t<kHasMasks && Width * kWordBits <= 256, std::uint8_t, std::uint32_t>;
  using Block = Lanes<Key>;
  using Set = Rows<Width>;

  Sides(const Table& table, const Settings& settings, Stop& stop)
      : rows_(table.rows),
        blocks_((2 * table.columns + Block::kCount - 1) / Block::kCount),
        labels_(table.labels),
        keys_(static_cast<std::size_t>(rows_) * blocks_),
        all_(rows_) {
    if (table.classes * set_bytes() > settings.memory_for_branches()) throw std::bad_alloc();
    classes_.assign(table.classes, all_);
    for (int row = 0; row < rows_; ++row) {
      all_.add(row);
      classes_[labels_[row]].add(row);
    }
    for (int column = 0; column < table.columns; ++column) {
      stop.tick(1 + rows_ / 16);
      add_column(table, column);
    }
  }

  int rows() const { return rows_; }
  int blocks() const { return blocks_; }
  std::size_t set_bytes() const { return sizeof(Set) + (kHasMasks ? 0 : sizeof(Word) * words_for(rows_)); }
  const Set& all() const { return all_; }
  int label(int row) const { return labels_[row]; }
  const Set& class_of(int row) const { return classes_[labels_[row]]; }
  const Block* keys(int row) const { return keys_.data() + static_cast<std::size_t>(row) * blocks_; }
  static int key(const Block* keys, unsigned side) {
    return keys[side / Block::kCount].keys[side % Block::kCount];
  }

  // The (column, rank) that parts the keys up to `key` from the rest. On an odd side they go right.
  Node cut(int side, int key) const { return {side / 2, side % 2 ? tops_[side / 2] - key - 1 : key}; }

  // Those of `rows` that have a key up to `key`.
  Set up_to(const Set& rows, int side, int key) const {
    if constexpr (kHasMasks) {
      return rows & masks_[first_cut_[side] + key];
    } else {
      Set found(rows_);
      add_sorted(found, rows, ends_[first_cut_[side] - 1], ends_[first_cut_[side] + key]);
      return found;
    }
  }

  // Turns up_to(rows, side, key - 1) into up_to(rows, side, key). False if that changes nothing.
  bool widen(Set& found, const Set& rows, int side, int key) const {
    const std::size_t cut = first_cut_[side] + key;
    if constexpr (kHasMasks) {
      const Set before = found;
      found = rows & masks_[cut];
      return !found.within(before);
    } else {
      return add_sorted(found, rows, ends_[cut - 1], ends_[cut]);
    }
  }

 private:
  void add_column(const Table& table, int column) {
    int top = 0;
    for (int row = 0; row < rows_; ++row) top = std::max(top, table.rank(row, column));
    tops_.push_back(top);
    std::vector<int> keys(rows_);
    for (int row = 0; row < rows_; ++row) keys[row] = table.rank(row, column);
    add_side(2 * column, keys, top);
    for (int& key : keys) key = top - key;
    add_side(2 * column + 1, keys, top);
  }

  void add_side(int side, const std::vector<int>& keys, int top) {
    for (int row = 0; row < rows_; ++row)
      keys_[static_cast<std::size_t>(row) * blocks_ + side / Block::kCount].keys[side % Block::kCount] =
          keys[row];
    const std::size_t first = kHasMasks ? masks_.size() : ends_.size();
    first_cut_.push_back(first);
    if constexpr (kHasMasks) {
      masks_.resize(first + top + 1);
      for (int row = 0; row < rows_; ++row) masks_[first + keys[row]].add(row);
      for (int key = 1; key <= top; ++key) masks_[first + key] |= masks_[first + key - 1];
    } else {  // a counting sort, which moves each key's start to its end
      ends_.resize(first + top + 1);
      for (const int key : keys) ++ends_[first + key];
      std::exclusive_scan(ends_.begin() + first, ends_.end(), ends_.begin() + first, sorted_.size());
      sorted_.resize(sorted_.size() + rows_);
      for (int row = 0; row < rows_; ++row) sorted_[ends_[first + keys[row]]++] = row;
    }
  }

  bool add_sorted(Set& found, const Set& rows, std::size_t begin, std::size_t end) const {
    bool added = false;
    for (std::size_t place = begin; place < end; ++place) {
      if (!rows.has(sorted_[place])) continue;
      found.add(sorted_[place]);
      added = true;
    }
    return added;
  }

  int rows_, blocks_;
  std::vector<std::int32_t> labels_, tops_;
  std::vector<Block> keys_;  // row by row; spare lanes are 0, which no key is below
  Set all_;
  std::vector<Set> classes_;
  std::vector<std::size_t> first_cut_;  // where each side begins in masks_ or ends_
  std::vector<Set> masks_;
  std::vector<int> sorted_;           // the rows by key, side after side
  std::vector<std::size_t> ends_{0};  // where the rows of each key end in sorted_
};

}  // namespace mintree::witness
