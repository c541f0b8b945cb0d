// The threads beside the first. They stay on a budget while the first pauses for local search or for Python.
#pragma once

#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "cores/search.hpp"

namespace mintree::cores {

template <int Width>
class Team {
 public:
  using Searches = std::vector<std::unique_ptr<Search<Width>>>;

  Team(const Searches& searches, Exchange<Width>& exchange)
      : searches_(searches), exchange_(exchange), facts_(exchange.threads()), failures_(exchange.threads()) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { dismiss(); }

  // Sets the helpers to decide `budget` for the whole table, unless they are at it.
  void work_on(Budget budget) {
    if (!helpers_.empty() && budget == budget_) return;
    dismiss();
    // A search that failed may have left its stores half written.
    for (const std::exception_ptr& failure : failures_)
      if (failure) std::rethrow_exception(failure);
    budget_ = budget;
    for (int thread = 1; thread < exchange_.threads(); ++thread)
      helpers_.emplace_back(&Team::help, this, thread);
  }

  // There are further threads, and they have no budget or are done with it.
  bool is_idle() const { return exchange_.threads() > 1 && (helpers_.empty() || exchange_.halt); }

  // Ends the helpers, and gives the answer if one had it. It stays in the stores, so a caller may drop it.
  std::optional<Fact<Width>> dismiss() {
    exchange_.halt = true;
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
    exchange_.halt = false;
    std::optional<Fact<Width>> answer;
    for (auto& fact : facts_)
      if (fact) answer = std::exchange(fact, std::nullopt);
    return answer;
  }

 private:
  // The first helper to end halts the rest. None watches the clock or Ctrl-C: the first thread does.
  void help(int thread) {
    try {
      Stop never(std::numeric_limits<double>::infinity());
      Search<Width>& search = *searches_[thread];
      facts_[thread] = search.attempt(search.data().all(), budget_, kEndlessWork, never, true);
    } catch (...) {
      failures_[thread] = std::current_exception();
    }
    exchange_.halt = true;
  }

  const Searches& searches_;
  Exchange<Width>& exchange_;
  Budget budget_;
  std::vector<std::optional<Fact<Width>>> facts_;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::thread> helpers_;
};

}  // namespace mintree::cores
