// The kernel for tables with few cuts, as the driver sees it. Its threads all search the same question.
//
// The search keeps only the root of a tree. A second search, which mostly reads the cache, finds the rest.
#pragma once

#include <algorithm>
#include <cassert>
#include <deque>

#include "bitsets/search.hpp"

namespace mintree::bitsets {

class Kernel {
 public:
  // Of the spare bytes, half are for the cache and a third for the searches.
  Kernel(Context& context, std::size_t bytes, int threads)
      : context_(context), shared_(context, bytes, threads) {
    for (int thread = 0; thread < threads; ++thread) {
      const std::size_t each = (bytes - shared_.data.bytes()) / 6 / threads;
      searches_.emplace_back(shared_, each, context.counters[thread]).start(shared_.data.whole());
      builders_.emplace_back(shared_, each, context.counters[thread]);
    }
  }

  Cost solve(Budget budget, Cost limit, Stop& stop) {
    std::vector<Cost> lows(shared_.threads);
    context_.team.run(shared_.threads, stop,
                      [&](int thread, Stop& own) { lows[thread] = solve_on(thread, budget, limit, own); });
    return std::ranges::max(lows);
  }

 private:
  static constexpr int kPatience = 40;  // the work of searching, for each unit spent on building trees

  Cost solve_on(int thread, Budget budget, Cost limit, Stop& stop) {
    Incumbent& incumbent = *context_.incumbent;
    Search& search = searches_[thread];
    std::int64_t next_offer = 0;
    const auto offer = [&](const Answer& best, bool is_urgent) {
      const std::int64_t start = stop.work();
      if (best.cost >= incumbent.cutoff() || (!is_urgent && start < next_offer)) return;
      incumbent.offer({0, best.cost, build(builders_[thread], shared_.data.whole(), best, stop)});
      next_offer = stop.work() + kPatience * (stop.work() - start);
    };
    search.before_cut = [&](const Answer& best) {
      offer(best, best.cost <= incumbent.question.enough);
      context_.checkpoint(thread);
      return incumbent.cutoff();
    };
    const Answer answer = search.solve(budget, limit, stop);
    offer(answer, true);
    return answer.low;
  }

  Shape build(Search& builder, const Box& box, const Answer& answer, Stop& stop) {
    if (answer.tree.cut == kLeaf) return {};
    Shape sides[2];
    for (const Side side : {kLeft, kRight}) {
      Box part;
      shared_.data.narrow(box, 2 * answer.tree.cut + side, part);
      sides[side] =
          build(builder, part, smallest(builder, part, answer.tree.budgets[side], answer.cost, stop), stop);
    }
    return join(shared_.data.cuts[answer.tree.cut], sides[kLeft], sides[kRight]);
  }

  // The best tree, which costs `most` or less, from the first of the smaller budgets that has one as good.
  Answer smallest(Search& builder, const Box& box, Budget budget, Cost most, Stop& stop) {
    const Instance& instance = context_.instance;
    const Answer leaf{0, shared_.data.leaf_cost(box)};
    if (!budget.size || leaf.cost <= instance.cut_cost) return leaf;
    builder.start(box);
    Answer best = builder.solve(budget, most + 1, stop);
    assert(best.cost <= most);
    if (leaf.cost == best.cost) return leaf;
    const auto does_as_well = [&](Budget less) {
      const Answer smaller = builder.solve(less, best.cost + 1, stop);
      if (smaller.cost != best.cost) return false;
      best = smaller, budget = less;
      return true;
    };
    for (const Budget less : smaller_budgets(instance, budget))
      if (does_as_well(less)) break;
    // Within three levels it is cheap to find the very smallest.
    while (!instance.cut_cost && budget.depth == 3 && budget.size > 3 && does_as_well({budget.size - 1, 3}))
      continue;
    return best;
  }

  Context& context_;
  Shared shared_;
  std::deque<Search> searches_, builders_;  // by thread
};

}  // namespace mintree::bitsets
