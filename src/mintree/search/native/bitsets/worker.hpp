// One thread's way through a question: cheap budgets first, then the whole one, turning answers into trees.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "bitsets/search.hpp"

namespace mintree::bitsets {

// Ends the search: the question has its answer.
struct Answered : std::exception {};

// The best tree and bound so far, on their way from any thread to the one that asked.
class News {
 public:
  std::atomic<bool> is_answered = false;

  explicit News(const Question& question) : question_(question), bar_(question.below) {}

  const Question& question() const { return question_; }
  Cost bar() const { return bar_; }  // only cheaper trees count

  void post(Cost cost, Tree tree) {
    const std::lock_guard lock(mutex_);
    if (cost >= bar_) return;
    bar_ = cost, tree_ = std::move(tree);
    is_fresh_ = true;
    if (cost <= question_.enough) is_answered = true;
  }

  void prove(Cost low) {
    const std::lock_guard lock(mutex_);
    low_ = std::max(low_, low);
    is_fresh_ = true;
  }

  void relay() {
    if (!is_fresh_) return;
    std::unique_lock lock(mutex_);
    is_fresh_ = false;
    const Tree tree = std::exchange(tree_, {});
    const Cost low = low_;
    lock.unlock();
    if (!tree.empty()) question_.on_tree(tree);
    if (low > std::exchange(relayed_low_, low) && question_.on_bound) question_.on_bound(low);
  }

 private:
  const Question& question_;
  std::mutex mutex_;
  std::atomic<Cost> bar_;
  std::atomic<bool> is_fresh_ = false;
  Tree tree_;
  Cost low_ = 0, relayed_low_ = 0;
};

class Worker {
 public:
  Worker(Shared& shared, std::size_t bytes)
      : data_(shared.data), search_(shared, bytes / 2), writer_(shared, bytes / 2) {}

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
    // With a price per cut, the limit is all that keeps a deep search small, so it rises step by step.
    Cost rise = data_.cut_cost && budget.depth > 4 ? data_.cut_cost : kEndless;
    for (Cost low = 0, last_work = 0; low < std::min(news.bar(), best_.cost);) {
      const std::int64_t start = search_.counters.nodes;
      const Answer answer = search_.solve(budget, std::min({low + rise, news.bar(), best_.cost}));
      keep(answer);
      news.prove(low = answer.low);
      step(true);
      const std::int64_t work = search_.counters.nodes - start;
      if (work < 2 * std::exchange(last_work, work) && rise < data_.cut_cost + low / 16)
        rise = std::min(2 * rise, kEndless);
    }
    step(true);
    news.is_answered = true;
  }

 private:
  static constexpr int kPatience = 40;  // nodes of search for each one spent on writing trees

  // Budgets within `budget` that take far less work, the smallest first. Among equal costs, their trees win.
  std::vector<Budget> rungs(Budget budget) const {
    const bool is_deep = data_.cut_cost || budget.depth > 30;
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
    const Answer best = writer_.solve(budget, most + 1);
    if (leaf.cost == best.cost) return leaf;
    for (const Budget rung : rungs(budget))
      if (rung.size)
        if (const Answer lean = writer_.solve(rung, best.cost + 1); lean.cost == best.cost) return lean;
    return best;
  }

  const Data& data_;
  Search search_, writer_;
  Answer best_;
  Cost posted_ = 0;
  std::int64_t next_post_ = 0;
};

}  // namespace mintree::bitsets
