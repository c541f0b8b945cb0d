// Finds good trees with errors: by greedy growth, and by the annealer with moves that regrow one subtree.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/annealer.hpp"
#include "common/greedy.hpp"
#include "local/pruning.hpp"
#include "local/refit.hpp"

namespace mintree::local {

// The tree is to fit `budget` and be cheap; or, once it costs at most `enough`, small.
struct Target {
  Budget budget;
  Cost enough = 0;

  bool operator==(const Target&) const = default;
};

class Search final : Annealer<Pruned> {
 public:
  explicit Search(Problem problem) : Annealer(kSchedule), columns_(std::move(problem)) {}

  // Grows `seed` to `most_cuts` or until the time is up, and cuts it back to the budget.
  Tree grow(const Tree& seed, Target target, int most_cuts, Stop& stop) {
    Draft draft = from_preorder(seed);
    impurity_.last_by_errors = true;
    try {
      grow_greedily(columns_, draft, all_, {most_cuts, target.budget.depth},
                    target.enough / columns_.problem.error_cost, stop, impurity_);
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the tree so far is the answer
    }
    return to_preorder(pruned(columns_.problem, std::move(draft), target.budget.size, target.enough).draft);
  }

  // The best tree after `moves` moves, or when the time is up. Given its last answer, it resumes.
  Tree improve(const Tree& tree, Target target, int moves, Stop& stop) {
    try {
      if (target != target_ || tree != answer_) {
        target_ = target;
        best_ = current_ = fitted(from_preorder(tree), all_, target);
        best_ = current_ = refitted(current_, all_, target, stop);
      }
      anneal_while([&] { return moves-- > 0; }, stop);
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the tree so far is the answer
    }
    return answer_ = to_preorder(best_.draft);
  }

  // In units of roughly a microsecond.
  std::int64_t work() const { return columns_.steps / kStepsPerWork; }

 private:
  static constexpr int kStepsPerWork = 500;
  // The temperature is a share of the best cost, divided by the root of the number of leaves.
  static constexpr Schedule kSchedule{.hot = 0.01, .least_moves = 400, .returns_to_best = true};

  struct Place {
    int at, level;
    RowList rows;
  };

  Pruned fitted(const Draft& draft, const RowList& rows, Target target) {
    return pruned(columns_.problem, filled(columns_, draft, 0, rows, target.budget.depth), target.budget.size,
                  target.enough);
  }

  Pruned refitted(Pruned tree, const RowList& rows, Target target, Stop& stop) {
    for (Draft draft = tree.draft; refit_.pass(draft, rows, stop); draft = tree.draft) {
      Pruned next = fitted(draft, rows, target);
      if (next.sort_key(target.enough) >= tree.sort_key(target.enough)) break;
      tree = std::move(next);
    }
    return tree;
  }

  double propose(Stop& stop) override {
    stop.check();
    Draft draft = filled(columns_, current_.draft, 0, all_, target_.budget.depth);
    const Place place = random_place(draft);
    const int depth = target_.budget.depth - place.level;
    const Draft old = filled(columns_, draft, place.at, place.rows, depth);
    // A subtree may take a few more cuts, which the pruning of the whole then takes from others.
    const int size = std::min(target_.budget.size, static_cast<int>(old.size() / 2) + random_.below(3));
    const Target target{Budget::of(size, depth)};
    Draft grown = seed(old, place.rows);
    const Budget overgrown{size + 1 + random_.below(size + 2), depth};
    impurity_.last_by_errors = random_.below(2);
    grow_greedily(columns_, grown, place.rows, overgrown, 0, stop, impurity_);
    graft(draft, place.at, refitted(fitted(grown, place.rows, target), place.rows, target, stop).draft);
    next_ = fitted(draft, all_, target_);
    if (current_.cost > target_.enough)
      return static_cast<double>(next_.cost - current_.cost) * std::sqrt(best_.size + 1.0) /
             static_cast<double>(std::max<Cost>(1, best_.cost));
    return next_.cost <= target_.enough && next_.size <= current_.size ? 0 : kNever;
  }

  void accept(Stop& stop) override {
    current_ = next_.cost == current_.cost ? std::move(next_) : refitted(next_, all_, target_, stop);
  }

  bool beats_best() const override {
    return current_.sort_key(target_.enough) < best_.sort_key(target_.enough);
  }

  // Any cut, or a leaf that has room for one.
  Place random_place(const Draft& draft) {
    std::vector<int> parents(draft.size()), path;
    for (std::size_t at = 0; at < draft.size(); ++at)
      if (!draft[at].is_leaf()) parents[draft[at].left] = parents[draft[at].right] = static_cast<int>(at);
    for (int at = random_.below(draft.size()); at; at = parents[at]) path.push_back(at);
    Place place{0, 0, all_};
    const bool stays_above = !path.empty() && draft[path[0]].is_leaf() && random_.below(3);
    if (stays_above) path.erase(path.begin());
    for (auto next = path.rbegin(); next != path.rend() && place.level + 1 < target_.budget.depth; ++next) {
      const Vertex& vertex = draft[place.at];
      auto [left, right] = columns_.partition(place.rows, vertex.column, vertex.rank);
      place = {*next, place.level + 1, std::move(*next == vertex.left ? left : right)};
    }
    return place;
  }

  // A new top cut, over two leaves or over two copies of the old subtree; or the old subtree as it is.
  Draft seed(const Draft& old, const RowList& rows) {
    if (!columns_.count() || !random_.below(6)) return old;
    Vertex top = old[random_.below(old.size())];
    if (top.is_leaf() || random_.below(2)) {
      Split split;
      impurity_.open(rows, false);
      for (int tries = 1 + random_.below(1 + columns_.count() / 4); tries > 0; --tries) {
        const Split other = columns_.best_split(rows, random_.below(columns_.count()), impurity_);
        if (other.gain > split.gain) split = other;
      }
      if (split.gain < 0) return old;
      top = {split.column,
             random_.below(3) ? split.rank : columns_.rank(rows[random_.below(rows.size())], split.column)};
    }
    Draft draft{{top.column, top.rank, 1, 1}, {}};
    if (random_.below(2)) graft(draft, 1, old);
    return draft;
  }

  Columns columns_;
  RowList all_ = all_rows(columns_.problem.table);
  Impurity impurity_{columns_.problem};
  Refit refit_{columns_};
  Target target_;
  Pruned next_;
  Tree answer_;
};

}  // namespace mintree::local
