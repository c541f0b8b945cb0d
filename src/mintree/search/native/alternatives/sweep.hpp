// For two classes and numeric columns: the best last cut on both sides of several thresholds at once.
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
  explicit Sweep(const Data& data) : data_(data), rows_(data.table.rows) {}

  // Sets the least cost of both sides of each threshold. `may_cut` tells which sides may have a cut.
  void solve(const Sorted& sorted, int column, std::span<Threshold> thresholds,
             std::pair<bool, bool> may_cut) {
    assert(thresholds.size() <= Lanes::kLanes);
    Vector ranks{};
    for (std::size_t lane = 0; lane < thresholds.size(); ++lane) ranks[lane] = thresholds[lane].rank;
    std::int64_t weight = 0;
    for (const auto [row, rank] : sorted.column(column)) {
      rows_[row] = {Lane(rank), Lane(margin_of(data_, row))};
      weight += data_.weights[row];
    }
    Sums left, right;
    for (int second = 0; second < data_.table.columns; ++second) {
      left.sum = right.sum = Vector{};
      int last = -1;
      for (const auto [row, rank] : sorted.column(second)) {
        if (rank != last) left.note(), right.note();
        last = rank;
        const Vector margin = Lanes::all(rows_[row].margin);
        const Vector on_right = margin & (Lanes::all(rows_[row].rank) > ranks);
        left.sum += margin - on_right;
        right.sum += on_right;
      }
    }
    for (std::size_t lane = 0; lane < thresholds.size(); ++lane) {
      Threshold& one = thresholds[lane];
      one.left = side_cost(data_, may_cut.first, one.weight, left.sum[lane], left.gain(lane));
      one.right = side_cost(data_, may_cut.second, weight - one.weight, right.sum[lane], right.gain(lane));
    }
  }

 private:
  struct Row {
    Lane rank, margin;
  };

  struct Sums {
    Vector sum{}, lowest{}, highest{};

    void note() { lowest = Lanes::min(lowest, sum), highest = Lanes::max(highest, sum); }
    std::int64_t gain(int lane) const {
      const std::int64_t total = sum[lane], low = lowest[lane], high = highest[lane];
      return std::max(2 * high - total, total - 2 * low);
    }
  };

  const Data& data_;
  std::vector<Row> rows_;
};

}  // namespace mintree::alternatives
