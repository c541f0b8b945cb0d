// Tracks the cuts that a step has yet to refute: one range of thresholds for each direction.
// A refutation names rows on either side of its cut, and holds for every cut that puts them there too.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "ensembles/two_classes.hpp"

namespace mintree::ensembles {

// Memory for the open cuts of nested steps, so that a step allocates nothing.
template <int Width>
struct RangeStack {
  std::vector<std::vector<typename TwoClasses<Width>::Block>> all;
  std::size_t used = 0;
};

template <int Width>
class OpenCuts {
 public:
  using Set = Rows<Width>;
  using Block = typename TwoClasses<Width>::Block;
  using Lanes = typename TwoClasses<Width>::Lanes;
  static constexpr auto kBeyond = TwoClasses<Width>::kBeyond;

  OpenCuts(const TwoClasses<Width>& table, RangeStack<Width>& stack, bool pooling)
      : table_(table), stack_(stack), blocks_(table.blocks()), pooling_(pooling) {
    if (stack.used == stack.all.size()) stack.all.emplace_back(2 * blocks_);
    low_ = stack.all[stack.used++].data();
    end_ = low_ + blocks_;
    std::fill_n(low_, blocks_, Block{});
    reopen();
  }
  OpenCuts(const OpenCuts&) = delete;
  OpenCuts& operator=(const OpenCuts&) = delete;
  ~OpenCuts() { --stack_.used; }

  // Moves to the first direction with an open threshold, if there is one.
  bool next() {
    for (; block_ < blocks_; ++block_) {
      const auto open = std::bit_cast<std::array<Word, Words::kLanes>>(low_[block_] < end_[block_]);
      for (int word = 0; word < Words::kLanes; ++word) {
        if (!open[word]) continue;
        lane_ = (word * kWordBits + std::countr_zero(open[word])) / (8 * sizeof(kBeyond));
        return true;
      }
    }
    return false;
  }

  int direction() const { return block_ * Lanes::kLanes + lane_; }
  int low() const { return low_[block_][lane_]; }
  int high() const { return end_[block_][lane_] - 1; }
  void skip_to(int threshold) { low_[block_][lane_] = threshold; }
  void close() { end_[block_][lane_] = 0; }

  // Opens the long prefixes again; the short ones stay refuted.
  void reopen() {
    block_ = 0;
    std::copy_n(table_.ends(), blocks_, end_);
  }

  // Refutes the cuts whose prefix has all of `inside` and none of `outside`, where they end a range.
  void refute(const Set& inside, const Set& outside) {
    for (int block = block_; block < (pooling_ ? blocks_ : block_ + 1); ++block) {
      Block from{}, to = from + kBeyond;  // a row is in the prefixes from the threshold rank + 1 on
      inside.each([&](int row) { from = Lanes::max(from, table_.rank_blocks(row)[block] + 1); });
      outside.each([&](int row) { to = Lanes::min(to, table_.rank_blocks(row)[block] + 1); });
      const auto low = low_[block], end = end_[block];
      // With no row outside, only the upper end moves, which `reopen` relies on.
      const auto new_low = ((from <= low) & (to > low) & (to < kBeyond)) ? to : low;
      const auto new_end = ((to >= end) & (from < end)) ? from : end;
      if (pooling_) {
        low_[block] = new_low;
        end_[block] = new_end;
      } else {
        low_[block][lane_] = new_low[lane_];
        end_[block][lane_] = new_end[lane_];
      }
    }
  }

  // Refutes the cuts that get one of the `required` rows wrong, if the prefix is of class 0 and the rest of
  // class 1, until the lowest open one gets them all right. Adds the rows that it used to `used`.
  bool next_stump(const Set& required, const Set& liked, Set& used) {
    const Set zeros = required & table_.of_class(0), ones = required - zeros;
    while (next()) {
      const Set& shortest = table_.mask(direction(), low());
      Set wrong = (ones & shortest) | (zeros - table_.mask(direction(), high()));
      if (!wrong.any()) wrong = zeros - shortest;
      if (!wrong.any()) return true;
      const int row = pick(wrong, liked);
      used.add(row);
      if (ones.has(row)) {
        refute(table_.only(row), table_.none());
      } else {
        refute(table_.none(), table_.only(row));
      }
    }
    return false;
  }

 private:
  const TwoClasses<Width>& table_;
  RangeStack<Width>& stack_;
  Block *low_, *end_;
  int blocks_, block_ = 0, lane_ = 0;
  bool pooling_;
};

}  // namespace mintree::ensembles
