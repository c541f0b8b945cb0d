// The best tree and bound so far, on their way from any thread to the one that asked.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "common/problem.hpp"

namespace mintree::bitsets {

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

}  // namespace mintree::bitsets
