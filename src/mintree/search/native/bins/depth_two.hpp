// The best tree of depth 2 or less for one side of a grid's cut. It bisects each column as the search above
// it does (see intervals.hpp): first over the coarse edges, then over the rows of the coarse bins that stay
// open.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <vector>

#include "bins/coarse_bin.hpp"
#include "bins/stump.hpp"

namespace mintree::bins {

template <class Lane>
class DepthTwo {
  using Vector = typename Lanes<Lane>::Vector;

 public:
  // Weights lose their lowest `shift` bits.
  void load(const Instance& instance, const View& view, int shift, const Switches& switches,
            std::size_t bytes, Counters& counters, Stop& stop) {
    prices_ = {instance.error_cost << shift, instance.cut_cost};
    rounding_ = shift ? prices_.error * view.size() : 0;
    counted_ = instance.min_leaf.binds();
    share_ = tolerated_share(switches);
    grid_.load(instance, view, shift, tuner_.start(view.sorted.size()), switches, bytes, stop);
    counters[kRowBits] += grid_.batch.uses_bits();
    for (Stump<Lane>& stump : stumps_) stump.load(grid_, prices_, counters);
    favourites_ = {};
  }

  // Whether other bins would pay for loading the view again.
  bool is_stale() const { return tuner_.is_stale(); }

  // Improves `answer` for one side of the cut at position `at` of `column`. The whole view is right of 0.
  void solve(int column, int at, Side side, const Query& query, Answer& answer, Stop& stop) {
    grid_.focus(column, at, side, stop);
    min_leaf_ = query.min_leaf;
    precision_ = query.precision;
    known_ = std::max(answer.low, class_bound(query.budget.size));
    best_ = {.cost = answer.cost};
    cutoff_ = precision_.cutoff(best_.cost);
    solve_stump();
    if (query.budget.size > 1) search(query.budget.size);
    const Cost low = std::max(known_, std::min(low_, best_.cost));
    if (best_.cost < answer.cost && best_.cost <= low &&
        best_.cost < std::min(precision_.need, precision_.limit))
      drop_a_cut();
    assert(low <= best_.cost + rounding_);
    answer.low = low;
    tuner_.weigh(grid_.work);
    if (best_.cost + rounding_ >= answer.cost) return;
    answer.cost = best_.cost + rounding_;
    answer.tree = join(best_.root, join(best_.sides[kLeft]), join(best_.sides[kRight]));
  }

 private:
  struct Plan {
    Cost cost = kEndless;
    Cut root{};
    std::array<Cut, 2> sides{};
  };
  // A place in the open column: a coarse edge, or the end of a prefix of a coarse bin, with bounds for the
  // stumps on both sides.
  struct Endpoint {
    int index;
    Cost left, right;
    Cost weight;         // before it, as a cost
    std::int64_t count;  // before it, under a least leaf
  };
  struct OpenBin {
    int column;
    Endpoint low, high;
  };
  struct Favourite {
    int column = 0, edge = 0;
  };

  bool is_settled() const { return known_ >= cutoff_; }

  Cost class_bound(int cuts) const {
    if (std::ssize(grid_.classes) - 1 <= cuts) return 0;
    Loss leaf(grid_.view().classes, prices_.error);
    for (const int label : grid_.classes)
      leaf.add(label, grid_.read(grid_.total(), label, grid_.layout.total));
    return leaf.bound(cuts, 0, 0, 0);
  }

  void offer(Plan plan) {
    best_ = plan;
    cutoff_ = precision_.cutoff(plan.cost);
  }

  void solve_stump() {
    Stump<Lane>& stump = stumps_[kRight];
    stump.relax({grid_.total(), grid_.nothing(), 0, kRight}, min_leaf_, true);
    stump.refine({.limit = cutoff_});
    if (stump.cost() < best_.cost) offer({stump.cost(), stump.locate()});
    low_ = stump_low_ = stump.low();
    leaf_cost_ = stump.leaf_cost();
  }

  // Among equals, two cuts are better than three.
  void drop_a_cut() {
    if (best_.sides[kLeft].column == kLeaf || best_.sides[kRight].column == kLeaf || prices_.cut) return;
    const Plan full = best_;
    precision_ = {.limit = full.cost + 1};
    known_ = std::max(full.cost, class_bound(2));
    offer({});
    search(2);
    if (best_.cost > full.cost) best_ = full;
  }

  void search(int size) {
    if (size > 2) return search_columns({true, true});
    search_columns({false, true});
    search_columns({true, false});
  }

  // Rows come last, when the cutoff is low. The best cut for the same side of the last cut comes first.
  void search_columns(std::array<bool, 2> may_cut) {
    may_cut_ = may_cut;
    open_bins_.clear();
    const Favourite favourite = favourites_[grid_.side()];
    for (int turn = 0; turn < grid_.view().width() && !is_settled(); ++turn) {
      open(turn == 0 ? favourite.column : turn - (turn <= favourite.column));
      const int last = static_cast<int>(grid_.layout.coarse_edges(column_).size()) - 1;
      const Endpoint low{0, 0, may_cut[kRight] ? stump_low_ : leaf_cost_, 0, 0};
      Endpoint high = weighed(last, grid_.layout.total);
      high.left = may_cut[kLeft] ? stump_low_ : leaf_cost_;
      if (counted_) whole_ = amount(high);
      const auto waiting = std::ssize(open_bins_);
      bisect_edges(low, high, turn == 0 ? favourite.edge : 0);
      if (turn > 0 && grid_.keeps(column_)) continue;
      for (; std::ssize(open_bins_) > waiting; open_bins_.pop_back()) search_bin(open_bins_.back());
    }
    for (const OpenBin& bin : open_bins_) search_bin(bin);
    if (is_settled()) low_ = 0;
  }

  void open(int column) {
    column_ = column;
    is_ready_ = false;
  }

  // A column's histograms are updated only when a probe needs them.
  void ready() {
    if (!std::exchange(is_ready_, true)) grid_.open(column_);
  }

  Endpoint weighed(int index, int address) const {
    Lane weight = 0;
    for (const int label : grid_.classes) weight += grid_.read(grid_.total(), label, address);
    const Lane count = counted_ ? grid_.read(grid_.total(), grid_.view().classes, address) : 0;
    return {index, 0, 0, static_cast<Cost>(weight) * prices_.error, static_cast<std::int64_t>(count)};
  }

  Amount amount(const Endpoint& end) const { return {end.count, end.weight / prices_.error}; }

  // Whether the rows before `left`, and those after `right`, are each enough for a leaf.
  bool fills_leaves(const Endpoint& left, const Endpoint& right) const {
    return min_leaf_.is_met_by(amount(left)) && min_leaf_.is_met_by(whole_ - amount(right));
  }

  bool rules_out(Cost sides) {
    if (sides + prices_.cut < cutoff_) return false;
    low_ = std::min(low_, sides + prices_.cut);
    return true;
  }

  bool is_closed(const Endpoint& low, const Endpoint& high) {
    if (is_settled() || (low.weight == high.weight && low.count == high.count)) return true;
    if (min_leaf_.binds() && !fills_leaves(high, low)) return true;
    return rules_out(std::max(low.left + high.right, high.left + low.right - (high.weight - low.weight)));
  }

  void bisect_edges(const Endpoint& low, const Endpoint& high, int first_edge = 0) {
    const auto coarse_edges = grid_.layout.coarse_edges(column_);
    const bool is_one_bin = high.index == low.index + 1;
    if ((is_one_bin && !coarse_edges[low.index].inner) || is_closed(low, high)) return;
    if (is_one_bin) return open_bins_.push_back({column_, low, high});
    const int edge = first_edge ? first_edge : (low.index + high.index) / 2;
    Endpoint middle = weighed(edge, coarse_edges[edge].address);
    const auto is_like = [&](const Endpoint& end) {
      return end.weight == middle.weight && end.count == middle.count;
    };
    if (is_like(low) || is_like(high)) {
      middle = is_like(low) ? low : high;
      middle.index = edge;
    } else {
      ready();
      probe(low, middle, high, grid_.before(edge), coarse_edges[edge].at, edge);
    }
    if (low.left + middle.right <= middle.left + high.right) {
      bisect_edges(low, middle);
      bisect_edges(middle, high);
    } else {
      bisect_edges(middle, high);
      bisect_edges(low, middle);
    }
  }

  void search_bin(OpenBin bin) {
    if (is_closed(bin.low, bin.high)) return;
    if (bin.column != column_) open(bin.column);
    ready();
    start_ = bin.low;
    coarse_bin_.load(grid_, column_, start_.index);
    bin.low.index = 0;
    bin.high.index = coarse_bin_.last();
    bisect_rows(bin.low, bin.high);
  }

  void bisect_rows(const Endpoint& low, const Endpoint& high) {
    if (high.index == low.index + 1 || is_closed(low, high)) return;
    const auto weight_at = [&](int prefix) {
      return start_.weight + coarse_bin_[prefix].weight * prices_.error;
    };
    const auto is_hopeless = [&](int index) {
      const Cost weight = weight_at(index);
      return rules_out(std::max(low.left, high.left - (high.weight - weight)) +
                       std::max(high.right, low.right - (weight - low.weight)));
    };
    int first = low.index + 1, last = high.index - 1;
    while (first <= last && is_hopeless(first)) ++first;
    while (first < last && is_hopeless(last)) --last;
    if (first > last) return;
    const int index = (first + last) / 2;
    Endpoint middle{index, 0, 0, weight_at(index), start_.count + coarse_bin_[index].count};
    probe(low, middle, high, coarse_bin_.before(index), coarse_bin_.position(index), start_.index);
    bisect_rows(low, middle);
    bisect_rows(middle, high);
  }

  // Bounds both stumps at `middle`, whose left has this histogram, and settles that cut itself.
  void probe(const Endpoint& low, Endpoint& middle, const Endpoint& high, const Vector* histogram, int at,
             int edge) {
    constexpr int kProbesPerWork = 2;
    if (++probes_ % kProbesPerWork == 0)
      grid_.tick(1 + static_cast<int>(grid_.classes.size() * grid_.layout.vectors / 256));
    Stump<Lane>&left = stumps_[kLeft], &right = stumps_[kRight];
    const auto relax = [&](MinLeaf left_least, MinLeaf right_least) {
      left.relax({histogram, grid_.nothing(), at, kLeft}, left_least, may_cut_[kLeft]);
      right.relax({grid_.total(), histogram, at, kRight}, right_least, may_cut_[kRight]);
    };
    if (min_leaf_.binds()) {
      relax(min_leaf_.lowered_by(amount(high) - amount(middle)),
            min_leaf_.lowered_by(amount(middle) - amount(low)));
    } else {
      relax({}, {});
    }
    Cost room = cutoff_ - prices_.cut;
    left.refine({.limit = room - high.right, .need = room - right.cost(), .share = share_});
    right.refine({.limit = room - low.left, .need = room - left.low(), .share = share_});
    middle.left = std::max(low.left, left.low());
    middle.right = std::max(high.right, right.low());
    if (min_leaf_.binds()) {
      if (!fills_leaves(middle, middle) || rules_out(middle.left + middle.right)) return;
      relax(min_leaf_, min_leaf_);
    }
    left.refine({.limit = room - std::max(middle.right, right.low())});
    right.refine({.limit = room - std::max(middle.left, left.low())});
    const Cost left_low = std::max(middle.left, left.low()), right_low = std::max(middle.right, right.low());
    low_ = std::min(low_, left_low + right_low + prices_.cut);
    if (!min_leaf_.binds()) middle.left = left_low, middle.right = right_low;
    if (const Cost cost = left.cost() + right.cost() + prices_.cut; cost < best_.cost) {
      offer({cost, grid_.view().cut(column_, at), {left.locate(), right.locate()}});
      favourites_[grid_.side()] = {column_, edge};
    }
  }

  Grid<Lane> grid_;
  CoarseBin<Lane> coarse_bin_;
  Tuner tuner_{sizeof(Lane) < 8 ? kFirstResolution : kSeldomUsedResolution};
  std::array<Stump<Lane>, 2> stumps_;
  Prices prices_{};
  Cost rounding_ = 0;  // the most that a tree's cost can exceed its cost in rounded weights
  bool counted_ = false;
  double share_ = 0;
  std::array<Favourite, 2> favourites_;

  Precision precision_;
  MinLeaf min_leaf_;
  Plan best_;
  Cost cutoff_ = 0, known_ = 0;
  Cost low_ = 0;  // the least bound of all that was ruled out
  Cost stump_low_ = 0, leaf_cost_ = 0;
  Amount whole_;
  std::array<bool, 2> may_cut_{};
  std::vector<OpenBin> open_bins_;

  unsigned probes_ = 0;
  int column_ = 0;
  bool is_ready_ = false;
  Endpoint start_{};  // of the coarse bin
};

}  // namespace mintree::bins
