// The witness-tree search (Staus 2024, Algorithm 1): is there a perfect tree within a size and a depth?
// Each step takes a dirty (misclassified) row, and tries every way to insert a cut that gives it a new leaf
// and moves no witness. A step never makes the tree shallower, so a depth limit just rules out steps.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "witness/dirty_priority.hpp"
#include "witness/improvement_bound.hpp"
#include "witness/last_cut.hpp"
#include "witness/refinements.hpp"
#include "witness/starting_pair.hpp"
#include "witness/subset_cache.hpp"

namespace mintree::witness {

// The state that lasts across questions. The main search shares it with the searches of the subset cache.
template <int Width>
struct Context {
  Context(const Table& rows, const Settings& chosen, Stop first_stop)
      : settings(chosen), stop(std::move(first_stop)), table(rows, stop) {
    if (settings.subset_cache) cache.emplace(table, settings.memory_for_cache());
  }

  Settings settings;
  Stop stop;
  Prefixes<Width> table;
  std::optional<SubsetCache<Width>> cache;
  Counters counters, cache_counters;
};

template <int Width>
Pair starting_pair(Context<Width>& context, Counters& counters, const Rows<Width>& rows) {
  if (!context.settings.starting_pair) return {0, rows.first(), kNone};
  const Pair closest = closest_pair(context.table, rows, context.stop);
  counters.starting_pair_cuts = closest.cuts;
  return closest;
}

template <int Width>
class Search {
 public:
  using Set = Rows<Width>;

  Search(Context<Width>& context, Counters& counters)
      : context_(context),
        table_(context.table),
        counters_(counters),
        work_per_node_(1 + table_.rows() / kStepsPerWork * table_.blocks() + table_.blocks() / 16),
        tree_(table_),
        refinements_(table_, context.settings, tree_, counters),
        improvement_(table_, tree_, context.stop) {}

  // After `solve` has returned true, a perfect tree.
  const WitnessTree<Width>& tree() const { return tree_; }

  bool solve(const Set& rows, int max_size, int max_depth) {
    const Pair start = starting_pair(context_, counters_, rows);
    max_size_ = std::min(max_size, rows.count() - 1);
    tree_.reset(rows, start.first, max_size_, max_depth);
    refinements_.reset(max_size_);
    Set dirty = rows - table_.class_of(start.first);
    do {
      context_.stop.tick(work_per_node_);
      ++counters_.nodes;
      const int cuts_left = max_size_ - tree_.size();
      assert(cuts_left >= 0);
      if (!dirty.any() || (cuts_left == 1 && add_last_cut(table_, tree_, dirty))) return true;
      if (cuts_left > 1 && !is_hopeless(dirty, cuts_left))
        refinements_.open(dirty, tree_.size() == 0 && start.second != kNone ? start.second : choose(dirty));
    } while (refinements_.advance(dirty));
    return false;
  }

 private:
  int choose(const Set& dirty) {
    if (!context_.settings.dirty_priority) return dirty.first();
    const int row = row_with_fewest_refinements(table_, tree_, dirty, context_.stop);
    if (row != dirty.first()) ++counters_.priority_choices;
    return row;
  }

  bool is_hopeless(const Set& dirty, int cuts_left) {
    if (context_.settings.improvement_bound && improvement_.exceeds(dirty, cuts_left)) {
      ++counters_.improvement_prunes;
    } else if (context_.cache && tree_.size() > 0 &&
               some_leaf_needs_more(*context_.cache, dirty, cuts_left)) {
      ++counters_.cache_prunes;
    } else {
      return false;
    }
    return true;
  }

  // The leaves' bounds do not add up: one cut above several leaves can serve them all.
  bool some_leaf_needs_more(SubsetCache<Width>& cache, const Set& dirty, int cuts_left) {
    bool found = false;
    tree_.walk({tree_.root(), 0, tree_.rows()}, [&](const auto& place) {
      if (found || !place.rows.meets(dirty)) return false;
      if (tree_.is_leaf(place.vertex))
        found =
            cache.need_more_than(place.rows, cuts_left, [&] { return solve_leaf(place.rows, cuts_left); });
      return true;
    });
    return found;
  }

  // Searches nest no deeper than a small leaf has rows, since each has fewer rows than the one around it.
  std::optional<int> solve_leaf(const Set& rows, int max_size) {
    if (!inner_) inner_ = std::make_unique<Search>(context_, context_.cache_counters);
    if (!inner_->solve(rows, max_size, kAnyDepth)) return std::nullopt;
    return inner_->tree_.size();
  }

  Context<Width>& context_;
  const Prefixes<Width>& table_;
  Counters& counters_;
  int work_per_node_, max_size_ = 0;
  WitnessTree<Width> tree_;
  Refinements<Width> refinements_;
  ImprovementBound<Width> improvement_;
  std::unique_ptr<Search> inner_;
};

}  // namespace mintree::witness
