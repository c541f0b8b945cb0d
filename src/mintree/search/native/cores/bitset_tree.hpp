// The squeeze's tree, which may get rows wrong. Its bitsets tell quickly what changing one cut would do.
//
// Each vertex has the rows that reach it, and the rows of the whole table that its subtree would get right.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "cores/short_ranks.hpp"

namespace mintree::cores {

class BitsetTree {
 public:
  static constexpr int kNone = -1;
  struct Vertex {
    int parent = kNone;
    std::array<int, 2> children{kNone, kNone};  // for the prefix and for the rest
    Prefix cut;
    int label = kNone;  // of a leaf

    bool is_leaf() const { return label != kNone; }
  };

  explicit BitsetTree(const ShortRanks& data) : data_(data), words_(data.words()) {}

  // It has room for one cut more than `tree`.
  void assign(const Tree& tree) {
    vertices_.assign(tree.size() + 2, {});
    sets_.assign(vertices_.size() * kSetsPerVertex * words_, 0);
    free_ = {static_cast<int>(tree.size()), static_cast<int>(tree.size()) + 1};
    leaves_.clear();
    std::vector<int> below;
    for (int v = tree.size(); v-- > 0;) {
      if (tree[v].first == kLeaf) {
        make_leaf(v, tree[v].second);
      } else {
        make_cut(v, {2 * tree[v].first, tree[v].second + 1}, below.end()[-1], below.end()[-2]);
        below.resize(below.size() - 2);
      }
      below.push_back(v);
    }
    root_ = 0;
    update_subtree(root_);
  }

  // Leaves out the cuts that part no rows.
  Tree tree() const {
    Tree tree;
    for (std::vector<int> waiting{root_}; !waiting.empty();) {
      const Vertex& vertex = vertices_[waiting.back()];
      waiting.pop_back();
      if (vertex.is_leaf()) {
        tree.emplace_back(kLeaf, vertex.label);
        continue;
      }
      auto [left, right] = vertex.children;
      if (vertex.cut.direction & 1) std::swap(left, right);
      if (is_reached(left) && is_reached(right)) tree.push_back(data_.node(vertex.cut));
      for (const int child : {right, left})
        if (is_reached(child)) waiting.push_back(child);
    }
    return tree;
  }

  const Vertex& operator[](int v) const { return vertices_[v]; }
  int root() const { return root_; }
  int capacity() const { return vertices_.size(); }
  const std::vector<int>& leaves() const { return leaves_; }
  int sibling(int v) const {
    const auto [first, second] = vertices_[vertices_[v].parent].children;
    return first + second - v;
  }
  int leaf_of(int row) const {
    int v = root_;
    while (!vertices_[v].is_leaf()) v = vertices_[v].children[!has(set(v, kPrefix), row)];
    return v;
  }
  const Word* reach(int v) const { return set(v, kReach); }
  const Word* right(int v) const { return set(v, kRight); }
  std::int64_t words_read() const { return sets_written_ * words_; }

  // The parent of `v` gets another cut, whose prefix goes to `v`.
  void recut(int v, Prefix cut) {
    const int parent = vertices_[v].parent;
    make_cut(parent, cut, v, sibling(v));
    update_ancestors(parent);
    update_descendants(parent);
  }

  // Inserts a cut above `place`, which is one of its `children`. The other is not yet in the tree.
  void graft(int place, Prefix cut, std::array<int, 2> children) {
    const int above = take_free();
    replace(place, above);
    make_cut(above, cut, children[0], children[1]);
    update_ancestors(above);
    update_subtree(above);
  }

  int new_leaf(int label) {
    make_leaf(take_free(), label);
    return leaves_.back();
  }

  // Its sibling takes the place of their parent.
  void drop(int leaf) {
    const int parent = vertices_[leaf].parent, kept = sibling(leaf);
    replace(parent, kept);
    std::erase(leaves_, leaf);
    free_.insert(free_.end(), {parent, leaf});
    update_ancestors(kept);
    update_subtree(kept);
  }

 private:
  enum SetKind { kPrefix, kReach, kRight, kSetsPerVertex };

  const Word* set(int v, SetKind kind) const { return &sets_[(v * kSetsPerVertex + kind) * words_]; }
  Word* set(int v, SetKind kind) { return &sets_[(v * kSetsPerVertex + kind) * words_]; }
  bool is_reached(int v) const {
    return std::any_of(reach(v), reach(v) + words_, [](Word word) { return word != 0; });
  }

  int take_free() {
    const int v = free_.back();
    free_.pop_back();
    return v;
  }

  // Says whether that changed the set.
  bool write(Word* to, auto&& lanes_at) {
    ++sets_written_;
    Words::Vector changes{};
    for (std::size_t at = 0, words = words_; at < words; at += Words::kLanes) {
      const Words::Vector lanes = lanes_at(at);
      changes |= lanes ^ Words::load(to + at);
      Words::store(to + at, lanes);
    }
    return Words::mask(changes != Words::Vector{});
  }

  void make_leaf(int v, int label) {
    vertices_[v].label = label;
    leaves_.push_back(v);
    std::copy_n(data_.class_rows(label), words_, set(v, kRight));
  }

  void make_cut(int v, Prefix cut, int first, int second) {
    vertices_[v] = {.parent = vertices_[v].parent, .children = {first, second}, .cut = cut};
    vertices_[first].parent = vertices_[second].parent = v;
    data_.write_rows(cut, set(v, kPrefix));
    sets_written_ += kWordBits / 8;
    update_right(v);
  }

  void replace(int old, int v) {
    const int parent = vertices_[v].parent = vertices_[old].parent;
    (parent == kNone ? root_ : vertices_[parent].children[vertices_[parent].children[1] == old]) = v;
  }

  bool update_right(int v) {
    const Word *prefix = set(v, kPrefix), *first = right(vertices_[v].children[0]),
               *second = right(vertices_[v].children[1]);
    return write(set(v, kRight), [&](std::size_t at) {
      return (Words::load(first + at) & Words::load(prefix + at)) |
             (Words::load(second + at) & ~Words::load(prefix + at));
    });
  }

  void update_ancestors(int v) {
    do v = vertices_[v].parent;
    while (v != kNone && update_right(v));
  }

  bool update_reach(int v) {
    const int parent = vertices_[v].parent;
    if (parent == kNone)
      return write(set(v, kReach), [&](std::size_t at) { return Words::load(data_.all() + at); });
    const Word *above = reach(parent), *prefix = set(parent, kPrefix);
    const Word flip = vertices_[parent].children[0] == v ? 0 : ~Word{0};
    return write(set(v, kReach),
                 [&](std::size_t at) { return Words::load(above + at) & (Words::load(prefix + at) ^ flip); });
  }

  void update_subtree(int v) {
    update_reach(v);
    update_descendants(v);
  }

  void update_descendants(int top) {
    for (waiting_.assign(1, top); !waiting_.empty();) {
      const Vertex& vertex = vertices_[waiting_.back()];
      waiting_.pop_back();
      if (vertex.is_leaf()) continue;
      for (const int child : vertex.children)
        if (update_reach(child)) waiting_.push_back(child);
    }
  }

  const ShortRanks& data_;
  std::size_t words_;
  std::vector<Vertex> vertices_;
  std::vector<Word> sets_;
  std::vector<int> free_, leaves_, waiting_;
  int root_ = 0;
  std::int64_t sets_written_ = 0;
};

}  // namespace mintree::cores
