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

  // `budgets` has an odd length of 3 or more.
  std::optional<Ensemble> solve(const std::vector<int>& budgets) {
    context_.stop.check();
    prepare(budgets);
    Core core;
    if (!grow({table_.all(), budgets[0], 0, nullptr}, wrongs_.data(), table_.none(), core))
      return std::nullopt;
    std::reverse(found_.begin(), found_.end());
    std::span<const Node> nodes = found_;
    Ensemble ensemble;
    while (!nodes.empty()) ensemble.push_back(table_.take_tree(nodes, table_.all()));
    return ensemble;
  }

 private:
  static constexpr int kStoreBlocks = 32;

  // The rows that reach a subtree yet to be built. `next` is the box of the same tree that waits for it.
  struct Box {
    Set rows;
    int cuts, tree;
    const Box* next;
  };

  // Why a state fails. So does every state in which each of `rows` has as many wrong votes, and each of
  // `boxed` is also in the same box or has a wrong vote more.
  struct Core {
    Set rows, boxed;
  };

  // wrong[i] is the rows that more than i trees get wrong so far. The sets of the next state follow them.
  using Wrongs = Set*;

  void prepare(const std::vector<int>& budgets) {
    budgets_ = budgets;
    const int trees = static_cast<int>(budgets.size());
    spare_ = trees / 2;
    found_.clear();
    int leaves = trees;
    for (const int cuts : budgets) {
      leaves += cuts;
      one_tree_.prepare(cuts);
    }
    wrongs_.assign(static_cast<std::size_t>(leaves + 1) * spare_, table_.none());
    stores_.assign(trees, {});
    for (int tree = 0; tree + 1 < trees; ++tree) {
      for (int cuts = 0; cuts <= budgets[tree]; ++cuts) {
        std::vector<int> rest(budgets.begin() + tree, budgets.end());
        rest[0] = cuts;
        rest.push_back(trees);
        stores_[tree].push_back(
            &by_budgets_.try_emplace(rest, trees * table_.none().width(), kStoreBlocks, context_.store_bytes)
                 .first->second);
      }
    }
    key_.resize(static_cast<std::size_t>(trees) * table_.none().width());
  }

  // The rows that all further trees must get right.
  const Set& required(Wrongs wrong) const { return wrong[spare_ - 1]; }

  // Builds the box and all that follows it. On success `found_` has their nodes, the last one first.
  bool grow(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    context_.tick();
    const bool is_stored = context_.on.vote_store && !box.next && box.cuts > 0;
    if (is_stored && recall(box, wrong, core)) return false;
    if (box.cuts > 1 && context_.on.lookahead && is_hopeless(box, wrong, liked, core)) return false;
    ++context_.counters.nodes;
    core = {table_.none(), table_.none()};
    if (try_roots(box, wrong, liked, core)) return true;
    if (is_stored) stores_[box.tree][box.cuts]->add(key(wrong, core.rows, core.boxed));
    return false;
  }

  bool try_roots(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    if (box.cuts == 0) return leaf(box, wrong, liked, core);
    if (box.cuts == 1) return stump(box, wrong, liked, core);
    return peel(box, 0, wrong, liked, core) || peel(box, 1, wrong, liked, core) ||
           fork(box, wrong, liked, core);
  }

  // Goes on with what follows a finished box.
  bool go_on(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    if (box.next) return grow(*box.next, wrong, liked, core);
    const int tree = box.tree + 1, cuts = budgets_[tree];
    if (tree < 2 * spare_) {
      if (grow({table_.all(), cuts, tree, nullptr}, wrong, liked, core)) return true;
      core.rows &= wrong[0];
    } else if (one_tree_.fits(required(wrong), cuts, liked, core.rows)) {
      one_tree_.build(required(wrong), cuts, found_);
      std::reverse(found_.begin(), found_.end());
      return true;
    }
    core.boxed = table_.none();
    return false;
  }

  bool leaf(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    for (const int label : {0, 1}) {
      const Set lost = box.rows - table_.of_class(label);
      Core why;
      if (!is_required(lost, wrong, liked, why) && go_on(box, with(lost, wrong), liked, why))
        return succeed({{kLeaf, label}});
      absorb(why, lost, core);
    }
    return false;
  }

  // One cut, with class 0 in the prefix and class 1 in the rest.
  bool stump(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    const Set zeros = box.rows & table_.of_class(0), ones = box.rows - zeros,
              must = box.rows & required(wrong);
    auto open = context_.all_cuts();
    Core why;
    while (open.next_stump(must, liking(liked, core), core.boxed)) {
      const int way = open.way(), threshold = table_.last_without(way, ones - table_.prefix(way, open.low()));
      const Set& prefix = table_.prefix(way, threshold);
      const Set lost = (ones & prefix) | (zeros - prefix);
      if (go_on(box, with(lost, wrong), liking(liked, core), why))
        return succeed({{kLeaf, 1}, {kLeaf, 0}, {way, threshold}});
      open.refute(why.rows & lost & ones, why.rows & lost & zeros);
      absorb(why, lost, core);
    }
    core.rows |= core.boxed;
    return false;
  }

  // A cut whose prefix is a leaf. Taking in more rows of the leaf's class never hurts.
  bool peel(const Box& box, int label, Wrongs wrong, const Set& liked, Core& core) {
    const Set others = box.rows - table_.of_class(label);
    auto open = context_.all_cuts();
    Core why;
    while (open.next()) {
      const int way = open.way();
      const Set lost = others & table_.prefix(way, open.low());
      const int threshold = table_.last_without(way, others - lost);
      const Box rest{box.rows - table_.prefix(way, threshold), box.cuts - 1, box.tree, box.next};
      if (!is_required(lost, wrong, liking(liked, core), why) &&
          grow(rest, with(lost, wrong), liking(liked, core), why))
        return succeed({{kLeaf, label}, {way, threshold}});
      open.refute(why.rows & lost, (why.boxed & rest.rows) - others);
      absorb(why, lost, core);
    }
    return false;
  }

  // A cut with further cuts on both sides. A side of one class could be a leaf, which `peel` has tried.
  bool fork(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    Core why;
    for (int few = 1; 2 * few < box.cuts; ++few) {
      auto open = context_.all_cuts();
      while (open.next()) {
        const int way = open.way(), threshold = open.low(), many = box.cuts - 1 - few;
        const Box rest{box.rows - table_.prefix(way, threshold), many, box.tree, box.next};
        const Box first{box.rows - rest.rows, few, box.tree, &rest};
        if (table_.is_pure(rest.rows) || (few == many && way % 2)) {
          open.close();
        } else if (table_.is_pure(first.rows)) {
          open.skip_to(threshold + 1);
        } else {
          if (grow(first, wrong, liking(liked, core), why)) return succeed({{way, threshold}});
          open.refute(why.boxed & first.rows, why.boxed & rest.rows);
          absorb(why, table_.none(), core);
        }
      }
    }
    return false;
  }

  // Whether the required rows alone are too much for the next tree, or for a box of this one.
  bool is_hopeless(const Box& box, Wrongs wrong, const Set& liked, Core& core) {
    core.boxed = table_.none();
    bool fits = true;
    for (const Box* open = &box; fits && open; open = open->next) {
      fits = one_tree_.fits(open->rows & required(wrong), open->cuts, liked, core.rows);
      if (!fits) core.boxed = core.rows;
    }
    fits = fits && one_tree_.fits(required(wrong), budgets_[box.tree + 1], liked, core.rows);
    context_.counters.lookahead += !fits;
    return !fits;
  }

  bool is_required(const Set& lost, Wrongs wrong, const Set& liked, Core& why) const {
    const Set needed = lost & required(wrong);
    if (!needed.any()) return false;
    why = {table_.only((needed.meets(liked) ? needed & liked : needed).first()), table_.none()};
    return true;
  }

  Wrongs with(const Set& lost, Wrongs wrong) const {
    const Wrongs more = wrong + spare_;
    more[0] = wrong[0] | lost;
    for (int i = 1; i < spare_; ++i) more[i] = wrong[i] | (wrong[i - 1] & lost);
    return more;
  }

  // A row that a branch got wrong has that wrong vote only because it was in the box.
  static void absorb(const Core& why, const Set& lost, Core& core) {
    core.rows |= why.rows;
    core.boxed |= why.boxed | (why.rows & lost);
  }

  Set liking(const Set& liked, const Core& core) const {
    return context_.on.liked_rows ? liked | core.rows : liked;
  }

  bool succeed(std::initializer_list<Node> nodes) {
    found_.insert(found_.end(), nodes);
    return true;
  }

  // A row's burden is twice its wrong votes, and one more if it is in the box. The key has a set for each
  // burden from 1 up, with the rows that bear at least that. So a harder state has a key that includes it.
  const Word* key(Wrongs wrong, const Set& rows, const Set& boxed) {
    const int width = rows.width();
    for (int word = 0; word < width; ++word) {
      Word in_box = boxed.word(word);
      for (int i = 0; i < spare_; ++i) {
        const Word more = wrong[i].word(word) & rows.word(word);
        key_[2 * i * width + word] = more | in_box;
        key_[(2 * i + 1) * width + word] = more;
        in_box &= more;
      }
      key_[2 * spare_ * width + word] = in_box;
    }
    return key_.data();
  }

  bool recall(const Box& box, Wrongs wrong, Core& core) {
    const Word* stored = stores_[box.tree][box.cuts]->find(key(wrong, table_.all(), box.rows));
    if (!stored) return false;
    ++context_.counters.vote_store;
    const int width = box.rows.width();
    core.rows = one_tree_.as_set(stored);
    core.boxed = one_tree_.as_set(stored + 2 * spare_ * width);
    for (int i = 0; i < spare_; ++i) core.boxed |= one_tree_.as_set(stored + 2 * i * width) - wrong[i];
    return true;
  }

  Context<Width>& context_;
  const Directions<Width>& table_;
  OneTree<Width> one_tree_;
  std::vector<int> budgets_;
  int spare_ = 0;  // the wrong votes that a row can afford
  std::vector<Set> wrongs_;
  std::map<std::vector<int>, Store> by_budgets_;
  std::vector<std::vector<Store*>> stores_;  // by tree, and by the cuts of its last box
  std::vector<Word> key_;
  Tree found_;
};

}  // namespace mintree::ensembles
