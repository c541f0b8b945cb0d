// The loss: which sums a leaf keeps of its rows, what it then predicts and costs, and which bounds hold.
//
// The driver, and the search of `bins` above the last two levels, know the loss only through `Loss`. They
// rest on two facts, which any other loss must keep: more rows never cost less, and removing rows saves at
// most their `most_cost`. The solvers of the last two levels are written for one loss each.
//
// A module has one loss. Its binding may define MINTREE_LOSS as a header that declares another `Loss`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/problem.hpp"
#ifdef MINTREE_LOSS
#include MINTREE_LOSS
#endif

namespace mintree {

// The weight of the rows whose class is not the leaf's.
class ErrorLoss {
 public:
  static constexpr bool kCountsErrors = true;
  static constexpr Cost kRounding = 0;  // the most by which each row can put a cost off

  // An empty leaf. A wrong row costs `unit` for each unit of its weight.
  ErrorLoss(int classes, Cost unit) : unit_(unit) { clear(classes); }
  ErrorLoss(const Problem& problem, int classes) : ErrorLoss(classes, problem.error_cost) {}

  // How much two rows' targets differ, from 0 to `most`. No proof rests on it.
  static int change(const Problem& /*problem*/, const Row& row, const Row& other, int most) {
    return row.label == other.label ? 0 : most;
  }

  // Of one row, in the worst leaf.
  static Cost most_cost(const Problem& problem, const Row& row) { return row.weight * problem.error_cost; }

  void clear(int classes) {
    weights_.assign(std::max(classes, 1), 0);
    total_ = heaviest_ = 0;
  }

  void add(const Row& row) { add(row.label, row.weight); }
  void add(int label, std::int64_t weight) {
    total_ += weight;
    heaviest_ = std::max(heaviest_, weights_[label] += weight);
  }

  std::int64_t weight() const { return total_; }
  int prediction() const { return std::ranges::max_element(weights_) - weights_.begin(); }
  Cost cost() const { return (total_ - heaviest_) * unit_; }
  Cost most_cost() const { return total_ * unit_; }  // of these rows, in the worst leaf

  // Shares out the cost among the leaf's rows.
  void share_cost(const Problem& problem, const std::vector<int>& rows, std::vector<Cost>& by_row) const {
    const int label = prediction();
    for (const int row : rows)
      by_row[row] = problem.table.labels[row] == label ? 0 : problem.weights[row] * unit_;
  }

  // No tree of at most `cuts` cuts costs less on these rows. It predicts at most one class more than it has
  // cuts, and a class that is lighter than `least_leaf` fills a leaf only with wrong rows. `forced` is a cost
  // of errors that no tree avoids.
  Cost bound(int cuts, Cost cut_cost, Cost forced, std::int64_t least_leaf) const {
    const auto filling = [&](std::int64_t weight) { return std::max<Cost>(0, least_leaf - weight) * unit_; };
    Cost unpredicted = cost(), least = unpredicted, filled = filling(heaviest_);
    if (weights_.size() <= 2)
      return cuts ? std::min(least, std::max(forced, filled + filling(total_ - heaviest_)) + cut_cost)
                  : least;
    std::vector<std::int64_t> heaviest(std::min<std::size_t>(cuts + 1, weights_.size()));
    std::ranges::partial_sort_copy(weights_, heaviest, std::greater{});
    for (int size = 1; size < std::ssize(heaviest) && filled < least; ++size) {
      unpredicted -= heaviest[size] * unit_;
      filled += filling(heaviest[size]);
      least = std::min(least, std::max({unpredicted, forced, filled}) + size * cut_cost);
    }
    return least;
  }

  // How promising it is to cut these rows off `whole`, by Gini's measure. No proof rests on it.
  double promise(const ErrorLoss& whole) const {
    double squares = 0, other_squares = 0;
    for (std::size_t label = 0; label < weights_.size(); ++label) {
      const auto own = static_cast<double>(weights_[label]);
      const auto other = static_cast<double>(whole.weights_[label] - weights_[label]);
      squares += own * own;
      other_squares += other * other;
    }
    return squares / std::max(1.0, static_cast<double>(total_)) +
           other_squares / std::max(1.0, static_cast<double>(whole.total_ - total_));
  }

 private:
  std::vector<std::int64_t> weights_;  // by class
  std::int64_t total_ = 0, heaviest_ = 0;
  Cost unit_;
};

#ifndef MINTREE_LOSS
using Loss = ErrorLoss;
#endif

}  // namespace mintree
