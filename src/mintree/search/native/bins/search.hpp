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
#include "bins/node.hpp"
#include "bins/shallow.hpp"

namespace mintree::bins {

inline constexpr int kUnlimited = std::numeric_limits<int>::max();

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
    const Set set = set_of(view, view.by_rank(0));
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

  Set set_of(const View& view, std::span<const View::Item> items) const {
    Set set{std::vector<Word>(words_for(problem_.table.rows))};
    for (const View::Item item : items) {
      const View::Row& row = view.rows[item.row];
      set.words[static_cast<unsigned>(row.id) / kWordBits] |= Word{1}
                                                              << (static_cast<unsigned>(row.id) % kWordBits);
      set.weight += row.weight;
    }
    set.weight *= problem_.error_cost;
    return set;
  }

  // The most cuts that a tree below the bar can pay for.
  int affordable(Cost bar) const {
    return problem_.cut_cost
               ? static_cast<int>(std::clamp<Cost>((bar - 1) / problem_.cut_cost, 0, kUnlimited))
               : kUnlimited;
  }

  bool is_shallow(const Ask& ask, const Answer& answer) const {
    return switches_.depth_two && (ask.budget.depth <= 2 || affordable(ask.aim.bar(answer.cost)) <= 2);
  }

  void solve_shallow(int column, int at, Side side, Ask ask, Answer& answer) {
    const int most = std::max(1, affordable(ask.aim.bar(answer.cost)));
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
    const bool can_cut = view.width() && ask.budget.size && (ask.least <= 1 || view.count / 2 >= ask.least);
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
    std::ranges::stable_sort(columns, std::greater{}, &Column::purity);
    return columns;
  }

  // Even shares come first: they are the cheapest, and their trees bound the rest.
  void try_shares(Node& node, Cut hint, const Runner& runner) {
    const View& view = node.view;
    const int most = std::min(view.size() - 1, affordable(node.bar()));
    const int depth = node.ask.budget.depth, size = node.ask.budget.size;
    // A limit that no tree below the bar can reach need not be shared.
    const bool is_free = size >= most || !node.ask.budget.limits_size();
    const Budget free =
        Budget::of(kUnlimited, problem_.cut_cost && depth >= most ? kUnlimited : std::min(depth, most) - 1);
    const int last = is_free ? 0 : Budget::of(size - 1, depth - 1).size;
    std::vector<Column> columns;
    for (int more = is_free ? 0 : size / 2; more <= last; ++more) {
      const Budget small = is_free ? free : Budget::of(size - 1 - more, depth - 1),
                   large = is_free ? free : Budget::of(more, depth - 1);
      if (more == 1 && depth > 2) {
        node.cover(try_smaller(node, {3, 2}).low);
        continue;
      }
      Answer wholes[2];
      if (free.depth == kUnlimited && is_free) {
        if (depth > 2) try_smaller(node, {3, 2});
      } else {
        wholes[0] = try_smaller(node, small);
        wholes[1] = small == large ? wholes[0] : try_smaller(node, large);
      }
      if (node.is_settled()) return;
      if (columns.empty()) columns = promising_columns(view, hint);
      for (Column& column : columns) {
        if (!small.size) column.add_leaves(problem_, view);
        node.add_line(column, small, large, wholes[0], wholes[1]);
        if (small != large) node.add_line(column, large, small, wholes[1], wholes[0]);
      }
      if (more == last) node.seal();
      runner(node);
    }
  }

  // Solves the node's own rows within less than its budget, for a first tree and a bound.
  Answer try_smaller(Node& node, Budget budget) {
    if (node.is_settled()) return {};
    const Cost bar = node.bar();
    const Aim aim{.limit = bar + bar / 2, .need = bar, .share = share(budget)};
    const Answer answer = solve(node.view, {budget, node.ask.least, aim});
    node.offer(answer);
    return answer;
  }

  double share(Budget budget) const {
    return !switches_.tolerance ? 0 : budget.depth > 2 ? kDeepShare : kShallowShare;
  }

  // First bounds both sides well enough to rule out the cuts nearby, then settles the cut itself if need be.
  void try_cut(Node& node, const Probe& probe) {
    const auto& [range, window, at, guess] = probe;
    const Line& line = *range.line;
    const Column& column = range.column();
    const int least = node.ask.least;
    const bool spread = switches_.neighbour_bound;
    stop_->tick(1 + node.view.size() / 256);
    const auto room = [&] { return node.bar() - problem_.cut_cost; };
    Answer sides[2];
    for (const Side side : {kLeft, kRight}) {
      if (spread || line.is_leaf(side)) sides[side].low = range.bound(at, side);
      if (line.is_leaf(side)) sides[side].cost = sides[side].low;
    }
    // The quicker side goes first, so that the other knows how much it has to prove.
    const bool left_first =
        std::pair(line.budgets[kLeft], at) < std::pair(line.budgets[kRight], column.size() - at);
    const Side first = left_first ? kLeft : kRight, order[] = {first, other(first)};
    const auto ask_side = [&](Side side, int side_least, Aim aim, bool rough) {
      const Cut hint = (at - range.low.at < range.high.at - at ? range.low : range.high).hints[side];
      solve_side(node, column.index, at, side, {line.budgets[side], side_least, aim, rough}, hint,
                 sides[side]);
    };
    const auto offer = [&] {
      const Cost cost = sides[kLeft].cost + sides[kRight].cost + problem_.cut_cost;
      if (cost < node.answer().cost)
        node.offer({0, cost, join(node.view.cut(column.index, at), sides[kLeft].shape, sides[kRight].shape)});
    };
    // A side's bound serves the cuts that give it more rows, up to the end of the window.
    const auto far_end = [&](Side side) { return side == kLeft ? probe.window.last : probe.window.first; };
    const auto limit = [&](Side side) {
      return room() - (spread && far_end(side) != probe.at ? probe.range.bound(far_end(side), other(side))
                                                           : sides[other(side)].low);
    };
    bool is_relaxed[2] = {};
    for (const Side side : order) {
      if (line.is_leaf(side)) continue;
      const std::int64_t gain = column.count(std::min(at, far_end(side)), std::max(at, far_end(side)));
      const int side_least = static_cast<int>(std::max<std::int64_t>(1, least - gain));
      is_relaxed[side] = side_least < least;
      Aim aim{.limit = limit(side)};
      if (side != first) {
        aim.need = room() - sides[first].low;
        aim.share = share(line.budgets[side]);
      } else if (switches_.tolerance && guess < kEndless) {
        aim.slack = std::max<Cost>(0, static_cast<Cost>(static_cast<double>(guess - room()) * kFirstShare));
      }
      ask_side(side, side_least, aim, true);
    }
    Mark mark{at,
              {sides[kLeft].low, sides[kRight].low},
              std::min(kEndless, sides[kLeft].cost + sides[kRight].cost)};
    for (const Side side : order) {
      if (sides[side].shape) mark.hints[side] = sides[side].shape->cut;
      if (is_relaxed[side]) sides[side] = {sides[side].low};
    }
    offer();
    for (const Side side : order) {
      if (line.is_leaf(side) || sides[kLeft].low + sides[kRight].low >= room()) continue;
      const Cost need = room() - sides[other(side)].low;
      ask_side(side, least,
               {.limit = is_relaxed[side] ? need : std::max(need, limit(side)),
                .need = need,
                .share = share(line.budgets[side])},
               false);
      if (!is_relaxed[side]) mark.lows[side] = sides[side].low;
    }
    offer();
    node.cover(sides[kLeft].low + sides[kRight].low + problem_.cut_cost);
    node.record(probe, mark);
  }

  void solve_side(const Node& node, int column, int at, Side side, const Ask& ask, Cut hint, Answer& answer) {
    if (answer.meets(ask.aim)) return;
    const auto items = node.view.part(column, at, side);
    const bool is_remembered = node.ask.budget.limits_size() || ask.budget.depth > 2 || !switches_.depth_two;
    const Set set = is_remembered ? set_of(node.view, items) : Set{};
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
