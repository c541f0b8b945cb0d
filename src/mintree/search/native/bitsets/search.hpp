// Branch and bound for the cheapest tree of a box, within a budget of cuts and levels.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <new>
#include <vector>

#include "bitsets/cousins.hpp"
#include "bitsets/shared.hpp"
#include "bitsets/stump.hpp"
#include "common/too_deep.hpp"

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
    if (!top.place.frame) top.place.reframe(++frames_, *stop_);
    return expand(top, budget, limit, known, false);
  }

 private:
  static constexpr int kMostLevels = 2000;  // which a thread's stack holds
  static constexpr int kSharedLevels = 4;   // threads share out the cuts of these

  Level& level(int number) {
    if (number == static_cast<int>(levels_.size())) {
      if (number > kMostLevels) throw TooDeep{};
      if (used_bytes() > 2 * bytes_ + (1 << 20)) throw std::bad_alloc();
      levels_.push_back(std::make_unique<Level>(data_, number));
    }
    return *levels_[number];
  }

  std::size_t used_bytes() const {
    std::size_t sum = 0;
    for (const auto& one : levels_) sum += one->place.bytes();
    return sum;
  }

  void learn(Level& at, const Answer& answer) {
    at.best.low = std::max(at.best.low, answer.low);
    if (answer.cost >= at.best.cost) return;
    at.best.cost = answer.cost, at.best.root = answer.root;
    if (!at.number && on_better) on_better(at.best);
  }

  // With `glance_only`, the answer may leave the question open.
  Answer expand(Level& at, Budget budget, Cost limit, const Answer& known, bool glance_only) {
    const std::int64_t start = counters.nodes++;
    Place& place = at.place;
    at.budget = budget, at.limit = limit, at.best = known;
    if (wants_frame(at)) place.reframe(++frames_, *stop_);
    stop_->tick(1 + place.rows / 128 + place.frame->cuts / 64);
    if (budget.size >= 2 && can_survey(place)) {
      if (!place.is_surveyed) place.take_survey(*stop_), ++counters.depth_two;
      learn(at, at.glance());
    }
    if (!at.is_settled() && !glance_only) {
      learn(at, at.count_classes());
      if (!at.is_settled() && budget.size == 1) {
        learn(at, stumps_.best(data_, place, *stop_));
        at.best.low = at.best.cost;
      }
      if (!at.is_settled()) branch(at);
    }
    const auto obeys = [&](Cache::Path path) { return place.obeys(path); };
    const auto effort = static_cast<int>(std::bit_width(static_cast<Word>(counters.nodes - start)));
    if (shared_.error_cache && (budget.size > 1 || !at.number))
      shared_.cache.add(place.key(budget), place.path(), obeys, at.best, effort);
    return at.best;
  }

  // A new frame pays if many surveys will use it.
  bool wants_frame(const Level& at) const {
    const Place& place = at.place;
    if (place.owns_frame() || at.budget.depth < 3 || at.budget.size < 4) return false;
    if (at.limit / 5 <= data_.cut_cost) return false;
    return (!data_.cut_cost && at.budget.size >= 5) || 2 * place.rows < place.frame->rows;
  }

  bool can_survey(const Place& place) const {
    if (!shared_.depth_two || !place.frame->cuts) return false;
    return !place.lacking_bytes() || used_bytes() + place.lacking_bytes() <= bytes_;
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
      const bool is_free = depth >= most && depth > 2 && (depth == size || depth > Shared::kShallow);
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

  // Tries each cut with these budgets on its two sides, and returns a bound on all those trees.
  Cost try_share(Level& at, Budget small, Budget large) {
    at.share_out(small, large, shared_.similarity_bound);
    at.list_open();
    const bool has_cousins = shared_.cousin_bound && large.size > 1 && at.order.size() > Cousins::kFewestCuts;
    if (has_cousins) counters.cousin_bound += cousins_.hand_down(at);
    if (shared_.error_cache && large.size > 1) recall_all(at);
    at.drop_closed();
    at.sort_open();
    try_in_order(at);
    const Cost low = at.least_bound();
    if (has_cousins) cousins_.add(at, std::min(low, at.best.cost));
    return low;
  }

  // Visits those sides of a cut that the cache could tell more about.
  static void each_unsolved(Level& at, Literal literal, auto&& visit) {
    for (int which = 0; which < 2; ++which) {
      Bounds& bounds = at.bounds(which);
      const Literal side = literal ^ which;
      if (bounds.budget.size > 1 && !bounds.ranges[side].settles(kEndless))
        visit(side, bounds, at.sides.key(at.place, side, bounds.budget));
    }
  }

  void recall_all(Level& at) {
    for (const auto& entry : at.order)
      each_unsolved(at, entry.second, [&](Literal, Bounds&, const Key& key) { shared_.cache.prefetch(key); });
    for (const auto& entry : at.order) recall(at, entry.second);
  }

  void recall(Level& at, Literal literal) {
    bool is_news = false;
    each_unsolved(at, literal, [&](Literal side, Bounds& bounds, const Key& key) {
      const auto obeys = [&](Cache::Path path) { return at.place.obeys(at.place.in_table(side), path); };
      Answer answer;
      if (!shared_.cache.find(key, obeys, answer)) return;
      is_news |= answer.low > bounds.ranges[side].low;
      bounds.learn(side, answer);
    });
    counters.error_cache += is_news;
    if (is_news) at.known.push_back(cut_of(literal));
  }

  Word claim_for(Level& at, Literal side) const {
    if (shared_.threads == 1 || at.number >= kSharedLevels || at.budget.depth < (at.number ? 4 : 3)) return 0;
    return hash_word(at.place.key({}).hash + at.bounds(0).budget.size, at.place.in_table(side));
  }

  void try_in_order(Level& at) {
    at.deferred.clear();
    for (std::size_t next = 0, waiting = 0; !at.is_settled();) {
      const bool has_next = next < at.order.size(), has_waiting = waiting < at.deferred.size();
      if (!has_next && !has_waiting) return;
      const bool is_late =
          has_waiting && !(has_next && shared_.claims.is_taken(claim_for(at, at.deferred[waiting])));
      const Literal side = is_late ? at.deferred[waiting++] : at.order[next++].second;
      if (!at.is_open(side)) continue;
      const Word claim = claim_for(at, side);
      if (!is_late && shared_.claims.is_taken(claim)) {
        at.deferred.push_back(side);
        continue;
      }
      const Claims::Claim claimed(shared_.claims, claim);
      // Another thread, or a deep search of a sibling, may have come by since.
      if (shared_.error_cache && (claim || at.budget.depth > 4)) recall(at, side);
      if (shared_.similarity_bound && at.budget.depth > 2 && at.is_open(side))
        counters.similarity_bound += at.compare_with_siblings(side);
      if (at.is_open(side)) try_cut(at, side);
    }
  }

  void try_cut(Level& at, Literal literal) {
    if (on_step) levels_[0]->limit = std::min(levels_[0]->limit, on_step());
    // The smaller budget is quicker to solve. Of equal budgets the heavier side is likelier to fail alone,
    // but if the price bounds the search, the lighter is far quicker, and its cost then narrows the search of
    // the heavier.
    const bool is_lighter = at.sides[literal].weight < at.sides[literal ^ 1].weight;
    const int first = at.is_even() && is_lighter != shared_.is_bounded_by_price(at.budget);
    // A survey that only gives bounds may still close the cut, once both sides have one.
    const bool glances = at.place.is_rough() && at.place.is_surveyed && at.bounds(1).budget.depth == 2;
    for (int turn = glances ? 0 : 2; turn < 4 && at.is_open(literal); ++turn) {
      const int which = (turn & 1) ^ first;
      const Literal side = literal ^ which;
      Bounds& bounds = at.bounds(which);
      const Range range = bounds.ranges[side];
      const Cost limit = at.bar() - data_.cut_cost - at.bounds(which ^ 1).ranges[side ^ 1].low;
      if (range.settles(limit) || (turn < 2 && bounds.budget.size < 2)) continue;
      Level& below = level(at.number + 1);
      below.place.enter(at.place, side, at.sides.key(at.place, side, bounds.budget));
      // The tree behind the range's cost is not at hand, so the search may have to find it again.
      const Answer known{{range.low, kEndless}, {}};
      bounds.learn(side, expand(below, bounds.budget, std::min(limit, range.cost + 1), known, turn < 2));
    }
    if (at.known.empty() || at.known.back() != cut_of(literal)) at.known.push_back(cut_of(literal));
    if (!at.is_open(literal)) return;
    const Root root{at.place.frame->origins[cut_of(literal)], at.bounds(literal & 1).budget,
                    at.bounds(~literal & 1).budget};
    learn(at, {{0, at.bound(literal)}, root});
  }

  Shared& shared_;
  const Data& data_;
  std::size_t bytes_;
  Cousins cousins_;
  Stumps stumps_;
  Stop* stop_ = nullptr;
  std::vector<std::unique_ptr<Level>> levels_;
  std::uint64_t frames_ = 0;
};

}  // namespace mintree::bitsets
