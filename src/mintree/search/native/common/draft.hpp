// A draft is a tree that is cheap to edit. Vertex 0 is its root, and others may be shared or unreachable.
#pragma once

#include <tuple>
#include <utility>
#include <vector>

#include "common/columns.hpp"

namespace mintree {

struct Vertex {
  int column = kLeaf, rank = 0, left = 0, right = 0;
  int label = 0;
  Cost wrong = 0;  // the weight that it gets wrong as a leaf, or its squared error

  bool is_leaf() const { return column == kLeaf; }
};

using Draft = std::vector<Vertex>;

inline Draft from_preorder(const Tree& tree) {
  Draft draft(tree.size());
  std::vector<int> done;
  for (int at = static_cast<int>(tree.size()) - 1; at >= 0; --at) {
    if (tree[at].first != kLeaf) {
      draft[at] = {tree[at].first, tree[at].second, done.back(), done[done.size() - 2]};
      done.resize(done.size() - 2);
    }
    done.push_back(at);
  }
  return draft;
}

inline Tree to_preorder(const Draft& draft) {
  Tree tree;
  for (std::vector<int> waiting{0}; !waiting.empty();) {
    const Vertex& vertex = draft[waiting.back()];
    waiting.pop_back();
    tree.emplace_back(vertex.column, vertex.is_leaf() ? vertex.label : vertex.rank);
    if (!vertex.is_leaf()) waiting.insert(waiting.end(), {vertex.right, vertex.left});
  }
  return tree;
}

// Makes `subtree` the subtree at `at`.
inline void graft(Draft& draft, int at, const Draft& subtree) {
  const int offset = static_cast<int>(draft.size());
  for (Vertex vertex : subtree) {
    vertex.left += offset, vertex.right += offset;
    draft.push_back(vertex);
  }
  draft[at] = draft[offset];
}

// The subtree at `root`, as `rows` fill it: each vertex has its label, and comes before its children. A cut
// that leaves one side too few rows gives way to its other side, and one below `depth` to a leaf.
// `on_leaf` gets each leaf's place, rows and level.
inline Draft filled(Columns& columns, const Draft& draft, int root, RowList rows, int depth, auto on_leaf) {
  struct Waiting {
    int from, to, level;
    RowList rows;
  };
  Draft result(1);
  std::vector<Waiting> waiting;
  waiting.push_back({root, 0, 0, std::move(rows)});
  while (!waiting.empty()) {
    Waiting next = std::move(waiting.back());
    waiting.pop_back();
    Vertex vertex = next.level < depth ? draft[next.from] : Vertex{};
    std::pair<RowList, RowList> sides;
    while (!vertex.is_leaf()) {
      sides = columns.partition(next.rows, vertex.column, vertex.rank);
      if (columns.fills_a_leaf(sides.first) && columns.fills_a_leaf(sides.second)) break;
      vertex = draft[columns.fills_a_leaf(sides.first) ? vertex.left : vertex.right];
    }
    std::tie(vertex.label, vertex.wrong) = columns.leaf(next.rows);
    if (vertex.is_leaf()) {
      on_leaf(next.to, std::move(next.rows), next.level);
    } else {
      const int child = static_cast<int>(result.size());
      result.resize(child + 2);
      waiting.push_back(
          {std::exchange(vertex.right, child + 1), child + 1, next.level + 1, std::move(sides.second)});
      waiting.push_back({std::exchange(vertex.left, child), child, next.level + 1, std::move(sides.first)});
    }
    result[next.to] = vertex;
  }
  return result;
}

inline Draft filled(Columns& columns, const Draft& draft, int root, const RowList& rows, int depth) {
  return filled(columns, draft, root, rows, depth, [](int, const RowList&, int) {});
}

}  // namespace mintree
