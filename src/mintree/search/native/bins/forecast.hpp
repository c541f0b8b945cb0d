// Chooses the cuts to try from a forecast of what their sides cost, when the cutoff is far below that.
//
// Bisection would ask the sides of a middle cut for all that they can prove, which is slow and often falls
// just short. Instead, the fewest cuts that should close the interval are spread evenly over the errors of a
// known tree, and each side is asked only for its part. No proof rests on the forecast: a side that proves
// less leaves an interval open, as after any other cut.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "bins/intervals.hpp"

namespace mintree::bins {

// The share of its forecast that a side proves at little cost: for two levels, and for more. Like the next
// two, they were chosen by measuring.
inline constexpr double kProvableByGrid = 0.85, kProvable = 0.7;
// A left side proves more than its part, as it is solved anyway.
inline constexpr double kRightDiscount = 0.8;
inline constexpr int kMostParts = 4;  // bisection does as well where an interval needs more

// `whole` is the answer for all of the node's rows within the budget of a side.
inline bool can_forecast(const Query& query, Cost cutoff, const Answer& whole) {
  return Loss::kCountsErrors && !query.min_leaf.binds() && whole.tree && cutoff < whole.cost - whole.cost / 4;
}

inline std::vector<Cost> errors_by_row(const Instance& instance, const View& view, const Shape& tree) {
  std::map<const Shape*, Loss> leaves;
  std::vector<const Loss*> leaf_of;
  for (const Row& row : view.rows) {
    const Shape* at = &tree;
    while (*at)
      at = instance.table.rank(row.id, (*at)->cut.column) <= (*at)->cut.rank ? &(*at)->left : &(*at)->right;
    Loss& leaf = leaves.try_emplace(at, instance, view.classes).first->second;
    leaf.add(row);
    leaf_of.push_back(&leaf);
  }
  std::vector<Cost> errors(view.size());
  for (int row = 0; row < view.size(); ++row)
    if (view.rows[row].label != leaf_of[row]->prediction())
      errors[row] = Loss::most_cost(instance, view.rows[row]);
  return errors;
}

// Chooses the probe's cut, if a few cuts should show that the sides of each in the window cost `room` or
// more.
inline bool follow_forecast(Probe& probe, Cost room) {
  const Interval& interval = probe.interval;
  const std::vector<Cost>& expected = interval.column().expected;
  const auto [first, last] = probe.window;
  if (expected.empty() || !expected.back() || first == last) return false;
  const auto between = [&](int from, int to) { return static_cast<double>(expected[to] - expected[from]); };
  const double before = between(interval.low.at, first), after = between(last, interval.high.at);
  const double inside = between(first, last), missing = static_cast<double>(room - interval.bound());
  // The sides must gain rows with this many expected errors. A cheap cut in this column discounts them.
  const double provable = interval.family->budgets[kLeft].depth > 2 ? kProvable : kProvableByGrid;
  const Cost guess = std::min({interval.low.guess, interval.high.guess, expected.back()});
  const double needed =
      missing / provable * static_cast<double>(expected.back()) / static_cast<double>(guess + !guess);
  if (std::max(before, after) >= needed) {  // one side will do, as when most rows have the least value
    probe.first_side = before >= after ? kLeft : kRight;
    probe.at = before >= after ? first : last;
    return true;
  }
  const double widest = before + inside + after - needed;  // of a part between two tried cuts
  if (inside <= 0 || inside >= kMostParts * widest) return false;
  const double step = inside / std::max(2.0, std::ceil(inside / widest));
  const auto end = std::lower_bound(expected.begin() + first, expected.begin() + last,
                                    expected[first] + static_cast<Cost>(std::ceil(step)));
  probe.at = interval.column().nearest_cut(static_cast<int>(end - expected.begin()));
  // The next part is closed by this cut's left side and the next cut's right side together.
  const double left = between(interval.low.at, probe.at), right = between(probe.at, interval.high.at) - step;
  if (inside > 2 * widest && right > 0)
    probe.left_limit =
        interval.low.lows[kLeft] + 1 + static_cast<Cost>(missing * left / (left + kRightDiscount * right));
  return true;
}

}  // namespace mintree::bins
