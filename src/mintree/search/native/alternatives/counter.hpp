// Counts the trees within a bound, and finds a tree by its number, without listing the others.
//
// Each set of rows keeps a histogram of its subtrees by cost, which all paths to that set share. A cut adds
// the convolution of its sides' histograms, so the memory grows with the sets and their distinct costs, not
// with the trees. A random number below the count leads down the histograms to a uniformly random tree.
#pragma once

#include <map>

#include "alternatives/search.hpp"

namespace mintree::alternatives {

class Counter {
 public:
  explicit Counter(Search& search) : search_(search), data_(search.data), stumps_(search.resources) {}

  // `total` rises as the trees are counted, so it is a lower bound if a limit ends the count.
  void count(Shape shape, Cost bound, Count& total) {
    const Rows rows = data_.all();
    total = 0;
    if (!data_.fill_a_leaf(rows)) return;
    if (shape.has_leaf() && Leaf(data_, rows).cost() <= bound) total = 1;
    // The root needs no histogram, which could have a bar for each tree.
    each_split(rows, shape, bound, search_.sorted, [&](const Split& split) {
      const std::vector<Count> sums = running_sums(split.right);
      for (const Bar& left : split.left)
        total =
            plus(total, times(left.trees, sums[bars_up_to(split.right, bound - data_.cut_cost - left.cost)]));
    });
  }

  // The trees with these numbers, among those that `count` counts, in a fixed order that ignores their cost.
  std::vector<Tree> trees(Shape shape, Cost bound, const std::vector<Count>& numbers) {
    std::vector<Tree> trees(numbers.size());
    std::vector<Request> requests;
    requests.reserve(numbers.size());
    for (std::size_t at = 0; at < numbers.size(); ++at)
      requests.push_back({0, bound, numbers[at], &trees[at]});
    if (!requests.empty()) build_subtrees(data_.all(), shape, std::move(requests));
    for (Tree& tree : trees) label_leaves(data_, data_.all(), tree);
    return trees;
  }

 private:
  struct Split {
    const Cut& cut;
    const Share& share;
    const Histogram &left, &right;  // each is complete as far as the bound needs, and may go further
  };
  using OnSplit = std::function<void(const Split&)>;

  struct Counted {
    Cost bound = -1;
    Histogram histogram;
  };

  // Asks that the subtree with this number, among those that cost from `low` to `high`, be added to `tree`.
  struct Request {
    Cost low, high;
    Count number;
    Tree* tree;
  };

  static std::size_t bars_up_to(const Histogram& histogram, Cost cost) {
    return std::ranges::upper_bound(histogram, cost, {}, &Bar::cost) - histogram.begin();
  }

  std::vector<Count> running_sums(const Histogram& histogram) {
    search_.resources.tick(histogram.size() * 16);
    std::vector<Count> sums{0};
    for (const Bar& bar : histogram) sums.push_back(plus(sums.back(), bar.trees));
    return sums;
  }

  // Subtrees of one level are too many to keep, so their histogram goes into `spare`.
  const Histogram& histogram(const Rows& rows, Shape shape, Cost bound, const Sorted& above,
                             Histogram& spare) {
    spare.clear();
    if (bound < 0 || !data_.fill_a_leaf(rows)) return spare;
    if (shape.depth <= 1 || bound < data_.cut_cost) {
      collect(rows, shape, bound, above, spare);
      return spare;
    }
    Key key{rows, shape};
    auto found = counted_.find(key);
    if (found == counted_.end()) {
      search_.resources.take(key.bytes() + sizeof(Counted));
      found = counted_.emplace(std::move(key), Counted{}).first;
    }
    Counted& counted = found->second;
    if (counted.bound < bound) {
      Histogram wider;
      collect(rows, shape, bound, above, wider);
      search_.resources.take((std::max(wider.size(), counted.histogram.size()) - counted.histogram.size()) *
                             sizeof(Bar));
      counted = {bound, std::move(wider)};
    }
    return counted.histogram;
  }

  void collect(const Rows& rows, Shape shape, Cost bound, const Sorted& above, Histogram& histogram) {
    Tally tally(search_.resources);
    if (shape.has_leaf())
      if (const Cost leaf = Leaf(data_, rows).cost(); leaf <= bound) tally.add(leaf, 1);
    each_split(rows, shape, bound, above, [&](const Split& split) {
      for (const Bar& left : split.left) {
        const Cost base = data_.cut_cost + left.cost;
        if (base + split.right.front().cost > bound) break;
        if (split.right.size() > 64) search_.resources.tick(split.right.size() * 8);
        for (const Bar& right : split.right) {
          if (base + right.cost > bound) break;
          tally.add(base + right.cost, times(left.trees, right.trees));
        }
      }
    });
    tally.move_to(histogram);
  }

  // Visits each cut that may have a tree within the bound. Neither of its histograms is empty.
  void each_split(const Rows& rows, Shape shape, Cost bound, const Sorted& above, const OnSplit& visit) {
    const Cost room = bound - data_.cut_cost;
    if (room < 0) return;
    const RecursionGuard guard(search_.level);
    Histogram left(1), right(1);
    for (const Share& share : shares_of(shape)) {
      if (shape.depth == 1) {
        search_.each_cut(rows, shape, share, bound, above, [&](const Cut& cut) {
          left[0] = {cut.left, 1}, right[0] = {cut.right, 1};
          visit({cut, share, left, right});
        });
      } else if (shape.depth == 2 && (search_.is_for_pairs(shape) || search_.is_for_sweep(shape)) &&
                 !data_.limits_leaves()) {
        search_.each_cut(rows, shape, share, bound, above, [&](const Cut& cut) {
          count_side(rows, cut, true, share.first, room - cut.right, left);
          count_side(rows, cut, false, share.second, room - cut.left, right);
          if (!left.empty() && !right.empty()) visit({cut, share, left, right});
        });
      } else {
        std::optional<Sorted> own;  // only the last levels sweep it often enough to repay it
        if (shape.depth == 2) own.emplace(above, rows);
        const Sorted& sorted = own ? *own : above;
        search_.each_cut(rows, shape, share, bound, sorted, [&](const Cut& cut) {
          const auto [left_rows, right_rows] = data_.split(rows, cut.column, cut.rank);
          if (!data_.fill_a_leaf(right_rows)) return;
          const Histogram& first = histogram(left_rows, share.first, room - cut.right, sorted, left);
          if (first.empty()) return;
          // The sides share no row, so counting the second leaves the first one's histogram in place.
          const Histogram& second = histogram(right_rows, share.second, room - first[0].cost, sorted, right);
          if (!second.empty()) visit({cut, share, first, second});
        });
      }
    }
  }

  // Gets the histogram of one side from the vector code that has just found the cut.
  void count_side(const Rows& rows, const Cut& cut, bool is_left, Shape shape, Cost bound,
                  Histogram& histogram) {
    const bool with_leaf = shape.has_leaf(), with_cut = shape.has_cut();
    if (search_.is_for_pairs({2, kAny}))
      search_.with_pairs(
          [&](auto& pairs) { pairs.count_side(cut, is_left, with_leaf, with_cut, bound, stumps_); });
    else
      search_.with_sweep(
          [&](auto& sweep) { sweep.count_side(rows, cut, is_left, with_leaf, with_cut, bound, stumps_); });
    stumps_.move_to(histogram);
  }

  // The requests for one range of costs, with the highest number first, and the subtrees that were passed.
  struct Queue {
    std::vector<Request> requests;
    Count passed = 0;
  };
  struct Branch {
    Cut cut;
    Share share;
    std::vector<Request> left, right;
  };

  // Appends to each request's tree the subtree that it asks for.
  void build_subtrees(const Rows& rows, Shape shape, std::vector<Request> requests) {
    std::ranges::sort(requests, std::greater{}, &Request::number);
    std::map<Cost, Queue> queues;
    for (const Request& request : requests) queues[request.high].requests.push_back(request);
    const Cost leaf = Leaf(data_, rows).cost();
    for (auto& [high, queue] : queues) {
      if (!shape.has_leaf() || leaf > high || leaf < queue.requests[0].low) continue;
      for (queue.passed = 1; !queue.requests.empty() && queue.requests.back().number == 0;
           queue.requests.pop_back())
        queue.requests.back().tree->emplace_back(kLeaf, 0);
    }
    std::vector<Branch> branches;
    each_split(rows, shape, queues.rbegin()->first, search_.sorted, [&](const Split& split) {
      Branch branch{split.cut, split.share, {}, {}};
      for (auto& [high, queue] : queues)
        if (!queue.requests.empty()) pass_down(split, queue, branch);
      if (!branch.left.empty()) branches.push_back(std::move(branch));
    });
    // Rounding in a real-valued loss can lose a subtree at the very edge of a bound. A leaf stands in for it.
    for (const auto& [high, queue] : queues)
      for (const Request& request : queue.requests) {
        assert(data_.loss != Loss::kErrors);
        request.tree->emplace_back(kLeaf, 0);
      }
    for (Branch& branch : branches) {
      const auto [left, right] = data_.split(rows, branch.cut.column, branch.cut.rank);
      build_subtrees(left, branch.share.first, std::move(branch.left));
      build_subtrees(right, branch.share.second, std::move(branch.right));
    }
  }

  // Turns the requests whose numbers fall to this cut into requests for its sides.
  void pass_down(const Split& split, Queue& queue, Branch& branch) {
    const Cost low = queue.requests[0].low - data_.cut_cost, high = queue.requests[0].high - data_.cut_cost;
    const std::vector<Count> sums = running_sums(split.right);
    for (const Bar& left : split.left) {
      const Count before = sums[bars_up_to(split.right, low - left.cost - 1)];
      const Count rights = sums[bars_up_to(split.right, high - left.cost)] - before;
      const Count end = plus(queue.passed, times(left.trees, rights));
      for (; !queue.requests.empty() && queue.requests.back().number < end; queue.requests.pop_back()) {
        const Request& request = queue.requests.back();
        const Count number = request.number - queue.passed, on_right = before + number % rights;
        const std::size_t bar = std::ranges::upper_bound(sums, on_right) - sums.begin() - 1;
        const Cost cost = split.right[bar].cost;
        request.tree->emplace_back(split.cut.column, split.cut.rank);
        branch.left.push_back({left.cost, left.cost, number / rights, request.tree});
        branch.right.push_back({cost, cost, on_right - sums[bar], request.tree});
      }
      queue.passed = end;
    }
  }

  Search& search_;
  const Data& data_;
  Tally stumps_;
  std::unordered_map<Key, Counted, Key::Hash> counted_;
};

}  // namespace mintree::alternatives
