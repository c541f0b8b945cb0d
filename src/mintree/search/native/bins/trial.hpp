// Tries one root cut. It first bounds both sides well enough to rule out the cuts nearby, and then, if that
// has not ruled out the cut itself, settles it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "bins/node.hpp"

namespace mintree::bins {

class Trial {
 public:
  Trial(Node& node, const Probe& probe, const Switches& switches, Cost cut_cost)
      : node_(node),
        probe_(probe),
        interval_(probe.interval),
        family_(*probe.interval.family),
        switches_(switches),
        cut_cost_(cut_cost) {
    for (const Side side : {kLeft, kRight}) {
      if (switches[kNeighbourBound] || family_.is_leaf(side))
        sides_[side].low = interval_.bound(probe.at, side);
      if (family_.is_leaf(side)) sides_[side].cost = sides_[side].low;
    }
    // The quicker side goes first, so that the other knows how much it has to prove.
    const int right_rows = interval_.column().size() - probe.at;
    const bool is_left_quicker =
        std::pair(family_.budgets[kLeft], probe.at) < std::pair(family_.budgets[kRight], right_rows);
    first_ = probe.first_side.value_or(is_left_quicker ? kLeft : kRight);
  }

  // `solve(side, query, answer)` improves the answer for one side.
  void run(auto&& solve) {
    const std::array order{first_, other(first_)};
    for (const Side side : order)
      if (!family_.is_leaf(side)) solve(side, query_to_bound(side), sides_[side]);
    Endpoint endpoint{probe_.at, {sides_[kLeft].low, sides_[kRight].low}, std::min(kEndless, cost())};
    for (const Side side : order)
      if (is_relaxed(side)) sides_[side] = {sides_[side].low};  // its leaves may be too small
    offer();
    for (const Side side : order) {
      if (family_.is_leaf(side) || low() >= room()) continue;
      solve(side, query_to_settle(side), sides_[side]);
      if (!is_relaxed(side)) endpoint.lows[side] = sides_[side].low;
    }
    offer();
    if (low() < room()) {
      node_.put_off(probe_, sides_[kLeft].low, sides_[kRight].low);
    } else {
      node_.cover(low() + cut_cost_);
    }
    node_.record(probe_, endpoint);
  }

 private:
  Cost low() const { return sides_[kLeft].low + sides_[kRight].low; }
  Cost cost() const { return sides_[kLeft].cost + sides_[kRight].cost; }
  Cost room() const { return node_.cutoff() - cut_cost_; }
  Cost need(Side side) const { return room() - sides_[other(side)].low; }

  // A side's bound serves the cuts that give it more rows, up to this end of the window.
  int far_end(Side side) const { return side == kLeft ? probe_.window.last : probe_.window.first; }

  Cost limit(Side side) const {
    if (!switches_[kNeighbourBound] || far_end(side) == probe_.at) return need(side);
    const Cost enough = room() - interval_.bound(far_end(side), other(side));
    return side == kLeft ? std::min(enough, probe_.left_limit) : enough;
  }

  MinLeaf relaxed_min_leaf(Side side) const {
    const int end = far_end(side);
    return node_.query.min_leaf.lowered_by(
        interval_.column().amount(std::min(probe_.at, end), std::max(probe_.at, end)));
  }
  bool is_relaxed(Side side) const {
    return !family_.is_leaf(side) && relaxed_min_leaf(side) != node_.query.min_leaf;
  }

  Query query_to_bound(Side side) const {
    Precision precision{.limit = limit(side)};
    if (side != first_) {
      precision.need = need(side);
      precision.share = tolerated_share(switches_);
    } else if (switches_[kTolerance] && probe_.guess < kEndless) {
      precision.slack =
          std::max<Cost>(0, static_cast<Cost>(static_cast<double>(probe_.guess - room()) * kFirstShare));
    }
    return {family_.budgets[side], relaxed_min_leaf(side), precision, !interval_.is_close_call};
  }

  Query query_to_settle(Side side) const {
    const Precision precision{.limit = is_relaxed(side) ? need(side) : std::max(need(side), limit(side)),
                              .need = need(side),
                              .share = tolerated_share(switches_)};
    return {family_.budgets[side], node_.query.min_leaf, precision, !interval_.is_close_call};
  }

  void offer() {
    if (cost() + cut_cost_ >= node_.cost()) return;
    const Cut cut = node_.view.cut(interval_.column().index, probe_.at);
    node_.offer({0, cost() + cut_cost_, join(cut, sides_[kLeft].tree, sides_[kRight].tree)});
  }

  Node& node_;
  const Probe& probe_;
  const Interval& interval_;
  const Family& family_;
  const Switches& switches_;
  Cost cut_cost_;
  std::array<Answer, 2> sides_;
  Side first_;
};

}  // namespace mintree::bins
