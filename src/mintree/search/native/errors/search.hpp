// Branch and bound for the fewest errors within a budget of cuts and levels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "common/stop.hpp"
#include "errors/depth_two.hpp"
#include "errors/memory.hpp"
#include "errors/neighbours.hpp"
#include "errors/one_cut.hpp"

namespace mintree::errors {

struct Switches {
  bool depth_two, neighbour_bound, similarity_bound, error_cache;
};

struct Counters {
  std::int64_t nodes = 0, depth_two = 0, neighbour_bound = 0, similarity_bound = 0, error_cache = 0;
};

class Search {
 public:
  using OnAnswer = std::function<void(const Answer&)>;
  Counters counters;

  Search(const Data& data, Switches switches, std::size_t bytes, Stop& stop)
      : data_(data), switches_(switches), stop_(stop), memory_(bytes / 2), depth_two_(bytes / 8) {}

  // The fewest errors on `view`, whose rows are `set`, if they are below `limit`; else a bound of `limit` or
  // more. `on_better` hears of better trees as they are found.
  Answer solve(const View& view, const Set& set, Budget budget, int limit, const OnAnswer& on_better = {}) {
    Node node{view, set, budget, limit, recall(set, view.weight, budget, limit), on_better};
    if (!node.best.settles(limit)) expand(node);
    return node.best;
  }

 private:
  using Side = Neighbours::Side;
  static constexpr Side kLeft = Neighbours::kLeft, kRight = Neighbours::kRight;

  struct Node {
    const View& view;
    const Set& set;
    Budget budget;
    int limit;
    Answer best;
    const OnAnswer& on_better;

    int bar() const { return std::min(limit, best.errors); }  // only trees with fewer errors count
    bool is_settled() const { return best.settles(limit); }

    void offer(Answer tree) {
      if (tree.errors >= best.errors) return;
      tree.low = best.low;
      best = tree;
      if (on_better) on_better(best);
    }
  };

  // One way to share a budget between the two sides of the root.
  struct Share {
    Budget budgets[2];
    int whole[2];  // a bound for all of the node's rows, within each budget
  };

  Answer recall(const Set& set, int weight, Budget budget, int limit) {
    const Store& store = memory_[budget];
    const Answer* const cached = switches_.error_cache ? store.find(set) : nullptr;
    Answer known = cached ? *cached : Answer{};
    if (known.settles(limit)) {
      counters.error_cache += cached != nullptr;
    } else if (switches_.similarity_bound) {
      // The dearer a search would be, the further back it pays to look.
      const std::size_t entries = budget.depth < 2 ? 32 : budget.depth == 2 ? 192 : 2048;
      known.low =
          store.similarity_bound(data_, set, weight, known.low, std::min(limit, known.errors), entries);
      counters.similarity_bound += known.settles(limit);
    }
    return known;
  }

  // A tree names no more classes than it has leaves.
  static int class_bound(const View& view, Budget budget) {
    if (static_cast<int>(view.classes.size()) - 1 <= budget.size) return 0;
    std::vector<int> counts = view.counts;
    const auto unnamed = counts.end() - budget.size - 1;
    std::nth_element(counts.begin(), unnamed, counts.end());
    return std::accumulate(counts.begin(), unnamed, 0);
  }

  void expand(Node& node) {
    ++counters.nodes;
    stop_.tick(4 + static_cast<int>(node.view.sorted.size() / 256));
    node.best.low = std::max({node.best.low, node.view.floor, class_bound(node.view, node.budget)});
    node.offer({.errors = node.view.leaf_errors()});
    if (!node.is_settled()) {
      if (node.budget.size == 1) {
        node.offer(best_stump(data_, node.view, stop_));
        node.best.low = node.best.errors;
      } else if (!try_depth_two(node)) {
        try_shares(node);
      }
    }
    node.best.low = std::max(node.best.low, node.bar());
    memory_.add(node.budget, node.set, node.view.weight, node.best);
  }

  bool try_depth_two(Node& node) {
    if (!switches_.depth_two || node.budget.depth != 2) return false;
    Answer best = node.best;
    if (!depth_two_.solve(data_, node.view, node.set, node.budget.size, node.limit, best, stop_))
      return false;
    ++counters.depth_two;
    node.offer(best);
    return true;
  }

  // Even shares come first: they are the cheapest, and their trees bound the rest.
  void try_shares(Node& node) {
    const auto [size, depth] = node.budget;
    const std::vector<Column> columns = promising_columns(data_, node.view, stop_);
    for (int more = size / 2; more <= Budget::of(size - 1, depth - 1).size && !node.is_settled(); ++more) {
      const Budget small = Budget::of(size - 1 - more, depth - 1), large = Budget::of(more, depth - 1);
      if (more == 1 && depth > 2) {
        try_smaller(node, {3, 2});
        continue;
      }
      const int small_low = try_smaller(node, small);
      const int large_low = small == large ? small_low : try_smaller(node, large);
      for (const Column& column : columns) {
        try_column(node, column, {{small, large}, {small_low, large_low}});
        if (small != large) try_column(node, column, {{large, small}, {large_low, small_low}});
      }
    }
  }

  // Solves the node's own rows within less than its budget, for a first tree and a bound.
  int try_smaller(Node& node, Budget budget) {
    if (!budget.size || node.is_settled()) return 0;
    const int limit = node.bar() + slack(node, budget, kMany);
    const Answer answer = solve(node.view, node.set, budget, limit, [&](Answer tree) { node.offer(tree); });
    node.offer(answer);
    return answer.low;
  }

  // Asking for a higher bound than a threshold needs costs more, but rules out `reach` weight around it.
  static int slack(const Node& node, Budget budget, int reach) {
    return std::min(reach, budget.depth <= 2 ? node.bar() : node.bar() / 4);
  }

  void try_column(Node& node, const Column& column, const Share& share) {
    if (node.is_settled()) return;
    const int count = static_cast<int>(column.thresholds.size());
    Neighbours bounds(column.thresholds, switches_.neighbour_bound);
    for (const Side side : {kLeft, kRight})
      share.budgets[side].size ? bounds.start_with_whole(side, share.whole[side], node.view.weight)
                               : bounds.start_with_leaf(side);
    stop_.tick(1 + count / 256);
    int tried = 0;
    const auto is_open = [&](int at) { return bounds.low(at) < node.bar(); };
    std::vector<std::pair<int, int>> ranges{{0, count - 1}};
    while (!ranges.empty() && !node.is_settled()) {
      auto [first, last] = ranges.back();
      ranges.pop_back();
      while (first <= last && !is_open(first)) ++first;
      while (first < last && !is_open(last)) --last;
      if (first > last) continue;
      int at = !tried && is_open(column.favourite) ? column.favourite : (first + last) / 2;
      while (!is_open(at)) ++at;
      const int reach = std::max(bounds.distance(first, at), bounds.distance(at, last));
      try_threshold(node, column.thresholds[at], share, bounds, at, reach);
      ++tried;
      ranges.insert(ranges.end(), {{at + 1, last}, {first, at - 1}});
    }
    if (switches_.neighbour_bound) counters.neighbour_bound += count - tried;
  }

  void try_threshold(Node& node, const Threshold& threshold, const Share& share, Neighbours& bounds, int at,
                     int reach) {
    stop_.tick(1 + node.view.size() / 256);
    const auto [left, right] = node.view.part(data_, threshold.cut);
    const Set* const sets[] = {&left, &right};
    const int weights[] = {threshold.left_weight, node.view.weight - threshold.left_weight};
    Answer answers[] = {{.errors = threshold.left_errors}, {.errors = threshold.right_errors}};
    const auto limit = [&](Side side) {
      return node.bar() - bounds.low(at, side == kLeft ? kRight : kLeft) +
             slack(node, share.budgets[side], reach);
    };
    // The smaller budget is quicker to solve; of equal budgets, the heavier side is likelier to fail alone.
    const bool left_first =
        std::pair(share.budgets[kLeft], weights[kRight]) < std::pair(share.budgets[kRight], weights[kLeft]);
    const Side order[] = {left_first ? kLeft : kRight, left_first ? kRight : kLeft};
    for (const Side side : order) {
      if (!share.budgets[side].size) continue;
      answers[side] = recall(*sets[side], weights[side], share.budgets[side], limit(side));
      bounds.raise(at, side, answers[side].low);
    }
    for (const Side side : order) {
      if (bounds.low(at) >= node.bar()) return;
      answers[side].low = bounds.low(at, side);
      if (answers[side].settles(limit(side))) continue;
      const View view(data_, node.view, *sets[side]);
      Node child{view, *sets[side], share.budgets[side], limit(side), answers[side], kNobody};
      expand(child);
      answers[side] = child.best;
      bounds.raise(at, side, child.best.low);
    }
    if (bounds.low(at) < node.bar())
      node.offer({0, bounds.low(at), threshold.cut, share.budgets[kLeft], share.budgets[kRight]});
  }

  inline static const OnAnswer kNobody;

  const Data& data_;
  Switches switches_;
  Stop& stop_;
  Memory memory_;
  DepthTwo depth_two_;
};

}  // namespace mintree::errors
