// Finds the best last cut on both sides of several thresholds at once, for two classes and numeric columns.
//
// Each lane of a vector stands for one threshold of the first column. One pass along a second column adds up
// the margins of the rows on each lane's left and right, and keeps the extremes of those sums.
#pragma once

#include "alternatives/margins.hpp"
#include "alternatives/thresholds.hpp"

namespace mintree::alternatives {

template <class Lane>
class Sweep {
  using Lanes = Simd<Lane>;
  using Vector = typename Lanes::Vector;

 public:
  explicit Sweep(const Data& data) : data_(data), rows_(data.table.rows), extremes_(data.table.columns) {}

  // Sets the least cost of both sides of each threshold. `may_cut` tells which sides may have a cut.
  void solve(const Sorted& sorted, int column, std::span<Threshold> thresholds,
             std::pair<bool, bool> may_cut) {
    assert(thresholds.size() <= Lanes::kLanes);
    sorted_ = &sorted, weight_ = 0;
    Vector ranks{};
    for (std::size_t lane = 0; lane < thresholds.size(); ++lane) {
      ranks[lane] = thresholds[lane].rank;
      left_weights_[lane] = thresholds[lane].weight;
    }
    for (const auto [row, rank] : sorted.column(column)) {
      rows_[row] = {Lane(rank), Lane(margin_of(data_, row))};
      weight_ += std::abs(rows_[row].margin);
    }
    Sums all_left, all_right;
    for (int second = 0; second < data_.table.columns; ++second) {
      Sums left, right;
      int last = -1;
      for (const auto [row, rank] : sorted.column(second)) {
        if (rank != last) left.update_extremes(), right.update_extremes();
        last = rank;
        const Vector margin = Lanes::all(rows_[row].margin);
        const Vector on_right = margin & (Lanes::all(rows_[row].rank) > ranks);
        left.sum += margin - on_right;
        right.sum += on_right;
      }
      extremes_[second] = {left, right};
      all_left.include(left), all_right.include(right);
    }
    for (std::size_t lane = 0; lane < thresholds.size(); ++lane) {
      Threshold& one = thresholds[lane];
      one.left = side_cost(data_, may_cut.first, one.weight, all_left.sum[lane], all_left.gain(lane));
      one.right =
          side_cost(data_, may_cut.second, weight_ - one.weight, all_right.sum[lane], all_right.gain(lane));
    }
  }

  // The rest is about one side of a cut from the last `solve`, and ignores min_leaf.

  Cost leaf_cost(const Cut& cut, bool is_left) const {
    return cost_of(data_, weight(cut, is_left), std::abs(sums(0, is_left).sum[cut.slot]));
  }

  // The cost with the best cut on `column`; kNever if that exceeds `bound`, or there is no such cut.
  Cost stump_cost(const Cut& cut, bool is_left, int column, Cost bound) const {
    const Cost cost =
        data_.cut_cost + cost_of(data_, weight(cut, is_left), sums(column, is_left).gain(cut.slot));
    if (cost > bound) return kNever;
    if (cost < data_.cut_cost + leaf_cost(cut, is_left)) return cost;
    const auto cells = sorted_->column(column);
    const std::size_t first = next_cell(cells, 0, cut, is_left);
    std::size_t last = cells.size() - 1;
    while (!holds(cut, is_left, cells[last].row)) --last;
    return cells[first].rank < cells[last].rank ? cost : kNever;
  }

  // Tallies the subtrees that cost at most `bound`. `rows` are those of the whole set.
  void count_side(const Rows& rows, const Cut& cut, bool is_left, bool with_leaf, bool with_cut, Cost bound,
                  Tally& tally) const {
    if (const Cost leaf = leaf_cost(cut, is_left); with_leaf && leaf <= bound) tally.add(leaf, 1);
    if (!with_cut || bound < data_.cut_cost) return;
    const std::int64_t own = weight(cut, is_left), needed = gain_needed(data_, own, bound - data_.cut_cost);
    const std::int64_t total = sums(0, is_left).sum[cut.slot];
    Rows side;  // only to tell repeated cuts
    for (int column = 0; column < data_.table.columns; ++column) {
      if (sums(column, is_left).gain(cut.slot) < needed) continue;
      const bool may_repeat = data_.groups[column] < column;
      if (may_repeat && side.empty()) {
        auto [left, right] = data_.split(rows, cut.column, cut.rank);
        side = std::move(is_left ? left : right);
      }
      const auto cells = sorted_->column(column);
      std::int64_t sum = 0;
      for (std::size_t at = 0; at < cells.size(); ++at) {
        const bool is_held = holds(cut, is_left, cells[at].row);
        sum += rows_[cells[at].row].margin * int{is_held};
        const std::int64_t gain = std::abs(sum) + std::abs(total - sum);
        if (gain < needed) [[likely]]
          continue;
        if (!is_held) continue;
        const std::size_t next = next_cell(cells, at + 1, cut, is_left);
        if (next == cells.size() || cells[next].rank == cells[at].rank) continue;
        if (!may_repeat || !data_.is_repeat(side, column, cells[at].rank))
          tally.add(data_.cut_cost + cost_of(data_, own, gain), 1);
      }
    }
  }

 private:
  struct Row {
    Lane rank, margin;  // the rank is in the first column
  };

  struct Sums {
    Vector sum{}, lowest{}, highest{};

    void update_extremes() { lowest = Lanes::min(lowest, sum), highest = Lanes::max(highest, sum); }
    void include(const Sums& other) {
      *this = {other.sum, Lanes::min(lowest, other.lowest), Lanes::max(highest, other.highest)};
    }
    std::int64_t gain(int lane) const {
      const std::int64_t total = sum[lane], low = lowest[lane], high = highest[lane];
      return std::max(2 * high - total, total - 2 * low);
    }
  };

  const Sums& sums(int column, bool is_left) const { return extremes_[column][is_left ? 0 : 1]; }
  std::int64_t weight(const Cut& cut, bool is_left) const {
    return is_left ? left_weights_[cut.slot] : weight_ - left_weights_[cut.slot];
  }
  bool holds(const Cut& cut, bool is_left, int row) const { return (rows_[row].rank <= cut.rank) == is_left; }
  std::size_t next_cell(std::span<const Sorted::Cell> cells, std::size_t at, const Cut& cut,
                        bool is_left) const {
    while (at < cells.size() && !holds(cut, is_left, cells[at].row)) ++at;
    return at;
  }

  const Data& data_;
  const Sorted* sorted_ = nullptr;
  std::vector<Row> rows_;
  std::vector<std::array<Sums, 2>> extremes_;  // for each second column and each side
  std::array<std::int64_t, Lanes::kLanes> left_weights_{};
  std::int64_t weight_ = 0;
};

}  // namespace mintree::alternatives
