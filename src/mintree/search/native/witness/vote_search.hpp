// The witness-tree search for an ensemble (Komusiewicz, Kunz, Sommer and Sorge, 2023), on two classes.
// Each step takes a dirty row, which the vote gets wrong, and tries its refinements in each tree that is
// wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "common/too_deep.hpp"
#include "witness/search.hpp"
#include "witness/vote_bound.hpp"

namespace mintree::witness {

template <int Width>
class VoteSearch {
 public:
  using Set = Rows<Width>;

  VoteSearch(Context<Width>& context, int trees)
      : context_(context), sides_(context.sides), bound_(sides_), outvoted_(trees) {
    for (int tree = 0; tree < trees; ++tree) voters_.emplace_back(context);
  }

  bool solve(int max_size) {
    const Pair start = starting_pair(context_, context_.counters, sides_.all());
    const Set& alike = sides_.class_of(start.first);
    max_size_ = std::min(max_size, sides_.rows() - 1);
    for (int dissenters = spare(); dissenters >= 0; --dissenters) {
      for (int at = 0; Voter& voter : voters_) {
        voter.tree.reset(sides_.all(), start.first, max_size_, kAnyDepth);
        voter.refinements.reset(max_size_);
        voter.dissents = at++ < dissenters;
        voter.wrong = voter.dissents ? alike : sides_.all() - alike;
      }
      if (grow(max_size_, start.second)) return true;
    }
    return false;
  }

  // After `solve` has returned true.
  std::vector<Tree> trees() const {
    std::vector<Tree> trees;
    trees.reserve(voters_.size());
    for (const Voter& voter : voters_) trees.push_back(voter.tree.to_preorder(voter.dissents));
    return trees;
  }

 private:
  static constexpr int kMostSteps = 500;  // on the stack

  struct Voter {
    explicit Voter(Context<Width>& context)
        : tree(context.sides), refinements(context.sides, context.settings, tree, context.counters) {}

    WitnessTree<Width> tree;
    Refinements<Width> refinements;
    Set wrong;
    bool dissents = false;  // its first leaf has the class that its witness lacks
  };

  int spare() const { return voters_.size() / 2; }  // the wrong votes that a row can afford

  bool grow(int cuts_left, int row) {
    context_.stop.tick((1 + sides_.rows() / 64) * (1 + sides_.blocks()) * spare());
    ++context_.counters.nodes;
    count_votes();
    if (!outvoted_[spare()].any()) return true;
    if (cuts_left == 0 || is_hopeless(cuts_left)) return false;
    if (max_size_ - cuts_left > kMostSteps) throw TooDeep{};
    if (row == kNone) row = choose(outvoted_[spare()]);
    bool has_tried_leaf = false;  // the single leaves that get a row wrong are all alike
    for (Voter& voter : voters_) {
      if (!voter.wrong.has(row) || (voter.tree.size() == 0 && std::exchange(has_tried_leaf, true))) continue;
      const Set before = voter.wrong;
      voter.refinements.open(before, row);
      while (voter.refinements.next_child(voter.wrong))
        if (grow(cuts_left - 1, kNone)) return true;
      voter.wrong = before;
    }
    return false;
  }

  void count_votes() {
    for (int seen = 0; const Voter& voter : voters_) {
      for (int votes = seen; votes >= 0; --votes) {
        const Set more = votes ? outvoted_[votes - 1] & voter.wrong : voter.wrong;
        outvoted_[votes] = votes < seen ? outvoted_[votes] | more : more;
      }
      ++seen;
    }
  }

  // A refinement corrects rows of one class, so the classes' bounds add up.
  bool is_hopeless(int cuts_left) {
    if (!context_.settings.improvement_bound) return false;
    for (Set rest = outvoted_[spare()]; rest.any() && cuts_left >= 0;) {
      const Set rows = rest & sides_.class_of(rest.first());
      rest -= rows;
      int missing_votes = 0;
      for (int votes = spare(); votes < std::ssize(outvoted_); ++votes)
        missing_votes += rows.count_common(outvoted_[votes]);
      bound_.reset(cuts_left);
      for (const Voter& voter : voters_) bound_.add(voter.tree, rows & voter.wrong);
      cuts_left -= bound_.cuts_to_gain(missing_votes);
    }
    context_.counters.improvement_prunes += cuts_left < 0;
    return cuts_left < 0;
  }

  int choose(const Set& dirty) {
    int best = dirty.first();
    if (!context_.settings.dirty_priority) return best;
    std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
    dirty.each([&](int row) {
      std::int64_t count = 0;
      for (const Voter& voter : voters_)
        if (voter.wrong.has(row))
          count += count_refinements(sides_, voter.tree, row, voter.tree.leaf_of(row), 0, fewest - count);
      if (count < fewest) {
        fewest = count;
        best = row;
      }
    });
    context_.counters.priority_choices += best != dirty.first();
    return best;
  }

  Context<Width>& context_;
  const Sides<Width>& sides_;
  VoteBound<Width> bound_;
  std::deque<Voter> voters_;
  std::vector<Set> outvoted_;  // entry i has the rows that more than i trees get wrong
  int max_size_ = 0;
};

}  // namespace mintree::witness
