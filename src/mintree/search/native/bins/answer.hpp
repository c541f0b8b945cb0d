// What the search asks about a set of rows, and what it learns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "bins/tuning.hpp"
#include "common/problem.hpp"

namespace mintree::bins {

enum Side { kLeft, kRight };
constexpr Side other(Side side) { return side == kLeft ? kRight : kLeft; }

struct Cut {
  int column = kLeaf, rank = 0;
};

// A tree without its classes, which follow from the rows. A leaf is null. Trees share their subtrees.
struct Branch;
using Shape = std::shared_ptr<const Branch>;
struct Branch {
  Cut cut;
  Shape left, right;
  Budget takes;
};

inline Budget taken_by(const Shape& shape) { return shape ? shape->takes : Budget{}; }

inline Shape join(Cut cut, Shape left = {}, Shape right = {}) {
  if (cut.column == kLeaf) return {};
  const Budget a = taken_by(left), b = taken_by(right),
               takes{1 + a.size + b.size, 1 + std::max(a.depth, b.depth)};
  return std::make_shared<const Branch>(Branch{cut, std::move(left), std::move(right), takes});
}

// How much the asker wants to know. The last steps of a proof are the dearest, and most askers can do without
// them: a threshold that is far from the best stays so if its bound is a little loose.
struct Aim {
  Cost limit = kEndless;  // no bound above this is of use
  Cost need = kEndless;   // the bound may give up a share of what the cost exceeds this by
  Cost slack = 0;         // and this much in any case
  double share = 0;

  // The bound to prove, when the best tree so far has this cost. Only cheaper trees are looked for.
  Cost bar(Cost cost) const {
    const Cost spare = cost > need ? static_cast<Cost>(static_cast<double>(cost - need) * share) : 0;
    return std::min(limit, cost - slack - spare);
  }
};

struct Ask {
  Budget budget;
  MinLeaf least;
  Aim aim;
  bool rough = false;  // weights may be rounded, which leaves the bound a little short of the bar
};

// No tree costs less than `low`, and `shape` costs at most `cost`.
struct Answer {
  Cost low = 0, cost = kEndless;
  Shape shape = nullptr;

  bool meets(const Aim& aim) const { return low >= aim.bar(cost); }
};

struct Switches {
  bool depth_two, neighbour_bound, similarity_bound, error_cache, tolerance;
  int bins;  // for each column; 0 leaves the choice to the search

  double share(Budget budget) const { return !tolerance ? 0 : budget.depth > 2 ? kDeepShare : kShallowShare; }
};

struct Counters {
  std::int64_t nodes = 0, depth_two = 0, neighbour_bound = 0, similarity_bound = 0, error_cache = 0;
  std::int64_t tolerance = 0, bins = 0;
};

}  // namespace mintree::bins
