// A decision tree in which each leaf has a witness: a row of its class that must stay in it.
//
// No vertex stores its rows. An inner vertex stores the rows that it cut off when it was inserted. Its own
// rows only shrink afterwards, so that set keeps telling which way each of them goes, and trying another
// threshold changes nothing else. Nothing here recurses: a tree may be as deep as the table is long.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "witness/prefixes.hpp"

namespace mintree::witness {

template <int Width>
class WitnessTree {
 public:
  using Set = Rows<Width>;
  using Block = typename Prefixes<Width>::Block;
  using Lanes = typename Prefixes<Width>::Lanes;

  struct Vertex {
    int parent = kNone, height = 0;
    int witness = kNone;  // of a leaf
    int taken = kNone;    // the child for the ranks up to `rank` in `direction`
    int rest = kNone;     // the child for the other rows
    int direction = 0, rank = 0;
    Set taken_rows;
  };

  // A vertex, and some of the rows that reach it.
  struct Place {
    int vertex = kNone, depth = 0;
    Set rows;
  };

  explicit WitnessTree(const Prefixes<Width>& table) : table_(table), blocks_(table.blocks()) {}

  void reset(const Set& rows, int witness, int max_size, int max_depth) {
    const std::size_t most = 2 * static_cast<std::size_t>(max_size) + 1;
    if (vertices_.size() < most) {
      vertices_.resize(most);
      waiting_.resize(most);
      lowest_.resize(most * blocks_);
    }
    rows_ = rows;
    max_depth_ = max_depth;
    size_ = root_ = 0;
    make_leaf(0, kNone, witness);
  }

  int size() const { return size_; }
  int root() const { return root_; }
  const Set& rows() const { return rows_; }
  bool limits_depth() const { return max_depth_ != kAnyDepth; }
  static bool is_leaf(int vertex) { return vertex % 2 == 0; }
  const Vertex& operator[](int vertex) const { return vertices_[vertex]; }
  Vertex& newest_cut() { return vertices_[2 * size_ - 1]; }

  // For each direction, the lowest rank of a witness under `vertex`. A cut above it must stay below that.
  const Block* lowest(int vertex) const {
    return lowest_.data() + static_cast<std::size_t>(vertex) * blocks_;
  }

  // Whether a cut above the vertex keeps the depth limit. If not, neither does one further up, now or later.
  bool depth_allows_cut_above(int vertex, int depth) const {
    return depth + vertices_[vertex].height < max_depth_;
  }

  // Puts a new inner vertex above `vertex`, with a new leaf for `witness`. The caller sets its cut.
  void insert(int vertex, int witness) {
    const int inner = 2 * size_++ + 1;
    make_leaf(inner + 1, inner, witness);
    replace(vertex, inner);
    vertices_[vertex].parent = inner;
    vertices_[inner].taken = inner + 1;
    vertices_[inner].rest = vertex;
    refresh_from(inner);
  }

  void remove_newest_cut() {
    const int inner = 2 * --size_ + 1;
    replace(inner, vertices_[inner].rest);
    refresh_from(vertices_[inner].parent);
  }

  Place place_of(int vertex) const {
    Place place{vertex, 0, rows_};
    for (; vertex != root_; vertex = vertices_[vertex].parent, ++place.depth)
      narrow(place.rows, vertices_[vertex].parent, vertex);
    return place;
  }

  // Keeps those of an inner vertex's `rows` that go on to `child`.
  void narrow(Set& rows, int inner, int child) const {
    const Vertex& cut = vertices_[inner];
    child == cut.taken ? rows &= cut.taken_rows : rows -= cut.taken_rows;
  }

  int leaf_of(int row) const {
    int vertex = root_;
    while (!is_leaf(vertex))
      vertex = vertices_[vertex].taken_rows.has(row) ? vertices_[vertex].taken : vertices_[vertex].rest;
    return vertex;
  }

  // Moves down to the lowest vertex that all of the place's rows reach.
  void descend(Place& place) const {
    for (; !is_leaf(place.vertex); ++place.depth) {
      const Vertex& cut = vertices_[place.vertex];
      const bool some_taken = place.rows.meets(cut.taken_rows);
      if (some_taken && !place.rows.within(cut.taken_rows)) return;
      place.vertex = some_taken ? cut.taken : cut.rest;
    }
  }

  // Calls `visit` on `start` and, while it returns true, on the places below. Not reentrant.
  void walk(const Place& start, auto&& visit) const {
    int count = 0;
    for (Place place = start;; place = waiting_[--count]) {
      while (visit(place) && !is_leaf(place.vertex)) {
        const Vertex& cut = vertices_[place.vertex];
        waiting_[count++] = {cut.rest, ++place.depth, place.rows - cut.taken_rows};
        place.vertex = cut.taken;
        place.rows &= cut.taken_rows;
      }
      if (count == 0) return;
    }
  }

  // In an ensemble, the first leaf may have the opposite class to its witness.
  Tree to_preorder(bool flips_first_leaf = false) const {
    Tree nodes;
    for (std::vector<int> waiting{root_}; !waiting.empty();) {
      const Vertex& vertex = vertices_[waiting.back()];
      const bool leaf = is_leaf(waiting.back()), flips = flips_first_leaf && waiting.back() == 0;
      waiting.pop_back();
      nodes.push_back(leaf ? Node{kLeaf, table_.label(vertex.witness) ^ flips}
                           : table_.cut(vertex.direction, vertex.rank + 1));
      if (leaf) continue;
      waiting.push_back(vertex.direction % 2 ? vertex.taken : vertex.rest);
      waiting.push_back(vertex.direction % 2 ? vertex.rest : vertex.taken);
    }
    return nodes;
  }

 private:
  Block* writable_lowest(int vertex) { return lowest_.data() + static_cast<std::size_t>(vertex) * blocks_; }

  void make_leaf(int leaf, int parent, int witness) {
    vertices_[leaf].parent = parent;
    vertices_[leaf].witness = witness;
    std::copy_n(table_.rank_blocks(witness), blocks_, writable_lowest(leaf));
  }

  void replace(int old_child, int new_child) {
    const int parent = vertices_[new_child].parent = vertices_[old_child].parent;
    if (parent == kNone) {
      root_ = new_child;
    } else {
      (vertices_[parent].taken == old_child ? vertices_[parent].taken : vertices_[parent].rest) = new_child;
    }
  }

  void refresh_from(int vertex) {
    for (const int blocks = blocks_; vertex != kNone; vertex = vertices_[vertex].parent) {
      Vertex& inner = vertices_[vertex];
      inner.height = 1 + std::max(vertices_[inner.taken].height, vertices_[inner.rest].height);
      const Block *taken = lowest(inner.taken), *rest = lowest(inner.rest);
      Block* both = writable_lowest(vertex);
      for (int block = 0; block < blocks; ++block) both[block] = Lanes::min(taken[block], rest[block]);
    }
  }

  const Prefixes<Width>& table_;
  int blocks_, size_ = 0, root_ = 0, max_depth_ = kAnyDepth;
  Set rows_;
  std::vector<Vertex> vertices_;  // the first leaf, then each refinement's inner vertex and leaf
  std::vector<Block> lowest_;
  mutable std::vector<Place> waiting_;
};

}  // namespace mintree::witness
