// Walks over every cut of a view, with the weight of each class on its left.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/stop.hpp"
#include "errors/data.hpp"

namespace mintree::errors {

// A cut, and the errors of a leaf on either side of it.
struct Threshold {
  Cut cut;
  int left_weight = 0, left_errors = 0, right_errors = 0;

  Threshold(const View& view, Cut where, const std::vector<int>& left) : cut(where) {
    int left_most = 0, right_most = 0;
    for (const int label : view.classes) {
      left_weight += left[label];
      left_most = std::max(left_most, left[label]);
      right_most = std::max(right_most, view.counts[label] - left[label]);
    }
    left_errors = left_weight - left_most;
    right_errors = view.weight - left_weight - right_most;
  }
};

// How far a cut lowers the Gini impurity, times the weight. It only guides; no proof rests on it.
inline double gini_gain(const View& view, const std::vector<int>& left) {
  double weight = 0, left_squares = 0, right_squares = 0, squares = 0;
  for (const int label : view.classes) {
    const double all = view.counts[label], here = left[label];
    weight += here;
    left_squares += here * here;
    right_squares += (all - here) * (all - here);
    squares += all * all;
  }
  return left_squares / weight + right_squares / (view.weight - weight) - squares / view.weight;
}

void each_binary_cut(const Data& data, const View& view, Stop& stop, auto&& visit) {
  if (data.binary.empty()) return;
  stop.tick(static_cast<int>(view.size() * data.binary.size() / 4096));
  using Sums = Simd<std::int32_t>;
  const std::size_t stride = round_up(data.binary.size(), Sums::kLanes);
  std::vector<std::int32_t> sums(stride * view.classes.size());
  std::vector<std::size_t> start(data.table.classes);
  for (std::size_t i = 0; i < view.classes.size(); ++i) start[view.classes[i]] = i * stride;
  for (const int row : view.rows) {
    std::int32_t* const sum = &sums[start[data.table.labels[row]]];
    const std::int8_t* const mask = &data.binary_left[row * data.binary_stride];
    const auto weight = Sums::all(data.weights[row]);
    for (std::size_t i = 0; i < stride; i += Sums::kLanes)
      Sums::store(sum + i, Sums::load(sum + i) + (Sums::load_mask(mask + i) & weight));
  }
  std::vector<int> left(data.table.classes);
  for (std::size_t i = 0; i < data.binary.size(); ++i) {
    int weight = 0;
    for (const int label : view.classes) weight += left[label] = sums[start[label] + i];
    if (weight > 0 && weight < view.weight) visit(Cut{data.binary[i], 0}, left);
  }
}

// Calls `visit(cut, left)` for each cut that parts the rows; column by column, and by rising rank.
void each_cut(const Data& data, const View& view, Stop& stop, auto&& visit) {
  std::vector<int> left(data.table.classes);
  const int work_per_cut = static_cast<int>(view.classes.size() / 64);
  stop.tick();
  each_binary_cut(data, view, stop, visit);
  for (std::size_t ordered = 0; ordered < data.ordered.size(); ++ordered) {
    stop.tick(view.size() / 128);
    for (const int label : view.classes) left[label] = 0;
    const auto items = view.by_rank(ordered);
    for (std::size_t i = 0; i + 1 < items.size(); ++i) {
      left[data.table.labels[items[i].row]] += data.weights[items[i].row];
      if (items[i].rank == items[i + 1].rank) continue;
      visit(Cut{data.ordered[ordered], items[i].rank}, left);
      if (work_per_cut) stop.tick(work_per_cut);
    }
  }
}

struct Column {
  std::vector<Threshold> thresholds;
  int favourite = 0;  // the threshold of the greatest gain
  double gain = -1;
};

// The columns that can part the rows, the most promising first.
inline std::vector<Column> promising_columns(const Data& data, const View& view, Stop& stop) {
  std::vector<Column> columns;
  each_cut(data, view, stop, [&](Cut cut, const std::vector<int>& left) {
    if (columns.empty() || columns.back().thresholds[0].cut.column != cut.column) columns.emplace_back();
    Column& column = columns.back();
    if (const double gain = gini_gain(view, left); gain > column.gain) {
      column.gain = gain;
      column.favourite = static_cast<int>(column.thresholds.size());
    }
    column.thresholds.emplace_back(view, cut, left);
  });
  std::ranges::sort(columns, {}, [](const Column& column) {
    return std::pair(-column.gain, column.thresholds[0].cut.column);
  });
  return columns;
}

}  // namespace mintree::errors
