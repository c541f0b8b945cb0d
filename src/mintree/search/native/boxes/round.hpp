// One round of column generation, which searches for good weights on one window. The linear program's dual
// prices suggest weights, and boxes that are too heavy under them join the program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "boxes/cover_program.hpp"

namespace mintree::boxes {

class Round {
 public:
  // `weights` are the best that are known, scaled so that the heaviest known box weighs 1.
  Round(Window window, std::vector<double> weights, Random& random, Effort& effort)
      : window_(std::move(window)),
        program_(window_.size(), random),
        best_(std::move(weights)),
        effort_(effort) {}

  const Window& window() const { return window_; }
  CoverProgram& program() { return program_; }
  const std::vector<double>& weights() const { return best_; }
  double estimate() const { return sum(best_); }  // the bound, if no heavier box turns up

  // Returns whether another call is worth it.
  bool improve() {
    program_.solve(effort_);
    const double smoothing = found_none_ ? 0 : kSmoothing;
    std::vector<double> trial = best_;
    for (int row = 0; row < window_.size(); ++row)
      trial[row] = smoothing * best_[row] + (1 - smoothing) * std::max(0.0, program_.prices()[row]);
    const double total = sum(trial);
    HeavyBoxes heavy(window_, trial, effort_);
    const BoxSearch search =
        heavy.find_above(heavy.total() / total * (1 + kMargin),
                         kVisitsPerNegative * (std::ssize(window_.negatives()) + 100), kEndless);
    for (const Set& box : search.found) program_.add(box);
    rescale(best_);
    rescale(trial);
    if (sum(trial) > estimate()) best_ = std::move(trial);
    program_.solve(effort_);
    const bool found_none_before = std::exchange(found_none_, search.found.empty());
    return !(found_none_before && found_none_) && ++searches_ < kMostSearches &&
           estimate() * (1 + kGap) < sum(program_.prices());
  }

  // Looks for a box with 1 / `leaves` of the weight. If there is none, the class needs more leaves than that.
  BoxSearch refute(int leaves, std::int64_t effort) {
    HeavyBoxes heavy(window_, best_, effort_);
    const int limit = (heavy.total() - 1) / leaves;
    assert(limit * leaves < heavy.total());
    const BoxSearch search = heavy.find_above(limit, effort, effort);
    for (const Set& box : search.found) program_.add(box);
    rescale(best_);
    return search;
  }

 private:
  static constexpr double kSmoothing = 0.5;  // the share of the best weights, as dual prices oscillate
  static constexpr double kMargin = 0.02;    // by which a box must be too heavy to join the program
  static constexpr double kGap = 0.05;  // the round ends when the estimate is this near the program's value
  static constexpr int kMostSearches = 10, kVisitsPerNegative = 20;  // the limits of this heuristic search
  static constexpr std::int64_t kEndless = std::int64_t{1} << 40;

  static double sum(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  void rescale(std::vector<double>& weights) const {
    double heaviest = 1e-9;
    for (const Set& box : program_.boxes()) {
      double weight = 0;
      box.each([&](int row) { weight += weights[row]; });
      heaviest = std::max(heaviest, weight);
    }
    for (double& weight : weights) weight /= heaviest;
  }

  Window window_;
  CoverProgram program_;
  std::vector<double> best_;
  Effort& effort_;
  int searches_ = 0;
  bool found_none_ = false;
};

}  // namespace mintree::boxes
