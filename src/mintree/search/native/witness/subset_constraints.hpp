// Subset constraints (Staus 2024, section 6): sets of rows, of which one must keep reaching a given vertex.
// A perfect tree that violates one can be rewritten into another, no larger, that the search meets earlier.
//
// A threshold constraint holds the rows that a cut takes and the next narrower cut does not. Without them the
// narrower cut does the same, in a tree of the same shape, so this rule holds under a depth limit too.
//
// A dirty constraint belongs to a cut above an inner vertex, one of whose children has the corrected row. It
// holds the dirty rows of the other child. Without them that child's subtree is perfect, for any number of
// classes, and the cut could sit above the first child. That pushes the cut's own leaf down, so a depth limit
// forbids this rule. In an ensemble, a tree's dirty rows are all that it gets wrong, so no vote is lost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "witness/witness_tree.hpp"

namespace mintree::witness {

template <int Width>
class SubsetConstraints {
 public:
  using Set = Rows<Width>;
  using Place = typename WitnessTree<Width>::Place;

  struct OfCut {
    bool has_threshold = false, has_dirty = false;
    Set threshold, dirty;
  };

  void reset(int max_size) {
    if (std::ssize(cuts_) < max_size) cuts_.resize(max_size);
    watched_.clear();
  }

  OfCut& of(int inner) { return cuts_[inner / 2]; }

  // The watched constraints are a stack: each open search node adds those that its refinements can violate.
  std::size_t watched() const { return watched_.size(); }
  void unwatch_from(std::size_t first) { watched_.erase(watched_.begin() + first, watched_.end()); }

  void watch(const Place& place) {
    if (WitnessTree<Width>::is_leaf(place.vertex)) return;
    const OfCut& cut = of(place.vertex);
    if (cut.has_threshold) watched_.push_back({cut.threshold & place.rows, &Counters::threshold_prunes});
    if (cut.has_dirty) watched_.push_back({cut.dirty & place.rows, &Counters::dirty_prunes});
  }

  // Whether cutting off `taken` violates a constraint watched since `first`.
  bool forbid(const Set& taken, std::size_t first, Counters& counters) const {
    for (auto constraint = watched_.begin() + first; constraint != watched_.end(); ++constraint) {
      if (!constraint->rows.within(taken)) continue;
      ++(counters.*constraint->prunes);
      return true;
    }
    return false;
  }

 private:
  struct Watched {
    Set rows;  // those that still reach the constraint's vertex
    std::int64_t Counters::* prunes;
  };

  std::vector<OfCut> cuts_;
  std::vector<Watched> watched_;
};

}  // namespace mintree::witness
