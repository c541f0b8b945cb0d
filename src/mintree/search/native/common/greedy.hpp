// Greedy growth as in CART: always cut the leaf where that gains most, by one of two criteria.
//
// A criterion's `open` gets a leaf's rows. For each column, `start` gets their `item`s in order, `move_left`
// gets each in turn, and `gain` rates the cut after those moved so far. It is negative if that cut is not
// allowed.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/draft.hpp"
#include "common/random.hpp"
#include "common/stop.hpp"

namespace mintree {

// For perfect trees, which it makes smaller than Gini does. It ignores weights and the least leaf.
class Entropy {
 public:
  double noise = 0;  // each column's gains are lowered by a random share of up to this

  Entropy(const Table& table, Random& random)
      : table_(table), random_(random), n_log_n_(table.rows + 1), left_(table.classes), right_(left_) {
    for (int n = 1; n <= table.rows; ++n) n_log_n_[n] = n * std::log(n);
  }

  void open(const RowList& rows, bool /*is_last_level*/) {
    std::ranges::fill(left_, 0);
    for (const int row : rows) ++left_[table_.labels[row]];
  }
  int item(int row) const { return table_.labels[row]; }
  void start(const Columns::Entries& entries) {
    std::swap(left_, right_);  // `open` and each sweep leave all rows on the left
    rows_ = entries.size(), sum_ = n_log_n_[rows_], scale_ = 1 - noise * random_.fraction();
  }
  void move_left(int label) {
    const int left = left_[label]++, right = right_[label]--;
    sum_ += n_log_n_[left + 1] - n_log_n_[left] + n_log_n_[right - 1] - n_log_n_[right];
  }
  // No cut raises the entropy, so only rounding could make this negative.
  double gain(int moved) const { return scale_ * std::abs(sum_ - n_log_n_[moved] - n_log_n_[rows_ - moved]); }

 private:
  const Table& table_;
  Random& random_;
  std::vector<double> n_log_n_;
  std::vector<int> left_, right_;  // the rows of each class
  std::size_t rows_ = 0;
  double sum_ = 0, scale_ = 1;
};

// The Gini impurity, or the squared error if that is the loss.
class Impurity {
 public:
  bool last_by_errors = false;  // a cut on the last level is then the one that saves most errors

  explicit Impurity(const Problem& problem)
      : problem_(problem), by_class_(problem.table.classes), sums_(problem, 0) {}

  void open(const RowList& /*rows*/, bool is_last_level) { by_errors_ = last_by_errors && is_last_level; }
  static int item(int row) { return row; }
  // The right side is summed from its own end, as subtracting from the whole would lose light rows.
  void start(const Columns::Entries& entries) {
    clear(entries);
    right_.resize(entries.size());
    for (std::size_t i = entries.size(); i-- > 0;) {
      move_left(entries[i].item);
      if (i == 0 || entries[i - 1].rank != entries[i].rank) right_[i] = purity();
    }
    clear(entries);
  }
  void move_left(int row) {
    const auto added = static_cast<double>(problem_.weights[row]);
    const auto now = static_cast<double>(by_class_[problem_.table.labels[row]] += problem_.weights[row]);
    squares_ += added * (2 * now - added), most_ = std::max(most_, now);
    held_ = held_ + problem_.amount(row);
    if (problem_.has_squares()) sums_.add(problem_.row(row));
  }
  double gain(int moved) const {
    const double left = purity();
    return left < 0 || right_[moved] < 0 ? -1 : std::max(0.0, left + right_[moved] - right_[0]);
  }

 private:
  static constexpr double kTieBreak = 1e-6;  // the Gini impurity decides between cuts with equal errors

  void clear(const Columns::Entries& entries) {
    for (const auto entry : entries) by_class_[problem_.table.labels[entry.item]] = 0;
    if (problem_.has_squares()) sums_.clear(problem_.table.classes);
    squares_ = most_ = 0, held_ = {};
  }

  // Of the rows so far; negative if they fill no leaf.
  double purity() const {
    if (!problem_.min_leaf.is_met_by(held_)) return -1;
    if (problem_.has_squares()) return sums_.explained();
    const double gini = squares_ / std::max(static_cast<double>(held_.weight), 1.0);
    return by_errors_ ? most_ + kTieBreak * gini : gini;
  }

  const Problem& problem_;
  std::vector<Cost> by_class_;
  SquaredLoss sums_;
  std::vector<double> right_;  // the purity of the rows from each position on
  Amount held_;
  double squares_ = 0, most_ = 0;
  bool by_errors_ = false;
};

// Extends `draft` within `budget`, until the wrong weight is down to `enough`. It is a tree even if the time
// runs out.
void grow_greedily(Columns& columns, Draft& draft, RowList rows, Budget budget, Cost enough, Stop& stop,
                   auto& criterion) {
  struct Leaf {
    int at, level;
    RowList rows;
    Split split{};
  };
  std::vector<Leaf> fresh, heap;
  const auto by_gain = [](const Leaf& leaf) { return std::pair{leaf.split.gain, leaf.at}; };
  draft = filled(columns, draft, 0, std::move(rows), budget.depth,
                 [&](int at, RowList held, int level) { fresh.push_back({at, level, std::move(held)}); });
  Cost wrong = 0;
  for (const Leaf& leaf : fresh) wrong += draft[leaf.at].wrong;
  while (wrong > enough && std::ssize(draft) / 2 < budget.size) {
    for (Leaf& leaf : std::exchange(fresh, {})) {
      const Cost cost = draft[leaf.at].wrong * columns.problem.error_cost;
      if (leaf.level >= budget.depth || cost <= columns.problem.cut_cost) continue;
      criterion.open(leaf.rows, leaf.level + 1 == budget.depth);
      for (int column = 0; column < columns.count(); ++column) {
        stop.tick(1 + static_cast<int>(leaf.rows.size() / 64));
        const Split split = columns.best_split(leaf.rows, column, criterion);
        if (split.gain > leaf.split.gain) leaf.split = split;
      }
      if (leaf.split.gain < 0) continue;  // even a cut that gains nothing may open the way for others
      heap.push_back(std::move(leaf));
      std::ranges::push_heap(heap, {}, by_gain);
    }
    if (heap.empty()) return;
    std::ranges::pop_heap(heap, {}, by_gain);
    const auto [at, level, held, split] = std::move(heap.back());
    heap.pop_back();
    auto [left, right] = columns.partition(held, split.column, split.rank);
    const int child = static_cast<int>(draft.size());
    draft[at] = {split.column, split.rank, child, child + 1, draft[at].label, draft[at].wrong};
    for (RowList* side : {&left, &right}) {
      const auto [label, side_wrong] = columns.leaf(*side);
      fresh.push_back({static_cast<int>(draft.size()), level + 1, std::move(*side)});
      draft.push_back({.label = label, .wrong = side_wrong});
    }
    wrong += draft[child].wrong + draft[child + 1].wrong - draft[at].wrong;
  }
}

}  // namespace mintree
