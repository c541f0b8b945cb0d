// One node of the search: a subset, a budget, and the bounds on its root cuts while they are tried.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "bitsets/sides.hpp"

namespace mintree::bitsets {

// A literal stands for its cut, with the smaller of two budgets on its own side and the larger on the other.
class Node {
 public:
  const int level;  // the cuts above it
  Subset subset;
  Budget budget;
  Cost limit = 0;
  Answer best;
  Sides sides;
  std::vector<std::pair<Cost, Literal>> order;  // the open literals, and a guess at their cost
  std::vector<Literal> deferred;
  std::vector<int> known;  // the cuts with a side that was searched

  Node(const Data& data, int level) : level(level), subset(data), data_(data) {}

  Cost cutoff() const { return std::min(limit, best.cost); }  // only cheaper trees count
  bool is_settled() const { return best.settles(limit); }
  bool is_even() const { return !uneven_; }
  Bounds& bounds(int which) { return bounds_[which & uneven_]; }  // 0 for the own side, 1 for the other

  // The depth-two solver settles the trees of two levels, and any other pays for three cuts.
  Answer by_depth_two() const {
    const Packed& packed = *subset.packed;
    const Cost unit = packed.unit * data_.error_cost;
    Answer answer{subset.depth_two.leaf_errors() * unit};
    int best_shape = -1;
    for (int shape = 0; shape < DepthTwo::kShapes; ++shape) {
      const int size = 1 + DepthTwo::left_cuts(shape) + DepthTwo::right_cuts(shape);
      const Cost cost = subset.depth_two.fewest(shape) * unit + size * data_.cut_cost;
      if (size <= budget.size && cost < answer.low) answer.low = cost, best_shape = shape;
    }
    if (!subset.only_bounds()) answer.cost = answer.low;
    if (answer.cost < best.cost && best_shape >= 0) {
      const int left = DepthTwo::left_cuts(best_shape), right = DepthTwo::right_cuts(best_shape);
      answer.tree = {packed.origins[subset.depth_two.best_root(best_shape)], {{left, left}, {right, right}}};
    }
    if (budget.depth > 2) answer.low = std::min(answer.low, subset.forced() + 3 * data_.cut_cost);
    return answer;
  }

  Answer by_leaf() {
    const Loss& leaf = subset.leaf();
    return {leaf.bound(budget.size, data_.cut_cost, subset.forced(), data_.least_leaf), leaf.cost()};
  }

  void share_out(Budget small, Budget large, bool with_similarity) {
    uneven_ = small != large;
    known.clear();
    for (int which = 0; which <= uneven_; ++which) {
      Bounds& each = bounds_[which];
      each.reset(data_, subset, sides, which ? large : small);
      // The subset's own bound holds for any smaller budget, and the subset is similar to its sides.
      if (!with_similarity || !best.low || each.budget.size > budget.size || each.budget.depth > budget.depth)
        continue;
      for (Literal side = 0; side < 2 * subset.packed->cuts; ++side)
        each.raise(side, best.low - data_.most_cost(sides[side ^ 1].weight));
    }
  }

  // Of the trees with this root, unless the cut is needless: where one side's rows weigh no more than that
  // side and the cut cost, the other side's tree does as well alone.
  Cost bound(Literal side) const {
    const Cost own = bounds_[0].ranges[side].low + data_.cut_cost;
    const Cost other = bounds_[uneven_].ranges[side ^ 1].low + data_.cut_cost;
    if (data_.most_cost(sides[side].weight) <= own || data_.most_cost(sides[side ^ 1].weight) <= other)
      return kEndless;
    return own + other - data_.cut_cost;
  }

  bool is_open(Literal side) const { return bound(side) < cutoff(); }

  Cost least_bound() const {
    Cost low = kEndless;
    for (const int cut : sides.cuts)
      for (Literal side = 2 * cut; side <= 2 * cut + uneven_; ++side) low = std::min(low, bound(side));
    return low;
  }

  void list_open() {
    order.clear();
    for (const int cut : sides.cuts)
      for (Literal side = 2 * cut; side <= 2 * cut + uneven_; ++side)
        if (is_open(side)) order.emplace_back(0, side);
  }

  void drop_closed() {
    std::erase_if(order, [&](const auto& entry) { return !is_open(entry.second); });
  }

  // The cuts that do best within two levels come first.
  void sort_open() {
    const bool is_deep = subset.has_depth_two && bounds_[uneven_].budget.size > 1;
    for (auto& [guess, side] : order)
      guess = is_deep ? Cost{subset.depth_two.errors(side, bounds_[0].budget.size > 0)} +
                            subset.depth_two.errors(side ^ 1, 1)
                      : bound(side);
    std::ranges::sort(order);
  }

  // Bounds both sides of an open cut by their similarity to the known ones. Tells whether that closes it.
  bool compare_with_siblings(Literal side) {
    const Packed& packed = *subset.packed;
    subset.side(side, part_);
    const Word* const part = part_.data();
    Range *const owns = bounds_[0].ranges.data(), *const others = bounds_[uneven_].ranges.data();
    Cost own = owns[side].low, other = others[side ^ 1].low;
    const Cost enough = cutoff() - data_.cut_cost;
    for (auto cut = known.rbegin(); cut != known.rend() && own + other < enough; ++cut) {
      const Word* const column = packed.column(*cut);
      const Cost left = packed.weigher.weigh(packed.words, [&](int i) { return part[i] & column[i]; });
      const Cost common[] = {left, sides[side].weight - left};
#pragma GCC unroll 2
      for (int which = 0; which < 2; ++which) {
        const Literal sibling = 2 * *cut + which;
        own = std::max(own, owns[sibling].low - data_.most_cost(sides[sibling].weight - common[which]));
        other = std::max(other, others[sibling].low - data_.most_cost(common[which]));
      }
    }
    owns[side].low = own, others[side ^ 1].low = other;
    return !is_open(side);
  }

 private:
  const Data& data_;
  Bounds bounds_[2];
  int uneven_ = 0;  // 1 if the two budgets differ
  Bits part_;
};

}  // namespace mintree::bitsets
