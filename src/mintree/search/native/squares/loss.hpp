// Squared error as the driver's loss (see driver/loss.hpp). The Brier score is the squared error of a vector.
//
// A row's target has the value sum / weight on the first axis. With over two classes, it has that value again
// on the axis of its label. search/squares.py rounds the moments so that any of them add up exactly in a
// double, and scales them so that a leaf's cost, squares - |sums|^2 / weight, is in the units of Cost.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/problem.hpp"

namespace mintree {

// Rounds to the nearest whole cost, and to no less than 0.
inline Cost whole_cost(double cost) {
  return static_cast<Cost>(std::clamp(cost, 0.0, static_cast<double>(kEndless)) * 2 + 1) / 2;
}

class SquaredLoss {
 public:
  static constexpr bool kCountsErrors = false;
  static constexpr Cost kRounding = 2;

  SquaredLoss(const Problem& problem, int classes) : problem_(&problem) { clear(classes); }

  static Cost most_cost(const Problem& problem, const Row& row) { return problem.moments[row.id].most_cost; }
  static int change(const Problem& problem, const Row& row, const Row& other, int most) {
    if (problem.table.classes > 1) return row.label == other.label ? 0 : most;
    const Moments &own = problem.moments[row.id], &others = problem.moments[other.id];
    const double weight = divisor(row.weight), gap = own.sum / weight - others.sum / divisor(other.weight);
    return static_cast<int>(most * std::min(1.0, weight * gap * gap / divisor(own.most_cost)));
  }
  static int axes(const Problem& problem, int classes) { return problem.table.classes > 1 ? classes : 0; }

  void clear(int classes) {
    by_label_.assign(axes(*problem_, classes), 0);
    weight_ = 0;
    total_ = {};
  }

  void add(const Row& row) {
    const auto [sum, square, most] = problem_->moments[row.id];
    weight_ += row.weight;
    total_ = {total_.sum + sum, total_.square + square, total_.most_cost + most};
    if (!by_label_.empty()) by_label_[row.label] += sum;
  }

  std::int64_t weight() const { return weight_; }
  static int prediction() { return 0; }  // Python finds a leaf's value from its rows
  Cost cost() const { return whole_cost(total_.square - explained()); }
  Cost most_cost() const { return total_.most_cost; }
  Cost bound(int cuts, Cost cut_cost, Cost forced, std::int64_t /*least_leaf*/) const {
    return cuts ? std::min(cost(), forced + cut_cost) : cost();
  }

  // These rows are never parted, so the first can carry their whole cost.
  void share_cost(const Problem& /*problem*/, const std::vector<int>& rows, std::vector<Cost>& by_row) const {
    by_row[rows.front()] = std::max<Cost>(0, cost() - kRounding);
  }

  // What the leaf saves on its rows' squares.
  double explained() const { return norm() / divisor(weight_); }

  // What a row would cost in this leaf, less its own square.
  double excess(const Row& row) const {
    const double weight = divisor(weight_),
                 toward = total_.sum + (by_label_.empty() ? 0 : by_label_[row.label]);
    return (static_cast<double>(row.weight) * explained() - 2 * problem_->moments[row.id].sum * toward) /
           weight;
  }

  // The higher this is, the cheaper are two leaves: one for these rows, and one for the rest of `whole`.
  double promise(const SquaredLoss& whole) const {
    double rest = (whole.total_.sum - total_.sum) * (whole.total_.sum - total_.sum);
    for (std::size_t label = 0; label < by_label_.size(); ++label)
      rest += (whole.by_label_[label] - by_label_[label]) * (whole.by_label_[label] - by_label_[label]);
    return explained() + rest / divisor(whole.weight_ - weight_);
  }

 private:
  static double divisor(std::int64_t weight) {
    return static_cast<double>(std::max<std::int64_t>(1, weight));
  }

  double norm() const {
    double squares = total_.sum * total_.sum;
    for (const double sum : by_label_) squares += sum * sum;
    return squares;
  }

  const Problem* problem_;
  std::int64_t weight_ = 0;
  Moments total_{};
  std::vector<double> by_label_;
};

#ifdef MINTREE_LOSS
using Loss = SquaredLoss;
#endif

}  // namespace mintree
