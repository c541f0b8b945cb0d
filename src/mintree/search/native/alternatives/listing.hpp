// Lists the trees within a bound, the cheapest first, and does only the work that the next one needs.
//
// Each set of rows has a stream of its subtrees in order. Its heap holds, for each cut, the next pairs of a
// left and a right subtree (Huang and Chiang, 2005).
#pragma once

#include <queue>
#include <set>

#include "alternatives/search.hpp"

namespace mintree::alternatives {

class Listing {
 public:
  // With `groups`, which gives each column a number, only the cheapest tree of each set of groups is listed.
  // Its subtrees may be taken to be the cheapest of their own sets, so every stream drops the others.
  Listing(Search& search, Shape shape, Cost bound, std::vector<int> groups)
      : search_(search), data_(search.data), loan_(search.resources), groups_(std::move(groups)) {
    root_ = &stream({data_.all(), shape}, bound);
    slack_ = root_->heap.empty() ? 0 : bound - root_->heap.top().cost;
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
  struct Stream;
  struct Split {
    Cut cut;
    Share share;
    Stream *left = nullptr, *right = nullptr;  // made when first needed, and never for two leaves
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

  using Groups = std::vector<int>;  // in order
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
    if (const auto found = streams_.find(key); found != streams_.end()) return found->second;
    loan_.take(key.bytes() + sizeof(Stream));
    Stream made;
    made.bound = bound;
    if (data_.fill_a_leaf(key.rows)) {
      const Cost leaf = Leaf(data_, key.rows).cost();
      if (key.shape.has_leaf() && leaf <= bound) made.heap.push({leaf, false, kLeaf});
      for (const Share& share : shares_of(key.shape))
        search_.scan(key.rows, key.shape, share, bound, search_.sorted, [&](const Cut& cut) {
          if (key.shape.depth == 1 && !groups_.empty() && !made.splits.empty())
            if (Cut& last = made.splits.back().cut; last.column == cut.column) {
              if (cut.left + cut.right < last.left + last.right) last = cut;
              return;
            }
          loan_.take(2 * (sizeof(Split) + sizeof(Subtree)));
          made.splits.push_back({cut, share});
        });
    }
    for (int at = 0; const Split& split : made.splits)
      made.heap.push({data_.cut_cost + split.cut.left + split.cut.right, key.shape.depth > 1, at++});
    auto& [kept_key, kept] = *streams_.emplace(std::move(key), std::move(made)).first;
    kept.rows = &kept_key.rows;
    return kept;
  }

  // Whether the stream has a subtree at this position.
  bool reach(Stream& stream, std::size_t position) {
    const Nesting nesting(search_.level);
    while (stream.subtrees.size() <= position && !stream.heap.empty()) {
      search_.resources.tick(0);
      Subtree top = stream.heap.top();
      if (top.is_bound) {
        const Cost cost = cost_of(stream, top);  // may throw, so the heap changes only afterwards
        stream.heap.pop();
        if (cost <= stream.bound) stream.heap.push({cost, false, top.split, top.left, top.right});
        continue;
      }
      loan_.take(4 * sizeof(Subtree));
      if (is_new(stream, top)) stream.subtrees.push_back(top);
      stream.heap.pop();
      if (top.split == kLeaf || stream.splits[top.split].left == nullptr) continue;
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
      // No subtree of a listed tree exceeds its least cost by more than the whole tree does.
      split.left = &stream({std::move(left), split.share.first}, split.cut.left + slack_);
      split.right = &stream({std::move(right), split.share.second}, split.cut.right + slack_);
    }
    if (!reach(*split.left, pair.left) || !reach(*split.right, pair.right)) return kNever;
    return data_.cut_cost + split.left->subtrees[pair.left].cost + split.right->subtrees[pair.right].cost;
  }

  bool is_new(Stream& stream, const Subtree& subtree) {
    if (groups_.empty()) return true;
    Groups used;
    if (subtree.split != kLeaf) {
      const Split& split = stream.splits[subtree.split];
      if (split.left != nullptr)
        std::ranges::set_union(*split.left->groups[subtree.left], *split.right->groups[subtree.right],
                               std::back_inserter(used));
      const int own = groups_[split.cut.column];
      if (const auto at = std::ranges::lower_bound(used, own); at == used.end() || *at != own)
        used.insert(at, own);
    }
    if (stream.seen.contains(used)) return false;
    loan_.take(96 + used.size() * sizeof(int));
    stream.groups.push_back(&*stream.seen.insert(std::move(used)).first);
    return true;
  }

  static void write(const Stream& stream, int position, Tree& tree) {
    const Subtree& subtree = stream.subtrees[position];
    if (subtree.split == kLeaf) return void(tree.emplace_back(kLeaf, 0));
    const Split& split = stream.splits[subtree.split];
    tree.emplace_back(split.cut.column, split.cut.rank);
    if (split.left == nullptr) return void(tree.insert(tree.end(), 2, {kLeaf, 0}));
    write(*split.left, subtree.left, tree);
    write(*split.right, subtree.right, tree);
  }

  Search& search_;
  const Data& data_;
  Loan loan_;
  std::vector<int> groups_;
  std::unordered_map<Key, Stream, Key::Hash> streams_;
  Stream* root_ = nullptr;
  Cost slack_ = 0;
  std::size_t listed_ = 0;
};

}  // namespace mintree::alternatives
