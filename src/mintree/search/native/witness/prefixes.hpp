// The table as the witness search reads it. Each refinement cuts off a prefix of some direction.
//
// A small table has a bit mask for each prefix. A large one keeps the rows of each direction sorted instead.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

#include "common/directions.hpp"
#include "witness/settings.hpp"

namespace mintree::witness {

template <int Width>
class Prefixes : public Directions<Width> {
  static constexpr bool kHasMasks = Width != kAnyWidth;

 public:
  using typename Directions<Width>::Block, typename Directions<Width>::Lanes, typename Directions<Width>::Set;

  Prefixes(const Table& table, Stop& stop) : Directions<Width>(table, &stop) {
    for (int direction = 0; !kHasMasks && direction < this->count(); ++direction) {
      stop.tick(1 + table.rows / 32);
      sort_rows(direction);
    }
  }

  static std::size_t set_bytes(int rows) {
    return sizeof(Set) + (kHasMasks ? 0 : sizeof(Word) * words_for(rows));
  }
  std::size_t set_bytes() const { return set_bytes(this->rows()); }
  static int rank(const Block* ranks, unsigned direction) {
    return ranks[direction / Lanes::kLanes][direction % Lanes::kLanes];
  }

  // Those of `rows` that have a rank up to `rank`.
  Set up_to(const Set& rows, int direction, int rank) const {
    if constexpr (kHasMasks) return this->prefix(rows, direction, rank + 1);
    Set found = this->none();
    add_sorted(found, rows, ends_[first_end_[direction] - 1], ends_[first_end_[direction] + rank]);
    return found;
  }

  // Turns up_to(rows, direction, rank - 1) into up_to(rows, direction, rank). False if that changes nothing.
  bool widen(Set& found, const Set& rows, int direction, int rank) const {
    if constexpr (kHasMasks) {
      const Set before = std::exchange(found, up_to(rows, direction, rank));
      return !found.within(before);
    }
    const std::size_t at = first_end_[direction] + rank;
    return add_sorted(found, rows, ends_[at - 1], ends_[at]);
  }

 private:
  // A counting sort, which moves the start of each rank to its end.
  void sort_rows(int direction) {
    const std::size_t first = first_end_.emplace_back(ends_.size());
    std::vector<int> ranks(this->rows());
    ends_.resize(first + this->top(direction) + 1);
    for (int row = 0; row < this->rows(); ++row) ++ends_[first + (ranks[row] = this->ranks(row)[direction])];
    std::exclusive_scan(ends_.begin() + first, ends_.end(), ends_.begin() + first, sorted_.size());
    sorted_.resize(sorted_.size() + this->rows());
    for (int row = 0; row < this->rows(); ++row) sorted_[ends_[first + ranks[row]]++] = row;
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

  std::vector<int> sorted_;             // the rows by rank, direction after direction
  std::vector<std::size_t> ends_{0};    // where the rows of each rank end in sorted_
  std::vector<std::size_t> first_end_;  // where each direction begins in ends_
};

}  // namespace mintree::witness
