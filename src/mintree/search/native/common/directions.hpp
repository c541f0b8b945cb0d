// The table as the searches for perfect trees read it: by directions, with sets of rows as bitsets.
//
// A direction is a column read upwards (2c) or downwards (2c + 1). A column with the ranks 0 1 2 has the
// ranks 2 1 0 downwards. Each cut then parts off a prefix of some direction. The prefix that ends at 2 holds
// the rows whose rank is below 2: upwards the first two, downwards the last two.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "common/rows.hpp"
#include "common/simd.hpp"
#include "common/stop.hpp"
#include "common/table.hpp"

namespace mintree {

// Up to this width a rank is a byte, which is a fifth faster. A table with more values needs a larger width.
inline constexpr int kMostByteWidth = 6;
template <int Width>
using RankOfWidth =
    std::conditional_t<Width == kAnyWidth, std::uint32_t,
                       std::conditional_t<Width <= kMostByteWidth, std::uint8_t, std::uint16_t>>;

// The number of prefixes of all directions, with the empty and the full ones.
inline std::int64_t count_prefixes(const Table& table) {
  std::int64_t count = 0;
  for (const int top : top_ranks(table)) count += 2 * (top + 2);
  return count;
}

// With `kHasMasks` it stores the rows of each prefix, which takes memory for rows x distinct values.
template <int Width, class RankType = RankOfWidth<Width>, bool kHasMasks = Width != kAnyWidth>
class Directions {
 public:
  using Set = Rows<Width>;
  using Rank = RankType;
  using Lanes = Simd<Rank>;
  using Block = typename Lanes::Vector;  // a rank for each of some directions

  explicit Directions(const Table& table, Stop* stop = nullptr)
      : rows_(table.rows),
        count_(2 * table.columns),
        stride_(round_up(count_, Lanes::kLanes)),
        ranks_(static_cast<std::size_t>(rows_) * blocks()),
        tops_(stride_),
        zeros_(stride_),
        labels_(table.labels),
        none_(rows_),
        all_(rows_),
        classes_(table.classes, all_) {
    if constexpr (kHasMasks) masks_.reserve(count_prefixes(table));
    for (int column = 0; column < table.columns; ++column) {
      if (stop) stop->tick(1 + rows_ / 16);
      read_column(table, column);
      if constexpr (kHasMasks)
        for (const int direction : {2 * column, 2 * column + 1}) add_masks(direction);
    }
    for (int row = 0; row < rows_; ++row) {
      all_.add(row);
      classes_[labels_[row]].add(row);
    }
  }

  int rows() const { return rows_; }
  int count() const { return count_; }
  int stride() const { return stride_; }  // the length of an array with a rank per direction
  int blocks() const { return static_cast<unsigned>(stride_) / Lanes::kLanes; }  // in such an array
  int top(int direction) const { return tops_[direction]; }
  const Rank* tops() const { return tops_.data(); }
  // Spare lanes are 0, which no rank is below.
  const Block* rank_blocks(int row) const { return ranks_.data() + static_cast<std::size_t>(row) * blocks(); }
  const Rank* ranks(int row) const {
    return reinterpret_cast<const Rank*>(ranks_.data()) + static_cast<std::size_t>(row) * stride_;
  }
  int label(int row) const { return labels_[row]; }
  const Set& all() const { return all_; }
  const Set& none() const { return none_; }
  const std::vector<Set>& classes() const { return classes_; }
  const Set& class_of(int row) const { return classes_[labels_[row]]; }

  // The (column, rank) that parts this prefix from the rest. The prefix of an odd direction goes right.
  Node cut(int direction, int end) const {
    return {direction / 2, direction % 2 ? top(direction) - end : end - 1};
  }

  // All rows below `end`, which is at most top + 1.
  const Set& mask(int direction, int end) const {
    assert(kHasMasks && 0 <= end && end <= top(direction) + 1);
    return masks_[first_mask_[direction] + end];
  }

  // The rows of `s` below `end`.
  Set prefix(const Set& s, int direction, int end) const {
    if constexpr (kHasMasks) return s & mask(direction, end);
    Set found = none();
    s.each([&](int row) {
      if (static_cast<int>(ranks(row)[direction]) < end) found.add(row);
    });
    return found;
  }

  // The lowest rank in `s`, which has a row.
  int lowest(const Set& s, int direction) const {
    assert(s.any());
    int low = 0;
    if constexpr (!kHasMasks) {
      low = top(direction);
      s.each([&](int row) { low = std::min<int>(low, ranks(row)[direction]); });
    } else {
      const Set* masks = &mask(direction, 0);
      for (int candidates = top(direction) + 1; candidates > 1; candidates -= candidates / 2)
        low += s.meets(masks[low + candidates / 2]) ? 0 : candidates / 2;
    }
    return low;
  }

  // The lowest rank of `s` in every direction: its bounding box.
  void lowest(const Set& s, Rank* low) const {
    int at = 0;
    for (; at + 2 * Lanes::kLanes <= stride_; at += 2 * Lanes::kLanes) lowest_from<2>(s, at, low);
    if (at < stride_) lowest_from<1>(s, at, low);
  }

  // Sets each rank of `to` to the larger of itself and that of `by`.
  void raise(Rank* to, const Rank* by) const {
    for (int at = 0, stride = stride_; at < stride; at += Lanes::kLanes)
      Lanes::store(to + at, Lanes::max(Lanes::load(to + at), Lanes::load(by + at)));
  }

  // Visits the directions in which `low` is below `high`.
  void each_below(const Rank* low, const Rank* high, auto&& visit) const {
    for (int at = 0; at < stride_; at += Lanes::kLanes)
      for (unsigned lanes = Lanes::mask(Lanes::load(low + at) < Lanes::load(high + at)); lanes;
           lanes &= lanes - 1)
        visit(at + std::countr_zero(lanes));
  }

  void each_above_zero(const Rank* ranks, auto&& visit) const { each_below(zeros_.data(), ranks, visit); }

  void copy(Rank* to, const Rank* from) const {
    for (int at = 0, stride = stride_; at < stride; at += Lanes::kLanes)
      Lanes::store(to + at, Lanes::load(from + at));
  }

  // Fills `low` with the box of `s`, and `pure_end` with the end of each longest one-class prefix. That is
  // where a second class begins: the second lowest of the classes' lowest ranks.
  void pure_prefixes(const Set& s, Rank* low, Rank* pure_end, Rank* scratch) const {
    std::fill_n(pure_end, stride_, std::numeric_limits<Rank>::max());
    const Set* first = &class_of(s.first());
    lowest(s & *first, low);
    for (Set rest = s - *first; rest.any(); rest -= *first) {
      first = &class_of(rest.first());
      lowest(s & *first, scratch);
      for (int at = 0, stride = stride_; at < stride; at += Lanes::kLanes) {
        const auto so_far = Lanes::load(low + at), here = Lanes::load(scratch + at);
        Lanes::store(pure_end + at, Lanes::min(Lanes::load(pure_end + at), Lanes::max(so_far, here)));
        Lanes::store(low + at, Lanes::min(so_far, here));
      }
    }
  }

 private:
  template <int Vectors>
  void lowest_from(const Set& s, int at, Rank* low) const {
    Block least[Vectors];
    for (auto& lanes : least) lanes = ~Block{};
    s.each([&](int row) {
      for (int i = 0; i < Vectors; ++i)
        least[i] = Lanes::min(least[i], Lanes::load(ranks(row) + at + i * Lanes::kLanes));
    });
    for (int i = 0; i < Vectors; ++i) Lanes::store(low + at + i * Lanes::kLanes, least[i]);
  }

  void read_column(const Table& table, int column) {
    int top = 0;
    for (int row = 0; row < rows_; ++row) top = std::max(top, table.rank(row, column));
    assert(static_cast<unsigned>(top) <= std::numeric_limits<Rank>::max());
    tops_[2 * column] = tops_[2 * column + 1] = top;
    for (int row = 0; row < rows_; ++row) {
      Rank* pair = const_cast<Rank*>(ranks(row)) + 2 * column;
      pair[0] = table.rank(row, column);
      pair[1] = top - pair[0];
    }
  }

  void add_masks(int direction) {
    const std::size_t first = masks_.size();
    first_mask_.push_back(first);
    masks_.resize(first + top(direction) + 2, none_);
    for (int row = 0; row < rows_; ++row) masks_[first + ranks(row)[direction] + 1].add(row);
    for (std::size_t end = first + 1; end < masks_.size(); ++end) masks_[end] |= masks_[end - 1];
  }

  int rows_, count_, stride_;
  std::vector<Block> ranks_;
  std::vector<Rank> tops_, zeros_;
  std::vector<std::int32_t> labels_;
  Set none_, all_;
  std::vector<Set> classes_, masks_;
  std::vector<std::size_t> first_mask_;
};

// Where any row of `s` would do: one of `liked`, if there is one, so that cores stay small.
template <int Width>
int pick(const Rows<Width>& s, const Rows<Width>& liked) {
  if constexpr (Width == kAnyWidth) {
    return s.meets(liked) ? (s & liked).first() : s.first();
  } else {
    // Without branches: they would be mispredicted half of the time.
    const Word keep_all = s.meets(liked) ? 0 : ~Word{0};
    int row = 0;
#pragma GCC unroll 16
    for (int i = Width - 1; i >= 0; --i) {
      const Word word = s.word(i) & (liked.word(i) | keep_all);
      const int here = i * kWordBits + std::countr_zero(word), present = -static_cast<int>(word != 0);
      row = (here & present) | (row & ~present);
    }
    return row;
  }
}

}  // namespace mintree
