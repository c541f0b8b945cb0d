// The core-guided search for an ensemble whose trees have given budgets. See docs/ensemble-search.md.
// It builds one tree after the other from the root down, and counts for each row the trees that are wrong.
// The last tree is one question to OneTree, about the rows that can afford no further wrong vote.
#pragma once

#include <map>
#include <optional>

#include "ensembles/one_tree.hpp"

namespace mintree::ensembles {

template <int Width>
class Search {
 public:
  using Set = Rows<Width>;

  explicit Search(Context<Width>& context) : context_(context), table_(context.table), one_tree_(context) {}

  std::optional<Ensemble> solve(const std::vector<int>& budgets) {
    assert(budgets.size() % 2 == 1 && budgets.size() >= 3);
    context_.stop.check();
    prepare(budgets);
    Core core;
    if (!grow({table_.all(), budgets[0], 0, nullptr}, wrong_votes_.data(), table_.none(), core))
      return std::nullopt;
    std::reverse(found_.begin(), found_.end());
    std::span<const Node> nodes = found_;
    Ensemble ensemble;
    while (!nodes.empty()) ensemble.push_back(table_.take_tree(nodes, table_.all()));
    return ensemble;
  }

 private:
  static constexpr int kStoreBlocks = 32;  // few, as a failing look-up reads them all

  // A subtree that is yet to be built, with the rows that reach it. `next` follows it in the same tree.
  struct OpenSubtree {
    Set rows;
    int cuts, tree;
    const OpenSubtree* next;
  };

  // The reason why a state fails. Any other state fails too if each of `rows` has at least as many wrong
  // votes there, and each of `reaching` also reaches the same open subtree or has one more wrong vote.
  struct Core {
    Set rows, reaching;
  };

  // wrong[i] is the rows that more than i trees get wrong so far. The sets of the next state follow them.
  using WrongVotes = Set*;

  void prepare(const std::vector<int>& budgets) {
    budgets_ = budgets;
    const int trees = static_cast<int>(budgets.size());
    most_wrong_ = trees / 2;
    found_.clear();
    int leaves = trees;
    for (const int cuts : budgets) {
      leaves += cuts;
      one_tree_.prepare(cuts);
    }
    wrong_votes_.assign(static_cast<std::size_t>(leaves + 1) * most_wrong_, table_.none());
    stores_.assign(trees, {});
    for (int tree = 0; tree + 1 < trees; ++tree) {
      for (int cuts = 0; cuts <= budgets[tree]; ++cuts) {
        std::vector<int> rest(budgets.begin() + tree, budgets.end());
        rest[0] = cuts;
        rest.push_back(trees);
        stores_[tree].push_back(
            &by_budgets_
                 .try_emplace(rest, trees * table_.none().width(), kStoreBlocks, context_.store_bytes_left)
                 .first->second);
      }
    }
    key_.resize(static_cast<std::size_t>(trees) * table_.none().width());
  }

  // The rows that all further trees must get right.
  const Set& required(WrongVotes wrong) const { return wrong[most_wrong_ - 1]; }

  // Builds the subtree and all that follows it. On success `found_` has their nodes, the last one first.
  bool grow(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    context_.tick();
    const bool is_stored = context_.on.vote_store && !subtree.next && subtree.cuts > 0;
    if (is_stored && find_stored_core(subtree, wrong, core)) return false;
    if (subtree.cuts > 1 && context_.on.lookahead && is_hopeless(subtree, wrong, liked, core)) return false;
    ++context_.counters.nodes;
    core = {table_.none(), table_.none()};
    if (try_roots(subtree, wrong, liked, core)) return true;
    if (is_stored) stores_[subtree.tree][subtree.cuts]->add(key(wrong, core.rows, core.reaching));
    return false;
  }

  bool try_roots(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    if (subtree.cuts == 0) return try_leaf(subtree, wrong, liked, core);
    if (subtree.cuts == 1) return try_stump(subtree, wrong, liked, core);
    return try_leaf_prefix(subtree, 0, wrong, liked, core) ||
           try_leaf_prefix(subtree, 1, wrong, liked, core) || try_two_subtrees(subtree, wrong, liked, core);
  }

  // Goes on with what follows a finished subtree.
  bool grow_next(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    if (subtree.next) return grow(*subtree.next, wrong, liked, core);
    const int tree = subtree.tree + 1, cuts = budgets_[tree];
    if (tree < 2 * most_wrong_) {
      if (grow({table_.all(), cuts, tree, nullptr}, wrong, liked, core)) return true;
      core.rows &= wrong[0];
    } else if (one_tree_.fits(required(wrong), cuts, liked, core.rows)) {
      one_tree_.build(required(wrong), cuts, found_);
      std::reverse(found_.begin(), found_.end());
      return true;
    }
    core.reaching = table_.none();
    return false;
  }

  bool try_leaf(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    for (const int label : {0, 1}) {
      const Set errors = subtree.rows - table_.of_class(label);
      Core reason;
      if (!has_required_row(errors, wrong, liked, reason) &&
          grow_next(subtree, with_wrong_vote(errors, wrong), liked, reason))
        return record({{kLeaf, label}});
      add_reason(reason, errors, core);
    }
    return false;
  }

  // One cut, with class 0 in the prefix and class 1 in the rest.
  bool try_stump(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    const Set zeros = subtree.rows & table_.of_class(0), ones = subtree.rows - zeros,
              required_here = subtree.rows & required(wrong);
    auto open = context_.all_cuts();
    Core reason;
    while (open.next_stump(required_here, liked_with(liked, core), core.reaching)) {
      const int direction = open.direction(),
                threshold = table_.last_without(direction, ones - table_.mask(direction, open.low()));
      const Set& prefix = table_.mask(direction, threshold);
      const Set errors = (ones & prefix) | (zeros - prefix);
      if (grow_next(subtree, with_wrong_vote(errors, wrong), liked_with(liked, core), reason))
        return record({{kLeaf, 1}, {kLeaf, 0}, {direction, threshold}});
      open.refute(reason.rows & errors & ones, reason.rows & errors & zeros);
      add_reason(reason, errors, core);
    }
    core.rows |= core.reaching;
    return false;
  }

  // A cut whose prefix is a leaf. Taking in more rows of the leaf's class never hurts.
  bool try_leaf_prefix(const OpenSubtree& subtree, int label, WrongVotes wrong, const Set& liked,
                       Core& core) {
    const Set others = subtree.rows - table_.of_class(label);
    auto open = context_.all_cuts();
    Core reason;
    while (open.next()) {
      const int direction = open.direction();
      const Set errors = others & table_.mask(direction, open.low());
      const int threshold = table_.last_without(direction, others - errors);
      const OpenSubtree rest{subtree.rows - table_.mask(direction, threshold), subtree.cuts - 1, subtree.tree,
                             subtree.next};
      if (!has_required_row(errors, wrong, liked_with(liked, core), reason) &&
          grow(rest, with_wrong_vote(errors, wrong), liked_with(liked, core), reason))
        return record({{kLeaf, label}, {direction, threshold}});
      open.refute(reason.rows & errors, (reason.reaching & rest.rows) - others);
      add_reason(reason, errors, core);
    }
    return false;
  }

  // A cut with further cuts on both sides. `try_leaf_prefix` covers those with a side of one class.
  bool try_two_subtrees(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    Core reason;
    for (int small = 1; 2 * small < subtree.cuts; ++small) {
      auto open = context_.all_cuts();
      while (open.next()) {
        const int direction = open.direction(), threshold = open.low(), large = subtree.cuts - 1 - small;
        const OpenSubtree rest{subtree.rows - table_.mask(direction, threshold), large, subtree.tree,
                               subtree.next};
        const OpenSubtree first{subtree.rows - rest.rows, small, subtree.tree, &rest};
        if (table_.is_pure(rest.rows) || (small == large && direction % 2)) {
          open.close();
        } else if (table_.is_pure(first.rows)) {
          open.skip_to(threshold + 1);
        } else {
          if (grow(first, wrong, liked_with(liked, core), reason)) return record({{direction, threshold}});
          open.refute(reason.reaching & first.rows, reason.reaching & rest.rows);
          add_reason(reason, table_.none(), core);
        }
      }
    }
    return false;
  }

  // Whether the required rows alone are too much for the next tree, or for an open subtree of this one.
  bool is_hopeless(const OpenSubtree& subtree, WrongVotes wrong, const Set& liked, Core& core) {
    core.reaching = table_.none();
    bool fits = true;
    for (const OpenSubtree* open = &subtree; fits && open; open = open->next) {
      fits = one_tree_.fits(open->rows & required(wrong), open->cuts, liked, core.rows);
      if (!fits) core.reaching = core.rows;
    }
    fits = fits && one_tree_.fits(required(wrong), budgets_[subtree.tree + 1], liked, core.rows);
    if (!fits) ++context_.counters.lookahead;
    return !fits;
  }

  bool has_required_row(const Set& errors, WrongVotes wrong, const Set& liked, Core& reason) const {
    const Set needed = errors & required(wrong);
    if (!needed.any()) return false;
    reason = {table_.only(pick(needed, liked)), table_.none()};
    return true;
  }

  WrongVotes with_wrong_vote(const Set& errors, WrongVotes wrong) const {
    assert(!errors.meets(required(wrong)));
    const WrongVotes more = wrong + most_wrong_;
    more[0] = wrong[0] | errors;
    for (int i = 1; i < most_wrong_; ++i) more[i] = wrong[i] | (wrong[i - 1] & errors);
    return more;
  }

  // A row that a branch got wrong has that wrong vote only because it reached the subtree.
  static void add_reason(const Core& reason, const Set& errors, Core& core) {
    core.rows |= reason.rows;
    core.reaching |= reason.reaching | (reason.rows & errors);
  }

  Set liked_with(const Set& liked, const Core& core) const {
    return context_.on.liked_rows ? liked | core.rows : liked;
  }

  bool record(std::initializer_list<Node> nodes) {
    found_.insert(found_.end(), nodes);
    return true;
  }

  // Encodes a state as bits, such that the key of any harder state includes them. A row's load is twice its
  // wrong votes, plus one if it reaches the subtree. For each load from 1 up, the key has the rows with at
  // least that load.
  const Word* key(WrongVotes wrong, const Set& rows, const Set& reaching) {
    const int width = rows.width();
    for (int word = 0; word < width; ++word) {
      Word in_subtree = reaching.word(word);
      for (int i = 0; i < most_wrong_; ++i) {
        const Word more = wrong[i].word(word) & rows.word(word);
        key_[2 * i * width + word] = more | in_subtree;
        key_[(2 * i + 1) * width + word] = more;
        in_subtree &= more;
      }
      key_[2 * most_wrong_ * width + word] = in_subtree;
    }
    return key_.data();
  }

  bool find_stored_core(const OpenSubtree& subtree, WrongVotes wrong, Core& core) {
    const Word* stored = stores_[subtree.tree][subtree.cuts]->find(key(wrong, table_.all(), subtree.rows));
    if (!stored) return false;
    ++context_.counters.vote_store;
    const int width = subtree.rows.width();
    core.rows = one_tree_.as_set(stored);
    core.reaching = one_tree_.as_set(stored + 2 * most_wrong_ * width);
    for (int i = 0; i < most_wrong_; ++i)
      core.reaching |= one_tree_.as_set(stored + 2 * i * width) - wrong[i];
    return true;
  }

  Context<Width>& context_;
  const TwoClasses<Width>& table_;
  OneTree<Width> one_tree_;
  std::vector<int> budgets_;
  int most_wrong_ = 0;  // the wrong votes that a row can afford
  std::vector<Set> wrong_votes_;
  std::map<std::vector<int>, Store> by_budgets_;  // by the budgets that remain, and the number of trees
  std::vector<std::vector<Store*>> stores_;       // by tree, and by the cuts of its last subtree
  std::vector<Word> key_;
  Tree found_;
};

}  // namespace mintree::ensembles
