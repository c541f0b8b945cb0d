// The table as the squeeze reads it: 16-bit ranks, both by row and by column, and row sets as bare words.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "common/simd.hpp"
#include "common/table.hpp"

namespace mintree::cores {

// The rows below `end` in a direction; see common/directions.hpp.
struct Prefix {
  int direction = 0, end = 0;
};

inline bool has(const Word* rows, int row) { return rows[row / kWordBits] >> row % kWordBits & 1; }

class ShortRanks {
 public:
  using Rank = std::int16_t;
  using Lanes = Simd<Rank>;

  explicit ShortRanks(const Table& table)
      : words_(round_up(table.rows, kWordBits * Words::kLanes) / kWordBits),
        blocks_(round_up(2 * table.columns, Lanes::kLanes) / Lanes::kLanes),
        rows_(table.rows),
        tops_(top_ranks(table)),
        by_row_(rows_ * blocks_ * Lanes::kLanes),
        by_column_(table.columns * words_ * kWordBits),
        sets_((table.classes + 1) * words_) {
    for (int row = 0; row < table.rows; ++row) {
      for (const int set : {0, table.labels[row] + 1})
        sets_[set * words_ + row / kWordBits] |= Word{1} << row % kWordBits;
      for (int column = 0; column < table.columns; ++column) {
        Rank* pair =
            &by_row_[(2 * column / Lanes::kLanes * rows_ + row) * Lanes::kLanes + 2 * column % Lanes::kLanes];
        pair[0] = by_column_[column * words_ * kWordBits + row] = table.rank(row, column);
        pair[1] = tops_[column] - pair[0];
      }
    }
  }

  int words() const { return words_; }
  int directions() const { return 2 * tops_.size(); }
  int blocks() const { return blocks_; }  // of directions, a vector each
  Lanes::Vector ranks(int block, int row) const {
    return Lanes::load(&by_row_[(block * rows_ + row) * Lanes::kLanes]);
  }
  const Word* all() const { return sets_.data(); }
  const Word* class_rows(int label) const { return &sets_[(label + 1) * words_]; }

  Node node(Prefix cut) const {
    const int column = cut.direction / 2;
    return {column, cut.direction & 1 ? tops_[column] - cut.end : cut.end - 1};
  }

  // The bits past the last row mean nothing.
  void write_rows(Prefix cut, Word* rows) const {
    const auto [column, last_left] = node(cut);
    const Rank* ranks = &by_column_[column * words_ * kWordBits];
    const auto bound = Lanes::all(std::max(last_left, -1));
    const Word flip = cut.direction & 1 ? 0 : ~Word{0};
    for (std::size_t i = 0; i < words_; ++i) {
      Word above = 0;
#pragma GCC unroll 8
      for (int bit = 0; bit < kWordBits; bit += Lanes::kLanes, ranks += Lanes::kLanes)
        above |= Word{Lanes::mask(Lanes::load(ranks) > bound)} << bit;
      rows[i] = above ^ flip;
    }
  }

  // Visits the rows of the set whose words `word_at` gives, while `should_continue` says so after each word.
  void each(auto&& word_at, auto&& visit, auto&& should_continue) const {
    for (int i = 0, words = words_; i < words; ++i)
      if (Word rest = word_at(i)) {
        for (; rest; rest &= rest - 1) visit(i * kWordBits + std::countr_zero(rest));
        if (!should_continue()) return;
      }
  }
  void each(auto&& word_at, auto&& visit) const {
    each(word_at, visit, [] { return true; });
  }

 private:
  std::size_t words_, blocks_, rows_;
  std::vector<int> tops_;
  std::vector<Rank> by_row_, by_column_;
  std::vector<Word> sets_;
};

}  // namespace mintree::cores
