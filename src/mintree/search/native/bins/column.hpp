// One column of a view as a row of positions to cut at, with what lies before each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "bins/view.hpp"

namespace mintree::bins {

class Column {
 public:
  int index;                    // in the view
  int favourite = 0;            // the position to try first
  double purity = -1;           // by Gini's measure, at the favourite. It only guides; no proof rests on it.
  std::vector<Cost> weights;    // before each position, as a cost
  std::vector<Amount> amounts;  // before each position, under a least leaf
  std::vector<Cost> leaves[2];  // the cost of a leaf on either side of each position, once asked for

  Column(const Problem& problem, const View& view, int column) : index(column), items_(view.by_rank(column)) {
    constexpr int kLooks = 64;
    std::vector<std::int64_t> left(view.classes());
    weights.resize(items_.size() + 1);
    const int step = std::max(view.size() / kLooks, view.classes() / 8) + 1;
    std::int64_t weight = 0;
    for (int at = 0; at < view.size();) {
      for (const int end = cut_from(std::min(at + step, view.size())); at < end; ++at) {
        const View::Row& row = view.rows[items_[at].row];
        left[row.label] += row.weight;
        weights[at + 1] = (weight += row.weight) * problem.error_cost;
      }
      if (at < view.size()) consider(view, at, left, weight);
    }
    if (problem.min_leaf.binds()) amounts.resize(items_.size() + 1);
    for (std::size_t at = 1; at < amounts.size(); ++at)
      amounts[at] = amounts[at - 1] + problem.amount(view.rows[items_[at - 1].row].id);
  }

  int size() const { return static_cast<int>(items_.size()); }
  Amount amount(int from, int to) const { return amounts.empty() ? Amount{} : amounts[to] - amounts[from]; }

  // The nearest position from `at` on, and up to `at`, that parts no equal values. Both ends count.
  int cut_from(int at) const {
    if (at <= 0 || at >= size() || items_[at - 1].rank != items_[at].rank) return at;
    return position_after(items_[at].rank);
  }
  int cut_until(int at) const {
    if (at <= 0 || at >= size() || items_[at - 1].rank != items_[at].rank) return at;
    return position_after(items_[at].rank - 1);
  }
  int position_after(int rank) const {
    return static_cast<int>(std::ranges::upper_bound(items_, rank, {}, &View::Item::rank) - items_.begin());
  }

  void add_leaves(const Problem& problem, const View& view) {
    for (const Side side : {kLeft, kRight}) {
      leaves[side].assign(items_.size() + 1, 0);
      std::vector<std::int64_t> classes(view.classes());
      std::int64_t weight = 0, heaviest = 0;
      for (int i = 0; i < size(); ++i) {
        const View::Row& row = view.rows[items_[side == kLeft ? i : size() - 1 - i].row];
        heaviest = std::max(heaviest, classes[row.label] += row.weight);
        leaves[side][side == kLeft ? i + 1 : size() - 1 - i] =
            ((weight += row.weight) - heaviest) * problem.error_cost;
      }
    }
  }

 private:
  void consider(const View& view, int at, const std::vector<std::int64_t>& left, std::int64_t weight) {
    double left_squares = 0, right_squares = 0;
    for (int label = 0; label < view.classes(); ++label) {
      const auto before = static_cast<double>(left[label]),
                 after = static_cast<double>(view.class_weights[label] - left[label]);
      left_squares += before * before;
      right_squares += after * after;
    }
    const double here = left_squares / std::max(1.0, static_cast<double>(weight)) +
                        right_squares / std::max(1.0, static_cast<double>(view.weight - weight));
    if (here <= purity) return;
    purity = here;
    favourite = at;
  }

  std::span<const View::Item> items_;
};

}  // namespace mintree::bins
