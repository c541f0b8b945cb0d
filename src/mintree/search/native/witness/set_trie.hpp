// A set-trie (Savnik 2013) of row sets with lower bounds. A chain of nodes without a fork is one node here,
// so that one bitset test passes or rejects all of it.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <vector>

#include "common/rows.hpp"
#include "witness/settings.hpp"

namespace mintree::witness {

template <int Width>
class SetTrie {
 public:
  using Set = Rows<Width>;

  std::size_t nodes() const { return nodes_.size(); }
  static constexpr std::size_t node_bytes() { return sizeof(TrieNode); }

  void clear() {
    nodes_.clear();
    first_ = kNone;
  }

  void insert(Set rows, int bound) {
    assert(rows.any());
    for (int parent = kNone;;) {
      const int node = child_starting_like(parent, rows);
      split(node, rows);
      TrieNode& here = nodes_[node];
      here.best = std::max(here.best, bound);
      rows -= here.rows;
      if (!rows.any()) {
        here.bound = std::max(here.bound, bound);
        return;
      }
      parent = node;
    }
  }

  // Whether some subset of `rows` has a bound above `limit`. Recurses no deeper than the largest stored set.
  bool has_subset_above(const Set& rows, int limit) const { return search(first_, rows, limit); }

 private:
  struct TrieNode {
    Set rows;       // their numbers are higher than those of the rows in the nodes above
    int bound = 0;  // of the set that ends here
    int best = 0;   // the highest bound of any set that ends here or below
    int child = kNone, sibling = kNone;
  };

  bool search(int node, const Set& rows, int limit) const {
    for (; node != kNone; node = nodes_[node].sibling) {
      const TrieNode& here = nodes_[node];
      if (here.best > limit && here.rows.within(rows) &&
          (here.bound > limit || search(here.child, rows, limit)))
        return true;
    }
    return false;
  }

  // Adds a child for all of `rows` if none has the same first row.
  int child_starting_like(int parent, const Set& rows) {
    const int row = rows.first(), first_child = parent == kNone ? first_ : nodes_[parent].child;
    for (int node = first_child; node != kNone; node = nodes_[node].sibling)
      if (nodes_[node].rows.first() == row) return node;
    nodes_.push_back({.rows = rows, .sibling = first_child});
    return (parent == kNone ? first_ : nodes_[parent].child) = static_cast<int>(nodes_.size()) - 1;
  }

  // Keeps in the node only the common prefix of its rows and `rows`, and moves the others to a child.
  void split(int node, const Set& rows) {
    Set tail = nodes_[node].rows;
    for (Set rest = rows; tail.any() && tail.first() == rest.first();) {
      rest.remove(tail.first());
      tail.remove(tail.first());
    }
    if (!tail.any()) return;
    TrieNode& head = nodes_[node];
    const TrieNode lower{tail, head.bound, head.best, head.child};
    head.rows -= tail;
    head.bound = 0;
    head.child = static_cast<int>(nodes_.size());
    nodes_.push_back(lower);
  }

  std::vector<TrieNode> nodes_;
  int first_ = kNone;
};

}  // namespace mintree::witness
