// Branch and bound for the cheapest tree of a box, within a budget of cuts and levels.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <new>
#include <vector>

#include "bitsets/cousins.hpp"
#include "bitsets/shared.hpp"

namespace mintree::bitsets {

class Search {
 public:
  Counters counters;
  std::function<void(const Answer&)> on_better;  // hears of the box's better trees as they are found
  std::function<Cost()> on_step;                 // runs now and then, and may lower the limit for the box

  Search(Shared& shared, std::size_t bytes)
      : shared_(shared), data_(shared.data), bytes_(bytes), cousins_(data_, bytes / 4) {}

  void start(const Box& box, Stop& stop) {
    stop_ = &stop;
    level(0).place.start(box);
  }

  // The least cost for the box, if it is below `limit`; else a bound of `limit` or more.
  Answer solve(Budget budget, Cost limit) {
    Level& top = level(0);
    Answer known;
    const auto obeys = [&](Cache::Path path) { return top.place.obeys(path); };
    if (shared_.error_cache) shared_.cache.find(top.place.key(budget), obeys, known);
    if (known.settles(limit)) return known;
    if (!top.place.frame) top.place.reframe(++frames_);
    return expand(top, budget, limit, known, false);
  }

 private:
  static constexpr int kMostLevels = 2000;  // which the stack of any thread holds
  static constexpr int kSharedLevels = 4;   // threads share out the cuts of these

  // The question about one place, and its work in progress.
  struct Level {
    Place place;
    int number;
    Budget budget{};
    Cost limit = 0;
    Answer best{};
    Sides sides{};
    // A literal stands for its cut, with the first bounds' budget on its own side and the last's on the
    // other.
    Bounds bounds[2]{};
    int last = 0;
    std::vector<std::pair<Cost, Literal>> order{};
    std::vector<Literal> deferred{};
    std::vector<int> open{}, known{};  // cuts: those worth a try, and those whose sides were searched
    Bits part{};

    Cost bar() const { return std::min(limit, best.cost); }  // only cheaper trees count
    bool is_settled() const { return best.settles(limit); }
    Range& own(Literal side) { return bounds[0].ranges[side]; }
    Range& other(Literal side) { return bounds[last].ranges[side ^ 1]; }
  };

  Level& level(int number) {
    if (number == static_cast<int>(levels_.size())) {
      if (number > kMostLevels || used_bytes() > 2 * bytes_ + (1 << 20)) throw std::bad_alloc();
      levels_.emplace_back(new Level{Place(data_), number});
    }
    return *levels_[number];
  }

  std::size_t used_bytes() const {
    std::size_t sum = 0;
    for (const auto& one : levels_) sum += one->place.bytes();
    return sum;
  }

  void offer(Level& at, Cost cost, Root root) {
    if (cost >= at.best.cost) return;
    at.best.cost = cost, at.best.root = root;
    if (!at.number && on_better) on_better(at.best);
  }

  // With `glance_only`, the answer may leave the question open.
  Answer expand(Level& at, Budget budget, Cost limit, const Answer& known, bool glance_only) {
    const std::int64_t start = counters.nodes++;
    Place& place = at.place;
    at.budget = budget, at.limit = limit, at.best = known;
    if (wants_frame(at)) place.reframe(++frames_);
    stop_->tick(1 + place.rows / 128 + place.frame->cuts / 64);
    if (budget.size >= 2 && can_survey(place)) glance(at);
    if (!at.is_settled() && !glance_only) {
      count_classes(at);
      if (!at.is_settled() && budget.size == 1) {
        const Answer stump = place.best_stump(*stop_);
        offer(at, stump.cost, stump.root);
        at.best.low = at.best.cost;
      }
      if (!at.is_settled()) branch(at);
    }
    const auto obeys = [&](Cache::Path path) { return place.obeys(path); };
    if (shared_.error_cache && budget.size)
      shared_.cache.add(place.key(budget), place.path(), obeys, at.best,
                        std::bit_width(static_cast<Word>(counters.nodes - start)));
    return at.best;
  }

  // A new frame pays if many surveys will use it.
  bool wants_frame(const Level& at) const {
    const Place& place = at.place;
    if (place.owns_frame() || at.budget.depth < 3 || at.budget.size < 4) return false;
    if (at.limit <= 5 * data_.cut_cost) return false;
    return (!data_.cut_cost && at.budget.size >= 5) || 2 * place.rows < place.frame->rows;
  }

  bool can_survey(const Place& place) const {
    if (!shared_.depth_two || !place.frame->cuts) return false;
    return !place.lacking_bytes() || used_bytes() + place.lacking_bytes() <= bytes_;
  }

  // Settles the trees of two levels. Any other pays for three cuts.
  void glance(Level& at) {
    Place& place = at.place;
    const Frame& frame = *place.frame;
    if (!place.is_surveyed) place.take_survey(*stop_), ++counters.depth_two;
    const Cost unit = frame.unit * data_.error_cost;
    const bool is_exact = frame.unit == 1 && data_.min_leaf <= 1;
    Cost low = place.survey.leaf_errors() * unit;
    int best = -1;
    for (int shape = 0; shape < Survey::kShapes; ++shape) {
      const int size = 1 + Survey::left_cuts(shape) + Survey::right_cuts(shape);
      const Cost cost = place.survey.fewest(shape) * unit + size * data_.cut_cost;
      if (size <= at.budget.size && cost < low) low = cost, best = shape;
    }
    if (is_exact && low < at.best.cost) {
      const int left = Survey::left_cuts(best), right = Survey::right_cuts(best);
      offer(at, low,
            best < 0 ? Root{}
                     : Root{frame.origins[place.survey.best_root(best)], {left, left}, {right, right}});
    }
    if (at.budget.depth > 2) low = std::min(low, place.floor() + 3 * data_.cut_cost);
    at.best.low = std::max(at.best.low, low);
  }

  // Offers the leaf. A tree of k cuts names at most k + 1 classes.
  void count_classes(Level& at) {
    const std::vector<Cost>& costs = at.place.class_costs();
    const Cost floor = at.place.floor();
    Cost unnamed = std::accumulate(costs.begin(), costs.end() - 1, Cost{0}), low = unnamed;
    offer(at, unnamed, {});
    const int most = std::min({at.budget.size, static_cast<int>(costs.size()) - 1, at.place.rows});
    for (int size = 1; size <= most; ++size) {
      unnamed -= costs[costs.size() - 1 - size];
      low = std::min(low, std::max(unnamed, floor) + size * data_.cut_cost);
    }
    at.best.low = std::max(at.best.low, low);
  }

  void branch(Level& at) {
    at.place.box();
    at.sides.reset(at.place);
    // If no tree below the limit can use up the budget, it need not be shared out.
    int most = at.place.rows - 1;
    if (data_.cut_cost) most = static_cast<int>(std::min<Cost>(most, (at.bar() - 1) / data_.cut_cost));
    const auto [size, depth] = at.budget;
    Cost low = kEndless;
    if (size >= kUnlimited || !at.budget.limits_size() || size >= most) {
      const bool is_free = depth >= most && depth > 2 && (depth == size || depth > 6);
      const Budget each = Budget::of(kUnlimited, is_free ? kUnlimited : depth - 1);
      low = try_share(at, each, each);
    } else {
      // Even shares come first: they are the cheapest, and their trees bound the rest.
      for (int more = size / 2; more <= Budget::of(size - 1, depth - 1).size && !at.is_settled(); ++more)
        low =
            std::min(low, try_share(at, Budget::of(size - 1 - more, depth - 1), Budget::of(more, depth - 1)));
    }
    if (!at.is_settled()) at.best.low = std::min(low, at.best.cost);
  }

  // Of the trees with this root, unless the cut is needless: where one side's rows weigh no more than that
  // side and the cut cost, the other side's tree does as well alone.
  Cost bound(Level& at, Literal side) const {
    const Cost own = at.own(side).low + data_.cut_cost, other = at.other(side).low + data_.cut_cost;
    if (data_.price(at.sides[side].weight) <= own || data_.price(at.sides[side ^ 1].weight) <= other)
      return kEndless;
    return own + other - data_.cut_cost;
  }

  bool is_open(Level& at, Literal side) const { return bound(at, side) < at.bar(); }

  // Tries each cut with these budgets on its two sides, and returns a bound on all those trees.
  Cost try_share(Level& at, Budget small, Budget large) {
    at.last = small != large;
    for (int which = 0; which <= at.last; ++which) {
      Bounds& bounds = at.bounds[which];
      bounds.reset(data_, at.place, at.sides, which ? large : small);
      if (!shared_.similarity_bound || bounds.budget > at.budget || !at.best.low) continue;
      for (Literal side = 0; side < 2 * at.place.frame->cuts; ++side)
        bounds.raise(side, at.best.low - data_.price(at.sides[side ^ 1].weight));
    }
    list_open(at);
    const bool has_cousins = shared_.cousin_bound && large.size > 1 && at.open.size() > 4;
    if (has_cousins) {
      for (int which = small.size < 2; which <= at.last; ++which)
        cousins_.hand_down(at.place, at.open, at.bounds[which]);
      counters.cousin_bound += at.order.size();
      list_open(at);
      counters.cousin_bound -= at.order.size();
    }
    at.known.clear();
    for (const auto& [_, side] : at.order) recall(at, side);
    std::ranges::sort(at.order);
    try_in_order(at);
    Cost low = kEndless;
    for (const int cut : at.sides.cuts)
      low = std::min({low, bound(at, 2 * cut), bound(at, 2 * cut + at.last)});
    for (int which = small.size < 2; has_cousins && which <= at.last; ++which)
      cousins_.add(at.place, at.bounds[which], std::min(low, at.best.cost));
    return low;
  }

  void list_open(Level& at) {
    const Survey& survey = at.place.survey;
    at.open.clear(), at.order.clear();
    for (const int cut : at.sides.cuts)
      for (Literal side = 2 * cut; side <= 2 * cut + at.last; ++side) {
        if (!is_open(at, side)) continue;
        if (at.open.empty() || at.open.back() != cut) at.open.push_back(cut);
        Cost errors = 0;
        if (at.place.is_surveyed)
          errors = Cost{survey.errors(side, at.bounds[0].budget.size > 0)} + survey.errors(side ^ 1, 1);
        if (at.bounds[at.last].budget.size < 2) errors = bound(at, side);
        at.order.emplace_back(errors, side);
      }
  }

  void recall(Level& at, Literal literal) {
    bool is_found = false;
    for (int which = 0; which < 2 && shared_.error_cache; ++which) {
      const Literal side = literal ^ which;
      Bounds& bounds = at.bounds[which & at.last];
      if (bounds.budget.size < 2 || bounds.ranges[side].settles(kEndless)) continue;
      const auto obeys = [&](Cache::Path path) { return at.place.obeys(at.place.in_table(side), path); };
      Answer answer;
      if (!shared_.cache.find(at.sides.key(at.place, side, bounds.budget), obeys, answer)) continue;
      bounds.learn(side, answer);
      ++counters.error_cache;
      is_found = true;
    }
    if (is_found) at.known.push_back(cut_of(literal));
  }

  Word claim_for(const Level& at, Literal side) const {
    if (shared_.threads == 1 || at.number >= kSharedLevels || at.budget.depth < (at.number ? 4 : 3)) return 0;
    return hash_word(at.place.key({}).hash + at.bounds[0].budget.size, at.place.in_table(side));
  }

  void try_in_order(Level& at) {
    at.deferred.clear();
    for (std::size_t next = 0, waiting = 0; !at.is_settled();) {
      const bool has_next = next < at.order.size(), has_waiting = waiting < at.deferred.size();
      if (!has_next && !has_waiting) return;
      const bool is_late =
          has_waiting && !(has_next && shared_.claims.is_taken(claim_for(at, at.deferred[waiting])));
      const Literal side = is_late ? at.deferred[waiting++] : at.order[next++].second;
      if (!is_open(at, side)) continue;
      const Word claim = claim_for(at, side);
      if (!is_late && shared_.claims.is_taken(claim)) {
        at.deferred.push_back(side);
        continue;
      }
      const Claims::Claim claimed(shared_.claims, claim);
      if (claim || at.budget.depth > 4) recall(at, side);
      if (shared_.similarity_bound && at.budget.depth > 2) compare_with_siblings(at, side);
      if (is_open(at, side)) try_cut(at, side);
    }
  }

  void compare_with_siblings(Level& at, Literal side) {
    const Frame& frame = *at.place.frame;
    const Sides& sides = at.sides;
    at.place.side(side, at.part);
    const Word* const part = at.part.data();
    const Range *const owns = at.bounds[0].ranges.data(), *const others = at.bounds[at.last].ranges.data();
    Cost &own = at.own(side).low, &other = at.other(side).low;
    const Cost enough = at.bar() - data_.cut_cost;
    if (own + other >= enough) return;
    for (auto cut = at.known.rbegin(); cut != at.known.rend(); ++cut) {
      const Word* const column = frame.column(*cut);
      const Cost left = frame.scale.weigh(frame.words, [&](int i) { return part[i] & column[i]; });
      const Cost shared[] = {left, sides[side].weight - left};
      for (int which = 0; which < 2; ++which) {
        const Literal sibling = 2 * *cut + which;
        own = std::max(own, owns[sibling].low - data_.price(sides[sibling].weight - shared[which]));
        other = std::max(other, others[sibling].low - data_.price(shared[which]));
      }
      if (own + other >= enough) break;
    }
    counters.similarity_bound += own + other >= enough;
  }

  void try_cut(Level& at, Literal literal) {
    if (on_step) levels_[0]->limit = std::min(levels_[0]->limit, on_step());
    // The smaller budget is quicker to solve; of equal budgets, the heavier side is likelier to fail alone.
    bool other_first = !at.last && at.sides[literal].weight < at.sides[literal ^ 1].weight;
    if (!at.last && data_.cut_cost) other_first = !other_first;
    // A survey that only gives bounds may still close the cut, if both sides have one.
    const bool is_rough = at.place.frame->unit > 1 || data_.min_leaf > 1;
    const bool glances = is_rough && at.place.is_surveyed && at.bounds[at.last].budget.depth == 2;
    for (int turn = glances ? 0 : 2; turn < 4; ++turn) {
      const int which = (turn & 1) ^ other_first;
      const Literal side = literal ^ which;
      Bounds& bounds = at.bounds[which & at.last];
      const Range& range = bounds.ranges[side];
      Cost limit = at.bar() - data_.cut_cost - (which ? at.own(literal) : at.other(literal)).low;
      if (!is_open(at, literal)) break;
      if (range.settles(limit) || (turn < 2 && bounds.budget.size < 2)) continue;
      Level& below = level(at.number + 1);
      below.place.enter(at.place, side, at.sides.key(at.place, side, bounds.budget));
      // The tree behind the range's cost is not at hand, so the search may have to find it again.
      if (range.cost < limit) limit = range.cost + 1;
      bounds.learn(side, expand(below, bounds.budget, limit, {{range.low, kEndless}, {}}, turn < 2));
    }
    at.known.push_back(cut_of(literal));
    if (!is_open(at, literal)) return;
    const Budget budgets[] = {at.bounds[0].budget, at.bounds[at.last].budget};
    offer(at, bound(at, literal),
          {at.place.frame->origins[cut_of(literal)], budgets[literal & 1], budgets[~literal & 1]});
  }

  Shared& shared_;
  const Data& data_;
  std::size_t bytes_;
  Cousins cousins_;
  Stop* stop_ = nullptr;
  std::vector<std::unique_ptr<Level>> levels_;
  std::uint64_t frames_ = 0;
};

}  // namespace mintree::bitsets
