// Turns the search's answers into trees and bounds for the one who asked.
#pragma once

#include <algorithm>
#include <exception>
#include <span>
#include <vector>

#include "bins/answer.hpp"

namespace mintree::bins {

struct Enough : std::exception {};

class Report {
 public:
  Report(const Problem& problem, const Question& question, std::vector<int> rows)
      : problem_(problem), question_(question), rows_(std::move(rows)), cost_(question.below) {}

  Cost cost() const { return cost_; }  // of the last tree, or the question's limit

  // Throws Enough after a tree that is cheap enough.
  void tree(const Answer& answer) {
    if (answer.cost >= std::min(cost_, seen_)) return;
    seen_ = answer.cost;
    Tree tree;
    cost_ = write(answer.shape, rows_, tree);
    question_.on_tree(tree);
    if (cost_ <= question_.enough) throw Enough{};
  }

  void bound(Cost low) {
    if (low <= low_ || !question_.on_bound) return;
    low_ = low;
    question_.on_bound(low);
  }

 private:
  // Gives the subtree's cost. A subtree that does no better than a leaf becomes one.
  Cost write(const Shape& shape, std::span<int> rows, Tree& tree) const {
    const Table& table = problem_.table;
    std::vector<std::int64_t> weights(std::max(1, table.classes));
    std::int64_t total = 0;
    for (const int row : rows) {
      weights[table.labels[row]] += problem_.weights[row];
      total += problem_.weights[row];
    }
    const auto heaviest = std::ranges::max_element(weights);
    const Cost leaf = (total - *heaviest) * problem_.error_cost;
    const std::size_t start = tree.size();
    if (shape) {
      const auto [column, rank] = shape->cut;
      const auto goes_left = [&, cut = shape->cut](int row) {
        return table.rank(row, cut.column) <= cut.rank;
      };
      const auto middle = std::partition(rows.begin(), rows.end(), goes_left);
      if (middle == rows.begin()) return write(shape->right, rows, tree);
      if (middle == rows.end()) return write(shape->left, rows, tree);
      int highest = 0;
      for (auto row = rows.begin(); row != middle; ++row)
        highest = std::max(highest, table.rank(*row, column));
      tree.emplace_back(column, highest);
      Cost cost = problem_.cut_cost + write(shape->left, {rows.begin(), middle}, tree);
      cost += write(shape->right, {middle, rows.end()}, tree);
      if (cost < leaf) return cost;
    }
    tree.resize(start);
    tree.emplace_back(kLeaf, heaviest - weights.begin());
    return leaf;
  }

  const Problem& problem_;
  const Question& question_;
  std::vector<int> rows_;
  Cost cost_, seen_ = kEndless, low_ = 0;
};

}  // namespace mintree::bins
