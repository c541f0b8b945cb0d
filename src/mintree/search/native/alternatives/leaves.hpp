// Computes the cost of a leaf under each loss, and of both leaves of every cut in one pass over each column.
#pragma once

#include <cmath>

#include "alternatives/data.hpp"

namespace mintree::alternatives {

// The sums that a leaf keeps of its rows. Weights add up to less than 2^53, so their sums are exact.
class Leaf {
 public:
  explicit Leaf(const Data& data)
      : data_(&data), sums_(data.loss == Loss::kSquared ? 2 : data.table.classes) {}
  Leaf(const Data& data, const Rows& rows) : Leaf(data) {
    each_row(rows, [&](int row) { add(row); });
  }

  void add(int row) {
    change(row, 1);
    if (data_->loss == Loss::kOwn) rows_.push_back(row);
  }
  void remove(int row) {
    change(row, -1);
    if (data_->loss == Loss::kOwn) std::erase(rows_, row);
  }

  bool meets_min_leaf() const { return count_ >= data_->min_rows && weight_ >= data_->min_weight; }
  int label() const {
    const bool is_numeric = data_->loss == Loss::kSquared || data_->loss == Loss::kOwn;
    return is_numeric ? 0 : std::ranges::max_element(sums_) - sums_.begin();
  }

  Cost cost() const {
    if (data_->loss == Loss::kErrors) return data_->error_cost * (weight_ - Cost(std::ranges::max(sums_)));
    if (weight_ == 0) return 0;
    const double weight = weight_;
    double loss = 0;
    if (data_->loss == Loss::kOwn) loss = data_->own_loss(rows_);
    if (data_->loss == Loss::kSquared) loss = sums_[1] - sums_[0] * sums_[0] / weight;
    if (data_->loss == Loss::kBrier)
      for (const double sum : sums_) loss += sum * (weight - sum) / weight;
    return std::llrint(std::max(loss, 0.0) * data_->loss_cost);
  }

 private:
  void change(int row, int sign) {
    const std::int64_t weight = sign * data_->weights[row];
    count_ += sign * data_->counts[row];
    weight_ += weight;
    if (data_->loss == Loss::kSquared) {
      const double target = data_->targets[row];
      sums_[0] += weight * target;
      sums_[1] += weight * target * target;
    } else {
      sums_[data_->table.labels[row]] += weight;
    }
  }

  const Data* data_;
  std::int64_t count_ = 0, weight_ = 0;
  std::vector<double> sums_;  // each class's weight; or the weighted sums of the targets and of their squares
  std::vector<int> rows_;     // only for the user's own loss
};

// Visits each cut of `rows` with the costs of its two leaves, and tells whether both are large enough.
// Thresholds that part the rows alike are one cut, which has the highest rank on its left.
template <class Visit>
void each_stump(const Data& data, const Rows& rows, const Sorted& above, Resources& resources, Visit visit) {
  const Leaf none(data), all(data, rows);
  Leaf left = none, right = all;
  for (int column = 0; column < data.table.columns; ++column) {
    resources.tick(above.column(column).size() * 4);
    left = none, right = all;
    int last = -1;
    for (const auto [row, rank] : above.column(column)) {
      if (!contains(rows, row)) continue;
      if (rank != last && last >= 0) {
        if (data.loss == Loss::kOwn) resources.stop.check();
        visit(Cut{column, last, left.cost(), right.cost()}, left.meets_min_leaf() && right.meets_min_leaf());
      }
      last = rank;
      left.add(row);
      right.remove(row);
    }
  }
}

// Gives each leaf of the subtree at `position` its majority class. Returns the position after that subtree.
inline std::size_t label_leaves(const Data& data, const Rows& rows, Tree& tree, std::size_t position = 0) {
  auto& [column, value] = tree[position];
  if (column == kLeaf) {
    value = Leaf(data, rows).label();
    return position + 1;
  }
  const auto [left, right] = data.split(rows, column, value);
  return label_leaves(data, right, tree, label_leaves(data, left, tree, position + 1));
}

}  // namespace mintree::alternatives
