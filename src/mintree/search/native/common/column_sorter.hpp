// Sorts rows by their rank in one column. Every greedy choice of a cut spends most of its time here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace mintree {

class ColumnSorter {
 public:
  struct Entry {
    int item, rank;  // the item is what the caller needs of the row, such as its number or its class
  };

  // `entry_of` gives a row's entry, whose rank is at most `top`. The result is valid until the next call.
  const std::vector<Entry>& sort(std::span<const int> rows, int top, auto&& entry_of) {
    entries_.resize(rows.size());
    std::ranges::transform(rows, entries_.begin(), entry_of);
    if (top < kMostRanksPerRow * std::ssize(rows)) {
      counting_sort(top, [](int rank) { return rank; });
    } else if (rows.size() < kLeastRadixRows) {
      std::ranges::sort(entries_, {},
                        [](Entry entry) { return std::int64_t{entry.rank} << 32 | entry.item; });
    } else {
      for (int shift = 0; std::int64_t{top} >> shift; shift += 8)
        counting_sort(255, [&](int rank) { return rank >> shift & 255; });
    }
    return entries_;
  }

 private:
  static constexpr int kMostRanksPerRow = 8;  // beyond it, clearing a count for each rank takes too long
  static constexpr std::size_t kLeastRadixRows = 48;  // fewer are sorted faster by comparisons

  void counting_sort(int top, auto digit_of) {
    starts_.assign(top + 2, 0);
    for (const Entry entry : entries_) ++starts_[digit_of(entry.rank) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    spare_.resize(entries_.size());
    for (const Entry entry : entries_) spare_[starts_[digit_of(entry.rank)]++] = entry;
    entries_.swap(spare_);
  }

  std::vector<Entry> entries_, spare_;
  std::vector<int> starts_;
};

}  // namespace mintree
