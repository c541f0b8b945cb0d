// The witness-tree search for an ensemble (Komusiewicz, Kunz, Sommer and Sorge, 2023), on two classes.
// Each step takes a dirty row, which the vote gets wrong, and tries its refinements in each wrong tree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "common/too_deep.hpp"
#include "witness/ensemble_bound.hpp"
#include "witness/search.hpp"

namespace mintree::witness {

template <int Width>
class EnsembleSearch {
 public:
  using Set = Rows<Width>;

  EnsembleSearch(Context<Width>& context, int trees)
      : context_(context), table_(context.table), bound_(table_), wrong_votes_(trees) {
    for (int tree = 0; tree < trees; ++tree) members_.emplace_back(context);
  }

  bool solve(int max_size) {
    const Pair start = starting_pair(context_, context_.counters, table_.all());
    const Set& witness_class = table_.class_of(start.first);
    max_size_ = std::min(max_size, table_.rows() - 1);
    // Fewer than half of the first leaves may get their common witness wrong.
    for (int flipped = most_wrong(); flipped >= 0; --flipped) {
      for (int at = 0; Member& member : members_) {
        member.tree.reset(table_.all(), start.first, max_size_, kAnyDepth);
        member.refinements.reset(max_size_);
        member.is_flipped = at++ < flipped;
        member.wrong = member.is_flipped ? witness_class : table_.all() - witness_class;
      }
      if (grow(max_size_, start.second)) return true;
    }
    return false;
  }

  // After `solve` has returned true.
  std::vector<Tree> trees() const {
    std::vector<Tree> trees;
    trees.reserve(members_.size());
    for (const Member& member : members_) trees.push_back(member.tree.to_preorder(member.is_flipped));
    return trees;
  }

 private:
  static constexpr int kMostSteps = 500;  // levels of recursion that a thread's stack holds

  struct Member {
    explicit Member(Context<Width>& context)
        : tree(context.table), refinements(context.table, context.settings, tree, context.counters) {}

    WitnessTree<Width> tree;
    Refinements<Width> refinements;
    Set wrong;
    bool is_flipped = false;  // its first leaf has the opposite class to its witness
  };

  int most_wrong() const { return members_.size() / 2; }  // the wrong votes that a row can afford

  bool grow(int cuts_left, int row) {
    context_.stop.tick((1 + table_.rows() / 64) * (1 + table_.blocks()) * most_wrong());
    ++context_.counters.nodes;
    count_votes();
    if (!wrong_votes_[most_wrong()].any()) return true;
    if (cuts_left == 0 || is_hopeless(cuts_left)) return false;
    if (max_size_ - cuts_left > kMostSteps) throw TooDeep{};
    if (row == kNone) row = choose(wrong_votes_[most_wrong()]);
    bool has_tried_leaf = false;  // the single leaves that get a row wrong are all alike
    for (Member& member : members_) {
      if (!member.wrong.has(row) || (member.tree.size() == 0 && std::exchange(has_tried_leaf, true)))
        continue;
      const Set before = member.wrong;
      member.refinements.open(before, row);
      while (member.refinements.next_child(member.wrong))
        if (grow(cuts_left - 1, kNone)) return true;
      member.wrong = before;
    }
    return false;
  }

  void count_votes() {
    for (int seen = 0; const Member& member : members_) {
      for (int votes = seen; votes >= 0; --votes) {
        const Set more = votes ? wrong_votes_[votes - 1] & member.wrong : member.wrong;
        wrong_votes_[votes] = votes < seen ? wrong_votes_[votes] | more : more;
      }
      ++seen;
    }
  }

  // A refinement corrects rows of one class, so the classes' bounds add up.
  bool is_hopeless(int cuts_left) {
    if (!context_.settings.improvement_bound) return false;
    for (Set rest = wrong_votes_[most_wrong()]; rest.any() && cuts_left >= 0;) {
      const Set rows = rest & table_.class_of(rest.first());
      rest -= rows;
      int missing_votes = 0;
      for (int votes = most_wrong(); votes < std::ssize(wrong_votes_); ++votes)
        missing_votes += rows.count_common(wrong_votes_[votes]);
      bound_.reset(cuts_left);
      for (const Member& member : members_) bound_.add(member.tree, rows & member.wrong);
      cuts_left -= bound_.cuts_to_gain(missing_votes);
    }
    if (cuts_left < 0) ++context_.counters.improvement_prunes;
    return cuts_left < 0;
  }

  int choose(const Set& dirty) {
    int best = dirty.first();
    if (!context_.settings.dirty_priority) return best;
    std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
    dirty.each([&](int row) {
      std::int64_t count = 0;
      for (const Member& member : members_)
        if (member.wrong.has(row))
          count += count_refinements(table_, member.tree, row, member.tree.leaf_of(row), 0, fewest - count);
      if (count < fewest) {
        fewest = count;
        best = row;
      }
    });
    if (best != dirty.first()) ++context_.counters.priority_choices;
    return best;
  }

  Context<Width>& context_;
  const Prefixes<Width>& table_;
  EnsembleBound<Width> bound_;
  std::deque<Member> members_;
  std::vector<Set> wrong_votes_;  // entry i has the rows that more than i trees get wrong
  int max_size_ = 0;
};

}  // namespace mintree::witness
