// Finds the tree of depth 2 or less with the least squared error, for one side of a cut through a view.
//
// It bisects each column for the root cut: first over the coarse edges, then over the rows of the coarse bins
// that stay open. More rows never cost less, so no root between two places beats the left stump at the first
// and the right stump at the second. That holds for each column of a stump on its own. So an interval keeps
// a list of candidates for either stump, and most columns drop out of it after a few steps.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <span>
#include <vector>

#include "squares/coarse_bin.hpp"
#include "squares/inheritance.hpp"
#include "squares/stump.hpp"

namespace mintree::squares {

class DepthTwo {
 public:
  DepthTwo(const Instance& instance, const Switches& switches, std::size_t bytes, Counters& counters)
      : instance_(instance),
        switches_(switches),
        bytes_(bytes),
        counters_(counters),
        price_(static_cast<double>(instance.cut_cost)),
        left_(grid_, before_, total_, instance, counters),
        right_(grid_, before_, total_, instance, counters) {}
  DepthTwo(const DepthTwo&) = delete;  // the stumps refer to the grid

  // The grid is built when it is first needed.
  void turn_to(const View& view) { view_ = &view, is_loaded_ = false; }

  // Improves `answer` for one side of the cut at position `at` of `column`. The whole view is right of 0.
  void solve(int column, int at, Side side, const bins::Query& query, bins::Answer& answer, Stop& stop) {
    ++counters_[kDepthTwo];
    stop_ = &stop;
    if (!is_loaded_) load();
    grid_.select_side(column, at, side, stop);
    side_ = side, min_leaf_ = query.min_leaf, precision_ = query.precision, known_ = answer.low;
    offer({.cost = answer.cost});
    double low = solve_stump(query.budget.size > 0);
    if (query.budget.size > 1) low = search({column, side, query.budget.size}, low);
    answer.low = std::max(known_, std::min(whole_cost(low), best_.cost));
    assert(answer.low >= cutoff_ && answer.low <= best_.cost + Loss::kRounding * view_->size());
    if (best_.cost >= answer.cost) return;
    answer.cost = best_.cost;
    answer.tree = join(best_.root, join(best_.sides[kLeft]), join(best_.sides[kRight]));
  }

 private:
  struct Plan {
    Cost cost = kEndless;
    Cut root{};
    std::array<Cut, 2> sides{};
  };
  // What is known of one stump throughout an interval.
  struct Bounds {
    int first = 0, count = 0;  // of its candidates
    double low = 0;            // the least of their bounds, and of a leaf's cost
  };
  // The root cuts strictly between two coarse edges, or two places in a coarse bin.
  struct Interval {
    int column, low, high;
    Bounds left, right;

    double bound() const { return left.low + right.low; }
  };
  struct Root {
    int column, at, edge;
    int loaded;  // a column that the prefixes hold
  };
  struct BestRoot {
    int column = 0, edge = 0;
  };

  void load() {
    grid_.load(instance_, *view_, switches_[kBins], bytes_ - bytes_ / 8, *stop_);
    before_.resize(grid_.layout), total_.resize(grid_.layout);
    left_.resize(), right_.resize();
    loaded_at_.assign(view_->width(), 0);
    last_best_ = {};
    inheritance_.clear(view_->width(), bytes_ / 8);
    is_loaded_ = true;
  }

  bool is_settled() const { return known_ >= cutoff_; }

  void offer(const Plan& plan) {
    best_ = plan;
    cutoff_ = precision_.cutoff(plan.cost);
    room_ = static_cast<double>(cutoff_) - price_ - 0.25;  // what reaches this rounds to the cutoff
  }

  // Notes a bound on the two stumps of some trees with their root on the present column.
  void record_bound(double sides) { lows_[column_] = std::min(lows_[column_], sides + price_); }

  bool rules_out(double sides) {
    if (sides < room_ + extra_) return false;
    record_bound(sides);
    return true;
  }

  Bounds all_columns(bool may_cut) {
    const Bounds bounds{static_cast<int>(candidates_.size()), may_cut ? view_->width() : 0, 0};
    for (int column = 0; column < bounds.count; ++column) candidates_.push_back({column, price_});
    return bounds;
  }
  std::span<Candidate> candidates(Bounds bounds) {
    return std::span(candidates_).subspan(bounds.first, bounds.count);
  }

  // Copies the candidates that can still beat the cutoff beside a stump that costs at least `other`.
  Bounds without_hopeless(Bounds bounds, double other) {
    const int first = static_cast<int>(candidates_.size());
    candidates_.resize(first + bounds.count);
    Candidate* const kept = candidates_.data() + first;
    const double limit = room_ + extra_ - other;
    double dropped = kInfinity;
    int count = 0;
    for (const Candidate one : candidates(bounds)) {  // writing first and advancing after avoids a branch
      kept[count] = one;
      count += one.low < limit;
      dropped = std::min(dropped, one.low < limit ? kInfinity : one.low);
    }
    record_bound(dropped + other);
    candidates_.resize(first + count);
    return {first, count, bounds.low};
  }

  // Offers the best stump for the whole side, and returns a lower bound for all stumps.
  double solve_stump(bool may_cut) {
    const Layout& layout = grid_.layout;
    stop_->tick(1 + layout.lanes * layout.groups / kLanesPerWork);
    for (int column = 0; column < view_->width(); ++column) total_.load(layout, column, grid_.total());
    before_ = total_;
    whole_ = amount_until(layout.lanes - 1);
    candidates_.clear();
    left_.start(0, view_->size(), 0, candidates(all_columns(may_cut)), min_leaf_);
    const auto refine = [&](double share) {
      left_.refine(static_cast<double>(cutoff_), static_cast<double>(precision_.need), share);
      if (whole_cost(left_.cost()) < best_.cost) offer({whole_cost(left_.cost()), left_.locate()});
    };
    refine(precision_.share);
    refine(0);  // as far as the cutoff, which the first round has lowered
    return left_.low();
  }

  // Improves on the stump, whose bound is given. Returns the bound for all trees.
  double search(Inheritance::Family family, double stump_low) {
    if (price_ >= room_) return std::min(stump_low, 2 * price_);  // no tree can pay for two cuts
    const Inheritance::Entry* const smaller =
        switches_[kCousinBound] ? inheritance_.find(family, whole_, min_leaf_) : nullptr;
    inherited_ = smaller ? smaller->lows : std::vector<double>(view_->width());
    most_extra_ = smaller ? std::max(0.0, kShareOfRise * static_cast<double>(cutoff_ - smaller->cutoff)) : 0;
    lows_.assign(view_->width(), stump_low);  // with fewer rows, any tree may turn into a stump
    if (std::get<2>(family) > 2) {
      search_columns(true, true);
    } else {
      search_columns(false, true);
      search_columns(true, false);
    }
    if (is_settled()) return 0;
    for (int column = 0; column < view_->width(); ++column)
      lows_[column] = std::max(lows_[column], inherited_[column]);
    inheritance_.add(family, {whole_, min_leaf_, cutoff_, lows_});
    return std::ranges::min(lows_);
  }

  // The best root for the same side of the previous cut is tried first. The coarse bins that stay open are
  // read last, when the cutoff is low.
  void search_columns(bool cuts_left, bool cuts_right) {
    const Bounds left = all_columns(cuts_left), right = all_columns(cuts_right);
    const BestRoot last_best = last_best_[side_];
    open_bins_.clear();
    for (int turn = 0; turn < view_->width() && !is_settled(); ++turn) {
      const int column = turn == 0 ? last_best.column : turn - (turn <= last_best.column);
      const std::size_t waiting = open_bins_.size(), used = candidates_.size();
      open_column_ = -1, column_ = column;
      if (inherited_[column] >= room_ + price_) {
        ++counters_[kCousinBound];
        lows_[column] = std::min(lows_[column], inherited_[column]);
        continue;
      }
      extra_ = most_extra_;
      bisect<false>({column, 0, grid_.layout.columns[column].coarse_bins, left, right},
                    turn ? 0 : last_best.edge);
      if (turn == 0 || !grid_.keeps(column)) search_bins(waiting);
      if (open_bins_.size() == waiting) candidates_.resize(used);
    }
    search_bins(0);
  }

  void search_bins(std::size_t first) {
    extra_ = 0;
    std::ranges::sort(std::span(open_bins_).subspan(first), {}, &Interval::bound);
    for (Interval bin : std::span(open_bins_).subspan(first)) {
      column_ = bin.column;
      if (is_settled() || rules_out(bin.bound())) continue;
      open(bin.column);
      edge_ = bin.low;
      stop_->tick(view_->size() / grid_.layout.columns[bin.column].coarse_bins / 256);
      coarse_bin_.load(grid_, bin.column, edge_, amount<false>(bin.column, edge_));
      const std::size_t used = candidates_.size();
      bisect<true>({bin.column, 0, static_cast<int>(coarse_bin_.places.size()) - 1, bin.left, bin.right});
      candidates_.resize(used);
    }
    open_bins_.resize(first);
  }

  void open(int column) {
    if (std::exchange(open_column_, column) != column) grid_.open(column);
  }

  Amount amount_until(int lane) const {
    return {static_cast<std::int64_t>(total_.read(lane, kCount)),
            static_cast<std::int64_t>(total_.read(lane, kWeight))};
  }

  template <bool kIsInBin>
  Amount amount(int column, int place) const {
    if (kIsInBin) return coarse_bin_.places[place].before;
    return place ? amount_until(grid_.layout.lane_before(column, place)) : Amount{};
  }

  // Whether the rows before `left`, and those after `right`, are each enough for a leaf.
  bool fills_leaves(Amount left, Amount right) const {
    return min_leaf_.is_met_by(left) && min_leaf_.is_met_by(whole_ - right);
  }

  template <bool kIsInBin>
  void bisect(const Interval& interval, int first_place = 0) {
    const auto& [column, low, high, left, right] = interval;
    if ((kIsInBin && high == low + 1) || is_settled()) return;
    const Amount from = amount<kIsInBin>(column, low), to = amount<kIsInBin>(column, high);
    if (to.rows - from.rows < 2 || !fills_leaves(to, from) || rules_out(interval.bound())) return;
    if (high == low + 1) {
      if (grid_.layout.has_cuts_inside(column, low)) open_bins_.push_back(interval);
      return;
    }
    const int middle = first_place ? first_place : (low + high) / 2;
    const Amount here = amount<kIsInBin>(column, middle);
    if (here.rows == from.rows) return bisect<kIsInBin>({column, middle, high, left, right});
    if (here.rows == to.rows) return bisect<kIsInBin>({column, low, middle, left, right});
    Bounds new_left = without_hopeless(left, right.low), new_right = without_hopeless(right, left.low);
    if (!new_left.count && !new_right.count) return;  // two leaves make a stump, which is solved
    const Root root = load_root<kIsInBin>(column, middle, new_left, new_right);
    probe(root, new_left, new_right, from, here, to);
    Interval lower{column, low, middle, left, new_right}, upper{column, middle, high, new_left, right};
    if (upper.bound() < lower.bound()) std::swap(lower, upper);
    bisect<kIsInBin>(lower);
    bisect<kIsInBin>(upper);
  }

  // Makes the prefixes of the rows left of a root cut, for both stumps' candidates.
  template <bool kIsInBin>
  Root load_root(int column, int place, Bounds left, Bounds right) {
    const Layout& layout = grid_.layout;
    ++probes_;
    wanted_.clear();
    for (const Candidate& one : candidates({left.first, left.count + right.count}))
      if (std::exchange(loaded_at_[one.column], probes_) != probes_) wanted_.push_back(one.column);
    if (!kIsInBin) open(column);
    const Histogram histogram = kIsInBin ? coarse_bin_.before(place, wanted_) : grid_.before(column, place);
    int lanes = 0;
    for (const int wanted : wanted_) {
      before_.load(layout, wanted, histogram);
      lanes += layout.columns[wanted].end - layout.columns[wanted].first;
    }
    stop_->tick(1 + lanes * layout.groups / kLanesPerWork);
    const int at = kIsInBin ? coarse_bin_.places[place].position : layout.position_of(column, place);
    return {column, at, kIsInBin ? edge_ : place, wanted_.front()};
  }

  // Raises the bounds of both stumps to those at this root, and settles that root itself. Under min_leaf
  // a bound must allow for the rows that its stump can gain within the interval, as in bins/intervals.hpp.
  void probe(const Root& root, Bounds& left, Bounds& right, Amount from, Amount here, Amount to) {
    const auto start_stumps = [&](Bounds own_left, Bounds own_right, MinLeaf left_least,
                                  MinLeaf right_least) {
      left_.start(root.column, root.at, root.loaded, candidates(own_left), left_least);
      right_.start(root.column, root.at, root.loaded, candidates(own_right), right_least);
    };
    const double share = switches_[kTolerance] ? kToleratedShare : 0;
    start_stumps(left, right, min_leaf_.lowered_by(to - here), min_leaf_.lowered_by(here - from));
    left_.refine(room_ - right.low, room_ - right_.cost(), share);
    right_.refine(room_ - left.low, room_ - left_.low(), share);
    const auto keep_bounds = [&] {
      left.low = std::max(left.low, left_.low()), right.low = std::max(right.low, right_.low());
    };
    if (min_leaf_.binds()) {
      keep_bounds();
      if (!fills_leaves(here, here) || rules_out(left.low + right.low)) return;
      const Bounds exact_left = without_hopeless(left, right.low),
                   exact_right = without_hopeless(right, left.low);
      start_stumps(exact_left, exact_right, min_leaf_, min_leaf_);
    }
    left_.refine(room_ - right_.low());
    right_.refine(room_ - left_.low());
    if (!min_leaf_.binds()) keep_bounds();
    record_bound(left_.low() + right_.low());
    extra_ = std::clamp(kShareOfDistance * (left_.cost() + right_.cost() - room_), 0.0, extra_);
    if (const Cost cost = whole_cost(left_.cost() + right_.cost() + price_); cost < best_.cost) {
      offer({cost, view_->cut(root.column, root.at), {left_.locate(), right_.locate()}});
      last_best_[side_] = {root.column, root.edge};
    }
  }

  // The share of a root's distance from the cutoff that a stump's bound may give up.
  static constexpr double kToleratedShare = 0.2;
  // A column's bound serves more of the larger sides if it exceeds the cutoff. It aims beyond that by the
  // lesser of these shares: of its best root's distance, and of the cutoff's rise since the side that it
  // inherits from.
  static constexpr double kShareOfDistance = 0.4;
  static constexpr double kShareOfRise = 0.6;
  static constexpr int kLanesPerWork = 512;

  const Instance& instance_;
  const Switches& switches_;
  std::size_t bytes_;
  Counters& counters_;
  double price_;
  Stop* stop_ = nullptr;

  const View* view_ = nullptr;
  bool is_loaded_ = false;
  Grid grid_;
  CoarseBin coarse_bin_;
  Prefixes before_, total_;
  Stump<kLeft> left_;
  Stump<kRight> right_;
  Inheritance inheritance_;
  std::array<BestRoot, 2> last_best_;  // by side
  std::int64_t probes_ = 0;
  std::vector<std::int64_t> loaded_at_;  // by column: the last probe that needed its prefixes

  Side side_ = kRight;
  MinLeaf min_leaf_;
  bins::Precision precision_;
  Amount whole_;
  Plan best_;
  Cost cutoff_ = 0, known_ = 0;
  double room_ = 0;                    // for the two stumps of a tree below the cutoff
  double extra_ = 0, most_extra_ = 0;  // by how much the bound of the root's column aims beyond the cutoff
  int column_ = 0;                     // of the root
  // By the root's column: the least bound of all that was ruled out, and the bound from a smaller side.
  std::vector<double> lows_, inherited_;
  std::vector<Candidate> candidates_;
  std::vector<int> wanted_;  // the columns of both stumps' candidates
  std::vector<Interval> open_bins_;
  int open_column_ = -1, edge_ = 0;  // the edge is where the loaded coarse bin starts
};

}  // namespace mintree::squares
