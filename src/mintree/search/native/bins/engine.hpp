// One table's search, which keeps what it learns from question to question.
#pragma once

#include <algorithm>
#include <deque>
#include <new>
#include <numeric>
#include <utility>
#include <vector>

#include "bins/equal_rows.hpp"
#include "bins/report.hpp"
#include "bins/search.hpp"
#include "common/crew.hpp"

namespace mintree::bins {

class Engine {
 public:
  Engine(Problem problem, const Settings& settings)
      : problem_(std::move(problem)),
        switches_{.depth_two = settings.get("depth_two") != 0,
                  .neighbour_bound = settings.get("neighbour_bound") != 0,
                  .similarity_bound = settings.get("similarity_bound") != 0,
                  .error_cache = settings.get("error_cache") != 0,
                  .tolerance = settings.get("tolerance") != 0,
                  .bins = std::max(0, settings.get("bins", 0))} {
    const std::size_t per_thread = kBytesPerValue * problem_.table.ranks.size();
    if (settings.memory_bytes < per_thread) throw std::bad_alloc();
    const std::size_t threads =
        std::clamp<std::size_t>(settings.memory_bytes / (2 * per_thread + 1), 1, settings.threads);
    reduce_weights();
    while (searches_.size() < threads)
      searches_.emplace_back(problem_, switches_, settings.memory_bytes / threads - per_thread);
  }
  Engine(const Engine&) = delete;  // the searches refer to their sibling members

  Tally counters() const {
    Tally tally;
    for (const Search& search : searches_) {
      const Counters& counted = search.counters;
      tally["nodes"] += counted.nodes;
      tally["depth_two"] += counted.depth_two;
      tally["neighbour_bound"] += counted.neighbour_bound;
      tally["similarity_bound"] += counted.similarity_bound;
      tally["error_cache"] += counted.error_cache;
      tally["tolerance"] += counted.tolerance;
      tally["bins"] += counted.bins;
    }
    return tally;
  }

  void minimise(const Question& question, Stop& stop) {
    // Without a least leaf, a row of no weight changes nothing.
    std::vector<int> rows;
    for (const int row : question.rows)
      if (problem_.weights[row] || problem_.min_leaf.rows > 1) rows.push_back(row);
    const View view(problem_.table, equal_rows_.describe(rows), stop);
    Report report(problem_, question, std::move(rows));
    try {
      climb(view, question, report, stop);
    } catch (const Enough&) {
      return;
    }
  }

 private:
  static constexpr std::size_t kBytesPerValue = 64;  // the ranks, and the views and strips of a few levels

  // Smaller weights fit narrower lanes.
  void reduce_weights() {
    std::int64_t divisor = 0;
    for (const std::int64_t weight : problem_.weights) divisor = divisor == 1 ? 1 : std::gcd(divisor, weight);
    if (divisor <= 1) return;
    for (std::int64_t& weight : problem_.weights) weight /= divisor;
    problem_.error_cost *= divisor;
    problem_.min_leaf.weight = (problem_.min_leaf.weight + divisor - 1) / divisor;
  }

  // The budgets to solve in turn. Each takes a fraction of the next one's time, and its tree wins a tie.
  Budget step_after(Budget step, Budget goal, int rows) const {
    if (goal.depth == goal.size && goal.size < rows - 1 && !problem_.cut_cost)
      return Budget::of(step.size + 1, step.size + 1);
    // A price per cut soon binds more than the depth, and each further level would repeat the same search.
    const int depth = problem_.cut_cost && step.depth >= 4 ? goal.depth : step.depth + 1;
    return depth >= rows - 1 ? goal : Budget::of(goal.size, depth);
  }

  void climb(const View& view, const Question& question, Report& report, Stop& stop) {
    const Budget goal = question.budget;
    Answer best{.cost = unnamed_weight(view.class_weights, 0) * problem_.error_cost};
    report.tree(best);
    if (!goal.size || !view.width()) return report.bound(best.cost);
    const std::int64_t forced = std::max(view.floor, unnamed_weight(view.class_weights, goal.size));
    const Cost floor = std::min(best.cost, forced * problem_.error_cost + problem_.cut_cost);
    report.bound(floor);
    for (Search& search : searches_) search.begin(view, stop);
    for (Budget step{}; step != goal && report.cost() > floor;) {
      step = step_after(step, goal, view.size());
      const auto relay = [&](const Answer& answer) {
        report.tree(answer);
        if (step == goal) report.bound(answer.low);
      };
      const auto runner = [&](Node& node) {
        node.is_watched = step == goal && question.on_bound;
        run(node, stop, [&] { relay(node.answer()); });
      };
      // The next step starts from this one's bound for all rows, so it may exceed the question's limit.
      const Cost limit = report.cost();
      const Aim aim = step == goal ? Aim{.limit = limit}
                                   : Aim{.limit = std::min(kEndless, limit + limit / 2),
                                         .need = limit,
                                         .share = switches_.share(step)};
      best.low = floor;
      best = searches_[0].solve(view, {step, problem_.min_leaf, aim, step != goal}, best, runner);
      relay(best);
    }
  }

  void run(Node& node, Stop& stop, const std::function<void()>& relay) {
    constexpr std::size_t kFewValues = 4096;  // at depth 3, searched sooner than threads would pay off
    relay();
    if (searches_.size() == 1 || (node.ask.budget.depth <= 3 && node.view.sorted.size() < kFewValues))
      return searches_[0].work(node, relay);
    const auto job = [&](int thread, Stop& own) {
      searches_[thread].resume(own);
      searches_[thread].work(node);
    };
    Crew::run(static_cast<int>(searches_.size()), stop, job, relay);
    searches_[0].resume(stop);
  }

  Problem problem_;
  Switches switches_;
  EqualRows equal_rows_{problem_};
  std::deque<Search> searches_;
};

}  // namespace mintree::bins
