// Bounds that one side of a cut inherits from the same side of a cut that gave it fewer rows.
//
// More rows never cost less, and that holds for the trees with their root on any one column. Most columns
// are far from the best, so their bounds serve many cuts nearby. Under min_leaf, the smaller side must
// have been solved with that lowered by the rows that it lacks.
#pragma once

#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

#include "driver/answer.hpp"

namespace mintree::squares {

class Inheritance {
 public:
  // A column, a side and a limit on the size. The sets of rows in a family are nested.
  using Family = std::tuple<int, Side, int>;

  struct Entry {
    Amount held;
    MinLeaf min_leaf;
    Cost cutoff;
    std::vector<double> lows;  // by the column of the root
  };

  void clear(int width, std::size_t bytes) {
    entries_.clear();
    most_entries_ = bytes / (kBytesPerEntry + width * sizeof(double));
  }

  const Entry* find(Family family, Amount held, MinLeaf min_leaf) const {
    auto after = entries_.upper_bound({family, held.rows});
    if (after == entries_.begin() || (--after)->first.first != family) return nullptr;
    const Entry& entry = after->second;
    const MinLeaf needed = min_leaf.lowered_by(held - entry.held);
    return entry.min_leaf.rows <= needed.rows && entry.min_leaf.weight <= needed.weight ? &entry : nullptr;
  }

  void add(Family family, Entry entry) {
    if (entries_.size() >= most_entries_) entries_.clear();
    const auto [place, is_new] = entries_.try_emplace({family, entry.held.rows}, entry);
    if (!is_new && entry.min_leaf <= place->second.min_leaf) place->second = std::move(entry);
  }

 private:
  static constexpr std::size_t kBytesPerEntry = 160;

  std::map<std::pair<Family, std::int64_t>, Entry> entries_;
  std::size_t most_entries_ = 0;
};

}  // namespace mintree::squares
