// Finds the best stump (a tree of at most one cut) on one side of a root cut, with a bound for each column.
//
// A cut at a bin's edge is costed exactly. The cuts inside a bin pass up to three tests, `bound_column`,
// `tighten` and `read_bin`. Each is dearer than the last, and runs only where that has not ruled the bin out.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <span>
#include <vector>

#include "squares/prefixes.hpp"

namespace mintree::squares {

// No stump on this column costs less than `low`, with the price of its cut.
struct Candidate {
  int column;
  double low;
};

// Its rows are those of the grid's side that lie on `kSide` of a root cut.
template <Side kSide>
class Stump {
 public:
  // `before` has the rows left of the root cut, and `total` those of both its sides.
  Stump(const Grid& grid, const Prefixes& before, const Prefixes& total, const Instance& instance,
        Counters& counters)
      : grid_(grid),
        layout_(grid.layout),
        before_(before),
        total_(total),
        price_(static_cast<double>(instance.cut_cost)),
        counters_(counters) {}

  void resize() {
    for (auto* quads : {&costs_, &lows_}) quads->resize(layout_.lanes / kLanes);
    for (auto* sums : {&whole_, &sums_}) sums->resize(before_.planes());
    members_.resize(layout_.cells.size());
    padding_ = 1 + layout_.view().size() / 8.0;
  }

  double leaf() const { return leaf_; }
  double cost() const { return cost_; }
  double low() const { return low_; }

  // Begins anew for the root cut at position `at` of `column`. The prefixes must hold the candidates'
  // columns, and `loaded`. It raises the candidates' bounds, here and in `refine`.
  void start(int column, int at, int loaded, std::span<Candidate> candidates, MinLeaf min_leaf) {
    root_column_ = column, root_at_ = at, candidates_ = candidates;
    is_plain_ = !min_leaf.binds() && layout_.groups == 1;
    least_count_ = min_leaf.binds() ? static_cast<double>(min_leaf.rows) : 0;
    least_weight_ = static_cast<double>(min_leaf.weight);
    const int last = layout_.columns[loaded].end - 1;
    for (int plane = 0; plane < std::ssize(whole_); ++plane) whole_[plane] = sums(last, plane)[kLanes - 1];
    double norm = whole_[kSum] * whole_[kSum];
    for (int axis = kAxes; axis < std::ssize(whole_); ++axis) norm += whole_[axis] * whole_[axis];
    low_ = cost_ = leaf_ = std::max(0.0, whole_[kSquare] - norm / std::max(1.0, whole_[kWeight]));
    best_column_ = kLeaf;
    for (Candidate& candidate : candidates) {
      is_plain_ ? bound_column<true>(candidate) : bound_column<false>(candidate);
      low_ = std::min(low_, candidate.low);
    }
  }

  // Raises the bound to `limit` or to the cost, less a `share` of what the cost exceeds `need` by.
  void refine(double limit, double need = kInfinity, double share = 0) {
    const auto target = [&] { return std::min(limit, cost_ - share * std::max(0.0, cost_ - need)); };
    if (low_ >= target()) return;
    low_ = leaf_;
    for (Candidate& candidate : candidates_) {
      if (candidate.low < target()) {
        const Layout::Column& column = layout_.columns[candidate.column];
        Quad lowest = all(kInfinity);
        for (int lane = column.first; lane < column.end; lane += kLanes) {
          Quad& lows = lows_[lane / kLanes];
          if (lanes_below(lows, target())) tighten(column, lane);
          for (unsigned open = lanes_below(lows, target()); open; open &= open - 1)
            if (const int bin = std::countr_zero(open); lows[bin] < target())
              lows[bin] = read_bin(candidate.column, lane + bin);
          lowest = min(lowest, lows);
        }
        candidate.low = std::max(candidate.low, least(lowest));
      }
      low_ = std::min(low_, candidate.low);
    }
  }

  Cut locate() const {
    if (best_column_ == kLeaf) return {};
    if (best_at_) return layout_.view().cut(best_column_, best_at_);
    int best = layout_.columns[best_column_].first;
    const auto cost = [&](int lane) { return costs_[lane / kLanes][lane % kLanes]; };
    for (int lane = best; lane < layout_.columns[best_column_].end; ++lane)
      if (cost(lane) < cost(best)) best = lane;
    return layout_.view().cut(best_column_, layout_.ends[best]);
  }

 private:
  static constexpr double kTinyWeight = 1e-30;  // stands in for 0 as a divisor

  static Quad own(const Quad* before, const Quad* total, int plane) {
    return kSide == kLeft ? before[plane] : total[plane] - before[plane];
  }
  Quad sums(int lane, int plane) const { return own(before_.at(lane), total_.at(lane), plane); }

  void offer(double cost, int column, int at) {
    if (cost < cost_) cost_ = cost, best_column_ = column, best_at_ = at;
  }

  // More rows never cost less. So a cut inside a bin costs at least a leaf for the rows before the bin, and
  // one for those after it. `kIsPlain` means no min_leaf and no further axes.
  template <bool kIsPlain>
  void bound_column(Candidate& candidate) {
    const Layout::Column& column = layout_.columns[candidate.column];
    const int planes = kIsPlain ? kAxes : before_.planes();
    const Quad *before = before_.at(column.first), *total = total_.at(column.first);
    const Quad weight = all(whole_[kWeight]), sum = all(whole_[kSum]), square = all(whole_[kSquare]);
    const Quad price = all(price_), one = all(1), never = all(kInfinity);
    Quad cheapest = never, lowest = never, last_left{}, last_spare = one;
    Quad *const costs = costs_.data(), *const lows = lows_.data();
    const Mask* const inners = layout_.inner.data();
    for (int at = column.first / kLanes, end = column.end / kLanes; at < end;
         ++at, before += planes, total += planes) {
      const Quad held = own(before, total, kWeight), left_sum = own(before, total, kSum);
      const Quad left_weight = max(held, one), right_weight = max(weight - held, one);
      Quad left_norm = left_sum * left_sum, right_norm = (sum - left_sum) * (sum - left_sum);
      for (int axis = kAxes; axis < planes; ++axis) {
        const Quad part = own(before, total, axis), rest = whole_[axis] - part;
        left_norm += part * part, right_norm += rest * rest;
      }
      const Quad inverse = one / (left_weight * right_weight), squares = own(before, total, kSquare);
      const Quad left = squares - left_norm * right_weight * inverse;
      const Quad right = (square - squares + price) - right_norm * left_weight * inverse;
      Quad cost = left + right, low = (inners[at] ? shifted(last_left, left) : left) + right;
      last_left = left;
      if constexpr (!kIsPlain) {
        const Quad count = own(before, total, kCount);
        const Quad spare =
            min(whole_[kCount] - count - least_count_, weight - held - least_weight_);  // on the right
        const Mask fills_left = min(count - least_count_, held - least_weight_) >= 0;
        cost = (fills_left & (spare >= 0)) ? cost : never;
        low = (fills_left & inners[at] & (shifted(last_spare, spare) >= 0)) ? low : cost;
        last_spare = spare;
      }
      costs[at] = cost, lows[at] = low = min(low, cost);
      cheapest = min(cheapest, cost), lowest = min(lowest, low);
    }
    offer(std::max(price_, least(cheapest)), candidate.column, 0);
    candidate.low = std::max(candidate.low, least(lowest));
  }

  // The sums at the start and at the end of four bins.
  std::pair<Quad, Quad> edges(const Layout::Column& column, int lane, int plane) const {
    const Quad end = sums(lane, plane);
    return {shifted(lane == column.first ? Quad{} : sums(lane - kLanes, plane), end), end};
  }

  // A cut's gain over a leaf is convex in the sums on its left. So if a bin's rows all had their mean, the
  // best cut would be at an edge, with a gain G. The square root of a gain is a norm of the targets. So a cut
  // inside gains at most (sqrt(G) + sqrt(g))^2, where g is its gain on the rows' distances from their mean.
  // Let v be the sum of the squared distances, and m, k and r the weights in, before and after the bin. By
  // Cauchy-Schwarz, g <= v * min(1, m / (m + 4k) + m / (m + 4r)). Below, G is `edge` and g is `alone`.
  Quad bound_by_spread(const Layout::Column& column, int lane) const {
    const double weight = std::max(1.0, whole_[kWeight]);
    const auto [k0, k1] = edges(column, lane, kWeight);
    const auto [q0, q1] = edges(column, lane, kSquare);
    Quad first{}, last{}, inside{};
    const auto add_axis = [&](int axis) {
      const double mean = whole_[axis] / weight;
      const auto [s0, s1] = edges(column, lane, axis);
      const Quad d0 = s0 - mean * k0, d1 = s1 - mean * k1;
      first += d0 * d0, last += d1 * d1, inside += (s1 - s0) * (s1 - s0);
    };
    add_axis(kSum);
    for (int axis = kAxes; axis < before_.planes(); ++axis) add_axis(axis);
    const Quad one = all(1), held = max(k1 - k0, one);
    const Quad sides0 = k0 * (weight - k0), sides1 = k1 * (weight - k1);
    const Quad edge = weight * max(first / max(sides0, one), last / max(sides1, one));
    // The root would magnify the rounding of a small v, so v gets more than it can have lost.
    const Quad spread = max(Quad{}, q1 - q0 - inside / held) + padding_;
    const Quad before = held + 4 * k0, after = held + 4 * (weight - k1);
    const Quad alone = spread * min(one, held * (before + after) / (before * after));
    return leaf_ + price_ - (edge + alone + 2 * root(edge * alone));
  }

  // With two classes the left sums lie in a parallelogram, so the gain is greatest at a corner: at an edge,
  // or where the bin's rows of one class go left and the others right (Morishita and Sese, 2000).
  Quad bound_by_corners(const Layout::Column& column, int lane) const {
    const auto [k0, k1] = edges(column, lane, kWeight);
    const auto [s0, s1] = edges(column, lane, kSum);
    const auto explained = [&](Quad left_weight, Quad left_sum, Quad right_weight) {
      const Quad right_sum = whole_[kSum] - left_sum, tiny = all(kTinyWeight);
      left_weight = max(left_weight, tiny), right_weight = max(right_weight, tiny);
      return (left_sum * left_sum * right_weight + right_sum * right_sum * left_weight) /
             (left_weight * right_weight);
    };
    const Quad ones = (s1 - s0) * layout_.weight_per_sum, zeros = max(Quad{}, k1 - k0 - ones);
    const Quad after = whole_[kWeight] - k1;
    return whole_[kSquare] + price_ -
           max(max(explained(k0 + ones, s1, after + zeros), explained(k0 + zeros, s0, after + ones)),
               max(explained(k0, s0, whole_[kWeight] - k0), explained(k1, s1, after)));
  }

  // Raises the bounds of four bins. A bin with fewer than two rows has no cut inside.
  void tighten(const Layout::Column& column, int lane) {
    const Quad low =
        layout_.weight_per_sum > 0 ? bound_by_corners(column, lane) : bound_by_spread(column, lane);
    const auto [before, until] = edges(column, lane, kCount);
    const Quad end = costs_[lane / kLanes];
    Quad& lows = lows_[lane / kLanes];
    lows = until - before < 2 ? end : max(lows, min(low, end));
  }

  // The least cost of a cut inside a bin, or at its end.
  double read_bin(int column, int lane) {
    ++counters_[kBins];
    const auto items = layout_.view().by_rank(column);
    const auto is_on_side = grid_.membership();
    const int* const positions = layout_.positions(root_column_);
    int* const members = members_.data();
    int count = 0;
    for (int at = layout_.start(column, lane), end = layout_.ends[lane], root = root_at_; at < end; ++at) {
      members[count] = at;  // writing first and advancing after avoids a branch
      const bool is_here = (positions[items[at].row] < root) == (kSide == kLeft);
      count += static_cast<int>(is_on_side(items[at].row)) & static_cast<int>(is_here);
    }
    const bool is_first = lane == layout_.columns[column].first;
    for (int plane = 0; plane < std::ssize(sums_); ++plane)
      sums_[plane] = is_first ? 0 : sums(lane - 1, plane)[(lane - 1) % kLanes];
    const auto [cost, at] = is_plain_ ? best_cut<true>(items, count) : best_cut<false>(items, count);
    offer(cost, column, at);
    return std::max(price_, std::min(cost, costs_[lane / kLanes][lane % kLanes]));
  }

  // The cost and the position of the best cut between the members, which follow the rows in `sums_`.
  template <bool kIsPlain>
  std::pair<double, int> best_cut(std::span<const View::Item> items, int count) {
    const Quad whole{whole_[0], whole_[1], whole_[2], whole_[3]};
    Quad left{sums_[0], sums_[1], sums_[2], sums_[3]};
    double most = -kInfinity;
    int best = 0;
    for (int i = 0; i + 1 < count; ++i) {
      const View::Item item = items[members_[i]];
      left += layout_.cells[item.row];
      const Quad right = whole - left;
      double left_norm = left[kSum] * left[kSum], right_norm = right[kSum] * right[kSum];
      if constexpr (!kIsPlain) {
        if (layout_.groups > 1)
          sums_[kAxes + layout_.view().rows[item.row].label] += layout_.cells[item.row][kSum];
        if (const Quad fewer = min(left, right);
            fewer[kCount] < least_count_ || fewer[kWeight] < least_weight_)
          continue;
        for (int axis = kAxes; axis < std::ssize(sums_); ++axis) {
          left_norm += sums_[axis] * sums_[axis];
          right_norm += (whole_[axis] - sums_[axis]) * (whole_[axis] - sums_[axis]);
        }
      }
      const double explained =
          left_norm / std::max(1.0, left[kWeight]) + right_norm / std::max(1.0, right[kWeight]);
      if (explained > most && item.rank != items[members_[i + 1]].rank)
        most = explained, best = members_[i] + 1;
    }
    return {std::max(0.0, whole[kSquare] - most) + price_, best};
  }

  const Grid& grid_;
  const Layout& layout_;
  const Prefixes &before_, &total_;
  double price_, padding_ = 0;
  Counters& counters_;

  int root_column_ = 0, root_at_ = 0;
  std::span<Candidate> candidates_;
  bool is_plain_ = true;
  double least_count_ = 0, least_weight_ = 0;
  std::vector<double> whole_;  // the sums of all its rows

  double leaf_ = 0, cost_ = 0, low_ = 0;
  int best_column_ = kLeaf, best_at_ = 0;  // the position is 0 for the column's best edge
  std::vector<Quad> costs_, lows_;         // by lane: of the cut at the bin's end, and of any in the bin

  std::vector<int> members_;  // the positions of a bin's rows
  std::vector<double> sums_;
};

}  // namespace mintree::squares
