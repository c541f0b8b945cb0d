// The similarity bound: recently solved sets of rows bound a new set that is like them.
//
// Adding rows to a set never lowers its least cost, and removing rows lowers it by at most their most cost.
// So a set costs at least as much as any other, less the rows that it lacks. A least leaf breaks this.
#pragma once

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "common/rows.hpp"
#include "driver/instance.hpp"

namespace mintree::bins {

struct RowSet {
  std::vector<Word> words;  // a bit for each row of the table
  Cost most_cost = 0;
};

class RecentSets {
 public:
  RecentSets(const Instance& instance, std::size_t bytes)
      : instance_(instance),
        spare_(bytes / (sizeof(Entry) + sizeof(Word) * (2 + words_for(instance.table.rows)))),
        is_unweighted_(Loss::kCountsErrors && std::ranges::all_of(instance.weights, [](std::int64_t weight) {
                         return weight == 1;
                       })) {}

  void add(RowSet set, Budget budget, Cost low) {
    std::deque<Entry>& entries = entries_[budget];
    entries.push_front({std::move(set), low});
    if (spare_ && entries.size() <= kKeptByDepth[std::clamp(budget.depth, 1, 3) - 1]) {
      --spare_;
    } else {
      entries.pop_back();
    }
  }

  // Raises `low` as far as `enough`.
  Cost bound(const RowSet& set, Budget budget, Cost low, Cost enough) {
    for (const auto& [other, other_low] : entries_[budget]) {
      if (low >= enough) break;
      if (other_low - std::max<Cost>(0, other.most_cost - set.most_cost) > low)
        low = std::max(low, other_low - cost_outside(other, set, other_low - low));
    }
    return low;
  }

 private:
  // The dearer a search would be, the further back it pays to look.
  static constexpr std::size_t kKeptByDepth[] = {32, 192, 2048};
  static constexpr std::size_t kWordsPerCheck = 16;

  struct Entry {
    RowSet set;
    Cost low;
  };

  // Of the rows that `other` holds and `set` lacks; or any cost of at least `enough`.
  Cost cost_outside(const RowSet& other, const RowSet& set, Cost enough) const {
    Cost cost = 0;
    const std::size_t size = set.words.size();
    for (std::size_t i = 0; i < size && cost < enough;) {
      if (is_unweighted_) {
        for (const std::size_t end = std::min(size, i + kWordsPerCheck); i < end; ++i)
          cost += std::popcount(other.words[i] & ~set.words[i]) * instance_.error_cost;
      } else {
        for (Word rest = other.words[i] & ~set.words[i]; rest; rest &= rest - 1)
          cost += Loss::most_cost(instance_, instance_.row(i * kWordBits + std::countr_zero(rest)));
        ++i;
      }
    }
    return cost;
  }

  const Instance& instance_;
  std::map<Budget, std::deque<Entry>> entries_;  // the newest first
  std::size_t spare_;                            // entries that there is still room for
  bool is_unweighted_;
};

}  // namespace mintree::bins
