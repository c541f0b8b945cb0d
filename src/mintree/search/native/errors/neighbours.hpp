// Lower bounds on the errors of both sides, for each threshold of one column.
//
// From one threshold to the next, the side that gains rows cannot get better, and the side that loses rows
// gets better by at most their weight. So one solved threshold rules out its neighbours, as in ConTree
// (Brita, van der Linden and Demirovic 2025).
#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "errors/answer.hpp"
#include "errors/cuts.hpp"

namespace mintree::errors {

class Neighbours {
 public:
  enum Side { kLeft, kRight };

  Neighbours(const std::vector<Threshold>& thresholds, bool spread)
      : thresholds_(thresholds), spread_(spread), lows_(thresholds.size()) {}

  int low(int at, Side side) const { return lows_[at].sides[side]; }
  int low(int at) const { return lows_[at].closed ? kMany : low(at, kLeft) + low(at, kRight); }
  void close(int at) { lows_[at].closed = true; }

  // A leaf's errors are known. Of the thresholds where they are equal, only the one that gives the leaf the
  // most rows stays open.
  void start_with_leaf(Side side) {
    for (int at = 0; at < count(); ++at)
      lows_[at].sides[side] = side == kLeft ? thresholds_[at].left_errors : thresholds_[at].right_errors;
    for (int at = 0; spread_ && at + 1 < count(); ++at)
      if (low(at, side) == low(at + 1, side)) close(side == kLeft ? at : at + 1);
  }

  // From a bound for all rows, which weigh `weight`.
  void start_with_whole(Side side, int bound, int weight) {
    for (int at = 0; spread_ && at < count(); ++at) {
      const int left = thresholds_[at].left_weight;
      lows_[at].sides[side] = std::max(0, bound - (side == kLeft ? weight - left : left));
    }
  }

  void raise(int at, Side side, int bound) {
    if (!lift(at, side, bound) || !spread_) return;
    const int gaining = side == kLeft ? 1 : -1;
    for (int to = at + gaining; lift(to, side, bound);) to += gaining;
    for (int to = at - gaining; has(to) && lift(to, side, bound - distance(at, to));) to -= gaining;
  }

  int distance(int from, int to) const {
    return std::abs(thresholds_[from].left_weight - thresholds_[to].left_weight);
  }

 private:
  struct Lows {
    int sides[2] = {0, 0};
    bool closed = false;
  };

  int count() const { return static_cast<int>(lows_.size()); }
  bool has(int at) const { return at >= 0 && at < count(); }

  bool lift(int at, Side side, int bound) {
    if (!has(at) || low(at, side) >= bound) return false;
    lows_[at].sides[side] = bound;
    return true;
  }

  const std::vector<Threshold>& thresholds_;
  bool spread_;
  std::vector<Lows> lows_;
};

}  // namespace mintree::errors
