// The state of one question about one view: its best tree, and the ranges of root cuts that are still open.
// Several threads may work on one node.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "bins/ranges.hpp"

namespace mintree::bins {

// One cut to try, in the open window of its range.
struct Probe {
  Range range;
  Window window;
  int at;
  Cost guess;  // at the cost of its two sides
};

class Node {
 public:
  const View& view;
  const Ask ask;
  bool is_watched = false;  // someone wants its bound to rise evenly

  Node(const View& rows, const Ask& asked, Answer known, Cost cut_cost, bool spread)
      : view(rows), ask(asked), best_(std::move(known)), cut_cost_(cut_cost), spread_(spread) {}

  Cost cost() const {
    const std::lock_guard lock(mutex_);
    return best_.cost;
  }
  Cost bar() const { return ask.aim.bar(cost()); }

  bool is_settled() const {
    const std::lock_guard lock(mutex_);
    return best_.meets(ask.aim);
  }

  // The best tree, and the bound that is proven by now.
  Answer answer() const {
    const std::lock_guard lock(mutex_);
    Answer answer = best_;
    if (!is_last_) return answer;
    Cost low = std::min(low_, best_.cost);
    for (const Range& range : ranges_) low = std::min(low, (spread_ ? range.bound() : 0) + cut_cost_);
    answer.low = std::max(answer.low, low);
    return answer;
  }

  void offer(const Answer& tree) {
    const std::lock_guard lock(mutex_);
    // The search drops limits that no tree below the bar can reach, but a dearer tree may pass them.
    const auto [size, depth] = taken_by(tree.shape);
    if (tree.cost < best_.cost && size <= ask.budget.size && depth <= ask.budget.depth)
      best_ = {best_.low, tree.cost, tree.shape};
  }

  // Notes a bound for some of the trees. That of the node is the least, once all trees are covered.
  void cover(Cost low) {
    const std::lock_guard lock(mutex_);
    low_ = std::min(low_, low);
  }

  // `wholes` are the answers for all of the node's rows within each side's budget.
  void add_line(const Column& column, Budget left, Budget right, const Answer& left_whole,
                const Answer& right_whole) {
    Line& line = lines_.emplace_back(Line{&column, {left, right}});
    ranges_.push_back({&line,
                       {0, {0, right_whole.low}, right_whole.cost},
                       {column.size(), {left_whole.low, 0}, left_whole.cost}});
  }

  // No more lines will come.
  void seal() { is_last_ = true; }

  bool has_ranges() const {
    const std::lock_guard lock(mutex_);
    return !ranges_.empty() && !best_.meets(ask.aim);
  }

  // The next cut for a thread that tried `last` before, unless all open ranges are taken.
  std::optional<Probe> take(const std::optional<Probe>& last, Counters& counters) {
    const std::lock_guard lock(mutex_);
    while (!best_.meets(ask.aim)) {
      const Cost room = ask.aim.bar(best_.cost) - cut_cost_;
      const auto range =
          std::ranges::min_element(ranges_, {}, [&](const Range& r) { return turn(r, last, room); });
      if (range == ranges_.end() || range->is_taken) break;
      const Window cuts = range->cuts(ask.least);
      const Window window = spread_ && !cuts.is_empty() ? range->open(cuts, room) : cuts;
      if (!window.is_empty()) {
        range->is_taken = true;
        // Under a least leaf, the new mark holds only within the window.
        if (ask.least.binds() && window != cuts) low_ = std::min(low_, room + cut_cost_);
        const Cost guess =
            std::min({range->low.guess, range->high.guess, range->is_untried() ? first_guess_ : kEndless});
        return Probe{*range, window, choose(*range, window), guess};
      }
      if (!cuts.is_empty()) {
        ++counters.neighbour_bound;
        const Cost alone = range->bound(cuts.first, kLeft) + range->bound(cuts.last, kRight);
        low_ = std::min(low_, std::max(room, alone) + cut_cost_);
      }
      ranges_.erase(range);
    }
    return std::nullopt;
  }

  // Splits the probe's range at its mark.
  void record(const Probe& probe, const Mark& mark) {
    const std::lock_guard lock(mutex_);
    const auto range = std::ranges::find_if(ranges_, [&](const Range& r) {
      return r.line == probe.range.line && r.low.at == probe.range.low.at && r.high.at == probe.range.high.at;
    });
    if (range->is_close_call) {
      ranges_.erase(range);
      return;
    }
    if (range->is_untried()) first_guess_ = range->line->guess = mark.guess;
    *range = {range->line, probe.range.low, mark};
    ranges_.push_back({probe.range.line, mark, probe.range.high});
  }

  // Leaves a close call for the end, when a cheaper tree has most likely ruled it out.
  void put_off(const Probe& probe, Cost left, Cost right) {
    const std::lock_guard lock(mutex_);
    ranges_.push_back({probe.range.line, {probe.at - 1, {left, 0}}, {probe.at + 1, {0, right}}, true});
  }

 private:
  // Each line is tried once, and then the least bound goes first. But a grid pays for each row that changes
  // sides, so with grids a thread stays near its last cut.
  std::tuple<int, Cost, Cost, int> turn(const Range& range, const std::optional<Probe>& last,
                                        Cost room) const {
    if (range.is_taken) return {4, 0, 0, 0};
    if (range.is_close_call) return {3, range.bound(), 0, 0};
    const bool is_near = last && last->range.line == range.line;
    const bool deep = std::max(range.line->budgets[kLeft].depth, range.line->budgets[kRight].depth) > 2;
    if (range.is_untried()) return {0, 1, kEndless, 0};
    if (deep) return {1, range.bound(), 0, 0};
    const int distance = is_near ? std::abs((range.low.at + range.high.at) / 2 - last->at) : 0;
    return {is_watched && range.bound() < room - room / 4 ? 1 : 2, !is_near, range.line->guess, distance};
  }

  int choose(const Range& range, Window window) const {
    const Column& column = range.column();
    if (range.is_untried() && column.favourite >= window.first && column.favourite <= window.last)
      return column.favourite;
    // Beside a leaf, the cut that gives the leaf the most rows bounds the other side for the whole window.
    if (!ask.least.binds() && range.line->is_leaf(kLeft) != range.line->is_leaf(kRight))
      return range.line->is_leaf(kLeft) ? window.last : window.first;
    const int middle = (window.first + window.last) / 2;
    const int before = column.cut_until(middle), after = column.cut_from(middle);
    return middle - before < after - middle ? before : after;
  }

  mutable std::mutex mutex_;
  Answer best_;
  Cost low_ = kEndless, cut_cost_, first_guess_ = kEndless;
  bool spread_, is_last_ = false;
  std::list<Line> lines_;
  std::vector<Range> ranges_;
};

}  // namespace mintree::bins
