// Finds good trees with errors, by greedy growth and by simulated annealing that rebuilds one subtree at a
// time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/random.hpp"
#include "local/growth.hpp"
#include "local/pruning.hpp"
#include "local/refit.hpp"

namespace mintree::local {

// The tree is to fit `budget` and be cheap; or, once it costs at most `enough`, small.
struct Target {
  Budget budget;
  Cost enough = 0;

  bool operator==(const Target&) const = default;
};

class Search {
 public:
  explicit Search(Problem problem)
      : columns_(std::move(problem)), all_(all_rows(columns_.problem.table)), refit_(columns_) {}
  Search(const Search&) = delete;  // `refit_` refers to its sibling

  // Grows `seed` to `most_cuts` or until the time is up, and cuts it back to the budget.
  Tree grow(const Tree& seed, Target target, int most_cuts, Stop& stop) {
    const Draft grown =
        Growth(columns_, stop, target.budget.depth, true)
            .grow(from_preorder(seed), all_, most_cuts, target.enough / columns_.problem.error_cost);
    return to_preorder(pruned(columns_.problem, grown, target.budget.size, target.enough).draft);
  }

  // The best tree after `moves` moves, or when the time is up. Given its last answer, it goes on where it
  // was.
  Tree improve(const Tree& tree, Target target, int moves, Stop& stop) {
    try {
      if (target != target_ || tree != answer_) {
        target_ = target;
        best_ = current_ = fitted(from_preorder(tree), all_, target);
        best_ = current_ = refitted(current_, all_, target, stop);
      }
      for (int move = 0; move < moves; ++move) step(stop);
    } catch (const Stopped&) {
      return answer_ = to_preorder(best_.draft);
    }
    return answer_ = to_preorder(best_.draft);
  }

  // In units of roughly a microsecond.
  std::int64_t work() const { return columns_.steps / kStepsPerWork; }

 private:
  static constexpr int kStepsPerWork = 500;
  static constexpr int kCoolingMoves =
      400;  // after which the search goes back to its best tree, and starts hot
  static constexpr double kHot =
      0.01;  // as a share of the best cost, divided by the root of the number of leaves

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

  void step(Stop& stop) {
    stop.check();
    Draft draft = filled(columns_, current_.draft, 0, all_, target_.budget.depth);
    const Place place = random_place(draft);
    const int depth = target_.budget.depth - place.level;
    const Draft old = filled(columns_, draft, place.at, place.rows, depth);
    // A subtree may take a few more cuts, which the pruning of the whole then takes from others.
    const int size = std::min(target_.budget.size, static_cast<int>(old.size() / 2) + random_.below(3));
    const Target target{Budget::of(size, depth)};
    const Draft grown = Growth(columns_, stop, depth, random_.below(2))
                            .grow(seed(old, place.rows), place.rows, size + 1 + random_.below(size + 2), 0);
    graft(draft, place.at, refitted(fitted(grown, place.rows, target), place.rows, target, stop).draft);
    Pruned next = fitted(draft, all_, target_);
    if (accepts(next))
      current_ = next.cost == current_.cost ? std::move(next) : refitted(next, all_, target_, stop);
    if (current_.sort_key(target_.enough) < best_.sort_key(target_.enough)) best_ = current_;
    if (++moves_ % kCoolingMoves == 0) current_ = best_;
  }

  bool accepts(const Pruned& next) {
    if (current_.cost <= target_.enough) return next.cost <= target_.enough && next.size <= current_.size;
    const double temperature = kHot * (1 - static_cast<double>(moves_ % kCoolingMoves) / kCoolingMoves);
    const double scale = static_cast<double>(best_.cost) / std::sqrt(best_.size + 1.0);
    return random_.accepts(static_cast<double>(next.cost - current_.cost), temperature * scale);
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
      for (int tries = 1 + random_.below(1 + columns_.count() / 4); tries > 0; --tries) {
        const Split other = columns_.best_split(rows, random_.below(columns_.count()), Criterion::kGini);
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
  RowList all_;
  Refit refit_;
  Random random_;
  Target target_;
  Pruned best_, current_;
  Tree answer_;
  std::int64_t moves_ = 0;
};

}  // namespace mintree::local
