// Branch and bound for the cheapest tree of a box, within a budget of cuts and levels.
#pragma once

#include <algorithm>
#include <cassert>
#include <functional>
#include <memory>
#include <new>
#include <vector>

#include "bitsets/claims.hpp"
#include "bitsets/cousins.hpp"
#include "bitsets/stump.hpp"
#include "common/too_deep.hpp"
#include "driver/budgets.hpp"
#include "driver/context.hpp"

namespace mintree::bitsets {

// What all searches of one table have in common, on whichever thread they run.
struct Shared {
  const Context& context;
  Data data;
  int threads;
  Cache<Answer, Literal> cache;
  Claims claims;

  Shared(const Context& given, std::size_t bytes, int threads)
      : context(given),
        data(given.instance, bytes),
        threads(threads),
        cache((bytes - data.bytes()) / 2, 0, threads > 1) {}
};

class Search {
 public:
  std::function<Cost(const Answer&)> before_cut;  // gets the box's best answer, and may lower its limit

  Search(Shared& shared, std::size_t bytes, Counters& counters)
      : shared_(shared),
        data_(shared.data),
        switches_(shared.context.switches),
        counters_(counters),
        bytes_(bytes),
        cousins_(data_, bytes / 4),
        has_similarity_(switches_[kSimilarityBound] && !data_.min_leaf.binds()) {}

  void start(const Box& box) { node_at(0).subset.start(box); }

  // The least cost for the box, if it is below `limit`; else a bound of `limit` or more.
  Answer solve(Budget budget, Cost limit, Stop& stop) {
    stop_ = &stop;
    Node& top = node_at(0);
    Answer known;
    const auto obeys = [&](Path path) { return top.subset.obeys(path); };
    if (switches_[kErrorCache]) shared_.cache.find(top.subset.key(budget), obeys, known);
    if (known.settles(limit)) return known;
    if (!top.subset.packed) top.subset.repack(++packings_, *stop_);
    return expand(top, budget, limit, known, false);
  }

 private:
  static constexpr int kMostLevels = 2000;  // which a thread's stack holds
  static constexpr int kSharedLevels = 4;   // threads share out the cuts of these

  Node& node_at(int level) {
    if (level == static_cast<int>(nodes_.size())) {
      if (level > kMostLevels) throw TooDeep{};
      if (used_bytes() > 2 * bytes_ + (1 << 20)) throw std::bad_alloc();
      nodes_.push_back(std::make_unique<Node>(data_, level));
    }
    return *nodes_[level];
  }

  std::size_t used_bytes() const {
    std::size_t sum = 0;
    for (const auto& one : nodes_) sum += one->subset.bytes();
    return sum;
  }

  // With `only_depth_two`, the answer may leave the question open.
  Answer expand(Node& node, Budget budget, Cost limit, const Answer& known, bool only_depth_two) {
    const std::int64_t start = counters_[kNodes]++;
    Subset& subset = node.subset;
    node.budget = budget, node.limit = limit, node.best = known;
    if (wants_packing(node)) subset.repack(++packings_, *stop_);
    stop_->tick(1 + subset.rows / 128 + subset.packed->cuts / 64);
    if (budget.size >= 2 && can_solve_depth_two(subset)) {
      if (!subset.has_depth_two) subset.solve_depth_two(*stop_), ++counters_[kDepthTwo];
      node.best.merge(node.by_depth_two());
    }
    if (!node.is_settled() && !only_depth_two) {
      node.best.merge(node.by_leaf());
      if (!node.is_settled() && budget.size == 1) {
        node.best.merge(stumps_.best(data_, subset, *stop_));
        node.best.low = node.best.cost;
      }
      if (!node.is_settled()) branch(node);
    }
    const auto obeys = [&](Path path) { return subset.obeys(path); };
    if (switches_[kErrorCache] && (budget.size > 1 || !node.level))
      shared_.cache.add(subset.key(budget), subset.path(), obeys, node.best, counters_[kNodes] - start);
    return node.best;
  }

  // A new packing pays if many depth-two solves will use it: the trees may have four cuts or more, and either
  // it halves the rows or the search is large.
  bool wants_packing(const Node& node) const {
    const Subset& subset = node.subset;
    if (subset.owns_packing() || node.budget.depth < 3 || node.budget.size < 4) return false;
    if (node.limit / 5 <= data_.cut_cost) return false;
    return (!data_.cut_cost && node.budget.size >= 5) || 2 * subset.rows < subset.packed->rows;
  }

  bool can_solve_depth_two(const Subset& subset) const {
    if (!switches_[kDepthTwo] || !subset.packed->cuts) return false;
    return !subset.lacking_bytes() || used_bytes() + subset.lacking_bytes() <= bytes_;
  }

  void branch(Node& node) {
    node.subset.box();
    node.sides.reset(node.subset);
    const Shares shares(shared_.context.instance, node.budget, node.subset.rows, node.cutoff());
    Cost low = kEndless;
    for (int share = shares.first; share <= shares.last && !node.is_settled(); ++share)
      low = std::min(low, try_share(node, shares.small(share), shares.large(share)));
    if (!node.is_settled()) node.best.low = std::min(low, node.best.cost);
  }

  // Tries each cut with these budgets on its two sides, and returns a bound on all those trees.
  Cost try_share(Node& node, Budget small, Budget large) {
    node.share_out(small, large, has_similarity_);
    node.list_open();
    const bool has_cousins = has_similarity_ && switches_[kCousinBound] && large.size > 1 &&
                             node.order.size() > Cousins::kFewestCuts;
    if (has_cousins) counters_[kCousinBound] += cousins_.hand_down(node);
    if (switches_[kErrorCache] && large.size > 1) recall_all(node);
    node.drop_closed();
    node.sort_open();
    try_in_order(node);
    const Cost low = node.least_bound();
    if (has_cousins) cousins_.add(node, std::min(low, node.best.cost));
    return low;
  }

  // Visits those sides of a cut that the cache could tell more about.
  static void each_unsolved(Node& node, Literal literal, auto&& visit) {
    for (int which = 0; which < 2; ++which) {
      Bounds& bounds = node.bounds(which);
      const Literal side = literal ^ which;
      if (bounds.budget.size > 1 && !bounds.ranges[side].settles(kEndless))
        visit(side, bounds, node.sides.key(node.subset, side, bounds.budget));
    }
  }

  void recall_all(Node& node) {
    for (const auto& entry : node.order)
      each_unsolved(node, entry.second,
                    [&](Literal, Bounds&, const Key& key) { shared_.cache.prefetch(key); });
    for (const auto& entry : node.order) recall(node, entry.second);
  }

  void recall(Node& node, Literal literal) {
    bool has_risen = false;
    each_unsolved(node, literal, [&](Literal side, Bounds& bounds, const Key& key) {
      const auto obeys = [&](Path path) { return node.subset.obeys(node.subset.in_table(side), path); };
      Answer answer;
      if (!shared_.cache.find(key, obeys, answer)) return;
      has_risen |= answer.low > bounds.ranges[side].low;
      bounds.learn(side, answer);
    });
    counters_[kErrorCache] += has_risen;
    if (has_risen) node.known.push_back(cut_of(literal));
  }

  Word claim_for(Node& node, Literal side) const {
    if (shared_.threads == 1 || node.level >= kSharedLevels || node.budget.depth < (node.level ? 4 : 3))
      return 0;
    return hash_word(node.subset.key({}).hash + node.bounds(0).budget.size, node.subset.in_table(side));
  }

  void try_in_order(Node& node) {
    node.deferred.clear();
    for (std::size_t next = 0, waiting = 0; !node.is_settled();) {
      const bool has_next = next < node.order.size(), has_waiting = waiting < node.deferred.size();
      if (!has_next && !has_waiting) return;
      const bool is_late =
          has_waiting && !(has_next && shared_.claims.is_taken(claim_for(node, node.deferred[waiting])));
      const Literal side = is_late ? node.deferred[waiting++] : node.order[next++].second;
      if (!node.is_open(side)) continue;
      const Word claim = claim_for(node, side);
      if (!is_late && shared_.claims.is_taken(claim)) {
        node.deferred.push_back(side);
        continue;
      }
      const Claims::Claim claimed(shared_.claims, claim);
      // Another thread, or a deep search of a sibling, may have come by since.
      if (switches_[kErrorCache] && (claim || node.budget.depth > 4)) recall(node, side);
      if (has_similarity_ && node.budget.depth > 2 && node.is_open(side))
        counters_[kSimilarityBound] += node.compare_with_siblings(side);
      if (node.is_open(side)) try_cut(node, side);
    }
  }

  void try_cut(Node& node, Literal literal) {
    if (Node& top = *nodes_[0]; before_cut) top.limit = std::min(top.limit, before_cut(top.best));
    // The smaller budget is quicker to solve. Of equal budgets the heavier side is likelier to fail alone,
    // but if the price bounds the search, the lighter is far quicker, and its cost then narrows the search of
    // the heavier.
    const bool is_lighter = node.sides[literal].weight < node.sides[literal ^ 1].weight;
    const int first =
        node.is_even() && is_lighter != is_bounded_by_price(shared_.context.instance, node.budget);
    // Where the depth-two solver only gives bounds, those of both sides may still close the cut.
    const bool bounds_first =
        node.subset.only_bounds() && node.subset.has_depth_two && node.bounds(1).budget.depth == 2;
    for (int turn = bounds_first ? 0 : 2; turn < 4 && node.is_open(literal); ++turn) {
      const int which = (turn & 1) ^ first;
      const Literal side = literal ^ which;
      Bounds& bounds = node.bounds(which);
      const Range range = bounds.ranges[side];
      const Cost limit = node.cutoff() - data_.cut_cost - node.bounds(which ^ 1).ranges[side ^ 1].low;
      if (range.settles(limit) || (turn < 2 && bounds.budget.size < 2)) continue;
      Node& below = node_at(node.level + 1);
      below.subset.enter(node.subset, side, node.sides.key(node.subset, side, bounds.budget));
      // The tree behind the range's cost is not at hand, so the search may have to find it again.
      const Answer known{range.low};
      bounds.learn(side, expand(below, bounds.budget, std::min(limit, range.cost + 1), known, turn < 2));
    }
    if (node.known.empty() || node.known.back() != cut_of(literal)) node.known.push_back(cut_of(literal));
    if (!node.is_open(literal)) return;
    const Root root{node.subset.packed->origins[cut_of(literal)],
                    {node.bounds(literal & 1).budget, node.bounds(~literal & 1).budget}};
    assert(node.bounds(0).ranges[literal].settles(kEndless) &&
           node.bounds(1).ranges[literal ^ 1].settles(kEndless));
    node.best.merge({0, node.bound(literal), root});
  }

  Shared& shared_;
  const Data& data_;
  const Switches& switches_;
  Counters& counters_;
  std::size_t bytes_;
  Cousins cousins_;
  bool has_similarity_;
  Stumps stumps_;
  Stop* stop_ = nullptr;
  std::vector<std::unique_ptr<Node>> nodes_;  // by level
  std::uint64_t packings_ = 0;
};

}  // namespace mintree::bitsets
