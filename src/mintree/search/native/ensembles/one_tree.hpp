// Decides whether one tree of a given size classifies some rows. It is the method of docs/cores.md, reduced
// to what an ensemble asks millions of times: small budgets, two classes, and arbitrary sets of rows.
#pragma once

#include <vector>

#include "ensembles/context.hpp"
#include "ensembles/store.hpp"

namespace mintree::ensembles {

template <int Width>
class OneTree {
 public:
  using Set = Rows<Width>;

  explicit OneTree(Context<Width>& context) : context_(context), table_(context.table) {}

  void prepare(int most_cuts) {
    while (static_cast<int>(cores_.size()) <= most_cuts) {
      cores_.emplace_back(table_.none().width(), kCoreBlocks, context_.store_bytes_left);
      trees_.emplace_back(table_.none().width(), kTreeBlocks, context_.store_bytes_left);
    }
  }

  // If yes, `answer` is all rows that some such tree gets right; if no, it is a core within `rows`.
  // Where any row would do for the core, it prefers those in `liked`.
  bool fits(const Set& rows, int cuts, const Set& liked, Set& answer) {
    if (table_.is_pure(rows)) {
      answer = table_.of_class(rows.meets(table_.of_class(1)));
      return true;
    }
    if (cuts == 0) {
      answer = table_.none();
      for (const int label : {0, 1}) answer.add(pick(rows & table_.of_class(label), liked));
      return false;
    }
    context_.tick();
    Cut cut;
    if (cuts == 1) return one_cut(rows, liked, answer, cut);
    if (const Word* core = cores_[cuts].template find<Width>(rows.words().data())) {
      ++context_.counters.core_store;
      answer = as_set(core);
      return false;
    }
    if (const Word* wrong = trees_[cuts].template find<Width>((table_.all() - rows).words().data())) {
      ++context_.counters.tree_store;
      answer = table_.all() - as_set(wrong);
      return true;
    }
    const bool found = step(rows, cuts, liked, answer, cut);
    assert(found ? rows.within(answer) : answer.within(rows));
    if (found && context_.on.tree_store) trees_[cuts].add((table_.all() - answer).words().data());
    if (!found && context_.on.core_store) cores_[cuts].add(answer.words().data());
    return found;
  }

  // Appends a tree for rows that fit, as `take_tree` reads it.
  void build(const Set& rows, int cuts, Tree& nodes) {
    if (table_.is_pure(rows)) return nodes.push_back({kLeaf, rows.meets(table_.of_class(1))});
    Cut cut;
    Set right;
    [[maybe_unused]] const bool found =
        cuts == 1 ? one_cut(rows, rows, right, cut) : step(rows, cuts, rows, right, cut);
    assert(found);
    nodes.emplace_back(cut.direction, cut.threshold);
    build(rows & table_.mask(cut.direction, cut.threshold), cut.prefix_cuts, nodes);
    build(rows - table_.mask(cut.direction, cut.threshold), cuts - 1 - cut.prefix_cuts, nodes);
  }

  Set as_set(const Word* words) const {
    Set set = table_.none();
    for (int i = 0; i < set.width(); ++i) set.word(i) = words[i];
    return set;
  }

 private:
  static constexpr int kCoreBlocks = 64, kTreeBlocks = 16;  // few, as a failing look-up reads them all
  static constexpr int kLeastInteriorCuts = 4;  // below it, a rest costs no more than the interior

  struct Cut {
    int direction = 0, threshold = 0, prefix_cuts = 0;
  };

  bool one_cut(const Set& rows, const Set& liked, Set& answer, Cut& cut) {
    auto open = context_.all_cuts();
    answer = table_.none();
    if (!open.next_stump(rows, liked, answer)) return false;
    cut = {open.direction(), table_.last_without(open.direction(), rows & table_.of_class(1)), 0};
    answer = rows_right(cut, table_.of_class(0), table_.of_class(1));
    return true;
  }

  bool step(const Set& rows, int cuts, const Set& liked_above, Set& answer, Cut& cut) {
    ++context_.counters.tree_nodes;
    auto open = context_.all_cuts();
    Set core = table_.none(), liked = liked_above, first, second;
    const auto keep = [&](const Set& more) {
      core |= more;
      if (context_.on.liked_rows) liked |= more;
    };
    if (context_.on.interior && cuts >= kLeastInteriorCuts &&
        !fits(interior(rows), cuts - 1, liked, second)) {
      ++context_.counters.interior;
      open.refute(table_.none(), second);
      keep(second);
    }
    // A core of a rest also refutes the smaller budgets that the rest gets later.
    for (int small = 0; 2 * small < cuts; ++small, open.reopen()) {
      while (open.next()) {
        const int direction = open.direction();
        if (!fits(rows & table_.mask(direction, open.low()), small, liked, first)) {
          open.refute(first, table_.none());
          keep(first);
          continue;
        }
        int longest = table_.last_without(direction, rows - first);
        while (longest < open.high() &&
               fits(rows & table_.mask(direction, longest + 1), small, liked, second))
          longest = table_.last_without(direction, rows - (first = second));
        if (fits(rows - table_.mask(direction, longest), cuts - 1 - small, liked, second)) {
          answer = rows_right(cut = {direction, longest, small}, first, second);
          return true;
        }
        open.refute(table_.none(), second);
        keep(second);
      }
    }
    answer = core;
    return false;
  }

  // The rows outside all prefixes of one class.
  Set interior(const Set& rows) const {
    Set inner = rows;
    const Set zeros = rows & table_.of_class(0), ones = rows - zeros;
    for (int direction = 0; direction < table_.count(); ++direction)
      inner -= table_.mask(
          direction, std::max(table_.last_without(direction, zeros), table_.last_without(direction, ones)));
    return inner;
  }

  // The rows that a tree gets right, from those that its two subtrees do.
  Set rows_right(const Cut& cut, const Set& prefix_right, const Set& rest_right) const {
    const Set& prefix = table_.mask(cut.direction, cut.threshold);
    return (prefix_right & prefix) | (rest_right - prefix);
  }

  Context<Width>& context_;
  const TwoClasses<Width>& table_;
  std::vector<Store> cores_, trees_;  // by budget. A tree is stored as the rows that it gets wrong
};

}  // namespace mintree::ensembles
