// One thread's way through a question: cheap budgets first, then the whole one, turning answers into trees.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "bitsets/news.hpp"
#include "bitsets/search.hpp"

namespace mintree::bitsets {

// Ends the search: the question has its answer.
struct Answered : std::exception {};

class Worker {
 public:
  Worker(Shared& shared, std::size_t bytes)
      : shared_(shared), data_(shared.data), search_(shared, bytes / 2), writer_(shared, bytes / 2) {}

  const Counters& counters() const { return search_.counters; }

  // `on_step` runs now and then, and after each piece of news.
  void answer(const Box& box, News& news, Stop& stop, const std::function<void()>& on_step) {
    best_ = {}, posted_ = news.bar(), next_post_ = 0;
    const auto step = [&](bool is_last) {
      if (best_.cost < posted_ && (is_last || search_.counters.nodes >= next_post_)) post(box, news, stop);
      on_step();
      if (news.is_answered) throw Answered{};
      return std::min(news.bar(), best_.cost);
    };
    const auto keep = [&](const Answer& answer) {
      if (answer.cost < best_.cost) best_ = answer;
      if (best_.cost <= news.question().enough) step(true);
    };
    search_.on_better = keep;
    search_.on_step = [&] { return step(false); };
    search_.start(box, stop);
    const Budget budget = news.question().budget;
    for (const Budget rung : rungs(budget)) keep(search_.solve(rung, std::min(news.bar(), best_.cost)));
    // Then the limit rises step by step, each of a few times the work of the last, which proves rising
    // bounds.
    Cost rise = shared_.is_bounded_by_price(budget) ? data_.cut_cost : kEndless;
    for (Cost low = 0, last_work = 0; low < std::min(news.bar(), best_.cost);) {
      const std::int64_t start = search_.counters.nodes;
      const Answer answer = search_.solve(budget, std::min({low + rise, news.bar(), best_.cost}));
      keep(answer);
      low = answer.low;
      news.prove(low);
      step(true);
      const std::int64_t work = search_.counters.nodes - start;
      if (work < 3 * std::exchange(last_work, work) && rise < low / 4) rise *= 2;
    }
    step(true);
    news.is_answered = true;
  }

 private:
  static constexpr int kPatience = 40;  // nodes of search for each one spent on writing trees

  // Budgets within `budget` that take far less work, the smallest first. Among equal costs, their trees win.
  std::vector<Budget> rungs(Budget budget) const {
    const bool is_deep = shared_.is_bounded_by_price(budget) || budget.depth > 30;
    std::vector<Budget> found;
    const auto add = [&](Budget rung) {
      if (rung.size <= budget.size && rung.depth <= budget.depth && rung != budget) found.push_back(rung);
    };
    for (int size = 0; size <= 3; ++size) add(Budget::of(size, 2));
    for (int depth = 3; depth <= (is_deep ? 0 : budget.depth); ++depth) add(Budget::of(kUnlimited, depth));
    for (int size = 3; !is_deep && budget.size == budget.depth && size <= 12; ++size) add({size, size});
    std::ranges::sort(found);
    return found;
  }

  void post(const Box& box, News& news, Stop& stop) {
    const std::int64_t start = writer_.counters.nodes;
    Tree tree;
    write(box, best_, stop, tree);
    news.post(posted_ = best_.cost, std::move(tree));
    next_post_ = search_.counters.nodes + kPatience * (writer_.counters.nodes - start);
  }

  void write(const Box& box, const Answer& answer, Stop& stop, Tree& tree) {
    if (answer.root.cut == kLeaf) {
      tree.emplace_back(kLeaf, data_.leaf(box).second);
      return;
    }
    tree.push_back(data_.cuts[answer.root.cut]);
    for (int side = 0; side < 2; ++side) {
      Box part;
      data_.narrow(box, 2 * answer.root.cut + side, part);
      write(part, leanest(part, side ? answer.root.right : answer.root.left, answer.cost, stop), stop, tree);
    }
  }

  // The best tree, which costs `most` or less, from the first rung that has one as good.
  Answer leanest(const Box& box, Budget budget, Cost most, Stop& stop) {
    const Answer leaf{{0, data_.leaf(box).first}, {}};
    if (!budget.size || leaf.cost <= data_.cut_cost) return leaf;
    writer_.start(box, stop);
    Answer best = writer_.solve(budget, most + 1);
    if (leaf.cost == best.cost) return leaf;
    const auto does_as_well = [&](Budget less) {
      const Answer lean = writer_.solve(less, best.cost + 1);
      if (lean.cost != best.cost) return false;
      best = lean, budget = less;
      return true;
    };
    for (const Budget rung : rungs(budget))
      if (rung.size && does_as_well(rung)) break;
    // Within three levels it is cheap to find the very smallest.
    while (!data_.cut_cost && budget.depth == 3 && budget.size > 3 && does_as_well({budget.size - 1, 3}))
      continue;
    return best;
  }

  const Shared& shared_;
  const Data& data_;
  Search search_, writer_;
  Answer best_;
  Cost posted_ = 0;
  std::int64_t next_post_ = 0;
};

}  // namespace mintree::bitsets
