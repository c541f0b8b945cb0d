// The best tree and bound for one question. Any thread may improve them, and the asking thread reports them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cassert>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "driver/answer.hpp"
#include "driver/instance.hpp"

namespace mintree {

// `on_tree` gets ever cheaper trees, each costing less than `below`. The last one is the cheapest within the
// budget, or costs at most `enough`. `on_bound`, which may be empty, gets rising lower bounds.
// A kernel may tell `pace`, if there is one, what share of the search is done. Its answer lowers `below`.
struct Question {
  Budget budget;
  Cost below = kEndless, enough = 0;
  std::function<void(const Tree&)> on_tree;
  std::function<void(Cost)> on_bound;
  std::function<Cost(double)> pace;
};

// Ends a search, after a tree that is cheap enough.
struct Enough : std::exception {};

class Incumbent {
 public:
  const Question& question;

  Incumbent(const Instance& instance, const Question& asked)
      : question(asked), instance_(instance), cutoff_(asked.below), reported_cost_(asked.below) {}

  Cost cutoff() const { return cutoff_; }  // only cheaper trees count

  AnswerWith<Shape> best() const {
    const std::lock_guard lock(mutex_);
    return best_;
  }

  // The bound must hold for the question's whole budget.
  void offer(const AnswerWith<Shape>& answer) {
    const std::lock_guard lock(mutex_);
    assert(question.budget.holds(needs(answer.tree)));
    best_.merge(answer);
    assert(best_.low <= best_.cost + rounding());
    cutoff_ = std::min<Cost>(cutoff_, best_.cost);
    is_unreported_ = true;
  }

  // Gives the new cutoff.
  Cost pace(double progress) {
    const Cost limit = question.pace(progress);
    const std::lock_guard lock(mutex_);
    return cutoff_ = std::min<Cost>(cutoff_, limit);
  }

  void report() {
    if (!is_unreported_.load(std::memory_order_relaxed) || !is_unreported_.exchange(false)) return;
    const auto [low, cost, shape] = best();
    if (cost < reported_cost_) {
      Tree tree;
      std::vector<int> rows = all_rows(instance_.table);
      const Cost written = write(shape, rows, tree);
      assert(written <=
             cost + rounding());  // it is less if the search rounded weights, or kept a useless cut
      reported_cost_ = std::min(cost, written);
      offer({0, reported_cost_, shape});
      question.on_tree(tree);
      if (reported_cost_ <= question.enough) throw Enough{};
    }
    if (low > std::exchange(reported_low_, low) && question.on_bound) question.on_bound(low);
  }

 private:
  Cost rounding() const { return 2 * Loss::kRounding * instance_.table.rows; }

  // Appends the subtree, and returns its cost. A subtree that does no better than a leaf becomes one.
  Cost write(const Shape& shape, std::span<int> rows, Tree& tree) const {
    const Loss leaf = instance_.leaf_of(rows);
    const std::size_t start = tree.size();
    if (shape) {
      const auto rank = [&](int row) { return instance_.table.rank(row, shape->cut.column); };
      const auto middle =
          std::partition(rows.begin(), rows.end(), [&](int row) { return rank(row) <= shape->cut.rank; });
      const std::span left(rows.begin(), middle), right(middle, rows.end());
      if (left.empty()) return write(shape->right, rows, tree);
      if (right.empty()) return write(shape->left, rows, tree);
      tree.emplace_back(shape->cut.column, rank(std::ranges::max(left, {}, rank)));
      Cost cost = instance_.cut_cost + write(shape->left, left, tree);
      cost += write(shape->right, right, tree);
      if (cost + Loss::kRounding < leaf.cost()) return cost;
    }
    tree.resize(start);
    tree.emplace_back(kLeaf, leaf.prediction());
    return leaf.cost();
  }

  const Instance& instance_;
  mutable std::mutex mutex_;
  AnswerWith<Shape> best_;
  std::atomic<Cost> cutoff_;
  std::atomic<bool> is_unreported_ = false;
  Cost reported_cost_, reported_low_ = 0;
};

}  // namespace mintree
