// The best tree of depth 2 or less for one side of a grid's cut. It bisects each column as the search above
// it does (see ranges.hpp): first over the stations, then over the rows of the open gaps between them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "bins/stretch.hpp"
#include "bins/stump.hpp"

namespace mintree::bins {

template <class Lane>
class DepthTwo {
  using Vector = typename Lanes<Lane>::Vector;

 public:
  // Weights lose their lowest `shift` bits.
  void load(const Problem& problem, const View& view, int shift, const Switches& switches, std::size_t bytes,
            Counters& counters, Stop& stop) {
    prices_ = {problem.error_cost << shift, problem.cut_cost};
    rounding_ = shift ? prices_.error * view.size() : 0;
    counted_ = problem.min_leaf.binds();
    share_ = switches.tolerance ? kStumpShare : 0;
    grid_.load(view, shift, counted_, balance_.start(view.sorted.size()), switches.bins, bytes, stop);
    for (Stump<Lane>& stump : stumps_) stump.load(grid_, prices_, counters);
    favourites_ = {};
  }

  // Whether other bins would pay for loading the view again.
  bool is_stale() const { return balance_.is_stale(); }

  // Improves `answer` for one side of the cut at position `at` of `column`. The whole view is right of 0.
  void solve(int column, int at, Side side, const Ask& ask, Answer& answer, Stop& stop) {
    grid_.focus(column, at, side, stop);
    least_ = ask.least;
    aim_ = ask.aim;
    known_ = std::max(answer.low, class_bound(ask.budget.size));
    best_ = {.cost = answer.cost};
    bar_ = aim_.bar(best_.cost);
    solve_stump();
    if (ask.budget.size > 1) search(ask.budget.size);
    const Cost low = std::max(known_, std::min(low_, best_.cost));
    if (best_.cost < answer.cost && best_.cost <= low && best_.cost < std::min(aim_.need, aim_.limit))
      drop_a_cut();
    answer.low = low;
    balance_.weigh(grid_.work);
    if (best_.cost + rounding_ >= answer.cost) return;
    answer.cost = best_.cost + rounding_;
    answer.shape = join(best_.root, join(best_.sides[kLeft]), join(best_.sides[kRight]));
  }

 private:
  struct Plan {
    Cost cost = kEndless;
    Cut root{};
    std::array<Cut, 2> sides{};
  };
  // A place in the open column: a station or a halt, with bounds for the stumps on both sides.
  struct Mark {
    int index;
    Cost left, right;
    Cost weight;         // before it, as a cost
    std::int64_t count;  // before it, under a least leaf
  };
  struct Gap {
    int column;
    Mark low, high;
  };
  struct Favourite {
    int column = 0, station = 0;
  };

  bool is_settled() const { return known_ >= bar_; }

  Cost class_bound(int cuts) const {
    if (std::ssize(grid_.classes) - 1 <= cuts) return 0;
    std::vector<std::int64_t> weights;
    weights.reserve(grid_.classes.size());
    for (const int label : grid_.classes)
      weights.push_back(grid_.read(grid_.total(), label, grid_.layout.total));
    return unnamed_weight(std::move(weights), cuts) * prices_.error;
  }

  void offer(Plan plan) {
    best_ = plan;
    bar_ = aim_.bar(plan.cost);
  }

  void solve_stump() {
    Stump<Lane>& stump = stumps_[kRight];
    stump.relax({grid_.total(), grid_.nothing(), 0, kRight}, least_, true);
    stump.refine({.limit = bar_});
    if (stump.cost() < best_.cost) offer({stump.cost(), stump.locate()});
    low_ = stump_low_ = stump.low();
    leaf_cost_ = stump.leaf_cost();
  }

  // Among equals, two cuts are better than three.
  void drop_a_cut() {
    if (best_.sides[kLeft].column == kLeaf || best_.sides[kRight].column == kLeaf || prices_.cut) return;
    const Plan full = best_;
    aim_ = {.limit = full.cost + 1};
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

  // Rows come last, when the bar is low. The best cut for the same side of the last cut comes first.
  void search_columns(std::array<bool, 2> may_cut) {
    may_cut_ = may_cut;
    gaps_.clear();
    const Favourite favourite = favourites_[grid_.side()];
    for (int turn = 0; turn < grid_.view().width() && !is_settled(); ++turn) {
      open(turn == 0 ? favourite.column : turn - (turn <= favourite.column));
      const int last = static_cast<int>(grid_.layout.stations(column_).size()) - 1;
      const Mark low{0, 0, may_cut[kRight] ? stump_low_ : leaf_cost_, 0, 0};
      Mark high = weighed(last, grid_.layout.total);
      high.left = may_cut[kLeft] ? stump_low_ : leaf_cost_;
      if (counted_) whole_ = amount(high);
      const auto waiting = std::ssize(gaps_);
      bisect_stations(low, high, turn == 0 ? favourite.station : 0);
      if (turn > 0 && grid_.keeps(column_)) continue;
      for (; std::ssize(gaps_) > waiting; gaps_.pop_back()) search_gap(gaps_.back());
    }
    for (const Gap& gap : gaps_) search_gap(gap);
    if (is_settled()) low_ = 0;
  }

  void open(int column) {
    column_ = column;
    is_ready_ = false;
  }

  // A column's block is poured only when a probe needs it.
  void ready() {
    if (!std::exchange(is_ready_, true)) grid_.open(column_);
  }

  Mark weighed(int index, int address) const {
    Lane weight = 0;
    for (const int label : grid_.classes) weight += grid_.read(grid_.total(), label, address);
    const Lane count = counted_ ? grid_.read(grid_.total(), grid_.view().classes(), address) : 0;
    return {index, 0, 0, static_cast<Cost>(weight) * prices_.error, static_cast<std::int64_t>(count)};
  }

  Amount amount(const Mark& mark) const { return {mark.count, mark.weight / prices_.error}; }

  // Whether the rows before `left`, and those after `right`, are each enough for a leaf.
  bool fills_leaves(const Mark& left, const Mark& right) const {
    return least_.is_met_by(amount(left)) && least_.is_met_by(whole_ - amount(right));
  }

  bool rules_out(Cost sides) {
    if (sides + prices_.cut < bar_) return false;
    low_ = std::min(low_, sides + prices_.cut);
    return true;
  }

  bool is_closed(const Mark& low, const Mark& high) {
    if (is_settled() || (low.weight == high.weight && low.count == high.count)) return true;
    if (least_.binds() && !fills_leaves(high, low)) return true;
    return rules_out(std::max(low.left + high.right, high.left + low.right - (high.weight - low.weight)));
  }

  void bisect_stations(const Mark& low, const Mark& high, int first_station = 0) {
    const auto stations = grid_.layout.stations(column_);
    const bool is_gap = high.index == low.index + 1;
    if ((is_gap && !stations[low.index].inner) || is_closed(low, high)) return;
    if (is_gap) return gaps_.push_back({column_, low, high});
    const int station = first_station ? first_station : (low.index + high.index) / 2;
    Mark middle = weighed(station, stations[station].address);
    const auto is_like = [&](const Mark& mark) {
      return mark.weight == middle.weight && mark.count == middle.count;
    };
    if (is_like(low) || is_like(high)) {
      middle = is_like(low) ? low : high;
      middle.index = station;
    } else {
      ready();
      probe(low, middle, high, grid_.before(station), stations[station].at, station);
    }
    if (low.left + middle.right <= middle.left + high.right) {
      bisect_stations(low, middle);
      bisect_stations(middle, high);
    } else {
      bisect_stations(middle, high);
      bisect_stations(low, middle);
    }
  }

  void search_gap(Gap gap) {
    if (is_closed(gap.low, gap.high)) return;
    if (gap.column != column_) open(gap.column);
    ready();
    start_ = gap.low;
    stretch_.load(grid_, column_, start_.index);
    gap.low.index = 0;
    gap.high.index = stretch_.last();
    bisect_rows(gap.low, gap.high);
  }

  void bisect_rows(const Mark& low, const Mark& high) {
    if (high.index == low.index + 1 || is_closed(low, high)) return;
    const auto weight_at = [&](int halt) { return start_.weight + stretch_[halt].weight * prices_.error; };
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
    Mark middle{index, 0, 0, weight_at(index), start_.count + stretch_[index].count};
    probe(low, middle, high, stretch_.before(index), stretch_.position(index), start_.index);
    bisect_rows(low, middle);
    bisect_rows(middle, high);
  }

  // Bounds both stumps at `middle`, whose left has this slab, and settles that cut itself.
  void probe(const Mark& low, Mark& middle, const Mark& high, const Vector* slab, int at, int station) {
    grid_.tick(1 + static_cast<int>(grid_.classes.size() * grid_.layout.vectors / 512));
    Stump<Lane>&left = stumps_[kLeft], &right = stumps_[kRight];
    const auto relax = [&](MinLeaf left_least, MinLeaf right_least) {
      left.relax({slab, grid_.nothing(), at, kLeft}, left_least, may_cut_[kLeft]);
      right.relax({grid_.total(), slab, at, kRight}, right_least, may_cut_[kRight]);
    };
    if (least_.binds()) {
      relax(least_.lowered_by(amount(high) - amount(middle)),
            least_.lowered_by(amount(middle) - amount(low)));
    } else {
      relax({}, {});
    }
    Cost room = bar_ - prices_.cut;
    left.refine({.limit = room - high.right, .need = room - right.cost(), .share = share_});
    right.refine({.limit = room - low.left, .need = room - left.low(), .share = share_});
    middle.left = std::max(low.left, left.low());
    middle.right = std::max(high.right, right.low());
    if (least_.binds()) {
      if (!fills_leaves(middle, middle) || rules_out(middle.left + middle.right)) return;
      relax(least_, least_);
    }
    left.refine({.limit = room - std::max(middle.right, right.low())});
    right.refine({.limit = room - std::max(middle.left, left.low())});
    const Cost left_low = std::max(middle.left, left.low()), right_low = std::max(middle.right, right.low());
    low_ = std::min(low_, left_low + right_low + prices_.cut);
    if (!least_.binds()) middle.left = left_low, middle.right = right_low;
    if (const Cost cost = left.cost() + right.cost() + prices_.cut; cost < best_.cost) {
      offer({cost, grid_.view().cut(column_, at), {left.locate(), right.locate()}});
      favourites_[grid_.side()] = {column_, station};
    }
  }

  Grid<Lane> grid_;
  Stretch<Lane> stretch_;
  Balance balance_{sizeof(Lane) < 8 ? kFirstGrain : kSeldomUsedGrain};
  std::array<Stump<Lane>, 2> stumps_;
  Prices prices_{};
  Cost rounding_ = 0;  // the most that a tree's cost can exceed its cost in rounded weights
  bool counted_ = false;
  double share_ = 0;
  std::array<Favourite, 2> favourites_;

  Aim aim_;
  MinLeaf least_;
  Plan best_;
  Cost bar_ = 0, known_ = 0;
  Cost low_ = 0;  // the least bound of all that was ruled out
  Cost stump_low_ = 0, leaf_cost_ = 0;
  Amount whole_;
  std::array<bool, 2> may_cut_{};
  std::vector<Gap> gaps_;

  int column_ = 0;
  bool is_ready_ = false;
  Mark start_{};  // of the stretch
};

}  // namespace mintree::bins
