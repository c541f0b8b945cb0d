// The cuts that a step has yet to refute: one range of thresholds for each direction.
// A refutation names rows on either side of its cut, and holds for every cut that puts them there too.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "ensembles/directions.hpp"

namespace mintree::ensembles {

// Memory for the open cuts of nested steps, so that a step allocates nothing.
template <int Width>
struct Shelves {
  std::vector<std::vector<Lanes<Width>>> all;
  std::size_t used = 0;
};

template <int Width>
class OpenCuts {
 public:
  using Set = Rows<Width>;
  using Block = Lanes<Width>;

  OpenCuts(const Directions<Width>& table, Shelves<Width>& shelves, bool pooling)
      : table_(table), shelves_(shelves), blocks_(table.blocks()), pooling_(pooling) {
    if (shelves.used == shelves.all.size()) shelves.all.emplace_back(2 * blocks_);
    low_ = shelves.all[shelves.used++].data();
    end_ = low_ + blocks_;
    std::fill_n(low_, blocks_, Block{});
    reopen();
  }
  OpenCuts(const OpenCuts&) = delete;
  OpenCuts& operator=(const OpenCuts&) = delete;
  ~OpenCuts() { --shelves_.used; }

  // Moves to the first direction with an open threshold, if there is one.
  bool next() {
    for (; block_ < blocks_; ++block_) {
      const auto open = std::bit_cast<std::array<Word, 4>>(low_[block_].at < end_[block_].at);
      for (int word = 0; word < 4; ++word) {
        if (!open[word]) continue;
        lane_ = (word * kWordBits + std::countr_zero(open[word])) / (256 / Block::kCount);
        return true;
      }
    }
    return false;
  }

  int way() const { return block_ * Block::kCount + lane_; }
  int low() const { return low_[block_].at[lane_]; }
  int high() const { return end_[block_].at[lane_] - 1; }
  void skip_to(int threshold) { low_[block_].at[lane_] = threshold; }
  void close() { end_[block_].at[lane_] = 0; }

  // Opens the long prefixes again; the short ones stay refuted.
  void reopen() {
    block_ = 0;
    std::copy_n(table_.ends(), blocks_, end_);
  }

  // Refutes the cuts with all of `inside` in their prefix, and none of `outside`, at the ends of each range.
  void refute(const Set& inside, const Set& outside) {
    for (int block = block_; block < (pooling_ ? blocks_ : block_ + 1); ++block) {
      typename Block::Vector from{}, to = from + Block::kBeyond;
      inside.each([&](int row) {
        const auto entry = table_.entries(row)[block].at;
        from = from > entry ? from : entry;
      });
      outside.each([&](int row) {
        const auto entry = table_.entries(row)[block].at;
        to = to < entry ? to : entry;
      });
      const auto low = low_[block].at, end = end_[block].at;
      // With no row outside, only the upper end moves, which `reopen` relies on.
      const auto new_low = ((from <= low) & (to > low) & (to < Block::kBeyond)) ? to : low;
      const auto new_end = ((to >= end) & (from < end)) ? from : end;
      if (pooling_) {
        low_[block].at = new_low;
        end_[block].at = new_end;
      } else {
        low_[block].at[lane_] = new_low[lane_];
        end_[block].at[lane_] = new_end[lane_];
      }
    }
  }

  // Refutes the cuts that get one of the `required` rows wrong, if the prefix is of class 0 and the rest of
  // class 1, until the lowest open one gets them all right. Adds the rows that it used to `used`.
  bool next_stump(const Set& required, const Set& liked, Set& used) {
    const Set zeros = required & table_.of_class(0), ones = required - zeros;
    while (next()) {
      const Set& shortest = table_.prefix(way(), low());
      Set wrong = (ones & shortest) | (zeros - table_.prefix(way(), high()));
      if (!wrong.any()) wrong = zeros - shortest;
      if (!wrong.any()) return true;
      const int row = (wrong.meets(liked) ? wrong & liked : wrong).first();
      used.add(row);
      ones.has(row) ? refute(table_.only(row), table_.none()) : refute(table_.none(), table_.only(row));
    }
    return false;
  }

 private:
  const Directions<Width>& table_;
  Shelves<Width>& shelves_;
  Block *low_, *end_;
  int blocks_, block_ = 0, lane_ = 0;
  bool pooling_;
};

}  // namespace mintree::ensembles
