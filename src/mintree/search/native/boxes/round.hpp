// Searches for good weights on one window, by column generation: the program's prices suggest weights, and
// heavy boxes join the program.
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
    const double pull = found_none_ ? 0 : kPull;
    std::vector<double> trial = best_;
    for (int row = 0; row < window_.size(); ++row)
      trial[row] = pull * best_[row] + (1 - pull) * std::max(0.0, program_.prices()[row]);
    const double total = sum(trial);
    HeavyBoxes heavy(window_, trial, effort_);
    const Sweep sweep = heavy.sweep(heavy.total() / total * (1 + kMargin),
                                    kVisitsPerNegative * (std::ssize(window_.negatives()) + 100), kEndless);
    for (const Set& box : sweep.found) program_.add(box);
    rescale(best_);
    rescale(trial);
    if (sum(trial) > estimate()) best_ = std::move(trial);
    program_.solve(effort_);
    const bool found_none_before = std::exchange(found_none_, sweep.found.empty());
    return !(found_none_before && found_none_) && ++sweeps_ < kMostSweeps &&
           estimate() * (1 + kGap) < sum(program_.prices());
  }

  // More than `leaves` boxes are needed if this search is complete, and finds none with that share of the
  // weight.
  Sweep refute(int leaves, std::int64_t effort) {
    HeavyBoxes heavy(window_, best_, effort_);
    const int limit = (heavy.total() - 1) / leaves;
    assert(limit * leaves < heavy.total());
    const Sweep sweep = heavy.sweep(limit, effort, effort);
    for (const Set& box : sweep.found) program_.add(box);
    rescale(best_);
    return sweep;
  }

 private:
  static constexpr double kPull = 0.5;     // towards the best weights, as prices jump between extremes
  static constexpr double kMargin = 0.02;  // by which a box must be too heavy to join the program
  static constexpr double kGap = 0.05;  // the round ends when the estimate is this near the program's value
  static constexpr int kMostSweeps = 10, kVisitsPerNegative = 20;  // the limits of this heuristic search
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
  int sweeps_ = 0;
  bool found_none_ = false;
};

}  // namespace mintree::boxes
