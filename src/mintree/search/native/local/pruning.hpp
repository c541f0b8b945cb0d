// Prunes a tree to a size in the best way, by dynamic programming over its vertices.
#pragma once

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>
#include <vector>

#include "common/draft.hpp"

namespace mintree::local {

struct Pruned {
  Draft draft;
  Cost cost = kEndless;
  int size = 0;

  // Less is better. Once the cost is down to `enough`, fewer cuts count for more than a lower cost.
  auto sort_key(Cost enough) const { return std::tuple(std::max(cost, enough), size, cost); }
};

// Turns each subtree that costs no less than a leaf into one. `draft` is `filled`.
inline Pruned without_useless_cuts(const Problem& problem, Draft draft) {
  std::vector<std::pair<Cost, int>> below(draft.size());  // the cost and the size
  for (int at = static_cast<int>(draft.size()) - 1; at >= 0; --at) {
    Vertex& vertex = draft[at];
    below[at] = {vertex.wrong * problem.error_cost, 0};
    if (vertex.is_leaf()) continue;
    const auto left = below[vertex.left], right = below[vertex.right];
    const Cost cost = left.first + right.first + problem.cut_cost;
    if (cost < below[at].first) {
      below[at] = {cost, left.second + right.second + 1};
    } else {
      vertex.column = kLeaf;
    }
  }
  return {std::move(draft), below[0].first, below[0].second};
}

// For each vertex, the least cost of its subtree with exactly 0, 1, 2 ... of its cuts, up to `size`.
inline std::vector<std::vector<Cost>> costs_by_size(const Problem& problem, const Draft& draft, int size) {
  std::vector<std::vector<Cost>> costs(draft.size());
  for (int at = static_cast<int>(draft.size()) - 1; at >= 0; --at) {
    std::vector<Cost>& here = costs[at] = {draft[at].wrong * problem.error_cost};
    if (draft[at].is_leaf()) continue;
    const std::vector<Cost>&left = costs[draft[at].left], &right = costs[draft[at].right];
    here.resize(std::min<std::size_t>(size + 1, left.size() + right.size()), kEndless);
    for (std::size_t a = 0; a < left.size(); ++a)
      for (std::size_t b = 0; b < right.size() && a + b + 1 < here.size(); ++b)
        here[a + b + 1] = std::min(here[a + b + 1], left[a] + right[b] + problem.cut_cost);
  }
  return costs;
}

// Of the prunings with at most `size` cuts, the one with the best `sort_key`. `draft` is `filled`.
inline Pruned pruned(const Problem& problem, Draft draft, int size, Cost enough) {
  constexpr int kMostToTrim = 4000;  // the time is quadratic, so a larger tree that fits keeps its spare cuts
  Pruned tree = without_useless_cuts(problem, std::move(draft));
  if (tree.size <= size && (tree.cost >= enough || tree.size > kMostToTrim)) return tree;
  const auto costs = costs_by_size(problem, tree.draft, size);
  const auto best = std::ranges::min_element(costs[0], {}, [&](Cost cost) { return std::max(cost, enough); });
  tree.cost = *best, tree.size = static_cast<int>(best - costs[0].begin());
  assert(tree.size <= size);
  for (std::vector<std::pair<int, int>> waiting{{0, tree.size}}; !waiting.empty();) {
    const auto [at, cuts] = waiting.back();
    waiting.pop_back();
    Vertex& vertex = tree.draft[at];
    if (!cuts) {
      vertex.column = kLeaf;
      continue;
    }
    const std::vector<Cost>&left = costs[vertex.left], &right = costs[vertex.right];
    int share = std::max(0, cuts - static_cast<int>(right.size()));
    while (left[share] + right[cuts - 1 - share] + problem.cut_cost != costs[at][cuts]) ++share;
    waiting.insert(waiting.end(), {{vertex.left, share}, {vertex.right, cuts - 1 - share}});
  }
  return tree;
}

}  // namespace mintree::local
