// Holds a window, which is up to 255 rows of one class, and ranks all rows by the window's values.
//
// A direction is a column read upwards (2c) or downwards (2c + 1). A row's rank in it is the number of the
// window's distinct values that come before its own. A box is its highest rank in each direction, and a row
// is inside it if it exceeds none. A negative is a row of another class, and a pure box holds none.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

#include "common/rows.hpp"
#include "common/simd.hpp"
#include "common/table.hpp"

namespace mintree::boxes {

using Rank = std::uint8_t;
using Lanes = Simd<Rank>;
using Set = Rows<4>;
using Box = std::vector<Rank>;
inline constexpr int kMostRows = 255;  // so that a rank fits a byte

class Window {
 public:
  // `rows` are of one class. No rank of the table is as high as its number of rows.
  Window(const Table& table, std::span<const int> rows)
      : size_(rows.size()), stride_(round_up(2 * table.columns, Lanes::kLanes)) {
    assert(0 < size_ && size_ <= kMostRows);
    std::vector<int> order(rows.begin(), rows.end());
    for (int row = 0; row < table.rows; ++row)
      if (table.labels[row] != table.labels[rows[0]]) order.push_back(row);
    ranks_.resize(order.size() * stride_);
    for (int column = 0; column < table.columns; ++column) read_column(table, column, order);
    for (int row = 0; row < size_; ++row) all_.add(row);
    const Box whole = box_of(all_);
    for (int negative = size_; negative < std::ssize(order); ++negative)
      if (is_inside(ranks(negative), whole.data())) negatives_.push_back(negative);
  }

  int all_negatives() const { return ranks_.size() / stride_ - size_; }
  int size() const { return size_; }
  int stride() const { return stride_; }  // the length of a box
  int rank_bits() const { return rank_bits_; }
  const Set& all() const { return all_; }
  const std::vector<int>& negatives() const { return negatives_; }  // those that some box of the window holds
  const Rank* ranks(int row) const { return &ranks_[static_cast<std::size_t>(row) * stride_]; }
  // Numbers the pairs of a direction and a rank.
  int cut(int direction, int rank) const { return first_cut_[direction] + rank; }
  int cuts() const { return before_.size(); }
  const Set& before(int cut) const { return before_[cut]; }  // the window's rows of lower rank

  void widen(Rank* box, const Rank* by) const {
    for (int at = 0, stride = stride_; at < stride; at += Lanes::kLanes)
      Lanes::store(box + at, Lanes::max(Lanes::load(box + at), Lanes::load(by + at)));
  }

  Box box_of(const Set& rows) const {
    Box box(stride_);
    rows.each([&](int row) { widen(box.data(), ranks(row)); });
    return box;
  }

  bool is_inside(const Rank* point, const Rank* box) const {
    return each_direction_outside(point, box, [](int) { return false; });
  }

  // Visits the directions in which `point` is outside `box`. Returns false as soon as `visit` does.
  bool each_direction_outside(const Rank* point, const Rank* box, auto&& visit) const {
    for (int at = 0; at < stride_; at += Lanes::kLanes)
      for (unsigned lanes = Lanes::mask(Lanes::load(box + at) < Lanes::load(point + at)); lanes;
           lanes &= lanes - 1)
        if (!visit(at + std::countr_zero(lanes))) return false;
    return true;
  }

  // Drops each of `rows` that would bring `negative` into `box` if the box were widened to hold it.
  void drop_conflicts(Set& rows, const Rank* box, int negative) const {
    Set conflicts = rows;
    const Rank* point = ranks(negative);
    const bool has_any = each_direction_outside(point, box, [&](int direction) {
      return (conflicts -= before(cut(direction, point[direction]))).any();
    });
    if (has_any) rows -= conflicts;
  }

 private:
  void read_column(const Table& table, int column, const std::vector<int>& order) {
    int top = 0;
    for (const int row : order) top = std::max(top, table.rank(row, column));
    std::vector<Rank> lower(top + 2);  // by rank, the window's distinct values below it
    for (int row = 0; row < size_; ++row) lower[table.rank(order[row], column) + 1] = 1;
    for (int rank = 1; rank < top + 2; ++rank) lower[rank] += lower[rank - 1];
    const int distinct = lower.back();
    Rank* pair = &ranks_[2 * column];
    for (const int row : order) {
      pair[0] = lower[table.rank(row, column)];
      pair[1] = distinct - lower[table.rank(row, column) + 1];
      if (row != order.back()) pair += stride_;
    }
    rank_bits_ = std::max<int>(rank_bits_, std::bit_width(distinct - 1U));
    for (const int direction : {2 * column, 2 * column + 1}) {
      first_cut_.push_back(cuts());
      before_.resize(cuts() + distinct + 1);
      for (int row = 0; row < size_; ++row) before_[cut(direction, ranks(row)[direction] + 1)].add(row);
      for (int next = cut(direction, 1); next < cuts(); ++next) before_[next] |= before_[next - 1];
    }
  }

  int size_, stride_, rank_bits_ = 0;
  std::vector<Rank> ranks_;  // of the window's rows, and then of the negatives
  std::vector<int> negatives_, first_cut_;
  std::vector<Set> before_;
  Set all_;
};

}  // namespace mintree::boxes
