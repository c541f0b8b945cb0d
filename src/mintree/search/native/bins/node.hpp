// The state of one query about one view: its best tree, and the intervals of root cuts that are still open.
// Several threads may work on one node.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <list>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "bins/forecast.hpp"

namespace mintree::bins {

class Node {
 public:
  const View& view;
  const Query query;
  bool is_paced = false;  // the families are closed one by one, so that `progress` rises evenly

  Node(const View& rows, const Query& asked, Answer known, Cost cut_cost, bool prunes)
      : view(rows),
        query(asked),
        precision_(asked.precision),
        best_(std::move(known)),
        cut_cost_(cut_cost),
        prunes_(prunes) {}

  Cost cost() const {
    const std::lock_guard lock(mutex_);
    return best_.cost;
  }
  Cost cutoff() const {
    const std::lock_guard lock(mutex_);
    return precision_.cutoff(best_.cost);
  }

  bool is_settled() const {
    const std::lock_guard lock(mutex_);
    return precision_.is_met_by(best_);
  }

  // The best tree, and the bound that is proven by now.
  Answer answer() const {
    const std::lock_guard lock(mutex_);
    Answer answer = best_;
    if (!is_last_) return answer;
    Cost low = std::min(low_, best_.cost);
    for (const Interval& interval : intervals_)
      low = std::min(low, (prunes_ ? interval.bound() : 0) + cut_cost_);
    answer.low = std::max(answer.low, low);
    return answer;
  }

  void offer(const Answer& found) {
    const std::lock_guard lock(mutex_);
    // The search drops limits that no tree below the cutoff can reach, but a dearer tree may pass them.
    if (found.cost < best_.cost && query.budget.holds(needs(found.tree)))
      best_.cost = found.cost, best_.tree = found.tree;
  }

  // What was ruled out stays so under a lower limit, as it does when a better tree is found.
  void lower_limit(Cost limit) {
    const std::lock_guard lock(mutex_);
    precision_.limit = std::min(precision_.limit, limit);
  }

  // The share of the families' positions that lie in no open interval.
  double progress() const {
    const std::lock_guard lock(mutex_);
    double open = 0;
    for (const Interval& interval : intervals_)
      if (!interval.is_close_call && interval.bound() + cut_cost_ < precision_.limit)
        open += interval.high.at - interval.low.at;
    return 1 - open / static_cast<double>(families_.size()) / view.size();
  }

  // Notes a bound for some of the trees. That of the node is the least, once all trees are covered.
  void cover(Cost low) {
    const std::lock_guard lock(mutex_);
    low_ = std::min(low_, low);
  }

  // `wholes` are the answers for all of the node's rows within each side's budget.
  void add_family(const Column& column, Budget left, Budget right, const Answer& left_whole,
                  const Answer& right_whole) {
    Family& family = families_.emplace_back(Family{&column, {left, right}});
    // Steps of the golden ratio mix promising columns with others, so that the first few are typical.
    constexpr unsigned kTurns = 1 << 16, kGoldenStep = 40503;
    family.turn = static_cast<int>(families_.size() * kGoldenStep % kTurns);
    intervals_.push_back({&family,
                          {0, {0, right_whole.low}, right_whole.cost},
                          {column.size(), {left_whole.low, 0}, left_whole.cost}});
  }

  // No more families will come.
  void seal() { is_last_ = true; }

  bool has_intervals() const {
    const std::lock_guard lock(mutex_);
    return !intervals_.empty() && !precision_.is_met_by(best_);
  }

  // The next cut for a thread that tried `last` before, unless all open intervals are taken.
  std::optional<Probe> take(const std::optional<Probe>& last, Counters& counters) {
    const std::lock_guard lock(mutex_);
    while (!precision_.is_met_by(best_)) {
      const Cost room = precision_.cutoff(best_.cost) - cut_cost_;
      const auto interval = std::ranges::min_element(
          intervals_, {}, [&](const Interval& r) { return priority(r, last, room); });
      if (interval == intervals_.end() || interval->is_taken) break;
      const Window cuts = interval->cuts(query.min_leaf);
      const Window window = prunes_ && !cuts.is_empty() ? interval->open(cuts, room) : cuts;
      if (!window.is_empty()) {
        interval->is_taken = true;
        // Under a least leaf, the new endpoint holds only within the window.
        if (query.min_leaf.binds() && window != cuts) low_ = std::min(low_, room + cut_cost_);
        const Cost guess = std::min(
            {interval->low.guess, interval->high.guess, interval->is_untried() ? first_guess_ : kEndless});
        Probe probe{*interval, window, guess};
        if (follow_forecast(probe, room)) {
          ++counters[kForecast];
        } else {
          probe.at = choose(*interval, window);
        }
        assert(interval->low.at < window.first && window.first <= probe.at && probe.at <= window.last &&
               window.last < interval->high.at);
        return probe;
      }
      if (!cuts.is_empty()) {
        ++counters[kNeighbourBound];
        const Cost alone = interval->bound(cuts.first, kLeft) + interval->bound(cuts.last, kRight);
        low_ = std::min(low_, std::max(room, alone) + cut_cost_);
      }
      intervals_.erase(interval);
    }
    return std::nullopt;
  }

  // Splits the probe's interval at its endpoint.
  void record(const Probe& probe, const Endpoint& endpoint) {
    const std::lock_guard lock(mutex_);
    const auto interval = std::ranges::find_if(intervals_, [&](const Interval& r) {
      return r.family == probe.interval.family && r.low.at == probe.interval.low.at &&
             r.high.at == probe.interval.high.at;
    });
    assert(interval != intervals_.end() && interval->is_taken);
    if (interval->is_close_call) {
      intervals_.erase(interval);
      return;
    }
    if (interval->is_untried()) first_guess_ = interval->family->guess = endpoint.guess;
    *interval = {interval->family, probe.interval.low, endpoint};
    intervals_.push_back({probe.interval.family, endpoint, probe.interval.high});
  }

  // Leaves a close call for the end, when a cheaper tree has most likely ruled it out.
  void put_off(const Probe& probe, Cost left, Cost right) {
    const std::lock_guard lock(mutex_);
    intervals_.push_back(
        {probe.interval.family, {probe.at - 1, {left, 0}}, {probe.at + 1, {0, right}}, true});
  }

 private:
  enum Stage { kUntried, kWeakest, kNearest, kCloseCall, kTaken };

  // Each family is tried once, and then the least bound goes first. But a grid pays for each row that changes
  // sides, so with grids a thread stays near its last cut. At the root, bounds that are a quarter short go
  // first, which finds a good tree early.
  std::tuple<Stage, Cost, Cost, int> priority(const Interval& interval, const std::optional<Probe>& last,
                                              Cost room) const {
    if (interval.is_taken) return {kTaken, 0, 0, 0};
    if (interval.is_close_call) return {kCloseCall, interval.bound(), 0, 0};
    if (is_paced) return {kWeakest, interval.family->turn, interval.bound(), 0};
    if (interval.is_untried()) return {kUntried, 0, 0, 0};
    const Family& family = *interval.family;
    if (std::max(family.budgets[kLeft].depth, family.budgets[kRight].depth) > 2)
      return {kWeakest, interval.bound(), 0, 0};
    const bool is_near = last && last->interval.family == &family;
    const int distance = is_near ? std::abs((interval.low.at + interval.high.at) / 2 - last->at) : 0;
    const bool is_weak = view.path.empty() && interval.bound() < room - room / 4;
    return {is_weak ? kWeakest : kNearest, !is_near, family.guess, distance};
  }

  int choose(const Interval& interval, Window window) const {
    const Column& column = interval.column();
    // Far below the best tree, a better one is unlikely, and an even cut rules out the most.
    const bool hopes_for_tree = precision_.cutoff(best_.cost) >= best_.cost - best_.cost / 4;
    if (hopes_for_tree && interval.is_untried() && column.favourite >= window.first &&
        column.favourite <= window.last)
      return column.favourite;
    // Beside a leaf, the cut that gives the leaf the most rows bounds the other side for the whole window.
    if (!query.min_leaf.binds() && interval.family->is_leaf(kLeft) != interval.family->is_leaf(kRight))
      return interval.family->is_leaf(kLeft) ? window.last : window.first;
    return column.nearest_cut(column.middle(window.first, window.last));
  }

  mutable std::mutex mutex_;
  Precision precision_;  // the query's, but for a lowered limit
  Answer best_;
  Cost low_ = kEndless, cut_cost_, first_guess_ = kEndless;
  bool prunes_;           // by the neighbour bound
  bool is_last_ = false;  // the intervals cover all trees that `low_` does not
  std::list<Family> families_;
  std::vector<Interval> intervals_;
};

}  // namespace mintree::bins
