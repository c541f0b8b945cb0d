// The annealer's moves for a small perfect tree. Each rebuilds one subtree.
//
// Every tree that it visits is perfect, so it can stop at any time. It proves nothing.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/annealer.hpp"
#include "cores/rebuilder.hpp"

namespace mintree::cores {

struct PerfectTree {
  Branches branches;
  int size = 0;
  std::int64_t too_deep = 0;  // cuts below the depth limit
};

class PerfectAnnealer final : public Annealer<PerfectTree> {
 public:
  // `whole` is a search on all of `table`, or null. No two rows contradict each other.
  PerfectAnnealer(Table table, Prover* whole, Stop& stop)
      : Annealer(kSchedule),
        rows_(all_rows(table)),
        columns_({std::move(table), std::vector<Cost>(rows_.size(), 1), std::vector(rows_.size(), 1)}, true),
        rebuilder_(columns_, whole, random_) {
    start(rebuilder_.grow(rows_, kUnlimited, 0, stop));
  }

  // Goes on from a perfect tree that has no empty leaf. Not under a depth limit.
  void start(const Tree& perfect) {
    current_ = {.branches = {}, .size = static_cast<int>(perfect.size() / 2)};
    append(perfect, current_.branches);
    count_rows(current_.branches, rows_);
    best_ = current_;
  }

  // Cuts below `depth` cost extra, which pulls the tree up within it.
  void limit_depth(int depth) {
    depth_ = depth;
    for (PerfectTree* tree : {&best_, &current_}) tree->too_deep = cuts_too_deep(tree->branches.data(), 0);
  }

  // Work is on the scale of Prover's. Returns early with a tree of `enough` cuts.
  void improve(std::int64_t work, int enough, Stop& stop) {
    const std::int64_t until = moves() + rebuilder_.work() + work;
    const auto can_gain = [&] { return size() > 0 && (size() > enough || best_.too_deep > 0); };
    anneal_while([&] { return moves() + rebuilder_.work() < until && can_gain(); }, stop);
  }

  int size() const { return best_.size; }
  Tree best() const {
    Tree tree(best_.branches.size());
    std::ranges::transform(best_.branches, tree.begin(), &Branch::node);
    return tree;
  }

 private:
  static constexpr int kMostExactCuts = 7, kExactWork = 1000;  // for a move that solves a subtree exactly
  static constexpr int kRow = 64, kNoise = 160;  // a missed row and the most noise, when a side widens
  // The temperature is in cuts.
  static constexpr Schedule kSchedule{.hot = 0.6, .cold = 0.15, .least_moves_per_cut = 50, .growth = 1.5};

  // The running sum of how often each move is drawn. Measured: cheap moves often, costly ones seldom.
  enum Move { kLift = 6, kNewTop = 7, kWiden = 21, kRegrow = 23, kExact = 24 };

  double propose(Stop& stop) override {
    choose_place();
    const Branch* old = &current_.branches[path_.back()];
    if (old->cuts > Rebuilder::kMostCuts) return kNever;
    trial_rows_.assign(rows_.begin() + first_row_, rows_.begin() + first_row_ + old->rows);
    trial_.clear();
    rebuild(old, trial_rows_, stop);
    const int depth = path_.size() - 1;
    deeper_ = cuts_too_deep(trial_.data(), depth) - cuts_too_deep(old, depth);
    return static_cast<double>(trial_[0].cuts - old->cuts + deeper_);
  }

  bool beats_best() const override {
    return std::pair{current_.too_deep, current_.size} < std::pair{best_.too_deep, best_.size};
  }

  void rebuild(const Branch* old, RowSpan rows, Stop& stop) {
    const int draw = random_.below(kExact);
    if (draw < kLift) {  // lift a cut from below to the top
      rebuilder_.join(old[random_cut(old)].node, old, old, rows, stop, trial_);
    } else if (draw < kNewTop && !is_pure(columns_, rows)) {  // put a new cut on top
      rebuilder_.join(rebuilder_.grow(rows, 1, 1, stop)[0], old, old, rows, stop, trial_);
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
  void widen_one_side(const Branch* old, RowSpan rows, Stop& stop) {
    const Branch *widened = old->left(), *other = old->right();
    if (random_.below(2)) std::swap(widened, other);
    list_wrong(widened, rows, kept_out_);
    if (kept_out_.empty()) return rebuilder_.follow(widened, rows, stop, trial_);
    list_wrong(other, rows, wanted_);
    std::tuple<int, bool, Node> best{kUnlimited, false, {}};  // misses, whether `widened` goes right, the cut
    for (int column = 0; column < columns_.count(); ++column) {
      const auto rank = [&](int row) { return columns_.rank(row, column); };
      int low = kUnlimited, high = -1, up = 0, down = 0;
      for (const int row : kept_out_) low = std::min(low, rank(row)), high = std::max(high, rank(row));
      for (const int row : wanted_) up += rank(row) >= low, down += rank(row) <= high;
      best = std::min(best, {kRow * up + random_.below(kNoise), false, {column, low - 1}});
      best = std::min(best, {kRow * down + random_.below(kNoise), true, {column, high}});
    }
    if (std::get<bool>(best)) std::swap(widened, other);
    rebuilder_.join(std::get<Node>(best), widened, other, rows, stop, trial_);
  }

  void list_wrong(const Branch* tree, RowSpan rows, RowList& wrong) {
    wrong.clear();
    std::ranges::remove_copy_if(rows, back_inserter(wrong),
                                [&](int row) { return rebuilder_.classifies(tree, row); });
  }

  int random_cut(const Branch* tree) {
    int at = 0;
    do at = random_.below(tree->length());
    while (tree[at].is_leaf());
    return at;
  }

  void choose_place() {
    const Branch *root = current_.branches.data(), *target = root + random_cut(root), *at = root;
    path_.assign(1, 0);
    first_row_ = 0;
    while (at != target) {
      const bool goes_right = target >= at->right();
      if (goes_right) first_row_ += at->left()->rows;
      at = goes_right ? at->right() : at->left();
      path_.push_back(at - root);
    }
  }

  void accept(Stop& /*stop*/) override {
    Branches& tree = current_.branches;
    const int at = path_.back(), growth = trial_[0].cuts - tree[at].cuts;
    if (std::ranges::equal(trial_, std::span(&tree[at], tree[at].length()), {}, &Branch::node, &Branch::node))
      return;
    count_rows(trial_, RowSpan(rows_).subspan(first_row_, tree[at].rows));
    for (const int above : path_) tree[above].cuts += growth;
    if (growth < 0) tree.erase(tree.begin() + at, tree.begin() + at - 2 * growth);
    if (growth > 0) tree.insert(tree.begin() + at, 2 * growth, Branch{});
    std::ranges::copy(trial_, tree.begin() + at);
    current_.size += growth;
    current_.too_deep += deeper_;
  }

  // Sorts `rows` by leaf, so that each subtree's rows are one range, and notes how many each has.
  void count_rows(Branches& tree, RowSpan rows) {
    waiting_.assign(1, rows);
    for (Branch& branch : tree) {
      const RowSpan here = waiting_.back();
      waiting_.pop_back();
      branch.rows = here.size();
      assert(!here.empty());
      assert(!branch.is_leaf() || (is_pure(columns_, here) && columns_.label(here[0]) == branch.node.second));
      if (branch.is_leaf()) continue;
      const int left = partition_rows(columns_, here, branch.node);
      waiting_.insert(waiting_.end(), {here.subspan(left), here.first(left)});
    }
  }

  // The number of cuts below the depth limit.
  std::int64_t cuts_too_deep(const Branch* tree, int depth) const {
    if (tree->cuts <= depth_ - depth) return 0;
    if (depth >= depth_) return tree->cuts;
    return cuts_too_deep(tree->left(), depth + 1) + cuts_too_deep(tree->right(), depth + 1);
  }

  std::vector<int> rows_, trial_rows_, kept_out_, wanted_;
  Columns columns_;
  Rebuilder rebuilder_;
  Branches trial_;
  std::vector<RowSpan> waiting_;
  std::vector<int> path_;  // from the root down to the subtree that a move rebuilds, as positions in the tree
  int first_row_ = 0;      // of that subtree
  int depth_ = kUnlimited;
  std::int64_t deeper_ = 0;  // what the trial adds to the cuts below the depth limit
};

}  // namespace mintree::cores
