// Cuts each column of a view into bins. A bin has one lane, and a few bins in a row make a coarse bin.
//
//   rows by rank   a a b | c d | e e e | f g      The last cut is bounded bin by bin, and the cut above it is
//   bins             0      1      2      3       bisected over the coarse bins. Bins 0, 1 and 3 have inner
//   coarse bins         0       |      1          cuts, so only their rows may have to be read.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "bins/view.hpp"
#include "squares/quad.hpp"

namespace mintree::squares {

using bins::View;

class Layout {
 public:
  struct Column {
    int first, end;  // of its lanes, which fill whole vectors
    int first_edge, coarse_bins;
  };

  std::vector<Column> columns;
  std::vector<Quad> cells;      // by row: its first four sums
  std::vector<int> ends;        // by lane: the position after its bin
  std::vector<int> coarse_bin;  // by lane
  std::vector<Mask> inner;      // by vector: whether a bin has a cut inside
  int lanes = 0;
  int groups = 1;             // of four sums each; more than two classes need further groups
  double weight_per_sum = 0;  // with two classes, turns a sum into the weight of one class; else 0

  // Makes fewer bins if the table of one column would take more than `most_cells`.
  void load(const Instance& instance, const View& view, int forced_bins, std::size_t most_cells, Stop& stop) {
    view_ = &view;
    width_ = view.width();
    groups = 1 + (Loss::axes(instance, view.classes) + kLanes - 1) / kLanes;
    load_rows(instance);
    const double root = std::sqrt(view.size());
    int bins = kLanes *
               std::clamp(static_cast<int>((kFewBins + kBinsPerRoot * root) / kLanes), 1, kMostBins / kLanes);
    int coarse =
        static_cast<int>(kFewCoarseBins + kCoarseBinsPerRoot * root * std::min(1.0, kNarrow / width_));
    if (forced_bins) bins = forced_bins, coarse = (forced_bins + 1) / 2;
    columns.clear(), ends.clear(), coarse_bin.clear(), inner.clear(), edges_.clear();
    while (bins > kLanes && std::size_t{1} * bins * coarse * width_ * groups > most_cells)
      bins -= kLanes, coarse = std::clamp(coarse - 1, 2, bins);
    lanes_of_.resize(view.rows.size() * width_);
    positions_.resize(lanes_of_.size());
    for (int column = 0; column < width_; ++column) {
      stop.tick(1 + view.size() / 128);
      add_column(column, bins, coarse);
    }
    lanes = static_cast<int>(ends.size());
  }

  const View& view() const { return *view_; }
  // The row's bin in each column.
  const int* lanes_of(int row) const { return &lanes_of_[static_cast<std::size_t>(row) * width_]; }
  const int* positions(int column) const { return &positions_[column * cells.size()]; }  // by row
  int start(int column, int lane) const { return lane == columns[column].first ? 0 : ends[lane - 1]; }
  // The last bin before a coarse edge.
  int lane_before(int column, int edge) const { return edges_[columns[column].first_edge + edge - 1]; }
  int position_of(int column, int edge) const { return edge ? ends[lane_before(column, edge)] : 0; }

  // Whether the coarse bin that starts at this edge has more than one value.
  bool has_cuts_inside(int column, int edge) const {
    const auto items = view_->by_rank(column);
    return items[position_of(column, edge)].rank != items[position_of(column, edge + 1) - 1].rank;
  }

 private:
  // A column gets a few bins, and more in proportion to the square root of the rows. More bins cost time in
  // the grid, and fewer in reading rows. These were chosen by measuring, and the optimum is flat.
  static constexpr double kFewBins = 16;
  static constexpr double kBinsPerRoot = 0.6;
  static constexpr double kFewCoarseBins = 5;
  static constexpr double kCoarseBinsPerRoot = 0.25;
  static constexpr double kNarrow = 8;  // with more columns than this, fewer coarse bins keep the grid small
  static constexpr int kMostBins = 256;
  static constexpr double kRowShare = 1;  // the mass of the rows themselves, as a share of the changes'

  void load_rows(const Instance& instance) {
    cells.clear(), targets_.clear();
    for (const Row& row : view_->rows) {
      const Moments& moments = instance.moments[row.id];
      const auto weight = static_cast<double>(row.weight);
      cells.push_back(
          Quad{weight, moments.sum, moments.square, static_cast<double>(instance.counts[row.id])});
      targets_.push_back(moments.sum / std::max(1.0, weight));
    }
    weight_per_sum = instance.class_target > 0 ? 1 / instance.class_target : 0;
  }

  // A bin's bound gives up what its rows cost, so the bins share out the changes of the target evenly. Each
  // row also counts a little, so that no bin takes long to read.
  void measure_changes(std::span<const View::Item> items) {
    changes_.resize(items.size());
    double sum = changes_[0] = 0;
    for (std::size_t at = 1; at < items.size(); ++at) {
      const int row = items[at].row, before = items[at - 1].row;
      sum += groups > 1 ? view_->rows[row].label != view_->rows[before].label
                        : std::abs(targets_[row] - targets_[before]);
      changes_[at] = sum;
    }
    per_row_ = sum > 0 ? kRowShare * sum / static_cast<double>(items.size()) : 1;
  }

  // Joins the runs of rows that end at these positions into `parts` of about equal mass, or leaves them apart
  // if they are fewer. `on_part` gets the first and the last run of each.
  void divide(std::span<const int> runs, int parts, auto on_part) const {
    const auto mass = [&](int at) { return at ? changes_[at - 1] + per_row_ * at : 0; };
    for (int run = 0, count = static_cast<int>(runs.size()); run < count; ++run, --parts) {
      const int first = run;
      if (parts == 1) {
        run = count - 1;
      } else if (count - run > parts) {
        const double before = mass(run ? runs[run - 1] : 0),
                     due = before + (mass(runs.back()) - before) / parts;
        const auto late = std::partition_point(runs.begin() + run + 1, runs.end() - parts + 1,
                                               [&](int at) { return mass(at) <= due; });
        run = static_cast<int>(late - runs.begin()) - 1;
      }
      on_part(first, run);
    }
  }

  void add_column(int column, int bins, int coarse) {
    const auto items = view_->by_rank(column);
    const int size = view_->size(), first = static_cast<int>(ends.size()),
              first_edge = static_cast<int>(edges_.size());
    cuts_.resize(size);
    int values = 0;
    for (int at = 1; at < size; ++at) cuts_[values] = at, values += items[at].rank != items[at - 1].rank;
    cuts_[values++] = size;
    if (values > std::min(bins, coarse)) measure_changes(items);
    divide(std::span(cuts_).first(values), bins, [&](int first_value, int last_value) {
      const int lane = static_cast<int>(ends.size());
      if (lane % kLanes == 0) inner.push_back(Mask{});
      inner.back()[lane % kLanes] = last_value > first_value ? -1 : 0;
      ends.push_back(cuts_[last_value]);
      for (int at = first_value ? cuts_[first_value - 1] : 0; at < ends.back(); ++at) {
        lanes_of_[static_cast<std::size_t>(items[at].row) * width_ + column] = lane;
        positions_[column * cells.size() + items[at].row] = at;
      }
    });
    divide(std::span(ends).subspan(first), coarse, [&](int /*first_bin*/, int last_bin) {
      coarse_bin.resize(first + last_bin + 1, static_cast<int>(edges_.size()) - first_edge);
      edges_.push_back(first + last_bin);
    });
    ends.resize(inner.size() * kLanes, size), coarse_bin.resize(ends.size());
    columns.push_back(
        {first, static_cast<int>(ends.size()), first_edge, static_cast<int>(edges_.size()) - first_edge});
  }

  const View* view_ = nullptr;
  int width_ = 0;
  std::vector<int> lanes_of_, positions_;
  std::vector<int> edges_;  // the last lane of each coarse bin
  std::vector<int> cuts_;   // of one column: the position after each value
  std::vector<double> targets_, changes_;
  double per_row_ = 0;
};

}  // namespace mintree::squares
