// Local search for a small perfect tree: simulated annealing, in which a move rebuilds one subtree.
//
// Every tree that it visits is perfect, so it can stop at any time. It proves nothing.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <vector>

#include "cores/rebuilder.hpp"

namespace mintree::cores {

class Annealing {
 public:
  // `whole` is a search on all of `table`, or null.
  Annealing(Table table, Prover* whole, Stop& stop)
      : table_(std::move(table)),
        whole_(whole),
        greedy_(table_),
        rebuilder_(table_, whole, greedy_, random_),
        rows_(all_rows(table_)) {
    Tree greedy;
    greedy_.grow(rows_, 0, random_, stop, greedy);
    start(greedy);
  }
  Annealing(const Annealing&) = delete;  // its parts refer to each other

  // Goes on from a perfect tree that has no empty leaf. Not under a depth limit.
  void start(const Tree& perfect) {
    best_ = perfect;
    tree_.clear();
    append(best_, tree_);
    count_rows(tree_, rows_);
  }

  // Cuts below `depth` cost extra, which pulls the tree up within it.
  void limit_depth(int depth) {
    depth_ = depth;
    Branches best;
    append(best_, best);
    best_too_deep_ = cuts_too_deep(best.data(), 0);
    too_deep_ = cuts_too_deep(tree_.data(), 0);
  }

  // Work is on the scale of Prover's. Returns early with a tree of `enough` cuts.
  void improve(std::int64_t work, int enough, Stop& stop) {
    for (const std::int64_t until = this->work() + work; this->work() < until && tree_[0].cuts > 0;) {
      if (best_too_deep_ == 0 && std::ssize(best_) / 2 <= enough) break;
      move(stop);
      if (std::pair{too_deep_, tree_.size()} < std::pair{best_too_deep_, best_.size()}) {
        ++improvements_;
        best_too_deep_ = too_deep_;
        best_.resize(tree_.size());
        std::ranges::transform(tree_, best_.begin(), &Branch::node);
      }
    }
  }

  std::int64_t improvements() const { return improvements_; }
  const Tree& best() const { return best_; }
  std::int64_t moves() const { return moves_; }

 private:
  static constexpr int kMostExactCuts = 7, kExactWork = 1000;  // for a move that solves a subtree exactly
  static constexpr int kRowsPerWork = 32;                      // reading that many rows is one unit of work
  static constexpr double kHot = 0.6, kCold = 0.15;            // in cuts
  static constexpr int kLeastMovesPerCut = 50;                 // in one cycle of cooling

  // The running sum of how often each move is drawn. Measured: cheap moves often, costly ones seldom.
  enum Move {
    kLift = 6,
    kNewTop = kLift + 2,
    kWiden = kNewTop + 13,
    kRegrow = kWiden + 2,
    kExact = kRegrow + 1
  };

  struct Place {
    std::vector<int> path;  // from the root down to the subtree, as positions in the tree
    int first_row = 0;
  };

  std::int64_t work() const {
    return moves_ + (greedy_.work() + rebuilder_.steps()) / kRowsPerWork + (whole_ ? whole_->work() : 0);
  }

  void move(Stop& stop) {
    stop.tick();
    ++moves_;
    choose_place();
    const Branch* old = &tree_[place_.path.back()];
    if (old->cuts > Rebuilder::kMostCuts) return;
    trial_rows_.assign(rows_.begin() + place_.first_row, rows_.begin() + place_.first_row + old->rows);
    trial_.clear();
    propose(old, trial_rows_, stop);
    const int depth = place_.path.size() - 1;
    const std::int64_t deeper = cuts_too_deep(trial_.data(), depth) - cuts_too_deep(old, depth);
    if (!random_.accepts(trial_[0].cuts - old->cuts + deeper, temperature())) return;
    too_deep_ += deeper;
    accept();
  }

  void propose(const Branch* old, RowList rows, Stop& stop) {
    const int draw = random_.below(kExact);
    if (draw < kLift) {  // lift a cut from below to the top
      rebuilder_.join(old[random_cut(old)].node, old, old, rows, stop, trial_);
    } else if (draw < kNewTop) {  // put a new cut on top
      rebuilder_.join(greedy_.best_cut(rows, 1, random_, stop), old, old, rows, stop, trial_);
    } else if (draw < kWiden) {
      widen_one_side(old, rows, stop);
    } else if (draw < kRegrow) {
      rebuilder_.regrow(rows, stop, trial_);
    } else {
      trial_.assign(old, old + old->length());
      if (old->cuts <= kMostExactCuts) rebuilder_.minimise(0, rows, kExactWork, stop, trial_);
    }
  }

  // Gives one subtree the longest prefix of some direction that it classifies, which leaves fewer rows to the
  // other. Of the directions, it takes one that leaves the other few rows that it gets wrong.
  void widen_one_side(const Branch* old, RowList rows, Stop& stop) {
    const Branch *widened = old->left(), *other = old->right();
    if (random_.below(2)) std::swap(widened, other);
    lows_.assign(table_.columns, std::numeric_limits<int>::max());
    highs_.assign(table_.columns, -1);
    misses_.assign(2 * table_.columns, 0);
    for (const int row : rows)
      if (!rebuilder_.classifies(widened, row))
        for (int column = 0; column < table_.columns; ++column) {
          lows_[column] = std::min(lows_[column], table_.rank(row, column));
          highs_[column] = std::max(highs_[column], table_.rank(row, column));
        }
    if (highs_[0] < 0) return rebuilder_.follow(widened, rows, stop, trial_);
    for (const int row : rows)
      if (!rebuilder_.classifies(other, row))
        for (int column = 0; column < table_.columns; ++column) {
          misses_[2 * column] += table_.rank(row, column) >= lows_[column];
          misses_[2 * column + 1] += table_.rank(row, column) <= highs_[column];
        }
    for (int& misses : misses_) misses = 2 * misses + random_.below(5);  // noise of up to two rows
    const int direction = std::ranges::min_element(misses_) - misses_.begin(), column = direction / 2;
    if (direction & 1) return rebuilder_.join({column, highs_[column]}, other, widened, rows, stop, trial_);
    rebuilder_.join({column, lows_[column] - 1}, widened, other, rows, stop, trial_);
  }

  // Cools down over and over, each time more slowly, so that no length of run has to be known.
  double temperature() {
    if (moves_ > cycle_end_) {
      cycle_length_ = std::max<std::int64_t>(cycle_length_ * 3 / 2, kLeastMovesPerCut * tree_[0].cuts);
      cycle_end_ = moves_ + cycle_length_;
    }
    return kCold +
           (kHot - kCold) * static_cast<double>(cycle_end_ - moves_) / static_cast<double>(cycle_length_);
  }

  int random_cut(const Branch* tree) {
    int at = 0;
    do at = random_.below(tree->length());
    while (tree[at].is_leaf());
    return at;
  }

  void choose_place() {
    const Branch *target = &tree_[random_cut(tree_.data())], *at = tree_.data();
    place_.path.assign(1, 0);
    place_.first_row = 0;
    while (at != target) {
      const bool goes_right = target >= at->right();
      if (goes_right) place_.first_row += at->left()->rows;
      at = goes_right ? at->right() : at->left();
      place_.path.push_back(at - tree_.data());
    }
  }

  void accept() {
    const int at = place_.path.back(), growth = trial_[0].cuts - tree_[at].cuts;
    count_rows(trial_, RowList(rows_).subspan(place_.first_row, tree_[at].rows));
    for (const int above : place_.path) tree_[above].cuts += growth;
    if (growth < 0) tree_.erase(tree_.begin() + at, tree_.begin() + at - 2 * growth);
    if (growth > 0) tree_.insert(tree_.begin() + at, 2 * growth, Branch{});
    std::ranges::copy(trial_, tree_.begin() + at);
  }

  // Sorts `rows` by leaf, so that each subtree's rows are one range, and notes how many each has.
  void count_rows(Branches& tree, RowList rows) {
    std::vector<RowList> waiting{rows};
    for (Branch& branch : tree) {
      const RowList here = waiting.back();
      waiting.pop_back();
      branch.rows = here.size();
      assert(!here.empty());
      assert(!branch.is_leaf() || (is_pure(table_, here) && table_.labels[here[0]] == branch.node.second));
      if (branch.is_leaf()) continue;
      const int left = partition_rows(table_, here, branch.node);
      waiting.insert(waiting.end(), {here.subspan(left), here.first(left)});
    }
  }

  // The number of cuts below the depth limit.
  std::int64_t cuts_too_deep(const Branch* tree, int depth) const {
    if (tree->cuts <= depth_ - depth) return 0;
    if (depth >= depth_) return tree->cuts;
    return cuts_too_deep(tree->left(), depth + 1) + cuts_too_deep(tree->right(), depth + 1);
  }

  Table table_;
  Prover* whole_;
  Random random_;
  Greedy greedy_;
  Rebuilder rebuilder_;
  std::vector<int> rows_, trial_rows_, lows_, highs_, misses_;
  Branches tree_, trial_;
  Tree best_;
  Place place_;
  int depth_ = std::numeric_limits<int>::max();
  std::int64_t too_deep_ = 0, best_too_deep_ = 0, moves_ = 0, improvements_ = 0, cycle_end_ = 0,
               cycle_length_ = 0;
};

}  // namespace mintree::cores
