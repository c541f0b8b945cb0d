// One thread's branch and bound for the cheapest tree within a budget of cuts and levels.
#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <limits>
#include <thread>
#include <utility>
#include <vector>

#include "bins/memory.hpp"
#include "bins/shallow.hpp"
#include "bins/shares.hpp"
#include "bins/trial.hpp"

namespace mintree::bins {

class Search {
 public:
  using Runner = std::function<void(Node&)>;  // tries a node's open ranges until none is left
  Counters counters;

  Search(const Problem& problem, const Switches& switches, std::size_t bytes)
      : problem_(problem),
        switches_(switches),
        grid_bytes_(bytes / 2),
        memory_(problem, switches, bytes / 2, counters) {}
  Search(const Search&) = delete;

  // Starts work on a new view at the top.
  void begin(const View& view, Stop& stop) {
    level_ = 0;
    shallow().turn_to(view);
    resume(stop);
  }
  void resume(Stop& stop) { stop_ = &stop; }

  // For all rows of the view at the current level.
  Answer solve(const View& view, const Ask& ask, Answer answer = {}, const Runner& runner = {}) {
    const Set set = memory_.set_of(view, view.by_rank(0));
    memory_.recall(set, ask, answer);
    if (answer.meets(ask.aim)) return answer;
    answer = expand(view, ask, std::move(answer), {}, runner);
    memory_.add(set, ask, answer);
    return answer;
  }

  // Tries the node's cuts, beside any other threads. `after` runs after each.
  void work(Node& node, const std::function<void()>& after = {}) {
    for (std::optional<Probe> last; node.has_ranges();) {
      if (auto probe = node.take(last, counters)) {
        try_cut(node, *probe);
        last = probe;
        if (after) after();
      } else if (node.has_ranges()) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        stop_->check();
      }
    }
  }

 private:
  // Deeper levels have fewer rows, and the shares of all levels add up to 1.
  Shallow& shallow() {
    while (shallows_.size() <= level_) {
      const std::size_t level = shallows_.size();
      shallows_.emplace_back(problem_, switches_, grid_bytes_ / ((level + 1) * (level + 2)), counters);
    }
    return shallows_[level_];
  }

  bool is_shallow(const Ask& ask, const Answer& answer) const {
    return switches_.depth_two &&
           (ask.budget.depth <= 2 || affordable(problem_, ask.aim.bar(answer.cost)) <= 2);
  }

  void solve_shallow(int column, int at, Side side, Ask ask, Answer& answer) {
    const int most = std::max(1, affordable(problem_, ask.aim.bar(answer.cost)));
    const Cost known = answer.low,
               beyond = most < ask.budget.size ? (most + 1) * problem_.cut_cost : kEndless;
    ask.budget = Budget::of(std::min(most, ask.budget.size), ask.budget.depth);
    shallow().solve(column, at, side, ask, answer, *stop_);
    answer.low = std::max(known, std::min(answer.low, beyond));
  }

  Answer expand(const View& view, const Ask& ask, Answer answer, Cut hint, const Runner& runner = {}) {
    ++counters.nodes;
    stop_->tick(4);
    const Cost leaf = unnamed_weight(view.class_weights, 0) * problem_.error_cost,
               floor = view.floor * problem_.error_cost;
    if (leaf <= answer.cost) answer = {answer.low, leaf};
    const bool can_cut =
        view.width() && ask.budget.size && ask.least.fits_twice_in({view.count, view.weight});
    const Cost unnamed = unnamed_weight(view.class_weights, ask.budget.size) * problem_.error_cost;
    answer.low =
        std::max(answer.low, can_cut ? std::min(leaf, std::max(floor, unnamed) + problem_.cut_cost) : leaf);
    if (answer.meets(ask.aim)) return answer;
    if (is_shallow(ask, answer)) {
      solve_shallow(0, 0, kRight, ask, answer);
      return answer;
    }
    Node node(view, ask, std::move(answer), problem_.cut_cost, switches_.neighbour_bound);
    try_shares(node, hint, runner ? runner : [this](Node& open) { work(open); });
    return node.answer();
  }

  std::vector<Column> promising_columns(const View& view, Cut hint) const {
    std::vector<Column> columns;
    columns.reserve(view.width());
    for (int index = 0; index < view.width(); ++index) {
      stop_->tick(1 + view.size() / 256);
      Column& column = columns.emplace_back(problem_, view, index);
      if (view.columns[index] != hint.column) continue;
      column.favourite = column.position_after(hint.rank);
      column.purity = std::numeric_limits<double>::infinity();
    }
    std::ranges::sort(columns, {},
                      [](const Column& column) { return std::pair(-column.purity, column.index); });
    return columns;
  }

  // Even shares come first: they are the cheapest, and their trees bound the rest.
  void try_shares(Node& node, Cut hint, const Runner& runner) {
    const View& view = node.view;
    const Shares shares(problem_, node.ask.budget, view.size(), node.bar());
    const int depth = node.ask.budget.depth;
    std::vector<Column> columns;
    for (int share = shares.first; share <= shares.last; ++share) {
      const Budget small = shares.small(share), large = shares.large(share);
      if (share == 1 && depth > 2) {  // a stump on each side
        node.cover(try_smaller(node, {3, 2}, false).low);
        continue;
      }
      Answer wholes[2];
      if (shares.are_unlimited()) {
        if (depth > 2) try_smaller(node, {3, 2});
      } else {
        wholes[0] = try_smaller(node, small);
        wholes[1] = small == large ? wholes[0] : try_smaller(node, large);
      }
      if (node.is_settled()) return;
      if (columns.empty()) columns = promising_columns(view, hint);
      for (Column& column : columns) {
        stop_->tick(view.size() / 256);
        if (!small.size) column.add_leaves(problem_, view);
        node.add_line(column, small, large, wholes[0], wholes[1]);
        if (small != large) node.add_line(column, large, small, wholes[1], wholes[0]);
      }
      if (share == shares.last) node.seal();
      runner(node);
    }
  }

  // Solves the node's own rows within less than its budget, for a first tree and a bound.
  Answer try_smaller(Node& node, Budget budget, bool rough = true) {
    if (node.is_settled()) return {};
    const Cost bar = node.bar();
    const Aim aim{.limit = bar + bar / 2, .need = bar, .share = switches_.share(budget)};
    const Answer answer = solve(node.view, {budget, node.ask.least, aim, rough});
    node.offer(answer);
    return answer;
  }

  void try_cut(Node& node, const Probe& probe) {
    stop_->tick(1 + node.view.size() / 256);
    Trial(node, probe, switches_, problem_.cut_cost)
        .run([&](Side side, const Ask& ask, Cut hint, Answer& answer) {
          solve_side(node, probe.range.column().index, probe.at, side, ask, hint, answer);
        });
  }

  void solve_side(const Node& node, int column, int at, Side side, const Ask& ask, Cut hint, Answer& answer) {
    if (answer.meets(ask.aim)) return;
    const auto items = node.view.part(column, at, side);
    // A grid answers the sides of a full tree sooner than their sets could be made and looked up.
    const bool is_remembered = node.ask.budget.limits_size() || ask.budget.depth > 2 || !switches_.depth_two;
    const Set set = is_remembered ? memory_.set_of(node.view, items) : Set{};
    if (is_remembered) memory_.recall(set, ask, answer);
    if (answer.meets(ask.aim)) return;
    if (is_shallow(ask, answer)) {
      solve_shallow(column, at, side, ask, answer);
    } else {
      const View view(node.view, items, *stop_);
      ++level_;
      shallow().turn_to(view);
      answer = expand(view, ask, std::move(answer), hint);
      --level_;
    }
    counters.tolerance += switches_.tolerance && answer.low < std::min(answer.cost, ask.aim.limit);
    if (is_remembered) memory_.add(set, ask, answer);
  }

  const Problem& problem_;
  const Switches& switches_;
  std::size_t grid_bytes_;
  Memory memory_;
  std::deque<Shallow> shallows_;  // one for each level of views
  std::size_t level_ = 0;
  Stop* stop_ = nullptr;
};

}  // namespace mintree::bins
