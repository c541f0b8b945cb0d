// A table of two classes, with the operations that the search for ensembles adds to Directions.
// A cut's threshold is the end of its prefix, so the thresholds 0 and top + 1 part nothing.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "common/directions.hpp"

namespace mintree::ensembles {

using Ensemble = std::vector<Tree>;

// The most rows for which sets have a fixed width. Each threshold, and one past the last, must fit a byte.
inline constexpr int kMostNarrowRows = 253;

template <int Width>
using Threshold = std::conditional_t<Width == kAnyWidth, std::uint16_t, std::uint8_t>;

template <int Width>
class TwoClasses : public Directions<Width, Threshold<Width>, true> {
  using Base = Directions<Width, Threshold<Width>, true>;

 public:
  using typename Base::Block, typename Base::Lanes, typename Base::Set;
  static constexpr Threshold<Width> kBeyond = std::numeric_limits<Threshold<Width>>::max();

  TwoClasses(const Table& table, Stop& stop) : Base(table, &stop), ends_(this->blocks()) {
    assert(table.classes == 2);
    for (int direction = 0; direction < this->count(); ++direction)
      ends_[direction / Lanes::kLanes][direction % Lanes::kLanes] = this->top(direction) + 2;
  }

  // Whether the thresholds fit their type, and the masks the memory.
  static bool fits(const Table& table, std::size_t memory_bytes) {
    const std::size_t mask_bytes = sizeof(Set) + Set(table.rows).words().size_bytes();
    return count_prefixes(table) * mask_bytes <= memory_bytes &&
           std::ranges::all_of(top_ranks(table), [](int top) { return top + 2 < kBeyond; });
  }

  const Set& of_class(int label) const { return this->classes()[label]; }
  bool is_pure(const Set& rows) const { return !rows.meets(of_class(0)) || !rows.meets(of_class(1)); }
  const Block* ends() const { return ends_.data(); }  // one past the last threshold of each direction

  Set only(int row) const {
    Set set = this->none();
    set.add(row);
    return set;
  }

  // The last threshold whose prefix holds none of these rows.
  int last_without(int direction, const Set& rows) const {
    return rows.any() ? this->lowest(rows, direction) : this->top(direction) + 1;
  }

  // Takes a tree off the front of `nodes`, which are (direction, threshold) in preorder, prefix first.
  // Returns it over columns and ranks, without the cuts that part no rows.
  Tree take_tree(std::span<const Node>& nodes, const Set& rows) const {
    const auto [direction, threshold] = nodes.front();
    nodes = nodes.subspan(1);
    if (direction == kLeaf) return {{kLeaf, threshold}};
    const Set inside = this->prefix(rows, direction, threshold);
    Tree left = take_tree(nodes, inside), right = take_tree(nodes, rows - inside);
    if (inside == rows) return left;
    if (!inside.any()) return right;
    if (direction % 2) left.swap(right);
    left.insert(left.begin(), this->cut(direction, threshold));
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }

 private:
  std::vector<Block> ends_;
};

}  // namespace mintree::ensembles
