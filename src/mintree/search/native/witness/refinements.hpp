// The children of the open search nodes, in the order of Algorithm 1 (Staus 2024, section 3): vertices from
// the dirty row's leaf up to the root, then columns, then thresholds from the dirty row outwards.
// The subset constraints are sound only in this order.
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
  using Block = typename Sides<Width>::Block;
  using Place = typename WitnessTree<Width>::Place;

  Refinements(const Sides<Width>& sides, const Settings& settings, WitnessTree<Width>& tree,
              Counters& counters)
      : sides_(sides), settings_(settings), tree_(tree), counters_(counters) {}

  void reset(int max_size) {
    if (std::ssize(nodes_) < max_size) nodes_.resize(max_size);
    constraints_.reset(max_size);
    open_ = 0;
  }

  // Makes the present tree an open node, whose children correct `row`.
  void open(const Set& dirty, int row) {
    if ((kSetsPerNode * open_ + constraints_.watched()) * sides_.set_bytes() >
        settings_.memory_for_branches())
      throw std::bad_alloc();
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
      if (next_threshold(node) || next_side(node)) {
        const Set& taken = tree_.newest_cut().taken_rows;
        dirty = (node.dirty - taken) | (taken - sides_.class_of(node.row));
        return true;
      }
    } while (next_vertex(node));
    constraints_.unwatch_from(node.first_watched);
    --open_;
    return false;
  }

 private:
  static constexpr std::size_t kSetsPerNode = 8;  // here, in the tree and in its constraints

  struct OpenNode {
    Set dirty;
    int row = kNone;
    std::size_t first_watched = 0;
    Place place;                   // the vertex under the new cut, with the rows that it had before
    int block = 0, last_key = 0;   // of the present side
    std::uint32_t sides_left = 0;  // in that block
  };

  auto& insert(OpenNode& node) {
    tree_.insert(node.place.vertex, node.row);
    node.block = node.last_key = -1;
    node.sides_left = 0;
    return newest_constraints();
  }

  auto& newest_constraints() { return constraints_.of(2 * tree_.size() - 1); }

  bool next_threshold(OpenNode& node) {
    auto& cut = tree_.newest_cut();
    if (cut.key >= node.last_key) return false;
    const Set narrower = cut.taken_rows;
    // A threshold that adds no row violates only its own constraint: wider ones must still be tried.
    while (!sides_.widen(cut.taken_rows, node.place.rows, cut.side, ++cut.key) &&
           settings_.threshold_constraints) {
      ++counters_.threshold_prunes;
      if (cut.key == node.last_key) return false;
    }
    // What violates an older constraint here does so at every wider threshold.
    if (constraints_.forbid(cut.taken_rows, node.first_watched, counters_)) return false;
    if (settings_.threshold_constraints) {
      newest_constraints().has_threshold = true;
      newest_constraints().threshold = cut.taken_rows - narrower;
    }
    return true;
  }

  bool next_side(OpenNode& node) {
    auto& cut = tree_.newest_cut();
    const Block *keys = sides_.keys(node.row), *lowest = tree_.lowest(node.place.vertex);
    do {
      while (node.sides_left == 0) {
        if (++node.block == sides_.blocks()) return false;
        node.sides_left = (keys[node.block] < lowest[node.block]).bits();
      }
      cut.side = node.block * Block::kCount + std::countr_zero(node.sides_left);
      node.sides_left &= node.sides_left - 1;
      cut.key = sides_.key(keys, cut.side);
      cut.taken_rows = sides_.up_to(node.place.rows, cut.side, cut.key);
    } while (constraints_.forbid(cut.taken_rows, node.first_watched, counters_));
    node.last_key = sides_.key(lowest, cut.side) - 1;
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
    for (int block = 0; block < sides_.blocks(); ++block)
      if ((sides_.keys(row)[block] < tree_.lowest(vertex)[block]).bits()) return true;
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

  const Sides<Width>& sides_;
  const Settings settings_;
  WitnessTree<Width>& tree_;
  Counters& counters_;
  SubsetConstraints<Width> constraints_;
  std::vector<OpenNode> nodes_;
  int open_ = 0;
};

}  // namespace mintree::witness
