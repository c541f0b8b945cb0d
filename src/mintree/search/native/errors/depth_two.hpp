// The best tree of depth 2, with two cuts or three, in one sweep of each root column and no recursion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "common/stop.hpp"
#include "errors/answer.hpp"
#include "errors/cuts.hpp"
#include "errors/stumps.hpp"

namespace mintree::errors {

template <class Lane>
class RootSweep {
 public:
  RootSweep(const Data& data, const View& view, Stumps<Lane>& stumps, int size, int limit, Answer& best)
      : data_(data), view_(view), stumps_(stumps), size_(size), best_(best), left_(data.table.classes) {
    stump_errors_ = stumps.errors(left_, 0).right;
    bar_ = std::min({limit, best.errors, stump_errors_ + 1});
  }

  void run(const Set& set, Stop& stop, int work_per_column) {
    for (std::size_t i = 0; i < data_.binary.size() && bar_ > best_.low; ++i) {
      try_binary(set, i);
      stop.tick(work_per_column);
    }
    for (std::size_t i = 0; i < data_.ordered.size() && bar_ > best_.low; ++i) {
      sweep_ordered(i);
      stop.tick(work_per_column);
    }
  }

 private:
  void restart() {
    stumps_.clear();
    for (const int label : view_.classes) left_[label] = 0;
  }

  int move_left(int row) {
    const int label = data_.table.labels[row], weight = data_.weights[row];
    stumps_.move_left(row, label);
    left_[label] += weight;
    return weight;
  }

  // Moves whichever side has fewer rows.
  void try_binary(const Set& set, std::size_t binary) {
    const Set& lefts = data_.binary_sets[binary];
    const int on_left = set.count_common(lefts), on_right = view_.size() - on_left;
    if (!on_left || !on_right) return;
    const bool mirrored = on_right < on_left;
    moved_ = set;
    mirrored ? moved_ -= lefts : moved_ &= lefts;
    restart();
    int weight = 0;
    moved_.each([&](int row) { weight += move_left(row); });
    try_root({data_.binary[binary], 0}, stumps_.errors(left_, weight), mirrored);
  }

  // Moving weight w across the root saves at most w errors, so thresholds too near a poor one are skipped.
  // A root beyond either end of the column is such a one: its errors are the best stump's.
  void sweep_ordered(std::size_t ordered) {
    restart();
    const auto items = view_.by_rank(ordered);
    int weight = 0, hopeless_until = stump_errors_ - bar_;
    for (std::size_t i = 0; i + 1 < items.size(); ++i) {
      weight += move_left(items[i].row);
      if (weight <= hopeless_until || items[i].rank == items[i + 1].rank) continue;
      const Sides stump = stumps_.errors(left_, weight);
      const int errors = try_root({data_.ordered[ordered], items[i].rank}, stump, false);
      hopeless_until = weight + errors - bar_;
      if (stump.left >= bar_ || view_.weight - hopeless_until <= stump_errors_ - bar_) return;
    }
  }

  int try_root(Cut cut, Sides stump, bool mirrored) {
    Answer found{best_.low, stump.left + stump.right, cut, {1, 1}, {1, 1}};
    if (size_ == 2) {
      const Threshold leaf(view_, cut, left_);
      const int leaf_on_left = leaf.left_errors + stump.right, leaf_on_right = stump.left + leaf.right_errors;
      found.errors = std::min(leaf_on_left, leaf_on_right);
      ((leaf_on_left < leaf_on_right) != mirrored ? found.left : found.right) = {};
    }
    if (found.errors < bar_) {
      best_ = found;
      bar_ = found.errors;
    }
    return found.errors;
  }

  const Data& data_;
  const View& view_;
  Stumps<Lane>& stumps_;
  int size_;
  Answer& best_;
  std::vector<int> left_;
  Set moved_;
  int stump_errors_ = 0, bar_ = 0;  // only trees with fewer errors than the bar count
};

class DepthTwo {
 public:
  explicit DepthTwo(std::size_t bytes) : most_bytes_(bytes) {}

  // Settles `best` for `limit`, or returns false if the view is too large.
  bool solve(const Data& data, const View& view, const Set& set, int size, int limit, Answer& best,
             Stop& stop) {
    if (view.classes.size() > kMostClasses) return false;
    layout_.fit(data, view);
    const auto sweep = [&]<class Lane>(Stumps<Lane>& stumps) {
      const std::size_t bytes = round_up(layout_.lanes * sizeof(Lane), kVectorBytes) * view.size();
      const std::size_t ordered_bytes = (layout_.lanes - data.binary.size() - 1) * sizeof(Lane);
      if (bytes > most_bytes_ || ordered_bytes > kMostBytesPerColumn * data.ordered.size()) return false;
      stumps.load(data, view, layout_);
      RootSweep<Lane>(data, view, stumps, size, limit, best).run(set, stop, static_cast<int>(bytes >> 15));
      return true;
    };
    if (view.weight <= std::numeric_limits<std::uint8_t>::max()) return sweep(narrow_);
    return view.weight <= std::numeric_limits<std::uint16_t>::max() ? sweep(medium_) : sweep(wide_);
  }

 private:
  // A line grows with a column's distinct values. Beyond this, bisecting the root's thresholds is faster.
  static constexpr std::size_t kMostBytesPerColumn = 1024;
  // Each class adds a pass over the lanes; with more, one column's sweep could outlast the time limit.
  static constexpr std::size_t kMostClasses = 64;

  std::size_t most_bytes_;
  Layout layout_;
  Stumps<std::uint8_t> narrow_;
  Stumps<std::uint16_t> medium_;
  Stumps<std::uint32_t> wide_;
};

}  // namespace mintree::errors
