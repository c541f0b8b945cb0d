// The squeeze: a local search that drops a cut from the best perfect tree, and then repairs the errors.
//
// Each step repairs one wrong row. Rows that stay wrong grow heavier, until repairing them is worth breaking
// others, as in the weighting searches for SAT and set cover. It proves nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "common/random.hpp"
#include "common/stop.hpp"
#include "cores/bitset_tree.hpp"

namespace mintree::cores {

class Squeeze {
  using Lanes = ShortRanks::Lanes;
  using Vector = Lanes::Vector;

 public:
  static constexpr int kMostRows = std::numeric_limits<ShortRanks::Rank>::max();

  explicit Squeeze(const Table& table)
      : labels_(table.labels), data_(table), tree_(data_), weights_(table.rows, kLeastWeight) {}
  Squeeze(const Squeeze&) = delete;  // its parts refer to each other

  void start(const Tree& perfect) {
    best_ = perfect;
    tree_.assign(perfect);
    gains_if_dropped_.assign(tree_.capacity(), 0);
    wrong_.clear();
  }

  // Work is on the scale of Prover's. Returns early with a tree of `enough` cuts.
  void improve(std::int64_t work, int enough, Stop& stop) {
    for (const std::int64_t until = this->work() + work;
         this->work() < until && size() > std::max(1, enough);) {
      stop.tick(1 + data_.words() / 4);
      ++moves_;
      if (wrong_.empty()) {
        drop_cheapest(BitsetTree::kNone, kAnyLoss);
      } else {
        repair(wrong_[random_.below(wrong_.size())]);
      }
      if (wrong_.empty()) best_ = tree_.tree();
    }
  }

  int size() const { return best_.size() / 2; }
  const Tree& best() const { return best_; }
  std::int64_t moves() const { return moves_; }

 private:
  static constexpr int kMostWeight = 8000, kMostLoss = 24000;  // their sum fits a lane
  static constexpr int kAnyLoss = std::numeric_limits<int>::max();
  // Measured on tables of 100 to 5,000 rows.
  static constexpr int kLeastWeight = 20;                        // a wrong row gains 1 in each step
  static constexpr int kRaisesPerLeaf = 300, kPercentKept = 30;  // after so many gains, the weights decay
  static constexpr int kMostSampled = 50;                        // leaves, in the choice of one to drop
  static constexpr double kForcedShare = 0.07;  // of the new leaves, which stay even at a loss

  struct Move {
    int gain = 0, vertex = BitsetTree::kNone;  // its gain less 1, so that an equal move may take its place
    Prefix cut;
  };

  // The factors put it on the scale of the exact search.
  std::int64_t work() const { return 4 * moves_ + (tree_.words_read() + words_read_ + 4 * rows_read_) / 256; }

  void repair(int row) {
    const int leaf = tree_.leaf_of(row);
    if (const Move move = best_recut(row, leaf); move.vertex != BitsetTree::kNone) {
      tree_.recut(move.vertex, move.cut);
      return list_wrong_rows();
    }
    const int added = tree_.new_leaf(labels_[row]);
    const Move move = best_graft(row, leaf, added);
    tree_.graft(move.vertex, move.cut, {added, move.vertex});
    list_wrong_rows();
    drop_cheapest(added, random_.fraction() < kForcedShare ? kAnyLoss : move.gain + 1);
    raise_weights();
  }

  void list_wrong_rows() {
    wrong_.clear();
    const Word *all = data_.all(), *right = tree_.right(tree_.root());
    data_.each([&](int i) { return all[i] & ~right[i]; }, [&](int row) { wrong_.push_back(row); });
  }

  // The decay lets the search leave a local optimum that old weights hold it in.
  void raise_weights() {
    for (const int row : wrong_) weights_[row] = std::min(weights_[row] + 1, kMostWeight);
    raised_ += wrong_.size();
    if (raised_ < kRaisesPerLeaf * std::ssize(tree_.leaves())) return;
    raised_ = raised_ * kPercentKept / 100;
    for (auto& weight : weights_) weight = kLeastWeight + (weight - kLeastWeight) * kPercentKept / 100;
  }

  // For each direction of a block, the longest prefix that takes `row` and the fewest rows of `kept`.
  struct Prefixes {
    Vector start, end = Lanes::all(std::numeric_limits<ShortRanks::Rank>::max()), loss{};
  };

  // Returns whether a direction still loses less than `limit`.
  bool keep_out(Prefixes& prefixes, int block, int limit, auto&& kept) {
    auto [start, end, loss] = prefixes;
    const Vector most = Lanes::all(std::min(limit, kMostLoss));
    words_read_ += data_.words();
    data_.each(
        kept,
        [&](int row) {
          ++rows_read_;
          const Vector ranks = data_.ranks(block, row), is_out = ranks > start;
          end = is_out ? Lanes::min(end, ranks) : end;
          loss = Lanes::min(loss + (Lanes::all(weights_[row]) & ~is_out), most);
        },
        [&] { return Lanes::mask(loss < most); });
    prefixes = {start, end, loss};
    return Lanes::mask(loss < most);
  }

  // Adds the loss of the `wanted` rows that are left out, and keeps the best move that gains by `worth`, the
  // weight of all wanted rows.
  void consider(const Prefixes& prefixes, int block, int worth, int vertex, auto&& wanted, Move& best) {
    Vector loss = prefixes.loss;
    const Vector most = Lanes::all(std::min(worth - best.gain, kMostLoss));
    words_read_ += data_.words();
    data_.each(
        wanted,
        [&](int row) {
          ++rows_read_;
          loss = Lanes::min(loss + (Lanes::all(weights_[row]) & (data_.ranks(block, row) >= prefixes.end)),
                            most);
        },
        [&] { return Lanes::mask(loss < most); });
    for (unsigned lanes = Lanes::mask(loss < most); lanes; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes), direction = block * Lanes::kLanes + lane;
      const int gain = worth - loss[lane];
      if (direction >= data_.directions() || gain <= best.gain) continue;
      if (gain > ties_gain_) ties_ = 0;
      if (gain < ties_gain_ || random_.below(++ties_)) continue;
      ties_gain_ = gain;
      best = {gain - 1, vertex, {direction, prefixes.end[lane]}};
    }
  }

  // Another cut at a vertex above `leaf`, which sends `row` to the side that gets it right.
  Move best_recut(int row, int leaf) {
    Move best;
    ties_gain_ = std::numeric_limits<int>::min();
    for (int v = leaf; v != tree_.root(); v = tree_[v].parent) {
      const int widened = tree_.sibling(v);
      const Word *reach = tree_.reach(tree_[v].parent), *there = tree_.right(widened), *here = tree_.right(v);
      if (!has(there, row)) continue;
      int worth = 0;
      for (const int wrong : wrong_)
        worth += has(reach, wrong) && has(there, wrong) != has(here, wrong) ? weights_[wrong] : 0;
      for (int block = 0; block < data_.blocks() && worth > best.gain; ++block) {
        Prefixes prefixes{data_.ranks(block, row)};
        if (keep_out(prefixes, block, worth - best.gain,
                     [&](int i) { return reach[i] & here[i] & ~there[i]; }))
          consider(
              prefixes, block, worth, widened, [&](int i) { return reach[i] & there[i] & ~here[i]; }, best);
      }
    }
    return best;
  }

  // A new cut on the path to `leaf`, with a leaf for `row`. On the way up, the rows to keep out only grow.
  Move best_graft(int row, int leaf, int added) {
    const Word *of_class = tree_.right(added), *right = tree_.right(tree_.root());
    int most_worth = 0;
    for (const int wrong : wrong_) most_worth += has(of_class, wrong) ? weights_[wrong] : 0;
    Move best{-kMostLoss, leaf, {0, data_.ranks(0, row)[0] + 1}};
    ties_gain_ = std::numeric_limits<int>::min();
    for (int block = 0; block < data_.blocks(); ++block) {
      Prefixes prefixes{data_.ranks(block, row)};
      for (int v = leaf, joined = leaf;; joined = tree_.sibling(v), v = tree_[v].parent) {
        const Word *reach = tree_.reach(v), *more = tree_.reach(joined);
        if (!keep_out(prefixes, block, most_worth - best.gain,
                      [&](int i) { return more[i] & right[i] & ~of_class[i]; }))
          break;
        int worth = 0;
        for (const int wrong : wrong_)
          worth += has(reach, wrong) && has(of_class, wrong) ? weights_[wrong] : 0;
        if (Lanes::mask(prefixes.loss < Lanes::all(std::min(worth - best.gain, kMostLoss))))
          consider(
              prefixes, block, worth, v, [&](int i) { return reach[i] & of_class[i] & ~right[i]; }, best);
        if (v == tree_.root()) break;
      }
    }
    return best;
  }

  // Of a sample of the leaves, drops the one whose rows lose least by going to its sibling. If none loses
  // less than `least`, it drops the leaf that was just `added`.
  void drop_cheapest(int added, int least) {
    const std::vector<int>& leaves = tree_.leaves();
    for (const int leaf : leaves) gains_if_dropped_[leaf] = 0;
    for (const int row : wrong_)
      if (const int leaf = tree_.leaf_of(row); has(tree_.right(tree_.sibling(leaf)), row))
        gains_if_dropped_[leaf] += weights_[row];
    int cheapest = added;
    const int count = leaves.size(), sampled = std::clamp(count / 2, 2, kMostSampled);
    for (int i = 0, first = random_.below(count); i < sampled; ++i) {
      const int leaf = leaves[(first + i) % count], sibling = tree_.sibling(leaf);
      if (leaf == added || sibling == added) continue;
      const Word *reach = tree_.reach(leaf), *here = tree_.right(leaf), *there = tree_.right(sibling);
      int loss = -gains_if_dropped_[leaf];
      words_read_ += data_.words();
      data_.each([&](int word) { return reach[word] & here[word] & ~there[word]; },
                 [&](int row) { loss += weights_[row]; }, [&] { return loss < least; });
      if (loss < least) {
        least = loss;
        cheapest = leaf;
      }
    }
    tree_.drop(cheapest);
    list_wrong_rows();
  }

  std::vector<std::int32_t> labels_;
  ShortRanks data_;
  BitsetTree tree_;
  Tree best_;
  Random random_;
  std::vector<ShortRanks::Rank> weights_;
  std::vector<int> wrong_;
  std::vector<int> gains_if_dropped_;  // by leaf: the wrong weight that its sibling would get right
  int ties_ = 0, ties_gain_ = 0;
  std::int64_t moves_ = 0, raised_ = 0, words_read_ = 0, rows_read_ = 0;
};

}  // namespace mintree::cores
