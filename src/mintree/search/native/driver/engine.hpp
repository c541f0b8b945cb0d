// Finds the cheapest tree of one table within a budget, and keeps what it learns from question to question.
//
// This folder is the driver that `bins` and `bitsets` share. A kernel splits rows, tries the root cuts of a
// set of rows, and solves the last two levels. Its class has
//   Kernel(Context&, std::size_t bytes, int threads)
//   Cost solve(Budget, Cost limit, Stop&)
// `solve` offers the incumbent the cheapest tree within the budget, if that costs less than `limit`. It
// returns a lower bound. For a budget below the question's it may settle for less.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "driver/budgets.hpp"
#include "driver/context.hpp"

namespace mintree {

template <class Kernel>
class Engine {
 public:
  Engine(Problem problem, const Switches& switches, std::size_t bytes, int threads)
      : context_{Instance(std::move(problem)), switches, std::vector<Counters>(threads)},
        kernel_(context_, bytes, threads),
        leaf_(instance().leaf_of(all_rows(instance().table))),
        forced_(std::reduce(instance().forced.begin(), instance().forced.end())) {}
  Engine(const Engine&) = delete;  // the kernel refers to the context

  std::map<std::string, std::int64_t> counters() const {
    std::map<std::string, std::int64_t> sums;
    for (const Counters& counted : context_.counters)
      for (std::size_t i = 0; i < counted.size(); ++i) sums[kTechniques[i]] += counted[i];
    return sums;
  }

  void minimise(const Question& question, Stop& stop) {
    Incumbent incumbent(instance(), question);
    context_.incumbent = &incumbent;
    try {
      search(incumbent, stop);
    } catch (const Enough&) {
      return;
    }
  }

 private:
  const Instance& instance() const { return context_.instance; }

  void search(Incumbent& incumbent, Stop& stop) {
    const Budget goal = incumbent.question.budget;
    Cost low =
        leaf_.bound(goal.size, instance().cut_cost, forced_, instance().weight_of(instance().min_leaf));
    const auto prove = [&](Cost bound) {
      incumbent.offer({low = std::max(low, bound), leaf_.cost()});
      incumbent.report();
    };
    prove(low);
    for (const Budget smaller : smaller_budgets(instance(), goal)) {
      if (low >= incumbent.cutoff()) return;
      kernel_.solve(smaller, incumbent.cutoff(), stop);
      incumbent.report();
    }
    // Under a price the limit rises in steps, each of a few times the work of the last. Each proves a bound.
    Cost rise = is_bounded_by_price(instance(), goal) ? instance().cut_cost : kEndless;
    for (std::int64_t last_work = 0; low < incumbent.cutoff();) {
      const std::int64_t start = stop.work();
      prove(kernel_.solve(goal, std::min(low + rise, incumbent.cutoff()), stop));
      const std::int64_t work = stop.work() - start;
      if (work < kLeastGrowth * std::exchange(last_work, work) && rise < low / kLeastSteps) rise *= 2;
    }
  }

  // The rise doubles after a step whose work grew less than this, until it is that part of the bound.
  static constexpr int kLeastGrowth = 3, kLeastSteps = 4;

  Context context_;
  Kernel kernel_;
  Loss leaf_;  // of all rows
  Cost forced_;
};

}  // namespace mintree
