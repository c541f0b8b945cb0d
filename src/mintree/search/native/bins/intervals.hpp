// Bounds on both sides of every cut between two that were tried.
//
// From one cut to the next, the side that gains rows cannot get cheaper, and the side that loses rows gets
// cheaper by at most their weight, as in ConTree (Brita, van der Linden and Demirovic 2025).
//
// Under a least leaf the first rule fails, since new rows can fill a leaf that was too small. So each side of
// an endpoint is solved with the least leaf lowered by all the rows that it can gain within its interval.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "bins/column.hpp"

namespace mintree::bins {

// The root cuts of one column, with a budget for each side.
struct Family {
  const Column* column;
  Budget budgets[2];
  Cost guess = 0;  // the cost of the first tree found in it
  int turn = 0;    // its place in the order of a paced search

  bool is_leaf(Side side) const { return budgets[side].size == 0; }
};

// A cut that was tried, or an end of the column.
struct Endpoint {
  int at = 0;
  std::array<Cost, 2> lows{};  // by side
  Cost guess = kEndless;       // the cost of both sides' best known trees
};

// The positions from `first` to `last`. Both are cuts.
struct Window {
  int first, last;
  bool is_empty() const { return first > last; }
  bool operator==(const Window&) const = default;
};

// The cuts strictly between two endpoints.
struct Interval {
  Family* family;
  Endpoint low, high;
  bool is_close_call = false;  // of one cut, which only exact weights can settle
  bool is_taken = false;

  const Column& column() const { return *family->column; }
  bool is_untried() const { return low.at == 0 && high.at == column().size(); }
  Cost bound() const { return low.lows[kLeft] + high.lows[kRight]; }

  Cost bound(int at, Side side) const {
    if (family->is_leaf(side)) return column().leaves[side][at];
    return std::max(by_gain(side), by_loss(at, side));
  }

  // The cuts that leave enough rows on both sides.
  Window cuts(MinLeaf min_leaf) const {
    const int size = column().size();
    if (!min_leaf.binds()) return snap(low.at + 1, high.at - 1);
    return narrow(
        {low.at + 1, high.at - 1}, [&](int at) { return !min_leaf.is_met_by(column().amount(0, at)); },
        [&](int at) { return !min_leaf.is_met_by(column().amount(at, size)); });
  }

  // Those of `window` whose sides together could cost less than `room`.
  Window open(Window window, Cost room) const {
    const auto falling = [&](int at) {
      return std::max(by_gain(kLeft) + bound(at, kRight), bound(at, kLeft) + by_loss(at, kRight)) >= room;
    };
    const auto rising = [&](int at) {
      return std::max(bound(at, kLeft) + by_gain(kRight), by_loss(at, kLeft) + bound(at, kRight)) >= room;
    };
    return narrow(window, falling, rising);
  }

 private:
  Cost by_gain(Side side) const { return (side == kLeft ? low : high).lows[side]; }
  Cost by_loss(int at, Side side) const {
    const auto& before = column().most_costs;
    return side == kLeft ? high.lows[kLeft] - (before[high.at] - before[at])
                         : low.lows[kRight] - (before[at] - before[low.at]);
  }

  Window snap(int first, int last) const { return {column().cut_from(first), column().cut_until(last)}; }

  // Drops the first positions, for which `falling` holds, and the last, for which `rising` does.
  Window narrow(Window window, auto falling, auto rising) const {
    const auto first_not = [](int first, int end, auto holds) {
      while (first < end) {
        const int middle = first + (end - first) / 2;
        if (holds(middle)) {
          first = middle + 1;
        } else {
          end = middle;
        }
      }
      return first;
    };
    const int first = first_not(window.first, window.last + 1, falling);
    return snap(first, first_not(first, window.last + 1, [&](int at) { return !rising(at); }) - 1);
  }
};

// One cut to try, in the open window of its interval.
struct Probe {
  Interval interval;
  Window window;
  Cost guess;  // of what its two sides cost
  int at = 0;
  Cost left_limit = kEndless;                     // a forecast may want no higher bound for the left side
  std::optional<Side> first_side = std::nullopt;  // if a forecast says which to solve first
};

}  // namespace mintree::bins
