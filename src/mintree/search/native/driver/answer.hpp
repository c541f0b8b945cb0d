// What a search learns about a set of rows within a budget: a lower bound, and a tree.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "common/problem.hpp"

namespace mintree {

enum Side { kLeft, kRight };
constexpr Side other(Side side) { return side == kLeft ? kRight : kLeft; }

struct Cut {
  int column = kLeaf, rank = 0;  // ranks up to this one go left
};

// A tree without its predictions, which follow from the rows. A leaf is null. Trees share their subtrees.
struct Branch;
using Shape = std::shared_ptr<const Branch>;
struct Branch {
  Cut cut;
  Shape left, right;
  Budget needs;
};

inline Budget needs(const Shape& shape) { return shape ? shape->needs : Budget{}; }

inline Shape join(Cut cut, Shape left = {}, Shape right = {}) {
  if (cut.column == kLeaf) return {};
  const Budget a = needs(left), b = needs(right), both{1 + a.size + b.size, 1 + std::max(a.depth, b.depth)};
  return std::make_shared<const Branch>(Branch{cut, std::move(left), std::move(right), both});
}

// No tree costs less than `low`, and `tree` costs at most `cost`. A kernel chooses how it keeps a tree.
template <class KeptTree>
struct AnswerWith {
  Cost low = 0, cost = kEndless;
  [[no_unique_address]] KeptTree tree{};

  // Whether there is nothing left to learn for a caller who wants a cost below `limit`.
  bool settles(Cost limit) const { return low >= std::min(cost, limit); }

  void merge(const AnswerWith& other) {
    low = std::max(low, other.low);
    if (other.cost < cost) cost = other.cost, tree = other.tree;
  }
};

}  // namespace mintree
