// Adapts a tree to a new set of rows, so that it is perfect for them and as small as is cheaply possible.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cores/greedy.hpp"
#include "cores/prover.hpp"

namespace mintree::cores {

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
  // `whole` is a search on all of `table`, or null if the table is too tall for one.
  Rebuilder(const Table& table, Prover* whole, Greedy& greedy, Random& random)
      : table_(table), whole_(whole), greedy_(greedy), random_(random) {}

  bool classifies(const Branch* tree, int row) {
    for (; !tree->is_leaf(); ++steps_)
      tree = table_.rank(row, tree->node.first) <= tree->node.second ? tree->left() : tree->right();
    return tree->node.second == table_.labels[row];
  }

  // Appends a perfect tree for `rows` that starts with `cut`, and below it follows `left` and `right`.
  void join(Node cut, const Branch* left, const Branch* right, RowList rows, Stop& stop, Branches& out) {
    steps_ += rows.size();
    stop.tick(1 + rows.size() / 256);
    const int count = partition_rows(table_, rows, cut);
    const RowList left_rows = rows.first(count), right_rows = rows.subspan(count);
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
  void follow(const Branch* model, RowList rows, Stop& stop, Branches& out) {
    if (is_pure(table_, rows)) return out.push_back({{kLeaf, table_.labels[rows[0]]}});
    if (!model->is_leaf()) return join(model->node, model->left(), model->right(), rows, stop, out);
    regrow(rows, stop, out);
  }

  void regrow(RowList rows, Stop& stop, Branches& out) {
    for (int size = 1; whole_ && size <= kAlwaysExact; ++size)
      if (const auto tree = whole_->decide_part(rows, Budget::of(size, size), kQuickWork, stop).tree)
        return append(*tree, out);
    Tree grown;
    greedy_.grow(rows, kNoise, random_, stop, grown);
    if (std::ssize(grown) > 2 * kMostCuts) return append(grown, out);
    Branches model;
    append(grown, model);
    follow(model.data(), rows, stop, out);
  }

  // Replaces the last subtree of `out`, which starts at `at`, by smaller ones while exact search finds any.
  void minimise(std::size_t at, RowList rows, std::int64_t work, Stop& stop, Branches& out) {
    steps_ += rows.size();
    while (whole_ && out[at].cuts > 1) {
      const auto smaller =
          whole_->decide_part(rows, Budget::of(out[at].cuts - 1, out[at].cuts - 1), work, stop).tree;
      if (!smaller) return;
      out.resize(at);
      append(*smaller, out);
    }
  }

  std::int64_t steps() const { return steps_; }

  static constexpr int kMostCuts = 1000;  // of a tree that is followed, which bounds the recursion

 private:
  static constexpr std::int64_t kQuickWork = 200;  // for each call of the exact search within a move
  static constexpr int kAlwaysExact = 2;           // subtrees of up to this size are always solved exactly
  static constexpr double kNoise = 0.5;  // of the gains, so that a subtree regrows differently each time

  void drop_needless_root(std::size_t at, RowList left_rows, RowList right_rows, Branches& out) {
    const Branch *left = out[at].left(), *right = out[at].right();
    for (const auto& [side, others] : {std::pair{left, right_rows}, std::pair{right, left_rows}})
      if (!side->is_leaf() &&
          std::ranges::all_of(others, [&, side = side](int row) { return classifies(side, row); })) {
        out.erase(std::copy_n(side, side->length(), out.begin() + at), out.end());
        return;
      }
  }

  const Table& table_;
  Prover* whole_;
  Greedy& greedy_;
  Random& random_;
  std::int64_t steps_ = 0;
};

}  // namespace mintree::cores
