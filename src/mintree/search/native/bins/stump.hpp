// The best tree of at most one cut for the rows of a histogram: first at the edges, then inside the bins.
//
// A cut's score is the weight that it gets right. A cut inside a bin does at best as if the bin's rows of the
// left leaf's class went left, and those of the right leaf's class went right. That bounds the scores of all
// its thresholds, and rows are read only where the bound is high.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "bins/grid.hpp"

namespace mintree::bins {

struct Prices {
  Cost error, cut;
};

template <class Lane>
class Stump {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;

 public:
  // The rows of the grid's side that lie on one side of position `at` in its open column. Their histogram is
  // `plus` less `minus`.
  struct Part {
    const Vector *plus, *minus;
    int at;
    Side side;
  };

  void load(Grid<Lane>& grid, Prices prices, Counters& counters) {
    grid_ = &grid;
    prices_ = prices;
    counters_ = &counters;
    vectors_ = grid.layout.vectors;
    count_plane_ = grid.view().classes * vectors_;
    for (auto* plane : {&bin_bounds_, &edge_scores_, &inner_}) plane->resize(vectors_);
    for (std::size_t address = 0; address < grid.layout.spans.size(); ++address)
      L::scalars(inner_.data())[address] =
          -static_cast<Lane>(grid.layout.spans[address].end > grid.layout.spans[address].begin);
    classes_.resize(grid.view().classes + 1);
  }

  Cost leaf_cost() const { return (weight_ - heaviest_) * prices_.error; }
  Cost cost() const { return cost_of(best_score_); }
  Cost low() const { return cost_of(score_bound_); }

  // Scores every edge, and bounds every bin. Without `may_cut` there is only the leaf.
  void relax(Part part, MinLeaf min_leaf, bool may_cut) {
    part_ = part;
    min_leaf_ = min_leaf;
    weigh();
    best_score_ = score_bound_ = heaviest_;
    inside_ = {};
    if (!may_cut || leaf_cost() <= prices_.cut) return;
    grid_->work.swept += (4 + 2 * present_) * vectors_;
    if (!min_leaf.binds()) return present_ == 2 ? sweep<true, false>() : sweep<false, false>();
    count_ = read(count_plane_, grid_->layout.total);
    if (min_leaf.fits_twice_in(amount(count_, weight_))) sweep<false, true>();
  }

  // Reads rows until the bound meets the precision.
  void refine(const Precision& precision) {
    if (low() >= precision.cutoff(cost())) return;
    Lane allowed = allowance(precision);
    Vector score_bound{};
    for (std::size_t i = 0; i < vectors_; ++i) {
      for (unsigned open = L::mask(bin_bounds_[i] > L::all(allowed)); open; open &= open - 1) {
        const int address = static_cast<int>(i * L::kLanes) + std::countr_zero(open);
        Lane& bound = L::scalars(bin_bounds_.data())[address];
        if (bound > allowed) bound = search_bin(address, precision, allowed);
      }
      score_bound = L::max(score_bound, bin_bounds_[i]);
    }
    score_bound_ = std::max(best_score_, L::most(score_bound));
    assert(low() >= precision.cutoff(cost()));
  }

  // The cut that has `cost()`, or none if that is the leaf's.
  Cut locate() {
    if (cost() == leaf_cost()) return {};
    if (inside_.left)
      return grid_->view().cut(grid_->layout.spans[inside_.address].column, walk(inside_).second);
    const Lane* const edge_scores = L::scalars(edge_scores_.data());
    const auto edge =
        grid_->layout
            .spans[std::find(edge_scores, edge_scores + vectors_ * L::kLanes, best_score_) - edge_scores];
    return grid_->view().cut(edge.column, edge.begin);
  }

 private:
  struct Class {
    std::size_t plane;  // its first vector in a histogram
    Lane label, weight;
  };
  // The cuts inside one bin, with a class for each leaf.
  struct Inside {
    int address = 0;
    const Class *left = nullptr, *right = nullptr;
  };

  Cost cost_of(Lane right) const {
    return std::min(leaf_cost(), static_cast<Cost>(weight_ - right) * prices_.error + prices_.cut);
  }

  // The most weight that an unread bin may get right at best.
  Lane allowance(const Precision& precision) const {
    const Cost errors = std::max<Cost>(0, precision.cutoff(cost()) - prices_.cut);
    return weight_ -
           static_cast<Lane>(prices_.error == 1 ? errors : (errors + prices_.error - 1) / prices_.error);
  }

  Lane read(std::size_t plane, int address) const {
    return L::scalars(part_.plus + plane)[address] - L::scalars(part_.minus + plane)[address];
  }
  Vector load(std::size_t plane, std::size_t address) const {
    return L::load(L::scalars(part_.plus + plane) + address) -
           L::load(L::scalars(part_.minus + plane) + address);
  }
  int next_lane(int address) const {
    const int lanes = static_cast<int>(vectors_) * L::kLanes, next = address + L::kLanes;
    return next < lanes ? next : next - lanes + 1;
  }

  // Lists the classes that have weight, the heaviest first.
  void weigh() {
    Lane total = 0, heaviest = 0;
    int present = 0, first = 0;
    for (const int label : grid_->classes) {
      const Lane weight = read(label * vectors_, grid_->layout.total);
      classes_[present] = {label * vectors_, static_cast<Lane>(label), weight};
      first = weight > heaviest ? present : first;
      heaviest = std::max(heaviest, weight);
      total += weight;
      present += weight != 0;
    }
    std::swap(classes_[0], classes_[first]);
    present_ = present;
    weight_ = total;
    heaviest_ = heaviest;
  }

  // The bound lets one class have both leaves, unless it is the heaviest: that takes a maximum for each class
  // instead of each pair, and seldom matters.
  template <bool kTwoClasses, bool kCounted>
  void sweep() {
    const Class top = classes_[0], second = classes_[1];
    const Vector top_weight = L::all(top.weight), second_weight = L::all(second.weight);
    const Vector least = L::all(min_leaf_.rows), most = L::all(count_ - min_leaf_.rows);
    const Vector lightest = L::all(min_leaf_.weight), heaviest = L::all(weight_ - min_leaf_.weight);
    const Class *const others = &classes_[2], *const end = &classes_[present_];
    const Vector* const inner = inner_.data();
    Vector *const bin_bounds = bin_bounds_.data(), *const edge_scores = edge_scores_.data();
    struct Edges {
      Vector top_before, top_after, rest_before, rest_after, count, weight;
    };
    const auto edges_at = [&, part = part_](std::size_t address) {
      const auto load = [&](std::size_t plane) {
        return L::load(L::scalars(part.plus + plane) + address) -
               L::load(L::scalars(part.minus + plane) + address);
      };
      const Vector first = load(top.plane), next = load(second.plane);
      Edges edges{first,
                  top_weight - first,
                  next,
                  second_weight - next,
                  kCounted ? load(count_plane_) : Vector{},
                  first + next};
      for (const Class* rest = others; !kTwoClasses && rest != end; ++rest) {
        const Vector before = load(rest->plane);
        if constexpr (kCounted) edges.weight += before;
        edges.rest_before = L::max(edges.rest_before, before);
        edges.rest_after = L::max(edges.rest_after, L::all(rest->weight) - before);
      }
      return edges;
    };
    Vector best_score{}, score_bound{};
    Edges here = edges_at(0);
    for (std::size_t i = 0, vectors = vectors_; i < vectors; ++i) {
      const Edges next = edges_at(i + 1 < vectors ? (i + 1) * L::kLanes : 1);
      const Vector after = L::max(here.top_after, here.rest_after);
      Vector score = L::max(here.top_before, here.rest_before) + after;
      Vector bound = L::max(next.top_before + here.rest_after,
                            next.rest_before + (kTwoClasses ? here.top_after : after)) &
                     inner[i];
      if constexpr (kCounted) {
        const auto fills_right = (here.count <= most) & (here.weight <= heaviest);
        score &= L::ones_if((here.count >= least) & (here.weight >= lightest) & fills_right);
        bound &= L::ones_if((next.count >= least) & (next.weight >= lightest) & fills_right);
      }
      best_score = L::max(best_score, edge_scores[i] = score);
      score_bound = L::max(score_bound, bin_bounds[i] = bound);
      here = next;
    }
    best_score_ = std::max(best_score_, L::most(best_score));
    score_bound_ = std::max(best_score_, L::most(score_bound));
  }

  // Reads a bin for each pair of classes whose bound is more than is allowed. Gives the others' bound.
  Lane search_bin(int address, const Precision& precision, Lane& allowed) {
    grid_->tick(present_ * present_ / 1024);
    const int next = next_lane(address);
    const Class *const first = classes_.data(), *const end = first + present_;
    const auto after = [&](const Class* of) {
      return static_cast<Lane>(of->weight - read(of->plane, address));
    };
    Lane most_after = 0, unread = 0;
    for (const Class* right = first; right != end; ++right) most_after = std::max(most_after, after(right));
    for (const Class* left = first; left != end; ++left) {
      const Lane through = read(left->plane, next);
      if (present_ > 2 && std::uint64_t{through} + most_after <= allowed) {
        unread = std::max<Lane>(unread, through + most_after);
        continue;
      }
      for (const Class* right = first; right != end; ++right) {
        if (right == left) continue;
        if (const Lane bound = through + after(right); bound <= allowed) {
          unread = std::max(unread, bound);
        } else if (const Lane most = best_inside({address, left, right}); most > best_score_) {
          best_score_ = most;
          inside_ = {address, left, right};
          allowed = allowance(precision);
        }
      }
    }
    return unread;
  }

  static Amount amount(Lane count, Lane weight) {
    return {static_cast<std::int64_t>(count), static_cast<std::int64_t>(weight)};
  }

  Amount before(int address) const {
    Lane weight = 0;
    for (int i = 0; i < present_; ++i) weight += read(classes_[i].plane, address);
    return amount(read(count_plane_, address), weight);
  }

  bool fills_leaves(Amount left) const {
    return min_leaf_.is_met_by(left) && min_leaf_.is_met_by(amount(count_, weight_) - left);
  }

  Lane right_at_edge(Inside inside) const {
    return read(inside.left->plane, inside.address) + inside.right->weight -
           read(inside.right->plane, inside.address);
  }

  // The most weight that a cut inside the bin gets right.
  Lane best_inside(Inside inside) {
    ++(*counters_)[kBins];
    const auto [column, begin, end] = grid_->layout.spans[inside.address];
    grid_->tick((end - begin) / 512);
    grid_->work.read += 100 + 12 * (end - begin) / L::kLanes;
    if (min_leaf_.binds() &&
        !(fills_leaves(before(inside.address)) && fills_leaves(before(next_lane(inside.address)))))
      return walk(inside).first;
    const auto sorted = grid_->sorted[column];
    const Lane* const positions = part_.at ? grid_->positions(inside.address) : sorted.tags;
    const Vector gains = L::all(2 * inside.left->label + grid_->side()),
                 loses = L::all(2 * inside.right->label + grid_->side());
    const Vector at = L::all(part_.at), flip = L::all(-static_cast<Lane>(part_.side == kLeft));
    Vector right = L::all(right_at_edge(inside)), most{};
    const auto step = [&](int i) {
      const Vector tag = L::load(sorted.tags + i);
      const Vector weight = L::load(sorted.weights + i) & (L::ones_if(L::load(positions + i) >= at) ^ flip);
      const Vector sums =
          L::running_sum((weight & L::ones_if(tag == gains)) - (weight & L::ones_if(tag == loses)));
      const Vector here = (right + sums) & L::load(sorted.cuttable + i);
      right += L::all_last(sums);
      return here;
    };
    int i = begin;
    for (; i + L::kLanes < end; i += L::kLanes) most = L::max(most, step(i));
    return L::most(L::max(most, step(i) & L::ones_if(L::indices() < L::all(end - i))));
  }

  // The same row by row, which also minds the least leaf and gives the position.
  std::pair<Lane, int> walk(Inside inside) {
    const auto [column, begin, end] = grid_->layout.spans[inside.address];
    const auto [tags, weights, cuttable] = grid_->sorted[column];
    const Lane* const positions = part_.at ? grid_->positions(inside.address) : tags;
    const auto items = grid_->view().by_rank(column);
    Lane right = right_at_edge(inside);
    const bool binds = min_leaf_.binds();
    Amount left = binds ? before(inside.address) : Amount{};
    std::pair<Lane, int> best{0, 0};
    for (int i = begin; i < end; ++i) {
      const bool is_here = ((tags[i] & 1) == grid_->side()) &
                           ((positions[i] >= static_cast<Lane>(part_.at)) == (part_.side == kRight));
      const Lane label = tags[i] / 2, weight = is_here ? weights[i] : 0;
      right += (label == inside.left->label ? weight : 0) - (label == inside.right->label ? weight : 0);
      if (binds) left = left + amount(is_here ? grid_->batch.rows[items[i].row].count : 0, weight);
      if ((right & cuttable[i]) > best.first && (!binds || fills_leaves(left))) best = {right, i + 1};
    }
    return best;
  }

  Grid<Lane>* grid_ = nullptr;
  Counters* counters_ = nullptr;
  Prices prices_{};
  std::size_t vectors_ = 0, count_plane_ = 0;
  std::vector<Vector> bin_bounds_, edge_scores_;  // a plane each
  std::vector<Vector> inner_;                     // a plane, with all ones for each bin of several values
  std::vector<Class> classes_;
  Part part_{};
  Inside inside_;  // where `best_score_` was found, if not at an edge
  MinLeaf min_leaf_;
  int present_ = 0;
  Lane weight_ = 0, count_ = 0, heaviest_ = 0;
  Lane best_score_ = 0, score_bound_ = 0;  // of the best known stump, and of any
};

}  // namespace mintree::bins
