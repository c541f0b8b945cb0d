// Runs the helper threads, which go on with a budget while the first thread pauses for other jobs.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "cores/budget.hpp"

namespace mintree::cores {

class Team {
 public:
  // Decides a budget on one thread, or returns early once `halt` is set.
  using Job = std::function<void(int thread, Budget)>;

  Team(int threads, std::atomic<bool>& halt, Job job)
      : threads_(threads), halt_(halt), job_(std::move(job)), failures_(threads) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { dismiss(); }

  bool is_on(Budget budget) const { return !helpers_.empty() && budget == budget_; }

  // Sets the helpers, which were dismissed, to decide `budget`.
  void work_on(Budget budget) {
    // A search that failed may have left its stores half written.
    for (const std::exception_ptr& failure : failures_)
      if (failure) std::rethrow_exception(failure);
    budget_ = budget;
    for (int thread = 1; thread < threads_; ++thread) helpers_.emplace_back(&Team::help, this, thread);
  }

  // There are further threads, and they have no budget or are done with it.
  bool is_idle() const { return threads_ > 1 && (helpers_.empty() || halt_); }

  void dismiss() {
    halt_ = true;
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
    halt_ = false;
  }

 private:
  // The first helper to end halts the rest. None watches the clock or Ctrl-C: the first thread does.
  void help(int thread) {
    try {
      job_(thread, budget_);
    } catch (...) {
      failures_[thread] = std::current_exception();
    }
    halt_ = true;
  }

  int threads_;
  std::atomic<bool>& halt_;
  Job job_;
  Budget budget_;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::thread> helpers_;
};

}  // namespace mintree::cores
