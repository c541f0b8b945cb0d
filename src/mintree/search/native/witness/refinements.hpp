// Enumerates the children of the open search nodes, in the order of Algorithm 1 (Staus 2024, section 3):
// vertices from the dirty row's leaf up to the root, then columns, then thresholds from the dirty row
// outwards. The subset constraints are sound only in this order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "witness/subset_constraints.hpp"

namespace mintree::witness {

template <int Width>
class Refinements {
 public:
  using Set = Rows<Width>;
  using Block = typename Prefixes<Width>::Block;
  using Lanes = typename Prefixes<Width>::Lanes;
  using Place = typename WitnessTree<Width>::Place;

  Refinements(const Prefixes<Width>& table, const Settings& settings, WitnessTree<Width>& tree,
              Counters& counters)
      : table_(table), settings_(settings), tree_(tree), counters_(counters) {}

  void reset(int max_size) {
    if (std::ssize(nodes_) < max_size) nodes_.resize(max_size);
    constraints_.reset(max_size);
    open_ = 0;
  }

  // Makes the present tree an open node, whose children correct `row`.
  void open(const Set& dirty, int row) {
    if ((kSetsPerNode * open_ + constraints_.watched()) * table_.set_bytes() >
        settings_.memory_for_branches())
      throw std::bad_alloc();
    assert(dirty.has(row) && open_ < std::ssize(nodes_));
    OpenNode& node = nodes_[open_];
    node.dirty = dirty;
    node.row = row;
    node.first_watched = constraints_.watched();
    node.place = tree_.place_of(tree_.leaf_of(row));
    if (!tree_.depth_allows_cut_above(node.place.vertex, node.place.depth)) return;
    ++open_;
    insert(node).has_dirty = false;
  }

  // Turns the tree into the next child of the deepest open node that has one, and sets its dirty rows.
  bool advance(Set& dirty) {
    while (open_ > 0)
      if (next_child(dirty)) return true;
    return false;
  }

  // Likewise, but for the deepest open node only. If it has no further child, it is closed.
  bool next_child(Set& dirty) {
    OpenNode& node = nodes_[open_ - 1];
    do {
      if (next_threshold(node) || next_direction(node)) {
        const auto& cut = tree_.newest_cut();
        const Set& taken = cut.taken_rows;
        // The cut takes the dirty row, and moves no witness.
        assert(taken.has(node.row) && cut.rank < table_.rank(tree_.lowest(cut.rest), cut.direction));
        dirty = (node.dirty - taken) | (taken - table_.class_of(node.row));
        return true;
      }
    } while (next_vertex(node));
    constraints_.unwatch_from(node.first_watched);
    --open_;
    return false;
  }

 private:
  static constexpr std::size_t kSetsPerNode = 8;  // row sets, counting the tree and the constraints

  struct OpenNode {
    Set dirty;
    int row = kNone;
    std::size_t first_watched = 0;
    Place place;                        // the vertex under the new cut, with the rows that it had before
    int block = 0, last_rank = 0;       // of the present direction
    std::uint32_t directions_left = 0;  // in that block
  };

  auto& insert(OpenNode& node) {
    tree_.insert(node.place.vertex, node.row);
    node.block = node.last_rank = -1;
    node.directions_left = 0;
    return newest_constraints();
  }

  // The newest cut is the vertex 2 * size - 1 (see WitnessTree).
  auto& newest_constraints() { return constraints_.of(2 * tree_.size() - 1); }

  bool next_threshold(OpenNode& node) {
    auto& cut = tree_.newest_cut();
    if (cut.rank >= node.last_rank) return false;
    const Set narrower = cut.taken_rows;
    // A threshold that adds no row violates only its own constraint: wider ones must still be tried.
    while (!table_.widen(cut.taken_rows, node.place.rows, cut.direction, ++cut.rank) &&
           settings_.threshold_constraints) {
      ++counters_.threshold_prunes;
      if (cut.rank == node.last_rank) return false;
    }
    // What violates an older constraint here does so at every wider threshold.
    if (constraints_.forbid(cut.taken_rows, node.first_watched, counters_)) return false;
    if (settings_.threshold_constraints) {
      newest_constraints().has_threshold = true;
      newest_constraints().threshold = cut.taken_rows - narrower;
    }
    return true;
  }

  bool next_direction(OpenNode& node) {
    auto& cut = tree_.newest_cut();
    const Block *ranks = table_.rank_blocks(node.row), *lowest = tree_.lowest(node.place.vertex);
    do {
      while (node.directions_left == 0) {
        if (++node.block == table_.blocks()) return false;
        node.directions_left = Lanes::mask(ranks[node.block] < lowest[node.block]);
      }
      cut.direction = node.block * Lanes::kLanes + std::countr_zero(node.directions_left);
      node.directions_left &= node.directions_left - 1;
      cut.rank = table_.rank(ranks, cut.direction);
      cut.taken_rows = table_.up_to(node.place.rows, cut.direction, cut.rank);
    } while (constraints_.forbid(cut.taken_rows, node.first_watched, counters_));
    node.last_rank = table_.rank(lowest, cut.direction) - 1;
    newest_constraints().has_threshold = false;
    return true;
  }

  bool next_vertex(OpenNode& node) {
    tree_.remove_newest_cut();
    const bool constrain_dirty = settings_.dirty_constraints && !tree_.limits_depth();
    while (true) {
      const int child = node.place.vertex, parent = tree_[child].parent;
      if (parent == kNone || !can_cut_above(parent, node.place.depth - 1, node.row)) return false;
      node.place = tree_.place_of(parent);
      const auto& cut = tree_[parent];
      Place sibling{cut.taken == child ? cut.rest : cut.taken, node.place.depth + 1, node.place.rows};
      tree_.narrow(sibling.rows, parent, sibling.vertex);
      watch(node.place, sibling);
      if (constrain_dirty && !sibling.rows.meets(node.dirty)) {
        ++counters_.dirty_prunes;
        continue;
      }
      auto& constraints = insert(node);
      constraints.has_dirty = constrain_dirty;
      if (constrain_dirty) constraints.dirty = sibling.rows & node.dirty;
      return true;
    }
  }

  bool can_cut_above(int vertex, int depth, int row) const {
    if (!tree_.depth_allows_cut_above(vertex, depth)) return false;
    for (int block = 0; block < table_.blocks(); ++block)
      if (Lanes::mask(table_.rank_blocks(row)[block] < tree_.lowest(vertex)[block])) return true;
    return false;
  }

  // One step up, the new cut also takes rows from the parent and from the sibling's subtree.
  void watch(const Place& parent, const Place& sibling) {
    if (!settings_.threshold_constraints && !settings_.dirty_constraints) return;
    constraints_.watch(parent);
    tree_.walk(sibling, [&](const Place& place) {
      constraints_.watch(place);
      return true;
    });
  }

  const Prefixes<Width>& table_;
  const Settings settings_;
  WitnessTree<Width>& tree_;
  Counters& counters_;
  SubsetConstraints<Width> constraints_;
  std::vector<OpenNode> nodes_;
  int open_ = 0;
};

}  // namespace mintree::witness
