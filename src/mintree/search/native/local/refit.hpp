// Gives each vertex in turn the best cut for the subtrees that it has, as in tree alternating optimisation
// (Carreira-Perpinan and Tavallali, 2018). Only rows that cost less in one subtree than in the other matter.
#pragma once

#include <utility>
#include <vector>

#include "common/draft.hpp"
#include "common/stop.hpp"

namespace mintree::local {

class Refit {
 public:
  explicit Refit(Columns& columns) : columns_(columns), left_savings_(columns.problem.table.rows) {}

  // Whether any cut changed. The cost does not grow, but a leaf may end up too small.
  bool pass(Draft& draft, const RowList& all, Stop& stop) {
    bool changed = false;
    if (columns_.problem.has_squares()) fill_leaves(draft, all);
    for (std::vector<std::pair<int, RowList>> waiting{{0, all}}; !waiting.empty();) {
      const auto [at, rows] = std::move(waiting.back());
      waiting.pop_back();
      Vertex& vertex = draft[at];
      if (vertex.is_leaf()) continue;
      changed |= refit(draft, vertex, rows, stop);
      auto [left, right] = columns_.partition(rows, vertex.column, vertex.rank);
      waiting.emplace_back(vertex.left, std::move(left));
      waiting.emplace_back(vertex.right, std::move(right));
    }
    return changed;
  }

 private:
  int leaf_of(const Draft& draft, int at, int row) const {
    for (; !draft[at].is_leaf(); columns_.steps += 2)
      at = columns_.rank(row, draft[at].column) <= draft[at].rank ? draft[at].left : draft[at].right;
    return at;
  }

  void fill_leaves(const Draft& draft, const RowList& all) {
    const Problem& problem = columns_.problem;
    leaves_.assign(draft.size(), SquaredLoss(problem, problem.table.classes));
    for (const int row : all) leaves_[leaf_of(draft, 0, row)].add(problem.row(row));
  }

  // In the subtree at `at`, but for a part that is the same in any.
  double cost_of(const Draft& draft, int at, int row) const {
    const int leaf = leaf_of(draft, at, row);
    if (columns_.problem.has_squares()) return leaves_[leaf].excess(columns_.problem.row(row));
    return draft[leaf].label == columns_.label(row) ? 0 : static_cast<double>(columns_.problem.weights[row]);
  }

  bool refit(const Draft& draft, Vertex& vertex, const RowList& rows, Stop& stop) {
    RowList care_rows;
    double total = 0, best = 0;  // what is saved by sending all rows left, and by the best cut so far
    for (const int row : rows) {
      const double saving = cost_of(draft, vertex.right, row) - cost_of(draft, vertex.left, row);
      if (saving == 0) continue;
      care_rows.push_back(row);
      total += left_savings_[row] = saving;
      if (columns_.rank(row, vertex.column) <= vertex.rank) best += left_savings_[row];
    }
    const Vertex before = vertex;
    const double saved_before = best;
    for (int column = 0; column < columns_.count(); ++column) {
      stop.tick(1 + static_cast<int>(rows.size() / 128));
      const auto& entries = columns_.sorted(care_rows, column, std::identity());
      double prefix = 0;
      for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
        prefix += left_savings_[entries[i].item];
        if (std::max(prefix, total - prefix) <= best || entries[i].rank == entries[i + 1].rank) continue;
        best = std::max(prefix, total - prefix);
        vertex = {column, (entries[i].rank + entries[i + 1].rank - 1) / 2, before.left, before.right};
        if (best != prefix) std::swap(vertex.left, vertex.right);
      }
    }
    return best > saved_before;
  }

  Columns& columns_;
  std::vector<SquaredLoss> leaves_;   // by vertex, under squared error
  std::vector<double> left_savings_;  // for each row, what sending it left saves
};

}  // namespace mintree::local
