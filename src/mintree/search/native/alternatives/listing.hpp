// Lists the trees within a bound, the cheapest first, and does only the work that the next one needs.
//
// Each set of rows has a stream of its subtrees in order. Its heap holds, for each cut, the next pairs of a
// left and a right subtree (Huang and Chiang, 2005). search/near_optimal.py widens the bound whenever its
// trees run out.
#pragma once

#include <deque>
#include <map>
#include <queue>
#include <set>

#include "alternatives/search.hpp"

namespace mintree::alternatives {

class Listing {
 public:
  // If `is_distinct`, only the cheapest tree on each set of the user's columns is listed. Swapping a subtree
  // for a cheaper one on the same columns keeps the tree's set, so every stream may drop the dearer subtrees.
  Listing(Search& search, Shape shape, Cost bound, bool is_distinct)
      : search_(search), data_(search.data), memory_(search.resources), is_distinct_(is_distinct) {
    root_ = &stream({data_.all(), shape}, bound);
  }

  Resources& resources() { return search_.resources; }

  std::optional<std::pair<Cost, Tree>> next() {
    if (!reach(*root_, listed_)) return std::nullopt;
    Tree tree;
    write(*root_, listed_, tree);
    label_leaves(data_, data_.all(), tree);
    return std::pair(root_->subtrees[listed_++].cost, std::move(tree));
  }

 private:
  static constexpr std::size_t kBytesPerSet = 96;  // the overhead of an entry in `seen`

  struct Stream;
  struct Split {
    Cut cut;
    Share share;
    // A closed split is one finished subtree. Each side is a leaf, or the best cut on its entry in `columns`.
    bool is_closed = false;
    std::array<int, 2> columns{kLeaf, kLeaf};
    Stream *left = nullptr, *right = nullptr;  // of an open split, made when first needed
  };

  struct Subtree {
    Cost cost;
    bool is_bound;  // whether `cost` is only a lower bound so far
    int split;      // kLeaf for a leaf
    int left = 0, right = 0;

    // The heap's top comes first: of equal costs, one that is ready, and of those a leaf.
    bool operator<(const Subtree& other) const {
      return std::tie(cost, is_bound, split) > std::tie(other.cost, other.is_bound, other.split);
    }
  };

  using Groups = std::vector<int>;  // a sorted set of the user's columns
  struct Stream {
    const Rows* rows = nullptr;
    Cost bound = 0;
    std::vector<Split> splits;
    std::priority_queue<Subtree> heap;
    std::vector<Subtree> subtrees;
    std::set<Groups> seen;
    std::vector<const Groups*> groups;  // of each subtree
  };

  Stream& stream(Key key, Cost bound) {
    memory_.take(key.bytes() + sizeof(Stream));
    auto& [kept, widest] = *widest_.try_emplace(std::move(key)).first;
    if (widest != nullptr && widest->bound >= bound) return *widest;
    Stream made;
    made.rows = &kept.rows, made.bound = bound;
    if (data_.fill_a_leaf(kept.rows)) {
      const Cost leaf = Leaf(data_, kept.rows).cost();
      if (kept.shape.has_leaf() && leaf <= bound) made.heap.push({leaf, false, kLeaf});
      for (const Share& share : shares_of(kept.shape)) find_splits(made, kept.shape, share);
    }
    for (int at = 0; const Split& split : made.splits)
      made.heap.push({data_.cut_cost + split.cut.left + split.cut.right, !split.is_closed, at++});
    widest = &streams_.emplace_back(std::move(made));
    return *widest;
  }

  void find_splits(Stream& stream, Shape shape, const Share& share) {
    std::map<std::array<int, 3>, std::size_t> best;  // the closed split that is kept for some columns
    const auto keep = [&](const Split& split) {
      if (is_distinct_ && split.is_closed) {
        const std::array columns{split.cut.column, split.columns[0], split.columns[1]};
        if (const auto [known, is_new] = best.try_emplace(columns, stream.splits.size()); !is_new) {
          Cut& cut = stream.splits[known->second].cut;
          if (split.cut.left + split.cut.right < cut.left + cut.right) cut = split.cut;
          return;
        }
      }
      memory_.take(2 * (sizeof(Split) + sizeof(Subtree)));
      stream.splits.push_back(split);
    };
    const Cost room = stream.bound - data_.cut_cost;
    const bool is_swept = is_distinct_ && search_.is_for_sweep(shape) && !data_.limits_leaves();
    search_.each_cut(*stream.rows, shape, share, stream.bound, search_.sorted, [&](const Cut& cut) {
      if (!is_swept) return keep({cut, share, shape.depth == 1});
      const auto rights = swept_sides(cut, false, share.second, room - cut.left);
      for (const auto& [left, first] : swept_sides(cut, true, share.first, room - cut.right))
        for (const auto& [right, second] : rights)
          if (left + right <= room) keep({{cut.column, cut.rank, left, right}, share, true, {first, second}});
    });
  }

  // The cost of one side as a leaf, and with the best cut on each column, which the sweep has just found.
  std::vector<std::pair<Cost, int>> swept_sides(const Cut& cut, bool is_left, Shape shape, Cost bound) {
    return search_.with_sweep([&](const auto& sweep) {
      std::vector<std::pair<Cost, int>> sides;
      if (shape.has_leaf()) sides.emplace_back(sweep.leaf_cost(cut, is_left), kLeaf);
      for (int column = 0; shape.has_cut() && column < data_.table.columns; ++column)
        if (const Cost cost = sweep.stump_cost(cut, is_left, column, bound); cost <= bound)
          sides.emplace_back(cost, column);
      return sides;
    });
  }

  // Whether the stream has a subtree at this position.
  bool reach(Stream& stream, std::size_t position) {
    const RecursionGuard guard(search_.level);
    while (stream.subtrees.size() <= position && !stream.heap.empty()) {
      search_.resources.tick(0);
      Subtree top = stream.heap.top();
      if (top.is_bound) {
        const Cost cost = cost_of(stream, top);  // may throw, so the heap changes only afterwards
        stream.heap.pop();
        if (cost <= stream.bound) stream.heap.push({cost, false, top.split, top.left, top.right});
        continue;
      }
      memory_.take(4 * sizeof(Subtree));
      if (is_new(stream, top)) stream.subtrees.push_back(top);
      stream.heap.pop();
      if (top.split == kLeaf || stream.splits[top.split].is_closed) continue;
      // Each pair follows exactly one other, which costs no more.
      stream.heap.push({top.cost, true, top.split, top.left, top.right + 1});
      if (top.right == 0) stream.heap.push({top.cost, true, top.split, top.left + 1, 0});
    }
    return position < stream.subtrees.size();
  }

  Cost cost_of(Stream& parent, const Subtree& pair) {
    Split& split = parent.splits[pair.split];
    if (split.right == nullptr) {
      auto [left, right] = data_.split(*parent.rows, split.cut.column, split.cut.rank);
      const Cost room = parent.bound - data_.cut_cost;
      split.left = &stream({std::move(left), split.share.first}, room - split.cut.right);
      split.right = &stream({std::move(right), split.share.second}, room - split.cut.left);
    }
    if (!reach(*split.left, pair.left) || !reach(*split.right, pair.right)) return kNever;
    return data_.cut_cost + split.left->subtrees[pair.left].cost + split.right->subtrees[pair.right].cost;
  }

  bool is_new(Stream& stream, const Subtree& subtree) {
    if (!is_distinct_) return true;
    Groups used;
    if (subtree.split != kLeaf) {
      const Split& split = stream.splits[subtree.split];
      if (!split.is_closed)
        std::ranges::set_union(*split.left->groups[subtree.left], *split.right->groups[subtree.right],
                               std::back_inserter(used));
      for (const int column : {split.cut.column, split.columns[0], split.columns[1]})
        if (column != kLeaf && !std::ranges::binary_search(used, data_.groups[column]))
          used.insert(std::ranges::lower_bound(used, data_.groups[column]), data_.groups[column]);
    }
    if (stream.seen.contains(used)) return false;
    memory_.take(kBytesPerSet + used.size() * sizeof(int));
    stream.groups.push_back(&*stream.seen.insert(std::move(used)).first);
    return true;
  }

  void write(const Stream& stream, int position, Tree& tree) {
    const Subtree& subtree = stream.subtrees[position];
    if (subtree.split == kLeaf) return void(tree.emplace_back(kLeaf, 0));
    const Split& split = stream.splits[subtree.split];
    tree.emplace_back(split.cut.column, split.cut.rank);
    if (split.is_closed) {
      const auto [left, right] = data_.split(*stream.rows, split.cut.column, split.cut.rank);
      write_side(left, split.columns[0], tree);
      write_side(right, split.columns[1], tree);
    } else {
      write(*split.left, subtree.left, tree);
      write(*split.right, subtree.right, tree);
    }
  }

  void write_side(const Rows& rows, int column, Tree& tree) {
    if (column != kLeaf) {
      Cut best{.left = kNever};
      each_stump(data_, rows, search_.sorted, search_.resources, [&](const Cut& cut, bool) {
        if (cut.column == column && cut.left + cut.right < best.left + best.right) best = cut;
      });
      assert(best.left < kNever);
      tree.insert(tree.end(), {{column, best.rank}, {kLeaf, 0}});
    }
    tree.emplace_back(kLeaf, 0);
  }

  Search& search_;
  const Data& data_;
  ScopedMemory memory_;
  bool is_distinct_;
  std::deque<Stream> streams_;
  std::unordered_map<Key, Stream*, Key::Hash> widest_;  // a set's stream with the highest bound
  Stream* root_ = nullptr;
  std::size_t listed_ = 0;
};

}  // namespace mintree::alternatives
