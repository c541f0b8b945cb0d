// One thread's branch and bound for the cheapest tree of a view, within a budget.
#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "bins/recent_sets.hpp"
#include "bins/trial.hpp"
#include "common/too_deep.hpp"
#include "driver/budgets.hpp"
#include "driver/cache.hpp"

namespace mintree::bins {

// `LastLevels` answers depth 2 or less for the sides of a view's cuts, as AnyDepthTwo does for errors.
template <class LastLevels>
class Search {
 public:
  using Answers = Cache<Answer, Step>;
  using Runner = std::function<void(Node&)>;  // tries a node's open intervals until none is left

  Search(Context& context, Answers& cache, int thread, std::size_t bytes)
      : context_(context),
        instance_(context.instance),
        switches_(context.switches),
        counters_(context.counters[thread]),
        cache_(cache),
        thread_(thread),
        grid_bytes_(bytes / 2),
        recent_(instance_, bytes / 2) {}
  Search(const Search&) = delete;

  void start(const View& view, Stop& stop, bool reload) {
    stop_ = &stop;
    if (reload) depth_two(view).turn_to(view);
  }

  // Improves `answer` for all rows of a view.
  Answer solve(const View& view, const Query& query, Answer answer = {}, const Runner& runner = {}) {
    with_memory(view, view.by_rank(0), view.path, query, answer,
                [&] { expand(view, query, answer, runner); });
    return answer;
  }

  // Tries the node's cuts, beside any other threads. `after` runs after each.
  void try_cuts(Node& node, const std::function<void()>& after = {}) {
    constexpr int kWaitMicroseconds = 100;
    for (std::optional<Probe> last; node.has_intervals(); context_.checkpoint(thread_)) {
      if (auto probe = node.take(last, counters_)) {
        try_cut(node, *probe);
        last = probe;
        if (after) after();
      } else if (node.has_intervals()) {
        std::this_thread::sleep_for(std::chrono::microseconds(kWaitMicroseconds));
        stop_->tick(kWaitMicroseconds);
      }
    }
  }

 private:
  static constexpr std::size_t kMostLevels = 500;  // which a thread's stack holds

  // Each level has its own grids. Deeper levels have fewer rows, and the shares of all levels add up to 1.
  LastLevels& depth_two(const View& view) {
    if (view.path.size() > kMostLevels) throw TooDeep{};
    for (std::size_t level = depth_twos_.size(); level <= view.path.size(); ++level)
      depth_twos_.emplace_back(instance_, switches_, grid_bytes_ / ((level + 1) * (level + 2)), counters_);
    return depth_twos_[view.path.size()];
  }

  // Runs `search` for the rows that `path` leads to, unless the cache or a recent set answers the query.
  void with_memory(const View& view, std::span<const View::Item> items, std::span<const Step> path,
                   const Query& query, Answer& answer, auto&& search) {
    const Precision& precision = query.precision;
    RowSet set = view.set_of(items, instance_);
    Key key{0, static_cast<int>(items.size()), query.budget, !query.min_leaf.binds()};
    for (int i = 0; i < std::ssize(set.words); ++i) key.hash += hash_word(set.words[i], i);
    const auto obeys = [&](Answers::Path steps) { return view.obeys(items, steps, instance_.table); };
    const bool is_cached = switches_[kErrorCache] && (key.is_relaxed || query.min_leaf == instance_.min_leaf);
    if (is_cached && cache_.find(key, obeys, answer)) counters_[kErrorCache] += precision.is_met_by(answer);
    if (switches_[kSimilarityBound] && !precision.is_met_by(answer)) {
      answer.low = recent_.bound(set, query.budget, answer.low, precision.cutoff(answer.cost));
      counters_[kSimilarityBound] += precision.is_met_by(answer);
    }
    if (precision.is_met_by(answer)) return;
    const std::int64_t start = stop_->work();
    search();
    if (is_cached) cache_.add(key, path, obeys, answer, stop_->work() - start);
    if (switches_[kSimilarityBound] && key.is_relaxed) recent_.add(std::move(set), query.budget, answer.low);
  }

  // Solves one side of a cut with the view's grid, if no tree below the cutoff has more than two levels.
  bool solve_by_grid(const View& view, int column, int at, Side side, Query query, Answer& answer) {
    const int most = std::max(1, instance_.affordable_cuts(query.precision.cutoff(answer.cost)));
    if (!switches_[kDepthTwo] || (query.budget.depth > 2 && most > 2)) return false;
    const Cost known = answer.low,
               larger = most < query.budget.size ? (most + 1) * instance_.cut_cost : kEndless;
    query.budget = Budget::of(std::min(most, query.budget.size), query.budget.depth);
    depth_two(view).solve(column, at, side, query, answer, *stop_);
    answer.low = std::max(known, std::min(answer.low, larger));
    return true;
  }

  void expand(const View& view, const Query& query, Answer& answer, const Runner& runner = {}) {
    ++counters_[kNodes];
    stop_->tick(4);
    if (view.leaf.cost() <= answer.cost) answer = {answer.low, view.leaf.cost()};
    const bool can_cut = view.width() && query.min_leaf.fits_twice_in({view.count, view.leaf.weight()});
    if (!can_cut) {  // the leaf is the only tree, and a grid needs a column
      answer.low = std::max(answer.low, answer.cost);
      return;
    }
    answer.low = std::max(answer.low, view.leaf.bound(query.budget.size, instance_.cut_cost, view.forced,
                                                      instance_.weight_of(query.min_leaf)));
    if (query.precision.is_met_by(answer) || solve_by_grid(view, 0, 0, kRight, query, answer)) return;
    Node node(view, query, std::move(answer), instance_.cut_cost, switches_[kNeighbourBound]);
    try_shares(node, runner ? runner : [this](Node& open) { try_cuts(open); });
    answer = node.answer();
  }

  std::vector<Column> promising_columns(const View& view) const {
    std::vector<Column> columns;
    columns.reserve(view.width());
    for (int index = 0; index < view.width(); ++index) {
      stop_->tick(1 + view.size() / 256);
      columns.emplace_back(instance_, view, index);
    }
    std::ranges::sort(columns, {},
                      [](const Column& column) { return std::pair(-column.promise, column.index); });
    return columns;
  }

  void try_shares(Node& node, const Runner& runner) {
    const View& view = node.view;
    const Shares shares(instance_, node.query.budget, view.size(), node.cutoff());
    const int depth = node.query.budget.depth;
    std::vector<Column> columns;
    for (int share = shares.first; share <= shares.last; ++share) {
      const Budget small = shares.small(share), large = shares.large(share);
      if (share == 1 && depth > 2) {  // a stump on each side
        node.cover(try_smaller(node, {3, 2}, false).low);
        continue;
      }
      Answer wholes[2];
      if (shares.are_unlimited()) {
        try_smaller(node, {3, 2});
      } else {
        wholes[0] = try_smaller(node, small);
        wholes[1] = small == large ? wholes[0] : try_smaller(node, large);
      }
      if (node.is_settled()) return;
      if (columns.empty()) columns = promising_columns(view);
      const bool forecasts =
          switches_[kForecast] && small == large && can_forecast(node.query, node.cutoff(), wholes[0]);
      const auto errors = forecasts ? errors_by_row(instance_, view, wholes[0].tree) : std::vector<Cost>{};
      for (Column& column : columns) {
        column.expect(errors);
        stop_->tick(view.size() / 256);
        if (!small.size) column.add_leaves(instance_, view);
        node.add_family(column, small, large, wholes[0], wholes[1]);
        if (small != large) node.add_family(column, large, small, wholes[1], wholes[0]);
      }
      if (share == shares.last) node.seal();
      runner(node);
    }
  }

  // Solves the node's own rows within less than its budget, for a first tree and a bound.
  Answer try_smaller(Node& node, Budget budget, bool may_round = true) {
    if (node.is_settled()) return {};
    const Answer answer =
        solve(node.view, {budget, node.query.min_leaf, beyond(node.cutoff(), switches_), may_round});
    node.offer(answer);
    return answer;
  }

  void try_cut(Node& node, const Probe& probe) {
    stop_->tick(1 + node.view.size() / 256);
    Trial(node, probe, switches_, instance_.cut_cost).run([&](Side side, const Query& query, Answer& answer) {
      if (query.precision.is_met_by(answer)) return;
      solve_side(node, probe.interval.column().index, probe.at, side, query, answer);
      counters_[kTolerance] += switches_[kTolerance] && !answer.settles(query.precision.limit);
    });
  }

  void solve_side(const Node& node, int column, int at, Side side, const Query& query, Answer& answer) {
    const View& view = node.view;
    // A grid answers the sides of a full tree sooner than their sets could be made and looked up.
    const bool is_quick = !node.query.budget.limits_size() && query.budget.depth <= 2;
    if (is_quick && solve_by_grid(view, column, at, side, query, answer)) return;
    std::vector<Step> path = view.path;
    path.push_back({view.cut(column, at), side});
    with_memory(view, view.part(column, at, side), path, query, answer, [&] {
      if (solve_by_grid(view, column, at, side, query, answer)) return;
      const View part(instance_, view, view.part(column, at, side), path, *stop_);
      depth_two(part).turn_to(part);
      expand(part, query, answer);
    });
  }

  Context& context_;
  const Instance& instance_;
  const Switches& switches_;
  Counters& counters_;
  Answers& cache_;
  int thread_;
  std::size_t grid_bytes_;
  RecentSets recent_;
  std::deque<LastLevels> depth_twos_;  // by level
  Stop* stop_ = nullptr;
};

}  // namespace mintree::bins
