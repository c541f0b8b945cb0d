// The question about one place, and the bounds on its cuts while it is worked on.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "bitsets/sides.hpp"

namespace mintree::bitsets {

// A literal stands for its cut, with the smaller of two budgets on its own side and the larger on the other.
class Level {
 public:
  const int number;  // of cuts above
  Place place;
  Budget budget;
  Cost limit = 0;
  Answer best;
  Sides sides;
  std::vector<std::pair<Cost, Literal>> order;  // the open literals, and a guess at their cost
  std::vector<Literal> deferred;
  std::vector<int> known;  // the cuts with a side that was searched

  Level(const Data& data, int number) : number(number), place(data), data_(data) {}

  Cost bar() const { return std::min(limit, best.cost); }  // only cheaper trees count
  bool is_settled() const { return best.settles(limit); }
  bool is_even() const { return !last_; }
  Bounds& bounds(int which) { return bounds_[which & last_]; }  // 0 for the own side, 1 for the other

  // What the survey tells: it settles the trees of two levels, and any other pays for three cuts.
  Answer glance() const {
    const Frame& frame = *place.frame;
    const Cost unit = frame.unit * data_.error_cost;
    Answer answer{{place.survey.leaf_errors() * unit, kEndless}, {}};
    int best_shape = -1;
    for (int shape = 0; shape < Survey::kShapes; ++shape) {
      const int size = 1 + Survey::left_cuts(shape) + Survey::right_cuts(shape);
      const Cost cost = place.survey.fewest(shape) * unit + size * data_.cut_cost;
      if (size <= budget.size && cost < answer.low) answer.low = cost, best_shape = shape;
    }
    if (!place.is_rough()) answer.cost = answer.low;
    if (answer.cost < best.cost && best_shape >= 0) {
      const int left = Survey::left_cuts(best_shape), right = Survey::right_cuts(best_shape);
      answer.root = {frame.origins[place.survey.best_root(best_shape)], {left, left}, {right, right}};
    }
    if (budget.depth > 2) answer.low = std::min(answer.low, place.floor() + 3 * data_.cut_cost);
    return answer;
  }

  // The leaf, and a bound: a tree of k cuts names at most k + 1 classes.
  Answer count_classes() {
    const std::vector<Cost>& costs = place.class_costs();
    const Cost floor = place.floor();
    Cost unnamed = std::accumulate(costs.begin(), costs.end() - 1, Cost{0});
    Answer leaf{{unnamed, unnamed}, {}};
    const int most = std::min({budget.size, static_cast<int>(costs.size()) - 1, place.rows});
    for (int size = 1; size <= most; ++size) {
      unnamed -= costs[costs.size() - 1 - size];
      leaf.low = std::min(leaf.low, std::max(unnamed, floor) + size * data_.cut_cost);
    }
    return leaf;
  }

  void share_out(Budget small, Budget large, bool with_similarity) {
    last_ = small != large;
    known.clear();
    for (int which = 0; which <= last_; ++which) {
      Bounds& each = bounds_[which];
      each.reset(data_, place, sides, which ? large : small);
      // The place's own bound holds for any smaller budget, and the place is similar to its sides.
      if (!with_similarity || !best.low || each.budget.size > budget.size || each.budget.depth > budget.depth)
        continue;
      for (Literal side = 0; side < 2 * place.frame->cuts; ++side)
        each.raise(side, best.low - data_.price(sides[side ^ 1].weight));
    }
  }

  // Of the trees with this root, unless the cut is needless: where one side's rows weigh no more than that
  // side and the cut cost, the other side's tree does as well alone.
  Cost bound(Literal side) const {
    const Cost own = bounds_[0].ranges[side].low + data_.cut_cost;
    const Cost other = bounds_[last_].ranges[side ^ 1].low + data_.cut_cost;
    if (data_.price(sides[side].weight) <= own || data_.price(sides[side ^ 1].weight) <= other)
      return kEndless;
    return own + other - data_.cut_cost;
  }

  bool is_open(Literal side) const { return bound(side) < bar(); }

  Cost least_bound() const {
    Cost low = kEndless;
    for (const int cut : sides.cuts)
      for (Literal side = 2 * cut; side <= 2 * cut + last_; ++side) low = std::min(low, bound(side));
    return low;
  }

  void list_open() {
    order.clear();
    for (const int cut : sides.cuts)
      for (Literal side = 2 * cut; side <= 2 * cut + last_; ++side)
        if (is_open(side)) order.emplace_back(0, side);
  }

  void drop_closed() {
    std::erase_if(order, [&](const auto& entry) { return !is_open(entry.second); });
  }

  // The cuts that do best within two levels come first.
  void sort_open() {
    const bool is_deep = place.is_surveyed && bounds_[last_].budget.size > 1;
    for (auto& [guess, side] : order)
      guess = is_deep ? Cost{place.survey.errors(side, bounds_[0].budget.size > 0)} +
                            place.survey.errors(side ^ 1, 1)
                      : bound(side);
    std::ranges::sort(order);
  }

  // Bounds both sides of an open cut by their similarity to the known ones. Tells whether that closes it.
  bool compare_with_siblings(Literal side) {
    const Frame& frame = *place.frame;
    place.side(side, part_);
    const Word* const part = part_.data();
    Range *const owns = bounds_[0].ranges.data(), *const others = bounds_[last_].ranges.data();
    Cost own = owns[side].low, other = others[side ^ 1].low;
    const Cost enough = bar() - data_.cut_cost;
    for (auto cut = known.rbegin(); cut != known.rend() && own + other < enough; ++cut) {
      const Word* const column = frame.column(*cut);
      const Cost left = frame.scale.weigh(frame.words, [&](int i) { return part[i] & column[i]; });
      const Cost common[] = {left, sides[side].weight - left};
#pragma GCC unroll 2
      for (int which = 0; which < 2; ++which) {
        const Literal sibling = 2 * *cut + which;
        own = std::max(own, owns[sibling].low - data_.price(sides[sibling].weight - common[which]));
        other = std::max(other, others[sibling].low - data_.price(common[which]));
      }
    }
    owns[side].low = own, others[side ^ 1].low = other;
    return !is_open(side);
  }

 private:
  const Data& data_;
  Bounds bounds_[2];
  int last_ = 0;  // 1 if the two budgets differ
  Bits part_;
};

}  // namespace mintree::bitsets
