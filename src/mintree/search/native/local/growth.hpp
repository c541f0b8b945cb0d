// Greedy growth as in CART: always cut the leaf where that lowers the Gini impurity most.
#pragma once

#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "common/stop.hpp"
#include "local/draft.hpp"

namespace mintree::local {

class Growth {
 public:
  // With `last_by_errors`, a cut on the last level is the one that saves most errors.
  Growth(Columns& columns, Stop& stop, int depth, bool last_by_errors)
      : columns_(columns), stop_(stop), depth_(depth), last_by_errors_(last_by_errors) {}

  // Extends `seed` to at most `size` cuts, until the wrong weight is down to `enough` or the time is up.
  Draft grow(const Draft& seed, const RowList& rows, int size, Cost enough) {
    std::vector<Leaf> leaves;
    draft_ = filled(columns_, seed, 0, rows, depth_,
                    [&](int at, RowList held, int level) { leaves.push_back({at, level, std::move(held)}); });
    Cost wrong = 0;
    for (const Leaf& leaf : leaves) wrong += draft_[leaf.at].wrong;
    try {
      while (wrong > enough && static_cast<int>(draft_.size() / 2) < size) {
        for (Leaf& leaf : leaves) consider(std::move(leaf));
        if (queue_.empty()) break;
        const Leaf best = std::move(candidates_[queue_.top().second]);
        queue_.pop();
        leaves = cut(best);
        wrong += draft_[leaves[0].at].wrong + draft_[leaves[1].at].wrong - draft_[best.at].wrong;
      }
    } catch (const Stopped&) {
      return std::move(draft_);
    }
    return std::move(draft_);
  }

 private:
  struct Leaf {
    int at, level;
    RowList rows;
    Split split{};
  };

  // Even a cut that gains nothing is queued, as it may open the way for others.
  void consider(Leaf leaf) {
    const Problem& problem = columns_.problem;
    if (leaf.level >= depth_ || draft_[leaf.at].wrong * problem.error_cost <= problem.cut_cost) return;
    const bool by_errors = last_by_errors_ && leaf.level + 1 == depth_;
    for (int column = 0; column < columns_.count(); ++column) {
      stop_.tick(1 + static_cast<int>(leaf.rows.size() / 64));
      const Split split =
          columns_.best_split(leaf.rows, column, by_errors ? Criterion::kErrors : Criterion::kGini);
      if (split.gain > leaf.split.gain) leaf.split = split;
    }
    if (leaf.split.gain < 0) return;
    queue_.emplace(leaf.split.gain, candidates_.size());
    candidates_.push_back(std::move(leaf));
  }

  std::vector<Leaf> cut(const Leaf& leaf) {
    const int child = static_cast<int>(draft_.size());
    draft_.resize(child + 2);
    Vertex& vertex = draft_[leaf.at];
    vertex = {leaf.split.column, leaf.split.rank, child, child + 1, vertex.label, vertex.wrong};
    auto [left, right] = columns_.partition(leaf.rows, vertex.column, vertex.rank);
    std::vector<Leaf> leaves;
    leaves.push_back({child, leaf.level + 1, std::move(left)});
    leaves.push_back({child + 1, leaf.level + 1, std::move(right)});
    for (const Leaf& side : leaves)
      std::tie(draft_[side.at].label, draft_[side.at].wrong) = columns_.leaf(side.rows);
    return leaves;
  }

  Columns& columns_;
  Stop& stop_;
  int depth_;
  bool last_by_errors_;
  Draft draft_;
  std::vector<Leaf> candidates_;
  std::priority_queue<std::pair<double, std::size_t>> queue_;
};

}  // namespace mintree::local
