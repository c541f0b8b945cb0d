// The improvement bound (Staus 2024, section 5.1). Any present dirty rows that a later refinement corrects,
// some refinement of the present tree corrects too. So the cuts left must cover the dirty rows with such
// sets, and the sizes of the largest sets must add up to at least their number.
//
// A refinement corrects rows of one class, so the classes' bounds add up (as in Witty). A set is counted only
// if no other is known to contain it. That leaves the widest cut of each direction, placed at a leaf or at a
// vertex where the class's dirty rows part, unless the next such vertex above allows the same cut. Under a
// depth limit, a vertex with no room for a cut above it never gains any, so it has no sets.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

template <int Width>
class ImprovementBound {
 public:
  using Set = Rows<Width>;
  using Block = typename Prefixes<Width>::Block;
  using Lanes = typename Prefixes<Width>::Lanes;
  using Place = typename WitnessTree<Width>::Place;

  ImprovementBound(const Prefixes<Width>& table, const WitnessTree<Width>& tree, Stop& stop)
      : table_(table),
        tree_(tree),
        stop_(stop),
        forks_(2 * table.rows()),
        waiting_(table.rows()),
        list_starts_(table.rows() + 1),
        lists_(2 * table.rows() + 2),
        merged_(table.rows()),
        row_ranks_(table.rows()),
        sizes_(table.blocks()) {}

  bool exceeds(const Set& dirty, int cuts_left) {
    int spare = cuts_left;  // the cuts that remain when each class with dirty rows has one
    for (Set rest = dirty; rest.any(); rest -= table_.class_of(rest.first()))
      if (--spare < 0) return true;
    for (Set rest = dirty; rest.any();) {
      const Set rows = rest & table_.class_of(rest.first());
      rest -= rows;
      if (spare == 0 && !one_cut_corrects(rows)) return true;
      if (spare > 0) spare -= cuts_to_correct(rows, spare + 1) - 1;
      if (spare < 0) return true;
    }
    return false;
  }

 private:
  // A leaf with dirty rows, or a vertex with some under both children.
  struct Fork {
    Place place;
    int above = kNone;  // the vertex of the next fork, if a cut fits above it
  };

  bool one_cut_corrects(const Set& rows) const {
    Place top{tree_.root(), 0, rows};
    tree_.descend(top);
    if (!tree_.depth_allows_cut_above(top.vertex, top.depth)) return false;
    for (int block = 0; block < table_.blocks(); ++block) {
      Block highest{};
      rows.each([&](int row) { highest = Lanes::max(highest, table_.rank_blocks(row)[block]); });
      if (Lanes::mask(highest < tree_.lowest(top.vertex)[block])) return true;
    }
    return false;
  }

  // Algorithm 2 for the dirty rows of one class; `most` + 1 stands for anything above `most`.
  // Each subtree yields a list of what its first, second, ... cut can correct at best, ended by 0.
  int cuts_to_correct(const Set& rows, int most) {
    int lists = 0, corrected = 0;
    for (int index = find_forks(rows); index-- > 0;) {
      const Fork& fork = forks_[index];
      static constexpr int kEmptyList = 0;
      const int *first = &kEmptyList, *second = &kEmptyList;
      if (!tree_.is_leaf(fork.place.vertex)) {
        lists -= 2;
        first = &lists_[list_starts_[lists]];
        second = &lists_[list_starts_[lists + 1]];
      }
      const int length = merge(fork, first, second, most, corrected);
      int* list = &lists_[list_starts_[lists]];
      for (int place = 0; place < length; ++place) list[place] = merged_[place];
      list[length] = 0;
      list_starts_[lists + 1] = list_starts_[lists] + length + 1;
      ++lists;
    }
    return corrected == rows.count() ? list_starts_[1] - 1 : most + 1;
  }

  // Fills forks_ in preorder, and returns their number.
  int find_forks(const Set& rows) {
    int found = 0, waiting = 0;
    for (Fork fork{{tree_.root(), 0, rows}};;) {
      Place& place = fork.place;
      tree_.descend(place);
      forks_[found++] = fork;
      if (tree_.is_leaf(place.vertex)) {
        if (waiting == 0) return found;
        fork = waiting_[--waiting];
        continue;
      }
      const auto& cut = tree_[place.vertex];
      fork.above = tree_.depth_allows_cut_above(place.vertex, place.depth) ? place.vertex : kNone;
      waiting_[waiting++] = {{cut.rest, ++place.depth, place.rows - cut.taken_rows}, fork.above};
      place.vertex = cut.taken;
      place.rows &= cut.taken_rows;
    }
  }

  // Takes the largest sizes, of the fork's own sets and of two lists, until they cover its rows.
  int merge(const Fork& fork, const int* first, const int* second, int most, int& corrected) {
    int rows = 0, length = 0;
    fork.place.rows.each([&](int row) { row_ranks_[rows++] = table_.rank_blocks(row); });
    if constexpr (Width == kAnyWidth) stop_.tick(1 + rows * table_.blocks() / kStepsPerWork);
    int own =
        tree_.depth_allows_cut_above(fork.place.vertex, fork.place.depth) ? measure_sets(fork, rows) : 0;
    for (corrected = 0; corrected < rows && length < most;) {
      if (own < 0) own = drop_largest_set(-own);
      const int*& list = *first > *second ? first : second;
      const int size = std::min(std::max(own, *list), rows - corrected);
      if (size == 0) break;
      if (own > *list) {
        own = -own;  // the sign marks it as used, so that the next set is looked for only if needed
      } else {
        ++list;
      }
      corrected += merged_[length++] = size;
    }
    return length;
  }

  // Sets sizes_ to what the widest cut of each direction corrects, and returns the largest.
  int measure_sets(const Fork& fork, int rows) {
    const Block* lowest = tree_.lowest(fork.place.vertex);
    const Block* above = fork.above == kNone ? nullptr : tree_.lowest(fork.above);
    const Block* const* ranks = row_ranks_.data();
    Block *sizes = sizes_.data(), largest{};
    dropped_ = 0;
    for (int block = 0, blocks = table_.blocks(); block < blocks; ++block) {
      Block size{};
      for (int row = 0; row < rows; ++row) size -= Block(ranks[row][block] < lowest[block]);  // true is -1
      if (above) size &= Block(above[block] < lowest[block]);
      sizes[block] = size;
      largest = Lanes::max(largest, size);
    }
    return Lanes::largest(largest);
  }

  // Removes one set of the largest size, and returns the largest size left.
  int drop_largest_set(int size) {
    int equals = 0;
    Block largest{};
    for (const Block& sizes : sizes_) {
      equals += std::popcount(Lanes::mask(sizes == Lanes::all(size)));
      largest = Lanes::max(largest, sizes & Block(sizes < Lanes::all(size)));
    }
    if (++dropped_ < equals) return size;
    dropped_ = 0;
    return Lanes::largest(largest);
  }

  const Prefixes<Width>& table_;
  const WitnessTree<Width>& tree_;
  Stop& stop_;
  std::vector<Fork> forks_, waiting_;
  std::vector<int> list_starts_, lists_, merged_;  // lists_ is a stack
  std::vector<const Block*> row_ranks_;
  std::vector<Block> sizes_;
  int dropped_ = 0;  // sets of the present largest size
};

}  // namespace mintree::witness
