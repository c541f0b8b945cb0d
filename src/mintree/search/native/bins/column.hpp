// One column of a view as a row of positions to cut at, with what lies before each.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bins/view.hpp"

namespace mintree::bins {

class Column {
 public:
  int index;                     // in the view
  int favourite = 0;             // the position to try first
  double promise = -1;           // of the favourite
  std::vector<Cost> most_costs;  // of the rows before each position
  std::vector<Amount> amounts;   // before each position, under a least leaf
  std::vector<Cost> leaves[2];   // the cost of a leaf on either side of each position, once asked for
  std::vector<Cost> expected;    // errors before each position, if there is a forecast (see forecast.hpp)

  Column(const Problem& problem, const View& view, int column)
      : index(column), most_costs(view.size() + 1), items_(view.by_rank(column)), masses_(view.size() + 1) {
    constexpr int kLooks = 64;  // at candidates for the favourite; fewer if there are very many classes
    const int step = std::max(view.size() / kLooks, view.classes / 8) + 1;
    Loss left(problem, view.classes);
    for (int at = 0; at < size();) {
      for (const int end = cut_from(std::min(at + step, size())); at < end; ++at) {
        const Row &row = view.rows[items_[at].row], &previous = view.rows[items_[std::max(at - 1, 0)].row];
        left.add(row);
        most_costs[at + 1] = left.most_cost();
        masses_[at + 1] = masses_[at] + 1 + Loss::change(problem, row, previous, kChangeMass);
      }
      if (const double here = left.promise(view.leaf); at < size() && here > promise)
        promise = here, favourite = at;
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

  int nearest_cut(int at) const {
    const int before = cut_until(at), after = cut_from(at);
    return at - before < after - at ? before : after;
  }

  // The position from `first` to `last` that halves the mass between them.
  int middle(int first, int last) const {
    const auto begin = masses_.begin();
    return static_cast<int>(
        std::lower_bound(begin + first, begin + last, (masses_[first] + masses_[last]) / 2) - begin);
  }

  void add_leaves(const Problem& problem, const View& view) {
    for (const Side side : {kLeft, kRight}) {
      leaves[side].assign(items_.size() + 1, 0);
      Loss leaf(problem, view.classes);
      for (int i = 0; i < size(); ++i) {
        leaf.add(view.rows[items_[side == kLeft ? i : size() - 1 - i].row]);
        leaves[side][side == kLeft ? i + 1 : size() - 1 - i] = leaf.cost();
      }
    }
  }

  void expect(const std::vector<Cost>& by_row) {
    expected.assign(by_row.empty() ? 0 : items_.size() + 1, 0);
    for (std::size_t at = 1; at < expected.size(); ++at)
      expected[at] = expected[at - 1] + by_row[items_[at - 1].row];
  }

 private:
  int position_after(int rank) const {
    return static_cast<int>(std::ranges::upper_bound(items_, rank, {}, &View::Item::rank) - items_.begin());
  }

  std::span<const View::Item> items_;
  std::vector<std::int64_t> masses_;  // before each position
};

}  // namespace mintree::bins
