// A first tree: always cut the leaf where that lowers the Gini impurity most.
#pragma once

#include <queue>
#include <utility>
#include <vector>

#include "common/stop.hpp"
#include "errors/answer.hpp"
#include "errors/cuts.hpp"

namespace mintree::errors {

class Greedy {
 public:
  Greedy(const Data& data, Stop& stop) : data_(data), stop_(stop) {}

  // Extends `seed` until the budget or the time is spent, or the errors are down to `enough`.
  Tree grow(const View& all, const Tree& seed, Budget budget, int enough) {
    add_leaf(all, 0);
    int errors = all.leaf_errors();
    std::vector<int> waiting{0}, leaves;
    for (const auto& [column, rank] : seed) {
      const int at = waiting.back();
      waiting.pop_back();
      if (column == kLeaf) {
        leaves.push_back(at);
      } else {
        errors -= split(at, {column, rank});
        waiting.insert(waiting.end(), {nodes_[at].left + 1, nodes_[at].left});
      }
    }
    try {
      for (const int at : leaves) consider(at, budget);
      while (!queue_.empty() && errors > enough && static_cast<int>(nodes_.size() / 2) < budget.size) {
        const int at = queue_.top().second;
        queue_.pop();
        errors -= split(at, nodes_[at].cut);
        for (const int child : {0, 1}) consider(nodes_[at].left + child, budget);
      }
    } catch (const Stopped&) {
      return pruned();
    }
    return pruned();
  }

 private:
  struct Vertex {
    View view;  // emptied once it is no longer needed
    int depth, label, errors;
    Cut cut{};
    int left = 0;  // the right child follows it; 0 for a leaf
  };

  void add_leaf(View view, int depth) {
    const int label = view.majority(), errors = view.leaf_errors();
    view.rows.shrink_to_fit();
    nodes_.push_back({std::move(view), depth, label, errors});
  }

  // Returns the errors saved.
  int split(int at, Cut cut) {
    const View view = std::exchange(nodes_[at].view, {});
    const auto [left, right] = view.part(data_, cut);
    const int child = static_cast<int>(nodes_.size());
    nodes_[at].cut = cut;
    nodes_[at].left = child;
    for (const Set* side : {&left, &right}) add_leaf(View(data_, view, *side), nodes_[at].depth + 1);
    return nodes_[at].errors - nodes_[child].errors - nodes_[child + 1].errors;
  }

  // Even a cut that gains nothing is queued, as it may open the way for others.
  void consider(int at, Budget budget) {
    Vertex& leaf = nodes_[at];
    if (leaf.depth >= budget.depth || leaf.errors == leaf.view.floor) {
      leaf.view = {};
      return;
    }
    const bool is_last =
        leaf.depth + 1 == budget.depth || static_cast<int>(nodes_.size() / 2) + 1 == budget.size;
    double most = -1;
    each_cut(data_, leaf.view, stop_, [&](Cut cut, const std::vector<int>& left) {
      const double gain = is_last ? saved(leaf, Threshold(leaf.view, cut, left)) : gini_gain(leaf.view, left);
      if (gain > most) {
        most = gain;
        leaf.cut = cut;
      }
    });
    queue_.emplace(most, at);
  }

  static double saved(const Vertex& leaf, const Threshold& by) {
    return leaf.errors - by.left_errors - by.right_errors;
  }

  // Without the subtrees that save no error. Children come after their parents.
  Tree pruned() {
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      if (!node->left) continue;
      const int below = nodes_[node->left].errors + nodes_[node->left + 1].errors;
      if (below == node->errors) node->left = 0;
      node->errors = below;
    }
    Tree tree;
    for (std::vector<int> waiting{0}; !waiting.empty();) {
      const Vertex& node = nodes_[waiting.back()];
      waiting.pop_back();
      tree.push_back(node.left ? Node{node.cut.column, node.cut.rank} : Node{kLeaf, node.label});
      if (node.left) waiting.insert(waiting.end(), {node.left + 1, node.left});
    }
    return tree;
  }

  const Data& data_;
  Stop& stop_;
  std::vector<Vertex> nodes_;
  std::priority_queue<std::pair<double, int>> queue_;
};

}  // namespace mintree::errors
