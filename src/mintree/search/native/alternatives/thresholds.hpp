// Finds the thresholds of a column that can stay within a bound, without trying them all.
//
// The least cost of the left side rises with the threshold, and that of the right side falls. Under the loss
// "errors", neither changes by more than the weight of the rows that change sides. search.hpp says why.
#pragma once

#include "alternatives/data.hpp"

namespace mintree::alternatives {

struct Threshold {
  int position, rank;
  std::int64_t weight;       // of the rows on its left
  Cost left = 0, right = 0;  // lower bounds on the least cost of each side
};

// The threshold of a run at the multiple of the highest power of 2. Unlike the middle one, it is mostly the
// same under a slightly different bound, so the costs of its sides are in the cache.
inline Threshold most_aligned(std::span<const Threshold> run) {
  const unsigned first = run.front().position, last = run.back().position + 1;
  const unsigned round = last & -std::bit_floor(first ^ last);
  assert(first < round && round <= last);
  return run[round - 1 - first];
}

class OpenThresholds {
 public:
  OpenThresholds(const Data& data, std::span<const Sorted::Cell> cells) : data_(data) {
    open_.reserve(cells.size());
    std::int64_t weight = 0;
    for (std::size_t at = 0; at + 1 < cells.size(); ++at) {
      weight += data.weights[cells[at].row];
      if (cells[at].rank != cells[at + 1].rank) open_.push_back({int(open_.size()), cells[at].rank, weight});
    }
  }

  bool empty() const { return open_.empty(); }

  // The longest run of consecutive open thresholds.
  std::span<const Threshold> longest_run() const {
    std::span<const Threshold> longest;
    for (std::size_t first = 0, end = 1; end <= open_.size(); ++end) {
      if (end < open_.size() && open_[end].position == open_[end - 1].position + 1) continue;
      if (end - first > longest.size()) longest = {&open_[first], end - first};
      first = end;
    }
    return longest;
  }

  // At most `most` open thresholds, evenly spaced.
  std::vector<Threshold> spread(std::size_t most) const {
    std::vector<Threshold> chosen;
    most = std::min(most, open_.size());
    for (std::size_t at = 1; at <= most; ++at) chosen.push_back(open_[at * open_.size() / (most + 1)]);
    return chosen;
  }

  // Closes the `tried` thresholds, which are in order, and those whose sides must cost more than `room`.
  void close(std::span<const Threshold> tried, Cost room) {
    const bool counts_errors = data_.loss == Loss::kErrors;
    std::size_t kept = 0, next = 0;
    for (Threshold one : open_) {
      if (next < tried.size() && tried[next].position == one.position) {
        ++next;
        continue;
      }
      if (next > 0) {
        const Threshold& lower = tried[next - 1];
        one.left = std::max(one.left, lower.left);
        if (counts_errors)
          one.right = std::max(one.right, lower.right - data_.error_cost * (one.weight - lower.weight));
      }
      if (next < tried.size()) {
        const Threshold& upper = tried[next];
        one.right = std::max(one.right, upper.right);
        if (counts_errors)
          one.left = std::max(one.left, upper.left - data_.error_cost * (upper.weight - one.weight));
      }
      if (one.left + one.right <= room) open_[kept++] = one;
    }
    assert(next == tried.size());
    open_.erase(open_.begin() + kept, open_.end());
  }

 private:
  const Data& data_;
  std::vector<Threshold> open_;
};

}  // namespace mintree::alternatives
