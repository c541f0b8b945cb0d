// Adapts a tree to a new set of rows, so that it is perfect for them and as small as is cheaply possible.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/greedy.hpp"
#include "cores/prover.hpp"

namespace mintree::cores {

using RowSpan = std::span<int>;

inline bool is_pure(const Columns& columns, RowSpan rows) {
  return std::ranges::all_of(rows, [&](int row) { return columns.label(row) == columns.label(rows[0]); });
}

// Moves the rows that `cut` sends left to the front, and counts them.
inline int partition_rows(const Columns& columns, RowSpan rows, Node cut) {
  int left = 0;
  for (int& row : rows) {
    const bool goes_left = columns.rank(row, cut.first) <= cut.second;
    std::swap(row, rows[left]);
    left += goes_left;  // without a branch, which would be mispredicted
  }
  return left;
}

// A tree in preorder, with what local search needs to walk it.
struct Branch {
  Node node;
  int cuts = 0;  // in the subtree from here
  int rows = 0;  // that reach it

  bool is_leaf() const { return node.first == kLeaf; }
  int length() const { return 2 * cuts + 1; }
  const Branch* left() const { return this + 1; }
  const Branch* right() const { return left() + left()->length(); }
};
using Branches = std::vector<Branch>;

// Appends `tree` with its counts of cuts.
inline void append(const Tree& tree, Branches& out) {
  const std::size_t first = out.size();
  for (const Node& node : tree) out.push_back({node});
  for (std::size_t i = out.size(); i-- > first;)
    if (!out[i].is_leaf()) out[i].cuts = 1 + out[i].left()->cuts + out[i].right()->cuts;
}

class Rebuilder {
 public:
  // `whole` is a search on all rows, or null if the table is too tall for one.
  Rebuilder(Columns& columns, Prover* whole, Random& random)
      : columns_(columns), whole_(whole), entropy_(columns.problem.table, random) {}

  // The greedy tree of up to `size` cuts, with each column's gain lowered by a random share of up to `noise`.
  Tree grow(RowSpan rows, int size, double noise, Stop& stop) {
    Draft draft(1);
    entropy_.noise = noise;
    grow_greedily(columns_, draft, {rows.begin(), rows.end()}, {size, kUnlimited}, 0, stop, entropy_);
    return to_preorder(draft);
  }

  bool classifies(const Branch* tree, int row) {
    for (; !tree->is_leaf(); columns_.steps += kStepsPerRow)
      tree = columns_.rank(row, tree->node.first) <= tree->node.second ? tree->left() : tree->right();
    return tree->node.second == columns_.label(row);
  }

  // Appends a perfect tree for `rows` that starts with `cut`, and below it follows `left` and `right`.
  void join(Node cut, const Branch* left, const Branch* right, RowSpan rows, Stop& stop, Branches& out) {
    columns_.steps += kStepsPerRow * rows.size();
    stop.tick(1 + rows.size() / 256);
    const int count = partition_rows(columns_, rows, cut);
    const RowSpan left_rows = rows.first(count), right_rows = rows.subspan(count);
    if (left_rows.empty() || right_rows.empty()) return follow(count ? left : right, rows, stop, out);
    const std::size_t at = out.size();
    out.push_back({cut});
    follow(left, left_rows, stop, out);
    follow(right, right_rows, stop, out);
    out[at].cuts = (out.size() - at) / 2;
    drop_needless_root(at, left_rows, right_rows, out);
    if (out[at].cuts <= kAlwaysExact) minimise(at, rows, kQuickWork, stop, out);
  }

  // Appends a perfect tree for `rows` that keeps as much of `model` as it needs.
  void follow(const Branch* model, RowSpan rows, Stop& stop, Branches& out) {
    if (is_pure(columns_, rows)) return out.push_back({{kLeaf, columns_.label(rows[0])}});
    if (!model->is_leaf()) return join(model->node, model->left(), model->right(), rows, stop, out);
    regrow(rows, stop, out);
  }

  void regrow(RowSpan rows, Stop& stop, Branches& out) {
    for (int size = 1; whole_ && size <= kAlwaysExact; ++size)
      if (const auto tree = whole_->decide_part(rows, Budget::of(size, size), kQuickWork, stop).tree)
        return append(*tree, out);
    const Tree grown = grow(rows, kUnlimited, kNoise, stop);
    if (std::ssize(grown) > 2 * kMostCuts) return append(grown, out);
    Branches model;
    append(grown, model);
    follow(model.data(), rows, stop, out);
  }

  // Replaces the last subtree of `out`, which starts at `at`, by smaller ones while exact search finds any.
  void minimise(std::size_t at, RowSpan rows, std::int64_t work, Stop& stop, Branches& out) {
    columns_.steps += kStepsPerRow * rows.size();
    while (whole_ && out[at].cuts > 1) {
      const auto smaller =
          whole_->decide_part(rows, Budget::of(out[at].cuts - 1, out[at].cuts - 1), work, stop).tree;
      if (!smaller) return;
      out.resize(at);
      append(*smaller, out);
    }
  }

  std::int64_t work() const { return columns_.steps / kStepsPerWork + (whole_ ? whole_->work() : 0); }

  static constexpr int kMostCuts = 1000;  // of a tree that is followed, which bounds the recursion

 private:
  static constexpr int kStepsPerWork = 190, kStepsPerRow = 6;  // the second for sending a row down one cut
  static constexpr std::int64_t kQuickWork = 200;  // for each call of the exact search within a move
  static constexpr int kAlwaysExact = 2;           // subtrees of up to this size are always solved exactly
  static constexpr double kNoise = 0.5;  // of the gains, so that a subtree regrows differently each time

  void drop_needless_root(std::size_t at, RowSpan left_rows, RowSpan right_rows, Branches& out) {
    const Branch *left = out[at].left(), *right = out[at].right();
    for (const auto& [side, others] : {std::pair{left, right_rows}, std::pair{right, left_rows}})
      if (!side->is_leaf() &&
          std::ranges::all_of(others, [&, side = side](int row) { return classifies(side, row); })) {
        out.erase(std::copy_n(side, side->length(), out.begin() + at), out.end());
        return;
      }
  }

  Columns& columns_;
  Prover* whole_;
  Entropy entropy_;
};

}  // namespace mintree::cores
