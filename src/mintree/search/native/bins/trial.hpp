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
        range_(probe.range),
        line_(*probe.range.line),
        switches_(switches),
        cut_cost_(cut_cost) {
    for (const Side side : {kLeft, kRight}) {
      if (switches.neighbour_bound || line_.is_leaf(side)) sides_[side].low = range_.bound(probe.at, side);
      if (line_.is_leaf(side)) sides_[side].cost = sides_[side].low;
    }
    // The quicker side goes first, so that the other knows how much it has to prove.
    const int right_rows = range_.column().size() - probe.at;
    first_ = std::pair(line_.budgets[kLeft], probe.at) < std::pair(line_.budgets[kRight], right_rows)
                 ? kLeft
                 : kRight;
  }

  // `solve(side, ask, hint, answer)` improves the answer for one side.
  void run(auto&& solve) {
    const std::array order{first_, other(first_)};
    const Mark& nearer = probe_.at - range_.low.at < range_.high.at - probe_.at ? range_.low : range_.high;
    for (const Side side : order)
      if (!line_.is_leaf(side)) solve(side, ask_to_bound(side), nearer.hints[side], sides_[side]);
    Mark mark{probe_.at, {sides_[kLeft].low, sides_[kRight].low}, std::min(kEndless, cost())};
    for (const Side side : order) {
      if (sides_[side].shape) mark.hints[side] = sides_[side].shape->cut;
      if (is_relaxed(side)) sides_[side] = {sides_[side].low};  // its leaves may be too small
    }
    offer();
    for (const Side side : order) {
      if (line_.is_leaf(side) || low() >= room()) continue;
      solve(side, ask_to_settle(side), mark.hints[side], sides_[side]);
      if (!is_relaxed(side)) mark.lows[side] = sides_[side].low;
    }
    offer();
    if (low() < room()) {
      node_.put_off(probe_, sides_[kLeft].low, sides_[kRight].low);
    } else {
      node_.cover(low() + cut_cost_);
    }
    node_.record(probe_, mark);
  }

 private:
  Cost low() const { return sides_[kLeft].low + sides_[kRight].low; }
  Cost cost() const { return sides_[kLeft].cost + sides_[kRight].cost; }
  Cost room() const { return node_.bar() - cut_cost_; }
  Cost need(Side side) const { return room() - sides_[other(side)].low; }

  // A side's bound serves the cuts that give it more rows, up to this end of the window.
  int far_end(Side side) const { return side == kLeft ? probe_.window.last : probe_.window.first; }

  Cost limit(Side side) const {
    if (!switches_.neighbour_bound || far_end(side) == probe_.at) return need(side);
    return room() - range_.bound(far_end(side), other(side));
  }

  MinLeaf relaxed_least(Side side) const {
    const int end = far_end(side);
    return node_.ask.least.lowered_by(
        range_.column().amount(std::min(probe_.at, end), std::max(probe_.at, end)));
  }
  bool is_relaxed(Side side) const { return !line_.is_leaf(side) && relaxed_least(side) != node_.ask.least; }

  Ask ask_to_bound(Side side) const {
    Aim aim{.limit = limit(side)};
    if (side != first_) {
      aim.need = need(side);
      aim.share = switches_.share(line_.budgets[side]);
    } else if (switches_.tolerance && probe_.guess < kEndless) {
      aim.slack =
          std::max<Cost>(0, static_cast<Cost>(static_cast<double>(probe_.guess - room()) * kFirstShare));
    }
    return {line_.budgets[side], relaxed_least(side), aim, !range_.is_close_call};
  }

  Ask ask_to_settle(Side side) const {
    const Aim aim{.limit = is_relaxed(side) ? need(side) : std::max(need(side), limit(side)),
                  .need = need(side),
                  .share = switches_.share(line_.budgets[side])};
    return {line_.budgets[side], node_.ask.least, aim, !range_.is_close_call};
  }

  void offer() {
    if (cost() + cut_cost_ >= node_.cost()) return;
    const Cut cut = node_.view.cut(range_.column().index, probe_.at);
    node_.offer({0, cost() + cut_cost_, join(cut, sides_[kLeft].shape, sides_[kRight].shape)});
  }

  Node& node_;
  const Probe& probe_;
  const Range& range_;
  const Line& line_;
  const Switches& switches_;
  Cost cut_cost_;
  std::array<Answer, 2> sides_;
  Side first_;
};

}  // namespace mintree::bins
